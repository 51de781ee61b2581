import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.model import Corpus, Sentence
from spanmend.corpus.schemes import from_bio, to_bio
from spanmend.errors import SpanmendError
from spanmend.measure.changes import KINDS, compare
from spanmend.measure.pairing import read_versions
from spanmend.measure.scoring import score
from tests.detect.corpora import file_of
from tests.measure.support import corpus, read_both
from tests.support import SHARED, needs_shared, run, write_conll

CASES = [
    ("deleted", "[mom]PERSON called", "mom called", 1),
    ("added", "Putin spoke", "[Putin]PERSON spoke", 1),
    ("span_changed", "[the United States]GPE", "the [United States]GPE", 2),
    ("type_changed", "[New York]PERSON", "[New York]GPE", 2),
    ("span_and_type_changed", "[the Nile]GPE", "the [Nile]LOC", 2),
    ("split", "[Lada Niva]PRODUCT", "[Lada]ORG [Niva]PRODUCT", 2),
    ("merged", "[Roe]PERSON v. [Wade]PERSON", "[Roe v. Wade]LAW", 3),
    ("regrouped", "[a b]ORG [c]ORG", "[a]ORG [b c]ORG", 2),
]


@pytest.mark.parametrize(("kind", "before", "after", "tokens"), CASES, ids=KINDS)
def test_each_kind_of_change(tmp_path, kind, before, after, tokens):
    same = " near [Oslo]GPE"
    counts = compare(corpus(tmp_path / "a", before + same), corpus(tmp_path / "b", after + same)).to_dict()
    assert {name: counts[name] for name in KINDS if counts[name]} == {kind: 1}
    assert (counts["changed_tokens"], counts["changed_sentences"]) == (tokens, 1)


def test_mentions_that_only_touch_are_separate_changes(tmp_path):
    changes = compare(corpus(tmp_path / "a", "[a]ORG b"), corpus(tmp_path / "b", "a [b]ORG")).changes
    assert [change.kind for change in changes] == ["deleted", "added"]


TAGS = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=12), max_size=8))
def test_the_totals_reconcile(rows):
    old, new = (
        [Sentence(("w",) * len(row), from_bio([tags[side] for tags in row])) for row in rows] for side in (0, 1)
    )
    first, second = (Corpus([file_of(sentences)]) for sentences in (old, new))
    n, backwards = compare(first, second).to_dict(), compare(second, first).to_dict()
    kept = sum(len({*a.spans} & {*b.spans}) for a, b in zip(old, new, strict=True))
    matched = kept + n["span_changed"] + n["type_changed"] + n["span_and_type_changed"]
    assert n["mentions_before"] == matched + n["deleted"] + n["split"] + n["merged_from"] + n["regrouped_from"]
    assert n["mentions_after"] == matched + n["added"] + n["split_into"] + n["merged"] + n["regrouped_into"]
    growth = n["mentions_after"] - n["mentions_before"]
    assert sum(counts["change"] for counts in n["types"].values()) == growth
    assert sum(counts["relabelled"] for counts in n["types"].values()) == growth - n["added"] + n["deleted"]
    assert (backwards["added"], backwards["split"]) == (n["deleted"], n["merged"])
    tags = [[tag for s in sentences for tag in to_bio(s.spans, len(s.tokens))] for sentences in (old, new)]
    assert n["changed_tokens"] == sum(a != b for a, b in zip(*tags, strict=True))


def test_a_change_of_scheme_is_no_change(tmp_path):
    (tmp_path / "b.conll").write_text("New NNP B-GPE\r\nYork NNP E-GPE\r\nand CC O\r\nPeru NNP S-GPE\r\n")
    versions = read_versions(write_conll(tmp_path / "a.conll", "[New York]GPE and [Peru]GPE"), tmp_path / "b.conll")
    assert compare(*versions).to_dict()["changed_tokens"] == 0


def test_raw_text_is_compared_although_new_mentions_cut_new_tokens(tmp_path):
    for name, end in (("a", 12), ("b", 6)):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"text": "Berlinreisen lohnen", "label": [[0, end, "LOC"]]}))
    counts = compare(*read_versions(tmp_path / "a.jsonl", tmp_path / "b.jsonl")).to_dict()
    assert (counts["span_changed"], counts["changed_tokens"]) == (1, 1)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["[Ada]PER left", "She went home"], r"b.conll, line 4: .*Token 2 .*after 'She'.* is 'went'.*a.conll.* 'came'"),
        (["[Ada]PER left", "She came"], "is the end of the sentence, but .* has 'home'"),
        (["[Ada]PER left"], "a.conll, line 4: sentence 2 is not in .*b.conll"),
    ],
)
def test_predictions_for_another_text_are_refused_with_the_place(tmp_path, lines, message):
    with pytest.raises(SpanmendError, match=message):
        score(corpus(tmp_path / "a.conll", "[Ada]PER left", "She came home"), corpus(tmp_path / "b.conll", *lines))


@pytest.fixture
def folders(tmp_path):
    """The corrected folder lies inside the original one, as `apply` leaves it, and one file has a new extension."""
    write_conll(tmp_path / "train.conll", "[the Nile]LOC", "[Ada]PER left")
    write_conll(tmp_path / "test.conll", "[Oslo]PER won")
    write_conll(tmp_path / "fixed/train.conll", "the [Nile]LOC", "[Ada]PER left")
    write_conll(tmp_path / "fixed/test.tsv", "[Oslo]LOC won")
    return tmp_path, tmp_path / "fixed"


def test_folders_get_a_column_for_each_file(folders):
    comparison = compare(*read_versions(*folders))
    assert repr(comparison) == "Comparison(changes=2, files=2)"
    assert comparison.statistics().loc["span_changed"].to_dict() == {"train.conll": 1, "test.conll": 0, "all": 1}
    assert comparison.types("role").set_index(["type", "group"]).loc["PER", "test"].tolist() == [1, 0, -1, -1]
    lines = [" ".join(line.split()) for line in run("stats", *folders).stdout.splitlines()]
    assert "Changed sentences 1 (50.00%) 1 (100.00%) 2 (66.67%)" in lines
    assert "PER 2 0 -1 (-100.00%) -1 (-50.00%) -1" in lines


def test_a_file_without_another_version_is_named(folders):
    write_conll(folders[0] / "dev.conll", "[Ada]PER")
    write_conll(folders[1] / "more.conll", "[Bo]PER met [Cy]PER")
    counts = json.loads(run("stats", *folders, "--json").stdout)
    assert counts["unshared"] == [
        {"only": "before", "file": "dev.conll", "line": 1},
        {"only": "after", "file": "more.conll", "line": 1},
    ]
    assert (counts["changed_sentences"], counts["files"]["more.conll"]["mentions_only_after"]) == (2, 2)
    assert "dev.conll has no file of the same name" in run("score", *folders, status=2).stderr


def test_every_format(folders):
    def output(style):
        return run("stats", *folders, "--format", style).stdout

    assert json.loads(output("json"))["files"]["test.conll"]["type_changed"] == 1
    assert ["change", "PER", "0", "-1", "-1"] in csv.reader(output("csv").splitlines())
    assert "| Type changed, but not span | 0 | 1 | 1 |" in output("markdown")
    assert r"Changed sentences & 1 (50.00\%) & 1 (100.00\%) & 2 (66.67\%) \\" in output("latex")


def test_one_path_is_not_enough(folders):
    assert "only one version" in run("stats", folders[0], status=2).stderr


def test_stats_does_not_wait_for_pandas(folders):
    command = [sys.executable, "-X", "importtime", "-m", "connector", "stats", *folders]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pandas" not in imported


@needs_shared
def test_conllpp_has_its_published_number_of_corrected_sentences():
    folder = SHARED / "corpora/pairs/conllpp-test"
    counts = compare(*read_both([folder / "original.conll", folder / "corrected.conll"])).to_dict()
    assert (counts["changed_sentences"], counts["mentions_before"], counts["mentions_after"]) == (186, 5648, 5702)
