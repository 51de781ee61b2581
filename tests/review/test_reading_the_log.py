"""What the terminal says about a review, with corrections and without."""

import pytest

from connector.commands.apply import write_corrected
from tests.review.support import answer, ask, start


@pytest.mark.parametrize(("verdict", "has_tables"), [("keep", False), ("accept", True)])
def test_the_end_of_a_review_has_tables_only_if_something_changed(tmp_path, capsys, verdict, has_tables):
    with start(tmp_path, "[Acme]PERSON grew .") as review:
        answer(review, ask(review, 0, "[Acme]ORG grew ."), verdict)
    write_corrected(tmp_path / "work", tmp_path / "corrected", statistics=True)
    printed = capsys.readouterr()
    assert "1 verdict saved" in printed.err
    assert ("Table 1" in printed.out) == has_tables
