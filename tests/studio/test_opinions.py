"""A language model in the background of a running review."""

from threading import Event

import pytest

from tests.opinions.chat_server import chat_server, knowing_answer
from tests.rank.support import clean_lines
from tests.studio.reviewing import Desk, LiveReview, eventually
from tests.studio.screen import Screen
from tests.support import write_conll

pytestmark = [pytest.mark.studio, pytest.mark.browser]
HOSTILE = "<img src=x onerror=alert(1)> $text"


def test_review_starts_before_any_answer_and_outlasts_the_endpoint(quiet, browser, tmp_path):
    desk, reviewer = Desk(tmp_path, quiet), quiet.reviewer
    lines = [*clean_lines(60), *(f"it rained for {n} hours in [Gotham]LOC ." for n in range(900, 940))]
    write_conll(desk.folder / "corpus.conll", *lines)
    may_answer = Event()

    def respond(request):
        may_answer.wait(100)
        return knowing_answer(request.sentence, HOSTILE) if len(server.requests) < 70 else (401, {}, "{}")

    flags = "--audit", 0, "--no-groups", "--detector", "tagger"
    with (
        chat_server(respond) as server,
        LiveReview(desk, "review", "corpus.conll", "--ask", server.url, *flags) as live,
    ):
        screen = Screen(browser, live.links["review"], reviewer)
        screen.verdict("s")
        may_answer.set()
        eventually(lambda: "It stopped early" in live.err.read_text())
        assert f"Sending up to 100 sentences to {server.url}" in live.err.read_text()
        for task in desk.tasks()[2:]:  # they were chosen before the answers came
            if not task["annotations"]:
                reviewer.answer(task, "keep")
        eventually(lambda: any("the language model" in str(task["data"]["options"]) for task in desk.tasks()))
        while "the language model" not in screen.page.locator(".boxes").inner_text():
            screen.verdict("s")
        option = screen.page.locator(".option", has_text="the language model")
        assert HOSTILE in option.inner_text().replace("＄", "$") and not screen.page.locator(".spanmend img").count()
        screen.page.screenshot(path=tmp_path / "opinion.png")
        if not screen.ticks[0]:
            screen.press("z")
        screen.verdict("a")
    (row,) = desk.status()["opinions"]
    assert (row["opinion"], row["right"]) == ("the language model", 1)
