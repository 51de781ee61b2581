"""How often a run of labels that was made to slip is found as one section, with the shift that undoes it.

python -m benchmarks.slips CORPUS...
"""

import sys
from collections import Counter, defaultdict
from random import Random

from spanmend.corpus.reading import read_corpus
from tests.detect.corpora import corpus_of, found
from tests.detect.slipping import slipped, still_wrong

# The extent of a slip: how many of which part of its sentences, and how many are planted in each corpus.
EXTENTS = ((4, "spans", 20), (8, "spans", 20), (20, "spans", 20), (5000, "tokens", 2))


def plant(right, size, part, chance):
    """What came of one slip, at a random place."""
    first = end = chance.randrange(len(right) // 2)
    while size > 0 and end < len(right):
        size, end = size - len(getattr(right[end], part)), end + 1
    shift = chance.choice((-1, 1)) * chance.randint(1, 7)
    wrong = slipped(right, first, end, shift)
    sections = [finding.section for finding in found(corpus_of(*wrong), "misaligned")]
    if [section.shift for section in sections] != [shift]:
        return Counter(planted=1)
    spoiled = sum(ours.spans != theirs.spans for ours, theirs in zip(right, wrong, strict=True))
    return Counter(planted=1, found=1, spoiled=spoiled, left=len(still_wrong(right, wrong, sections[0])))


def main():
    chance, totals = Random(0), defaultdict(Counter)
    for path in sys.argv[1:]:
        right = list(read_corpus([path]).sentences)
        for size, part, times in EXTENTS:
            for _ in range(times):
                totals[f"{size:,} {part}"] += plant(right, size, part, chance)
    print("| Extent | Planted | Found | Restored |\n|---|---|---|---|")
    for extent, total in totals.items():
        shares = total["found"] / total["planted"], 1 - total["left"] / max(total["spoiled"], 1)
        print(f"| {extent} | {total['planted']} | {shares[0]:.0%} | {shares[1]:.1%} |")


if __name__ == "__main__":
    main()
