"""What every format is given: a file's bytes, the user's options, and what other readings have settled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.files.decoding import Encoded
from spanmend.corpus.formats.tagging import Tagging
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.sentences import Cutter, Join
from spanmend.errors import CorpusError

TextFields = tuple[tuple[str, tuple[str | int, ...]], ...]
"""Of a record's texts, those that are annotated: what its spans call each, and the way to it."""


class RowShape(NamedTuple):
    """The columns of a file with a token on each line, by their places from 0."""

    width: int
    names: tuple[str, ...]
    tag: int
    certainty: int
    """The higher, the more that column looks like entity tags."""
    layers: frozenset[int]
    """The columns that hold tags, or nothing."""
    types: int | None
    """The tag's column again, if it holds only letters and the types are beside it."""

    def has_shape(self, width: int, names: Sequence[str]) -> bool:
        return self.width == width and self.names == tuple(names)


class TagHabits(NamedTuple):
    """How a file writes its mentions. One with too few to show that takes after the others in its corpus."""

    tagging: Tagging
    column: str
    has_mentions: bool
    table: RowShape | None = None

    def with_first_layer(self, corpus: Sequence[TagHabits]) -> TagHabits:
        """Of the tables like this one, that whose tag column would be taken if they were all one file."""
        own = self.table
        ranked = [
            ((-table.certainty, table.tag), habits)
            for habits in corpus
            if own and (table := habits.table) and table.has_shape(own.width, own.names) and table.tag in own.layers
        ]
        return min(ranked, key=itemgetter(0))[1] if ranked else self


@dataclass(frozen=True)
class Guesses:
    """What one reading of a file had to guess. A corrected version is read with them, so that it reads alike."""

    code_page: str | None = None
    joins: frozenset[Join] = frozenset()
    text_fields: TextFields = ()
    offsets: str | None = None
    """How offsets count, as --offsets would say it."""
    control: str | None = None
    """For a project, whose config says what would otherwise be guessed: the control whose regions are read."""
    as_before_documents: bool = False
    """It is read for a review or a patch from when a record was a sentence. See `earlier.py`."""


@dataclass(frozen=True)
class Input:
    """A file to read. Its `data` is unpacked."""

    path: Path
    data: bytes
    options: ReadOptions
    like: TagHabits | None = None
    guesses: Guesses = field(default_factory=Guesses)

    @property
    def suffix(self) -> str:
        """The extension that names its format, in lower case: `.conll` for `train.CONLL.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def cutter(self) -> Cutter:
        if self.guesses.as_before_documents:
            from spanmend.corpus.files.earlier import EarlierCutter

            return EarlierCutter()
        return Cutter(self.guesses.joins, enabled=not self.options.whole_records)

    @cached_property
    def encoded(self) -> Encoded:
        if b"\0\0\0\0" in self.data[:65536] and not self.data.startswith((b"\xff\xfe", b"\0\0\xfe\xff")):
            raise self._binary()
        return Encoded.of(self.data, self.options.encoding, self.guesses.code_page)

    @cached_property
    def text(self) -> str:
        try:
            text = self.encoded.decode()
        except UnicodeError:
            raise self.error(f"its bytes are not {self.encoded.codec}. Name the encoding with --encoding.") from None
        head = text[:8192]
        if sum(map(head.count, "\0\1\2\3\4\5\6")) > len(head) // 100 + 1:
            raise self._binary()
        return text

    def forget_text(self) -> None:
        """Free the memory. The text is decoded again if the file is written."""
        vars(self).pop("text", None)

    def _binary(self) -> CorpusError:
        return self.error("this is a binary file, not a corpus. If it is text in UTF-16, add --encoding utf-16.")

    def error(self, problem: str, line: int | None = None) -> CorpusError:
        return CorpusError(self.path, problem, line)


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    shown = repr(value[:80] if isinstance(value, str) else value)
    return shown if len(shown) <= 60 else f"{shown[:56]}..."
