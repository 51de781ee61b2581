"""Every annotator is read. One version is the corpus, and the others are findings."""

import json

import pytest

from spanmend.corpus.writing import render
from tests.corpus.cases import read, shown, spans
from tests.corpus.exports import lines, record, task, write_export
from tests.support import run

VERSIONS = "[Ada]PER left [Oslo]ORG. Fine.", "[Ada]PER left [Oslo]LOC. Fine.", "[Ada]PER left Oslo. Fine."


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "export.json", task(17, *VERSIONS), task(18, "[Bo]PER ran."))


def test_the_ground_truth_is_the_corpus_and_only_it_is_written():
    one = task(1, *VERSIONS)
    one["annotations"][1]["ground_truth"] = True
    file = read(json.dumps([one]))
    assert shown(file)[0] == "[Ada]PER left [Oslo]LOC ."
    assert [version.annotator for version in file.sentences[0].versions] == ["user 2", "user 1", "user 3"]
    [edited] = json.loads(render(file, {0: ()}))
    assert edited["annotations"] == [
        one["annotations"][0],
        one["annotations"][1] | {"result": []},
        one["annotations"][2],
    ]


def test_agreement_by_type_and_by_annotator(export):
    assert json.loads(run("check", export, "--json").stdout)["agreement"] == {
        "sentences": 2,
        "disputed_sentences": 1,
        "f1": 60.0,
        "by_type": {"PER": 100.0, "ORG": 0, "LOC": 0},
        "by_annotator": {"user 1": 57.14, "user 2": 57.14, "user 3": 66.67},
    }
    assert "By annotator, against the others: user 1 57.1, user 2 57.1, user 3 66.7" in run("check", export).stdout


def test_each_version_is_a_fix_and_the_reason_says_who_said_what(export):
    [line] = run("scan", export, "--detector", "disagrees", "--json").stdout.splitlines()
    found = json.loads(line)
    assert found["record"] == 17
    assert [finding["fix"]["added"] for finding in found["findings"]] == [[[2, 3, "LOC"]], []]
    assert found["findings"][0]["reason"] == "user 2: [Oslo]LOC · user 1: [Oslo]ORG · user 3: “Oslo” is no mention"
    assert "export.json:1 (record 17)" in run("scan", export, "--detector", "disagrees").stdout
    assert "export.json:1 (record 18)" in run("mentions", export, "--csv").stdout


@pytest.mark.parametrize("names", [("id", "annotator"), ("_input_hash", "_annotator_id")])
def test_flat_exports_repeat_a_text_for_each_annotator(names):
    rows = [record(text, **dict(zip(names, (5, who), strict=True))) for text, who in zip(VERSIONS, "abc", strict=True)]
    file = read(lines(rows[0], record("Other.", **{names[0]: 6, names[1]: "a"}), *rows[1:]))
    assert shown(file) == ["[Ada]PER left [Oslo]ORG .", "Fine .", "Other ."]
    assert file.sentences[0].versions[1:] == (("b", spans("[Ada]PER left [Oslo]LOC")), ("c", spans("[Ada]PER")))
