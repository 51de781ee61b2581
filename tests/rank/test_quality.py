"""The ranking as a whole, on planted errors, and its parts against simpler twins."""

from random import Random

import numpy as np
import pytest

from benchmarks.opinions import spoiled
from benchmarks.optimisers import by_our_solver, by_scipy
from spanmend.corpus.table.arrays import sigmoid
from spanmend.rank.features.alternatives import Alternatives
from spanmend.rank.features.evidence import Evidence
from spanmend.rank.features.gaps import find_gaps
from spanmend.rank.features.of_fixes import describe_fixes
from spanmend.rank.features.of_sites import site_columns
from spanmend.rank.features.sites import GAP_FAULTS, MENTION_FAULTS, Sites
from spanmend.rank.models.prior import FIX, shipped_priors
from spanmend.rank.models.regression import Examples
from spanmend.rank.options import RankOptions
from spanmend.rank.scanning import Scan
from spanmend.rank.simulation import SimulatedReviewer, measure, measure_options, replay
from tests.rank.support import clean_lines, corpus_of, queue_of
from tests.support import bracketed, sentence, write_conll

TYPES = ["LOC", "ORG", "PER"]
FRAMES = [
    "{PER} flew to {LOC} with {PER} .",
    "shares of {ORG} rose in {LOC} .",
    "a lawyer for {ORG} met {PER} .",
    "nobody has heard of {ANY} since then .",
    "the report on {ANY} was long , said {PER} .",
    "we watched {UNNAMED} and went home .",
]


def varied_lines(count, random):
    """Made-up names, a few common and most rare, some in places that do not tell their type."""

    def word():
        return "".join(random.choice("bdklmnprst") + random.choice("aeiou") for _ in range(3)).title()

    names = {kind: [" ".join(word() for _ in range(random.randint(1, 2))) for _ in range(150)] for kind in TYPES}

    class Slots(dict):
        def __missing__(self, slot):
            kind = random.choice(TYPES) if slot == "ANY" else slot
            return word() if slot == "UNNAMED" else f"[{names[kind][int(150 * random.random() ** 3)]}]{kind}"

    return [f"on day {number} {random.choice(FRAMES).format_map(Slots())}" for number in range(count)]


def with_mistakes(lines, share, random):
    return [
        bracketed(tokens, spoiled(spans, len(tokens), TYPES, random) if random.random() < share else spans)
        for tokens, spans, *_ in map(sentence, lines)
    ]


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    """Replays a review of 600 sentences with some mistakes. An opinion is made from the truth or from the corpus."""
    folder, random = tmp_path_factory.mktemp("planted"), Random(1)
    truth = varied_lines(600, random)
    lines = with_mistakes(truth, 1 / 12, random)

    def replayed(opinion=None):
        paths = (write_conll(folder / "opinion.conll", *opinion(truth, lines)),) if opinion else ()
        queue = queue_of(folder, lines, ranking=RankOptions(predictions=paths), cache=folder / "cache")
        reviewer = SimulatedReviewer(queue.corpus, [sentence(line).spans for line in truth])
        shown = list(replay(queue, reviewer, batch=50))
        return measure(shown, reviewer), measure_options(shown, reviewer)

    return replayed


def test_planted_errors_come_first_and_are_mended_without_drawing(review):
    figures, options = review()
    assert figures.wrong == 39 and figures.wasted_to_80 <= 5 and figures.average_precision > 0.9  # by chance: 450, 0.07
    assert options.no_drawing > 0.9 and options.options_a_screen < 4


def test_a_useless_opinion_does_little_harm_and_a_perfect_one_gives_the_fixes(review):
    useless, _ = review(lambda truth, lines: with_mistakes(lines, 0.3, Random(2)))
    assert useless.average_precision > 0.85
    perfect, options = review(lambda truth, lines: truth)
    assert perfect.average_precision > 0.98 and perfect.exact_fixes > 0.9 and options.no_drawing == 1


def test_the_shipped_priors_weigh_exactly_the_features_that_there_are(tmp_path):
    scan, priors = Scan(corpus_of(tmp_path, clean_lines(30))), shipped_priors()
    evidence = Evidence(scan.table, scan.views[0])
    sites = Sites(evidence, find_gaps(evidence))
    remedy = "Refit them: python -m benchmarks.fit_weights PAIRS..."
    names = [column.name for column in site_columns(sites)]
    assert all(priors[fault].columns == names for fault in (*MENTION_FAULTS, *GAP_FAULTS)), remedy
    assert priors[FIX].columns == list(describe_fixes(Alternatives(sites, np.arange(3)))), remedy


def test_our_solver_comes_close_to_scipys():
    random = np.random.default_rng(0)
    features, keys = random.normal(0, 0.5, (400, 6)), random.integers(0, 40, (3, 400))
    examples, prior = Examples.of(features, zip((1.0, 0.6, 0.35), keys, strict=True)), random.normal(-2, 1, 400)
    answers = random.random(400) < sigmoid(prior + features[:, 0] * 2 + (keys[0] < 8) * 2)
    ours, theirs = (sigmoid(solver(examples, prior, answers)) for solver in (by_our_solver, by_scipy))
    assert np.abs(ours - theirs).max() < 0.03 < 0.3 < np.abs(sigmoid(prior) - theirs).max()
