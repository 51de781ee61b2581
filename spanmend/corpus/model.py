"""What a corpus is once it has been read: files of sentences with spans. Tags exist only in readers and writers."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from spanmend.errors import CorpusError

if TYPE_CHECKING:
    from spanmend.corpus.formats.layout import Layout

Role = Literal["train", "dev", "test"]
RecordId = str | int
"""What a file calls one of its tasks, records or documents."""
LayerKind = Literal["flat", "nested", "tags"]
"""What the labels are: mentions that never overlap, mentions that may, or one tag for each token."""

_NESTING_HABIT = 0.005
"""Where a smaller share of the mentions overlap another, those are slips in a flat corpus."""


class Span(NamedTuple):
    """A mention: its first token, the token after its last, and its type. A token's own tag is a span of one token."""

    start: int
    end: int
    type: str

    @property
    def bounds(self) -> tuple[int, int]:
        return self.start, self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: Span) -> bool:
        """Whether the other lies inside this one, and is shorter."""
        return self.start <= other.start and other.end <= self.end and self.bounds != other.bounds

    def clashes(self, other: Span) -> bool:
        """Whether the two cross, or cover the same tokens."""
        return self.overlaps(other) and not self.holds(other) and not other.holds(self)

    def shifted(self, by: int) -> Span:
        return Span(self.start + by, self.end + by, self.type)


Spans = tuple[Span, ...]
"""The mentions of one sentence: sorted. They overlap only where the corpus nests."""


class MalformedTag(NamedTuple):
    """A tag that its scheme forbids where it stands. The sentence's spans hold the lenient reading."""

    token: int
    line: int
    problem: str
    is_padding: bool = False
    """It is no tag, but a mention whose offsets take in white space at an edge."""


class AnnotatorVersion(NamedTuple):
    """One person's mentions in a sentence."""

    annotator: str
    spans: Spans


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
    record: RecordId | None = None
    versions: tuple[AnnotatorVersion, ...] = ()
    """Where the file names who annotated it: what each said. The first is the corpus as it was read."""
    unannotated: bool = False
    """Nobody has labelled it, or not all of it. A corpus leaves such sentences out, unless it is asked for them."""

    def words(self, span: Span) -> tuple[str, ...]:
        return self.tokens[span.start : span.end]

    def with_spans(self, spans: Spans) -> Sentence:
        """Its tags will be written anew, so none is malformed any more."""
        return self._replace(spans=spans, malformed=())

    @property
    def malformed_tags(self) -> tuple[MalformedTag, ...]:
        return self.malformed and tuple(tag for tag in self.malformed if not tag.is_padding)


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
    changes: Mapping[int, Spans] = field(default_factory=dict)
    """By place, the sentences that have been relabelled since `data` was read."""
    appended: Sequence[Sentence] = ()
    """New sentences for its end. They are written and counted, and are not among `sentences`."""
    layout_places: Sequence[int] | None = None
    """Where unannotated sentences were left out: the place of each remaining one among the layout's."""
    address: str | None = None
    """Where it is the mirror of a Label Studio project: that project's address."""

    def __repr__(self) -> str:
        return f"<CorpusFile {self.name} ({self.role}), {len(self.sentences):,} sentences>"

    def in_layout(self, place: int) -> int:
        return place if self.layout_places is None else self.layout_places[place]

    def without_inner(self, place: int) -> Spans:
        """A sentence's mentions as a review or a patch has them that was stored before nested ones were read."""
        inner = self.layout.inner.get(self.in_layout(place), ())
        return tuple(span for span in self.sentences[place].spans if span not in inner)

    def cannot_hold(self, place: int, spans: Spans) -> str | None:
        """Why the file could not store these spans for that sentence, or None if it can."""
        return self.layout.cannot_hold(self.in_layout(place), spans)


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
    def token_count(self) -> int:
        return sum(len(sentence.tokens) for sentence in self.sentences)

    @cached_property
    def type_counts(self) -> Counter[str]:
        return Counter(span.type for sentence in self.sentences for span in sentence.spans)

    @cached_property
    def mention_counts(self) -> Counter[tuple[tuple[str, ...], str]]:
        return Counter((sentence.words(span), span.type) for sentence in self.sentences for span in sentence.spans)

    @cached_property
    def layer_kind(self) -> LayerKind:
        declared = {file.layout.layer_kind for file in self.files}
        if "tags" in declared:
            return "tags"
        inner = sum(len(spans) for file in self.files for spans in file.layout.inner.values())
        is_habit = inner and inner >= _NESTING_HABIT * self.type_counts.total()
        return "nested" if is_habit or "nested" in declared else "flat"

    @property
    def nests(self) -> bool:
        return self.layer_kind == "nested"

    def __repr__(self) -> str:
        return f"<Corpus of {len(self.files):,} files and {self.starts[-1]:,} sentences>"

    def locate(self, number: int) -> tuple[CorpusFile, int]:
        """The file that holds a sentence, and the sentence's place in it."""
        position = bisect_right(self.starts, number) - 1
        return self.files[position], number - self.starts[position]

    def by_file[Value](self, values: Mapping[int, Value]) -> dict[CorpusFile, dict[int, Value]]:
        """Values by sentence number, sorted into every file, by their places there."""
        sorted_in: dict[CorpusFile, dict[int, Value]] = {file: {} for file in self.files}
        for number, value in values.items():
            if not 0 <= number < self.starts[-1]:
                raise IndexError(f"the corpus has no sentence {number}")
            file, place = self.locate(number)
            sorted_in[file][place] = value
        return sorted_in

    def beginning(self, tokens: int) -> Corpus:
        """The first sentences, which keep their numbers, up to about so many tokens."""
        count = bisect_right(list(accumulate(len(sentence.tokens) for sentence in self.sentences)), tokens) + 1
        starts = zip(self.files, self.starts, strict=False)
        return Corpus([replace(file, sentences=file.sentences[: count - at]) for file, at in starts if at < count])

    def relabelled(self, changes: Mapping[int, Iterable[Span]]) -> Corpus:
        """The corpus with other spans in the numbered sentences, to measure or to write."""
        wanted = {number: tuple(sorted({Span(*span) for span in given})) for number, given in changes.items()}
        for file, own in self.by_file(wanted).items():
            for place, spans in own.items():
                if problem := file.cannot_hold(place, spans) or self._tag_for_type(spans):
                    raise CorpusError(file.path, f"{problem}. Nothing was changed.", file.sentences[place].line)
        return self.with_sentences({n: self.sentences[n].with_spans(spans) for n, spans in wanted.items()})

    def with_spans(self, changes: Mapping[int, Spans]) -> Corpus:
        """The same, unchecked, for a corpus that is only to be ranked or shown."""
        old = self.sentences
        return self.with_sentences(
            {n: old[n].with_spans(spans) for n, spans in changes.items() if spans != old[n].spans}
        )

    def with_sentences(self, relabelled: Mapping[int, Sentence]) -> Corpus:
        """The corpus with other versions of the numbered sentences, which have the same tokens."""
        files = []
        for file, own in self.by_file(relabelled).items():
            sentences = [own.get(place, sentence) for place, sentence in enumerate(file.sentences)]
            changes = {**file.changes, **{place: sentence.spans for place, sentence in own.items()}}
            files.append(replace(file, sentences=sentences, changes=changes))
        return Corpus(files) if relabelled else self

    def _tag_for_type(self, spans: Spans) -> str | None:
        for kind in (span.type for span in spans if span.type[:2] in ("B-", "I-")):
            if kind not in self.type_counts and kind[2:] in self.type_counts:
                return f"{kind} is a tag; a span takes its type, {kind[2:]}"
        return None

    def cannot_hold(self, number: int, spans: Spans) -> str | None:
        file, place = self.locate(number)
        return file.cannot_hold(place, spans)
