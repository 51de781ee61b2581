"""Fetching from the server the tasks whose annotations have changed."""

from collections.abc import Iterator

from connector.screens.tasks import is_barrier
from connector.studio.client import LATE_COMMITS, Filter, changed_since
from connector.studio.ledger import Copy, Project
from connector.studio.remote import RemoteTask
from connector.studio.site import Site, is_same
from spanmend.progress import Progress

_BATCH = 150
# An import names no user and brings no annotation, so tasks that nobody has touched cost nothing, however many.
_TOUCHED: tuple[list[Filter], ...] = (
    [("updated_by", "empty", "List", False)],
    [("updated_by", "empty", "List", True), ("total_annotations", "greater", "Number", 0)],  # by a deleted account
)


def notice_changes(site: Site, project: Project) -> None:
    """Mark the copies that have changed as unread."""
    if project.cursor is None:
        site.survey(project)
        return
    recent = changed_since(project.cursor)
    started = site.studio.clock
    heads = [head for touched in _TOUCHED for head in site.studio.heads(project.id, ["updated_at"], [*touched, recent])]
    if site.studio.clock < project.cursor - LATE_COMMITS / 2:  # the server's clock has been set back
        site.survey(project)
        return
    known = site.copies(project)
    changed = [
        known.get(head.id) or Copy(head.id, "", 0)
        for head in heads
        if head.id not in known or known[head.id].stamp != head.stamp
    ]
    for copy in changed:
        copy.unread = True
    # Never past the server's clock: one stamp from the future would hide every change until then.
    newest = max((head.updated_at for head in heads if head.updated_at), default=project.cursor)
    project.cursor = max(project.cursor, min(newest, started))
    site.note(project, changed)


def unread_tasks(site: Site, project: Project, progress: Progress) -> Iterator[tuple[list[RemoteTask], list[int]]]:
    """In batches, each with the ids that were asked for."""
    unread = [copy.id for copy in site.copies(project).values() if copy.unread]
    for start in range(0, len(unread), _BATCH):
        progress("Pulling verdicts", start / len(unread))
        ids = unread[start : start + _BATCH]
        yield list(site.studio.tasks(project.id, ids)), ids


def vanished_among(site: Site, project: Project, tasks: list[RemoteTask], ids: list[int]) -> list[str]:
    """The identities of the copies that were asked for, and are gone or have given their id to another task."""
    fetched, known = {task.id: task for task in tasks}, site.copies(project)
    return [
        known[number].identity for number in ids if not (number in fetched and is_same(known[number], fetched[number]))
    ]


def as_read(task: RemoteTask) -> Copy:
    copy = Copy(task.id, task.key, task.overlap, task.identity, task.stamp, annotations=len(task.annotations))
    seated = set()
    for annotation in task.annotations:
        user = annotation.completed_by.id if annotation.completed_by else None
        if not annotation.was_cancelled:
            seated.add(user)
        if user is not None and (user not in copy.visitors or is_barrier(annotation)):
            copy.visitors[user] = annotation.id if is_barrier(annotation) else None
    copy.taken = len(seated)
    return copy
