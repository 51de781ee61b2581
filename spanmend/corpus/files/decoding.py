"""Bytes as text, and changes to the text as changes to those same bytes."""

import codecs
import re
from collections.abc import Iterable
from typing import NamedTuple

from spanmend.errors import SpanmendError

_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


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
    guessed_at: int | None = None
    """If the encoding is a guess: the first line that is not UTF-8."""

    @classmethod
    def of(cls, data: bytes, encoding: str | None = None, earlier_guess: str | None = None) -> Encoded:
        codec = _codec_named(encoding) if encoding else None
        for marked in _MARKED:
            if data.startswith(mark := "\ufeff".encode(marked)):
                return cls(data, marked, mark)
        if codec or data.isascii() or (stray := _first_stray_byte(data)) is None:
            return cls(data, codec or "utf-8", b"")
        line_start = data.rfind(b"\n", 0, stray) + 1
        return cls(data, earlier_guess or _guess(data[line_start:]), b"", data.count(b"\n", 0, stray) + 1)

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
    except LookupError, ValueError:
        raise SpanmendError(f"--encoding: {encoding!r} is unknown. Try utf-8, latin-1 or cp1251.") from None
    name = codecs.lookup(encoding).name
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)


def _first_stray_byte(data: bytes) -> int | None:
    try:
        data.decode("utf-8", "surrogatepass")  # Java and MySQL write an emoji as two halves
    except UnicodeDecodeError as error:
        return error.start
    return None


def _guess(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return codecs.lookup(guess["encoding"] or "utf-8").name
