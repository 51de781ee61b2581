"""Bytes as text, and changes to the text as changes to those same bytes."""

import codecs
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from charset_normalizer import from_bytes

from spanmend.errors import SpanmendError

_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
# One for each script: among the code pages of one script, a column of tokens is too little to tell them apart.
_DETECTED = ["utf_8", "cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"]


class Splice(NamedTuple):
    """Text that takes the place of a stretch of a file's text."""

    start: int
    end: int
    text: str


def line_end_of(text: str) -> str:
    found = re.search(r"\r{0,2}\n|\r", text)
    return found[0] if found else "\n"


class Encoded(NamedTuple):
    """A file's bytes and their encoding. Bytes that it does not explain become surrogate escapes."""

    data: bytes
    codec: str
    mark: bytes

    @classmethod
    def of(cls, data: bytes, encoding: str | None = None) -> "Encoded":
        codec = _codec_named(encoding) if encoding else None
        for marked in _MARKED:
            if data.startswith(mark := "\ufeff".encode(marked)):
                return cls(data, marked, mark)
        return cls(data, codec or _codec_of(data), b"")

    @property
    def _errors(self) -> str:
        return "surrogatepass" if self.codec.startswith(("utf-16", "utf-32")) else "surrogateescape"

    def describe(self) -> str:
        return f"{self.codec} with a byte-order mark" if self.mark else self.codec

    def decode(self) -> str:
        return str(memoryview(self.data)[len(self.mark) :], self.codec, self._errors)

    def can_encode(self, string: str) -> bool:
        try:
            return string.encode(self.codec, self._errors).decode(self.codec, self._errors) == string
        except UnicodeError:
            return False

    def splice(self, text: str, splices: Iterable[Splice]) -> bytes:
        """The bytes with the splices made. The rest is copied, since not every encoding survives a round trip."""
        pieces, at, byte = [self.mark], 0, len(self.mark)
        for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
            kept, dropped = (len(part.encode(self.codec, self._errors)) for part in (text[at:start], text[start:end]))
            pieces += [self.data[byte : byte + kept], new.encode(self.codec, self._errors)]
            at, byte = end, byte + kept + dropped
        return b"".join([*pieces, self.data[byte:]])


def _codec_named(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise SpanmendError(f"--encoding: {encoding!r} is unknown. Try utf-8, latin-1 or cp1251.") from None
    name = codecs.lookup(encoding).name
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)


def _codec_of(data: bytes) -> str:
    # No threshold, since tags look like noise to the detector. Whatever can be UTF-8 is.
    matches = from_bytes(data, cp_isolation=_DETECTED, threshold=math.inf, preemptive_behaviour=False)
    best = min(matches, key=lambda match: (match.encoding != "utf_8", match), default=None)
    return codecs.lookup(best.encoding if best else "utf-8").name
