"""How often the interval for the remaining errors holds the truth, how wide it is, and what the random share costs.

python -m benchmarks.stopping PAIRS_FOLDER [SEEDS]

The queue's order is simulated once for each pair. Each seed then mixes its own random draws into that order, and the
estimate is taken when 25%, 50%, 80% and 95% of the wrong sentences have been found. Coverage and the two
ratios are the worst of the four; the other columns are at 80%.
"""

import math
import sys
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from scipy.stats import beta, binom

from benchmarks.pairs import load_pairs
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import replay
from spanmend.review.stopping import RECENT, Draw, Remaining, from_draws

EVERY = 20  # `review` draws 5% of its tasks
MILESTONES = (0.25, 0.5, 0.8, 0.95)


class Checkpoint(NamedTuple):
    estimate: Remaining
    left: int
    wasted: int
    wrong_draws: int


def queue_order(pair):
    """Whether each sentence is wrong, in the order of review. What follows the last milestone is left unordered."""
    reviewer = pair.reviewer()
    order, total = [], sum(map(reviewer.is_wrong, range(len(pair.truth))))
    for candidate in replay(ReviewQueue(pair.scan), reviewer):
        order.append(reviewer.is_wrong(candidate.sentence))
        if order[-1] and sum(order) >= MILESTONES[-1] * total:
            break
    left = total - sum(order)
    return order + [False] * (len(pair.truth) - len(order) - left) + [True] * left


def checkpoints(order, chance):
    unseen, total, found, drawn, queued = order[::-1], sum(order), 0, [], []
    for milestone in MILESTONES:
        while found < math.ceil(milestone * total):
            if chance and (len(order) - len(unseen)) % EVERY == EVERY - 1:
                drawn.append((len(unseen), found, wrong := unseen.pop(chance.randrange(len(unseen)))))
            else:
                queued.append(wrong := unseen.pop())
            found += wrong
        draws = [Draw(population, found - before, wrong) for population, before, wrong in drawn]
        wasted = len(order) - len(unseen) - found
        yield Checkpoint(
            from_draws(draws, len(unseen), queued[-RECENT:]), total - found, wasted, sum(draw.wrong for draw in draws)
        )


@cache
def binomial_width(wrong, size):
    """Of the exact (Clopper-Pearson) 95% interval."""
    high = beta.ppf(0.975, wrong + 1, size - wrong) if wrong < size else 1
    return high - (beta.ppf(0.025, wrong, size - wrong + 1) if wrong else 0)


def measure(order, seeds):
    stages = list(zip(*(checkpoints(order, Random(seed)) for seed in range(seeds)), strict=True))
    held, widths, to_same, to_fresh = [], [], [], []
    for stage in stages:
        held.append(fmean(point.estimate.low <= point.left <= point.estimate.high for point in stage))
        widths.append(width := fmean(point.estimate.high - point.estimate.low for point in stage))
        size, unseen = round(fmean(p.estimate.sample for p in stage)), fmean(p.estimate.unseen for p in stage)
        # The same draws, read as a uniform sample of the corpus; and as many drawn afresh from what remains.
        to_same.append(width / fmean(len(order) * binomial_width(p.wrong_draws, p.estimate.sample) for p in stage))
        fresh = sum(binom.pmf(k, size, stage[0].left / unseen) * binomial_width(k, size) for k in range(size + 1))
        to_fresh.append(width / (unseen * fresh))
    at_80, unaudited = stages[2], list(checkpoints(order, None))[2]
    figures = at_80[0].left, at_80[0].estimate.sample, widths[2], unaudited.wasted, fmean(p.wasted for p in at_80)
    return min(held), max(to_same), max(to_fresh), *figures


def main():
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    header = ("Pair", "Coverage", "Width: same draws", "fresh draws", "Left", "Draws", "Width", "Wasted", "with audit")
    print(f"| {' | '.join(header)} |\n|---|" + "---:|" * (len(header) - 1))
    for pair in load_pairs(Path(sys.argv[1])):
        row = "| {} | {:.0%} | {:.2f} | {:.2f} | {} | {} | {:,.0f} | {} | {:.0f} |"
        print(row.format(pair.name, *measure(queue_order(pair), seeds)), flush=True)


if __name__ == "__main__":
    main()
