"""The live loop: save verdicts as they come, and keep a short window of tasks open in front of each reviewer."""

import time
from collections import deque

from connector.screens.progress import MORE_IS_COMING, MORE_ON_REQUEST, what_is_left
from connector.studio.client import StudioError
from connector.sync.intake import Intake
from connector.sync.link import Link
from spanmend.review.planning.planner import Planner
from spanmend.review.record.records import Task

_LOOK_SECONDS = 10.0
# A task is never taken back, so a longer window means more tasks chosen before the latest verdicts were known.
# Each user adds the task that they may have locked, and what they can answer between two polls.
_OPEN, _OPEN_PER_USER, _AT_ONCE = 8, 4, 4
_TURNS_IN_RESERVE, _TURNS_REMEMBERED = 3, 10  # where turns are slow, the window grows with what each one brings in
_LISTS_OPEN, _PICKED_OPEN = 2, 6
_AT_WORK_SECONDS = 120
_MOST_USERS = 25  # a company's server has many accounts that never open our project


class LiveLoop:
    def __init__(self, link: Link, planner: Planner | None = None) -> None:
        """Until it has a planner, it saves verdicts and makes only the tasks that those call for."""
        link.bind()
        self._link, self.planner = link, planner
        self._looked: float | None = None
        self._planned_for: tuple[int, int] | None = None
        self._answers_by_turn: deque[int] = deque(maxlen=_TURNS_REMEMBERED)
        self._last_heard: dict[str, float] = {}
        self._has_more = True

    def plan_with(self, planner: Planner) -> None:
        """Go on with another ranking. The next turn takes back any open task whose sentence has changed."""
        self.planner, self._planned_for, self._looked = planner, None, None

    def turn(self) -> Intake:
        """Pull, learn, and top up."""
        link = self._link
        looking = self._looked is None or time.monotonic() - self._looked >= _LOOK_SECONDS
        try:
            intake = link.exporter.look_and_pull() if looking else link.exporter.pull()
            link.review.log.catch_up()  # `withdraw` writes to the log from another process
            self._hear(intake)
            users = min(link.exporter.accounts, _MOST_USERS)
            state = (len(link.review.log.entries), users)
            if self.planner and state != self._planned_for:
                self._top_up(self.planner, users)
            if looking or state != self._planned_for:
                link.push(at_work=self._at_work())
                if self.planner:
                    link.projects.instruct(self.planner.queue.guidelines)
                link.projects.describe(MORE_IS_COMING if self._has_more else self._what_is_left())
        except StudioError:
            self._looked = None  # a project may be gone, or the server may come back as it was yesterday
            raise
        self._planned_for = state
        if looking:
            self._looked = time.monotonic()
        return intake

    def finish(self) -> Intake:
        """Pull the last verdicts, and leave the server so that reviewers could go on without us."""
        intake = self._link.exporter.look_and_pull()
        self._link.push()
        self._link.projects.describe(self._what_is_left())
        return intake

    def _what_is_left(self) -> str:
        return what_is_left(*self.planner.unsent()) if self.planner else MORE_ON_REQUEST

    def _hear(self, intake: Intake) -> None:
        self._answers_by_turn.append(len(intake.verdicts))
        self._last_heard.update((verdict.reviewer, time.monotonic()) for verdict in intake.verdicts)

    def _at_work(self) -> list[str]:
        return [name for name, heard in self._last_heard.items() if time.monotonic() - heard < _AT_WORK_SECONDS]

    def _top_up(self, planner: Planner, users: int) -> None:
        """Groups pay best, since each is expected to mend several places. Sentences fill the rest of the window."""
        link = self._link
        if (short := _PICKED_OPEN - link.available(lambda task: task.asked_of)) > 0:
            planner.picked(short)
        window = _OPEN + _OPEN_PER_USER * users + _TURNS_IN_RESERVE * max(self._answers_by_turn)
        if (short := window - link.available()) > 0:
            short += _AT_ONCE
            if not planner.review.tasks:
                short -= len(planner.groups(1))  # a review opens with its best fixes, and not with a list
            short -= len(planner.lists(max(0, min(short, _LISTS_OPEN - link.available(_is_list)))))
            short -= len(planner.groups(short))
            self._has_more = len(planner.sentences(short)) == short


def _is_list(task: Task) -> bool:
    return task.kind == "list"
