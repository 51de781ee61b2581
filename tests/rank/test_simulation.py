import json
from itertools import islice

import pytest

from spanmend.errors import SpanmendError
from spanmend.rank.candidate import Candidate
from spanmend.rank.queue import ReviewQueue
from spanmend.rank.simulation import Figures, SimulatedReviewer, measure, read_truth, replay
from tests.rank.support import clean_lines, corpus_of
from tests.support import SHARED, needs_shared, run, write_conll

TRUTH = clean_lines(200)
NOISY = [line.replace("]LOC", "]ORG") if number % 10 == 0 else line for number, line in enumerate(TRUTH)]


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    return ReviewQueue.scan(corpus_of(tmp_path_factory.mktemp("noisy"), NOISY))


@pytest.fixture(scope="module")
def truth(queue, tmp_path_factory):
    return read_truth(queue.corpus, corpus_of(tmp_path_factory.mktemp("truth"), TRUTH))


@pytest.mark.parametrize("batches", [1, 2, 4])
def test_the_queue_learns_a_truth_only_after_showing_it(queue, truth, batches):
    """Whatever the truth of the last batch and of all later sentences, the same is shown up to there."""
    shown = list(islice(replay(queue, SimulatedReviewer(queue.corpus, truth)), 25 * (batches + 1)))
    answered = {candidate.sentence for candidate in shown[: 25 * (batches - 1)]}
    other = [spans if number in answered else () for number, spans in enumerate(truth)]
    shown_otherwise = list(islice(replay(queue, SimulatedReviewer(queue.corpus, other)), len(shown)))
    assert shown_otherwise[: 25 * batches] == shown[: 25 * batches]
    assert shown_otherwise[25 * batches :] != shown[25 * batches :]


@pytest.mark.parametrize(("noise", "least", "most"), [(0, 0, 0), (0.2, 25, 55), (1, 200, 200)])
def test_noise_is_the_share_of_wrong_answers(queue, truth, noise, least, most):
    reviewer = SimulatedReviewer(queue.corpus, truth, noise)
    assert least <= sum(reviewer.answer(each) != truth[each.sentence] for each in replay(queue, reviewer)) <= most


def test_figures_of_a_known_order(tmp_path):
    corpus = corpus_of(tmp_path, [f"[a]X {n}" for n in range(5)])
    reviewer = SimulatedReviewer(corpus, [(), corpus.sentences[1].spans, corpus.sentences[2].spans, (), ()])
    shown = [Candidate(number, 0, (), None if number else ()) for number in (1, 0, 3, 2, 4)]
    assert measure(shown, reviewer) == Figures(5, 3, round((1 / 2 + 2 / 3 + 3 / 5) / 3, 3), 1, 2, 0.5)


def test_bad_settings_and_another_text_are_refused(queue, truth, tmp_path):
    with pytest.raises(SpanmendError, match="from 0 to 1"):
        SimulatedReviewer(queue.corpus, truth, noise=5)
    with pytest.raises(SpanmendError, match="at least 25"):
        next(replay(queue, SimulatedReviewer(queue.corpus, truth), batch=1))
    with pytest.raises(SpanmendError, match="line 1: the tokens differ"):
        read_truth(queue.corpus, corpus_of(tmp_path, TRUTH[1:]))
    with pytest.raises(SpanmendError, match="truth has 199 sentences"):
        read_truth(queue.corpus, corpus_of(tmp_path, TRUTH[:-1]))


def test_the_command_logs_every_sentence_once(tmp_path):
    noisy, truth = write_conll(tmp_path / "a.conll", *NOISY), write_conll(tmp_path / "b.conll", *TRUTH)
    figures = json.loads(run("simulate", noisy, "--truth", truth, "--log", tmp_path / "log", "--json").stdout)
    steps = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert sorted(step["sentence"] for step in steps) == list(range(200))
    assert steps[0].keys() == {"sentence", "suggested", "options"} and "B-LOC" in steps[0]["suggested"]
    assert figures["wrong"] == sum(map(str.__ne__, NOISY, TRUTH)) and figures["wasted_to_80"] == 0
    assert "would replace" in run("simulate", noisy, "--truth", truth, "--log", truth, status=2).stderr


@needs_shared
def test_a_real_pair_wastes_far_fewer_reviews_than_cleanlab():
    from benchmarks.pairs import Pair

    pair = Pair(SHARED / "corpora" / "pairs" / "de-hipe-sonar")
    figures = measure(replay(ReviewQueue.scan(pair.corpus), pair.reviewer()), pair.reviewer())
    assert figures.wasted_to_50 < 54 / 2 and figures.wasted_to_80 < 122 / 1.5
