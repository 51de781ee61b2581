"""Where a mention might begin or end, and how often this corpus's mentions begin and end at such a place."""

from collections.abc import Iterator

import numpy as np

from spanmend.rank.arrays import Array, Tally, logit, mix
from spanmend.rank.table import Stretches, TokenTable
from spanmend.rank.words import Trait, shape_of

_KINDS = ("scripts", "word before", "word after", "both words")


class Bounds:
    """A bound lies before the token of the same number."""

    def __init__(self, table: TokenTable, sites: Stretches) -> None:
        self._table = table
        self._scripts = np.array([ord(shape_of(word[:1]) or " ") for word in table.vocabulary])
        scripts = self._scripts[table.words]
        changes = np.flatnonzero(scripts[1:] != scripts[:-1]) + 1
        self.breaks = np.unique(np.concatenate([changes, table.starts, sites.start, sites.end]))
        """Where the script or the case changes, or a site begins or ends. In unspaced text, these stand for words."""
        self._is_change = np.zeros(table.size + 1, bool)
        self._is_change[changes] = self._is_change[table.starts] = True
        inner = np.flatnonzero(table.labels > len(table.types))
        self._inner, self._opening, self._closing = (
            [Tally(key) for key in self._keys(places, side)]
            for places, side in ((inner, 0), (table.mentions.start, 0), (table.mentions.end, 1))
        )

    def between(self, first: Array, second: Array) -> Array:
        """How many breaks apart two bounds are."""
        apart: Array = np.abs(np.searchsorted(self.breaks, first) - np.searchsorted(self.breaks, second))
        return apart

    def describe(self, start: Array, end: Array) -> Iterator[tuple[str, Array]]:
        """For both bounds: the odds that a mention stops at such a place, rather than goes through it."""
        for name, places, side, tallies in (("start", start, 0, self._opening), ("end", end, 1, self._closing)):
            yield f"{name}: break", self._is_change[places]
            for kind, key, stops, passes in zip(_KINDS, self._keys(places, side), tallies, self._inner, strict=True):
                stopping, passing = stops[key], passes[key]
                yield f"{name} by {kind}", logit((stopping + 0.5) / (stopping + passing + 1))
                yield f"{name} by {kind}: stops", np.log1p(np.minimum(stopping, 30))

    def _keys(self, places: Array, side: int) -> tuple[Array, ...]:
        table = self._table
        if side:
            left, right = table.words[places - 1], table.word_at(table.beside(places - 1, 1))
        else:
            left, right = table.word_at(table.beside(places, -1)), table.words[places]
        before, after = table.traits[left, Trait.FORM], table.traits[right, Trait.FORM]
        return mix(self._scripts[left], self._scripts[right]), mix(before), mix(after), mix(before, after)
