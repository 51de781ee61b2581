"""The queue on nested mentions and on parts of speech, with a simulated reviewer.

    python -m benchmarks.layers PAIRS... [--baselines FILE.tsv]

Each treebank is scored with priors fitted on the other treebanks. The shipped priors have seen no nested corpus.
"""

import argparse
from pathlib import Path

from benchmarks.fit_weights import held_out
from benchmarks.pairs import load_pairs
from benchmarks.ranking import read_baselines, until_found
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import measure, measure_options, replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--baselines", type=Path, help="take cleanlab's figures from this table")
    options = parser.parse_args()
    pairs = load_pairs(*options.pairs)
    baselines = read_baselines(options.baselines) if options.baselines else {}
    treebanks = [pair for pair in pairs if pair.corpus.layer_kind == "tags"]
    print("| Pair | Wrong sentences | Wasted to 50% | Wasted to 80% | Exact fixes | Mended without drawing |")
    print("|---" * 6 + "|")
    for pair in pairs:
        queue = ReviewQueue(pair.scan, held_out(pair, treebanks) if pair in treebanks else None)
        order, _ = until_found(replay(queue, pair.reviewer()), pair, 1)
        ours, peer = measure(order, pair.reviewer()), baselines.get(pair.name)
        cells = [pair.name, f"{ours.wrong:,} of {ours.sentences:,}"]
        for name, style in (("wasted_to_50", ","), ("wasted_to_80", ","), ("exact_fixes", ".0%")):
            cells.append(f"{getattr(ours, name):{style}}" + (f" ({getattr(peer, name):{style}})" if peer else ""))
        mended, *_ = measure_options(order, pair.reviewer())
        print(f"| {' | '.join(cells)} | {mended:.0%} |", flush=True)


if __name__ == "__main__":
    main()
