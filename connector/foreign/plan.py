"""What a foreign project's annotations would do to a corpus. A plan changes nothing by itself."""

from dataclasses import dataclass, field
from typing import NamedTuple

from connector.studio.remote import Annotation, RemoteTask
from connector.sync.people import Person
from spanmend.corpus.model import Sentence, Spans


class AnnotatorAnswer(NamedTuple):
    """One annotation's spans for one sentence, on the corpus's tokens and in its types."""

    author: Person
    task: RemoteTask
    annotation: Annotation
    drawn: Spans = ()
    spans: Spans = ()
    """What was drawn, and the corpus's mentions of the types that the project does not have."""


class NewSentence(NamedTuple):
    sentence: Sentence
    """With its spans, and its own text as `source`."""
    answers: list[AnnotatorAnswer]


class Unplaced(NamedTuple):
    task: int
    text: str
    reason: str


@dataclass
class Plan:
    """Sentences are known by their number in the corpus."""

    tasks: list[RemoteTask] = field(default_factory=list)
    changes: dict[int, list[AnnotatorAnswer]] = field(default_factory=dict)
    """Sentences whose annotators all give the same spans, and other spans than the corpus has."""
    disagreements: dict[int, list[AnnotatorAnswer]] = field(default_factory=dict)
    confirmed: dict[int, list[AnnotatorAnswer]] = field(default_factory=dict)
    """Sentences annotated just as the corpus has them."""
    overtaken: dict[int, list[AnnotatorAnswer]] = field(default_factory=dict)
    """Sentences annotated in another way, on which the review has had a later word."""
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
