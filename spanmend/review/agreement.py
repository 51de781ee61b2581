"""How far reviewers agree, over the tasks that more than one of them answered."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple, get_args

from spanmend.corpus.edits import Edit
from spanmend.review.ballots import Ballot
from spanmend.review.records import WHOLE_SENTENCE_KINDS, Choice, Verdict


class Agreement(NamedTuple):
    span_f1: float | None
    """From 0 to 100, pooled over every pair of answers to one sentence task."""
    alpha: float | None
    """Krippendorff's alpha on the verdicts. None where all were the same, which leaves it undefined."""
    items: int
    """Sentences, and rows of groups, with several answers."""


def measure_agreement(ballots: Iterable[Ballot]) -> Agreement | None:
    shared = total = 0
    units: list[Counter[Choice | None]] = []
    for ballot in ballots:
        task, votes = ballot.task, ballot.votes
        if len(votes) < 2 or task.kind == "list":
            continue
        rows = range(len(task.items) if task.kind == "group" else 1)
        units += [Counter(_verdict_on(row, vote) for vote in votes) for row in rows]
        if task.kind in WHOLE_SENTENCE_KINDS:
            results = [set((vote.edits.get(0) or Edit()).apply(task.items[0].shown)) for vote in votes]
            for first, second in combinations(results, 2):
                shared += 2 * len(first & second)
                total += len(first) + len(second)
    return Agreement(100 * shared / total if total else None, _alpha(units), len(units)) if units else None


def _verdict_on(row: int, vote: Verdict) -> Choice | None:
    """An unticked box, or accepting where nothing was suggested, keeps the original."""
    return "keep" if vote.choice == "accept" and row not in vote.edits else vote.choice


def _alpha(units: list[Counter[Choice | None]]) -> float | None:
    import krippendorff

    if len({choice for unit in units for choice in unit}) < 2:
        return None
    counts = [[unit[choice] for choice in get_args(Choice)] for unit in units]
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
