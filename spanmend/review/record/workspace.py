"""The workspace folder: the record of a review, whatever happens to the server."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import Field

from spanmend.errors import SpanmendError
from spanmend.files import is_private, make_private_folder
from spanmend.review.record import log
from spanmend.review.record.database import Database, Remembered

FORMAT_VERSION = 4
DATABASE = "workspace.sqlite"
_MAY_COME_FIRST = ("cache", "impact", "lost+found")  # commands that need no review keep their results here too


class Identity(Remembered):
    """A random name, by which the workspace knows its own projects."""

    stored_as = "identity"
    name: str = Field(default_factory=lambda: uuid4().hex[:12])


class Provenance(Remembered):
    stored_as = "provenance"
    is_foreign: bool = False
    """The folder was found open to other users. We close ours, so it may have come with a clone or an archive."""


class Workspace:
    """One review's folder. Any number of commands may read it; `exclusive` admits one that talks to the server.

    A workspace that is `read_only` works on a copy of its database in memory, and touches no file.
    """

    def __init__(self, folder: Path | str, *, create: bool = False, read_only: bool = False) -> None:
        self.folder, self.read_only = Path(folder), read_only
        if not (self.folder / DATABASE).exists():
            if read_only or not create:
                raise SpanmendError(
                    f"There is no review in {self.folder}. Start one with `spanmend review FILE`, or give --workspace."
                )
            self._prepare_folder()
        self.database = Database(self.folder / DATABASE)
        try:
            if read_only:
                self.database.detach()
            self._bring_up_to_date()
            if not is_private(self.folder):
                self.database.remember(Provenance(is_foreign=True))
            if not read_only:
                make_private_folder(self.folder)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def identity(self) -> str:
        return self.database.recall(Identity).name

    @property
    def sizes(self) -> tuple[int, int]:
        """How many tasks it holds, and how many entries of the log. Both only ever grow."""
        ((tasks, entries),) = self.database.read("SELECT (SELECT count(*) FROM tasks), (SELECT count(*) FROM log)")
        return tasks, entries

    @property
    def is_foreign(self) -> bool:
        """Whether what it remembers about a server may be someone else's choice."""
        return self.database.recall(Provenance).is_foreign

    def trust(self) -> None:
        """The user has named its server themselves, so it is no longer foreign."""
        self.database.remember(Provenance())

    def exclusive(self) -> AbstractContextManager[None]:
        """Held while tasks are made or verdicts pulled. The system frees it if the process dies."""
        return self._locked("server.lock", 0, "another review, push or pull")

    def files_locked(self) -> AbstractContextManager[None]:
        """Held briefly, while the corpus's files are taken in or written."""
        return self._locked("files.lock", 120, "another command")

    @contextmanager
    def _locked(self, name: str, patience: float, holder: str) -> Iterator[None]:
        if self.read_only:
            yield
            return
        try:
            held = FileLock(self.folder.resolve() / name, is_singleton=True).acquire(timeout=patience)
        except Timeout:
            raise SpanmendError(f"{self.folder} is in use by {holder}. Wait for it to end, or stop it.") from None
        with held:
            yield

    def _bring_up_to_date(self) -> None:
        if self._format() == FORMAT_VERSION:
            return
        with self.files_locked(), self.database.transaction():
            found = self._format()  # again, since another command may have got here first
            if found == 0:
                self.database.run("CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)", *log.TABLES)
            elif found < FORMAT_VERSION:
                from spanmend.review.record.migration import upgrade

                with self.exclusive():  # an earlier spanmend that is still running would go on writing its format
                    upgrade(self.database, found)
            self.database.remember(self.database.recall(Identity))
            self.database.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _format(self) -> int:
        ((found,),) = self.database.read("PRAGMA user_version")
        if found > FORMAT_VERSION:
            raise SpanmendError(f"{self.folder} is in format {found}, from a later spanmend. Upgrade to open it.")
        return int(found)

    def _prepare_folder(self) -> None:
        ignore = self.folder / ".gitignore"
        if ignore.exists() and ignore.read_bytes() not in (b"", b"*\n"):
            raise SpanmendError(f"{self.folder} is not a workspace. Give --workspace a new or empty folder.")
        if not ignore.exists() and any(path.name not in _MAY_COME_FIRST for path in self.folder.glob("*")):
            raise SpanmendError(f"{self.folder} holds other files. Give --workspace a new or empty folder.")
        make_private_folder(self.folder)
        ignore.write_bytes(b"*\n")
