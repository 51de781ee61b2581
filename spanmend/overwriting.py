"""Telling whether an output would land on an input, however either is spelled."""

from collections.abc import Hashable, Iterable
from pathlib import Path

from spanmend.errors import CorpusError


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Iterable[Path], remedy: str) -> None:
    """Raise if any output is one of the input files."""
    originals = {_identity(path): path for path in inputs}
    for output in outputs:
        if original := originals.get(_identity(output)):
            raise CorpusError(original, f"writing {output} would replace this original. {remedy}")


def _identity(path: Path) -> Hashable:
    """The file's number, which links and other spellings share. A file that is not there has only its path."""
    path = path.resolve()
    if path.exists() and (found := path.stat()).st_ino:  # some network drives number every file 0
        return found.st_dev, found.st_ino
    return path
