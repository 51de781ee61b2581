"""The regression on verdicts: our own solver beside SciPy's, on the same problems.

    python -m benchmarks.optimisers PAIR

They are those that the queue meets when the first 100, 1,000 and 4,000 sentences of the pair have been reviewed.
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from threadpoolctl import threadpool_limits

from benchmarks.pairs import Pair
from spanmend.corpus.table.arrays import LogOdds, Mask
from spanmend.corpus.table.stretches import Labelling
from spanmend.rank.features.evidence import Evidence
from spanmend.rank.features.gaps import find_gaps
from spanmend.rank.features.sites import Fault, Sites
from spanmend.rank.models.error_model import ErrorModel
from spanmend.rank.models.logistic import fit_logistic
from spanmend.rank.models.prior import shipped_priors
from spanmend.rank.models.regression import Examples, Regression


def by_our_solver(examples: Examples, prior: LogOdds, answers: Mask) -> LogOdds:
    return prior + Regression(examples).fit(prior, answers)(examples)


def by_scipy(examples: Examples, prior: LogOdds, answers: Mask) -> LogOdds:
    rows, families = examples.slots.shape
    _, first, columns = np.unique(examples.slots.ravel(), return_index=True, return_inverse=True)
    keys = csr_array((np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, families)), (rows, len(first)))
    features = hstack([csr_array(examples.features), keys], format="csr")
    spreads = np.append(np.ones(examples.features.shape[1]), examples.spreads[first % families])
    return prior + features @ fit_logistic(features, prior, answers.astype(float), spreads)


def main() -> None:
    pair = Pair(Path(sys.argv[1]))
    evidence, table = Evidence(pair.scan.table, pair.scan.views[0]), pair.scan.table
    sites = Sites(evidence, find_gaps(evidence))
    mentions = ErrorModel(sites, shipped_priors(), [])._groups[0]
    final = Labelling(table.stretches(enumerate(pair.truth)), table.size)
    print(
        "| Sentences | Ours, ms | SciPy's L-BFGS-B, ms | Times faster | Mean difference in log-odds |\n"
        + "|---" * 5
        + "|"
    )
    for count in (100, 1000, 4000):
        seen = np.flatnonzero(sites.sentence[mentions.rows] < count)
        problem = (
            mentions.examples.take(seen),
            mentions.overall[seen],
            sites.faults(mentions.rows[seen], final)[Fault.WRONG],
        )
        times, results = [], []
        for solver in (by_our_solver, by_scipy):
            solver(*problem)
            started = time.process_time()
            results.append(solver(*problem))
            times.append(1000 * (time.process_time() - started))
        difference = np.abs(np.subtract(*results)).mean()
        print(f"| {count:,} | {times[0]:.0f} | {times[1]:.0f} | {times[1] / times[0]:.1f} | {difference:.2f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
