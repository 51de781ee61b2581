"""The review queue: one order over all the evidence, which learns from every verdict."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.detect.finding import Finding
from spanmend.detect.options import DetectOptions
from spanmend.progress import Progress, silent
from spanmend.rank.arrays import Array
from spanmend.rank.beliefs import Beliefs
from spanmend.rank.candidate import Candidate, Outcome
from spanmend.rank.corrections import Corrections
from spanmend.rank.options import RankOptions
from spanmend.rank.reasons import LEARNED, UNFLAGGED
from spanmend.rank.scanning import Scan
from spanmend.rank.settled import Settled
from spanmend.rank.suggestion import Offer, suggest

if TYPE_CHECKING:
    from spanmend.rank.learner import Learner

FLAGGED_SCORE = 0.2
"""The model flags a sentence from this probability on. Rules and chosen detectors flag whatever they find."""
_UNEXAMINED_SCORE = 0.001


class ReviewQueue:
    """Hands out the sentences that are most likely wrong, given what reviewers have settled so far."""

    scores: Array
    """Each sentence's present probability of being wrong; 0 once it is wholly settled."""
    flagged: Array
    """Whether each sentence is open and suspicious enough to be listed."""

    def __init__(self, scan: Scan, learner: "Learner | None") -> None:
        self.corpus, self._scan, self._learner = scan.corpus, scan, learner
        self._beliefs = Beliefs(scan.findings, len(scan.corpus.sentences), scan.advisory)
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
    ) -> "ReviewQueue":
        """Gather the evidence, or take it from the `cache` folder. `reading` applies to reference files."""
        scan = Scan(corpus, detecting, ranking, reading, cache, progress)
        if scan.surprises is None:
            return cls(scan, None)
        # Numba takes a moment to start, which the detectors alone should not wait for.
        from spanmend.rank.evidence import Evidence
        from spanmend.rank.learner import Learner, Weights
        from spanmend.rank.sites import Sites

        progress("Weighing the evidence", 0)
        sites = Sites(Evidence(scan.table, *scan.surprises))
        progress("Weighing the evidence", 0.4)
        return cls(scan, Learner(sites, Weights.load()))

    def learn(self, outcomes: Mapping[int, Outcome]) -> None:
        """Take in all that is settled so far, in the order of review, in place of what was told before."""
        self._settled = settled = Settled(self.corpus.sentences, outcomes)
        self._beliefs.learn(settled)
        found = self._beliefs.scores()
        self._corrections = None
        if self._learner or (self._scan.learns_corrections and settled.changes):
            self._corrections = Corrections(self._scan.table, settled)
        if self._learner and self._corrections:
            self._learner.learn(settled, self._corrections)
            modelled = self._learner.scores()
        else:
            modelled = np.full(len(found), _UNEXAMINED_SCORE)
            if self._corrections:
                unseen = ~self._corrections.is_seen
                np.maximum.at(modelled, self._corrections.sentence[unseen], self._corrections.confidence[unseen])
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
        if self._corrections and self._scan.learns_corrections:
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
        for finding, unchanged in self._learner.findings(numbers) if self._learner else ():
            guesses[finding.sentence].append(Offer(finding, unchanged))
        return [self._candidate(number, guesses[number]) for number in numbers]

    def _candidate(self, number: int, offers: list[Offer]) -> Candidate:
        score, advice = float(self.scores[number]), []
        guesses = [offer.finding for offer in offers]
        detected = []
        for finding, sunk in self._beliefs.in_sentence(number):
            if finding.detector in self._scan.advisory:
                advice.append(finding)
            else:
                detected.append(finding)
                offers.append(Offer(finding, 1 - finding.confidence, firm=not sunk))
        if self._corrections and self._scan.learns_corrections:
            offers += (
                Offer(f, 1 - f.confidence, firm=True) for f, usual in self._corrections.in_sentence(number) if usual
            )
        chosen, suggested = suggest(self._settled.spans(number), offers)
        findings = [*chosen, *(finding for finding in detected if finding not in chosen)]
        findings = findings or [guess._replace(fix=None) for guess in guesses[:1]]
        places = [Span(finding.start, finding.end, "") for finding in findings]
        reasons = {finding.reason for finding in findings}
        findings += (
            finding
            for finding in advice
            if finding.reason not in reasons and any(map(Span(finding.start, finding.end, "").overlaps, places))
        )
        length = len(self.corpus.sentences[number].tokens)
        nothing = Finding(number, 0, length, UNFLAGGED, "Nothing in particular looks wrong here", None, round(score, 3))
        return Candidate(number, score, tuple(findings or [nothing]), suggested)
