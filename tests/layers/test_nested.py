"""Nested mentions, from the detectors to the statistics."""

import json

import pytest

from connector.foreign.planning import plan_tasks
from spanmend import (
    DetectOptions,
    Edit,
    Outcome,
    Query,
    RankOptions,
    Review,
    ReviewOptions,
    ReviewQueue,
    compare,
    read_corpus,
    relabel,
    score,
)
from spanmend.corpus.text.display import bracketed, display
from spanmend.detect.run import detect
from tests.corpus.cases import spans
from tests.layers.corpora import JOBS, write_nested
from tests.review.support import answer, ask, now_reads, withdraw
from tests.support import run

BANK = "The [Bank of [Peru]GPE]ORG lent money ."
UNLABELLED_INSIDE = "The [mayor of Peru]JOB spoke ."


def corpus_of(tmp_path, *lines, name="corpus.jsonl"):
    return read_corpus([write_nested(tmp_path / name, *lines)])


def review_of(tmp_path, *lines, **options):
    corpus = write_nested(tmp_path / "corpus.jsonl", *lines)
    return Review.open(tmp_path / "work", [corpus], options=ReviewOptions(**options))


def test_brackets_nest(tmp_path):
    (sentence,) = corpus_of(tmp_path, "[[New York]GPE [Times]ORG]ORG sells .").sentences
    assert bracketed(display(sentence), sentence.spans) == "[[New York]GPE [Times]ORG]ORG sells ."


def test_an_edit_of_two_depths_has_a_part_for_each():
    edit = Edit.between(spans("[Bank of Peru]ORG"), spans("[Bank of [Peru]GPE]FAC"))
    assert edit.parts() == [Edit(spans("[a b c]ORG"), spans("[a b c]FAC")), Edit((), spans("a b [c]GPE"))]


@pytest.mark.parametrize(
    ("added", "when_flat", "when_nested"),
    [
        ("a [b]Y c d", False, True),
        ("a [b c]Y d", False, False),
        ("[a b]Y c d", False, False),
        ("a b [c]Y d", True, True),
    ],
)
def test_a_fix_may_nest_but_not_cross(added, when_flat, when_nested):
    fix, present = Edit(added=spans(added)), spans("[a b]X c d")
    assert (fix.fits(present), fix.fits(present, nests=True)) == (when_flat, when_nested)


def test_what_usually_nests_is_missed_where_it_does_not(tmp_path):
    (finding,) = detect(corpus_of(tmp_path, *JOBS, UNLABELLED_INSIDE), DetectOptions(detector=("nesting",)))
    assert finding.fix == Edit(added=spans("The mayor of [Peru]GPE"))
    assert finding.reason == "Inside JOB, “Peru” is labelled in 4 of 4 other places"


def test_an_overlap_in_a_flat_corpus_is_a_slip(tmp_path):
    corpus = corpus_of(tmp_path, BANK, *["[Ada]PER met [Bo]PER ."] * 150)
    (finding,) = detect(corpus, DetectOptions(detector=("nesting",)))
    assert (corpus.layer_kind, finding.sentence) == ("flat", 0)
    assert ReviewQueue.scan(corpus).best(1)[0].sentence == 0


def test_rules_reach_inner_mentions(tmp_path):
    corpus = corpus_of(tmp_path, "[Bank of [the Netherlands]GPE]ORG lent .")
    (finding,) = detect(corpus, DetectOptions(detector=("determiner",), profile="ontonotes"))
    assert finding.fix.apply(corpus.sentences[0].spans) == spans("[Bank of the [Netherlands]GPE]ORG")


def test_the_model_finds_a_wrong_inner_type_and_its_fix_keeps_the_outer_mention(tmp_path):
    corpus = corpus_of(tmp_path, *JOBS, "The [mayor of [Peru]JOB]JOB spoke .")
    (first,) = ReviewQueue.scan(corpus, DetectOptions(detector=("tagger",))).best(1)
    assert (first.sentence, first.suggested) == (len(JOBS), spans("The [mayor of [Peru]GPE]JOB"))


def test_a_correction_inside_a_mention_is_offered_inside_others(tmp_path):
    lines = [f"The [{title} of Narnia]JOB spoke ." for title in ("king", "queen", "envoy")]
    queue = ReviewQueue.scan(corpus_of(tmp_path, *lines, *JOBS), DetectOptions(detector=("learned",)))
    queue.learn({0: Outcome(spans("The [king of [Narnia]GPE]JOB"))})
    assert [(one.sentence, one.fix) for one in queue.proposals()] == [
        (n, Edit(added=spans("a b c [d]GPE"))) for n in (1, 2)
    ]


def test_a_flat_opinion_says_nothing_of_inner_mentions(tmp_path):
    flat = [line.replace("of [", "of ").replace("]GPE", "") for line in JOBS]
    theirs = write_nested(tmp_path / "model.jsonl", flat[0].replace("JOB", "GPE"), *flat[1:])
    corpus = corpus_of(tmp_path, *JOBS)
    queue = ReviewQueue.scan(corpus, DetectOptions(detector=("disagrees",)), RankOptions(predictions=(theirs,)))
    (only,) = queue.best(None, flagged_only=True)
    assert only.options[0].finding.fix == Edit(spans("The [a b c]JOB"), spans("The [a b c]GPE"))


@pytest.mark.parametrize(
    "drawn",
    [
        "The [Bank of Peru]ORG lent money .",
        "The Bank of [Peru]GPE lent money .",
        "The [Bank of [Peru]ORG]GPE lent money .",
        "[The [[Bank]ORG of [Peru]GPE]ORG lent]ORG money .",
    ],
)
def test_an_answer_may_change_any_depth(tmp_path, drawn):
    with review_of(tmp_path, BANK) as review:
        assert answer(review, ask(review, 0), "edit", spans(drawn)).problem is None
        assert now_reads(review, 0) == drawn
        assert review.corrected().sentences[0].spans == spans(drawn)


def test_in_a_flat_corpus_a_new_mention_replaces_the_one_under_it(tmp_path):
    with review_of(tmp_path, "The Bank of [Peru]GPE lent [money]ORG .") as review:
        answer(review, ask(review, 0), "edit", spans("The [Bank of [Peru]GPE]ORG lent [money]ORG ."))
        assert now_reads(review, 0) == "The [Bank of Peru]ORG lent [money]ORG ."


def test_changes_to_two_depths_do_not_compete_and_each_can_be_withdrawn(tmp_path):
    with review_of(tmp_path, BANK, "[Ada]PER left .") as review:
        inner, outer = ask(review, 0), ask(review, 0)
        answer(review, inner, "edit", spans("The [Bank of [Peru]PER]ORG"))
        answer(review, outer, "edit", spans("[The Bank of [Peru]GPE]ORG"), by="second")
        assert now_reads(review, 0) == "[The Bank of [Peru]PER]ORG lent money ."
        withdraw(review, reviewer="first")
        assert now_reads(review, 0) == "[The Bank of [Peru]GPE]ORG lent money ."


def test_two_changes_to_one_inner_mention_are_a_conflict(tmp_path):
    with review_of(tmp_path, BANK, "[Ada]PER left .") as review:
        for task, kind in [(ask(review, 0), "PER"), (ask(review, 0), "ORG")]:
            answer(review, task, "edit", spans(f"The [Bank of [Peru]{kind}]ORG"), by=kind)
        assert (now_reads(review, 0), list(review.resolution.conflicts)) == (BANK, [0])


def test_a_bulk_change_adds_a_mention_inside_another(tmp_path):
    with review_of(tmp_path, BANK, UNLABELLED_INSIDE) as review:
        relabel(review, Query(phrase=("Peru",)), to="GPE").record("owner")
        assert now_reads(review, 1) == "The [mayor of [Peru]GPE]JOB spoke ."


def test_a_project_that_never_nests_deletes_no_inner_mention(tmp_path):
    corpus = corpus_of(tmp_path, BANK, "[Ada]GPE left .")

    def task(number, text, start, end, kind):
        value = {"start": start, "end": end, "text": text[start:end], "labels": [kind]}
        result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value}]
        return {"id": number, "data": {"text": text}, "annotations": [{"id": number, "result": result}]}

    tasks = [task(1, "The Bank of Peru lent money .", 0, 16, "ORG"), task(2, "Ada left .", 0, 3, "GPE")]
    assert plan_tasks(corpus, tasks).spans == {0: spans("[The Bank of [Peru]GPE]ORG")}


def test_statistics_scores_and_patches_count_each_depth(tmp_path):
    before = corpus_of(tmp_path, BANK, UNLABELLED_INSIDE)
    after = corpus_of(tmp_path, BANK.replace("ORG", "FAC"), "The [mayor of [Peru]GPE]JOB spoke .", name="new.jsonl")
    counted = compare(before, after).to_dict()
    assert [counted[name] for name in ("type_changed", "added", "changed_tokens", "mentions_after")] == [1, 1, 4, 4]
    assert score(after, before).overall == (4, 3, 2)
    run("patch", "make", "corpus.jsonl", "new.jsonl", "--output", "fixes.patch", cwd=tmp_path)
    run("patch", "apply", "corpus.jsonl", "fixes.patch", "--output", "out.jsonl", cwd=tmp_path)
    assert [one.spans for one in read_corpus([tmp_path / "out.jsonl"]).sentences] == [s.spans for s in after.sentences]


def test_suggested_tags_have_a_column_for_each_depth(tmp_path):
    write_nested(tmp_path / "corpus.jsonl", *JOBS, UNLABELLED_INSIDE)
    found = json.loads(run("scan", "corpus.jsonl", "--detector", "nesting", "--json", cwd=tmp_path).stdout)
    assert found["suggested"] == ["O\tO", "B-JOB\tO", "I-JOB\tO", "I-JOB\tB-GPE", "O\tO", "O\tO"]
