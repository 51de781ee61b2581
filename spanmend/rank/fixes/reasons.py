"""Why the model doubts a place, in words that a reviewer understands."""

from collections.abc import Sequence
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Spans
from spanmend.corpus.text.display import out_of, phrase
from spanmend.detect.finding import ErrorGroup
from spanmend.rank.settings import OPTIONS


class Grounds(NamedTuple):
    """What speaks for a fix."""

    agreeing: int
    """Other places where its phrase is labelled as the fix would have it."""
    places: int
    probability: float
    """The tagger's, for the place as the fix would have it."""
    present_probability: float
    like_corrected: bool
    """Whether reviewers corrected a place that was labelled like this one and began or ended with the same word."""


def spell(tokens: Sequence[str], extent: Span, spans: Spans) -> str:
    """How a stretch is labelled: `ORG`, or `“Roe” PERSON + “Wade” PERSON`, or `not a mention`."""
    if len(spans) == 1 and spans[0][:2] == extent[:2]:
        return spans[0].type
    return " + ".join(f"“{phrase(tokens[start:end])}” {kind}" for start, end, kind in spans) or "not a mention"


def subject_of(fix: Edit) -> Span:
    """The span that a reason speaks of."""
    return (fix.added or fix.removed)[0]


def explain(tokens: Sequence[str], fix: Edit, grounds: Grounds, scope: str) -> tuple[str, ErrorGroup]:
    """The strongest true statement in favour of the fix. `scope` says what was counted, if not everything."""
    subject = subject_of(fix)
    quoted, label = f"“{phrase(tokens[subject.start : subject.end])}”", subject.type if fix.added else "not a mention"
    if 2 * grounds.agreeing > grounds.places:
        return f"{quoted} is {label} in {out_of(grounds.agreeing, grounds.places)}{scope}", "inconsistent"
    if grounds.probability >= OPTIONS.quoted_reading:
        reading = label if fix.added else "no mention"
        return f"The tagger reads {quoted} as {reading} ({min(grounds.probability, 0.99):.0%})", "wrong"
    guess = f"may be {label}" if fix.added else "may not be a mention"
    if grounds.like_corrected:
        return f"A place with the same word was corrected: {quoted} {guess}", "wrong"
    if fix.removed and grounds.present_probability < 0.5:
        doubted = spell(tokens, Span(0, 0, ""), fix.removed[:1])
        return f"The tagger doubts {doubted}: {quoted if fix.added else 'it'} {guess}", "wrong"
    if not grounds.places:
        return f"{quoted} occurs nowhere else, and {guess}", "wrong"
    return f"{quoted} {guess}, though the evidence is weak", "wrong"
