"""What a corpus is once it has been read: files of sentences with spans. Tags exist only in readers and writers."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

_Value = TypeVar("_Value")
Role = Literal["train", "dev", "test"]


class Span(NamedTuple):
    """A mention: its first token, the token after its last, and its type."""

    start: int
    end: int
    type: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


Spans = tuple[Span, ...]
"""The mentions of one sentence: in order, and not overlapping."""


class MalformedTag(NamedTuple):
    """A tag that its scheme forbids where it stands. The sentence's spans hold the lenient reading."""

    token: int
    line: int
    problem: str


class Text(NamedTuple):
    """A sentence as one string, with each token's start and end in code points."""

    string: str
    offsets: tuple[tuple[int, int], ...]


class Sentence(NamedTuple):
    """Tokens and their mentions, with where they stand in their file."""

    tokens: tuple[str, ...]
    spans: Spans = ()
    line: int = 0
    document: int = 0
    """Counts from 0 in the file; always 0 where the file marks no documents."""
    malformed: tuple[MalformedTag, ...] = ()
    source: Text | None = None
    """The sentence's own text, in formats that keep one."""

    def words(self, span: Span) -> tuple[str, ...]:
        return self.tokens[span.start : span.end]


class Layout(Protocol):
    """How one file holds its sentences: all that is needed to write it back as it came."""

    def describe(self) -> dict[str, str | int]:
        """How the file was understood: its format, encoding, scheme, columns, mentions left untouched."""

    def cannot_hold(self, sentence: int, spans: Spans) -> str | None:
        """Why the file could not store these spans for that sentence, or None if it can."""

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        """The file's bytes with the given sentences relabelled, and well-formed, and new ones at the end."""


@dataclass(frozen=True, eq=False)
class CorpusFile:
    """One file of a corpus, with the bytes that it was read from."""

    path: Path
    name: str
    """Its relative path within the corpus, with forward slashes; corrected copies go under this name."""
    data: bytes
    sentences: Sequence[Sentence]
    layout: Layout
    role: Role = "train"
    genre: str | None = None
    companions: tuple[Path, ...] = ()
    """Files beside this one that reading it needs and writing never changes, such as brat's text."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """Several files as one run of sentences. Everywhere, a sentence's number is its place in `sentences`."""

    files: Sequence[CorpusFile]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for file in self.files for sentence in file.sentences]

    @cached_property
    def starts(self) -> list[int]:
        """The number of each file's first sentence, and then the count of all."""
        return list(accumulate((len(file.sentences) for file in self.files), initial=0))

    @cached_property
    def type_counts(self) -> Counter[str]:
        return Counter(span.type for sentence in self.sentences for span in sentence.spans)

    def locate(self, number: int) -> tuple[CorpusFile, int]:
        """The file that holds a sentence, and the sentence's place in it."""
        position = bisect_right(self.starts, number) - 1
        return self.files[position], number - self.starts[position]

    def by_file(self, values: Mapping[int, _Value]) -> dict[CorpusFile, dict[int, _Value]]:
        """Values by sentence number, sorted into every file, by their places there."""
        sorted_in: dict[CorpusFile, dict[int, _Value]] = {file: {} for file in self.files}
        for number, value in values.items():
            if not 0 <= number < self.starts[-1]:
                raise IndexError(f"the corpus has no sentence {number}")
            file, place = self.locate(number)
            sorted_in[file][place] = value
        return sorted_in

    def relabelled(self, changes: Mapping[int, Iterable[Span]]) -> "Corpus":
        """The corpus with other spans in the numbered sentences, for measuring. Its files keep their `data`."""
        sentences = list(self.sentences)
        for number, spans in changes.items():
            sentences[number] = sentences[number]._replace(spans=tuple(sorted(spans)), malformed=())
        bounds = zip(self.files, pairwise(self.starts), strict=True)
        return Corpus([replace(file, sentences=sentences[start:end]) for file, (start, end) in bounds])

    def cannot_hold(self, number: int, spans: Spans) -> str | None:
        file, place = self.locate(number)
        return file.layout.cannot_hold(place, spans)
