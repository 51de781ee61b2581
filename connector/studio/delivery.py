"""Getting the workspace's open tasks onto the server, each exactly once.

Label Studio does not notice a task that is imported twice. So a task is stored before it is sent, and whenever we
cannot be sure what arrived, the keys on the server are listed before anything is sent again.
"""

import time
from collections import defaultdict
from html import escape
from typing import Any, NamedTuple

from connector.studio.client import Studio, StudioError
from connector.studio.projects import PROJECT_OF, Projects
from connector.studio.screens import screen
from spanmend.progress import Progress, silent
from spanmend.review.records import Task
from spanmend.review.session import Review

_BATCH = 500


class Placement(NamedTuple):
    remote_id: int
    seats: int
    """How many answers the server will collect."""
    taken: int


class Delivery:
    def __init__(self, review: Review, studio: Studio, projects: Projects) -> None:
        self._review, self._studio, self._projects = review, studio, projects
        self._workspace = review.workspace
        self._batch = _BATCH

    def wanted(self) -> dict[str, dict[str, int]]:
        """By project and task key, how many more answers we are waiting for."""
        wanted: dict[str, dict[str, int]] = defaultdict(dict)
        for ballot in self._review.resolution.ballots:
            if ballot.wanted and not self._review.is_stale(ballot.task):
                wanted[PROJECT_OF[ballot.task.kind]].update(ballot.wanted)
        return wanted

    def deliver(self, progress: Progress = silent) -> dict[str, int]:
        """Send the tasks that the server lacks, and say how many went to each project."""
        self._settle_doubt()
        sent = {}
        wanted = self.wanted()
        for name in sorted(wanted):  # so "groups" exists before sentences point to it
            self._projects.ready(name)
            placed = self._placements(name)
            footer = self._footer(name, len(wanted.get("groups", ())))
            if missing := [self._review.tasks[key] for key in wanted[name] if key not in placed]:
                self._send(name, missing, footer, progress)
                sent[name], placed = len(missing), self._placements(name)
            self._projects.prefill(name)
            for key, more in wanted[name].items():
                self._set_seats(key, placed[key], placed[key].taken + more)
        return sent

    def reconcile(self, name: str) -> None:
        """Learn which of our tasks a project really holds, and remove unanswered doubles."""
        project = self._projects.known[name]
        copies = defaultdict(list)
        for task in self._studio.tasks(project.id, fields=("data", "overlap", "total_annotations")):
            copies[str(task["data"].get("key"))].append(task)
        ours = {key: sorted(tasks, key=_most_answered) for key, tasks in copies.items() if key in self._review.tasks}
        doubles = [task["id"] for tasks in ours.values() for task in tasks[1:] if not task["total_annotations"]]
        if doubles:
            selection = {"selectedItems": {"all": False, "included": doubles}}
            self._studio.request(
                "POST", "/api/dm/actions/", params={"id": "delete_tasks", "project": project.id}, json=selection
            )
        project.size = sum(map(len, copies.values())) - len(doubles)
        rows = [(key, name, task["id"], task["overlap"], task["total_annotations"]) for key, (task, *_) in ours.items()]
        with self._workspace.transaction():
            self._workspace.write("DELETE FROM pushed WHERE project = ?", [(name,)])
            self._note(rows)

    def _send(self, name: str, tasks: list[Task], footer: str, progress: Progress) -> None:
        project, review = self._projects.known[name], self._review
        pauses, total = iter(self._studio.pauses), len(tasks)
        while tasks:
            progress(f"Pushing {name}", 1 - len(tasks) / total)
            batch = tasks[: self._batch]
            screens = [screen(review.original, task, review.locate(task), footer) for task in batch]
            # If we die now, the server may still be importing when the next command looks.
            self._workspace.remember("doubt", [name, batch[0].key, time.time() + 3 + 0.02 * len(batch)])
            try:
                path = f"/api/projects/{project.id}/import"
                answer = self._studio.request("POST", path, params={"return_task_ids": "true"}, json=screens)
            except StudioError as error:
                if not error.may_pass:
                    self._workspace.remember("doubt", None)
                if error.status == 413 and len(batch) > 1:
                    self._batch = len(batch) // 2
                    continue
                if not error.may_pass or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(pause)
                self._settle_doubt()
                placed = self._placements(name)
                tasks = [task for task in tasks if task.key not in placed]
                continue
            project.size += len(batch)
            with self._workspace.transaction():
                self._note(
                    [(task.key, name, i, project.seats, 0) for task, i in zip(batch, answer["task_ids"], strict=True)]
                )
                self._workspace.remember("doubt", None)
            tasks, pauses = tasks[len(batch) :], iter(self._studio.pauses)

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

    def _footer(self, name: str, open_groups: int) -> str:
        if name != "sentences" or not open_groups:
            return ""
        # A relative link: each reviewer may reach the server under another name.
        link = escape(f"../{self._projects.known['groups'].id}/data")
        return f' · <a href="{link}">Grouped fixes are waiting</a>, and they go faster.'

    def _placements(self, name: str) -> dict[str, Placement]:
        rows = self._workspace.read("SELECT key, remote_id, seats, taken FROM pushed WHERE project = ?", name)
        return {key: Placement(*placement) for key, *placement in rows}

    def _note(self, rows: list[tuple[str, str, int, int, int]]) -> None:
        self._workspace.write("INSERT OR REPLACE INTO pushed VALUES (?, ?, ?, ?, ?)", rows)
        self._projects.save()


def _most_answered(task: dict[str, Any]) -> tuple[int, int]:
    return -task["total_annotations"], task["id"]
