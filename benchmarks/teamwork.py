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

from benchmarks.pairs import load_pairs
from spanmend.corpus.edits import Edit
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planning.planner import Planner
from spanmend.review.record.records import Verdict
from spanmend.review.record.workspace import Identity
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
        id=task.key, origin=task.key, task=task.key, reviewer="simulated", time=moment, choice="accept", edits=edits
    )


def simulate(pair, grouped, audit):
    """Counts until 80% of the wrong sentences are wholly right."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Review.open(Path(folder, "work"), [pair.folder / "original.conll"]) as review,
    ):
        review.workspace.database.remember(Identity(name="benchmark"))
        truth, queue = pair.truth, ReviewQueue(pair.scan)
        planner = Planner(review, queue, grouped, audit=audit, spaced=True)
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
    pairs = [pair for pair in load_pairs(Path(sys.argv[1])) if pair.name in (sys.argv[2:] or [pair.name])]
    header = [f"{figure}: {name}" for figure in ("Screens", "Wasted") for name in SETTINGS]
    print(f"| Pair | {' | '.join(header)} | Rows | Ticked |\n|---|" + "---:|" * (len(header) + 2))
    table, covered = [], []
    for pair in pairs:
        runs = [simulate(pair, *setting) for setting in SETTINGS.values()]
        table.append([*(run["screens"] / run["mended"] for run in runs), *(run["wasted"] for run in runs)])
        covered += [runs[-1]["covered"]] if "covered" in runs[-1] else []
        print(f"| {pair.name} | {cells(table[-1])} | {runs[1]['rows']} | {runs[1]['ticked']} |", flush=True)
    means = [geometric_mean(figure or 1 for figure in column) for column in zip(*table, strict=True)]
    print(f"| Geometric mean | {cells(means)} | | |\n\nThe interval held in {sum(covered)} of {len(covered)} runs.")


def cells(row):
    return " | ".join(f"{figure:.2f}" if place < len(SETTINGS) else f"{figure:.0f}" for place, figure in enumerate(row))


if __name__ == "__main__":
    main()
