"""`spanmend apply`: the corrected corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_OUTPUT, DEFAULT_WORKSPACE, OutputFolder, ReviewedFiles, WorkspaceFolder
from connector.terminal.console import progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError, Unreachable

if TYPE_CHECKING:
    from spanmend.review.session import Review


def apply(
    files: ReviewedFiles = None,
    output: OutputFolder = DEFAULT_OUTPUT,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Replace the corpus's own files, or write into its project.")
    ] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
) -> None:
    """Write the corpus with the corrections that have been pulled."""
    if in_place and output != DEFAULT_OUTPUT:
        raise SpanmendError("Give --output or --in-place, not both.")
    write_corrected(workspace, output, files or (), reading, in_place=in_place)


def write_corrected(
    workspace: Path,
    output: Path,
    files: Sequence[Path] = (),
    reading: ReadOptions = ReadOptions(),
    *,
    in_place: bool = False,
    statistics: bool = False,
) -> None:
    from connector.commands.stats import print_statistics
    from connector.status_report import keep_status
    from connector.terminal.project_changes import report_project
    from connector.terminal.summaries import report_applied, report_progress, report_unresolved
    from spanmend.review.applying import apply_review

    with _with_projects_as_they_are(workspace, files, reading, required=in_place) as review:
        for remark in review.originals.remarks:
            say(remark)
        with progress_bar() as progress:
            progress("Writing", 0)
            applied = apply_review(review, output, in_place=in_place, progress=progress)
        report_unresolved(review)
        report_progress(review)
        for changes in applied.projects:
            report_project(review, changes, written=in_place)
        report_applied(applied)
        keep_status(review)
        if statistics and (review.resolution.changes or review.resolution.additions):
            print_statistics(review.original, review.corrected())


def _with_projects_as_they_are(
    workspace: Path, files: Sequence[Path], reading: ReadOptions, *, required: bool
) -> Review:
    """A corrected export can also be made from the last mirror, where the project is out of reach."""
    from connector.opening import open_review

    try:
        return open_review(workspace, files, reading, refresh=True)
    except Unreachable as error:
        if required or files:
            raise
        say(f"{error} Going on with the project as it was last fetched.")
        return open_review(workspace, files, reading)
