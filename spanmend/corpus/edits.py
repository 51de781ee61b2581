"""Changes to a sentence's mentions, as data."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from spanmend.corpus.model import Span, Spans
from spanmend.corpus.nesting import clusters, extent_of, first_overlap


class Edit(NamedTuple):
    """Spans removed from one sentence and spans added to it. With neither, it changes nothing.

    Where a method takes `nests`, that says whether one mention may lie inside another.
    """

    removed: Spans = ()
    added: Spans = ()

    @classmethod
    def between(cls, before: Iterable[Span], after: Iterable[Span]) -> Edit:
        old, new = set(before), set(after)
        return cls(tuple(sorted(old - new)), tuple(sorted(new - old)))

    @classmethod
    def union(cls, edits: Iterable[Edit]) -> Edit:
        """What several edits of the same spans do together, if none excludes another."""
        chosen = list(edits)
        removed, added = ({span for edit in chosen for span in edit[side]} for side in (0, 1))
        return cls(tuple(sorted(removed)), tuple(sorted(added)))

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    @property
    def extent(self) -> Span:
        """The stretch of tokens that the edit touches, with no type."""
        return extent_of(self.removed + self.added)

    def shifted(self, by: int) -> Edit:
        return Edit(*(tuple(span.shifted(by) for span in spans) for spans in self))

    def fits(self, spans: Spans, *, nests: bool = False) -> bool:
        """Whether what it removes is there, and what it adds has room. Spans that nest already may go on nesting."""
        if not all(span in spans for span in self.removed):
            return False
        touching = [(new, old) for new in self.added for old in spans if new.overlaps(old) and old not in self.removed]
        if not touching:
            return True
        retyped = {span.bounds for span in self.removed}
        has_room = not any(new == old or (new.clashes(old) and new.bounds not in retyped) for new, old in touching)
        return has_room and (nests or first_overlap(spans) is not None)

    def is_made_in(self, spans: Spans) -> bool:
        return all(span in spans for span in self.added) and not any(span in spans for span in self.removed)

    def stands_in(self, spans: Spans, *, nests: bool) -> bool:
        """Whether it is made and, unless mentions nest, nothing else has come to stand on its tokens."""
        return self.is_made_in(spans) if nests else tuple(filter(self.extent.overlaps, spans)) == self.added

    def apply(self, spans: Spans) -> Spans:
        return tuple(sorted({*(span for span in spans if span not in self.removed), *self.added}))

    def excludes(self, other: Edit, *, nests: bool = False) -> bool:
        """Whether the two are rival answers for one place. Two that each keep another part of a mention are not."""
        share_a_mention = not set(self.removed).isdisjoint(other.removed)
        conflict = Span.clashes if nests and not share_a_mention else Span.overlaps
        if any(conflict(ours, theirs) for ours in self.added for theirs in other.added):
            return True
        return share_a_mention and not (self.added and other.added)

    def concerns_the_same_mention(self, other: Edit) -> bool:
        """Where mentions nest, sharing tokens is not enough: both change one mention, or their new ones are rivals."""
        return self.excludes(other, nests=True) or not set(self.removed).isdisjoint(other.removed)

    def parts(self) -> list[Edit]:
        """The edit cut into independent ones. In none of them do two removed spans overlap, or two added ones."""
        removed = set(self.removed)
        parts: list[Edit] = []
        for linked in clusters(self.removed + self.added):
            part = Edit(*(tuple(span for span in linked if (span in removed) is is_old) for is_old in (True, False)))
            is_nested = len(linked) > 1 and any(map(first_overlap, part))
            parts += sorted(part._mention_by_mention(), key=lambda one: one.extent) if is_nested else [part]
        return parts

    def _mention_by_mention(self) -> Iterator[Edit]:
        """Each old mention with the new one that is most like it, and then the rest alone."""
        removed, added = list(self.removed), list(self.added)
        for old, new in sorted(product(self.removed, self.added), key=lambda pair: _likeness(*pair), reverse=True):
            if old.overlaps(new) and old in removed and new in added:
                removed.remove(old)
                added.remove(new)
                yield Edit((old,), (new,))
        yield from (Edit(removed=(old,)) for old in removed)
        yield from (Edit(added=(new,)) for new in added)


def _likeness(old: Span, new: Span) -> tuple[bool, bool, float]:
    shared = min(old.end, new.end) - max(old.start, new.start)
    covered = max(old.end, new.end) - min(old.start, new.start)
    return shared == covered, old.type == new.type, shared / covered
