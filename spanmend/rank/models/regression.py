"""What verdicts add to a prior: logistic regression over dense features and hashed keys.

It is refitted after every verdict, so it has a solver of its own, which stops early. `benchmarks/optimisers.py` times
that beside SciPy's, and a test holds its result to SciPy's.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Integers, Keys, LogOdds, Mask, Matrix, Rows, mix, sigmoid
from spanmend.rank.compiling import compiled

_SLOT_BITS = 21
_NEWTON_STEPS, _GRADIENT_STEPS = 5, 10
_STEP_SHARES = (1, 0.5, 0.25, 0.1)
_LEAST_GAIN = 0.005  # of the loss, for another Newton step to be worth it
_RESIDUAL_SHARE, _LEAST_RESIDUAL = 0.01, 1e-4  # at which conjugate gradients stop
_DAMPING = np.float32(0.002)


class Examples(NamedTuple):
    """Things to judge, by their features and by their keys, each hashed to a slot of one table.

    Features are scaled so that their weights should be about 1; `spreads` gives that size for each family of keys.
    """

    features: Matrix
    slots: Integers
    """Two dimensions: a row for each example, and a column for each family of keys."""
    spreads: Floats

    @classmethod
    def of(cls, features: Matrix, families: Iterable[tuple[float, Keys]]) -> Examples:
        shift = np.uint64(64 - _SLOT_BITS)
        hashed = [(spread, (mix(keys, n) >> shift).astype(np.int32)) for n, (spread, keys) in enumerate(families)]
        spreads, slots = zip(*hashed, strict=True)
        return cls(np.ascontiguousarray(features, np.float32), np.stack(slots, axis=1), np.array(spreads, np.float32))

    def take(self, rows: Rows) -> Examples:
        return Examples(self.features[rows], self.slots[rows], self.spreads)


class Adjustment(NamedTuple):
    """What verdicts have taught: a weight for each feature, and an effect for each slot that they met."""

    weights: Floats
    slots: Integers
    effects: Floats

    def __call__(self, examples: Examples) -> LogOdds:
        """How much to add to each example's log-odds."""
        table = np.zeros(1 << _SLOT_BITS, np.float32)
        table[self.slots] = self.effects
        shifts: LogOdds = examples.features @ self.weights + _gather(examples.slots, table)
        return shifts


class Regression:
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

    def fit(self, prior: LogOdds, outcomes: Mask) -> Adjustment:
        """By Newton's method, always from zero, so that the result depends on the answers and on nothing earlier."""
        log_odds: LogOdds = prior.astype(np.float32)
        weights: Floats = np.zeros_like(self._precision)
        answers = outcomes.astype(np.float32)

        def loss(log_odds: LogOdds, weights: Floats) -> float:
            return float(np.sum(np.logaddexp(0, log_odds) - answers * log_odds) + self._precision @ weights**2 / 2)

        for _ in range(_NEWTON_STEPS):
            chance, before = sigmoid(log_odds), loss(log_odds, weights)
            slope = self._backward(answers - chance, self._features) - self._precision * weights
            step = self._solve(chance * (1 - chance) + _DAMPING, slope)
            change = self._forward(step)
            share = next((s for s in _STEP_SHARES if loss(log_odds + s * change, weights + s * step) < before), 0)
            weights, log_odds = weights + share * step, log_odds + share * change
            if before - loss(log_odds, weights) <= _LEAST_GAIN * before:
                break
        return Adjustment(weights[: self._dense], self._used, weights[self._dense :])

    def _solve(self, curvature: Floats, residual: Floats) -> Floats:
        """A Newton step, roughly, by conjugate gradients."""
        scale = np.sqrt(self._precision * (self._backward(curvature, self._squares) + self._precision))
        step, direction = np.zeros_like(residual), residual / scale
        size = initial = float(residual @ direction)
        for _ in range(_GRADIENT_STEPS):
            if size <= max(_RESIDUAL_SHARE * initial, _LEAST_RESIDUAL):
                break
            image = self._backward(curvature * self._forward(direction), self._features) + self._precision * direction
            length = size / (direction @ image)
            step += length * direction
            residual = residual - length * image
            previous, size = size, float(residual @ (residual / scale))
            direction = residual / scale + size / previous * direction
        return step

    def _forward(self, weights: Floats) -> Floats:
        log_odds: LogOdds = self._features @ weights[: self._dense] + _gather(self._slots, weights[self._dense :])
        return log_odds

    def _backward(self, values: Floats, features: Matrix) -> Floats:
        return np.concatenate([values @ features, _scatter(self._slots, values, len(self._used))])


@compiled
def _gather(slots: Integers, effects: Floats) -> Floats:
    sums = np.empty(len(slots), np.float32)
    for row in range(len(slots)):
        total = np.float32(0)
        for family in range(slots.shape[1]):
            total += effects[np.uint32(slots[row, family])]
        sums[row] = total
    return sums


@compiled
def _scatter(slots: Integers, values: Floats, size: int) -> Floats:
    sums = np.zeros(size, np.float32)
    for row in range(len(slots)):
        for family in range(slots.shape[1]):
            sums[np.uint32(slots[row, family])] += values[row]
    return sums
