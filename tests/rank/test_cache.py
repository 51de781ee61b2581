import pytest

from spanmend.corpus.reading import read_corpus
from spanmend.detect.options import DetectOptions
from spanmend.rank import scanning
from spanmend.rank.options import RankOptions
from spanmend.rank.queue import ReviewQueue
from tests.rank.support import clean_lines, queue_of
from tests.support import ROOT, write_conll

LINES = clean_lines(30)


@pytest.fixture
def scans(monkeypatch):
    """Grows by one whenever the detectors really run."""
    calls, detect = [], scanning.detect
    monkeypatch.setattr(scanning, "detect", lambda *arguments: calls.append(1) or detect(*arguments))
    return calls


def test_an_unchanged_corpus_resumes_with_the_same_queue(tmp_path, scans):
    first, second = (ReviewQueue.scan(read_corpus([ROOT / "connector" / "sample"]), cache=tmp_path) for _ in range(2))
    assert len(scans) == 1
    assert (second.best(None), second.proposals()) == (first.best(None), first.proposals())


def test_any_change_scans_again_and_leaves_one_entry(tmp_path, scans):
    cache, rules, reference = tmp_path / "cache", tmp_path / "rules.toml", tmp_path / "reference.conll"
    rules.write_text("")
    options = DetectOptions(rules_file=rules), RankOptions(reference=(write_conll(reference, *LINES[:3]),))
    queue_of(tmp_path, LINES, *options, cache=cache)
    rules.write_text("# edited")
    queue_of(tmp_path, LINES, *options, cache=cache)
    write_conll(reference, *LINES[:4])
    queue_of(tmp_path, LINES, *options, cache=cache)
    queue_of(tmp_path, [line.replace("]ORG", "]LOC") for line in LINES], *options, cache=cache)
    queue_of(tmp_path, LINES, cache=cache)
    queue_of(tmp_path, LINES, DetectOptions(strict=True), cache=cache)
    assert len(scans) == 6 and len(list(cache.iterdir())) == 1


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_damaged_entry_is_made_again(tmp_path, scans, kept):
    first = queue_of(tmp_path, LINES, cache=tmp_path / "cache")
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:kept])
    assert queue_of(tmp_path, LINES, cache=tmp_path / "cache").best(5) == first.best(5)
    assert len(scans) == 2


def test_a_cache_that_cannot_be_written_is_only_a_warning(tmp_path, caplog):
    (tmp_path / "cache").write_text("not a folder")
    assert queue_of(tmp_path, LINES, cache=tmp_path / "cache").best(1)
    assert "Could not keep the scan" in caplog.text
