"""What the queue hands out, and what it is told in return."""

from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.detect.finding import Finding

MOST_OPTIONS = 8


class Option(NamedTuple):
    """One fix that a reviewer can take or leave by itself. It fits the sentence as it stands."""

    finding: Finding
    """It has a fix, and the confidence of the surest source that proposes it."""
    ticked: bool
    """Whether it is likely enough to come chosen. No ticked option excludes another."""
    chance: float = 0
    """The probability that this fix is right, once the options that reviewers took and left are allowed for."""


class Candidate(NamedTuple):
    """A sentence worth reading, as it stands now."""

    sentence: int
    score: float
    """The probability that it needs a change."""
    findings: tuple[Finding, ...]
    """The one that best explains the suggestion comes first."""
    suggested: Spans | None
    """All of its spans after the fix; None where there is no fix."""
    options: tuple[Option, ...] = ()
    """The likeliest first."""


class Outcome(NamedTuple):
    """What reviewers have settled about one sentence."""

    spans: Spans
    whole: bool = True
    """False where only single edits were judged, in groups, so that the rest of the sentence may still be wrong."""
    rejected: tuple[Edit, ...] = ()
    """Suggested edits that reviewers saw and turned down."""
    offered: tuple[Finding, ...] = ()
    """The options that reviewers were shown, each with its detector, fix and confidence as they were then."""
