"""Opening a review for a command."""

from collections.abc import Sequence
from pathlib import Path

from connector.terminal.console import progress_bar
from spanmend.corpus.options import ReadOptions
from spanmend.review.options import ReviewOptions
from spanmend.review.session import Review


def open_review(
    workspace: Path,
    files: Sequence[Path] | None = None,
    reading: ReadOptions = ReadOptions(),
    team: ReviewOptions = ReviewOptions(),
    *,
    read_only: bool = False,
    refresh: bool = False,
) -> Review:
    with progress_bar() as progress:
        return Review.open(workspace, files or (), reading, team, progress, read_only=read_only, refresh=refresh)
