"""The corpus's own annotators in `status` and the report."""

import json
import random

import pytest
from scipy.stats import binomtest

from spanmend.corpus.comparing.agreement import annotator_agreement
from spanmend.corpus.reading import read_corpus
from spanmend.measure.report.page import render_report
from spanmend.review.annotators import Comparison, span_f1
from spanmend.review.session import Review
from spanmend.review.summary import summarize
from tests.corpus.exports import task, write_export
from tests.review.support import answer, ask, ask_group, start
from tests.support import run


def open_review(folder, *tasks):
    return Review.open(folder / "work", [write_export(folder / "export.json", *tasks)])


def signed(one, *names):
    for annotation, name in zip(one["annotations"], names, strict=True):
        annotation["completed_by"] = name
    return one


def rows(review):
    return {(row.annotator, row.type): row for row in summarize(review).annotator_rows}


def judgements(review, kind=None):
    return {name: (row.judged, row.changed, row.missed) for (name, own), row in rows(review).items() if own == kind}


def test_one_annotator_a_task_is_measured_by_review_alone(tmp_path):
    tasks = task(1, "[Ada]PER left [Oslo]ORG for Rome"), signed(task(2, "[Bern]LOC won"), 2)
    with open_review(tmp_path, *tasks) as review:
        answer(review, ask(review, 0), "edit", "[Ada]PER left [Oslo]LOC for [Rome]LOC")
        assert annotator_agreement(review.original.sentences) is None
        assert judgements(review) == {"user 1": (2, 1, 1), "user 2": (0, 0, 0)}
        assert judgements(review, "ORG") == {"user 1": (1, 1, 0)}
        assert judgements(review, "LOC") == {"user 1": (0, 0, 1), "user 2": (0, 0, 0)}
        table = summarize(review).annotators
    assert table["f1"].isna().all()
    total = table[table["type"].isna()].iloc[0]
    expected = binomtest(1, 2).proportion_ci(method="wilson")
    assert (total["changed_low"], total["changed_high"]) == pytest.approx(expected, abs=1e-4)


def test_a_corpus_that_names_nobody_has_no_table(tmp_path):
    export = write_export(tmp_path / "export.json", signed(task(1, "[Ada]PER left"), None))
    assert read_corpus(export).sentences[0].versions == ()
    with start(tmp_path, "[Ada]PER left") as review:
        assert summarize(review).annotators.empty
    assert json.loads(run("status", "--json", "--workspace", tmp_path / "work").stdout)["annotators"] == []
    assert "Annotator" not in run("status", "--workspace", tmp_path / "work").stdout


def test_a_group_judges_only_its_places(tmp_path):
    tasks = [
        task(1, "[Ada]PER left [Oslo]ORG", "Ada left [Oslo]LOC", "[Ada]ORG left Oslo"),
        task(2, "[Bo]PER left [Rome]ORG", "Bo left [Rome]LOC"),
        task(3, "the New [York]LOC Times", "the [New York Times]ORG"),
    ]
    with open_review(tmp_path, *tasks) as review:
        fixes = "[Ada]PER left [Oslo]LOC", "[Bo]PER left [Rome]LOC", "the New York Times"
        answer(review, ask_group(review, *enumerate(fixes)), "accept", ticked=[0, 2])
        assert judgements(review) == {"user 1": (3, 2, 0), "user 2": (2, 1, 0), "user 3": (0, 0, 1)}


def test_conflicts_and_what_was_set_aside_are_not_judged(tmp_path):
    with open_review(tmp_path, *(task(n, f"[{name}]PER left") for n, name in enumerate(["Ada", "Bo", "Cy"]))) as review:
        disputed = ask(review, 0, "[Ada]ORG left", needed=2)
        answer(review, disputed, "accept")
        answer(review, disputed, "keep", by="second")
        answer(review, ask(review, 1), "ambiguous")
        answer(review, ask_group(review, (2, "[Cy]ORG left")), "broken")
        assert judgements(review) == {"user 1": (0, 0, 0)}


def varied_versions(count):
    choose = random.Random(0).choice
    wordings = ["[Ada]PER left [Oslo]LOC"] * 3 + ["[Ada]PER left [Oslo]ORG", "Ada left [Oslo]LOC"]
    return [[choose(wordings) for _ in range(count)] for _ in range(60)]


def test_agreement_is_what_check_prints(tmp_path):
    with open_review(tmp_path, *(task(n, *versions) for n, versions in enumerate(varied_versions(3)))) as review:
        totals = [row for row in rows(review).values() if row.type is None]
        assert {row.annotator: row.f1 for row in totals} == annotator_agreement(review.original.sentences)[
            "by_annotator"
        ]
        assert all(row.f1_low < row.f1 < row.f1_high for row in totals)


def test_copies_of_an_annotator_narrow_no_interval(tmp_path):
    found = []
    for copies in (1, 4):
        (folder := tmp_path / str(copies)).mkdir()
        tasks = (task(n, first, *[second] * copies) for n, (first, second) in enumerate(varied_versions(2)))
        with open_review(folder, *tasks) as review:
            found.append([row for (name, _), row in rows(review).items() if name == "user 1"])
    assert found[0] == found[1]


def test_a_name_repeated_through_a_document_narrows_no_interval():
    once = [Comparison(document, document % 3 > 0, 1, 1) for document in range(30)]
    assert span_f1(once * 10) == span_f1(once)


def test_full_agreement_on_little_is_no_certainty():
    f1, low, high = span_f1([Comparison(document, 2, 2, 1) for document in range(3)])
    assert f1 == high == 100
    assert low < 65


def test_status_stays_short_and_its_json_is_whole(tmp_path):
    text = " ".join(f"[word]{letter}" for letter in "ABCDEFGHIJKLMNOPQR")
    with open_review(tmp_path, task(1, *[text] * 29, text.replace("]A", "]B"))) as review:
        answer(review, ask(review, 0), "keep")
    shown = run("status", "--workspace", tmp_path / "work").stdout
    table = shown[shown.index("Annotators (the first 20 of 30") :]
    assert len(table.splitlines()) <= 26
    assert table.splitlines()[3].startswith("user 30")
    assert "B: 1 of 2" in table
    assert "no random sample" in " ".join(table.split())
    assert len(json.loads(run("status", "--json", "--workspace", tmp_path / "work").stdout)["annotators"]) == 30 * 19


def test_names_are_text_and_go_with_the_text(tmp_path):
    one = signed(task(1, "[Ada]PER left [Oslo]ORG", "[Ada]PER left Oslo"), "<b>zoe</b>", {"email": "al@example.org"})
    with open_review(tmp_path, one) as review:
        answer(review, ask(review, 0), "edit", "[Ada]PER left [Oslo]LOC")
        full, public = (
            render_report(review.original, review.corrected(), summary=summarize(review), with_text=with_text)
            for with_text in (True, False)
        )
    assert "&lt;b&gt;zoe" in full
    assert "al@example.org" in full
    assert "zoe" not in public
    assert "example.org" not in public
    assert "Annotator 2" in public
    assert "no random sample" in public
