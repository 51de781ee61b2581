"""How often an opinion's version of a place is the very fix."""

from collections import Counter
from collections.abc import Iterable

from spanmend.corpus.edits import Edit
from spanmend.detect.finding import Finding
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import OPINIONS


class Exactness:
    """Counted for each set of opinions that agree, where they have disputed a place that was wrong."""

    def __init__(self, disagreements: Iterable[Finding], reviewed: Reviewed) -> None:
        self._changed: Counter[tuple[str, ...]] = Counter()
        self._exact: Counter[tuple[str, ...]] = Counter()
        for finding in disagreements:
            if finding.sentence in reviewed.changes and reviewed.is_changed(finding.sentence, finding.place):
                self._changed[finding.backers] += 1
                self._exact[finding.backers] += reviewed.is_made(finding.sentence, finding.fix or Edit())

    def of(self, backers: tuple[str, ...]) -> float:
        assumed = 1 - (1 - OPINIONS.assumed_exactness) ** len(backers)
        return (self._exact[backers] + OPINIONS.assumed_fixes * assumed) / (
            self._changed[backers] + OPINIONS.assumed_fixes
        )
