"""Where else the very same words stand. Every reason that quotes a total counts it here, so that totals agree."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[Any]


class Places:
    """An index of one run of numbered words, whose sentences begin at `offsets`."""

    def __init__(self, words: Positions, offsets: Positions) -> None:
        self._words, self._offsets = words, offsets
        self._found: dict[bytes, Positions] = {}

    def like(self, start: int, end: int) -> Positions:
        """The start of each stretch, within one sentence, that has this one's words. It is among them itself."""
        wanted = self._words[start:end]
        if (key := wanted.tobytes()) not in self._found:
            self._found[key] = self._search(wanted)
        return self._found[key]

    def _search(self, wanted: Positions) -> Positions:
        positions, firsts = self._by_word
        rarest = int(np.argmin(firsts[wanted + 1] - firsts[wanted]))
        starts: Positions = positions[firsts[wanted[rarest]] : firsts[wanted[rarest] + 1]] - rarest
        if len(wanted) > 1:
            starts = starts[starts >= 0]
            starts = starts[starts + len(wanted) <= self._offsets[self._offsets.searchsorted(starts, "right")]]
            starts = starts[(self._words[starts[:, None] + np.arange(len(wanted))] == wanted).all(axis=1)]
        return starts

    @cached_property
    def _by_word(self) -> tuple[Positions, Positions]:
        """All positions in the order of their words, and where each word's begin."""
        return np.argsort(self._words), np.append(0, np.cumsum(np.bincount(self._words)))


def out_of(count: int, total: int) -> str:
    return "the one other place" if count == total == 1 else f"{count:,} of {total:,} other place{'s' * (total != 1)}"
