"""How far the confidence of a fix can be trusted, given the options that reviewers took and left."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.table.arrays import LogOdds, Matrix, logit, sigmoid
from spanmend.detect.finding import Finding
from spanmend.detect.selection import LEARNED, TAGGER
from spanmend.rank.models.logistic import fit_logistic
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import OPTIONS

_FLOOR = 1e-3
_CAUTION = {TAGGER: OPTIONS.tagger_caution, LEARNED: OPTIONS.correction_caution}


class OptionCalibration:
    """A logistic regression on the options that were shown, with a weight for each source and each kind of fix."""

    def __init__(self, reviewed: Reviewed) -> None:
        shown = [finding for outcome in reviewed.outcomes.values() for finding in outcome.offered if finding.fix]
        shown = shown[-OPTIONS.most_lessons :]
        common = Counter(trait for finding in shown for trait in _traits(finding)).most_common(OPTIONS.most_traits)
        self._columns = {trait: column for column, (trait, _) in enumerate(common)}
        self._weights = np.array([1, *(-caution for caution in _CAUTION.values()), *[0] * len(common)], float)
        if shown:
            spreads = [
                OPTIONS.slope_spread,
                *[OPTIONS.caution_spread] * len(_CAUTION),
                *[OPTIONS.trait_spread] * len(common),
            ]
            taken = np.array([reviewed.is_made(finding.sentence, finding.fix or Edit()) for finding in shown], float)
            features = self._features(shown)
            self._weights += fit_logistic(features, features @ self._weights, taken, np.array(spreads))

    def chances(self, findings: Sequence[Finding]) -> list[float]:
        """The probability that a reviewer takes each of these fixes."""
        return list(sigmoid(self._features(findings) @ self._weights).tolist()) if findings else []

    def _features(self, findings: Sequence[Finding]) -> Matrix:
        """The log-odds of the confidence; for each cautioned source, how far those are above even; and the traits."""
        log_odds: LogOdds = logit(np.array([finding.confidence for finding in findings]), _FLOOR)
        sureness = (np.maximum(log_odds, 0) * [one.detector == source for one in findings] for source in _CAUTION)
        traits = np.zeros((len(findings), len(self._columns)))
        for row, finding in enumerate(findings if self._columns else ()):
            traits[row, [self._columns[trait] for trait in _traits(finding) if trait in self._columns]] = 1
        return np.column_stack([log_odds, *sureness, traits])


def _traits(finding: Finding) -> tuple[Hashable, ...]:
    removed, added = finding.fix or Edit()
    keeps_bounds = [(span.start, span.end) for span in removed] == [(span.start, span.end) for span in added]
    kind = len(removed), len(added), keeps_bounds
    types = tuple(span.type for span in removed), tuple(span.type for span in added)
    is_confident = finding.confidence > OPTIONS.confident
    return (finding.detector, finding.error_group), (finding.detector, is_confident), kind, (kind, types)
