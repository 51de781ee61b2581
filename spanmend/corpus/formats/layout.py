"""What every format gives back: a file's sentences, and the way from changed labels to its bytes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spanmend.corpus.formats.input import Guesses, Input, TagHabits, TextFields, quoted
from spanmend.corpus.limits import MAX_TYPE_LENGTH
from spanmend.corpus.model import LayerKind, Sentence, Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.errors import CorpusError


def is_type_name(kind: str) -> bool:
    return 0 < len(kind) <= MAX_TYPE_LENGTH and kind == kind.strip() and len(kind.splitlines()) == 1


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
        self.habits: TagHabits | None = None
        self.companions: tuple[Path, ...] = ()
        self.layer_kind: LayerKind = "flat"
        """What the user's choice of column says. Mentions may also turn out to nest."""
        self.can_nest = False
        """Whether the format can store mentions that overlap."""
        self.inner: dict[int, Spans] = {}
        """By sentence, those of its mentions that lie inside or across another."""
        self.depth = 1
        """How many columns hold the mentions, where that is fixed."""
        self.untouched = 0
        """How many mentions cannot be reviewed, such as discontinuous ones."""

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
        if not self.can_nest and (clash := first_overlap(spans)):
            return f"the {clash[0].type} and {clash[1].type} mentions overlap, which this file cannot store"
        return self.objection(sentence, tuple(sorted(spans)))

    def token_columns(self) -> dict[str, list[list[str]]]:
        """Beside one tag for each token: by name, what the file's other columns have for each sentence's tokens."""
        return {}

    def with_ids_from(self, data: bytes, present: bytes) -> bytes:
        """Rewritten bytes, in which each added mention has the id that it has in the file that they will replace."""
        return data

    def cannot_append(self, reason: str) -> CorpusError:
        return CorpusError(self.path, f"new sentences cannot be added, since {reason}. Keep them in another file.")

    @abstractmethod
    def objection(self, sentence: int, spans: Spans) -> str | None:
        """Why this format could not store spans that are sound in themselves."""

    @abstractmethod
    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        """The file's unpacked bytes with the given sentences relabelled, and well-formed, and new ones at the end."""
