"""Runs of tokens, many at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Mask, Positions, Rows, TypeNumbers, ranges

NO_TYPE = -1
"""Outside any mention."""
PARTIAL = -2
"""The state of a stretch that touches a mention, but is not exactly one."""


class Stretches(NamedTuple):
    """Each from its first token up to the token after its last, with a type or NO_TYPE."""

    start: Positions
    end: Positions
    type: TypeNumbers

    @property
    def size(self) -> int:
        return len(self.start)

    def take(self, rows: Rows | Mask | slice) -> Stretches:
        return Stretches(self.start[rows], self.end[rows], self.type[rows])

    def overlapping(self, start: Positions, end: Positions) -> tuple[Rows, Rows]:
        """Pairs of a given stretch and one of these that it touches. These must be in order, and apart."""
        return ranges(np.searchsorted(self.end, start, "right"), np.searchsorted(self.start, end))

    @classmethod
    def join(cls, parts: Iterable[Stretches]) -> Stretches:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Labelling:
    """Mentions, indexed by token."""

    def __init__(self, mentions: Stretches, size: int) -> None:
        self.mentions = mentions
        owner, inside = ranges(mentions.start, mentions.end)
        self.owner: Rows = np.full(size + 1, -1, np.int32)
        """The mention that holds each token, or -1. The extra entry answers for position -1."""
        self.owner[inside] = owner
        self._padded = Stretches(*(np.append(column, NO_TYPE) for column in mentions))

    def type_at(self, positions: Positions) -> TypeNumbers:
        return self._padded.type[self.owner[positions]]

    def state(self, start: Positions, end: Positions) -> TypeNumbers:
        """For each stretch, its type if it is a mention, NO_TYPE if it touches none, and else PARTIAL."""
        held = self._padded.take(self.owner[start])
        touches = np.searchsorted(self.mentions.start, end) > np.searchsorted(self.mentions.end, start, "right")
        return np.where((held.start == start) & (held.end == end), held.type, np.where(touches, PARTIAL, NO_TYPE))
