"""When to stop: how many wrong sentences remain, from the tasks that were drawn at random.

A draw is made from all sentences that nobody has seen yet. The wrong ones among them are those that remain today
and those that have been found since, which we can count. So each draw, however early, is a coin whose chance
depends on one unknown, and the draws together give that unknown a likelihood.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanmend.review.session import Review

LOW_TAIL, HIGH_TAIL = 0.015, 0.035  # 5% in all, and more of it where the interval gains more width
RECENT = 50
FEWEST_DRAWS = 10


class Draw(NamedTuple):
    population: int
    found_since: int
    """Wrong sentences of that population that are known by now, this one included."""
    wrong: bool


class Remaining(NamedTuple):
    """Wrong sentences among the `unseen` that no reviewer has decided on, with a 95% interval."""

    estimate: int
    low: int
    high: int
    sample: int
    unseen: int


def estimate_remaining(review: Review) -> Remaining | None:
    """None until enough random tasks have been decided to say anything."""
    resolution = review.resolution
    reviewed = resolution.reviewed
    wrong = resolution.conflicts.keys() | {
        number
        for number in resolution.changes.keys() & reviewed.keys()
        if reviewed[number].repaired or not all(change.decision.task.is_bulk for change in reviewed[number].changes)
    }
    met: set[int] = set()
    found = 0
    draws = []
    for ballot in resolution.ballots:
        if ballot.task.kind in ("list", "addition") or ballot.task.is_bulk or not (ballot.decided or ballot.open):
            continue
        numbers = {number for number in review.locate(ballot.task)[: ballot.reach] if number is not None}
        if ballot.task.population and ballot.decided and numbers:
            draws.append(Draw(ballot.task.population, len(wrong) - found, numbers <= wrong))
        found += len((numbers - met) & wrong)
        met |= numbers
    unseen = len(review.original.sentences) - len(reviewed)
    return from_draws(draws, unseen, _recent(review)) if len(draws) >= FEWEST_DRAWS else None


def from_draws(draws: Sequence[Draw], unseen: int, recent: Sequence[bool]) -> Remaining:
    """`recent` says which of the queue's latest sentences were wrong."""
    from scipy.special import betainc

    counts = np.unique(np.linspace(0, unseen, 5_001).round())
    likelihood = np.zeros(len(counts))
    surest = np.zeros(len(counts))
    for draw in sorted(draws, key=lambda draw: -draw.found_since):
        chance = np.clip((counts + draw.found_since) / draw.population, 1e-12, 1 - 1e-12)
        likelihood += np.log(chance if draw.wrong else 1 - chance)
        surest = np.log(chance) if draw.wrong else surest
    # The queue does no worse than chance: errors are not denser among the unseen than among its latest picks.
    hits, rates = sum(recent), counts / max(unseen, 1)
    if recent:
        likelihood += np.log(np.maximum(betainc(len(recent) - hits + 1, hits + 1, 1 - rates), 1e-300))

    def quantile(log_weights: NDArray[np.float64], share: float) -> int:
        mass = np.cumsum(np.exp(log_weights - log_weights.max()))
        return int(counts[np.searchsorted(mass, share * mass[-1])])

    # As in the exact binomial interval, the lower end does not rely on any single wrong draw.
    low = quantile(likelihood - surest, LOW_TAIL) if surest.any() else 0
    estimate = int(counts[np.argmax(likelihood)])
    return Remaining(
        estimate, min(low, estimate), max(quantile(likelihood, 1 - HIGH_TAIL), estimate), len(draws), unseen
    )


def forecast(review: Review) -> int | None:
    """How many wrong sentences the next 100 sentence tasks would find at the rate of the latest 50."""
    recent = _recent(review)
    unread = len(review.original.sentences) - sum(state.read_whole for state in review.resolution.sentences.values())
    return round(min(100, unread) * sum(recent) / len(recent)) if len(recent) >= 10 else None


def _recent(review: Review) -> list[bool]:
    return [
        state.spans != decision.item.shown or bool(state.conflicts) or state.repaired is not None
        for state in review.resolution.sentences.values()
        for decision in state.decisions
        if decision.task.kind == "sentence" and not decision.task.population
    ][-RECENT:]
