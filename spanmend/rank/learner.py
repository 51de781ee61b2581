"""The model of errors: how likely each site is to be wrong, and what its fix is, given the verdicts so far."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.resources import files

import numpy as np
from threadpoolctl import ThreadpoolController

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.progress import Progress
from spanmend.rank.arrays import Array, logit, mix
from spanmend.rank.evidence import Evidence
from spanmend.rank.fixes import Alternatives
from spanmend.rank.reasons import TAGGER, Grounds, explain
from spanmend.rank.regression import Adjustment, Examples, Lesson, Network
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.sites import Sites
from spanmend.rank.suggestion import Offer
from spanmend.rank.suspicion import Suspicion
from spanmend.rank.table import NO_TYPE, RARE_TYPES, Labelling, Stretches

_MOST_FIXES_LEARNED = 800
_SITES_AT_ONCE = 2000
_POOLING = 1.25  # a sentence's errors go together, so their hazards add up to less than their sum
_HAZARD_PER_TOKEN = 5e-5  # of an error at no site
Weights = Mapping[str, Network]
"""The priors that were fitted on other corpora: one for each fault, and one for the `fix`."""
_BLAS = ThreadpoolController()


def shipped_weights() -> Weights:
    stored = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return {name: Network.load(network) for name, network in stored["networks"].items()}


def sites_of(scan: Scan) -> Sites:
    assert scan.views is not None
    return Sites(Evidence(scan.table, scan.views, scan.outside))


class Learner:
    """Its products are small, and threads would only wait for one another, so BLAS is held to one."""

    @_BLAS.wrap(limits=1)
    def __init__(self, scan: Scan, weights: Weights, progress: Progress) -> None:
        self.weights, self.judge, self.table = weights, scan.judge, scan.table
        progress("Weighing the evidence", 0)
        self.sites = sites_of(scan)
        progress("Weighing the evidence", 0.3)
        self.suspicion = Suspicion(self.sites, weights)

    @_BLAS.wrap(limits=1)
    def learn(self, settled: Settled) -> None:
        sites, table, self.settled = self.sites, self.table, settled
        outcomes = sorted(settled.outcomes.items())
        self._final = Labelling(table.stretches((number, outcome.spans) for number, outcome in outcomes), table.size)
        is_judged, judged = np.zeros(len(sites), bool), table.stretches(settled.judged.items())
        is_judged[sites.stretches.overlapping(judged.start, judged.end)[1]] = True
        self.suspicion.learn(is_judged | settled.whole[sites.sentence], self._final)
        self.hazard = np.where(is_judged, 0, self.suspicion.hazard)
        self.probability = -np.expm1(-self.hazard)
        self.__dict__.pop("_fix_adjustment", None)

    def scores(self) -> Array:
        """Each sentence's probability of being wrong."""
        lengths = np.diff(self.table.starts[: len(self.settled.whole) + 1])
        hazard = np.bincount(self.sites.sentence, self.hazard**_POOLING, len(lengths)) ** (1 / _POOLING)
        scores: Array = -np.expm1(-hazard - _HAZARD_PER_TOKEN * lengths)
        return scores

    @_BLAS.wrap(limits=1)
    def offers(self, numbers: Iterable[int]) -> list[Offer]:
        """The best fix for the doubtful sites of these sentences."""
        sentence, probability = self.sites.sentence, self.probability
        rows = np.flatnonzero(np.isin(sentence, list(numbers)))
        greatest = np.zeros(len(self.settled.whole))
        np.maximum.at(greatest, sentence[rows], probability[rows])
        rows = rows[probability[rows] > 0.4 * greatest[sentence[rows]]]
        return [
            offer for at in range(0, len(rows), _SITES_AT_ONCE) for offer in self._offers(rows[at:][:_SITES_AT_ONCE])
        ]

    def _offers(self, rows: Array) -> Iterator[Offer]:
        evidence = self.sites.evidence
        alternatives = Alternatives(self.sites, rows)
        prior, examples = self._fix_examples(alternatives)
        shares = alternatives.normalize(prior + self._fix_adjustment(examples) if self._fix_adjustment else prior)
        order = np.lexsort((-shares, alternatives.owner))
        best, second = order[alternatives.firsts], order[np.minimum(alternatives.firsts + 1, len(order) - 1)]
        chosen, other = alternatives.stretches.take(best), alternatives.stretches.take(second)
        splits = ((other.end <= chosen.start) | (other.start >= chosen.end)) & (shares[second] > 0.4 * shares[best])
        splits &= alternatives.owner[second] == alternatives.owner[best]
        confidence = self.probability[rows] * (shares[best] + splits * shares[second])
        deletes = chosen.type == NO_TYPE
        usage, _ = evidence.concordance.of_phrases(chosen)
        reading = evidence.read(chosen)
        grounds = (
            np.where(deletes, usage.unlabelled, usage.same).astype(int),
            usage.total.astype(int),
            np.where(deletes, reading["outside"], reading["span"]),
            evidence.read(self.sites.stretches.take(rows))["span"],
            np.log(self.hazard[rows] / self.suspicion.first_hazard[rows]),
        )
        for at, (row, *values) in enumerate(zip(rows.tolist(), *(column.tolist() for column in grounds), strict=True)):
            number = int(self.sites.sentence[row])
            added = [self._span(chosen, at), *([self._span(other, at)] if splits[at] else [])] * (not deletes[at])
            touched, spans = [self._span(self.sites.stretches, row), *added], self.settled.spans(number)
            fix = Edit.between((span for span in spans if any(map(span.overlaps, touched))), added)
            is_open = fix and self.settled.allows(number, fix) and not self.settled.is_judged(number, fix.extent)
            if is_open and all(span.type != RARE_TYPES for span in added):
                reason, group = explain(self.table.sentences[number].tokens, fix, Grounds(*values), self.judge)
                finding = Finding(number, *fix.extent[:2], TAGGER, reason, fix, round(float(confidence[at]), 4), group)
                yield Offer(finding, 1 - float(self.probability[row]))

    def _span(self, stretches: Stretches, row: int) -> Span:
        start, end, kind = (int(column[row]) for column in stretches)
        first = int(self.table.starts[self.table.sentence_of[start]])
        return Span(start - first, end - first, self.table.types[kind])

    def _fix_examples(self, alternatives: Alternatives) -> tuple[Array, Examples]:
        """Each alternative's log-odds before any verdict, and what verdicts can weigh."""
        network = self.weights["fix"]
        inputs = network.standardize(alternatives.describe())
        prior = logit(alternatives.normalize(network(inputs)))
        return prior, Examples.of(0.1 * np.column_stack([prior + 2, inputs]), alternatives.keys())

    @cached_property
    def _fix_adjustment(self) -> Adjustment | None:
        wrong = np.flatnonzero(self.suspicion.is_wrong)
        if not len(wrong):
            return None
        alternatives = Alternatives(self.sites, wrong[np.argsort(mix(wrong))[:_MOST_FIXES_LEARNED]])
        prior, examples = self._fix_examples(alternatives)
        return Lesson(examples).fit(prior, alternatives.are_right(self._final))
