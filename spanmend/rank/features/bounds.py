"""Where a mention might begin or end, and how often this corpus's mentions begin and end at such a place."""

from collections.abc import Iterator

import numpy as np

from spanmend.corpus.table.arrays import Integers, Keys, Numbers, Positions, Tally, logit, mix
from spanmend.corpus.table.stretches import Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait, shape_of
from spanmend.rank.settings import SITES


class Bounds:
    """A bound lies before the token of the same number."""

    def __init__(self, table: TokenTable, sites: Stretches) -> None:
        self._table = table
        self._scripts = np.array([ord(shape_of(word[:1]) or " ") for word in table.vocabulary])
        scripts = self._scripts[table.words]
        changes = np.flatnonzero(scripts[1:] != scripts[:-1]) + 1
        self._is_change = np.zeros(table.size + 1, bool)
        self._is_change[changes] = self._is_change[table.starts] = True
        is_break = self._is_change.copy()
        is_break[sites.start] = is_break[sites.end] = True
        self.breaks: Positions = np.flatnonzero(is_break)
        """Where the script or the case changes, or a site begins or ends. In unspaced text, these stand for words."""
        self._passed = _tallies(self._start_keys(np.flatnonzero(table.continues)))
        self._started = _tallies(self._start_keys(table.mentions.start))
        self._ended = _tallies(self._end_keys(table.mentions.end))

    def between(self, first: Positions, second: Positions) -> Integers:
        """How many breaks apart two bounds are."""
        apart: Integers = np.abs(np.searchsorted(self.breaks, first) - np.searchsorted(self.breaks, second))
        return apart

    def describe(self, start: Positions, end: Positions) -> Iterator[tuple[str, Numbers]]:
        """For both bounds: the odds that a mention stops at such a place, rather than goes through it."""
        for side, positions, keys_by_kind, stopped in (
            ("start", start, self._start_keys(start), self._started),
            ("end", end, self._end_keys(end), self._ended),
        ):
            yield f"{side}_at_break", self._is_change[positions]
            for kind, keys in keys_by_kind.items():
                stops, passes = stopped[kind][keys], self._passed[kind][keys]
                yield f"{side}_by_{kind}", logit((stops + 0.5) / (stops + passes + 1))
                yield f"{side}_stops_by_{kind}", np.log1p(np.minimum(stops, SITES.most_bound_uses))

    def _start_keys(self, start: Positions) -> dict[str, Keys]:
        return self._keys(self._table.word_at(self._table.beside(start, -1)), self._table.words[start])

    def _end_keys(self, end: Positions) -> dict[str, Keys]:
        return self._keys(self._table.words[end - 1], self._table.word_at(self._table.beside(end - 1, 1)))

    def _keys(self, left: Integers, right: Integers) -> dict[str, Keys]:
        """The ways in which a bound between these words is like others."""
        before, after = self._table.traits[left, Trait.FORM], self._table.traits[right, Trait.FORM]
        scripts = mix(self._scripts[left], self._scripts[right])
        return {"scripts": scripts, "word_before": mix(before), "word_after": mix(after), "words": mix(before, after)}


def _tallies(keys_by_kind: dict[str, Keys]) -> dict[str, Tally]:
    return {kind: Tally(keys) for kind, keys in keys_by_kind.items()}
