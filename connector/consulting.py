"""Slow sources of opinions at work: while a command waits, or in the background of a live review."""

import time
from typing import TYPE_CHECKING

from connector.terminal.opinions import announce_asking, report_opinions
from spanmend.opinions.panel import Member
from spanmend.progress import Progress
from spanmend.rank.queue import ReviewQueue

if TYPE_CHECKING:
    from spanmend.review.planning.planner import Planner

_PAUSE_FOR_WORK = 9
"""Ranking anew holds up the review's loop, so it gets a tenth of the time at most."""


def consult(queue: ReviewQueue, progress: Progress) -> None:
    announce_asking(queue.panel)
    queue.consult(progress)
    report_opinions(queue.panel.members)


class Background:
    """Has one queue's slow sources work, until the next queue takes its place."""

    def __init__(self, planner: Planner) -> None:
        queue = planner.queue
        self._queue, self._due = queue, 0.0
        self._at_work: list[Member] = [member for member in queue.panel.members if not member.is_through]
        self._unheard = list(self._at_work)
        report_opinions(member for member in queue.panel.members if member.is_through)
        announce_asking(queue.panel)
        queue.panel.start(planner.briefing)

    def go_on_with(self, planner: Planner) -> None:
        self.stop()
        queue = planner.queue
        was_at_work = {member.source.name for member in self._at_work}
        self._queue, self._unheard = queue, []
        self._at_work = [member for member in queue.panel.members if member.source.name in was_at_work]
        queue.panel.start(planner.briefing)

    def turn(self) -> None:
        """Rank with what has arrived. A source is reported when its types are first mapped, and when it ends."""
        if (started := time.monotonic()) < self._due:
            return
        through = [member for member in self._at_work if member.is_through]  # before, so that all they said is in
        self._queue.take_in_opinions()
        self._due = time.monotonic() + _PAUSE_FOR_WORK * (time.monotonic() - started)
        mapped = [member for member in self._unheard if member.opinion and member.opinion.mapping]
        report_opinions(news := dict.fromkeys([*through, *mapped]))
        self._at_work = [member for member in self._at_work if member not in through]
        self._unheard = [member for member in self._unheard if member not in news]

    def stop(self) -> None:
        self._queue.panel.stop()
