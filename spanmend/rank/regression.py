"""The two kinds of model that the ranking uses: a shipped prior, and what verdicts add to its opinion."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from spanmend.rank.arrays import Array, compiled, mix, sigmoid

_SLOT_BITS = 21
_NEWTON_STEPS, _GRADIENT_STEPS = 5, 10


class Prior(NamedTuple):
    """Log-odds from named columns, by a linear model that was fitted on other corpora."""

    columns: list[str]
    centre: Array
    scale: Array
    weights: Array
    bias: Array

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Prior:
        return cls(stored["columns"], *(np.array(stored[field], np.float32) for field in cls._fields[1:]))

    def stack(self, columns: Mapping[str, Array]) -> Array:
        return np.stack([columns[name] for name in self.columns]).T

    def standardize(self, stacked: Array) -> Array:
        inputs: Array = stacked - self.centre
        inputs /= self.scale
        return np.clip(inputs, -5, 5, out=inputs)

    def __call__(self, inputs: Array) -> Array:
        logits: Array = inputs @ self.weights + self.bias
        return logits


class Examples(NamedTuple):
    """Things to judge, by their features and by their keys, each hashed to a slot of one table.

    Features are scaled so that their weights should be about 1; `spreads` gives that size for each family of keys.
    """

    features: Array
    slots: Array
    spreads: Array

    @classmethod
    def of(cls, features: Array, families: Iterable[tuple[float, Array]]) -> Examples:
        shift = np.uint64(64 - _SLOT_BITS)
        hashed = [(spread, (mix(keys, n) >> shift).astype(np.int32)) for n, (spread, keys) in enumerate(families)]
        spreads, slots = zip(*hashed, strict=True)
        return cls(np.ascontiguousarray(features, np.float32), np.stack(slots, axis=1), np.array(spreads, np.float32))

    def take(self, rows: Array) -> Examples:
        return Examples(self.features[rows], self.slots[rows], self.spreads)


class Adjustment(NamedTuple):
    """What verdicts have taught: a weight for each feature, and an effect for each slot that they met."""

    weights: Array
    slots: Array
    effects: Array

    def __call__(self, examples: Examples) -> Array:
        """How much to add to each example's log-odds."""
        table = np.zeros(1 << _SLOT_BITS, np.float32)
        table[self.slots] = self.effects
        shifts: Array = examples.features @ self.weights + _gather(examples.slots, table)
        return shifts


class Lesson:
    """Examples that reviewers have judged, ready for logistic regression with a normal prior on each weight."""

    def __init__(self, examples: Examples) -> None:
        self._features, self._dense = examples.features, examples.features.shape[1]
        self._squares = examples.features**2
        spreads = np.zeros(1 << _SLOT_BITS, np.float32)
        spreads[examples.slots] = examples.spreads
        self._used = np.flatnonzero(spreads > 0)
        self._precision = np.append(np.ones(self._dense, np.float32), spreads[self._used] ** -2)
        renumbered = spreads.view(np.int32)
        renumbered[self._used] = np.arange(len(self._used))
        self._slots = renumbered[examples.slots]

    def fit(self, prior: Array, answers: Array) -> Adjustment:
        """By Newton's method, always from zero, so that the result depends on the answers and on nothing earlier."""
        logits: Array = prior.astype(np.float32)
        weights: Array = np.zeros_like(self._precision)
        answers = answers.astype(np.float32)

        def loss(logits: Array, weights: Array) -> float:
            return float(np.sum(np.logaddexp(0, logits) - answers * logits) + self._precision @ weights**2 / 2)

        for _ in range(_NEWTON_STEPS):
            chance, before = sigmoid(logits), loss(logits, weights)
            slope = self._backward(answers - chance, self._features) - self._precision * weights
            step = self._solve(chance * (1 - chance) + np.float32(0.002), slope)
            change = self._forward(step)
            share = next((s for s in (1, 0.5, 0.25, 0.1) if loss(logits + s * change, weights + s * step) < before), 0)
            weights, logits = weights + share * step, logits + share * change
            if before - loss(logits, weights) <= 0.005 * before:
                break
        return Adjustment(weights[: self._dense], self._used, weights[self._dense :])

    def _solve(self, curvature: Array, residual: Array) -> Array:
        """A Newton step, roughly, by conjugate gradients."""
        scale = np.sqrt(self._precision * (self._backward(curvature, self._squares) + self._precision))
        step, direction = np.zeros_like(residual), residual / scale
        size = initial = float(residual @ direction)
        for _ in range(_GRADIENT_STEPS):
            if size <= max(0.01 * initial, 1e-4):
                break
            image = self._backward(curvature * self._forward(direction), self._features) + self._precision * direction
            length = size / (direction @ image)
            step += length * direction
            residual = residual - length * image
            previous, size = size, float(residual @ (residual / scale))
            direction = residual / scale + size / previous * direction
        return step

    def _forward(self, weights: Array) -> Array:
        logits: Array = self._features @ weights[: self._dense] + _gather(self._slots, weights[self._dense :])
        return logits

    def _backward(self, values: Array, features: Array) -> Array:
        return np.concatenate([values @ features, _scatter(self._slots, values, len(self._used))])


@compiled
def _gather(slots: Array, effects: Array) -> Array:
    sums = np.empty(len(slots), np.float32)
    for row in range(len(slots)):
        total = np.float32(0)
        for family in range(slots.shape[1]):
            total += effects[np.uint32(slots[row, family])]
        sums[row] = total
    return sums


@compiled
def _scatter(slots: Array, values: Array, size: int) -> Array:
    sums = np.zeros(size, np.float32)
    for row in range(len(slots)):
        for family in range(slots.shape[1]):
            sums[np.uint32(slots[row, family])] += values[row]
    return sums
