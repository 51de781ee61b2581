"""One tag for each token, from the detectors to the statistics."""

import json

import pytest

from spanmend import (
    DetectOptions,
    Outcome,
    Planner,
    RankOptions,
    ReadOptions,
    Review,
    ReviewQueue,
    Span,
    apply_review,
    measure_impact,
    read_corpus,
)
from spanmend.detect.run import detect
from tests.layers.corpora import CLAUSES, write_treebank
from tests.review.support import answer, ask
from tests.support import run

UPOS = ReadOptions(column="UPOS")
SLIP = "the/DET dog/VERB waits/VERB ./PUNCT"
MENDED = SLIP.replace("dog/VERB", "dog/NOUN")


def treebank(tmp_path, *lines, name="corpus.conllu"):
    return read_corpus([write_treebank(tmp_path / name, *lines)], UPOS)


@pytest.fixture
def review(tmp_path):
    with Review.open(tmp_path / "work", [write_treebank(tmp_path / "corpus.conllu", SLIP, *CLAUSES)], UPOS) as review:
        yield review


def test_only_variation_is_detected(tmp_path):
    (finding,) = detect(treebank(tmp_path, SLIP, MENDED, *CLAUSES))
    assert (finding.sentence, finding.detector, finding.pattern) == (0, "variation", "“dog”: VERB → NOUN")
    assert finding.reason == "In “the dog waits .”, “dog” is NOUN in 2 of 2 other places"


def test_the_slip_comes_first_and_every_option_is_another_tag(tmp_path):
    candidates = ReviewQueue.scan(treebank(tmp_path, *CLAUSES, SLIP)).best(None)
    assert candidates[0].suggested[1] == Span(1, 2, "NOUN")
    for option in (option for candidate in candidates for option in candidate.options):
        (old,), (new,) = option.finding.fix
        assert old.bounds == new.bounds


def test_the_relation_gives_away_a_word_that_occurs_once(tmp_path):
    corpus = treebank(
        tmp_path, *CLAUSES, "the/DET zebras/VERB waits/VERB ./PUNCT", "the/DET zebra/NOUN naps/VERB ./PUNCT"
    )
    (first,) = ReviewQueue.scan(corpus).best(1)
    assert (first.sentence, first.suggested[1].type) == (len(CLAUSES), "NOUN")


def test_a_correction_makes_a_group_by_word_and_change(tmp_path):
    lines = [line.replace("fox/NOUN", "fox/PROPN") for line in CLAUSES]
    with Review.open(tmp_path / "work", [write_treebank(tmp_path / "corpus.conllu", *lines)], UPOS) as review:
        for number in (10, 11):
            answer(review, ask(review, number), "edit", (Span(1, 2, "NOUN"),))
        (group,) = Planner(review, ReviewQueue.scan(review.original)).groups(None)
    assert (group.title, len(group.items)) == ("“fox”: PROPN → NOUN", 3)


def test_a_token_that_is_not_in_the_editor_keeps_its_tag(tmp_path, review):
    answer(review, ask(review, 0), "edit", (Span(1, 2, "NOUN"),))
    (written,) = apply_review(review, tmp_path / "out").paths
    assert written.read_bytes() == write_treebank(tmp_path / "expected", MENDED, *CLAUSES).read_bytes()


def test_two_new_tags_on_one_token_are_asked_again(review):
    verdict = answer(review, ask(review, 0), "edit", (Span(1, 2, "NOUN"), Span(1, 2, "DET")))
    assert "only one tag" in verdict.problem


def test_another_tagger_is_an_opinion(tmp_path):
    corpus = treebank(tmp_path, *CLAUSES, SLIP)
    ranking = RankOptions(predictions=(write_treebank(tmp_path / "model.conllu", *CLAUSES, MENDED),))
    queue = ReviewQueue.scan(corpus, DetectOptions(detector=("disagrees",)), ranking, reading=UPOS)
    assert [one.suggested[1].type for one in queue.best(None, flagged_only=True)] == ["NOUN"]
    queue.learn({len(CLAUSES): Outcome(corpus.sentences[-1].spans)})
    assert not queue.flagged.any()


def test_statistics_accuracy_patch_and_report(tmp_path):
    write_treebank(tmp_path / "a.conllu", SLIP, *CLAUSES[:4])
    corrected = write_treebank(tmp_path / "b.conllu", MENDED, *CLAUSES[:4])

    def output(*command):
        return run(*command, "a.conllu", "b.conllu", "--column", "UPOS", cwd=tmp_path).stdout

    assert json.loads(output("stats", "--json"))["confusion"] == [{"from": "VERB", "to": "NOUN", "count": 1}]
    assert "dog 1" in (table := output("stats")) and "mention" not in table
    assert json.loads(output("score", "--json"))["accuracy"] == 95
    output("report", "--output", "report.html")
    assert "Which tags became which" in (tmp_path / "report.html").read_text()
    output("patch", "make", "--output", "fixes.patch")
    run("patch", "apply", "a.conllu", "fixes.patch", "--output", "out.conllu", cwd=tmp_path)
    assert (tmp_path / "out.conllu").read_bytes() == corrected.read_bytes()


def test_impact_trains_the_built_in_tagger(tmp_path):
    lines = [line.replace("the/", f"the{number}/") for number in range(6) for line in CLAUSES]
    before = treebank(tmp_path, *(line.replace("fox/NOUN", "fox/VERB") for line in lines))
    study = measure_impact(before, treebank(tmp_path, *lines, name="new.conllu"))
    (gain,) = (one for one in study.results if (one.scope, one.effect) == ("all", "training"))
    assert gain.before < gain.after == 100


def test_a_treebank_with_most_universal_tags_may_use_the_rest(tmp_path):
    others = ("a/ADJ b/ADP c/ADV d/AUX", "e/NUM f/PRON g/PROPN h/X")
    with Review.open(tmp_path / "work", [write_treebank(tmp_path / "a.conllu", SLIP, *others)], UPOS) as review:
        assert answer(review, ask(review, 0), "edit", (Span(3, 4, "SYM"),)).problem is None
