"""The two kinds of model that the ranking uses: a shipped network, and what verdicts add to its opinion."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from spanmend.rank.arrays import Array, compiled, mix, sigmoid

_SLOT_BITS = 22


class Network(NamedTuple):
    """Log-odds from named columns: a linear term and one small hidden layer, fitted on other corpora."""

    columns: list[str]
    centre: Array
    scale: Array
    hidden: Array
    """A row for each column and a last row of biases; a column for each unit, and a last for the linear term."""
    output: Array

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Network":
        return cls(stored["columns"], *(np.array(stored[field], np.float32) for field in cls._fields[1:]))

    def standardize(self, columns: Mapping[str, Array]) -> Array:
        inputs = np.stack([columns[name] for name in self.columns], axis=1)
        inputs -= self.centre
        inputs /= self.scale
        return np.clip(inputs, -5, 5, out=inputs)

    def __call__(self, inputs: Array) -> Array:
        layer = inputs @ self.hidden[:-1] + self.hidden[-1]
        logits: Array = np.tanh(layer[:, :-1]) @ self.output + layer[:, -1]
        return logits


class Examples(NamedTuple):
    """Things to judge: their log-odds before any verdict, their features, and their keys as a slot for each family."""

    prior: Array
    features: Array
    slots: Array

    def take(self, rows: Array) -> "Examples":
        return Examples(self.prior[rows], self.features[rows], self.slots[rows])


def to_slots(families: Iterable[Array]) -> Array:
    """Hash each family's keys into one table, so that an effect is found by an index."""
    shift = np.uint64(64 - _SLOT_BITS)
    return np.stack([(mix(keys, family) >> shift).astype(np.int32) for family, keys in enumerate(families)], axis=1)


class Adjustment(NamedTuple):
    """What verdicts have taught: a change to each feature's weight, and an effect for each key that they met."""

    weights: Array
    effects: Array

    def __call__(self, examples: Examples) -> Array:
        logits: Array = examples.prior + examples.features @ self.weights + _gather(examples.slots, self.effects)
        return logits

    @classmethod
    def fit(cls, examples: Examples, answers: Array, feature_spread: Array, family_spread: Array) -> "Adjustment":
        """Logistic regression with a normal prior of the given spread on each weight, by Newton's method."""
        used, first, slots = np.unique(examples.slots, return_index=True, return_inverse=True)
        slots, features, dense = (
            slots.reshape(examples.slots.shape).astype(np.int32),
            examples.features,
            len(feature_spread),
        )
        precision = (np.concatenate([feature_spread, family_spread[first % len(family_spread)]]) ** -2.0).astype(
            np.float32
        )
        answers = answers.astype(np.float32)

        def forward(weights: Array) -> Array:
            return features @ weights[:dense] + _gather(slots, weights[dense:])

        def backward(values: Array, columns: Array = features) -> Array:
            return np.concatenate([values @ columns, _scatter(slots, values, len(used))])

        def loss(logits: Array, weights: Array) -> float:
            return float(np.sum(np.logaddexp(0, logits) - answers * logits) + precision @ weights**2 / 2)

        weights, logits, squares = np.zeros_like(precision), examples.prior.astype(np.float32), features**2
        for _ in range(6):
            chance = sigmoid(logits)
            curvature = chance * (1 - chance) + np.float32(0.002)
            residual = backward(answers - chance) - precision * weights
            diagonal = backward(curvature, squares) + precision
            step, direction = np.zeros_like(weights), residual / diagonal
            size = initial = residual @ direction
            for _ in range(15):  # conjugate gradients
                if size <= max(0.01 * initial, 1e-4):
                    break
                image = backward(curvature * forward(direction)) + precision * direction
                length = size / (direction @ image)
                step += length * direction
                residual -= length * image
                previous, size = size, residual @ (residual / diagonal)
                direction = residual / diagonal + size / previous * direction
            change, before = forward(step), loss(logits, weights)
            share = next((s for s in (1, 0.5, 0.25, 0.1) if loss(logits + s * change, weights + s * step) < before), 0)
            weights, logits = weights + share * step, logits + share * change
            if before - loss(logits, weights) < 0.003 * before:
                break
        effects = np.zeros(1 << _SLOT_BITS, np.float32)
        effects[used] = weights[dense:]
        return cls(weights[:dense], effects)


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
