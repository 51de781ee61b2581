"""What opinions are worth to the queue, with simulated opinions and a simulated reviewer.

    python -m benchmarks.opinions PAIRS... [--only NAME,NAME] [--others PAIR:OTHER,OTHER]

Each pair is scored with priors fitted on the pairs that share no text with it. `--others` also scores one pair with the
original labels of other pairs of the same text, as real opinions.
"""

import argparse
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from random import Random
from statistics import geometric_mean, mean

from benchmarks.fit_weights import held_out
from benchmarks.pairs import Pair, load_pairs
from benchmarks.ranking import until_found
from spanmend.corpus.model import Span, Spans
from spanmend.opinions.panel import Panel
from spanmend.opinions.source import Statement
from spanmend.opinions.sources.annotators import Annotator
from spanmend.rank.models.prior import Priors
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import replay

type Labels = Mapping[int, Spans]


def spoiled(spans: Spans, length: int, types: Sequence[str], random: Random) -> Spans:
    """With one mistake: a mention is retyped, dropped, moved by a token, or made up."""
    taken = {token for span in spans for token in range(span.start, span.end)}
    free = [token for token in range(length) if token not in taken]
    mistakes = [
        (*spans, Span(token, token + 1, random.choice(types))) for token in random.sample(free, min(1, len(free)))
    ]
    if spans:
        start, end, kind = chosen = random.choice(spans)
        others = tuple(span for span in spans if span != chosen)
        bounds = [(start - 1, end)] * (start - 1 in free) + [(start, end + 1)] * (end in free)
        bounds += [(start + 1, end), (start, end - 1)] * (end - start > 1)
        changed = [Span(start, end, other) for other in random.sample(types, len(types)) if other != kind][:1]
        changed += [Span(*random.choice(bounds), kind)] if bounds else []
        mistakes += [others, *((*others, span) for span in changed)]
    return tuple(sorted(random.choice(mistakes)))


def simulated(pair: Pair, labels: Sequence[Spans], wrong_share: float, numbers: Iterable[int]) -> Labels:
    random, types, sentences = Random(0), sorted(pair.corpus.type_counts), pair.corpus.sentences
    return {
        n: spoiled(labels[n], len(sentences[n].tokens), types, random) if random.random() < wrong_share else labels[n]
        for n in sorted(numbers)
    }


def good_on_top_half(pair: Pair, priors: Priors) -> Labels:
    ranked = ReviewQueue(pair.scan, priors).briefing().ranked
    return simulated(pair, pair.truth, 0.15, ranked[: len(ranked) // 2].tolist())


def original_labels(pair: Pair) -> list[Spans]:
    return [sentence.spans for sentence in pair.corpus.sentences]


CASES: dict[str, Callable[[Pair, Priors], list[Labels]]] = {
    "None": lambda pair, priors: [],
    "Good, top half": lambda pair, priors: [good_on_top_half(pair, priors)],
    "Useless": lambda pair, priors: [simulated(pair, original_labels(pair), 0.3, range(len(pair.truth)))],
    "Perfect": lambda pair, priors: [dict(enumerate(pair.truth))],
}


def review_with(pair: Pair, priors: Priors, opinions: Sequence[Labels]) -> tuple[int, float]:
    """The reviews wasted to 80%, and the share of exact suggestions in the first half of the wrong sentences."""
    sentences, scan = pair.corpus.sentences, copy(pair.scan)
    sources = [
        Annotator(
            f"opinion {place}", [Statement(sentences[n].tokens, spans, sentence=n) for n, spans in labels.items()]
        )
        for place, labels in enumerate(opinions)
    ]
    scan.panel = Panel(pair.corpus, sources, {})
    shown, found = until_found(replay(ReviewQueue(scan, priors), pair.reviewer()), pair, 0.8)
    half = math.ceil(0.5 * sum(map(pair.reviewer().is_wrong, range(len(sentences)))))
    exact = [one.suggested == pair.truth[one.sentence] for one, is_wrong in zip(shown, found, strict=True) if is_wrong]
    return found.count(False), mean(exact[:half])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--only", help="the pairs to score, if not all")
    parser.add_argument("--others", help="a pair, and those whose labels are opinions on it")
    options = parser.parse_args()
    pairs = load_pairs(*options.pairs)
    by_name, rows = {pair.name: pair for pair in pairs}, []
    print(f"| Pair | {' | '.join(CASES)} | Exact fixes with the perfect one |\n" + "|---" * (len(CASES) + 2) + "|")
    for name in options.only.split(",") if options.only else by_name:
        pair = by_name[name]
        priors = held_out(pair, pairs)
        results = [review_with(pair, priors, case(pair, priors)) for case in CASES.values()]
        rows.append(([max(wasted, 1) for wasted, _ in results], results[-1][1]))
        print(f"| {name} | {' | '.join(f'{wasted:,}' for wasted, _ in results)} | {rows[-1][1]:.0%} |", flush=True)
    means = (f"{geometric_mean(column):.1f}" for column in zip(*(wasted for wasted, _ in rows), strict=True))
    print(f"| Mean | {' | '.join(means)} | {mean(exact for _, exact in rows):.0%} |")
    if options.others:
        name, others = options.others.split(":")
        pair, names = by_name[name], others.split(",")
        for chosen in (*([other] for other in names), names):
            opinions = [dict(enumerate(original_labels(by_name[other]))) for other in chosen]
            print(f"{name} with {', '.join(chosen)}: {review_with(pair, held_out(pair, pairs), opinions)[0]:,} wasted")


if __name__ == "__main__":
    main()
