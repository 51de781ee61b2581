"""`status` of a large corpus is kept ready, and is never out of date."""

import pytest

from connector import status_report
from connector.status_report import keep_status, status_of
from tests.review.support import answer, ask, start
from tests.support import write_conll

LINES = ("[Ada]ORG left .", "[Bo]PER came .")


@pytest.fixture
def review(tmp_path, monkeypatch):
    monkeypatch.setattr(status_report, "LARGE_CORPUS_TOKENS", 0)
    with start(tmp_path, *LINES) as review:
        answer(review, ask(review, 0), "edit", "[Ada]PER left .")
        yield review


def test_what_was_kept_is_what_would_be_worked_out_and_needs_no_reading(review, monkeypatch):
    worked_out = status_of(review.workspace.folder)
    keep_status(review)
    monkeypatch.delattr("connector.opening.open_review")
    assert status_of(review.workspace.folder) == worked_out


def test_a_new_verdict_outdates_it(review):
    keep_status(review)
    answer(review, ask(review, 1), "keep")
    assert status_of(review.workspace.folder)["verdicts"] == 2


@pytest.mark.parametrize("is_kept_first", [True, False])
def test_an_edit_of_the_corpus_outdates_it(tmp_path, review, is_kept_first):
    if is_kept_first:
        keep_status(review)
    write_conll(tmp_path / "corpus.conll", *LINES, "[Cy]PER sat .")
    keep_status(review)
    assert status_of(review.workspace.folder)["sentences"] == 3
