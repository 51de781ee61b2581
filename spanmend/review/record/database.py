"""A workspace's SQLite file. Each module that keeps something in it owns its tables, or its `Remembered` record."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from spanmend.errors import SpanmendError
from spanmend.review.record.records import to_json

_PATIENCE_SECONDS = 60


class Remembered(BaseModel):
    """A record of which a workspace holds one. With no arguments, it is what a new workspace starts with."""

    model_config = ConfigDict(defer_build=True)
    stored_as: ClassVar[str]


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)

    def close(self) -> None:
        self._connection.close()

    def detach(self) -> None:
        """Go on with a copy in memory, so that nothing reaches the file any more."""
        copy = sqlite3.connect(":memory:", isolation_level=None)
        with self._explained(), closing(self._connection) as file:
            # A read waits for a writer only so long, where a backup would wait for ever. So a read takes the lock.
            file.execute("BEGIN")
            file.execute("PRAGMA user_version").fetchall()
            file.backup(copy)
        self._connection = copy

    def recall[Kind: Remembered](self, kind: type[Kind]) -> Kind:
        rows = self.read("SELECT value FROM facts WHERE name = ?", kind.stored_as)
        return kind.model_validate(json.loads(rows[0][0])) if rows else kind()

    def remember(self, record: Remembered) -> None:
        row = (record.stored_as, to_json(record))
        if not self.read("SELECT 1 FROM facts WHERE name = ? AND value = ?", *row):
            self.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", [row])

    def has_table(self, name: str) -> bool:
        return bool(self.read("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name))

    def read(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """Run the statement once for each row of values."""
        if listed := list(rows):
            with self.transaction():
                self._connection.executemany(statement, listed)

    def run(self, *statements: str) -> None:
        """Run statements that take no values, such as those that make tables."""
        with self.transaction():
            for statement in statements:
                self._connection.execute(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is on the disk afterwards, or none of it."""
        if self._connection.in_transaction:
            yield
            return
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise  # our own fault, not the user's
        except sqlite3.DatabaseError as error:
            raise SpanmendError(
                f"{self.path}: {error}. Check the folder's permissions and free space, then try again."
            ) from error
