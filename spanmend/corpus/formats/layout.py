"""What every format gives back: a file's sentences, and the way from changed labels to its bytes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spanmend.corpus.edits import first_overlap
from spanmend.corpus.formats.input import Guesses, Habits, Input, TextFields, quoted
from spanmend.corpus.limits import MAX_TYPE_LENGTH
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.errors import CorpusError


def is_type_name(kind: str) -> bool:
    return 0 < len(kind) <= MAX_TYPE_LENGTH and kind == kind.strip() and len(kind.splitlines()) == 1


def outermost(spans: Iterable[Span]) -> Spans:
    """The spans that can be reviewed: from left to right the longest, and of equals the first."""
    chosen: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not chosen or span.start >= chosen[-1].end:
            chosen.append(span)
    return tuple(chosen)


class Layout(ABC):
    """A file as it was read. It has every sentence, the unannotated ones too, and numbers them from 0."""

    def __init__(self, source: Input, sentences: list[Sentence], facts: Mapping[str, str | int]) -> None:
        self.source, self.path, self.options = source, source.path, source.options
        self.sentences = sentences
        self.facts = facts
        self.text_fields: TextFields = ()
        self.offsets: str | None = None
        """With `text_fields`: what the format has guessed, for `guesses`."""
        self.other_columns: tuple[str, ...] = ()
        """The other values of --column under which the file has labels."""
        self.texts = [source] if "encoding" in facts else []
        """The files that were decoded as text."""
        self.remarks: list[str] = []
        """What the user should know of, and may want otherwise."""
        self.names_annotators = False
        """Whether it says who annotated each document, so that one with no mention is known to have none."""
        self.habits: Habits | None = None
        self.companions: tuple[Path, ...] = ()
        self.nested: dict[int, Spans] = {}
        """By sentence, the mentions that lie inside or across a reviewed one."""
        self.untouched = 0
        """How many mentions cannot be reviewed, the nested ones among them."""

    @property
    def guesses(self) -> Guesses:
        source = self.source
        code_page = next((text.encoded.codec for text in self.inputs_of_guessed_encoding), None)
        joins = frozenset(source.cutter.joins)
        return replace(
            source.guesses, code_page=code_page, joins=joins, text_fields=self.text_fields, offsets=self.offsets
        )

    @property
    def inputs_of_guessed_encoding(self) -> list[Input]:
        return [text for text in self.texts if text.encoded.guessed_at]

    def describe(self) -> dict[str, str | int]:
        """How the file was understood: its format, encoding, scheme, columns, mentions left untouched."""
        return {name: fact for name, fact in {**self.facts, "untouched_mentions": self.untouched}.items() if fact}

    def cannot_hold(self, sentence: int, spans: Spans) -> str | None:
        """Why the file could not store these spans for that sentence, or None if it can."""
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
    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        """The file's unpacked bytes with the given sentences relabelled, and well-formed, and new ones at the end."""
