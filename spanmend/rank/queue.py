"""The review queue: one order over all the evidence, which learns from every verdict."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.detect.disagreements import DISAGREES
from spanmend.detect.finding import Finding
from spanmend.detect.options import DetectOptions
from spanmend.progress import Progress, silent
from spanmend.rank.arrays import Array
from spanmend.rank.beliefs import Beliefs
from spanmend.rank.candidate import Candidate, Outcome
from spanmend.rank.corrections import Corrections
from spanmend.rank.offering import Offer, least_chances, options, pool, second_reason, suggest
from spanmend.rank.options import RankOptions
from spanmend.rank.reasons import LEARNED, TAGGER, UNFLAGGED
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.trust import Trust

if TYPE_CHECKING:
    from spanmend.rank.learner import Learner, Weights

FLAGGED_SCORE = 0.2
"""The model flags a sentence from this probability on. Rules and chosen detectors flag whatever they find."""
_MECHANICAL = ("malformed", "misaligned")  # their fixes are facts, which no guess should muddy
_DOUBTFUL_SCORE = 0.05
_UNEXAMINED_SCORE = 0.001
_CORRECTION_FLOOR = 0.4  # the model weighs corrections too, but knows nothing of places that it has no site for


class ReviewQueue:
    """Hands out the sentences that are most likely wrong, given what reviewers have settled so far."""

    scores: Array
    """Each sentence's present probability of being wrong; 0 once it is wholly settled."""
    flagged: Array
    """Whether each sentence is open and suspicious enough to be listed."""

    def __init__(self, scan: Scan, weights: Weights | None = None, progress: Progress = silent) -> None:
        self.corpus, self._scan = scan.corpus, scan
        self._beliefs = Beliefs(scan.findings, len(scan.corpus.sentences), scan.advisory)
        self._learner: Learner | None = None
        if scan.views is not None:
            from spanmend.rank import learner  # it starts Numba

            self._learner = learner.Learner(scan, weights or learner.shipped_weights(), progress)
        self.learn({})

    @classmethod
    def scan(
        cls,
        corpus: Corpus,
        detecting: DetectOptions = DetectOptions(),
        ranking: RankOptions = RankOptions(),
        *,
        reading: ReadOptions = ReadOptions(),
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> ReviewQueue:
        """Gather the evidence, or take it from the `cache` folder. `reading` applies to reference files."""
        return cls(Scan(corpus, detecting, ranking, reading, cache, progress), progress=progress)

    def learn(self, outcomes: Mapping[int, Outcome]) -> None:
        """Take in all that is settled so far, in the order of review, in place of what was told before."""
        self._settled = settled = Settled(self.corpus.sentences, outcomes)
        self._beliefs.learn(settled)
        self._trust = Trust(settled)
        found = self._beliefs.scores()
        modelled: Array = np.full(len(found), _UNEXAMINED_SCORE)
        if self._learner:
            self._learner.learn(settled)
            modelled = self._learner.scores()
        self._corrections: Corrections | None = None
        if self._scan.learns_corrections and settled.changes:
            self._corrections = corrections = Corrections(self._scan.table, settled)
            unseen = ~corrections.is_seen
            np.maximum.at(modelled, corrections.sentence[unseen], _CORRECTION_FLOOR * corrections.confidence[unseen])
        self.scores = np.where(settled.whole, 0, 1 - (1 - found) * (1 - modelled))
        self.flagged = ((found > 0) | (modelled >= FLAGGED_SCORE)) & ~settled.whole

    def best(self, limit: int | None, exclude: Collection[int] = (), *, flagged_only: bool = False) -> list[Candidate]:
        """The sentences to read next, best first. None of them is wholly settled."""
        eligible = self.flagged.copy() if flagged_only else ~self._settled.whole
        eligible[list(exclude)] = False
        numbers = np.flatnonzero(eligible)
        return self._candidates(numbers[np.argsort(-self.scores[numbers], kind="stable")][:limit].tolist())

    def candidate(self, number: int) -> Candidate:
        return self._candidates([number])[0]

    def proposals(self) -> list[Finding]:
        """The open findings that can be decided in groups or as sections, at most one for a place."""
        findings = list(self._beliefs.proposals())
        if self._corrections:
            findings += self._corrections.proposals()
        findings.sort(key=lambda finding: (finding.sentence, self._precedence(finding), -finding.confidence))
        kept: list[Finding] = []
        taken: dict[int, list[Span]] = defaultdict(list)
        for finding in findings:
            if finding.section or not finding.fix:
                kept.append(finding)
            elif not any(map(finding.fix.extent.overlaps, taken[finding.sentence])):
                taken[finding.sentence].append(finding.fix.extent)
                kept.append(finding)
        return kept

    def _precedence(self, finding: Finding) -> int:
        """A rule that is believed makes the largest groups; then a reviewer's word counts for more than a count."""
        if finding.detector == LEARNED:
            return 1 if finding.confidence > 0.3 else 2
        return 2 if finding.detector in self._scan.advisory or finding.confidence < 0.5 else 0

    def _candidates(self, numbers: Sequence[int]) -> list[Candidate]:
        guesses: dict[int, list[Offer]] = defaultdict(list)
        for offer in self._learner.offers(numbers, least_chances(self.scores)) if self._learner else ():
            guesses[offer.finding.sentence].append(offer)
        return [self._candidate(number, guesses[number]) for number in numbers]

    def _candidate(self, number: int, guesses: list[Offer]) -> Candidate:
        standing = list(self._beliefs.in_sentence(number))
        detected = [finding for finding, _ in standing if finding.detector not in self._scan.advisory]
        offers = [
            Offer(finding, 1 - finding.confidence, firm=not sunk and finding.detector != DISAGREES)
            for finding, sunk in standing
            if finding in detected
        ]
        if not any(finding.detector in _MECHANICAL for finding in detected):
            learned = self._corrections.in_sentence(number) if self._corrections else ()
            offers += [*(Offer(finding, 1 - finding.confidence, firm=True) for finding in learned), *guesses]
        spans = self._settled.spans(number)
        offers = pool(spans, offers)
        chosen, suggested = suggest(spans, offers)
        told = {(finding.detector, finding.fix) for finding in chosen}
        findings = [*chosen, *(finding for finding in detected if (finding.detector, finding.fix) not in told)]
        score = float(self.scores[number])
        findings = findings or [self._bare_doubt(number, score, guesses)]
        if not detected and score >= _DOUBTFUL_SCORE:
            findings += second_reason(findings, (finding for finding, _ in standing))
        chances = self._trust.chances([offer.finding for offer in offers]) if offers else []
        return Candidate(number, score, tuple(findings), suggested, options(offers, chances, score))

    def _bare_doubt(self, number: int, score: float, guesses: list[Offer]) -> Finding:
        """What to say of a sentence for which there is no fix."""
        whole = number, 0, len(self.corpus.sentences[number].tokens)
        if score < _DOUBTFUL_SCORE:
            return Finding(*whole, UNFLAGGED, "Nothing in particular looks wrong here", None, round(score, 3))
        if guesses:
            return max(guesses, key=lambda guess: guess.odds).finding._replace(fix=None)
        detector, reason = (
            (TAGGER, "Unlike the rest of the corpus") if self._learner else (LEARNED, "Like a corrected place")
        )
        return Finding(*whole, detector, f"{reason}, though no fix is known", None, round(score, 3))
