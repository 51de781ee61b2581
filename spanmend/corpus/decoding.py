"""Bytes as text, and changes to the text as changes to those same bytes."""

import codecs
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from spanmend.errors import SpanmendError

_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
# The commonest first: that settles near ties, which are the rule among Latin code pages.
_LEGACY = (
    *("cp1252", "cp1250", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
# Tags are left out of the evidence: they look like noise, and an edit must not change the answer.
_WORDS = re.compile(rb'(?<![^\s,;"])(?:[^\s,;"\x80-\xff]*+[\x80-\xff][^\s,;"]*|[a-z]++(?![^\s,;"]))')
_SAMPLE_WORDS = 200_000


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
    # Web corpora are UTF-8 with a few broken characters, which a detector would take for a legacy encoding.
    valid = data.decode("utf-8", "ignore")
    valid_bytes = len(valid.encode())
    if len(data) - valid_bytes <= (valid_bytes - len(valid)) // 2:
        return "utf-8"

    from charset_normalizer import from_bytes

    words = (word[0] for word in islice(_WORDS.finditer(data), _SAMPLE_WORDS))
    matches = from_bytes(b" ".join(words), cp_isolation=list(_LEGACY), preemptive_behaviour=False)
    ranked = [
        (round(match.chaos, 1), -round(match.coherence, 1), _LEGACY.index(codec))
        for match in matches
        for codec in match.could_be_from_charset
    ]
    return _LEGACY[min(ranked)[2]] if ranked else "utf-8"
