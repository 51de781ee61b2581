"""Finding where the same words stand again. Every count of a phrase starts here, so that all counts agree."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import GOLDEN_RATIO, Integers, Keys, Numbers, Positions, find, mix

_LENGTH_BITS = 32


class RollingHash:
    """A key for the values in any stretch of one long run, the same wherever they stand."""

    def __init__(self, values: Keys) -> None:
        powers, self._inverse_powers = (
            np.cumprod(np.full(len(values), pow(GOLDEN_RATIO, sign, 2**64), np.uint64)) for sign in (1, -1)
        )
        self._sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(values * powers)])

    def __call__(self, start: Positions, end: Positions) -> Keys:
        keys: Keys = (self._sums[end] - self._sums[start]) * self._inverse_powers[start]
        return keys


class Occurrences(NamedTuple):
    start: Positions
    end: Positions
    phrase: Keys


class Phrases:
    """The phrases of a run of numbered words. Words that have the same entry in `identities` count as one."""

    def __init__(self, words: Integers, sentence_of: Integers, identities: Numbers) -> None:
        self._words, self._sentence_of, self._identities = words, sentence_of, identities

    def keys(self, start: Positions, end: Positions) -> Keys:
        """A key for the phrase in each stretch."""
        return self._hash(start, end)

    def occurrences(self, start: Positions, end: Positions) -> Occurrences:
        """Every place, within one sentence, where the phrase of one of these stretches stands. Shorter ones first."""
        wanted, lengths, size = np.unique(self.keys(start, end)), end - start, len(self._words)
        # Only a place whose first and last word both fit a wanted phrase of that length is worth hashing.
        opening, closing = self._lengths_by_word(start, lengths), self._lengths_by_word(end - 1, lengths)
        openers = np.flatnonzero(opening)
        found: list[Positions] = [np.zeros((2, 0), np.int64)]
        for length in np.unique(lengths).tolist():
            bit = np.uint32(1 << length % _LENGTH_BITS)
            first = openers[(opening[openers] & bit > 0) & (openers + length <= size)]
            first = first[closing[first + length - 1] & bit > 0]
            first = first[self._sentence_of[first] == self._sentence_of[first + length - 1]]
            first = first[find(wanted, self.keys(first, first + length)) >= 0]
            found.append(np.stack([first, first + length]))
        start, end = np.concatenate(found, axis=1)
        return Occurrences(start, end, self.keys(start, end))

    def _lengths_by_word(self, edges: Positions, lengths: Integers) -> Keys:
        """For each token, as bits, the lengths of the phrases that have its word at this edge."""
        bits = np.zeros(len(self._classes), np.uint32)
        own_bits = np.uint32(1) << (lengths % _LENGTH_BITS).astype(np.uint32)
        np.bitwise_or.at(bits, self._classes[self._words[edges]], own_bits)
        return bits[self._classes][self._words]

    @cached_property
    def _classes(self) -> Integers:
        return np.unique(self._identities, return_inverse=True)[1]

    @cached_property
    def _hash(self) -> RollingHash:
        return RollingHash(mix(self._identities, 1)[self._words])
