"""How likely each site is to be wrong: the shipped prior's opinion, adjusted by the verdicts so far."""

from collections.abc import Mapping, Sequence

import numpy as np

from spanmend.rank.arrays import Array, sigmoid
from spanmend.rank.evidence import Columns
from spanmend.rank.likeness import likenesses
from spanmend.rank.regression import Examples, Lesson, Prior
from spanmend.rank.sites import FAULTS, Sites
from spanmend.rank.table import Labelling

_COMPONENTS = 64
_TYPICAL_LOG_ODDS = -3
_NOTICED = 0.6
_MOST_CONFIRMED = 6000
_MOST_EXPECTED_SHARE = 0.08  # of the mentions, wrong or missed, until verdicts say more


class Suspicion:
    """Each fault has a model of its own, since a corpus that is full of one may be free of the others."""

    def __init__(self, sites: Sites, priors: Mapping[str, Prior]) -> None:
        self.sites, columns = sites, sites.describe()
        self._kinds = [
            _Kind(sites, np.flatnonzero(chosen), columns, {fault: priors[fault] for fault in faults})
            for chosen, faults in ((~sites.is_gap, FAULTS[:-1]), (sites.is_gap, FAULTS[-1:]))
            if chosen.any()
        ]

    def learn(self, is_seen: Array, final: Labelling) -> None:
        """Sets each site's `hazard`: the negative logarithm of its probability of being right."""
        hazard = np.zeros(len(self.sites))
        self.is_wrong = np.zeros(len(self.sites), bool)
        for kind in self._kinds:
            seen = np.flatnonzero(is_seen[kind.rows])
            found = self.sites.faults(kind.rows[seen], final)
            self.is_wrong[kind.rows[seen]] = found["wrong"]
            # Past many thousands, the sites that looked right and were right only cost time.
            confirmed = np.flatnonzero(~found["wrong"])
            dull = confirmed[np.argsort(-next(iter(kind.priors.values()))[seen[confirmed]])[_MOST_CONFIRMED:]]
            kept = np.delete(np.arange(len(seen)), dull)
            lesson = Lesson(kind.examples.take(seen[kept])) if len(kept) else None
            for fault, logits in kind.priors.items():
                if lesson:
                    logits = logits + lesson.fit(logits[seen[kept]], found[fault][kept])(kind.examples)
                hazard[kind.rows] += np.log1p(np.exp(np.minimum(logits, 7)))
        # A mention is judged twice, as a whole and fault by fault.
        self.hazard = hazard * np.where(self.sites.is_gap, 1, 0.5)


class _Kind:
    """The mentions, or the gaps."""

    def __init__(self, sites: Sites, rows: Array, columns: Columns, priors: Mapping[str, Prior]) -> None:
        self.rows = rows
        inputs = next(iter(priors.values())).stack({name: column[rows] for name, column in columns.items()})
        dissent = _dissent(sites, rows)
        priors_alone = {fault: prior(prior.standardize(inputs)) + sum(dissent) for fault, prior in priors.items()}
        excess = _excess(next(iter(priors_alone.values())), _MOST_EXPECTED_SHARE * np.count_nonzero(~sites.is_gap) + 1)
        self.priors = {fault: logits - excess for fault, logits in priors_alone.items()}
        opinions = [0.25 * (prior - _TYPICAL_LOG_ODDS) for prior in self.priors.values()]
        opinions += (0.5 * lift for lift in dissent)
        features = np.column_stack([np.full(len(rows), 0.8, np.float32), *opinions, _components(inputs)])
        self.examples = Examples.of(features, likenesses(sites, rows))


def _excess(logits: Array, most: float) -> float:
    """How far log-odds must drop to expect at most so many errors. On little data the tagger doubts everything."""
    return next((drop for drop in np.arange(0, 8, 0.1).tolist() if sigmoid(logits - drop).sum() <= most), 8)


def _dissent(sites: Sites, rows: Array) -> Sequence[Array]:
    """How strongly an outside model disagrees with each site, as log-odds to add. Verdicts correct its weight."""
    if sites.evidence.outside is None:
        return ()
    reading = sites.evidence.read(sites.stretches.take(rows), sites.evidence.outside)
    doubt = 1 - np.where(sites.is_gap[rows], reading["outside"], reading["span"])
    # It may be trusted to notice most errors, so the rarer its objections are, the more each of them says.
    return [np.log(_NOTICED * doubt / (doubt.mean() + 0.002) + (1 - _NOTICED) * (1 - doubt) + 0.01)]


def _components(inputs: Array) -> Array:
    """The main directions in which this corpus's evidence varies, evened out, so that a few verdicts can weigh them."""
    inputs -= inputs.mean(axis=0)
    inputs /= inputs.std(axis=0) + np.float32(0.1)
    np.clip(inputs, -4, 4, out=inputs)
    variances, directions = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    components: Array = inputs @ (directions * 0.2 * (np.abs(variances) + 0.3) ** -0.35)[:, -_COMPONENTS:]
    return components
