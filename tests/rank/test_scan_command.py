import json

import pytest

from tests.rank.support import clean_lines
from tests.support import run, write_conll


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan")
    write_conll(folder / "train.conll", *clean_lines(150))
    write_conll(folder / "test.conll", "the crowd went home .", "it rained in [Oslo]PER .", "it rained in [Peru .]LOC")
    return folder


def test_json_has_a_line_for_each_flagged_sentence(folder):
    done = run("scan", "train.conll", "test.conll", "--json", cwd=folder)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record["score"] for record in records] == sorted((record["score"] for record in records), reverse=True)
    record = next(record for record in records if (record["file"], record["sentence"]) == ("test.conll", 1))
    assert (record["line"], record["suggested"]) == (7, ["O", "O", "O", "B-LOC", "O"])
    assert record["findings"][0]["reason"].startswith("“Oslo” is LOC in ")
    assert record["findings"][0]["fix"] == {"removed": [[3, 4, "PER"]], "added": [[3, 4, "LOC"]]}
    assert "test: test.conll" in done.stderr and "Profile: " in done.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["test.conll", "train.conll"]


def test_text_shows_the_place_the_fix_and_the_reason(folder):
    place, text, option = run("scan", ".", "--detector", "rules", cwd=folder).stdout.strip().splitlines()
    assert place.startswith("test.conll:13 ")
    assert text == "  it rained in [Peru .]LOC"
    assert option.startswith("  [x] 90%  [Peru .]LOC → [Peru]LOC .  punctuation: ")


@pytest.mark.parametrize(("allowed", "status"), [(0, 1), (1, 0)])
def test_fail_above_counts_all_that_is_flagged(folder, allowed, status):
    done = run("scan", ".", "--detector", "rules", "--limit", 0, "--fail-above", allowed, cwd=folder, status=status)
    assert done.stdout == "" and "Flagged 1 of 153 sentences." in done.stderr
