"""From a model's predictions to the effects of the corrections on its F1, each with a paired bootstrap interval."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanmend.corpus.model import Spans
from spanmend.measure.studies.study import EFFECTS, FEWEST_MENTIONS, Result, Scope, error_reduction

Labelling = Mapping[int, Spans]
"""The mentions of each test sentence, by its number."""
Array = NDArray[np.float64]

RESAMPLES = 2000
_FEWEST_UNITS = 20
_MOST_UNITS = 1000


class TypeSet(NamedTuple):
    """A set of types that gets a score of its own."""

    scope: Scope
    name: str
    types: frozenset[str]
    kind: str | None = None


def measure_effects(
    model: str,
    gold: Sequence[Labelling],
    predicted: Sequence[Sequence[Labelling]],
    documents: Sequence[Sequence[int]],
    columns: Sequence[TypeSet],
) -> Iterator[Result]:
    """Every effect for every column, over the test sentences of the given documents.

    `gold` holds the two test sets. `predicted` holds, for each version of the training data, a labelling per seed.
    """
    units = resampling_units(documents)
    seeds = len(predicted[0])
    places: dict[str, list[int]] = {}
    for place, column in enumerate(columns):
        for kind in column.types:
            places.setdefault(kind, []).append(place)

    def tally(one: Labelling, other: Labelling) -> Array:
        """For each unit and column, how many mentions the two labellings share."""
        cells = [
            row * len(columns) + column
            for row, unit in enumerate(units)
            for sentence in unit
            for span in one[sentence]
            if span in other[sentence]
            for column in places[span.type]
        ]
        counts = np.bincount(np.array(cells, int), minlength=len(units) * len(columns))
        return counts.reshape(len(units), -1).astype(float)

    # Every score is resampled with the same draws, which is what pairs them. Row 0 is the data as it is.
    random = np.random.default_rng(0)
    unit_draws, seed_draws = _draws(len(units), random), _draws(seeds, random) / seeds
    gold_counts = [tally(labelling, labelling) for labelling in gold]
    scores: dict[tuple[int, int], Array] = {}  # by (training data, test data): seed, resample, column
    for trained, labellings in enumerate(predicted):
        found = [tally(labelling, labelling) for labelling in labellings]
        for tested, truth in enumerate(gold):
            correct = unit_draws @ np.array([tally(truth, labelling) for labelling in labellings])
            mentions = unit_draws @ (np.array(found) + gold_counts[tested])
            scores[trained, tested] = 200 * correct / np.maximum(mentions, 1)
    fewest = np.min([counts.sum(axis=0) for counts in gold_counts], axis=0).astype(int).tolist()
    for effect, (old, new) in EFFECTS.items():
        gains = scores[new] - scores[old]
        low, high = np.percentile(np.einsum("rs,src->rc", seed_draws, gains)[1:], [2.5, 97.5], axis=0)
        before, after = (scores[cell][:, 0].mean(axis=0).tolist() for cell in (old, new))
        for place, column in enumerate(columns):
            yield Result(
                model=model,
                effect=effect,
                scope=column.scope,
                name=column.name,
                kind=column.kind,
                mentions=fewest[place],
                rare=fewest[place] < FEWEST_MENTIONS,
                before=before[place],
                after=after[place],
                delta=after[place] - before[place],
                low=low[place],
                high=high[place],
                error_reduction=error_reduction(before[place], after[place]),
                deltas=gains[:, 0, place].tolist(),
            )


def resampling_units(documents: Sequence[Sequence[int]]) -> list[list[int]]:
    """Documents, since errors cluster in them; sentences where documents are few; neighbours joined where many."""
    units = documents if len(documents) >= _FEWEST_UNITS else [[number] for whole in documents for number in whole]
    size = -(-len(units) // _MOST_UNITS)
    return [[number for unit in units[start : start + size] for number in unit] for start in range(0, len(units), size)]


def _draws(count: int, random: np.random.Generator) -> Array:
    """How often each of `count` things is drawn in each resample, under a first row that takes each once."""
    return np.vstack([np.ones(count), random.multinomial(count, np.full(count, 1 / count), RESAMPLES)])
