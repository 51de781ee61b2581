"""How often the interval for the remaining errors holds the truth, how wide it is, and what the random share costs.

python -m benchmarks.stopping PAIRS_FOLDER [SEEDS]

The queue's order is simulated once for each pair. Each seed then mixes its own random draws into that order, and the
estimate is taken when 25%, 50%, 80% and 95% of the wrong sentences have been found.
"""

import math
import sys
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean
from typing import NamedTuple

from scipy.stats import beta, binom

from benchmarks.pairs import CACHE, load_pairs
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import replay
from spanmend.review.stopping import RECENT, Draw, Remaining, from_draws

EVERY = 20  # `review` draws 5% of its tasks
MILESTONES = (0.25, 0.5, 0.8, 0.95)


class Checkpoint(NamedTuple):
    estimate: Remaining
    left: int
    wasted: int


def queue_order(pair):
    """Whether each sentence is wrong, in the order of review. What follows the last milestone is left unordered."""
    reviewer = pair.reviewer()
    order, total = [], sum(map(reviewer.is_wrong, range(len(pair.truth))))
    for candidate in replay(ReviewQueue.scan(pair.corpus, ranking=pair.ranking, cache=CACHE / pair.name), reviewer):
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
        yield Checkpoint(from_draws(draws, len(unseen), queued[-RECENT:]), total - found, wasted)


def binomial_width(size, rate):
    """The mean width of the exact (Clopper-Pearson) 95% interval for a uniform sample."""
    return sum(
        binom.pmf(k, size, rate)
        * ((beta.ppf(0.975, k + 1, size - k) if k < size else 1) - (beta.ppf(0.025, k, size - k + 1) if k else 0))
        for k in range(int(binom.ppf(0.99999, size, rate)) + 1)
    )


def measure(order, seeds):
    stages = list(zip(*(checkpoints(order, Random(seed)) for seed in range(seeds)), strict=True))
    held, widths, ratios = [], [], []
    for stage in stages:
        held.append(fmean(point.estimate.low <= point.left <= point.estimate.high for point in stage))
        widths.append(fmean(point.estimate.high - point.estimate.low for point in stage))
        size, unseen = fmean(point.estimate.sample for point in stage), fmean(point.estimate.unseen for point in stage)
        ratios.append(widths[-1] / (unseen * binomial_width(round(size), stage[0].left / unseen)))
    at_80, without_audit = stages[2], list(checkpoints(order, None))[2]
    cost = fmean(point.wasted for point in at_80) / max(1, without_audit.wasted)
    return fmean(held), min(held), geometric_mean(ratios), max(ratios), at_80[0].left, at_80[0].estimate.sample, widths[2], cost


def main():
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    header = ("Pair", "Coverage", "lowest", "Width / binomial", "highest", "Left at 80%", "Draws", "Width", "Wasted / no audit")
    print(f"| {' | '.join(header)} |\n" + "|---" * len(header) + "|")
    for pair in load_pairs(Path(sys.argv[1])):
        row = "| {} | {:.0%} | {:.0%} | {:.2f} | {:.2f} | {} | {} | {:.0f} | {:.2f} |"
        print(row.format(pair.name, *measure(queue_order(pair), seeds)), flush=True)


if __name__ == "__main__":
    main()
