"""The server's SQLite file. Migrating an empty one is slow, so that is done once and kept as a template."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from importlib.metadata import version
from pathlib import Path

from django.db import connection
from filelock import FileLock

from spanmend.files import write_atomically
from spanmend.progress import Progress

_STEP = "Setting up Label Studio (once on this machine)"
_RELEASE = f"label-studio-{version('label-studio')}-django-{version('django')}"
_STAMP = zlib.crc32(_RELEASE.encode()) >> 1


def prepare_database(cache: Path, progress: Progress) -> None:
    """Leave the database migrated for the installed release, which is stamped into it."""
    if not connection.introspection.table_names():
        with closing(sqlite3.connect(":memory:")) as template:
            template.deserialize(_template(cache, progress))
            connection.ensure_connection()
            template.backup(connection.connection)  # one transaction: a crash leaves the database empty
    if connection.cursor().execute("PRAGMA user_version").fetchone()[0] != _STAMP:
        _migrate(lambda share: progress("Upgrading Label Studio's database", share))


def _template(cache: Path, progress: Progress) -> bytes:
    """A migrated database with no user in it: the cached one, or a new one that is cached if the folder allows."""
    path = cache / f"{_RELEASE}.sqlite3"
    with ExitStack() as stack:
        if not path.exists():
            progress(_STEP, 0)
            with suppress(OSError):  # the lock only spares simultaneous starts from doing the same work
                cache.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(cache / "template.lock"))
        with suppress(OSError):
            if _is_sound(data := path.read_bytes()):
                return data
        data = _build(progress)
        with suppress(OSError):
            write_atomically(path, data)
        return data


def _is_sound(data: bytes) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data or b"empty")
        return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    return False


def _build(progress: Progress) -> bytes:
    connection.close()
    name, connection.settings_dict["NAME"] = connection.settings_dict["NAME"], ":memory:"
    _migrate(lambda share: progress(_STEP, share))
    data: bytes = connection.connection.serialize()
    connection.settings_dict["NAME"] = name
    connection.close()
    return data


def _migrate(report: Callable[[float], None]) -> None:
    from django.core.management import call_command
    from django.core.management.commands.migrate import Command
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    total = len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
    done: list[object] = []

    def count(action: str, migration: object = None, fake: bool = False) -> None:
        if action == "apply_success":
            done.append(migration)
            if len(done) % 5 == 0:
                report(len(done) / total)

    command = Command()
    command.migration_progress_callback = count
    call_command(command, verbosity=0, skip_checks=True)
    connection.cursor().execute(f"PRAGMA user_version = {_STAMP}")
