"""The sites of a level with their models: how likely each sentence is to be wrong, and what its fixes might be."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Probabilities, Rows, greatest_in_groups, mix
from spanmend.corpus.table.stretches import Labelling
from spanmend.detect.rules import RuleSet
from spanmend.opinions.opinion import Opinion
from spanmend.rank.features.dissent import votes_of, with_claimed_gaps
from spanmend.rank.features.evidence import Evidence
from spanmend.rank.features.gaps import find_gaps
from spanmend.rank.features.sites import Sites
from spanmend.rank.fixes.guessing import Guesser
from spanmend.rank.fixes.offering import Offer, least_chances
from spanmend.rank.levels import Level
from spanmend.rank.models.error_model import ErrorModel
from spanmend.rank.models.fix_model import FixModel
from spanmend.rank.models.prior import Priors, shipped_priors
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import ERRORS, FIXES
from spanmend.rank.tagger.surprise import Surprises

_SITES_AT_ONCE = 2000
_ALMOST_CERTAIN = 0.999
_BLAS = ThreadpoolController()  # our products are small: more threads than one would only wait for one another


class SiteRanking:
    def __init__(self, level: Level, views: Surprises, rules: RuleSet, priors: Priors | None) -> None:
        self._priors, self._table = priors or shipped_priors(), level.table
        self._evidence = Evidence(level.table, views)
        self._gaps = find_gaps(self._evidence)
        self._guesser = Guesser(self._evidence, rules, level.scope)

    def hear(self, opinions: Sequence[Opinion]) -> None:
        """Weigh all the evidence anew, with these opinions. `learn` must follow."""
        self._sites = Sites(self._evidence, with_claimed_gaps(self._gaps, self._table, opinions))
        self._phrases = self._table.exact_phrases.keys(self._sites.stretches.start, self._sites.stretches.end)
        with _BLAS.limit(limits=1):
            self._errors = ErrorModel(self._sites, self._priors, [votes_of(self._sites, one) for one in opinions])

    def learn(self, reviewed: Reviewed, refusals: Sequence[tuple[int, Span]]) -> None:
        """`refusals` are places whose words reviewers do not want as a mention, there or elsewhere."""
        sites, table, self._sentence_count = self._sites, self._table, len(reviewed.whole)
        outcomes = sorted(reviewed.outcomes.items())
        self._final = Labelling(table.stretches((number, outcome.spans) for number, outcome in outcomes), table.size)
        is_judged, judged = np.zeros(len(sites), bool), table.stretches(reviewed.judged.items())
        is_judged[sites.stretches.overlapping(judged.start, judged.end)[1]] = True
        with _BLAS.limit(limits=1):
            self._errors.learn(is_judged | reviewed.whole[sites.sentence], self._final)
        self._hazard = np.where(is_judged, 0, self._errors.hazard)
        if refusals:
            refused = table.stretches((number, [span]) for number, span in refusals)
            is_refused = np.isin(self._phrases, table.exact_phrases.keys(refused.start, refused.end))
            self._hazard[is_refused & sites.is_gap] *= ERRORS.share_after_refusal
        self._doubt = -np.expm1(-self._hazard)
        self._wrong = np.flatnonzero(self._errors.is_wrong)
        self._guesser.learn(reviewed, self._final, sites.stretches.take(self._wrong))
        self._fixes: FixModel | None = None  # made when a fix is first asked for

    def scores(self) -> Probabilities:
        """Each sentence's probability of being wrong."""
        lengths = np.diff(self._table.starts[: self._sentence_count + 1])
        hazard = np.bincount(self._sites.sentence, self._hazard**ERRORS.pooling, len(lengths)) ** (1 / ERRORS.pooling)
        scores: Probabilities = -np.expm1(-hazard - ERRORS.hazard_per_token * lengths)
        return scores

    def doubts(self, places: Sequence[tuple[int, Span]]) -> Probabilities:
        """For each place in a numbered sentence, the probability that the likeliest site there is wrong."""
        start, end, _ = self._table.stretches((number, [span]) for number, span in places)
        place, site = self._sites.stretches.overlapping(start, end)
        doubts = np.zeros(len(places))
        np.maximum.at(doubts, place, self._doubt[site])
        return doubts

    def offers(self, numbers: Iterable[int], scores: Probabilities) -> list[Offer]:
        """The fixes of these sentences that have a chance of being shown, given all sentences' `scores`."""
        sentence = self._sites.sentence
        rows = np.flatnonzero(np.isin(sentence, list(numbers)))
        rows = rows[self._doubt[rows] > least_chances(scores[sentence[rows]])]
        rows = np.sort(rows[greatest_in_groups(self._doubt[rows], sentence[rows], FIXES.most_sites)])
        cuts = np.unique(np.searchsorted(sentence[rows], sentence[rows[_SITES_AT_ONCE::_SITES_AT_ONCE]]))
        with _BLAS.limit(limits=1):
            return [offer for part in np.split(rows, cuts) if len(part) for offer in self._offers(part, scores)]

    def _offers(self, rows: Rows, scores: Probabilities) -> Iterator[Offer]:
        if self._fixes is None:
            self._fixes = FixModel(self._sites, self._priors, self._wrong, self._final)
        least = least_chances(scores[self._sites.sentence[rows]])
        alternatives, shares = self._fixes.weigh(rows, minor=self._doubt[rows] * FIXES.unusual_share < least)
        doubts, sentence = self._doubt[alternatives.site], self._sites.sentence[alternatives.site]
        chances = doubts * shares
        # Neighbouring sites may propose the same span: their chances add up, and the surest speaks for it.
        _, span = np.unique(mix(*alternatives.stretches), return_inverse=True)
        kept = greatest_in_groups(chances, span, 1)
        chances = -np.expm1(np.bincount(span, np.log1p(-np.minimum(chances, _ALMOST_CERTAIN))))[span]
        kept = kept[chances[kept] >= least[alternatives.owner[kept]]]
        kept = kept[greatest_in_groups(chances[kept], sentence[kept], FIXES.most_guesses)]
        sites, guesses = alternatives.replaced.take(kept), alternatives.stretches.take(kept)
        return self._guesser.offers(sites, guesses, chances[kept], doubts[kept])
