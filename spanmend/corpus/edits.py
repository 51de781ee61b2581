"""Changes to a sentence's mentions, as data."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from spanmend.corpus.model import Span, Spans


class Edit(NamedTuple):
    """Spans removed from one sentence and spans added to it. With neither, it changes nothing."""

    removed: Spans = ()
    added: Spans = ()

    @classmethod
    def between(cls, before: Iterable[Span], after: Iterable[Span]) -> Edit:
        old, new = set(before), set(after)
        return cls(tuple(sorted(old - new)), tuple(sorted(new - old)))

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    @property
    def extent(self) -> Span:
        """The stretch of tokens that the edit touches, with no type."""
        touched = self.removed + self.added
        return Span(min(span.start for span in touched), max(span.end for span in touched), "")

    def fits(self, spans: Spans) -> bool:
        """Whether what it removes is there, and what it adds overlaps nothing that stays."""
        return all(span in spans for span in self.removed) and first_overlap(self.apply(spans)) is None

    def is_made_in(self, spans: Spans) -> bool:
        return all(span in spans for span in self.added) and not any(span in spans for span in self.removed)

    def apply(self, spans: Spans) -> Spans:
        return tuple(sorted([*(span for span in spans if span not in self.removed), *self.added]))

    def excludes(self, other: Edit) -> bool:
        """Whether the two are rival answers for one place. Two that each keep another part of a mention are not."""
        if any(ours.overlaps(theirs) for ours in self.added for theirs in other.added):
            return True
        return not (self.added and other.added) and not set(self.removed).isdisjoint(other.removed)

    @classmethod
    def union(cls, edits: Iterable[Edit]) -> Edit:
        """What several edits of the same spans do together, if none excludes another."""
        chosen = list(edits)
        removed, added = ({span for edit in chosen for span in edit[side]} for side in (0, 1))
        return cls(tuple(sorted(removed)), tuple(sorted(added)))

    def parts(self) -> list[Edit]:
        """The edit cut into independent ones: each holds the spans that are linked by overlapping."""
        clusters: list[list[Span]] = []
        reach = 0
        for span in sorted(self.removed + self.added):
            if not clusters or span.start >= reach:
                clusters.append([])
            clusters[-1].append(span)
            reach = max(reach, span.end)
        removed = set(self.removed)
        return [
            Edit(tuple(span for span in spans if span in removed), tuple(span for span in spans if span not in removed))
            for spans in clusters
        ]


def first_overlap(spans: Iterable[Span]) -> tuple[Span, Span] | None:
    """Two of the spans that share a token, if any do."""
    return next(((left, right) for left, right in pairwise(sorted(spans)) if left.overlaps(right)), None)
