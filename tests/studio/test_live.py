"""`spanmend review`: the window of open tasks, stopping, and going on."""

import os
import signal
from pathlib import Path

import pytest

from connector.embedded import running_server
from connector.studio.client import Studio
from connector.sync.link import Link
from connector.sync.live import LiveLoop
from spanmend.rank.queue import ReviewQueue
from spanmend.review.options import ReviewOptions
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review
from tests.studio.reviewing import Desk, LiveReview, Reviewer, eventually
from tests.support import ROOT

pytestmark = pytest.mark.studio


def test_a_fast_reviewer_is_always_served_despite_skips_locks_and_a_slow_colleague(
    tmp_path, studio, reviewers, monkeypatch
):
    fast, absent, slow = reviewers
    with Review.open(tmp_path / "work", [ROOT / "connector/sample"], options=ReviewOptions(overlap=2)) as review:
        link = Link(review, Studio(studio.url, studio.token))
        monkeypatch.setattr("connector.sync.live._MOST_USERS", 2)  # the shared server's other accounts widen the window
        loop = LiveLoop(link, Planner(review, ReviewQueue.scan(review.original), grouped=False))
        loop.turn()
        project, window = link.projects.known["sentences"].id, len(review.tasks)
        held = absent.next(project)
        assert slow.next(project)["id"] == held["id"]
        for turn in range(2 * window):
            task = fast.next(project)
            fast.skip(task) if turn % 2 else fast.answer(task, "keep")
            if turn % 4 == 3:
                loop.turn()
        assert len(review.tasks) <= 3 * window + 1
        assert review.resolution.sentences == {}
        for reviewer in (absent, slow):
            reviewer.answer(held, "keep")
        loop.turn()
        assert len(review.resolution.sentences) == 1


def test_the_demo_survives_its_servers_death_stops_in_good_order_and_goes_on(tmp_path):
    desk, inside = Desk(tmp_path), Desk(tmp_path / "demo")

    def answer_some(reviewer, project):
        tasks = []
        for _ in range(3):
            tasks.append(eventually(lambda: reviewer.next(project)))
            reviewer.answer(tasks[-1], "accept")
        return [task["data"]["key"] for task in tasks]

    with LiveReview(desk, "demo") as live:
        server = running_server(tmp_path / "demo/.spanmend/server")
        reviewer, project = Reviewer(server), inside.project()
        keys = answer_some(reviewer, project)
        (child,) = Path(f"/proc/{live.process.pid}/task/{live.process.pid}/children").read_text().split()
        os.kill(int(child), signal.SIGKILL)
        eventually(lambda: "answers again" in live.err.read_text())
        keys += answer_some(reviewer, project)
    assert "Table 1" in live.out.read_text()
    assert server.token not in live.out.read_text() + live.err.read_text()
    assert server.password not in live.err.read_text()
    assert running_server(tmp_path / "demo/.spanmend/server") is None
    assert inside.status()["verdicts"] == 6
    with LiveReview(inside, "review") as again:
        assert again.login == live.login
        keys += answer_some(reviewer, project)
    assert len(set(keys)) == inside.status()["verdicts"] == 9
    assert (tmp_path / "demo/corrected/train.conll").read_bytes() != (tmp_path / "demo/sample/train.conll").read_bytes()
