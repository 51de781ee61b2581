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

from scipy.stats import beta, binom

from spanmend.corpus.reading import read_corpus
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import SimulatedReviewer, read_truth, replay
from spanmend.review.stopping import Draw, from_draws

EVERY = 20  # `review` draws 5% of its tasks
MILESTONES = (0.25, 0.5, 0.8, 0.95)


def queue_order(pair):
    """Whether each sentence is wrong, in the order of review."""
    corpus = read_corpus([pair / "original.conll"])
    reviewer = SimulatedReviewer(corpus, read_truth(corpus, read_corpus([pair / "corrected.conll"])))
    queue = ReviewQueue.scan(corpus, ranking=RankOptions(reference=tuple(pair.glob("reference.conll"))))
    order, total = [], sum(map(reviewer.is_wrong, range(len(corpus.sentences))))
    for candidate in replay(queue, reviewer):
        order.append(reviewer.is_wrong(candidate.sentence))
        if sum(order) == total:
            break
    return order + [False] * (len(corpus.sentences) - len(order))


def checkpoints(order, chance):
    """At each milestone: the draws so far, how many sentences are unseen, and how many of those are wrong."""
    unseen, total, found, drawn = order[::-1], sum(order), 0, []
    for milestone in MILESTONES:
        while found < math.ceil(milestone * total):
            if chance and (len(order) - len(unseen)) % EVERY == EVERY - 1:
                drawn.append((len(unseen), found, wrong := unseen.pop(chance.randrange(len(unseen)))))
            else:
                wrong = unseen.pop()
            found += wrong
        yield (
            [Draw(population, found - before, wrong) for population, before, wrong in drawn],
            len(unseen),
            total - found,
        )


def binomial_width(size, rate):
    """The mean width of the exact (Clopper-Pearson) 95% interval for a uniform sample."""
    return sum(
        binom.pmf(k, size, rate)
        * ((beta.ppf(0.975, k + 1, size - k) if k < size else 1) - (beta.ppf(0.025, k, size - k + 1) if k else 0))
        for k in range(int(binom.ppf(0.99999, size, rate)) + 1)
    )


def measure(order, seeds):
    runs = [list(checkpoints(order, Random(seed))) for seed in range(seeds)]
    held, ratios = [], []
    for stage in zip(*runs, strict=True):
        if estimates := [(from_draws(draws, unseen), left) for draws, unseen, left in stage if draws]:
            held.append(fmean(estimate.low <= left <= estimate.high for estimate, left in estimates))
            size, unseen = (
                fmean(getattr(estimate, name) for estimate, _ in estimates) for name in ("sample", "unseen")
            )
            width = fmean(estimate.high - estimate.low for estimate, _ in estimates)
            ratios.append(width / (unseen * binomial_width(round(size), estimates[0][1] / unseen)))
    at_80 = [run[2] for run in runs]

    def wasted(checkpoint):
        return len(order) - checkpoint[1] - (sum(order) - checkpoint[2])

    cost = fmean(map(wasted, at_80)) / max(1, wasted(list(checkpoints(order, None))[2]))
    width = fmean(estimate.high - estimate.low for estimate in (from_draws(*point[:2]) for point in at_80))
    return (
        min(held),
        geometric_mean(ratios),
        max(ratios),
        at_80[0][2],
        fmean(len(point[0]) for point in at_80),
        width,
        cost,
    )


def main():
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    header = (
        "Pair",
        "Coverage, worst milestone",
        "Width / binomial",
        "worst",
        "Left at 80%",
        "Draws",
        "Width",
        "Wasted / no audit",
    )
    print(f"| {' | '.join(header)} |\n" + "|---" * len(header) + "|")
    for pair in sorted(path.parent for path in Path(sys.argv[1]).glob("*/original.conll")):
        figures = measure(queue_order(pair), seeds)
        print(
            "| {} | {:.0%} | {:.2f} | {:.2f} | {} | {:.0f} | {:.0f} | {:.2f} |".format(pair.name, *figures), flush=True
        )


if __name__ == "__main__":
    main()
