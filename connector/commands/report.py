"""`spanmend report`: the corrections, their impact and the review, as one HTML page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from connector.commands.options import DEFAULT_WORKSPACE, WorkspaceFolder
from connector.commands.versions import Corrected, Original, Versions, open_versions
from connector.result_folders import impact_cache
from connector.terminal.console import progress_bar, say
from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.overwriting import refuse_to_overwrite
from spanmend.progress import Progress

if TYPE_CHECKING:
    from spanmend.measure.studies.study import Study


def report(
    original: Original = None,
    corrected: Corrected = None,
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the page.")] = Path("report.html"),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's title.")] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave out every token, reason and note, for a licensed corpus.")
    ] = False,
    no_impact: Annotated[bool, typer.Option("--no-impact", help="Leave out Tables 3 and 4; train nothing.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    *,
    reading: ReadOptions,
) -> None:
    """Write one self-contained HTML page on the corrections, fit to attach to a release of the corpus."""
    from spanmend.corpus.writing import files_read
    from spanmend.measure.report.page import DEFAULT_TITLE, render_report
    from spanmend.review.summary import summarize

    if output.is_dir() or (output.exists() and output.resolve().suffix.lower() not in (".html", ".htm")):
        raise SpanmendError(f"{output} exists and is not an HTML page. Give --output a name such as report.html.")
    with progress_bar() as progress, open_versions(original, corrected, workspace, reading, progress) as versions:
        inputs = files_read(versions.original, versions.corrected)
        refuse_to_overwrite(inputs, [output], "Give --output another name.")
        page = render_report(
            versions.original,
            versions.corrected,
            summary=summarize(versions.review) if versions.review else None,
            study=None if no_impact else _study(versions, impact_cache(workspace), progress),
            with_text=not no_text,
            title=title or DEFAULT_TITLE,
            progress=progress,
        )
    write_atomically(output, page.encode())
    print(output)


def _study(versions: Versions, cache: Path, progress: Progress) -> Study | None:
    """The last `impact` study of this very data, or else a quick one with our own tagger."""
    from spanmend.measure.impact import measure_impact, saved_study
    from spanmend.measure.studies.splits import TooLittleData

    original, corrected, _ = versions
    try:
        study = saved_study(original, corrected, cache) or measure_impact(
            original, corrected, cache=cache, progress=progress
        )
    except TooLittleData as error:
        say(f"Tables 3 and 4 are left out. {error}")
        return None
    say(f"Tables 3 and 4 are from: {', '.join(study.trainers)}. Run `spanmend impact` first to use other trainers.")
    return study
