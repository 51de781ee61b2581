"""A workspace stored in any format opens whole. Never write these fixtures anew: add one for each new format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from spanmend.review.applying import apply_review
from spanmend.review.session import Review
from tests.review.support import now_reads


def test_format_1(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("workspace-1"), tmp_path / "project")
    with closing(sqlite3.connect(folder / "work/workspace.sqlite")) as database:
        database.executescript((folder / "work/workspace.sql").read_text("utf-8"))
    applied_in_place = (folder / "corpus.conll").read_bytes()
    with Review.open(folder / "work") as review:
        assert [now_reads(review, number) for number in range(5)] == [
            *("the [US]GPE won", "[the UK]GPE lost", "[Jordan]PER met [Ada]PER", "[Bo]PER ran", "[Cy]ORG sat")
        ]
        assert (len(review.log.entries), review.options.overlap, list(review.resolution.changes)) == (10, 2, [0, 2, 3])
        assert apply_review(review, tmp_path / "out").paths[0].read_bytes() == applied_in_place
