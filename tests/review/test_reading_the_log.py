"""What a user is told about a review, with corrections and without."""

import re

import pytest

from connector.commands.apply import write_corrected
from connector.screens.progress import ProgressLines
from tests.review.support import answer, ask, start
from tests.support import run


@pytest.mark.parametrize(("verdict", "has_tables"), [("keep", False), ("accept", True)])
def test_the_end_of_a_review_has_tables_only_if_something_changed(tmp_path, capsys, verdict, has_tables):
    with start(tmp_path, "[Acme]PERSON grew .") as review:
        answer(review, ask(review, 0, "[Acme]ORG grew ."), verdict)
    write_corrected(tmp_path / "work", tmp_path / "corrected", statistics=True)
    printed = capsys.readouterr()
    assert "1 verdict saved" in printed.err
    assert ("Table 1" in printed.out) == has_tables


def test_the_log_says_when_it_is_empty_and_names_its_time_zone(tmp_path):
    with start(tmp_path, "[Acme]PERSON grew .") as review:
        empty = run("log", "--workspace", "work", cwd=tmp_path)
        assert (empty.stdout, empty.stderr) == ("", "Nothing has been corrected yet.\n")
        assert run("log", "--json", "--workspace", "work", cwd=tmp_path).stdout == "[]\n"
        answer(review, ask(review, 0, "[Acme]ORG grew ."), "accept")
    assert re.search(r" \d\d:\d\d UTC ", run("log", "--workspace", "work", cwd=tmp_path).stdout)


def test_the_last_doubted_sentence_does_not_say_that_it_is_done(tmp_path):
    with start(tmp_path, "[Acme]PERSON grew .") as review:
        last = ask(review, 0).model_copy(update={"doubted_left": 0})
        assert ProgressLines(review).of(last, 0, ends_batch=False) == "Task 1 · no more doubted sentences"
