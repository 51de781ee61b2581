"""The models of one level. Whatever goes in or comes out is about the corpus's own sentences."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Probabilities
from spanmend.detect.finding import Finding
from spanmend.detect.selection import LEARNED
from spanmend.opinions.opinion import Opinion
from spanmend.rank.fixes.offering import Offer
from spanmend.rank.levels import Level
from spanmend.rank.models.corrections import Corrections
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.scanning import Scan
from spanmend.rank.settings import DETECTORS, QUEUE
from spanmend.rank.tagger.surprise import Surprises

if TYPE_CHECKING:
    from spanmend.rank.models.prior import Priors
    from spanmend.rank.site_ranking import SiteRanking


class LevelRanking:
    def __init__(self, scan: Scan, level: Level, views: Surprises | None, priors: Priors | None) -> None:
        """Without the tagger's `views`, it only repeats reviewers' corrections."""
        self._level, self._repeats_corrections = level, scan.detecting.allows(LEARNED)
        self._model: SiteRanking | None = None
        if views is not None:
            from spanmend.rank import site_ranking  # it starts Numba

            self._model = site_ranking.SiteRanking(level, views, scan.rules, priors)

    def hear(self, opinions: Sequence[Opinion]) -> None:
        if self._model:
            self._model.hear(self._level.opinions(opinions))

    def learn(self, reviewed: Reviewed, refusals: Sequence[tuple[int, Span]]) -> Probabilities:
        """Each sentence's probability of being wrong on this level, given these verdicts."""
        level, own = self._level, self._level.reviewed(reviewed)
        self._reviewed = reviewed
        scores: Probabilities = np.full(len(own.whole), QUEUE.unexamined_score)
        if self._model:
            self._model.learn(own, [place for refusal in refusals for place in level.places(*refusal)])
            scores = self._model.scores()
        self._corrections = Corrections(level.table, own) if self._repeats_corrections and own.changes else None
        if self._corrections:
            unseen = ~self._corrections.is_seen
            floors = DETECTORS.correction_floor * self._corrections.confidence[unseen]
            np.maximum.at(scores, self._corrections.sentence[unseen], floors)
        return level.by_sentence(scores, len(reviewed.whole))

    def guesses(self, numbers: Sequence[int], scores: Probabilities) -> Iterator[Offer]:
        """The model's fixes for these sentences, given all sentences' `scores`."""
        level = self._level
        for offer in self._model.offers(level.rows(numbers), scores[level.sentence_of]) if self._model else ():
            if finding := level.in_corpus(offer.finding, self._reviewed):
                yield offer._replace(finding=finding)

    def doubts(self, findings: Sequence[Finding]) -> Probabilities:
        """For each finding's place, the probability that it is wrong."""
        places = [(n, place) for n, one in enumerate(findings) for place in self._level.places(one.sentence, one.place)]
        doubts = np.zeros(len(findings))
        if self._model and places:
            owners, own_places = zip(*places, strict=True)
            np.maximum.at(doubts, list(owners), self._model.doubts(own_places))
        return doubts

    def corrections_in(self, number: int) -> Iterator[Finding]:
        """What reviewers have corrected elsewhere, and that fits this sentence too."""
        if self._corrections:
            for row in self._level.rows([number]):
                yield from self._in_corpus(self._corrections.in_sentence(row))

    def proposals(self) -> Iterator[Finding]:
        """The same for all sentences."""
        return self._in_corpus(self._corrections.proposals() if self._corrections else ())

    def _in_corpus(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        return filter(None, (self._level.in_corpus(finding, self._reviewed) for finding in findings))
