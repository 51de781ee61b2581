"""A workspace stored in any format opens whole. Never write these fixtures anew: add one for each new format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from connector.studio.ledger import Ledger
from spanmend.review.applying import apply_review
from spanmend.review.session import Review
from tests.review.support import answer, now_reads, withdraw

CORRECTED = ["the [US]GPE won", "[the UK]GPE lost", "[Jordan]PER met [Ada]PER", "[Bo]PER ran", "[Cy]ORG sat"]


def unpack(version, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name(f"workspace-{version}"), tmp_path / "project")
    with closing(sqlite3.connect(folder / "work/workspace.sqlite")) as database:
        database.executescript((folder / "work/workspace.sql").read_text("utf-8"))
    return folder


@pytest.mark.parametrize(("version", "entries", "overlap"), [(1, 10, 2), (2, 14, 1)])
def test_it_opens_with_all_that_it_had_decided(tmp_path, version, entries, overlap):
    folder = unpack(version, tmp_path)
    applied_in_place = (folder / "corpus.conll").read_bytes()
    for read_only in (True, False, False):
        with Review.open(folder / "work", read_only=read_only) as review:
            assert [now_reads(review, number) for number in range(5)] == CORRECTED
            assert (len(review.log.entries), review.options.overlap) == (entries, overlap)
            assert (len(review.standing.retracted), len(review.standing.withdrawn)) == (1, 1)
            if not read_only:
                assert apply_review(review, tmp_path / "out").paths[0].read_bytes() == applied_in_place


def test_format_2_knows_its_server_and_what_is_missing_there(tmp_path):
    with Review.open(unpack(2, tmp_path) / "work") as review:
        ledger = Ledger(review.workspace.database)
        assert ledger.copies(ledger.bound, ledger.bound.projects["sentences"])[21].visitors == {3: None}
        assert [verdict.reviewer for verdict in review.standing.missing] == ["first"]


def test_a_migration_that_fails_halfway_leaves_format_1_as_it_was(tmp_path, monkeypatch):
    folder = unpack(1, tmp_path)
    stored = (folder / "work/workspace.sqlite").read_bytes()
    monkeypatch.setattr("spanmend.review.record.migration._record_additions", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Review.open(folder / "work")
    assert (folder / "work/workspace.sqlite").read_bytes() == stored


def test_verdicts_on_whole_records_and_on_earlier_guesses_still_count(tmp_path):
    """Format 1 read unannotated tasks, a prediction, a wrong code page, and a column of predictions."""
    folder = unpack("1-documents", tmp_path)
    applied_in_place = [path.read_bytes() for path in sorted((folder / "corpus").iterdir())]
    for read_only in (True, False, False):
        with Review.open(folder / "work", read_only=read_only) as review:
            assert (review.resolution.stale, list(review.resolution.changes)) == ([], [0, 1, 2, 4, 5, 7])
            assert now_reads(review, 1) == "[Ada]PER left [Oslo]LOC . [Bo]PER came . Thanks ."
            if not read_only:
                assert [path.read_bytes() for path in apply_review(review, tmp_path / "out").paths] == applied_in_place
    export = folder / "corpus/export.json"
    export.write_text(export.read_text().replace("came here", "was here"))
    with Review.open(folder / "work") as review:
        assert (len(review.resolution.stale), list(review.resolution.changes)) == (1, [1, 2, 4, 5, 7])


def test_a_file_that_reads_as_it_did_is_not_held_to_the_earlier_way(tmp_path):
    with Review.open(unpack(2, tmp_path) / "work") as review:
        assert review.originals.tracked["corpus.conll"].earlier_parsing is None


def test_format_3_finds_its_sentences_where_they_were_cut(tmp_path):
    folder = unpack(3, tmp_path)
    with Review.open(folder / "work") as review:
        assert [now_reads(review, number) for number in range(len(review.original.sentences))] == [
            "Dr. [Ada]ORG left [Oslo]LOC . Then Bo came on 3 . Mai .",
            '" Who ? Me , " he said .',
            "北 京 很 大 。",
            "[上 海]LOC 也 是 。",
        ]
        assert apply_review(review, tmp_path / "out").paths[0].read_bytes() == (folder / "export.json").read_bytes()


def test_verdicts_from_before_nested_mentions_were_read_still_count_and_keep_those(tmp_path):
    folder = unpack("1-nested", tmp_path)
    corpus = folder / "corpus.jsonl"
    applied_in_place = corpus.read_bytes()
    with Review.open(folder / "work") as review:
        assert [now_reads(review, number) for number in (0, 1)] == [
            "The [Bank of [Peru]GPE]ORG lent money .",
            "The mayor of [Lima]GPE spoke .",
        ]
        assert apply_review(review, tmp_path / "out").paths[0].read_bytes() == applied_in_place
        answer(review, list(review.tasks.values())[2], "edit", "Ada met the [king of Spain]ORG .")
        assert now_reads(review, 2) == "Ada met the [king of [Spain]GPE]ORG ."

    corpus.write_text(corpus.read_text().replace("Ada met", "Eve met"))
    with Review.open(folder / "work") as review:
        withdraw(review, reviewer="first")
        assert now_reads(review, 0) == "[The Bank of [Peru]GPE]ORG lent money ."
        assert now_reads(review, 1) == "The [mayor of [Lima]GPE]JOB spoke ."


def test_format_4_has_verdicts_on_nested_mentions(tmp_path):
    folder = unpack(4, tmp_path)
    with Review.open(folder / "work") as review:
        assert now_reads(review, 0) == "The [Bank of [Peru]PER]ORG lent money ."
        assert apply_review(review, tmp_path / "out").paths[0].read_bytes() == (folder / "corpus.jsonl").read_bytes()
