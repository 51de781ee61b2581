"""How far reviewers agree, over the tasks that more than one of them answered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.review.record.records import WHOLE_SENTENCE_KINDS
from spanmend.review.resolve.ballots import Ballot


class Agreement(NamedTuple):
    span_f1: float | None
    """From 0 to 100, pooled over every pair of answers to one sentence task."""
    alpha: float | None
    """Krippendorff's alpha on the answers' results. None where all were alike, which leaves it undefined."""
    items: int
    """Sentences, and rows of groups, with several answers."""


def measure_agreement(ballots: Iterable[Ballot]) -> Agreement | None:
    shared = total = 0
    units: list[Counter[str]] = []
    for ballot in ballots:
        task, votes = ballot.task, ballot.votes
        # Another project's answers are recorded only where they agree, which would flatter the figures.
        if len(votes) < 2 or task.kind == "list" or task.blind:
            continue
        for row in range((task.sampled or len(task.items)) if task.kind == "group" else 1):
            units.append(_categories([vote.edit_on(row) for vote in votes], task.items[row].fix))
        if task.kind in WHOLE_SENTENCE_KINDS:
            results = [set(vote.edit_on(0).apply(task.items[0].shown)) for vote in votes]
            for first, second in combinations(results, 2):
                shared += 2 * len(first & second)
                total += len(first) + len(second)
    return Agreement(100 * shared / total if total else None, _alpha(units), len(units)) if units else None


def _categories(edits: Sequence[Edit], fix: Edit | None) -> Counter[str]:
    """How many answers to one item came to each result. Equal results are one category, whichever key led to them."""
    names = {fix: "the fix", Edit(): "unchanged"}
    others = [edit for edit, _ in Counter(edits).most_common() if edit not in names]
    names |= {edit: f"other result {rank}" for rank, edit in enumerate(others)}
    return Counter(names[edit] for edit in edits)


def _alpha(units: list[Counter[str]]) -> float | None:
    import krippendorff

    categories = sorted({category for unit in units for category in unit})
    if len(categories) < 2:
        return None
    counts = [[unit[category] for category in categories] for unit in units]
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
