"""`spanmend demo`: a review of the bundled sample."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from connector.commands.review import review
from connector.studio.options import ServerOptions
from connector.terminal.console import say
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.rank.options import RankOptions
from spanmend.review.options import ReviewOptions

SAMPLE = Path(__file__).parents[1] / "sample"


def demo(
    folder: Annotated[Path, typer.Option(metavar="DIR", help="Where the sample and its review go.")] = Path("demo"),
    browser: Annotated[bool, typer.Option(help="Open the review in a web browser.")] = True,
    *,
    server: ServerOptions,
) -> None:
    """Review a small bundled corpus that has every kind of error."""
    if not (folder / "sample").exists():
        shutil.copytree(SAMPLE, folder / "sample")
    say(f"The sample and its review are in {folder}. Run other commands, such as `spanmend status`, there.")
    review(
        [folder / "sample"],
        folder / "corrected",
        browser=browser,
        workspace=folder / ".spanmend",
        team=ReviewOptions(),
        server=server,
        reading=ReadOptions(),
        detecting=DetectOptions(),
        ranking=RankOptions(),
    )
