"""How likely each site is to be wrong: the priors and the opinions, adjusted by the verdicts so far."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from spanmend.corpus.table.arrays import Floats, LogOdds, Mask, Matrix, Rows, sigmoid
from spanmend.corpus.table.stretches import Labelling
from spanmend.rank.features.dissent import Votes
from spanmend.rank.features.of_sites import site_columns
from spanmend.rank.features.shared_keys import site_keys
from spanmend.rank.features.sites import GAP_FAULTS, MENTION_FAULTS, Fault, Sites
from spanmend.rank.models.opinion_weights import weigh_votes
from spanmend.rank.models.prior import Prior, Priors
from spanmend.rank.models.regression import Examples, Regression
from spanmend.rank.settings import ERRORS

_ROWS_AT_ONCE = 20_000
_DROPS = np.arange(0, 8.05, 0.1)


class ErrorModel:
    """Each fault has a model of its own, since a corpus that is full of one may be free of the others."""

    hazard: Floats
    """For each site, the negative logarithm of its probability of being right."""
    is_wrong: Mask
    """The sites that reviewers have changed."""

    def __init__(self, sites: Sites, priors: Priors, votes: Sequence[Votes]) -> None:
        self._sites = sites
        self._faults = (Fault.MISTAGGED,) if sites.table.has_tags else MENTION_FAULTS
        kinds = (~sites.is_gap, self._faults), (sites.is_gap, GAP_FAULTS)
        groups = [(np.flatnonzero(chosen), faults) for chosen, faults in kinds if chosen.any()]
        inputs = _inputs(sites, [(rows, priors[faults[0]]) for rows, faults in groups])
        self._groups = [_SiteGroup(sites, rows, inputs.pop(0), faults, priors, votes) for rows, faults in groups]

    def learn(self, is_seen: Mask, final: Labelling) -> None:
        hazard, self.is_wrong = np.zeros(len(self._sites)), np.zeros(len(self._sites), bool)
        for group in self._groups:
            seen = np.flatnonzero(is_seen[group.rows])
            found = self._sites.faults(group.rows[seen], final)
            self.is_wrong[group.rows[seen]] = found[Fault.WRONG]
            kept = _worth_learning_from(found[Fault.WRONG], group.overall[seen])
            regression = Regression(group.examples.take(seen[kept])) if len(kept) else None
            for fault, log_odds in group.before_verdicts.items():
                if regression:
                    log_odds = log_odds + regression.fit(log_odds[seen[kept]], found[fault][kept])(group.examples)
                hazard[group.rows] += np.log1p(np.exp(np.minimum(log_odds, ERRORS.greatest_log_odds)))
        # A mention is judged twice, as a whole and fault by fault.
        self.hazard = hazard / np.where(self._sites.is_gap, 1, min(len(self._faults), 2))


class _SiteGroup:
    """The mentions, or the gaps. The first of its faults stands for them all."""

    def __init__(
        self,
        sites: Sites,
        rows: Rows,
        inputs: Matrix,
        faults: Sequence[Fault],
        priors: Priors,
        votes: Sequence[Votes],
    ) -> None:
        self.rows = rows
        parts = np.array_split(inputs, 1 + len(inputs) // _ROWS_AT_ONCE)
        by_prior = {
            fault: np.concatenate([priors[fault](priors[fault].standardize(p)) for p in parts]) for fault in faults
        }
        most_share = ERRORS.most_expected_tag_share if sites.table.has_tags else ERRORS.most_expected_share
        most_errors = most_share * np.count_nonzero(~sites.is_gap) + 1
        excess = _excess(by_prior[faults[0]], most_errors)
        by_prior = {fault: log_odds - excess for fault, log_odds in by_prior.items()}
        opinions = weigh_votes(votes, rows, by_prior[faults[0]])
        self.before_verdicts = {fault: log_odds + opinions.log_odds for fault, log_odds in by_prior.items()}
        self.overall = self.before_verdicts[faults[0]]
        features: list[Floats] = [
            np.full(len(rows), ERRORS.base_rate_spread, np.float32),
            *(ERRORS.prior_spread * (log_odds - ERRORS.typical_log_odds) for log_odds in by_prior.values()),
            *opinions.features,
            _components(inputs),
        ]
        self.examples = Examples.of(np.column_stack(features), chain(site_keys(sites, rows), opinions.keys))


def _inputs(sites: Sites, groups: Sequence[tuple[Rows, Prior]]) -> list[Matrix]:
    """For each group of sites, the columns that its prior weighs. They are filled as they come, to save memory."""
    matrices = [np.empty((len(prior.columns), len(rows)), np.float32) for rows, prior in groups]
    for name, values, _ in site_columns(sites):
        for matrix, (rows, prior) in zip(matrices, groups, strict=True):
            if name in prior.columns:  # a new feature has no weight until the priors are fitted again
                matrix[prior.columns.index(name)] = values[rows]
    return [matrix.T for matrix in matrices]


def _worth_learning_from(is_wrong: Mask, log_odds: LogOdds) -> Rows:
    """All that were wrong, and of the others those that looked most wrong."""
    confirmed = np.flatnonzero(~is_wrong)
    dull = confirmed[np.argsort(-log_odds[confirmed])[ERRORS.most_confirmed_sites :]]
    return np.delete(np.arange(len(is_wrong)), dull)


def _excess(log_odds: LogOdds, most_errors: float) -> float:
    """How far log-odds must drop to expect at most so many errors."""
    drops: list[float] = _DROPS.tolist()
    return next((drop for drop in drops if sigmoid(log_odds - drop).sum() <= most_errors), drops[-1])


def _components(inputs: Matrix) -> Matrix:
    """The main directions in which this corpus's evidence varies, evened out, so that a few verdicts can weigh them.

    It overwrites `inputs`, which may be large.
    """
    inputs -= inputs.mean(axis=0)
    inputs /= np.sqrt(np.einsum("ij,ij->j", inputs, inputs) / len(inputs)) + np.float32(ERRORS.deviation_floor)
    np.clip(inputs, -ERRORS.farthest_deviations, ERRORS.farthest_deviations, out=inputs)
    variances, directions = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    scales = ERRORS.component_spread * (np.abs(variances) + ERRORS.variance_floor) ** -ERRORS.whitening
    components: Matrix = inputs @ (directions * scales)[:, -ERRORS.components :]
    return components
