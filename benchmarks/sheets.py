"""Would sheets save reading? Words shown for each corrected sentence, on sheets and on sentence screens.

    python -m benchmarks.sheets PAIRS...

A sheet has ten doubted places, each in one line with its likeliest fix. The simulated reviewer ticks a right fix, and
calls for the whole sentence where the place is wrong in another way. Only pairs with few wrong sentences count.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from benchmarks.fit_weights import held_out
from benchmarks.pairs import Pair, load_pairs
from spanmend.corpus.edits import Edit
from spanmend.corpus.text.display import display
from spanmend.rank.candidate import Candidate, Outcome
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import batch_size, replay

MOST_WRONG = 0.1
CONTEXT_CHARACTERS = 45  # on each side of a place: what a row shows in a window of 1,280 pixels
SHARES = (0.5, 0.8)
Step = tuple[int, bool]
"""The words that were shown, and whether a wrong sentence became exactly right."""


def screen_words(pair: Pair, candidate: Candidate) -> int:
    """The sentence, and each option before and after. Reasons are counted on neither side."""
    fixes = [option.finding.fix.extent for option in candidate.options if option.finding.fix]
    return len(pair.corpus.sentences[candidate.sentence].tokens) + sum(2 * (end - start) for start, end, _ in fixes)


def line_words(pair: Pair, number: int, fix: Edit) -> int:
    offsets, (start, end, _) = display(pair.corpus.sentences[number]).offsets, fix.extent
    left, right = offsets[start][0] - CONTEXT_CHARACTERS, offsets[end - 1][1] + CONTEXT_CHARACTERS
    return sum(left <= first and last <= right for first, last in offsets) + end - start


def on_screens(pair: Pair, queue: ReviewQueue) -> Iterator[Step]:
    reviewer = pair.reviewer()
    return ((screen_words(pair, shown), reviewer.is_wrong(shown.sentence)) for shown in replay(queue, reviewer))


def on_sheets(pair: Pair, queue: ReviewQueue) -> Iterator[Step]:
    outcomes: dict[int, Outcome] = {}
    while True:
        queue.learn(outcomes)
        if not (batch := queue.best(batch_size(len(outcomes)))):
            return
        for shown in batch:
            number, truth = shown.sentence, pair.truth[shown.sentence]
            before = outcomes.get(number, Outcome(pair.corpus.sentences[number].spans, whole=False))
            fix = shown.options[0].finding.fix if shown.options else None
            words = line_words(pair, number, fix) if fix else 0
            needed = Edit.between(before.spans, truth).parts()
            if fix and fix in needed:
                after = before._replace(spans=fix.apply(before.spans))
            elif fix and not any(fix.extent.overlaps(part.extent) for part in needed):
                after = before._replace(rejected=(*before.rejected, fix))
            else:
                words, after = words + screen_words(pair, shown), Outcome(truth)
            outcomes[number] = after._replace(offered=(*before.offered, *(one.finding for one in shown.options[:1])))
            yield words, before.spans != truth == after.spans


def words_for_each(steps: Iterator[Step], wrong: int) -> list[float]:
    """Words for each corrected sentence, when each of SHARES of the wrong ones had been corrected."""
    words = corrected = 0
    figures = []
    for goal in (math.ceil(share * wrong) for share in SHARES):
        while corrected < goal:
            shown, is_corrected = next(steps)
            words, corrected = words + shown, corrected + is_corrected
        figures.append(words / corrected)
    return figures


def main() -> None:
    pairs, ratios = load_pairs(*map(Path, sys.argv[1:])), []
    print("| Pair | Sheets to 50% | Screens to 50% | Sheets to 80% | Screens to 80% |\n" + "|---" * 5 + "|")
    for pair in pairs:
        wrong = sum(map(pair.reviewer().is_wrong, range(len(pair.truth))))
        if wrong <= MOST_WRONG * len(pair.truth):
            queue = ReviewQueue(pair.scan, held_out(pair, pairs))
            sides = list(
                zip(*(words_for_each(way(pair, queue), wrong) for way in (on_sheets, on_screens)), strict=True)
            )
            ratios.append([sheets / screens for sheets, screens in sides])
            print(f"| {pair.name} | {' | '.join(f'{words:.0f}' for side in sides for words in side)} |", flush=True)
    for share, column in zip(SHARES, zip(*ratios, strict=True), strict=True):
        print(f"To {share:.0%}, sheets show {geometric_mean(column):.2f} times the words.")


if __name__ == "__main__":
    main()
