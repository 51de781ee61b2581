"""The review queue: one order over all the evidence, which learns from every verdict."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.table.arrays import Mask, Probabilities
from spanmend.detect.finding import BELIEVED, Finding
from spanmend.detect.options import DetectOptions
from spanmend.detect.selection import DISAGREES, LEARNED, MENTION_LISTS, TAGGER, VARIATION
from spanmend.opinions.disagreements import find_disagreements
from spanmend.opinions.source import Briefing
from spanmend.progress import Progress, silent
from spanmend.rank.candidate import Candidate, Outcome
from spanmend.rank.fixes.disputes import with_disputes
from spanmend.rank.fixes.offering import Offer, options, pool, second_reason, suggest
from spanmend.rank.fixes.vetoes import Vetoes
from spanmend.rank.level_ranking import LevelRanking
from spanmend.rank.models.detector_precision import DetectorPrecision
from spanmend.rank.models.exactness import Exactness
from spanmend.rank.models.option_calibration import OptionCalibration
from spanmend.rank.options import RankOptions
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.scanning import Scan
from spanmend.rank.settings import DETECTORS, QUEUE

if TYPE_CHECKING:
    from spanmend.rank.models.prior import Priors

UNFLAGGED = "unflagged"
_MECHANICAL = ("malformed", "misaligned")  # their fixes are facts, which no guess should muddy


class ReviewQueue:
    """Hands out the sentences that are most likely wrong, given what reviewers have settled so far."""

    scores: Probabilities
    """Each sentence's present probability of being wrong; 0 once it is wholly settled."""
    flagged: Mask
    """Whether each sentence is open and suspicious enough to be listed."""

    def __init__(self, scan: Scan, priors: Priors | None = None, progress: Progress = silent) -> None:
        """It has the opinions that are at hand. `consult` or `panel.start` sets the slow sources to work."""
        self.corpus, self.panel, self.guidelines, self._scan = scan.corpus, scan.panel, scan.guidelines, scan
        self._has_tagger = scan.views[0] is not None
        progress("Weighing the evidence", 0)
        self._levels = [LevelRanking(scan, *one, priors) for one in zip(scan.levels, scan.views, strict=True)]
        self._vetoes = Vetoes(scan)
        self._is_wanted: Mask = np.ones(len(self.corpus.sentences), bool)
        self._hear({})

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
        """Gather all the evidence, or take it from the `cache` folder. `reading` applies to reference files."""
        queue = cls(Scan(corpus, detecting, ranking, reading, cache, progress), progress=progress)
        queue.consult(progress)
        return queue

    def consult(self, progress: Progress = silent) -> None:
        """Wait for the slow sources of opinions, which take the best-ranked sentences first."""
        if not all(member.is_through for member in self.panel.members):
            self.panel.consult(self.briefing(), progress)
            self.take_in_opinions()

    def briefing(self) -> Briefing:
        """What a slow source needs to know. Another thread may ask."""
        reviewed, ranked = self._reviewed, np.argsort(-self.scores, kind="stable")
        return Briefing(
            ranked[(self._is_wanted & ~reviewed.whole)[ranked]],
            {number: reviewed.spans(number) for number in reviewed.changes},
        )

    def take_in_opinions(self) -> bool:
        """Rank anew if slow sources have said more meanwhile, and say whether they have."""
        if has_more := self.panel.gather():
            self._hear(self._reviewed.outcomes)
        return has_more

    def _hear(self, outcomes: Mapping[int, Outcome]) -> None:
        scan, opinions = self._scan, self.panel.opinions
        self._disagreements = [
            one
            for one in find_disagreements(self.corpus, opinions)
            if not scan.rules.forbids(self.corpus.sentences[one.sentence], one.fix or Edit())
        ]
        # The model weighs disagreements itself. They still flag a sentence if asked for, or if they are a person's.
        people = {opinion.name for opinion in opinions if opinion.is_annotator}
        is_asked = scan.detecting.names(DISAGREES)
        self._disputed = [one.sentence for one in self._disagreements if is_asked or not people.isdisjoint(one.backers)]
        self._advisory = scan.advisory | {DISAGREES} if self._has_tagger else scan.advisory
        self._precision = DetectorPrecision(
            [*scan.findings, *self._disagreements], len(self.corpus.sentences), self._advisory
        )
        for level in self._levels:
            level.hear(opinions)
        self.learn(outcomes)

    def learn(self, outcomes: Mapping[int, Outcome]) -> None:
        """Take in all that is settled so far, in the order of review, in place of what was told before."""
        self._reviewed = reviewed = Reviewed(self.corpus.sentences, outcomes, nests=self.corpus.nests)
        self._precision.learn(reviewed)
        self._vetoes.learn(reviewed)
        self._calibration, self._exactness = OptionCalibration(reviewed), Exactness(self._disagreements, reviewed)
        found = self._precision.scores()
        by_level = [level.learn(reviewed, self._vetoes.refusals) for level in self._levels]
        modelled = reduce(lambda one, other: 1 - (1 - one) * (1 - other), by_level)
        self.scores = np.where(reviewed.whole, 0, 1 - (1 - found) * (1 - modelled))
        flagged = (found > 0) | (modelled >= QUEUE.flagged_score)
        flagged[self._disputed] = True
        self.flagged = flagged & self._is_wanted & ~reviewed.whole

    def leave_out(self, numbers: Collection[int]) -> None:
        """These sentences only give evidence: they are not flagged or handed out, and no slow source reads them."""
        self._is_wanted[list(numbers)] = False
        self.flagged &= self._is_wanted

    def best(self, limit: int | None, exclude: Collection[int] = (), *, flagged_only: bool = False) -> list[Candidate]:
        """The sentences to read next, best first. None of them is wholly reviewed."""
        eligible = self.flagged.copy() if flagged_only else self._is_wanted & ~self._reviewed.whole
        eligible[[number for number in exclude if number < len(eligible)]] = False
        numbers = np.flatnonzero(eligible)
        return self._candidates(numbers[np.argsort(-self.scores[numbers], kind="stable")][:limit].tolist())

    def candidate(self, number: int) -> Candidate:
        return self._candidates([number])[0]

    def proposals(self) -> list[Finding]:
        """The open findings that can be decided in groups or as sections, at most one for a place."""
        findings = [*self._precision.proposals(), *(one for level in self._levels for one in level.proposals())]
        findings = [finding for finding in findings if not self._is_vetoed(finding)]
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

    def _is_vetoed(self, finding: Finding) -> bool:
        is_a_guess = finding.detector in (TAGGER, LEARNED, DISAGREES, *MENTION_LISTS)
        return is_a_guess and self._vetoes.forbid(finding)

    def _precedence(self, finding: Finding) -> int:
        """A rule that is believed makes the largest groups; then a reviewer's word counts for more than a count."""
        if finding.detector == LEARNED:
            return 1 if finding.confidence > DETECTORS.believed_correction else 2
        return 2 if finding.detector in self._advisory or finding.confidence < BELIEVED else 0

    def _candidates(self, numbers: Sequence[int]) -> list[Candidate]:
        guesses: dict[int, list[Offer]] = defaultdict(list)
        for offer in (offer for level in self._levels for offer in level.guesses(numbers, self.scores)):
            if not self._is_vetoed(offer.finding):
                guesses[offer.finding.sentence].append(offer)
        return [self._candidate(number, guesses[number]) for number in numbers]

    def _candidate(self, number: int, guesses: list[Offer]) -> Candidate:
        standing = [(one, sunk) for one, sunk in self._precision.in_sentence(number) if not self._is_vetoed(one)]
        detected = [finding for finding, _ in standing if finding.detector not in self._advisory]
        offers = [
            Offer(finding, 1 - finding.confidence, firm=not sunk and not finding.backers)
            for finding, sunk in standing
            if finding in detected
        ]
        if self._has_tagger and (disputes := [finding for finding, _ in standing if finding.backers]):
            doubts = np.max([level.doubts(disputes) for level in self._levels], axis=0)
            guesses = list(with_disputes(guesses, disputes, doubts.tolist(), self._exactness))
            detected += (guess.finding for guess in guesses if guess.finding.backers)
        if not any(finding.detector in _MECHANICAL for finding in detected):
            learned = [
                one for level in self._levels for one in level.corrections_in(number) if not self._is_vetoed(one)
            ]
            offers += [*(Offer(finding, 1 - finding.confidence, firm=True) for finding in learned), *guesses]
        spans, nests = self._reviewed.spans(number), self.corpus.nests
        offers = pool(spans, _with_contexts(offers, [finding for finding, _ in standing]), nests=nests)
        chosen, suggested = suggest(spans, offers, nests=nests)
        told = {(finding.detector, finding.fix) for finding in chosen}
        findings = [*chosen, *(finding for finding in detected if (finding.detector, finding.fix) not in told)]
        score = float(self.scores[number])
        findings = findings or [self._bare_doubt(number, score, guesses)]
        if not detected and score >= QUEUE.doubtful_score:
            findings += second_reason(findings, (finding for finding, _ in standing))
        chances = self._calibration.chances([offer.finding for offer in offers])
        return Candidate(number, score, tuple(findings), suggested, options(offers, chances, score, nests=nests))

    def _bare_doubt(self, number: int, score: float, guesses: list[Offer]) -> Finding:
        """What to say of a sentence for which there is no fix."""
        whole = number, 0, len(self.corpus.sentences[number].tokens)
        if score < QUEUE.doubtful_score:
            return Finding(*whole, UNFLAGGED, "Nothing in particular looks wrong here", None, round(score, 3))
        if guesses:
            return max(guesses, key=lambda guess: guess.odds).finding._replace(fix=None)
        detector, reason = (
            (TAGGER, "Unlike the rest of the corpus") if self._has_tagger else (LEARNED, "Like a corrected place")
        )
        return Finding(*whole, detector, f"{reason}, though no fix is known", None, round(score, 3))


def _with_contexts(offers: list[Offer], findings: Sequence[Finding]) -> list[Offer]:
    """The same words with another tag are a better reason for a guess than the tagger's word."""
    reasons = {finding.fix: finding.reason for finding in findings if finding.detector == VARIATION}
    return [
        offer._replace(finding=offer.finding._replace(reason=reasons[offer.fix]))
        if offer.fix in reasons and not offer.firm
        else offer
        for offer in offers
    ]
