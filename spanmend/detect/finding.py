"""What detectors return. They change nothing."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span

ErrorGroup = Literal["guideline", "inconsistent", "wrong"]
"""The paper's groups: a deviation from the guidelines, an inconsistency, a plainly wrong label."""

BELIEVED = 0.5
"""A rule from this confidence on mends other detectors' fixes, and has the first claim to a place in a group."""


class Section(NamedTuple):
    """A run of sentences whose labels have slipped against their tokens."""

    first: int
    last: int
    shift: int | None
    """How many tokens later the labels belong, where one shift explains the run."""
    fixes: Mapping[int, Edit]


class Finding(NamedTuple):
    """A suspicious place, the detector that raised it, and a reason that a reviewer understands."""

    sentence: int
    start: int
    end: int
    detector: str
    reason: str
    fix: Edit | None = None
    """None where no fix is known. An empty edit keeps the spans and only repairs malformed tags."""
    confidence: float = 0.5
    """How likely it is that a reviewer would change this place as suggested."""
    error_group: ErrorGroup = "wrong"
    pattern: str | None = None
    """A title that findings with the same kind of fix share, so that they can be decided together."""
    backers: tuple[str, ...] = ()
    """The opinions whose version of the place the fix is."""
    section: Section | None = None

    @property
    def place(self) -> Span:
        return Span(self.start, self.end, "")
