"""Logistic regression with a normal prior on each weight, for problems that are small."""

from typing import Any

import numpy as np

from spanmend.corpus.table.arrays import Floats, LogOdds, Probabilities, sigmoid


def fit_logistic(features: Any, offsets: LogOdds, answers: Probabilities, spreads: Floats) -> Floats:
    """The likeliest weights, by which `features`, a dense or sparse matrix, add to `offsets`. Each is expected at 0."""
    from scipy.optimize import minimize  # slow to import, and needless before the first verdict

    def loss_and_slope(scaled: Floats) -> tuple[float, Floats]:
        log_odds = offsets + features @ (scaled * spreads)
        loss = np.sum(np.logaddexp(0, log_odds) - answers * log_odds) + scaled @ scaled / 2
        return float(loss), features.T @ (sigmoid(log_odds) - answers) * spreads + scaled

    weights: Floats = minimize(loss_and_slope, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x * spreads
    return weights
