"""Getting the workspace's open tasks onto the server, each exactly once.

Label Studio does not notice a task that is imported twice. So a task is stored before it is sent, and whenever we
cannot be sure what arrived, the keys on the server are listed before anything is sent again.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from html import escape
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from connector.studio.client import Studio, StudioError, task_query
from connector.studio.projects import PROJECT_OF, Projects
from connector.studio.screens import screen
from spanmend.progress import Progress, silent
from spanmend.review.records import Task
from spanmend.review.session import Review

BATCH = 500


class Placement(NamedTuple):
    remote_id: int
    seats: int
    """How many answers the server will collect."""
    taken: int


class Delivery:
    def __init__(self, review: Review, studio: Studio, projects: Projects) -> None:
        self._review, self._studio, self._projects = review, studio, projects
        self._workspace = review.workspace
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
        self._settle_doubt()
        self._recall_stale()
        for name, wanted in sorted(self.wanted().items()):  # "groups" exists before sentences point to it
            self._projects.ready(name)
            placed = self._placements(name)
            if missing := [self._review.tasks[key] for key in wanted if key not in placed]:
                self.send(name, missing, len(missing), progress)
                placed = self._placements(name)
            self._projects.prefill(name)
            for key, more in wanted.items():
                self._set_seats(key, placed[key], placed[key].taken + more)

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
                self._workspace.remember("doubt", [name, keys[0], time.time() + 3 + 0.02 * len(keys)])
                imported = background.submit(self._import, project.id, [waiting[key] for key in keys])
                waiting.update(islice(screens, max(0, 2 * self._batch - len(waiting))))
                try:
                    self._arrived(name, keys, imported.result())
                    pauses = iter(self._studio.pauses)
                except StudioError as error:
                    self._recover(error, len(keys), pauses)
                    placed = self._placements(name)
                    keys = [key for key in keys if key in placed]
                self.sent[name] += len(keys)
                for key in keys:
                    del waiting[key]

    def reconcile(self, name: str) -> None:
        """Learn which of our tasks a project really holds, and remove unanswered doubles."""
        project = self._projects.known[name]
        copies = defaultdict(list)
        for task in self._studio.tasks(project.id, fields=("data", "overlap", "total_annotations")):
            copies[str(task["data"].get("key"))].append(task)
        ours = {key: sorted(tasks, key=_most_answered) for key, tasks in copies.items() if key in self._review.tasks}
        doubles = [task["id"] for tasks in ours.values() for task in tasks[1:] if not task["total_annotations"]]
        self._delete_unanswered(project.id, doubles)
        project.size, project.cursor = sum(map(len, copies.values())) - len(doubles), None
        rows = [(key, name, task["id"], task["overlap"], task["total_annotations"]) for key, (task, *_) in ours.items()]
        with self._workspace.transaction():
            self._workspace.write("DELETE FROM pushed WHERE project = ?", [(name,)])
            self._note(rows)

    def _recall_stale(self) -> None:
        """A task whose sentence has changed would only waste a review. It is sent again if the sentence comes back."""
        review = self._review
        for name, project in self._projects.known.items():
            unanswered = ((key, placement) for key, placement in self._placements(name).items() if not placement.taken)
            if stale := [placement.remote_id for key, placement in unanswered if review.is_stale(review.tasks[key])]:
                self._delete_unanswered(project.id, stale)
                self.reconcile(name)

    def _delete_unanswered(self, project: int, ids: list[int]) -> None:
        """The server checks that they are unanswered, since an answer may have come in after we looked."""
        if ids:
            selection = task_query([("total_annotations", "equal", "Number", 0)], ids)
            self._studio.request(
                "POST", "/api/dm/actions/", params={"id": "delete_tasks", "project": project}, json=selection
            )

    def _import(self, project: int, screens: list[dict[str, Any]]) -> list[int]:
        path = f"/api/projects/{project}/import"
        return list(self._studio.request("POST", path, params={"return_task_ids": "true"}, json=screens)["task_ids"])

    def _arrived(self, name: str, keys: list[str], ids: list[int]) -> None:
        project = self._projects.known[name]
        project.size += len(keys)
        with self._workspace.transaction():
            self._note([(key, name, remote_id, project.seats, 0) for key, remote_id in zip(keys, ids, strict=True)])
            self._workspace.remember("doubt", None)

    def _recover(self, error: StudioError, size: int, pauses: Iterator[float]) -> None:
        """Get ready to try a failed import again, or raise its error."""
        if not error.may_pass:  # refused outright, so nothing arrived
            self._workspace.remember("doubt", None)
        if error.status == 413 and size > 1:
            self._batch = size // 2
        elif error.may_pass and (pause := next(pauses, None)) is not None:
            time.sleep(pause)
            self._settle_doubt()
        else:
            raise error

    def _settle_doubt(self) -> None:
        """After an import whose answer we never got, wait until its tasks show up or have had their time."""
        if doubt := self._workspace.recall("doubt"):
            name, key, deadline = doubt
            while name in self._projects.known:
                last_look = time.time() >= deadline
                self.reconcile(name)
                if last_look or key in self._placements(name):
                    break
                time.sleep(1)
            self._workspace.remember("doubt", None)

    def _set_seats(self, key: str, placement: Placement, seats: int) -> None:
        if seats != placement.seats:
            self._studio.request(
                "PATCH", f"/api/tasks/{placement.remote_id}/", json={"overlap": seats, "is_labeled": False}
            )
            self._workspace.write("UPDATE pushed SET seats = ? WHERE key = ?", [(seats, key)])

    def _footer(self, name: str) -> str:
        if name != "sentences" or not self.wanted()["groups"]:
            return ""
        link = escape(urlsplit(self._projects.link("groups")).path)  # reviewers may reach the server under other names
        return f' · <a href="{link}">Grouped fixes are waiting</a>, and they go faster.'

    def _placements(self, name: str) -> dict[str, Placement]:
        rows = self._workspace.read("SELECT key, remote_id, seats, taken FROM pushed WHERE project = ?", name)
        return {key: Placement(*placement) for key, *placement in rows}

    def _note(self, rows: list[tuple[str, str, int, int, int]]) -> None:
        self._workspace.write("INSERT OR REPLACE INTO pushed VALUES (?, ?, ?, ?, ?)", rows)
        self._projects.save()


def _most_answered(task: dict[str, Any]) -> tuple[int, int]:
    return -task["total_annotations"], task["id"]
