"""What groups and the random audit do to a review, through the planner that `spanmend review` uses.

python -m benchmarks.teamwork PAIRS_FOLDER [PAIR...]

The simulated reviewer makes no mistakes, clears the waiting groups first, and then reads 25 sentences.
"""

import math
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import geometric_mean

from spanmend.corpus.edits import Edit
from spanmend.corpus.reading import read_corpus
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import read_truth
from spanmend.review.planner import Planner
from spanmend.review.records import Verdict
from spanmend.review.session import Review
from spanmend.review.stopping import estimate_remaining

SETTINGS = {"sentences": (False, 0.0), "groups": (True, 0.0), "groups, audit": (True, 0.05)}
MENDED_SHARE = 0.8


def answer(review, task, truth):
    edits = {}
    for position, (number, item) in enumerate(zip(review.locate(task), task.items, strict=True)):
        needed = Edit.between(item.shown, truth[number])
        if task.kind == "sentence":
            edits[position] = needed
        elif task.kind == "range" or all(part in needed.parts() for part in item.fix.parts()):
            edits[position] = item.fix
    moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=len(review.tasks))
    return Verdict(
        origin=task.key, task=task.key, task_copy="", reviewer="simulated", time=moment, choice="accept", edits=edits
    )


def simulate(pair, cache, grouped, audit):
    """Counts until 80% of the wrong sentences are wholly right."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Review.open(Path(folder, "work"), [pair / "original.conll"]) as review,
    ):
        review.workspace.remember("identity", "benchmark")
        truth = read_truth(review.original, read_corpus([pair / "corrected.conll"]))
        ranking = RankOptions(reference=tuple(pair.glob("reference.conll")))
        planner = Planner(review, ReviewQueue.scan(review.original, ranking=ranking, cache=cache), grouped, audit=audit)
        spans = [sentence.spans for sentence in review.original.sentences]
        goal = math.ceil(MENDED_SHARE * sum(ours != right for ours, right in zip(spans, truth, strict=True)))
        counts = Counter()
        while counts["mended"] < goal:
            verdicts = []
            for task in planner.groups(2) or planner.sentences(max(25, counts["screens"] // 20)):
                verdicts.append(verdict := answer(review, task, truth))
                if counts["mended"] >= goal:
                    continue
                counts["screens"] += 1
                counts["rows"] += len(task.items) * (task.kind != "sentence")
                counts["ticked"] += len(verdict.edits) * (task.kind != "sentence")
                counts["wasted"] += not any(verdict.edits.values())
                for position, edit in verdict.edits.items():
                    number = review.locate(task)[position]
                    spans[number] = edit.apply(spans[number])
                    counts["mended"] += bool(edit) and spans[number] == truth[number]
            review.record(verdicts)
        if remaining := estimate_remaining(review):
            left = sum(
                review.resolution.spans(n) != right
                for n, right in enumerate(truth)
                if n not in review.resolution.sentences
            )
            counts["covered"] = int(remaining.low <= left <= remaining.high)
        return counts


def main():
    folder = Path(sys.argv[1])
    pairs = [folder / name for name in sys.argv[2:]] or sorted(path.parent for path in folder.glob("*/original.conll"))
    results = {name: [] for name in SETTINGS}
    print(
        "| Pair | Setting | Screens per corrected sentence | Wasted screens | Rows in groups | Ticked |\n"
        + "|---" * 6
        + "|"
    )
    for pair in pairs:
        with tempfile.TemporaryDirectory() as cache:
            for name, setting in SETTINGS.items():
                results[name].append(counts := simulate(pair, Path(cache), *setting))
                cells = (
                    f"{counts['screens'] / counts['mended']:.2f}",
                    counts["wasted"],
                    counts["rows"],
                    counts["ticked"],
                )
                print(f"| {pair.name} | {name} | {' | '.join(map(str, cells))} |", flush=True)
    for name, runs in results.items():
        screens = geometric_mean(counts["screens"] / counts["mended"] for counts in runs)
        wasted = geometric_mean(max(1, counts["wasted"]) for counts in runs)
        print(f"| geometric mean | {name} | {screens:.2f} | {wasted:.0f} | | |")
    audited = results["groups, audit"]
    print(f"\nThe interval held in {sum(counts['covered'] for counts in audited)} of {len(audited)} runs.")


if __name__ == "__main__":
    main()
