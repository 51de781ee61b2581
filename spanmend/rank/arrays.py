"""What the ranking's array code shares: compiling, hashing, and counting by key."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_ODD = np.uint64(0x9E3779B97F4A7C15)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """The function as machine code, kept on disk: beside the source, or else in the user's cache folder."""
    from numba import njit

    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # neither folder can be written
        return cast(Function, njit(**options)(function))


def mix(*columns: Array | int) -> Array:
    """One 64-bit key for each row of the columns."""
    key: Array = np.ones(1, np.uint64)
    for column in columns:
        key = (key ^ np.asarray(column).astype(np.uint64)) * _ODD
        key ^= key >> np.uint64(29)
    return key


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in each of the ranges, after the index of the range that it belongs to."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]


def find(sorted_keys: Array, keys: Array) -> Array:
    """The place of each key among the sorted ones, or -1."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    places = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places, -1)


class Tally:
    """How often each key occurs, or the sum of its weights."""

    def __init__(self, keys: Array, weights: Array | None = None) -> None:
        self.keys, inverse = np.unique(keys, return_inverse=True)
        self.sums = np.append(np.bincount(inverse, weights, len(self.keys)), 0)

    def __getitem__(self, keys: Array) -> Array:
        return self.sums[find(self.keys, keys)]


def sigmoid(logits: Array) -> Array:
    return cast(Array, 1 / (1 + np.exp(-np.clip(logits, -30, 30))))


def logit(probabilities: Array, floor: float = 1e-5) -> Array:
    return cast(Array, np.log(np.maximum(probabilities, 0) + floor) - np.log(np.maximum(1 - probabilities, 0) + floor))
