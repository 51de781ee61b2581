"""Two versions whose text differs too, and repeats within one."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spanmend
from spanmend.corpus.comparing.matching import match_equal
from tests.support import ROOT, run, write_conll

BEFORE = ("[the Nile]LOC rose", "Thanks .", "[Ada]PER left erly", "[Oslo]PER won", "Thanks .")


def compared(folder, before, after):
    paths = write_conll(folder / "a.conll", *before), write_conll(folder / "b.conll", *after)
    return spanmend.compare(*(spanmend.read_corpus([path]) for path in paths)).to_dict()


def test_labels_are_counted_on_what_both_versions_have(tmp_path):
    after = (
        "[Bo]PER met [Cy]PER",
        "the [Nile]LOC rose",
        "Thanks .",
        "[Ada]PER left early",
        "[Oslo]LOC won",
        "Thanks .",
    )
    counts = compared(tmp_path, BEFORE, after)
    wanted = {"sentences": 4, "span_changed": 1, "type_changed": 1, "added": 0, "deleted": 0, "mentions_before": 2}
    wanted |= {"mentions_after": 2, "sentences_only_before": 1, "sentences_only_after": 2, "mentions_only_after": 3}
    assert {name: counts[name] for name in wanted} == wanted
    printed = run("stats", tmp_path / "a.conll", tmp_path / "b.conll").stdout
    assert "[Ada]PER left erly" in printed
    assert "[Ada]PER left early" in printed


def test_another_order_is_no_change_even_where_copies_differ(tmp_path):
    lines = [*BEFORE, "[Oslo]LOC won", "Oslo won"]
    counts = compared(tmp_path, lines, lines[::-1])
    assert (counts["changed_sentences"], counts["unshared"]) == (0, [])


def test_other_tokens_and_other_cuts_still_count_as_shared(tmp_path):
    before = ["Extra .", "Hello .", "[Ada]PER can't go . [Oslo]PER won ."]
    counts = compared(tmp_path, before, ["Hello .", "[Ada]PER ca n't go .", "[Oslo]LOC won ."])
    assert (counts["type_changed"], counts["sentences_only_before"], counts["sentences_only_after"]) == (1, 1, 0)


def test_a_sentence_is_followed_into_another_file(tmp_path):
    write_conll(tmp_path / "a/train.conll", *BEFORE)
    write_conll(tmp_path / "b/train.conll", *BEFORE[:3])
    write_conll(tmp_path / "b/test.conll", "[Oslo]LOC won", "Thanks .")
    counts = json.loads(run("stats", tmp_path / "a", tmp_path / "b", "--json").stdout)
    assert (counts["type_changed"], counts["unshared"]) == (1, [])


def test_two_corpora_that_share_nothing_are_refused(tmp_path):
    with pytest.raises(spanmend.SpanmendError, match="share no sentence"):
        compared(tmp_path, BEFORE, ["[Lima]LOC grew"])


@given(st.lists(st.integers(0, 3), max_size=12), st.lists(st.integers(0, 3), max_size=12))
def test_as_many_equals_as_possible_are_matched_and_none_twice(first, second):
    matched = match_equal(first, second)
    assert all(first[our] == second[their] for our, their in matched.items())
    assert len(set(matched.values())) == len(matched) == sum(min(first.count(n), second.count(n)) for n in range(4))


def test_impact_and_the_report_say_what_they_leave_out(tmp_path):
    blocks = (ROOT / "connector/sample/train.conll").read_text().split("\n\n")
    (tmp_path / "a.conll").write_text("\n\n".join(blocks))
    blocks.insert(Random(0).randrange(len(blocks)), "Zanzibar\tB-GPE\nwaits\tO")
    (tmp_path / "b.conll").write_text("\n\n".join(blocks))
    study = json.loads(run("impact", "a.conll", "b.conll", "--seeds", 1, "--json", cwd=tmp_path).stdout)
    assert "Sentences that only one version has are left out: 1." in study["caveats"]
    assert {result["delta"] for result in study["results"]} == {0}
    for flags, has_text in (((), True), (("--no-text",), False)):
        run("report", "a.conll", "b.conll", *flags, cwd=tmp_path)
        page = (tmp_path / "report.html").read_text()
        assert "Sentences that only one version has" in page
        assert ("Zanzibar" in page) == has_text


def test_check_reports_what_train_shares_and_what_is_labelled_in_two_ways(tmp_path):
    write_conll(tmp_path / "train.conll", "Thanks .", "[Oslo]LOC won", "[Ada]PER left", "[Ada]PER left")
    write_conll(tmp_path / "dev.conll", "[Lima]LOC grew")
    write_conll(tmp_path / "test.conll", "Thanks .", "[Oslo]ORG won", "[Lima]LOC grew")
    summary = json.loads(run("check", ".", "--json", cwd=tmp_path).stdout)
    shared = [(leak["role"], leak["place"], leak["in_train"]) for leak in summary["shared_with_train"]]
    assert shared == [("test", "test.conll:4", "train.conll:4"), ("test", "test.conll:1", "train.conll:1")]
    (copies,) = summary["labelled_differently"]
    assert {copy["text"] for copy in copies} == {"[Oslo]LOC won", "[Oslo]ORG won"}
    printed = run("check", ".", cwd=tmp_path).stdout
    assert "Train has 2 sentences of test too, 1 of them with mentions" in printed
    assert "Repeated with different labels: 1 sentence." in printed
