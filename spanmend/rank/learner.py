"""The model of errors: how likely each site is to be wrong, and what its fix is, given the verdicts so far."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.rank.arrays import Array, logit, sigmoid
from spanmend.rank.corrections import Corrections
from spanmend.rank.fixes import Alternatives
from spanmend.rank.reasons import TAGGER, Grounds, explain
from spanmend.rank.regression import Adjustment, Examples, Network, to_slots
from spanmend.rank.settled import Settled
from spanmend.rank.sites import Sites
from spanmend.rank.table import NO_TYPE, Labelling, Stretches

_MOST_FIXES_LEARNED = 1200
_SITES_AT_ONCE = 3000


class Weights(NamedTuple):
    """What was fitted on other corpora."""

    mention: Network
    gap: Network
    fix: Network

    @classmethod
    def load(cls, stored: Mapping[str, Any] | None = None) -> "Weights":
        """The shipped weights, unless others are given."""
        stored = stored or json.loads(files(__package__).joinpath("weights.json").read_bytes())
        return cls(*(Network.load(stored[field]) for field in cls._fields))


class Learner:
    def __init__(self, sites: Sites, weights: Weights, judge: str = "The tagger") -> None:
        self.sites, self.weights, self.judge, self.table = sites, weights, judge, sites.evidence.table
        columns = sites.describe()
        prior = np.where(sites.is_gap, *(net(net.standardize(columns)) for net in (weights.gap, weights.mention)))
        self.examples = Examples(prior, (prior[:, None] + 3), to_slots(keys for _, keys in sites.keys()))

    def learn(self, settled: Settled, corrections: Corrections) -> None:
        sites, table = self.sites, self.table
        self.settled, self.corrections = settled, corrections
        outcomes = sorted(settled.outcomes.items())
        self._final = Labelling(table.stretches((number, outcome.spans) for number, outcome in outcomes), table.size)
        self._is_seen = settled.whole[sites.sentence]
        self._is_seen[sites.overlapping(*table.stretches(settled.judged.items())[:2])[1]] = True
        rows = np.flatnonzero(self._is_seen)
        wrong = self._final.state(*sites.stretches.take(rows)[:2]) != sites.present_type[rows]
        self._wrong = rows[wrong]
        self.logits = self.examples.prior
        if len(rows):
            families = self.examples.slots.shape[1]
            self.logits = Adjustment.fit(self.examples.take(rows), wrong, np.array([0.15]), np.full(families, 0.5))(
                self.examples
            )
        self.probability = np.where(self._is_seen & ~settled.whole[sites.sentence], 0, sigmoid(self.logits))
        self.__dict__.pop("_fix_adjustment", None)

    def scores(self) -> Array:
        """Each sentence's probability of being wrong."""
        lengths = np.diff(self.table.starts[: len(self.settled.whole) + 1])
        hazard = np.bincount(self.sites.sentence, -np.log1p(-np.minimum(self.probability, 0.999)), len(lengths))
        scores: Array = -np.expm1(-hazard - 5e-5 * lengths)
        return scores

    def findings(self, numbers: Iterable[int]) -> Iterator[tuple[Finding, float]]:
        """The best fix for the doubtful sites of these sentences, with the probability that each site is right."""
        sentence, probability = self.sites.sentence, self.probability
        rows = np.flatnonzero(np.isin(sentence, list(numbers)))
        greatest = np.zeros(len(self.settled.whole))
        np.maximum.at(greatest, sentence[rows], probability[rows])
        rows = rows[probability[rows] > 0.4 * greatest[sentence[rows]]]
        for first in range(0, len(rows), _SITES_AT_ONCE):
            yield from self._findings(rows[first : first + _SITES_AT_ONCE])

    def _findings(self, rows: Array) -> Iterator[tuple[Finding, float]]:
        evidence = self.sites.evidence
        alternatives = Alternatives(self.sites, rows)
        examples = self._fix_examples(alternatives)
        shares = alternatives.normalize(self._fix_adjustment(examples) if self._fix_adjustment else examples.prior)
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
            self.logits[rows] - self.examples.prior[rows],
        )
        for at, (row, *values) in enumerate(zip(rows.tolist(), *(column.tolist() for column in grounds), strict=True)):
            number = int(self.sites.sentence[row])
            added = [self._span(chosen, at), *([self._span(other, at)] if splits[at] else [])] * (not deletes[at])
            touched, spans = [self._span(self.sites.stretches, row), *added], self.settled.spans(number)
            fix = Edit.between((span for span in spans if any(map(span.overlaps, touched))), added)
            if fix and self.settled.allows(number, fix) and not self.settled.is_judged(number, fix.extent):
                reason, group = explain(self.table.sentences[number].tokens, fix, Grounds(*values), self.judge)
                finding = Finding(number, *fix.extent[:2], TAGGER, reason, fix, round(float(confidence[at]), 4), group)
                yield finding, 1 - float(self.probability[row])

    def _span(self, stretches: Stretches, row: int) -> Span:
        start, end, kind = (int(column[row]) for column in stretches)
        first = int(self.table.starts[self.table.sentence_of[start]])
        return Span(start - first, end - first, self.table.types[kind])

    def _fix_examples(self, alternatives: Alternatives) -> Examples:
        network = self.weights.fix
        prior = logit(alternatives.normalize(network(network.standardize(alternatives.describe()))))
        return Examples(prior, prior[:, None] + 2, to_slots(keys for _, keys in alternatives.keys()))

    @cached_property
    def _fix_adjustment(self) -> Adjustment | None:
        if not len(self._wrong):
            return None
        alternatives = Alternatives(self.sites, self._wrong[:: 1 + len(self._wrong) // _MOST_FIXES_LEARNED])
        examples = self._fix_examples(alternatives)
        spreads = np.array([0.1]), np.full(examples.slots.shape[1], 0.6)
        return Adjustment.fit(examples, alternatives.are_right(self._final), *spreads)
