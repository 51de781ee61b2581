"""Probabilities in one byte each: the negative logarithm, in twentieths. That is exact to 2.5%, down to 3e-6."""

import numpy as np
from numpy.typing import NDArray

from spanmend.corpus.table.arrays import Probabilities

type Surprises = NDArray[np.uint8]
"""Two dimensions: a row for each token, and a column for each of `TokenTable.labels`. Several views add a first."""

STEPS = 20
GREATEST = 255
TINY = np.float32(1e-12)
PROBABILITY = np.exp(-np.arange(GREATEST + 1) / STEPS).astype(np.float32)
"""The probability that each byte stands for."""


def to_surprise(probabilities: Probabilities) -> Surprises:
    surprise: Surprises = np.clip(0.5 - STEPS * np.log(probabilities + TINY), 0, GREATEST).astype(np.uint8)
    return surprise
