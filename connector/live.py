"""The live loop: save verdicts as they come, and keep a short window of tasks open in front of each reviewer."""

import time
from collections.abc import Callable
from threading import Event

from connector.studio.client import StudioError
from connector.studio.intake import Pulled
from connector.studio.link import Link
from connector.summaries import report_problems, report_progress
from connector.terminal import counted, say
from spanmend.review.planner import Planner

POLL_SECONDS = 1.0
IDLE_POLL_SECONDS = 3.0
_LOOK_SECONDS = 10.0
_REPORT_SECONDS = 30.0
# A task is never taken back, so a longer window means more tasks chosen before the latest verdicts were known.
# Each user adds the task that they may have locked, and what they can answer between two polls.
_SENTENCES_OPEN, _SENTENCES_PER_USER, _SENTENCES_AT_ONCE = 8, 4, 4
_MOST_USERS = 25  # a company's server has many accounts that never open our project


class LiveLoop:
    def __init__(self, link: Link, planner: Planner) -> None:
        self._link, self._planner = link, planner
        self._users = 1
        self._looked = -_LOOK_SECONDS
        self._planned_for: tuple[int, int] | None = None
        self._announced: set[tuple[str, int]] = set()

    def turn(self) -> Pulled:
        """Pull, learn, and top up."""
        link = self._link
        looking = time.monotonic() - self._looked >= _LOOK_SECONDS
        if looking:
            link.look()
            self._users = min(link.accounts, _MOST_USERS)
            self._looked = time.monotonic()
        pulled = link.pull()
        link.review.catch_up()  # `withdraw` writes to the log from another process
        state = (link.review.log_length, self._users)
        if state != self._planned_for:
            self._top_up()
        if looking or state != self._planned_for:
            link.push()
            self._planned_for = state
        return pulled

    def run(self, stop: Event, tend: Callable[[bool], None]) -> None:
        """Turn until `stop` is set, whatever the server does. After each turn, `tend` hears whether it failed."""
        trouble, last_verdict, last_report = None, time.monotonic(), -_REPORT_SECONDS
        while not stop.wait(POLL_SECONDS if time.monotonic() - last_verdict < 120 else IDLE_POLL_SECONDS):
            try:
                pulled = self.turn()
            except StudioError as error:
                if str(error) != trouble:
                    say(f"{error} Trying again.")
                trouble, self._looked = str(error), -_LOOK_SECONDS
                tend(True)
                continue
            tend(False)
            if trouble:
                say("Label Studio answers again.")
                trouble = None
            if pulled.verdicts or pulled.retractions:
                last_verdict = time.monotonic()
                report_problems(self._link.review, pulled)
                if last_verdict - last_report >= _REPORT_SECONDS:
                    last_report = last_verdict
                    report_progress(self._link.review)
            for line in self.news():
                say(line)

    def news(self) -> list[str]:
        """A line for each project in which work has begun to wait since the last call."""
        link = self._link
        wanted = link.delivery.wanted()
        waiting = {(name, project.id) for name, project in link.projects.known.items() if wanted[name]}
        fresh, self._announced = sorted(waiting - self._announced), waiting
        return [
            f"{name.capitalize():<13}{link.projects.link(name)}  ({counted(len(wanted[name]), 'task')} open)"
            for name, _ in fresh
        ]

    def _top_up(self) -> None:
        link, planner = self._link, self._planner
        if (short := 1 + self._users - link.available("groups")) > 0:
            planner.groups(short)
        if (short := 1 + self._users - link.available("lists")) > 0:
            planner.lists(short)
        if (short := _SENTENCES_OPEN + _SENTENCES_PER_USER * self._users - link.available("sentences")) > 0:
            planner.sentences(short + _SENTENCES_AT_ONCE)
