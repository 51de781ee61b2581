"""How far the confidence of a fix can be trusted, given the options that reviewers took and left."""

from collections.abc import Sequence

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.detect.finding import Finding
from spanmend.rank.arrays import Array, logit, sigmoid
from spanmend.rank.settled import Settled

_MOST_LESSONS = 1500  # the latest: sources grow surer as a review goes on
_SLOPE_SPREAD, _EFFECT_SPREAD = 0.1, 0.5


class Trust:
    """A logistic regression on the options that were shown: an effect for each source and for each kind of fix."""

    def __init__(self, settled: Settled) -> None:
        shown = [f for outcome in settled.outcomes.values() for f in outcome.offered if f.fix][-_MOST_LESSONS:]
        taken = np.array([settled.is_made(finding.sentence, finding.fix or Edit()) for finding in shown])
        traits = [_traits(finding) for finding in shown]
        self._numbers = {trait: number for number, trait in enumerate(dict.fromkeys(t for row in traits for t in row))}
        self._slope, self._effects = 1.0, np.zeros(len(self._numbers) + 1)
        if shown:
            self._fit(_log_odds(shown), self._numbered(traits), taken)

    def chances(self, findings: Sequence[Finding]) -> list[float]:
        """The probability that a reviewer takes each of these fixes."""
        if not (findings and self._numbers):
            return [finding.confidence for finding in findings]
        effects = self._effects[self._numbered([_traits(finding) for finding in findings])].sum(axis=1)
        return list(sigmoid(self._slope * _log_odds(findings) + effects).tolist())

    def _numbered(self, traits: Sequence[Sequence[object]]) -> Array:
        """A trait that no option had gets the last number, whose effect stays 0."""
        return np.array([[self._numbers.get(trait, -1) for trait in row] for row in traits])

    def _fit(self, log_odds: Array, traits: Array, taken: Array) -> None:
        """Newton steps, for one family of traits at a time."""
        size = len(self._effects)

        def residuals() -> tuple[Array, Array]:
            chance = sigmoid(self._slope * log_odds + self._effects[traits].sum(axis=1))
            return taken - chance, chance * (1 - chance)

        for _ in range(12):
            error, curvature = residuals()
            slope = error @ log_odds - (self._slope - 1) / _SLOPE_SPREAD**2
            self._slope += float(np.clip(slope / (curvature @ log_odds**2 + _SLOPE_SPREAD**-2), -0.2, 0.2))
            for family in traits.T:
                error, curvature = residuals()
                slopes = np.bincount(family, error, size) - self._effects / _EFFECT_SPREAD**2
                steps = np.clip(slopes / (np.bincount(family, curvature, size) + _EFFECT_SPREAD**-2), -1, 1)
                self._effects[family] += steps[family]


def _log_odds(findings: Sequence[Finding]) -> Array:
    return logit(np.array([finding.confidence for finding in findings]), 1e-3)


def _traits(finding: Finding) -> tuple[object, ...]:
    removed, added = finding.fix or Edit()
    kind = len(removed), len(added), [span[:2] for span in removed] == [span[:2] for span in added]
    types = tuple(span.type for span in removed), tuple(span.type for span in added)
    return finding.detector, (finding.detector, finding.confidence > 0.4), kind, (kind, types)
