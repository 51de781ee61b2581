"""A patch as lines in a file: the first names the format, and the last proves that all before it are there."""

import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.files.decoding import Encoded
from spanmend.errors import CorpusError

VERSION = 2
_KNOWN_VERSIONS = ("1", "2")
_MAGIC = "spanmend-patch"
_END = "end"
_CHECKSUM_DIGITS = 32
_FIELDS = 5  # in a change, whose last field is a type that may hold spaces
GET_IT_AGAIN = "Get the patch again."


class Line(NamedTuple):
    number: int
    text: str


class PatchFile(NamedTuple):
    version: int
    lines: list[Line]
    """The header and the changes."""
    may_be_cut: Line | None
    """The last line, if it has neither a line break nor a checksum after it."""


def sealed(lines: Iterable[str]) -> bytes:
    """The file that holds a header and changes."""
    covered = [f"{_MAGIC} {VERSION}", *lines]
    return "".join(f"{line}\n" for line in (*covered, f"{_END} {_checksum(covered)}")).encode()


def read_patch_file(path: Path) -> PatchFile:
    try:
        written = re.split(r"\r*\n|\r", Encoded.of(path.read_bytes(), "utf-8").decode())
    except UnicodeError:
        written = [""]
    version = _version(path, written[0].strip())
    stripped = (Line(number, text.strip()) for number, text in enumerate(written, 1))
    lines = [line for line in stripped if line.text and not line.text.startswith("#")]
    if version == 1:
        return PatchFile(version, lines[1:], lines[-1] if lines[-1].number == len(written) else None)

    *covered, last = lines
    if last.text.split()[0] != _END:
        problem = f"the patch stops here, and not with its `{_END}` line, so it is cut short or added to."
        raise CorpusError(path, f"{problem} {GET_IT_AGAIN}", last.number)
    if last.text.split()[1:] != [_checksum(line.text for line in covered)]:
        problem = "this checksum does not match, so a line was lost, doubled or changed."
        raise CorpusError(path, f"{problem} {GET_IT_AGAIN}", last.number)
    return PatchFile(version, covered[1:], None)


def _version(path: Path, first_line: str) -> int:
    magic, _, version = first_line.partition(" ")
    if magic != _MAGIC or not version.isdecimal():
        raise CorpusError(path, "this is not a patch. Give the corpus first, and then a whole file from `patch make`.")
    if version not in _KNOWN_VERSIONS:
        known = " and ".join(_KNOWN_VERSIONS)
        raise CorpusError(
            path, f"this patch has version {version[:20]!r}, and only {known} are known. Upgrade spanmend."
        )
    return int(version)


def _checksum(lines: Iterable[str]) -> str:
    """Of the fields and not of the bytes, since mail and editors change line ends and turn tabs into spaces."""
    fields = "\n".join("\t".join(line.split(maxsplit=_FIELDS - 1)) for line in lines)
    return sha256(fields.encode("utf-8", "surrogatepass")).hexdigest()[:_CHECKSUM_DIGITS]
