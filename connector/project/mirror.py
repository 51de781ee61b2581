"""A project as a JSON export with a task on each line. Only GET requests are made."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from connector.project.address import ProjectAddress
from connector.project.cache import as_export, dumped, open_cache, project_identity
from connector.project.config import choose_control
from connector.project.holding import settled, uncorrected
from connector.project.journal import Journal
from connector.studio.access import own_server
from connector.sync.downloads import is_ours
from spanmend.corpus.files.remote import Mirror
from spanmend.corpus.options import ReadOptions
from spanmend.errors import NothingAnnotated, SpanmendError
from spanmend.files import write_atomically
from spanmend.progress import Progress
from spanmend.review.originals.projects import Asked, Overruled
from spanmend.review.record.workspace import Workspace


class _Fetched(NamedTuple):
    mirror: Mirror
    """Its path is in the cache, and nothing has been written there."""
    tasks: dict[int, str]


def mirror(address: str, options: ReadOptions, progress: Progress) -> Mirror:
    found, tasks = _fetch(ProjectAddress.parse(address), options, (), progress)
    _write(found.path, as_export(tasks.values()))
    return found


def mirror_for_review(
    workspace: Workspace, address: str, options: ReadOptions, asked: Asked, progress: Progress
) -> tuple[Mirror, Overruled, bytes]:
    if options.with_unannotated:
        raise SpanmendError(
            "An unannotated task has no annotation to correct. Review a project without --with-unannotated."
        )
    parsed = ProjectAddress.parse(address)
    reviewed = {record for file, record in asked.records if file == parsed.file_name and isinstance(record, int)}
    found, tasks = _fetch(parsed, options, reviewed, progress)
    journal = Journal(workspace.database, found.identity)
    for number, entry in list(journal.entries.items()):
        if number in tasks and (entry.written or entry.pending):
            task = json.loads(tasks[number])
            if (now := settled(entry, task["annotations"], task["updated_at"], asked.tasks)) != entry:
                journal.note(number, now)
            tasks[number] = dumped(task | {"annotations": uncorrected(task["annotations"], now.written)})
    journal.save()
    overruled = [sentence for entry in journal.entries.values() for sentence in entry.overruled]
    return found, overruled, as_export(tasks.values())


def _fetch(address: ProjectAddress, options: ReadOptions, reviewed: Collection[int], progress: Progress) -> _Fetched:
    """A task that leaves the tab stays in a review that has asked about it."""
    studio = own_server(address.server)
    project = studio.project(address.project)
    control = choose_control(project.label_config or "<View/>", options.column)
    wanted = None if address.tab is None else {*studio.ids_in_tab(project.id, address.tab), *reviewed}
    with open_cache(studio, project) as cache:
        tasks = cache.tasks(wanted, progress)
    if not tasks:
        raise NothingAnnotated(str(address), "it has no tasks. Import some, or choose another project or tab.")
    if is_ours([json.loads(next(iter(tasks.values())))["data"]]):
        raise SpanmendError(f"{address} is a review's own project. Give the address of the project that it is about.")
    path = cache.folder / (f"tab-{address.tab}" if address.tab else "") / address.file_name
    return _Fetched(
        Mirror(str(address), project_identity(studio, project), path, control.guesses, control.types), tasks
    )


def _write(path: Path, data: bytes) -> None:
    if not path.exists() or path.read_bytes() != data:
        write_atomically(path, data, private=True)
