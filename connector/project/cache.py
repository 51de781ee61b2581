"""A project's tasks as the server has them, kept on this machine so that only what has changed is fetched again."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from connector.studio.client import Studio, changed_since
from connector.studio.remote import RemoteProject
from spanmend.files import make_private_folder
from spanmend.progress import Progress

Task = dict[str, Any]
_STEP = "Fetching the project"
_FILE = "tasks-1.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS tasks (id INTEGER PRIMARY KEY, stamp TEXT, annotations INTEGER, task TEXT);
    CREATE TABLE IF NOT EXISTS cursor (time TEXT);
"""
_MOST_BY_ID = 0.2
"""Where more than this share of the tasks is missing, listing them all is quicker than asking for those."""


class TaskCache:
    """Every task has a row. Its `task` is NULL until it is needed, and again once it has changed."""

    def __init__(self, studio: Studio, project: RemoteProject, folder: Path, database: sqlite3.Connection) -> None:
        self._studio, self._project, self.folder, self._database = studio, project, folder, database

    def tasks(self, wanted: Collection[int] | None, progress: Progress) -> dict[int, str]:
        """As JSON, by id and in that order: all, or those that are wanted and exist."""
        progress(_STEP, 0)
        started = self._studio.clock
        cursor = self._cursor()
        if cursor is None and wanted is None:
            self._database.execute("DELETE FROM tasks")
            self._fetch(None, self._project.task_number or 0, progress)
        else:
            self._notice_changes(cursor if cursor and cursor <= started else None)
            rows = self._database.execute("SELECT id FROM tasks WHERE task IS NULL")
            missing = [number for (number,) in rows if wanted is None or number in wanted]
            is_most = wanted is None and len(missing) > _MOST_BY_ID * self._counts()[0]
            self._fetch(None if is_most else missing, len(missing), progress)
        with self._database:
            self._database.execute("DELETE FROM cursor")
            self._database.execute("INSERT INTO cursor VALUES (?)", (started.isoformat(),))
        rows = self._database.execute("SELECT id, task FROM tasks WHERE task IS NOT NULL ORDER BY id")
        return {number: task for number, task in rows if wanted is None or number in wanted}

    def forget(self, ids: Iterable[int]) -> None:
        """Have these fetched again, whatever their time stamps say."""
        with self._database:
            self._database.executemany("UPDATE tasks SET task = NULL WHERE id = ?", ((number,) for number in ids))

    def _notice_changes(self, cursor: datetime | None) -> None:
        """A deletion or a restored backup leaves no fresh time stamp, but it changes the project's counts."""
        if cursor:
            self._note(self._studio.stamps(self._project.id, [changed_since(cursor)]))
        if not cursor or self._counts() != self._project.counts:
            heads = list(self._studio.stamps(self._project.id))
            gone = {number for (number,) in self._database.execute("SELECT id FROM tasks")} - {
                head["id"] for head in heads
            }
            self._database.executemany("DELETE FROM tasks WHERE id = ?", ((number,) for number in gone))
            self._note(heads)

    def _note(self, heads: Iterable[Task]) -> None:
        with self._database:
            self._database.executemany(
                "INSERT INTO tasks VALUES (?1, ?2, ?3, NULL) ON CONFLICT (id) DO UPDATE "
                "SET stamp = ?2, annotations = ?3, task = NULL WHERE stamp != ?2 OR annotations != ?3",
                ((head["id"], head["updated_at"], _count_annotations(head)) for head in heads),
            )

    def _fetch(self, ids: list[int] | None, expected: int, progress: Progress) -> None:
        with self._database:
            for done, task in enumerate(self._studio.exported_tasks(self._project.id, ids)):
                progress(_STEP, min(done / max(expected, 1), 1))
                row = (task["id"], task["updated_at"], _count_annotations(task), as_exported(task, self._project.id))
                self._database.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?)", row)

    def _cursor(self) -> datetime | None:
        row = self._database.execute("SELECT time FROM cursor").fetchone()
        return datetime.fromisoformat(row[0]) if row else None

    def _counts(self) -> tuple[int, int]:
        tasks, annotations = self._database.execute("SELECT count(*), total(annotations) FROM tasks").fetchone()
        return tasks, int(annotations)


@contextmanager
def open_cache(studio: Studio, project: RemoteProject) -> Iterator[TaskCache]:
    """In the user's own cache folder, since commands such as `check` have no workspace."""
    name = sha256(project_identity(studio, project).encode()).hexdigest()[:16]
    make_private_folder(folder := user_cache_path("spanmend") / "projects" / name)
    with FileLock(folder / "lock"):
        try:
            database = _connect(folder / _FILE)
        except sqlite3.DatabaseError:  # damaged, and all of it can be fetched again
            (folder / _FILE).unlink()
            database = _connect(folder / _FILE)
        with closing(database):
            yield TaskCache(studio, project, folder, database)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    try:
        database.executescript(_TABLES)
    except sqlite3.DatabaseError:
        database.close()
        raise
    return database


def project_identity(studio: Studio, project: RemoteProject) -> str:
    return f"{studio.identity}/{project.identity}"


def as_exported(task: Task, project: int) -> str:
    """One line of an export. A listing gives annotations in no fixed order, and `updated_by` in a form of its own."""
    annotations = sorted(task["annotations"], key=lambda annotation: annotation["id"])
    own = {name: value for name, value in task.items() if name != "updated_by"}
    return dumped(own | {"annotations": annotations, "project": project})


def dumped(task: Task) -> str:
    """Half an emoji, which a database can hold, stays an escape."""
    written = json.dumps(task, ensure_ascii=False, separators=(",", ":"))
    return written if written.isascii() else written.encode("utf-8", "backslashreplace").decode()


def as_export(tasks: Iterable[str]) -> bytes:
    return ("[\n" + ",\n".join(tasks) + "\n]\n").encode()


def _count_annotations(task: Task) -> int:
    return int(task["total_annotations"] + task["cancelled_annotations"])
