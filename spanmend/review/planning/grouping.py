"""Which findings are cheaper to decide together than one sentence at a time."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from spanmend.corpus.model import Corpus
from spanmend.detect.finding import Finding

GROUP_SIZE = 30
SMALLEST_GROUP = 3
# A sentence task finds at most one wrong sentence, and also shows what the detectors missed. A group has to beat that.
LEAST_YIELD = 2.0
LEAST_CONFIDENCE = 0.4
SAMPLE_SIZE = 20


class Group(NamedTuple):
    title: str
    findings: list[Finding]

    @property
    def expected_fixes(self) -> float:
        return sum(finding.confidence for finding in self.findings)


def form_groups(corpus: Corpus, findings: Iterable[Finding]) -> list[Group]:
    """The screens that are worth showing, the most fruitful first. Other findings go sentence by sentence."""
    by_pattern = defaultdict(list)
    for finding in findings:
        if finding.pattern and finding.fix:
            by_pattern[finding.pattern].append(finding)

    def words(finding: Finding) -> tuple[str, ...]:
        return corpus.sentences[finding.sentence].tokens[finding.start : finding.end]

    groups = []
    for title, members in by_pattern.items():
        if len(members) < SMALLEST_GROUP:
            continue
        # Equal mentions end up next to each other, where the odd one out is easiest to see.
        members.sort(key=lambda finding: (-round(finding.confidence, 1), words(finding), finding.sentence))
        for start in range(0, len(members), GROUP_SIZE):
            screen = members[start : start + GROUP_SIZE]
            group = Group(title, screen)
            if len(screen) >= SMALLEST_GROUP and group.expected_fixes >= max(
                LEAST_YIELD, LEAST_CONFIDENCE * len(screen)
            ):
                groups.append(group)
    return sorted(groups, key=lambda group: -group.expected_fixes)


def doubtful_first(corpus: Corpus, group: Group) -> list[Finding]:
    """Among equally confident fixes, one is more doubtful the less often its result is a mention elsewhere."""

    def belief(finding: Finding) -> tuple[float, int]:
        sentence, added = corpus.sentences[finding.sentence], finding.fix.added if finding.fix else ()
        return round(finding.confidence, 1), sum(
            corpus.mention_counts[sentence.words(span), span.type] for span in added
        )

    return sorted(group.findings, key=belief)


def sample_first(corpus: Corpus, group: Group) -> list[Finding]:
    """A whole rule's findings, led by a sample: half of it the most doubtful ones, and half drawn from the others."""
    findings = doubtful_first(corpus, group)
    doubtful, others = findings[: SAMPLE_SIZE // 2], findings[SAMPLE_SIZE // 2 :]
    Random(group.title).shuffle(others)
    return doubtful + others
