"""A review's corrections in its project: as an export that shows them, or written into the project itself."""

import time
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from connector.project.address import ProjectAddress
from connector.project.cache import Task, open_cache, project_identity
from connector.project.goals import MirrorLines, find_goals, unmet
from connector.project.holding import Annotation, by_id, settled
from connector.project.journal import Entry, Journal, Pending, Written
from connector.project.steps import Goal, Step, has_one_version, plan
from connector.project.stretch import Stretch
from connector.studio.access import own_server
from connector.studio.client import Studio, StudioError
from spanmend.errors import SpanmendError
from spanmend.progress import Progress
from spanmend.review.originals.projects import Corrections, ProjectChanges
from spanmend.review.record.workspace import Workspace

_MOST_STEPS = 3  # taking ours out of one annotation, writing into another, and finding that all is well


class Sent(NamedTuple):
    """A request that the server has answered."""

    entry: Entry
    """As it was noted before the request."""
    annotation: int | None
    saved_at: datetime | None
    """None for a deletion."""


def corrected_export(workspace: Workspace, corrections: Corrections) -> tuple[bytes, ProjectChanges]:
    journal = Journal(workspace.database, corrections.project.identity)
    tasks = MirrorLines(corrections.file)
    goals = find_goals(corrections, tasks, journal)
    changes = ProjectChanges(corrections.project.address)
    for number, goal in unmet(goals, journal).items():
        needs_our_own = bool(goal.stretches) and not has_one_version(tasks[number]["annotations"])
        _count(changes, number, goal, journal.entries.get(number, Entry()).written, needs_our_own)
    corrected = {number: _corrected(tasks[number], goal) for number, goal in goals.items() if goal.stretches}
    return tasks.export_with(corrected), changes


def write_back(workspace: Workspace, corrections: Corrections, progress: Progress) -> ProjectChanges:
    address = ProjectAddress.parse(corrections.project.address)
    studio = own_server(address.server)
    project = studio.project(address.project)
    if project_identity(studio, project) != corrections.project.identity:
        raise SpanmendError(f"{address} is no longer the project that was reviewed. Nothing was written.")
    journal = Journal(workspace.database, corrections.project.identity)
    tasks = MirrorLines(corrections.file)
    goals = unmet(find_goals(corrections, tasks, journal), journal)
    with open_cache(studio, project) as cache:
        cache.forget(goals)
    writer = _Writer(studio, journal, corrections.tasks_made, ProjectChanges(str(address)))
    try:
        for done, (number, goal) in enumerate(goals.items()):
            progress("Writing into the project", done / len(goals))
            writer.write(number, goal)
        _read_back(studio, project.id, journal, writer.sent)
    finally:
        journal.save()
    return writer.changes


def _read_back(studio: Studio, project: int, journal: Journal, sent: dict[int, Sent]) -> None:
    """An answer to a write is no proof that it was stored. What a person has saved since then is theirs."""
    for task in studio.exported_tasks(project, list(sent)):
        entry, annotation, saved_at = sent[task["id"]]
        assert entry.pending
        stored = by_id(task["annotations"], annotation)
        if saved_at is None:
            is_missing = stored is not None
        else:
            is_ours = stored is not None and datetime.fromisoformat(stored["updated_at"]) <= saved_at
            is_missing = stored is not None and is_ours and stored["result"] != entry.pending.written.after
        if is_missing:
            journal.note(task["id"], entry)
            raise _not_as_sent(task["id"])


def _not_as_sent(task: int) -> SpanmendError:
    return SpanmendError(
        f"Label Studio does not hold what it was sent for task {task}. Look at that task, and apply again. "
        "Its earlier form is in the workspace's table project_writes."
    )


class _Writer:
    def __init__(self, studio: Studio, journal: Journal, tasks_made: int, changes: ProjectChanges) -> None:
        self._studio, self._journal, self._tasks_made, self.changes = studio, journal, tasks_made, changes
        self.sent: dict[int, Sent] = {}

    def write(self, task: int, goal: Goal) -> None:
        """A request is never simply repeated: after a failure, the task is looked at again first."""
        before = self._journal.entries.get(task, Entry())
        pauses = iter(self._studio.pauses)
        while True:
            try:
                missed = self._write(task, goal)
                break
            except StudioError as error:
                if error.status == 404 and self._studio.project_of(task) is None:
                    self.changes.changed_meanwhile.append(task)
                    return
                if not error.may_pass or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(max(pause, error.wait))
        if missed:
            self.changes.changed_meanwhile.append(task)
        written = self._journal.entries.get(task, Entry()).written
        if written != before.written and (written or not missed):
            met = {place: stretch for place, stretch in goal.stretches.items() if stretch not in missed}
            _count(
                self.changes,
                task,
                replace(goal, stretches=met),
                before.written,
                written is not None and written.is_ours,
            )

    def _write(self, task: int, goal: Goal) -> list[Stretch]:
        """Gives the sentences that someone has changed since they were mirrored."""
        overruled: list[Stretch] = []
        for _ in range(_MOST_STEPS):
            annotations = self._studio.annotations(task)
            stored = self._journal.entries.get(task, Entry())
            if (entry := settled(stored, annotations, None, self._tasks_made)) != stored:
                self._journal.note(task, entry)
            lost = {anchor for anchor, _ in entry.overruled[len(stored.overruled) :]}
            overruled += (stretch for stretch in goal.stretches.values() if stretch.anchor in lost)
            step, missed = plan(goal, annotations, entry.written, overruled)
            if step:
                self._take(task, step, entry, annotations)
            if step is None or step.written.stretches or not goal.stretches:
                break
        return missed

    def _take(self, task: int, step: Step, entry: Entry, annotations: list[Annotation]) -> None:
        action, written, replaces = step
        pending = Pending(written=written, replaces=replaces, highest_id=max(one["id"] for one in annotations))
        intended = entry.model_copy(update={"pending": pending})
        self._journal.note(task, intended, found=annotations)
        self._journal.save()
        if written.annotation is None:
            saved = self._studio.add_ground_truth(task, written.after)
        elif action == "update":
            saved = self._studio.update_annotation(written.annotation, written.after)
        else:
            self._studio.delete_annotation(written.annotation)
            saved = None
        if saved and saved["result"] != written.after:
            raise _not_as_sent(task)
        saved_at = datetime.fromisoformat(saved["updated_at"]) if saved else None
        self.sent[task] = Sent(intended, saved["id"] if saved else written.annotation, saved_at)
        held = None
        if saved and written.stretches:
            held = written.model_copy(update={"annotation": saved["id"], "time": saved_at})
        self._journal.note(task, Entry(written=held, overruled=entry.overruled))  # saved with the next intent


def _count(changes: ProjectChanges, task: int, goal: Goal, held: Written | None, in_our_own: bool) -> None:
    """Note a task's change from what it `held`. `in_our_own` says that it ends with a ground truth that we made."""
    if in_our_own and not (held and held.is_ours):
        changes.created.append(task)
    else:
        (changes.updated if goal.stretches or goal.undecided else changes.restored).append(task)
    for place, stretch in goal.stretches.items():
        if not held or not stretch.is_same_in(held.after, goal.corrected):
            changes.places.append(place)


def _corrected(task: Task, goal: Goal) -> Task:
    annotations: list[dict[str, Any]] = task["annotations"]
    if has_one_version(annotations):
        fixed = [one | {"result": goal.corrected} if one["id"] == goal.annotation else one for one in annotations]
    else:
        fixed = [one | {"ground_truth": False} for one in annotations]
        fixed.append({"result": goal.corrected, "was_cancelled": False, "ground_truth": True})
    return task | {"annotations": fixed}
