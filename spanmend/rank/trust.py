"""How far the confidence of a fix can be trusted, given the options that reviewers took and left."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.detect.finding import Finding
from spanmend.rank.arrays import Array, logit, sigmoid
from spanmend.rank.reasons import LEARNED, TAGGER
from spanmend.rank.settled import Settled

_MOST_LESSONS = 2000  # the latest: sources grow surer as a review goes on
_MOST_TRAITS = 80
_NEWTON_STEPS = 5
_CAUTION = {TAGGER: 0.5, LEARNED: 0.2}
"""The share of a sure guess's log-odds that is withheld at first: one corpus's oddity is another's custom."""
_CAUTION_SPREAD, _SLOPE_SPREAD, _TRAIT_SPREAD = 0.3, 0.1, 0.3


class Trust:
    """A logistic regression on the options that were shown, with a weight for each source and each kind of fix."""

    def __init__(self, settled: Settled) -> None:
        shown = [f for outcome in settled.outcomes.values() for f in outcome.offered if f.fix][-_MOST_LESSONS:]
        common = Counter(trait for finding in shown for trait in _traits(finding)).most_common(_MOST_TRAITS)
        self._columns = {trait: column for column, (trait, _) in enumerate(common)}
        expected = np.array([1, *(-caution for caution in _CAUTION.values()), *[0] * len(common)], float)
        spreads = np.array([_SLOPE_SPREAD, *[_CAUTION_SPREAD] * len(_CAUTION), *[_TRAIT_SPREAD] * len(common)])
        taken = np.array([settled.is_made(finding.sentence, finding.fix or Edit()) for finding in shown], float)
        self._weights = _fit(self._features(shown), taken, expected, spreads**-2) if shown else expected

    def chances(self, findings: Sequence[Finding]) -> list[float]:
        """The probability that a reviewer takes each of these fixes."""
        return list(sigmoid(self._features(findings) @ self._weights).tolist())

    def _features(self, findings: Sequence[Finding]) -> Array:
        log_odds = logit(np.array([finding.confidence for finding in findings]), 1e-3)
        sureness = (np.maximum(log_odds, 0) * [f.detector == source for f in findings] for source in _CAUTION)
        traits = np.zeros((len(findings), len(self._columns)))
        for row, finding in enumerate(findings if self._columns else ()):
            traits[row, [self._columns[trait] for trait in _traits(finding) if trait in self._columns]] = 1
        return np.column_stack([log_odds, *sureness, traits])


def _traits(finding: Finding) -> tuple[Hashable, ...]:
    removed, added = finding.fix or Edit()
    kind = len(removed), len(added), [span[:2] for span in removed] == [span[:2] for span in added]
    types = tuple(span.type for span in removed), tuple(span.type for span in added)
    return (finding.detector, finding.error_group), (finding.detector, finding.confidence > 0.4), kind, (kind, types)


def _fit(features: Array, taken: Array, expected: Array, precision: Array) -> Array:
    """The likeliest weights under a normal prior, by Newton's method."""
    weights = expected
    for _ in range(_NEWTON_STEPS):
        chance = sigmoid(features @ weights)
        slope = (taken - chance) @ features - precision * (weights - expected)
        curvature = features.T * np.maximum(chance * (1 - chance), 0.02) @ features + np.diag(precision)
        weights = weights + np.linalg.solve(curvature, slope)
    return weights
