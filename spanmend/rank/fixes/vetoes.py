"""Fixes that are not suggested, however likely the counts make them."""

from collections import Counter, defaultdict

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.detect.selection import DISAGREES, FRAGMENTS, LEARNED
from spanmend.detect.words import Words
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.scanning import Scan
from spanmend.rank.settings import OPTIONS

type _Pair = tuple[Words, str]
"""A mention's words and its type."""


class Vetoes:
    """Counts repeat the corpus's mistakes. Own rules, mentions in pieces and reviewers' refusals show which."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._sentences = scan, scan.corpus.sentences
        self._pieces: dict[int, set[Span]] = defaultdict(set)
        for finding in scan.findings:
            if finding.detector == FRAGMENTS and finding.fix:
                self._pieces[finding.sentence].update(finding.fix.removed)
        times = Counter(self._pair(number, span) for number, spans in self._pieces.items() for span in spans)
        self._mostly_pieces = {pair for pair, count in times.items() if 2 * count > scan.corpus.mention_counts[pair]}

    def learn(self, reviewed: Reviewed) -> None:
        self._reviewed = reviewed
        refused: dict[_Pair, tuple[int, Span]] = {}
        wanted: set[_Pair] = set()
        for number, outcome in reviewed.outcomes.items():
            changes = reviewed.changes.get(number, ())
            likely = (one.fix for one in outcome.offered if one.fix and one.confidence >= OPTIONS.refused_from)
            additions = (span for fix in likely if not fix.removed for span in fix.added)
            deleted = (span for change in changes if not change.added for span in change.removed)
            for span in (*additions, *deleted):
                if not any(map(span.overlaps, outcome.spans)):
                    refused[self._pair(number, span)] = number, span
            wanted.update(self._pair(number, span) for change in changes for span in change.added)
        self._refused = refused.keys() - wanted
        self.refusals = [refused[pair] for pair in sorted(self._refused)]
        """For each pair that reviewers deleted or declined to add, and never added: one place where they did."""

    def forbid(self, finding: Finding) -> bool:
        """For a finding that rests on counts or on an opinion, and not on a rule."""
        number, fix = finding.sentence, finding.fix or Edit()
        if not fix:
            return False
        added = [self._pair(number, span) for span in fix.added]
        if not fix.removed and not self._refused.isdisjoint(added):
            return True
        is_from_a_person = finding.detector in (LEARNED, DISAGREES)
        deletes_a_piece = not fix.added and not self._pieces.get(number, set()).isdisjoint(fix.removed)
        if not is_from_a_person and (deletes_a_piece or not self._mostly_pieces.isdisjoint(added)):
            return True
        spans = self._reviewed.spans(number)
        return fix.fits(spans, nests=self._reviewed.nests) and self._scan.rules.forbids(
            self._sentences[number]._replace(spans=spans), fix
        )

    def _pair(self, number: int, span: Span) -> _Pair:
        return self._sentences[number].words(span), span.type
