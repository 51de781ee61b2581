"""How far each detector's findings are believed: a rule that reviewers keep rejecting sinks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

import numpy as np

from spanmend.corpus.table.arrays import LogOdds, Probabilities, Rows, logit, ranges, sigmoid
from spanmend.detect.finding import BELIEVED, Finding, Section
from spanmend.rank.models.logistic import fit_logistic
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import DETECTORS

_FLOOR, _ALMOST_CERTAIN = 1e-4, 0.999
_CHANGED_OTHERWISE = 0.5


class DetectorPrecision:
    """The findings, by sentence, with their present confidence. Those of `advisory` detectors rank nothing."""

    def __init__(self, findings: Sequence[Finding], sentence_count: int, advisory: Collection[str]) -> None:
        self.findings = findings = sorted(findings, key=lambda finding: finding.sentence)
        self._sentence = np.array([finding.sentence for finding in findings], np.int64)
        self._starts = np.searchsorted(self._sentence, np.arange(sentence_count + 1))
        self._prior = logit(np.array([finding.confidence for finding in findings]), _FLOOR)
        self._ranks = np.array([finding.detector not in advisory for finding in findings], bool)
        self._has_fix = np.array([finding.fix is not None for finding in findings], bool)
        self._proposed = [row for row, finding in enumerate(findings) if finding.pattern or finding.section]
        self._sections = [(row, section) for row in self._proposed if (section := findings[row].section)]
        names: dict[object, int] = defaultdict(count().__next__)
        self._detector = np.array([names[finding.detector] for finding in findings], np.int64)
        self._pattern = np.array([names[finding.detector, _pattern_of(finding)] for finding in findings], np.int64)

    def learn(self, reviewed: Reviewed) -> None:
        self._reviewed = reviewed
        self._open = ~reviewed.whole[self._sentence]
        numbers = np.array(sorted(reviewed.outcomes), np.int64)
        _, rows = ranges(self._starts[numbers], self._starts[numbers + 1])
        answers = {}
        for row in rows[(self._ranks | self._has_fix)[rows]].tolist():
            self._open[row] &= self._stands(self.findings[row])
            if (answer := self._answer(self.findings[row])) is not None:
                answers[row] = answer
        self.confidence = sigmoid(self._prior + self._shifts(np.array(list(answers), np.int64), list(answers.values())))

    def scores(self) -> Probabilities:
        """Each sentence's probability of being wrong, by its findings alone. Its likeliest one counts most."""
        rows = np.flatnonzero(self._open & self._ranks)
        hazard, size = -np.log1p(-np.minimum(self.confidence[rows], _ALMOST_CERTAIN)), len(self._starts) - 1
        greatest = np.zeros(size)
        np.maximum.at(greatest, self._sentence[rows], hazard)
        scores: Probabilities = -np.expm1(-(greatest + np.bincount(self._sentence[rows], hazard, size)) / 2)
        return scores

    def in_sentence(self, number: int) -> Iterator[tuple[Finding, bool]]:
        """The findings that still stand there, a section's part too, each with whether verdicts have sunk it."""
        for row in range(self._starts[number], self._starts[number + 1]):
            finding = self.findings[row]
            if self._stands(finding) and not (finding.section and finding.section.fixes.get(number)):
                yield self._updated(row), self.confidence[row] < min(BELIEVED, finding.confidence / 2)
        for row, section in self._sections:
            if (fix := section.fixes.get(number)) and self._reviewed.allows(number, fix):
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
        reviewed = self._reviewed
        if not section.fixes:
            return not reviewed.whole[section.first : section.last + 1].all()
        return any(fix and not reviewed.whole[n] and reviewed.allows(n, fix) for n, fix in section.fixes.items())

    def _stands(self, finding: Finding) -> bool:
        if finding.sentence not in self._reviewed.outcomes:
            return True
        if finding.section and finding.section.fixes:
            return self._is_open(finding.section) and not self._reviewed.judged.get(finding.sentence)
        if finding.fix is not None:
            if not self._reviewed.allows(finding.sentence, finding.fix):
                return False
            if finding.pattern or not finding.fix:
                return True
        return not self._reviewed.is_judged(finding.sentence, finding.place)

    def _answer(self, finding: Finding) -> float | None:
        """1 where reviewers did as it says, 0 where they left its place alone, and None where they have not said."""
        reviewed, number, fix = self._reviewed, finding.sentence, finding.fix
        if finding.section or (fix is not None and not fix):
            return None  # a malformed tag is a fact, and one sentence says little about a section
        if fix and reviewed.is_made(number, fix):
            return 1
        if fix and reviewed.is_rejected(number, fix):
            return 0
        if reviewed.is_changed(number, finding.place):
            return _CHANGED_OTHERWISE if fix else 1
        return 0 if reviewed.whole[number] else None

    def _shifts(self, rows: Rows, answers: Sequence[float]) -> LogOdds:
        """How much each finding's log-odds move, as its detector's effect plus its pattern's."""
        effects = np.zeros(self._pattern.max(initial=0) + 1)
        if len(rows):
            from scipy.sparse import csr_array

            met, columns = np.unique(np.stack([self._detector[rows], self._pattern[rows]], axis=1), return_inverse=True)
            features = csr_array((np.ones(columns.size), columns.ravel(), np.arange(0, columns.size + 1, 2)))
            spreads = np.where(np.isin(met, self._detector[rows]), DETECTORS.detector_spread, DETECTORS.pattern_spread)
            effects[met] = fit_logistic(features, self._prior[rows], np.array(answers), spreads)
        return effects[self._detector] + effects[self._pattern]


def _pattern_of(finding: Finding) -> object:
    """Findings of one detector that share this are believed alike."""
    if finding.backers and finding.fix:
        return finding.backers, *(tuple(span.type for span in spans) for spans in finding.fix)
    return finding.pattern
