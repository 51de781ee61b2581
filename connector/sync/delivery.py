"""Getting the workspace's open tasks onto the server, each exactly once.

Label Studio does not notice a task that is imported twice. So a task is stored before it is sent, and whenever we
cannot be sure what arrived, the keys on the server are listed before anything is sent again.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from urllib.parse import urlsplit

from connector.screens.markup import escape
from connector.screens.tasks import screen
from connector.studio.client import StudioError
from connector.studio.ledger import Copy, PendingImport, Project
from connector.studio.site import Site
from connector.sync.projects import PROJECT_OF, Projects
from connector.sync.seating import seat, serving_copies
from spanmend.progress import Progress, silent
from spanmend.review.record.records import Task
from spanmend.review.session import Review

BATCH = 500


class Delivery:
    def __init__(self, review: Review, site: Site, projects: Projects) -> None:
        self._review, self._site, self._studio, self._projects = review, site, site.studio, projects
        self._batch = BATCH
        self.sent: Counter[str] = Counter()

    def wanted(self) -> dict[str, dict[str, int]]:
        """By project and task key, how many more answers we are waiting for."""
        wanted: dict[str, dict[str, int]] = defaultdict(dict)
        for ballot in self._review.resolution.ballots:
            if ballot.wanted and not self._review.is_stale(ballot.task):
                wanted[PROJECT_OF[ballot.task.kind]].update(ballot.wanted)
        return wanted

    def deliver(self, progress: Progress = silent) -> None:
        """Send the open tasks that the server lacks, and have each collect as many answers as we wait for."""
        for project in self._projects.known.values():
            self._settle_pending(project)
        self._projects.follow_lowered_overlap()
        wanted = self.wanted()
        for name in sorted(wanted):  # "groups" exists before sentences point to it
            there = serving_copies(self._review, self._site, self._projects.ready(name))
            if missing := [self._review.tasks[key] for key in wanted[name] if key not in there]:
                self.send(name, missing, len(missing), progress)
            self._projects.prefill(name)
        for name, project in self._projects.known.items():
            seat(self._review, self._site, project, wanted.get(name, {}), progress)

    def send(self, name: str, tasks: Iterable[Task], expected: int, progress: Progress = silent) -> None:
        """Import stored tasks. While the server takes one batch, the next is drawn from `tasks` and made ready."""
        review, footer = self._review, self._footer(name)
        screens = ((task.key, screen(review.original, task, review.locate(task), footer)) for task in tasks)
        waiting = dict(islice(screens, self._batch))
        pauses = iter(self._studio.pauses)
        with ThreadPoolExecutor(1) as background:
            while waiting:
                progress(f"Pushing {name}", min(self.sent[name] / expected, 1))
                project, keys = self._projects.ready(name), list(islice(waiting, self._batch))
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
                self.sent[name] += len(keys)
                for key in keys:
                    del waiting[key]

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

    def _footer(self, name: str) -> str:
        if name != "sentences" or not self.wanted()["groups"]:
            return ""
        link = escape(urlsplit(self._projects.link("groups")).path)  # reviewers may reach the server under other names
        return f' · <a href="{link}">Grouped fixes are waiting</a>, and they go faster.'
