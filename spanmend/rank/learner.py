"""The model of errors: how likely each site is to be wrong, and what its fix is, given the verdicts so far."""

import json
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

import numpy as np
from threadpoolctl import ThreadpoolController

from spanmend.progress import Progress
from spanmend.rank.arrays import Array, mix
from spanmend.rank.choosing import Chooser
from spanmend.rank.evidence import Evidence
from spanmend.rank.guessing import Guesser
from spanmend.rank.offering import Offer
from spanmend.rank.regression import Prior
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.sites import Sites
from spanmend.rank.suspicion import Suspicion
from spanmend.rank.table import Labelling

_SITES_AT_ONCE = 2000
_MOST_SITES, _MOST_GUESSES = 30, 16  # in one sentence: each guess is checked against all of it
_UNUSUAL_SHARE = 0.12  # of a site's doubt, which a far bound or an unlikely type hardly ever gets
_POOLING = 1.15  # a sentence's errors go together, so their hazards add up to less than their sum
_HAZARD_PER_TOKEN = 5e-5  # of an error at no site
Weights = Mapping[str, Prior]
"""The priors that were fitted on other corpora: one for each fault, and one for the `fix`."""
_BLAS = ThreadpoolController()  # our products are small: more threads than one would only wait for one another


def shipped_weights() -> Weights:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return {name: Prior.load(prior) for name, prior in stored["priors"].items()}


def sites_of(scan: Scan) -> Sites:
    assert scan.views is not None
    return Sites(Evidence(scan.table, scan.views, scan.outside))


class Learner:
    def __init__(self, scan: Scan, weights: Weights, progress: Progress) -> None:
        self.weights, self.table = weights, scan.table
        progress("Weighing the evidence", 0)
        self.sites = sites_of(scan)
        self._guesser = Guesser(scan, self.sites)
        progress("Weighing the evidence", 0.3)
        with _BLAS.limit(limits=1):
            self.suspicion = Suspicion(self.sites, weights)

    def learn(self, settled: Settled) -> None:
        sites, table, self.settled = self.sites, self.table, settled
        outcomes = sorted(settled.outcomes.items())
        self._final = Labelling(table.stretches((number, outcome.spans) for number, outcome in outcomes), table.size)
        is_judged, judged = np.zeros(len(sites), bool), table.stretches(settled.judged.items())
        is_judged[sites.stretches.overlapping(judged.start, judged.end)[1]] = True
        with _BLAS.limit(limits=1):
            self.suspicion.learn(is_judged | settled.whole[sites.sentence], self._final)
        self.hazard = np.where(is_judged, 0, self.suspicion.hazard)
        self.probability = -np.expm1(-self.hazard)
        self._wrong = np.flatnonzero(self.suspicion.is_wrong)
        self._guesser.learn(settled, self._final, self._wrong)
        self._chooser: Chooser | None = None  # made when a fix is first asked for

    def scores(self) -> Array:
        """Each sentence's probability of being wrong."""
        lengths = np.diff(self.table.starts[: len(self.settled.whole) + 1])
        hazard = np.bincount(self.sites.sentence, self.hazard**_POOLING, len(lengths)) ** (1 / _POOLING)
        scores: Array = -np.expm1(-hazard - _HAZARD_PER_TOKEN * lengths)
        return scores

    def offers(self, numbers: Iterable[int], least: Array) -> list[Offer]:
        """The fixes of these sentences, the best first. None is less likely than its sentence's `least`."""
        sentence = self.sites.sentence
        rows = np.flatnonzero(np.isin(sentence, list(numbers)))
        rows = rows[self.probability[rows] > least[sentence[rows]]]
        rows = np.sort(rows[_greatest(self.probability[rows], sentence[rows], _MOST_SITES)])
        cuts = np.unique(np.searchsorted(sentence[rows], sentence[rows[_SITES_AT_ONCE::_SITES_AT_ONCE]]))
        with _BLAS.limit(limits=1):
            return [offer for part in np.split(rows, cuts) if len(part) for offer in self._offers(part, least)]

    def _offers(self, rows: Array, least: Array) -> Iterator[Offer]:
        if self._chooser is None:
            self._chooser = Chooser(self.sites, self.weights["fix"], self._wrong, self._final)
        minor = self.probability[rows] * _UNUSUAL_SHARE < least[self.sites.sentence[rows]]
        alternatives, shares = self._chooser.weigh(rows, minor)
        doubts = self.probability[alternatives.site]
        chances = doubts * shares
        # Neighbouring sites may propose the same span: their chances add up, and the surest speaks for it.
        _, span = np.unique(mix(*alternatives.stretches), return_inverse=True)
        kept = _greatest(chances, span, 1)
        chances = -np.expm1(np.bincount(span, np.log1p(-np.minimum(chances, 0.999))))[span]
        sentence = self.sites.sentence[alternatives.site]
        kept = kept[chances[kept] >= least[sentence[kept]]]
        kept = kept[_greatest(chances[kept], sentence[kept], _MOST_GUESSES)]
        guesses = alternatives.stretches.take(kept)
        return self._guesser.offers(alternatives.site[kept], guesses, chances[kept], doubts[kept])


def _greatest(values: Array, groups: Array, most: int) -> Array:
    """The positions of each group's greatest values, group by group and the greatest first."""
    order = np.lexsort((-values, groups))
    kept: Array = order[np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) < most]
    return kept
