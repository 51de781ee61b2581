"""What was learned from other corpora, before any verdict on this one."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, LogOdds, Matrix
from spanmend.rank.features.columns import Columns

FIX, TAG_FIX = "fix", "tag_fix"
_FARTHEST_DEVIATIONS = 5


class Prior(NamedTuple):
    """Log-odds from named columns, by a linear model."""

    columns: list[str]
    centre: Floats
    scale: Floats
    weights: Floats
    bias: Floats

    def stack(self, columns: Columns) -> Matrix:
        return np.stack([columns[name] for name in self.columns]).T

    def standardize(self, stacked: Matrix) -> Matrix:
        inputs: Matrix = stacked - self.centre
        inputs /= self.scale
        return np.clip(inputs, -_FARTHEST_DEVIATIONS, _FARTHEST_DEVIATIONS, out=inputs)

    def __call__(self, inputs: Matrix) -> LogOdds:
        return inputs @ self.weights + self.bias


type Priors = Mapping[str, Prior]
"""One for each Fault, one for the FIX of a mention, and one for that of a tag."""


def shipped_priors() -> Priors:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())["priors"]
    return {
        name: Prior(prior["columns"], *(np.array(prior[field], np.float32) for field in Prior._fields[1:]))
        for name, prior in stored.items()
    }
