"""What the ranking's priors are fitted to, and the fitting itself."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from spanmend.corpus.table.arrays import Numbers, sigmoid
from spanmend.rank.models.prior import Prior

Loss = Callable[[Numbers], tuple[float, Numbers]]
"""From a prior's outputs to the loss and its gradient."""


def binary_loss(answers: Numbers, weights: Numbers, corpus: Numbers) -> Loss:
    """Log loss with a free offset for each corpus, so that no feature is spent on guessing a corpus's error rate."""
    offsets = np.zeros(corpus.max() + 1)

    def loss(outputs: Numbers) -> tuple[float, Numbers]:
        for _ in range(3):
            chance = sigmoid(outputs + offsets[corpus])
            slope = np.bincount(corpus, weights * (answers - chance)) - offsets
            offsets[:] += np.clip(slope / (np.bincount(corpus, weights * chance * (1 - chance)) + 1), -1, 1)
        logits = outputs + offsets[corpus]
        value = weights @ (np.logaddexp(0, logits) - answers * logits) + offsets @ offsets / 2
        return value, weights * (sigmoid(logits) - answers)

    return loss


def choice_loss(right: Numbers, weights: Numbers, owner: Numbers) -> Loss:
    """Cross-entropy over the rows of each owner, whose right answers share the target."""
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    group = np.cumsum(np.diff(owner, prepend=-1) != 0) - 1
    target = right / np.add.reduceat(right, firsts)[group]

    def loss(outputs: Numbers) -> tuple[float, Numbers]:
        shifted = outputs - np.maximum.reduceat(outputs, firsts)[group]
        logs = shifted - np.log(np.add.reduceat(np.exp(shifted), firsts))[group]
        return -weights @ (target * logs), weights * (np.exp(logs) - target)

    return loss


def fit_prior(columns: dict[str, Numbers], loss: Loss, decay: float) -> Prior:
    """The weights that minimise the loss plus weight decay, by L-BFGS."""
    centre = np.array([column.mean() for column in columns.values()], np.float32)
    scale = np.array([column.std() + 0.05 for column in columns.values()], np.float32)
    blank = Prior(list(columns), centre, scale, np.zeros_like(centre), np.zeros(()))
    inputs, decays = blank.standardize(blank.stack(columns)), np.append(np.full(len(columns), decay), 0.01)

    def objective(flat: Numbers) -> tuple[float, Numbers]:
        value, slope = loss(inputs @ flat[:-1].astype(np.float32) + flat[-1])
        return value + decays @ flat**2 / 2, np.append(slope.astype(np.float32) @ inputs, slope.sum()) + decays * flat

    flat = minimize(objective, np.zeros(len(decays)), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    return blank._replace(weights=flat[:-1].astype(np.float32), bias=np.array(flat[-1], np.float32))
