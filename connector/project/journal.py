"""What we have written into projects, and how their annotations were before. The table only ever grows."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from connector.project.stretch import Result, Stretch
from connector.studio.remote import Moment
from spanmend.review.record.anchors import Anchor
from spanmend.review.record.database import Database

_TABLE = """CREATE TABLE IF NOT EXISTS project_writes
    (number INTEGER PRIMARY KEY, project TEXT NOT NULL, task INTEGER NOT NULL, entry TEXT NOT NULL, found TEXT)"""


class Written(BaseModel):
    """Our corrections in one annotation."""

    model_config = ConfigDict(frozen=True)
    annotation: int | None
    """None while a new one has not been seen on the server."""
    is_ours: bool
    """We made it, as the ground truth of several annotators."""
    before: Result
    """Its result without our corrections."""
    after: Result
    stretches: tuple[Stretch, ...]
    """With none, this takes all of ours back, and deletes an annotation that we made."""
    ground_truths: tuple[int, ...] = ()
    """The annotations that had this flag before ours took it. An import gives it to every one."""
    time: Moment | None = None


class Pending(BaseModel):
    """A request that may or may not have taken effect."""

    model_config = ConfigDict(frozen=True)
    written: Written
    replaces: Result
    highest_id: int = 0
    """Of the task's annotations until then."""


class Entry(BaseModel):
    """Where one task stands."""

    model_config = ConfigDict(frozen=True)
    written: Written | None = None
    pending: Pending | None = None
    overruled: tuple[tuple[Anchor, int], ...] = ()


class Journal:
    """One project's part of it."""

    def __init__(self, database: Database, project: str) -> None:
        self._database, self._project = database, project
        self._unsaved: list[tuple[str, int, str, str | None]] = []
        database.run(_TABLE)
        latest = "SELECT task, entry, max(number) FROM project_writes WHERE project = ? GROUP BY task"
        self.entries: dict[int, Entry] = {
            task: Entry.model_validate(json.loads(entry)) for task, entry, _ in database.read(latest, project)
        }

    def note(self, task: int, entry: Entry, found: Sequence[Any] | None = None) -> None:
        """Until `save`, only in memory. `found` are the task's annotations just before we change one."""
        self._unsaved.append((self._project, task, _dumped(entry), json.dumps(found, default=str) if found else None))
        self.entries[task] = entry

    def save(self) -> None:
        self._database.write(
            "INSERT INTO project_writes (project, task, entry, found) VALUES (?, ?, ?, ?)", self._unsaved
        )
        self._unsaved = []


def _dumped(entry: Entry) -> str:
    """Not pydantic's own JSON, which refuses half an emoji."""
    return json.dumps(entry.model_dump(exclude_defaults=True), default=str, separators=(",", ":"))
