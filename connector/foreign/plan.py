"""What a foreign project's annotations would do to a corpus. A plan changes nothing by itself."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spanmend.corpus.model import Sentence, Spans


class Answer(NamedTuple):
    """One annotation's spans for one sentence, on the corpus's tokens and in its types."""

    spans: Spans
    annotator: str
    task: int | None
    annotation: int | None
    time: str
    """When it was last saved, in ISO 8601; empty if the export does not say."""


class NewSentence(NamedTuple):
    sentence: Sentence
    """With its spans, and its own text as `source`."""
    answers: list[Answer]


class Unplaced(NamedTuple):
    task: int | None
    text: str
    reason: str


@dataclass
class Plan:
    """Sentences are known by their number in the corpus."""

    project: object = None
    """The project's id, where the tasks say. Its later answers supersede its earlier ones, and no other project's."""
    changes: dict[int, list[Answer]] = field(default_factory=dict)
    """Sentences whose annotators all give the same spans, and other spans than the corpus has."""
    disagreements: dict[int, list[Answer]] = field(default_factory=dict)
    confirmed: set[int] = field(default_factory=set)
    """Sentences annotated just as the corpus has them."""
    new: list[NewSentence] = field(default_factory=list)
    unplaced: list[Unplaced] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Selections that were widened to whole tokens, and types that were renamed or are new to the corpus."""
    unanswered: int = 0
    """Tasks with no annotation, or only skips."""

    @property
    def spans(self) -> dict[int, Spans]:
        """The changes as `write_corpus` takes them."""
        return {number: answers[0].spans for number, answers in self.changes.items()}
