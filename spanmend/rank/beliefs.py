"""How far each detector's findings are believed: a rule that reviewers keep rejecting sinks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

import numpy as np

from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding, Section
from spanmend.rank.arrays import Array, logit, ranges, sigmoid
from spanmend.rank.settled import Settled

_DETECTOR_SPREAD, _PATTERN_SPREAD = 1.2, 1.5


class Beliefs:
    """The findings, by sentence, with their present confidence. Those of `advisory` detectors rank nothing."""

    def __init__(self, findings: Sequence[Finding], sentence_count: int, advisory: Collection[str]) -> None:
        self.findings = findings = sorted(findings, key=lambda finding: finding.sentence)
        self._sentence = np.array([finding.sentence for finding in findings], np.int64)
        self._starts = np.searchsorted(self._sentence, np.arange(sentence_count + 1))
        self._prior = logit(np.array([finding.confidence for finding in findings]), 1e-4)
        self._ranks = np.array([finding.detector not in advisory for finding in findings], bool)
        self._has_fix = np.array([finding.fix is not None for finding in findings], bool)
        self._proposed = [row for row, finding in enumerate(findings) if finding.pattern or finding.section]
        self._sections = [(row, section) for row in self._proposed if (section := findings[row].section)]
        names: dict[object, int] = defaultdict(count().__next__)
        self._detector = np.array([names[finding.detector] for finding in findings], np.int64)
        self._pattern = np.array(
            [names[finding.detector, finding.pattern or finding.witness] for finding in findings], np.int64
        )

    def learn(self, settled: Settled) -> None:
        self._settled = settled
        self._open = ~settled.whole[self._sentence]
        numbers = np.array(sorted(settled.outcomes), np.int64)
        _, rows = ranges(self._starts[numbers], self._starts[numbers + 1])
        answers = {}
        for row in rows[(self._ranks | self._has_fix)[rows]].tolist():
            self._open[row] &= self._stands(self.findings[row])
            if (answer := self._answer(self.findings[row])) is not None:
                answers[row] = answer
        self.confidence = sigmoid(self._prior + self._shifts(np.array(list(answers), np.int64), list(answers.values())))

    def scores(self) -> Array:
        """Each sentence's probability of being wrong, by its findings alone. Its likeliest one counts most."""
        rows = np.flatnonzero(self._open & self._ranks)
        hazard, size = -np.log1p(-np.minimum(self.confidence[rows], 0.999)), len(self._starts) - 1
        greatest = np.zeros(size)
        np.maximum.at(greatest, self._sentence[rows], hazard)
        scores: Array = -np.expm1(-(greatest + np.bincount(self._sentence[rows], hazard, size)) / 2)
        return scores

    def in_sentence(self, number: int) -> Iterator[tuple[Finding, bool]]:
        """The findings that still stand there, a section's part too, each with whether verdicts have sunk it."""
        for row in range(self._starts[number], self._starts[number + 1]):
            finding = self.findings[row]
            if self._stands(finding) and not (finding.section and finding.section.fixes.get(number)):
                yield self._updated(row), self.confidence[row] < min(0.5, finding.confidence / 2)
        for row, section in self._sections:
            if (fix := section.fixes.get(number)) and self._settled.allows(number, fix):
                start, end, _ = fix.extent
                yield self._updated(row)._replace(sentence=number, start=start, end=end, fix=fix, section=None), False

    def proposals(self) -> Iterator[Finding]:
        for row in self._proposed:
            finding = self.findings[row]
            if self._is_open(finding.section) if finding.section else self._open[row] and finding.fix:
                yield self._updated(row)

    def _updated(self, row: int) -> Finding:
        return self.findings[row]._replace(confidence=round(float(self.confidence[row]), 3))

    def _is_open(self, section: Section) -> bool:
        settled = self._settled
        if not section.fixes:
            return not settled.whole[section.first : section.last + 1].all()
        return any(fix and not settled.whole[n] and settled.allows(n, fix) for n, fix in section.fixes.items())

    def _stands(self, finding: Finding) -> bool:
        if finding.sentence not in self._settled.outcomes:
            return True
        if finding.section and finding.section.fixes:
            return self._is_open(finding.section) and not self._settled.judged.get(finding.sentence)
        if finding.fix is not None:
            if not self._settled.allows(finding.sentence, finding.fix):
                return False
            if finding.pattern or not finding.fix:
                return True
        return not self._settled.is_judged(finding.sentence, Span(finding.start, finding.end, ""))

    def _answer(self, finding: Finding) -> float | None:
        """1 where reviewers did as it says, 0 where they left its place alone, and None where they have not said."""
        settled, number, fix = self._settled, finding.sentence, finding.fix
        if finding.section or (fix is not None and not fix):
            return None  # a malformed tag is a fact, and one sentence says little about a section
        if fix and settled.is_made(number, fix):
            return 1
        if fix and settled.is_rejected(number, fix):
            return 0
        if settled.is_changed(number, Span(finding.start, finding.end, "")):
            return 0.5 if fix else 1
        return 0 if settled.whole[number] else None

    def _shifts(self, rows: Array, answers: Sequence[float]) -> Array:
        """How much each finding's log-odds move, as its detector's effect plus its pattern's."""
        effects = np.zeros(self._pattern.max(initial=0) + 1)
        detector, pattern, given = self._detector[rows], self._pattern[rows], np.array(answers)
        for _ in range(15 if len(rows) else 0):
            for groups, spread in ((detector, _DETECTOR_SPREAD), (pattern, _PATTERN_SPREAD)):
                chance = sigmoid(self._prior[rows] + effects[detector] + effects[pattern])
                met, group = np.unique(groups, return_inverse=True)
                slope = np.bincount(group, given - chance) - effects[met] / spread**2
                effects[met] += np.clip(slope / (np.bincount(group, chance * (1 - chance)) + spread**-2), -1, 1)
        shifts: Array = effects[self._detector] + effects[self._pattern]
        return shifts
