"""Fitting the ranking's small networks, by L-BFGS."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from spanmend.rank.arrays import Array, sigmoid
from spanmend.rank.regression import Network

Loss = Callable[[Array], tuple[float, Array]]
"""From a network's outputs to the loss and its gradient."""


def binary_loss(answers: Array, weights: Array, corpus: Array) -> Loss:
    """Log loss with a free offset for each corpus, so that no feature is spent on guessing a corpus's error rate."""
    offsets = np.zeros(corpus.max() + 1)

    def loss(outputs: Array) -> tuple[float, Array]:
        for _ in range(3):
            chance = sigmoid(outputs + offsets[corpus])
            slope = np.bincount(corpus, weights * (answers - chance)) - offsets
            offsets[:] += np.clip(slope / (np.bincount(corpus, weights * chance * (1 - chance)) + 1), -1, 1)
        logits = outputs + offsets[corpus]
        value = weights @ (np.logaddexp(0, logits) - answers * logits) + offsets @ offsets / 2
        return value, weights * (sigmoid(logits) - answers)

    return loss


def choice_loss(right: Array, weights: Array, owner: Array) -> Loss:
    """Cross-entropy over the rows of each owner, whose right answers share the target."""
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    group = np.cumsum(np.diff(owner, prepend=-1) != 0) - 1
    target = right / np.add.reduceat(right, firsts)[group]

    def loss(outputs: Array) -> tuple[float, Array]:
        shifted = outputs - np.maximum.reduceat(outputs, firsts)[group]
        logs = shifted - np.log(np.add.reduceat(np.exp(shifted), firsts))[group]
        return -weights @ (target * logs), weights * (np.exp(logs) - target)

    return loss


def blank_network(columns: dict[str, Array], units: int) -> Network:
    """A network that standardizes these columns, with small random weights."""
    random = np.random.default_rng(0)
    centre = np.array([column.mean() for column in columns.values()], np.float32)
    scale = np.array([column.std() + 0.05 for column in columns.values()], np.float32)
    hidden, output = random.normal(0, 0.05, (len(columns) + 1, units + 1)), random.normal(0, 0.3, units)
    return Network(list(columns), centre, scale, hidden.astype(np.float32), output.astype(np.float32))


def fit_network(
    network: Network, inputs: Array, loss: Loss, decay: float, hidden_decay: float, steps: int = 80
) -> Network:
    """Minimise the loss plus weight decay, of which the linear term and the hidden layer have their own."""
    inputs = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
    decays = np.full(network.hidden.shape, float(hidden_decay))
    decays[:, -1], decays[-1] = decay, 0.01
    decays = np.append(decays, np.full(len(network.output), hidden_decay / 10))

    def unpack(flat: Array) -> tuple[Array, Array]:
        hidden, output = np.split(flat.astype(np.float32), [network.hidden.size])
        return hidden.reshape(network.hidden.shape), output

    def objective(flat: Array) -> tuple[float, Array]:
        hidden, output = unpack(flat)
        layer = inputs @ hidden
        units = np.tanh(layer[:, :-1])
        value, slope = loss((units @ output + layer[:, -1]).astype(np.float64))
        slope = slope.astype(np.float32)
        layer[:, :-1], layer[:, -1] = slope[:, None] * output * (1 - units**2), slope
        return value + decays @ flat**2 / 2, np.append(inputs.T @ layer, slope @ units) + decays * flat

    start = np.append(network.hidden, network.output).astype(np.float64)
    hidden, output = unpack(minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x)
    return network._replace(hidden=hidden, output=output)
