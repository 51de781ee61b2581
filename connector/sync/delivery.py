"""Getting the workspace's open tasks onto the server, each exactly once.

Label Studio does not notice a task that is imported twice. So a task is stored before it is sent, and whenever we
cannot be sure what arrived, the keys on the server are listed before anything is sent again.
"""

import time
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import Any

from connector.screens.progress import ProgressLines
from connector.screens.tasks import screen
from connector.studio.client import StudioError
from connector.studio.ledger import Copy, PendingImport, Project
from connector.studio.site import Site
from connector.sync.projects import Projects
from connector.sync.seating import Seating
from spanmend.progress import Progress, silent
from spanmend.review.record.records import Task
from spanmend.review.session import Review

BATCH = 500


class Delivery:
    def __init__(self, review: Review, site: Site, projects: Projects) -> None:
        self._review, self._site, self._studio, self._projects = review, site, site.studio, projects
        self._batch = BATCH
        self._lines = ProgressLines(review)
        self._seating = Seating(review, site)
        self.sent = 0

    def wanted(self) -> dict[str, int]:
        """By task key, how many more answers we are waiting for."""
        ballots = self._review.resolution.ballots
        waiting = (ballot for ballot in ballots if ballot.wanted and not self._review.is_stale(ballot.task))
        return {key: answers for ballot in waiting for key, answers in ballot.wanted.items()}

    def deliver(self, progress: Progress = silent, at_work: Collection[str] | None = None) -> None:
        """Send the open tasks that the server lacks, and have each collect as many answers as we wait for.

        `at_work` are the people who are reviewing now, if we will look again in a moment.
        """
        projects, self._seating.at_work = self._projects, at_work
        for project in projects.known.values():
            self._settle_pending(project)
        projects.follow_lowered_overlap()
        if wanted := self.wanted():
            there = self._seating.serving_copies(projects.ready())
            if missing := [self._review.tasks[key] for key in wanted if key not in there]:
                self.send(sorted(missing, key=lambda task: task.asked_of is None), len(missing), progress)
            projects.tune()
        for project in projects.known.values():
            is_stream = project is projects.stream
            reserved = self._seating.reservations(wanted) if is_stream and projects.can_put_first else {}
            self._seating.seat(project, wanted if is_stream else {}, reserved, progress)

    def send(
        self, tasks: Iterable[Task], expected: int, progress: Progress = silent, *, is_batch: bool = False
    ) -> None:
        """Import stored tasks. While the server takes some, the next are drawn from `tasks` and made ready.

        After a batch nothing follows by itself, and its last task says so.
        """
        screens, sent_before = self._screens(tasks, is_batch), self.sent
        waiting = dict(islice(screens, self._batch))
        pauses = iter(self._studio.pauses)
        with ThreadPoolExecutor(1) as background:
            while waiting:
                progress("Pushing tasks", min((self.sent - sent_before) / expected, 1))
                project, keys = self._projects.ready(), list(islice(waiting, self._batch))
                # If we die now, the server may still be importing when the next command looks.
                project.pending = PendingImport(first_key=keys[0], deadline=time.time() + 3 + 0.02 * len(keys))
                self._site.save()
                imported = background.submit(self._studio.import_tasks, project.id, [waiting[key] for key in keys])
                waiting.update(islice(screens, max(0, 2 * self._batch - len(waiting))))
                try:
                    self._arrived(project, keys, imported.result())
                    pauses = iter(self._studio.pauses)
                except StudioError as error:
                    self._recover(project, error, len(keys), pauses)
                    there = self._keys(project)
                    keys = [key for key in keys if key in there]
                self.sent += len(keys)
                for key in keys:
                    del waiting[key]

    def _screens(self, tasks: Iterable[Task], is_batch: bool) -> Iterator[tuple[str, dict[str, Any]]]:
        corrected = len(self._review.resolution.changes)
        for task, following in pairwise(chain(tasks, [None])):
            assert task is not None
            line = self._lines.of(task, corrected, ends_batch=is_batch and following is None)
            yield task.key, screen(self._review, task, line)

    def _arrived(self, project: Project, keys: list[str], answer: list[int] | int) -> None:
        if isinstance(answer, int):
            assert project.pending is not None
            project.pending.job = answer
            self._site.save()
            answer = self._studio.await_import(project.id, answer)
        project.pending = None
        if len(answer) == len(keys):
            self._site.note(
                project, [Copy(number, key, project.seats) for key, number in zip(keys, answer, strict=True)]
            )
        else:
            self._site.survey(project)

    def _recover(self, project: Project, error: StudioError, size: int, pauses: Iterator[float]) -> None:
        """Get ready to try a failed import again, or raise its error."""
        was_accepted = project.pending is not None and project.pending.job is not None
        if not error.may_pass and not was_accepted:  # refused outright, so nothing arrived
            project.pending = None
            self._site.save()
        if error.status == 413 and size > 1:
            self._batch = size // 2
        elif error.may_pass and not was_accepted and (pause := next(pauses, None)) is not None:
            time.sleep(pause)
            self._settle_pending(project)
        else:
            raise error

    def _settle_pending(self, project: Project) -> None:
        """After an import whose end we never heard of, wait until its tasks show up or have had their time."""
        if (pending := project.pending) is None:
            return
        if pending.job is not None:
            try:
                self._studio.await_import(project.id, pending.job)
            except StudioError as error:
                if error.may_pass:
                    raise
        while True:
            last_look = pending.job is not None or time.time() >= pending.deadline
            self._site.survey(project)
            if last_look or pending.first_key in self._keys(project):
                break
            time.sleep(1)
        project.pending = None
        self._site.save()

    def _keys(self, project: Project) -> set[str]:
        return {copy.key for copy in self._site.copies(project).values()}
