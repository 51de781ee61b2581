"""A workspace stored in any format opens whole. Never write these fixtures anew: add one for each new format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from connector.studio.ledger import Ledger
from spanmend.review.applying import apply_review
from spanmend.review.session import Review
from tests.review.support import now_reads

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
