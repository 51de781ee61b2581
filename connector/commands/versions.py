"""The corpus that a command looks at, or the two versions that it compares: given as paths, or the review's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from connector.terminal.console import progress_bar
from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError
from spanmend.progress import Progress

if TYPE_CHECKING:
    from spanmend.review.session import Review

Original = Annotated[
    Path | None,
    typer.Argument(metavar="ORIGINAL", help="A file or folder. Without it, the review in the workspace is used."),
]
Corrected = Annotated[Path | None, typer.Argument(metavar="CORRECTED", help="Its later version.")]


class Versions(NamedTuple):
    original: Corpus
    corrected: Corpus
    review: Review | None = None


@contextmanager
def open_versions(
    original: Path | None, corrected: Path | None, workspace: Path, reading: ReadOptions, progress: Progress
) -> Iterator[Versions]:
    if original and corrected:
        from spanmend.measure.pairing import read_versions

        yield Versions(*read_versions(original, corrected, reading, progress))
    elif original:
        raise SpanmendError(
            f"{original} is only one version. Give the corrected one after it, or neither to use the review's."
        )
    else:
        from spanmend.review.session import Review

        with Review.open(workspace, progress=progress, read_only=True) as review:
            yield Versions(review.original, review.corrected(), review)


def files_or_review(files: list[Path] | None, workspace: Path, reading: ReadOptions) -> Corpus:
    """The files as they are, or with none, the review's corpus with its corrections."""
    from spanmend.corpus.reading import read_corpus

    with progress_bar() as progress:
        if files or reading.split_paths:
            return read_corpus(files or [], reading, exclude=[workspace], progress=progress)
        with open_versions(None, None, workspace, reading, progress) as versions:
            return versions.corrected
