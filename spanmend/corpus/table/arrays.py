"""The kinds of array that describe a corpus, and hashing and counting by key.

An array has one dimension unless its type says otherwise. Those that are passed together match row by row.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.signedinteger[Any]]
type Positions = Integers
"""Tokens, counted from the start of the first sentence. -1 stands beyond the edge of a sentence."""
type Rows = Integers
"""Indices into another array."""
type TypeNumbers = Integers
"""Indices into `TokenTable.types`, or NO_TYPE, or PARTIAL."""
type Keys = NDArray[np.unsignedinteger[Any]]
"""Hashes: equal where the hashed things are equal."""
type Mask = NDArray[np.bool_]
type Floats = NDArray[np.floating[Any]]
type Probabilities = Floats
type LogOdds = Floats
type Matrix = NDArray[np.floating[Any]]
"""Two dimensions: a row for each example, and a column for each feature or label."""
type Numbers = NDArray[Any]
"""Booleans, integers or floats, whichever came about."""

GOLDEN_RATIO = 0x9E3779B97F4A7C15
"""An odd 64-bit number whose multiples spread well."""
_MIXING_SHIFT = np.uint64(29)
_GREATEST_LOG_ODDS = 30


def mix(*columns: Numbers | int) -> Keys:
    """One 64-bit key for each row of the columns."""
    key: Keys = np.ones(1, np.uint64)
    for column in columns:
        key = (key ^ np.asarray(column).astype(np.uint64)) * np.uint64(GOLDEN_RATIO)
        key ^= key >> _MIXING_SHIFT
    return key


def ranges(starts: Integers, ends: Integers) -> tuple[Rows, Integers]:
    """Every number in each of the ranges, after the index of the range that it belongs to."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]


def find(sorted_keys: Numbers, keys: Numbers) -> Rows:
    """The row of each key among the sorted ones, or -1."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    rows = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[rows] == keys, rows, -1)


def greatest_in_groups(values: Floats, groups: Numbers, most: int) -> Rows:
    """The rows of each group's greatest values, group by group and the greatest first."""
    order = np.lexsort((-values, groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank < most]


def group_means(values: Numbers, groups: Numbers) -> Floats:
    """For each value, the mean of its group."""
    _, group = np.unique(groups, return_inverse=True)
    means: Floats = (np.bincount(group, values) / np.bincount(group))[group]
    return means


class Tally:
    """How often each key occurs."""

    def __init__(self, keys: Numbers) -> None:
        self._keys, counts = np.unique(keys, return_counts=True)
        self._counts = np.append(counts, 0)

    def __getitem__(self, keys: Numbers) -> Integers:
        return self._counts[find(self._keys, keys)]


def sigmoid(log_odds: LogOdds) -> Probabilities:
    probabilities: Probabilities = 1 / (1 + np.exp(-np.clip(log_odds, -_GREATEST_LOG_ODDS, _GREATEST_LOG_ODDS)))
    return probabilities


def logit(probabilities: Probabilities, floor: float = 1e-5) -> LogOdds:
    """`floor` is added to a probability and to its complement, so that 0 and 1 have finite odds."""
    for_it, against = np.maximum(probabilities, 0) + floor, np.maximum(1 - probabilities, 0) + floor
    log_odds: LogOdds = np.log(for_it) - np.log(against)
    return log_odds
