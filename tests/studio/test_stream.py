"""The stream of a running review, in a browser: it does not end early, and what an answer calls for comes next."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from connector.embedded import running_server
from tests.studio.reviewing import LINES, RULES, Desk, LiveReview, Reviewer, eventually
from tests.studio.screen import Screen
from tests.support import write_conll

pytestmark = [pytest.mark.studio, pytest.mark.browser]
ANSWERS_EACH = 20


def review_of(folder, lines):
    write_conll(folder / "corpus.conll", *lines)
    return LiveReview(Desk(folder), "review", "corpus.conll", *RULES, "--audit", 0)


def test_three_reviewers_at_a_verdict_a_second_meet_no_false_end_and_a_repeat_comes_next(tmp_path, browser):
    groups = [f"[Ada]PERSON flew to [the Isle{n}]GPE ." for n in range(60)]
    sentences = [f"[Jordan{n}]ORG won in [Chile]GPE ." for n in range(300)]
    with review_of(tmp_path, sentences + groups) as live:
        colleagues = [Reviewer(running_server(tmp_path / ".spanmend/server")) for _ in range(2)]
        project, screen = live.desk.project(), Screen(browser, live.links["review"])

        def keep_answering(colleague):
            for _ in range(ANSWERS_EACH):
                due = time.monotonic() + 1
                task = colleague.next(project)
                assert task, "the stream ended"
                colleague.answer(task, "accept")
                time.sleep(max(0, due - time.monotonic()))

        with ThreadPoolExecutor() as pool:
            work = [pool.submit(keep_answering, colleague) for colleague in colleagues]
            while not all(one.done() for one in work):
                assert screen.verdict("a"), "the stream ended"
        assert [one.result() for one in work] == [None, None]

        slipped = screen.text
        screen.relabel("Chile", "ORG")
        screen.verdict("s")
        eventually(lambda: "It is asked again" in live.err.read_text())
        time.sleep(2)  # the time to read the task that the browser had loaded meanwhile
        screen.verdict("s")
        assert screen.text == slipped and ("Chile", "ORG") in screen.mentions
        assert " sentences corrected" in screen.page.locator(".head").inner_text()


def test_a_lone_reviewers_skipped_sentence_returns_and_the_end_says_what_is_left(tmp_path, browser):
    with review_of(tmp_path, LINES[:2]) as live:
        screen = Screen(browser, live.links["review"])
        skipped = screen.text
        assert screen.page.locator(".head").inner_text().startswith("Task 1 · ")
        screen.page.get_by_text("Skip", exact=True).click()
        eventually(lambda: screen.text != skipped)
        screen.await_task()
        screen.verdict("a")
        screen.await_task()
        assert screen.text == skipped
        assert not screen.verdict("a")
        screen.page.get_by_text("Every sentence has been sent for review").wait_for()
    assert live.desk.status()["changed_sentences"] == 2
