"""The model of errors: how likely each site is to be wrong, and what its fix is, given the verdicts so far."""

import json
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

import numpy as np
from threadpoolctl import ThreadpoolController

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Spans
from spanmend.detect.finding import Finding
from spanmend.detect.rules import RuleSet
from spanmend.progress import Progress
from spanmend.rank.arrays import Array, mix
from spanmend.rank.choosing import Chooser
from spanmend.rank.evidence import Evidence
from spanmend.rank.reasons import TAGGER, Grounds, explain
from spanmend.rank.regression import Prior
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.sites import Sites
from spanmend.rank.suggestion import Offer
from spanmend.rank.suspicion import Suspicion
from spanmend.rank.table import NO_TYPE, RARE_TYPES, Labelling, Stretches
from spanmend.rank.words import Trait

_NO_MENTION = " "  # no type has this name
_SITES_AT_ONCE = 2000
_MOST_GUESSES = 30  # in one sentence: each is checked against all of it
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
        self.weights, self.judge, self.table = weights, scan.judge, scan.table
        self._rules = RuleSet.for_corpus(scan.corpus, scan.detecting, scan.reference)
        progress("Weighing the evidence", 0)
        self.sites = sites_of(scan)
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
        self._chooser: Chooser | None = None  # made when a fix is first asked for

    def scores(self) -> Array:
        """Each sentence's probability of being wrong."""
        lengths = np.diff(self.table.starts[: len(self.settled.whole) + 1])
        hazard = np.bincount(self.sites.sentence, self.hazard**_POOLING, len(lengths)) ** (1 / _POOLING)
        scores: Array = -np.expm1(-hazard - _HAZARD_PER_TOKEN * lengths)
        return scores

    def offers(self, numbers: Iterable[int]) -> list[Offer]:
        """The best fix for the doubtful sites of these sentences."""
        sentence, probability = self.sites.sentence, self.probability
        rows = np.flatnonzero(np.isin(sentence, list(numbers)))
        greatest = np.zeros(len(self.settled.whole))
        np.maximum.at(greatest, sentence[rows], probability[rows])
        rows = rows[probability[rows] > np.minimum(0.6 * greatest[sentence[rows]], 0.5)]
        rows = rows[np.lexsort((-probability[rows], sentence[rows]))]
        rows = np.sort(rows[np.arange(len(rows)) - np.searchsorted(sentence[rows], sentence[rows]) < _MOST_GUESSES])
        parts = (rows[first : first + _SITES_AT_ONCE] for first in range(0, len(rows), _SITES_AT_ONCE))
        with _BLAS.limit(limits=1):
            return [offer for part in parts for offer in self._offers(part)]

    def _offers(self, rows: Array) -> Iterator[Offer]:
        if self._chooser is None:
            wrong = np.flatnonzero(self.suspicion.is_wrong)
            self._chooser = Chooser(self.sites, self.weights["fix"], wrong, self._final)
        choices = self._chooser.choose(rows)
        places = map(self._spans, (self.sites.stretches.take(rows), choices.best, choices.second))
        numbers = self.sites.sentence[rows], choices.splits, self.probability[rows], choices.probability
        for site, best, second, number, splits, wrong, share, grounds in zip(
            *places, *(column.tolist() for column in numbers), self._grounds(rows, choices.best), strict=True
        ):
            added = (best, second)[: (best.type != _NO_MENTION) + splits]
            if fix := self._fix(number, site, added):
                reason, group = explain(self.table.sentences[number].tokens, fix, grounds, self.judge)
                finding = Finding(number, *fix.extent[:2], TAGGER, reason, fix, round(wrong * share, 4), group)
                yield Offer(finding, 1 - wrong)

    def _fix(self, number: int, site: Span, added: Spans) -> Edit | None:
        """The edit that puts these spans at a site, if it may be suggested."""
        settled, spans = self.settled, self.settled.spans(number)
        fix = Edit.between((span for span in spans if any(map(span.overlaps, (site, *added)))), added)
        if any(span.type == RARE_TYPES for span in added):
            return None
        # The tagger has learned the corpus's habits, bad ones too, so its spans go past the rules first.
        mended = fix.apply(spans)
        for broken in self._rules.check(self.table.sentences[number]._replace(spans=mended)) if added else ():
            if broken.fix and broken.confidence > 0.5 and set(broken.fix.removed) & set(added):
                mended = broken.fix.apply(mended)
        fix = Edit.between(spans, mended)
        return fix if fix and settled.allows(number, fix) and not settled.is_judged(number, fix.extent) else None

    def _grounds(self, rows: Array, best: Stretches) -> Iterator[Grounds]:
        evidence, deletes = self.sites.evidence, best.type == NO_TYPE
        (usage, _), reading = evidence.concordance.of_phrases(best), evidence.read(best)
        columns = (
            np.where(deletes, usage.unlabelled, usage.same).astype(int),
            usage.total.astype(int),
            np.where(deletes, reading["outside"], reading["span"]),
            evidence.read(self.sites.stretches.take(rows))["span"],
            np.isin(self._outer_words(rows), self._outer_words(np.flatnonzero(self.suspicion.is_wrong))).any(axis=0),
        )
        return map(Grounds, *(np.asarray(column).tolist() for column in columns))

    def _outer_words(self, rows: Array) -> Array:
        """Keys for each site's first word and for its last, together with its label."""
        start, end, _ = self.sites.stretches.take(rows)
        return mix(
            self.table.traits[self.table.words[np.stack([start, end - 1])], Trait.FORM], self.sites.present_type[rows]
        )

    def _spans(self, stretches: Stretches) -> Iterator[Span]:
        first, names = self.table.starts[self.table.sentence_of[stretches.start]], [*self.table.types, _NO_MENTION]
        start, end = (stretches.start - first).tolist(), (stretches.end - first).tolist()
        return map(Span, start, end, map(names.__getitem__, stretches.type.tolist()))
