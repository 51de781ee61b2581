"""A large corpus is reviewed while it is still being ranked."""

import pytest

from spanmend.corpus.limits import LARGE_CORPUS_TOKENS
from tests.studio.reviewing import RULES, Desk, LiveReview, eventually, read_back
from tests.support import write_conll

pytestmark = pytest.mark.studio


def test_its_beginning_gives_the_first_task_and_the_rest_follows(tmp_path, quiet):
    filler = [
        f"[Ada]PERSON counted {number} " + "and counted " * 48 + "." for number in range(LARGE_CORPUS_TOKENS // 100)
    ]
    first, last = "Talks with [the United States]GPE ended .", "[Ada 's]PERSON report came ."
    write_conll(tmp_path / "corpus.conll", first, *filler, last)
    desk = Desk(tmp_path, quiet)
    with LiveReview(desk, "review", "corpus.conll", *RULES, "--no-groups", "--audit", 0) as live:
        assert "still being ranked" in live.err.read_text()
        project = desk.project()
        task = quiet.reviewer.next(project)
        assert task["data"]["text"].startswith("Talks")
        quiet.reviewer.answer(task, "accept")
        eventually(lambda: "ranked now" in live.err.read_text())
        while not (task := eventually(lambda: quiet.reviewer.next(project)))["data"]["text"].startswith("Ada 's"):
            quiet.reviewer.answer(task, "keep")
        quiet.reviewer.answer(task, "accept")
    corrected = read_back(tmp_path / "corrected/corpus.conll")
    assert (corrected[0], corrected[-1]) == (
        "Talks with the [United States]GPE ended .",
        "[Ada]PERSON 's report came .",
    )
    assert desk.status()["changed_sentences"] == 2
