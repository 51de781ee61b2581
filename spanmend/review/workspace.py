"""The workspace folder and its database: the record of a review, whatever happens to the server."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from filelock import FileLock, Timeout

from spanmend.errors import SpanmendError

FORMAT_VERSION = 1
DATABASE = "workspace.sqlite"
_MAY_COME_FIRST = ("cache", "impact", "lost+found")  # commands that need no review keep their results here too

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tasks (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS log (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pushed (
    key TEXT PRIMARY KEY, project TEXT NOT NULL, remote_id INTEGER NOT NULL, seats INTEGER NOT NULL,
    taken INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS pulled (copy TEXT PRIMARY KEY, updated TEXT NOT NULL);
CREATE TRIGGER IF NOT EXISTS log_is_never_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER IF NOT EXISTS log_is_never_cut BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Workspace:
    """One review's folder. Any number of commands may read it; `exclusive` admits one that talks to the server."""

    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder = Path(folder)
        path = self.folder / DATABASE
        if not path.exists():
            if not create:
                raise SpanmendError(
                    f"There is no review in {self.folder}. Start one with `spanmend review FILE`, or give --workspace."
                )
            self._prepare_folder()
        with self._explained():
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._database.executescript(_SCHEMA)
        if version > FORMAT_VERSION:
            raise SpanmendError(f"{self.folder} is in format {version}, from a later spanmend. Upgrade to open it.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def identity(self) -> str:
        """A random name, by which the workspace knows its own projects."""
        if (known := self.recall("identity")) is None:
            self.write("INSERT OR IGNORE INTO facts VALUES ('identity', ?)", [(json.dumps(uuid4().hex[:12]),)])
            known = self.recall("identity")
        return str(known)

    def recall(self, name: str, default: Any = None) -> Any:
        rows = self.read("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def remember(self, name: str, value: object) -> None:
        written = json.dumps(value)
        if written != json.dumps(self.recall(name)):
            self.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", [(name, written)])

    def read(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._database.execute(query, values).fetchall()

    def write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        if listed := list(rows):
            with self.transaction():
                self._database.executemany(statement, listed)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is on the disk afterwards, or none of it."""
        if self._database.in_transaction:
            yield
            return
        with self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Held while tasks are made or verdicts pulled. The system frees it if the process dies."""
        with self._locked("server.lock", 0, "another review, push or pull"):
            yield

    @contextmanager
    def files_locked(self) -> Iterator[None]:
        """Held briefly, while the corpus's files are taken in or written."""
        with self._locked("files.lock", 120, "another command"):
            yield

    @contextmanager
    def _locked(self, name: str, patience: float, holder: str) -> Iterator[None]:
        try:
            held = FileLock(self.folder.resolve() / name, is_singleton=True).acquire(timeout=patience)
        except Timeout:
            raise SpanmendError(f"{self.folder} is in use by {holder}. Wait for it to end, or stop it.") from None
        with held:
            yield

    def _prepare_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignore = self.folder / ".gitignore"
        if not ignore.exists() and any(path.name not in _MAY_COME_FIRST for path in self.folder.iterdir()):
            raise SpanmendError(f"{self.folder} holds other files. Give --workspace a new or empty folder.")
        if ignore.exists() and ignore.read_bytes() not in (b"", b"*\n"):
            raise SpanmendError(f"{self.folder} is not a workspace. Give --workspace a new or empty folder.")
        ignore.write_bytes(b"*\n")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own fault, not the user's
        except sqlite3.DatabaseError as error:
            raise SpanmendError(
                f"{self.folder / DATABASE}: {error}. Check the folder's permissions and free space, then try again."
            ) from error
