"""`spanmend apply`: the corrected corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from connector.commands.options import DEFAULT_OUTPUT, DEFAULT_WORKSPACE, OutputFolder, ReviewedFiles, WorkspaceFolder
from connector.terminal.console import progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError


def apply(
    files: ReviewedFiles = None,
    output: OutputFolder = DEFAULT_OUTPUT,
    in_place: Annotated[bool, typer.Option("--in-place", help="Replace the corpus's own files.")] = False,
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
    from connector.opening import open_review
    from connector.terminal.summaries import report_applied, report_progress, report_unresolved
    from spanmend.review.applying import apply_review

    with open_review(workspace, files, reading) as review:
        for remark in review.originals.remarks:
            say(remark)
        with progress_bar() as progress:
            progress("Writing", 0)
            applied = apply_review(review, output, in_place=in_place)
        report_unresolved(review)
        report_progress(review)
        report_applied(applied)
        if statistics:
            print_statistics(review.original, review.corrected())
