"""What every format is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.decoding import Encoded
from spanmend.corpus.edits import first_overlap
from spanmend.corpus.limits import MAX_TYPE_LENGTH
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.tagging import Tagging
from spanmend.errors import CorpusError

_BINARY_KINDS = {
    b"\x1f\x8b": "a gzip archive. Unpack it first",
    b"BZh9": "a bzip2 archive. Unpack it first",
    b"\xfd7zXZ": "an xz archive. Unpack it first",
    b"PK\x03\x04": "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file. Save it as CSV or text",
    b"PAR1": "a Parquet file. Export it as JSONL, for instance with Dataset.to_json",
    b"%PDF-": "a PDF. Give the annotated corpus instead",
}


class Habits(NamedTuple):
    """How a file writes its mentions. One with too few to show that takes after the others in its corpus."""

    tagging: Tagging
    column: str
    has_mentions: bool


@dataclass(frozen=True)
class Input:
    """A file to read."""

    path: Path
    data: bytes
    options: ReadOptions
    like: Habits | None = None

    @cached_property
    def encoded(self) -> Encoded:
        for magic, kind in _BINARY_KINDS.items():
            if self.data.startswith(magic):
                raise self.error(f"this is a binary file, {kind}.")
        if self.data.startswith(b"version https://git-lfs"):
            raise self.error("this is a Git LFS pointer, not the corpus itself. Run `git lfs pull`.")
        if b"\0\0\0\0" in self.data[:65536] and not self.data.startswith((b"\xff\xfe", b"\0\0\xfe\xff")):
            raise self._binary()
        return Encoded.of(self.data, self.options.encoding)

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

    def _binary(self) -> CorpusError:
        return self.error("this is a binary file, not a corpus. If it is text in UTF-16, add --encoding utf-16.")

    def error(self, problem: str, line: int | None = None) -> CorpusError:
        return CorpusError(self.path, problem, line)


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    shown = repr(value[:80] if isinstance(value, str) else value)
    return shown if len(shown) <= 60 else f"{shown[:56]}..."


def is_type_name(kind: str) -> bool:
    return 0 < len(kind) <= MAX_TYPE_LENGTH and kind == kind.strip() and len(kind.splitlines()) == 1


def outermost(spans: Iterable[Span]) -> Spans:
    """The spans that can be reviewed: from left to right the longest, and of equals the first."""
    chosen: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not chosen or span.start >= chosen[-1].end:
            chosen.append(span)
    return tuple(chosen)


class FileLayout(ABC):
    """A file as it was read: its sentences, and the way back to its bytes."""

    def __init__(self, source: Input, sentences: list[Sentence], facts: Mapping[str, str | int]) -> None:
        self.path, self.options, self.like = source.path, source.options, source.like
        self.sentences = sentences
        self.facts = facts
        self.habits: Habits | None = None
        self.companions: tuple[Path, ...] = ()
        self.nested: dict[int, Spans] = {}
        """By sentence, the mentions that lie inside or across a reviewed one."""
        self.untouched = 0
        """How many mentions cannot be reviewed, the nested ones among them."""

    def describe(self) -> dict[str, str | int]:
        return {name: fact for name, fact in {**self.facts, "untouched_mentions": self.untouched}.items() if fact}

    def cannot_hold(self, sentence: int, spans: Spans) -> str | None:
        length = len(self.sentences[sentence].tokens)
        for start, end, kind in spans:
            if not 0 <= start < end <= length:
                return f"tokens {start} to {end} are not within a sentence of {length}"
            if not is_type_name(kind):
                return f"{quoted(kind)} cannot be the name of a type"
        if clash := first_overlap(spans):
            return f"the {clash[0].type} and {clash[1].type} mentions overlap"
        return self._nested_clash(sentence, spans) or self.objection(sentence, tuple(sorted(spans)))

    def reads_as(self, sentence: int, spans: Spans) -> Spans:
        """The spans that the rewritten sentence will have: a nested mention comes to light when its outer one goes."""
        return outermost((*spans, *self.nested.get(sentence, ())))

    def _nested_clash(self, sentence: int, spans: Spans) -> str | None:
        nested = self.nested.get(sentence, ())
        visible = self.reads_as(sentence, spans)
        settled = {span[:2] for span in self.sentences[sentence].spans}
        for span in spans if nested else ():
            for other in filter(span.overlaps, nested):
                inside = span.start <= other.start and other.end <= span.end and span[:2] != other[:2]
                if span not in visible or not (inside or span in nested or span[:2] in settled):
                    return f"the {span.type} mention would clash with a nested {other.type} mention, which is kept"
        return None

    def cannot_append(self, reason: str) -> CorpusError:
        return CorpusError(self.path, f"new sentences cannot be added, since {reason}. Keep them in another file.")

    @abstractmethod
    def objection(self, sentence: int, spans: Spans) -> str | None:
        """Why this format could not store spans that are sound in themselves."""

    @abstractmethod
    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes: ...
