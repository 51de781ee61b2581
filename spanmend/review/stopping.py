"""When to stop: how many wrong sentences remain, from the tasks that were drawn at random.

A draw is made from all sentences that nobody has seen yet. The wrong ones among them are those that remain today
and those that have been found since, which we can count. So each draw, however early, is a coin whose chance
depends on one unknown, and the draws together give that unknown a likelihood.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spanmend.review.session import Review

CONFIDENCE = 0.95
RECENT = 50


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
    """None until a random task has been decided."""
    resolution = review.resolution
    wrong = resolution.changes.keys() | resolution.conflicts.keys()
    met: set[int] = set()
    found = 0
    draws = []
    for ballot in resolution.ballots:
        if ballot.task.kind == "list" or not (ballot.decided or ballot.open):
            continue
        numbers = {number for number in review.locate(ballot.task) if number is not None}
        if ballot.task.population and ballot.decided and numbers:
            draws.append(Draw(ballot.task.population, len(wrong) - found, numbers <= wrong))
        found += len((numbers - met) & wrong)
        met |= numbers
    return from_draws(draws, len(review.original.sentences) - len(resolution.sentences)) if draws else None


def from_draws(draws: Sequence[Draw], unseen: int) -> Remaining:
    """The likeliest count, and the shortest interval that holds 95% of the likelihood."""
    counts = np.unique(np.linspace(0, unseen, 20_001).round())
    log_likelihood = np.zeros(len(counts))
    for draw in draws:
        chance = np.clip((counts + draw.found_since) / draw.population, 1e-12, 1 - 1e-12)
        log_likelihood += np.log(chance if draw.wrong else 1 - chance)
    likeliest = np.argsort(-log_likelihood, kind="stable")
    mass = np.cumsum(np.exp(log_likelihood[likeliest] - log_likelihood.max()))
    inside = counts[likeliest[: np.searchsorted(mass, CONFIDENCE * mass[-1]) + 1]]
    return Remaining(int(inside[0]), int(inside.min()), int(inside.max()), len(draws), unseen)


def forecast(review: Review) -> int | None:
    """How many wrong sentences the next 100 sentence tasks would find at the rate of the latest 50."""
    recent = [
        state.spans != decision.item.shown or bool(state.conflicts) or state.repaired is not None
        for state in review.resolution.sentences.values()
        for decision in state.decisions
        if decision.task.kind == "sentence"
    ][-RECENT:]
    unread = len(review.original.sentences) - sum(state.read_whole for state in review.resolution.sentences.values())
    return round(min(100, unread) * sum(recent) / len(recent)) if len(recent) >= 10 else None
