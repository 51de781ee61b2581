"""What a reviewer has corrected, offered wherever the same words are labelled in the same way."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Keys, Positions, find, mix, ranges
from spanmend.corpus.table.stretches import NO_TYPE, Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.text.display import phrase
from spanmend.detect.finding import Finding
from spanmend.detect.selection import LEARNED
from spanmend.rank.fixes.reasons import spell
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import DETECTORS


class Corrections:
    """A case is a phrase with its original labels. `places` are all those where a corrected case stands."""

    def __init__(self, table: TokenTable, reviewed: Reviewed) -> None:
        self.table, self.reviewed = table, reviewed
        edits = [(number, edit, edit.extent) for number, parts in reviewed.changes.items() for edit in parts]
        made = table.stretches((number, (extent,)) for number, _, extent in edits)
        cases, case_of_edit = np.unique(self._case_keys(made.start, made.end), return_inverse=True)
        fixes: dict[int, Counter[Edit]] = defaultdict(Counter)
        for case, (_, edit, extent) in zip(case_of_edit.tolist()[::-1], edits[::-1], strict=True):
            fixes[case][edit.shifted(-extent.start)] += 1  # latest first, which then wins a tie
        usual = [fixes[case].most_common(1)[0] for case in range(len(cases))]
        self._fixes = [fix for fix, _ in usual]
        self._titles: dict[int, str] = {}
        self._examples = {
            case: (number, extent) for case, (number, _, extent) in zip(case_of_edit.tolist(), edits, strict=True)
        }

        start, end, _ = table.phrases.occurrences(made.start, made.end)
        case = find(cases, self._case_keys(start, end))
        rows = np.flatnonzero((case >= 0) & (start < table.starts[len(reviewed.whole)]))
        rows = rows[np.argsort(start[rows], kind="stable")]
        self.places, self.case = Stretches(start[rows], end[rows], np.full(len(rows), NO_TYPE)), case[rows]
        self.sentence = table.sentence_of[self.places.start]
        self.is_made = find(np.unique(mix(made.start, made.end)), mix(self.places.start, self.places.end)) >= 0
        self.is_seen = reviewed.whole[self.sentence] | self.is_made
        for row in np.flatnonzero(np.isin(self.sentence, list(reviewed.judged)) & ~self.is_seen).tolist():
            self.is_seen[row] = not reviewed.allows(int(self.sentence[row]), self.fix(row))
        self.made = np.array([times for _, times in usual], np.int64)[self.case]
        """How often each place's fix was made."""
        self.seen = np.bincount(self.case, self.is_seen, len(cases)).astype(np.int64)[self.case]
        doubt = DETECTORS.correction_doubt + DETECTORS.correction_doubt_by_places * np.log(
            np.bincount(self.case)[self.case]
        )
        self.confidence = self.made / (self.seen + doubt)

    def fix(self, row: int) -> Edit:
        return self._fixes[int(self.case[row])].shifted(
            int(self.places.start[row] - self.table.starts[self.sentence[row]])
        )

    def in_sentence(self, number: int) -> Iterator[Finding]:
        """The corrections that fit there, and that reviewers have made more often than not."""
        for row in range(*self.sentence.searchsorted(np.array([number, number + 1], np.int32))):
            is_usual = not self.is_seen[row] and 2 * self.made[row] > self.seen[row]
            if is_usual and self.reviewed.allows(number, self.fix(row)):
                yield self._finding(row)

    def proposals(self) -> Iterator[Finding]:
        findings = map(self._finding, np.flatnonzero(~self.is_seen).tolist())
        return (finding for finding in findings if finding.fix and self.reviewed.allows(finding.sentence, finding.fix))

    def _finding(self, row: int) -> Finding:
        number, fix, case = int(self.sentence[row]), self.fix(row), int(self.case[row])
        start, end, _ = fix.extent
        if case not in self._titles:
            example, extent = self._examples[case]  # one spelling, so that all its places share the title
            words = self.table.sentences[example].tokens[extent.start : extent.end]
            before, after = (spell(words, Span(0, len(words), ""), spans) for spans in self._fixes[case])
            self._titles[case] = f"“{phrase(words)}”: {before} → {after}"
        title, made, seen = self._titles[case], self.made[row], self.seen[row]
        times = "another place" if seen == 1 else f"{made:,} of {seen:,} other places"
        reason = f"Corrected like this in {times}: {title}"
        confidence = round(float(self.confidence[row]), 3)
        return Finding(number, start, end, LEARNED, reason, fix, confidence, "inconsistent", title)

    def _case_keys(self, start: Positions, end: Positions) -> Keys:
        """The same for stretches with the same words and labels, and different if a mention runs on past the end."""
        table = self.table
        owner, inside = ranges(start, end)
        labels = np.zeros(len(start), np.uint64)
        np.add.at(labels, owner, mix(inside - start[owner], table.labels[inside]))
        runs_on = table.continues[end]
        return mix(table.phrases.keys(start, end), labels, runs_on)
