"""The live loop: save verdicts as they come, and keep a short window of tasks open in front of each reviewer."""

import time

from connector.studio.client import StudioError
from connector.sync.intake import Intake
from connector.sync.link import Link
from spanmend.review.planning.planner import Planner

_LOOK_SECONDS = 10.0
# A task is never taken back, so a longer window means more tasks chosen before the latest verdicts were known.
# Each user adds the task that they may have locked, and what they can answer between two polls.
_SENTENCES_OPEN, _SENTENCES_PER_USER, _SENTENCES_AT_ONCE = 8, 4, 4
_MOST_USERS = 25  # a company's server has many accounts that never open our project


class LiveLoop:
    def __init__(self, link: Link, planner: Planner) -> None:
        link.bind()
        self._link, self._planner = link, planner
        self._looked: float | None = None
        self._planned_for: tuple[int, int] | None = None

    def plan_with(self, planner: Planner) -> None:
        """Go on with another corpus. The next turn takes back the open tasks whose sentences have changed."""
        self._planner, self._planned_for, self._looked = planner, None, None

    def turn(self) -> Intake:
        """Pull, learn, and top up."""
        link = self._link
        looking = self._looked is None or time.monotonic() - self._looked >= _LOOK_SECONDS
        try:
            intake = link.exporter.look_and_pull() if looking else link.exporter.pull()
            link.review.log.catch_up()  # `withdraw` writes to the log from another process
            users = min(link.exporter.accounts, _MOST_USERS)
            state = (len(link.review.log.entries), users)
            if state != self._planned_for:
                self._top_up(users)
            if looking or state != self._planned_for:
                link.push()
        except StudioError:
            self._looked = None  # a project may be gone, or the server may come back as it was yesterday
            raise
        self._planned_for = state
        if looking:
            self._looked = time.monotonic()
        return intake

    def _top_up(self, users: int) -> None:
        link, planner = self._link, self._planner
        if (short := 1 + users - link.available("groups")) > 0:
            planner.groups(short)
        if (short := 1 + users - link.available("lists")) > 0:
            planner.lists(short)
        if (short := _SENTENCES_OPEN + _SENTENCES_PER_USER * users - link.available("sentences")) > 0:
            planner.sentences(short + _SENTENCES_AT_ONCE)
