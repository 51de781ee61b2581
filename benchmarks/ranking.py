"""The queue beside cleanlab on a folder of pairs, with a simulated reviewer.

    python -m benchmarks.ranking PAIRS... [--baselines FILE.tsv] [--plot FILE.svg] [--large LARGE.conll]

Each pair is scored with priors fitted on the pairs that share no text with it.
"""

import argparse
import csv
import math
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, mean
from typing import NamedTuple

import numpy as np

from benchmarks import ranking_scale
from benchmarks.fit_weights import held_out
from benchmarks.pairs import Pair, load_pairs
from benchmarks.peer import peer_order, run_timed
from spanmend.rank.candidate import Candidate
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import Figures, OptionFigures, measure, measure_options, replay

NOISE = 0.05


class Result(NamedTuple):
    pair: Pair
    ours: Figures
    peer: Figures
    noisy_waste: int
    flagged: tuple[int, int]
    """Before any verdict: how many sentences, and how many of them are wrong."""
    found: list[bool]
    """Whether each sentence that was read was wrong."""
    options: OptionFigures

    def gains(self) -> list[float]:
        """How many times fewer reviews were wasted: to 50%, to 80%, and to 80% with a reviewer who errs."""
        ours = self.ours.wasted_to_50, self.ours.wasted_to_80, self.noisy_waste
        theirs = self.peer.wasted_to_50, self.peer.wasted_to_80, self.peer.wasted_to_80
        return [max(peer, 1) / max(own, 1) for own, peer in zip(ours, theirs, strict=True)]


def until_found(shown: Iterable[Candidate], pair: Pair, share: float) -> tuple[list[Candidate], list[bool]]:
    """The order as far as that share of the wrong sentences, and whether each in it was wrong."""
    is_wrong = pair.reviewer().is_wrong
    left, read = math.ceil(share * sum(map(is_wrong, range(len(pair.truth))))), []
    for candidate in shown:
        read.append(candidate)
        left -= is_wrong(candidate.sentence)
        if left <= 0:
            break
    return read, [is_wrong(candidate.sentence) for candidate in read]


def score(pair: Pair, queue: ReviewQueue, peer: Figures) -> Result:
    flagged = np.flatnonzero(queue.flagged).tolist()
    order, found = until_found(replay(queue, pair.reviewer()), pair, 1)
    _, found_with_noise = until_found(replay(queue, pair.reviewer(NOISE)), pair, 0.8)
    counts = len(flagged), sum(map(pair.reviewer().is_wrong, flagged))
    ours, options = measure(order, pair.reviewer()), measure_options(order, pair.reviewer())
    return Result(pair, ours, peer, found_with_noise.count(False), counts, found, options)


def read_baselines(path: Path) -> dict[str, Figures]:
    with path.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {row["pair"]: Figures(*(kind(row[name]) for name, kind in Figures.__annotations__.items())) for row in rows}


def print_row(result: Result) -> None:
    ours, peer, gains = result.ours, result.peer, result.gains()
    cells = (
        result.pair.name,
        f"{ours.wrong:,} of {ours.sentences:,}",
        f"{ours.wasted_to_50:,} ({peer.wasted_to_50:,})",
        f"{ours.wasted_to_80:,} ({peer.wasted_to_80:,})",
        f"{gains[1]:.1f}",
        f"{result.noisy_waste:,}",
        f"{ours.average_precision:.3f} ({peer.average_precision:.3f})",
        f"{ours.exact_fixes:.0%} ({peer.exact_fixes:.0%})",
        f"{result.flagged[1]:,} of {result.flagged[0]:,}",
    )
    print(f"| {' | '.join(cells)} |", flush=True)


def print_means(results: list[Result]) -> None:
    best = max(results, key=lambda result: result.gains()[1])
    alone = [result for result in results if sum(result.pair.is_related(other.pair) for other in results) == 1]
    subsets = {
        "All": results,
        f"Without {best.pair.name}": [result for result in results if result is not best],
        "Also without those that share their text": [result for result in alone if result is not best],
    }
    print("\n| Pairs | Times fewer wasted to 50% | To 80% | To 80%, 5% mistakes | Worst to 80% | Exact fixes |")
    print("|---" * 6 + "|")
    for name, subset in subsets.items():
        if subset:
            gains = list(zip(*(result.gains() for result in subset), strict=True))
            cells = [*(f"{geometric_mean(gain):.1f}" for gain in gains), f"{min(gains[1]):.2f}"]
            exact = (
                mean(figures.exact_fixes for figures in side) for side in zip(*(r[1:3] for r in subset), strict=True)
            )
            print(f"| {name} ({len(subset)}) | {' | '.join(cells)} | {next(exact):.0%} ({next(exact):.0%}) |")


def print_options(results: list[Result]) -> None:
    print("\n| Pair | Mended without drawing | Options a screen | Ticked ones right | Ticks for each find |")
    print("|---" * 5 + "|")
    rows = {result.pair.name: result.options for result in results}
    rows["Mean"] = OptionFigures(*map(mean, zip(*rows.values(), strict=True)))
    for name, (mended, options, right, ticks) in rows.items():
        print(f"| {name} | {mended:.0%} | {options:.1f} | {right:.0%} | {ticks:.2f} |")


def plot(results: list[Result], path: Path) -> None:
    import matplotlib.pyplot as plt

    columns = min(4, len(results))
    rows = math.ceil(len(results) / columns)
    figure, axes = plt.subplots(rows, columns, figsize=(2.5 * columns, 2.6 * rows), sharey=True, layout="constrained")
    for result, panel in zip(results, np.ravel(axes), strict=False):
        wrong, theirs = result.ours.wrong, until_found(peer_order(result.pair)[0], result.pair, 1)[1]
        panel.plot([0, wrong], [0, 100], ":", color="#888888", label="no wasted review")
        for found, colour, label in ((theirs, "#d55e00", "cleanlab"), (result.found, "#0072b2", "spanmend")):
            panel.plot(np.cumsum([0, *found]) * 100 / wrong, color=colour, label=label)
        panel.set(title=result.pair.name, xlim=(0, 1.3 * (0.8 * wrong + result.peer.wasted_to_80)), ylim=(0, 100))
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Sentences read by a simulated reviewer")
    figure.supylabel("Wrong sentences found (%)")
    figure.legend(*np.ravel(axes)[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--baselines", type=Path, help="take cleanlab's figures from this table")
    parser.add_argument("--plot", type=Path, help="draw errors found against sentences read")
    parser.add_argument("--large", type=Path, help="a large corpus, on which to time the queue too")
    options = parser.parse_args()
    pairs = load_pairs(*options.pairs)
    baselines = read_baselines(options.baselines) if options.baselines else {}
    print("| Pair | Wrong sentences | Wasted to 50% | Wasted to 80% | Times fewer | To 80%, 5% mistakes ", end="")
    print("| Average precision | Exact fixes | Wrong among flagged |\n" + "|---" * 9 + "|")
    results = []
    for pair in pairs:
        peer = baselines.get(pair.name) or measure(peer_order(pair)[0], pair.reviewer())
        results.append(score(pair, ReviewQueue(pair.scan, held_out(pair, pairs)), peer))
        print_row(results[-1])
    print_means(results)
    print_options(results)
    largest = max(pairs, key=lambda pair: pair.scan.table.size)
    references = (f"--reference={path}" for path in largest.ranking.reference)
    _, ours = run_timed("connector", "scan", largest.folder / "original.conll", *references, "--json")
    _, theirs = peer_order(largest)
    print(f"\nCPU time on {largest.name}: scan {ours:.1f} s, cleanlab {theirs:.0f} s, {theirs / ours:.0f} times less.")
    if options.plot:
        plot(results, options.plot)
    if options.large:
        ranking_scale.report(options.large)


if __name__ == "__main__":
    main()
