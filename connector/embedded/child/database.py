"""The server's SQLite file. A new one is a copy of a template, which is built once for each release."""

import sqlite3
import zlib
from contextlib import ExitStack, closing, suppress
from importlib.metadata import version
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.test.utils import override_settings
from filelock import FileLock

from spanmend.files import write_atomically
from spanmend.progress import Progress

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
        progress("Upgrading Label Studio's database", 0.7)
        _migrate()


def _template(cache: Path, progress: Progress) -> bytes:
    """A migrated database with no user in it: the cached one, or a new one that is cached if the folder allows."""
    path = cache / f"{_RELEASE}.sqlite3"
    with ExitStack() as stack:
        with suppress(OSError):  # the lock spares simultaneous starts from building it twice
            cache.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(cache / "template.lock", timeout=60))
        with suppress(OSError):
            if _is_sound(data := path.read_bytes()):
                return data
        progress("Setting up Label Studio's database", 0.7)
        data = _build()
        with suppress(OSError):
            write_atomically(path, data)
        return data


def _is_sound(data: bytes) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data or b"empty")
        return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    return False


def _build() -> bytes:
    """Create the tables straight from the models, and record the migrations as applied.

    Replaying them takes 25 times as long and gives the same schema; a test holds that.
    """
    connection.close()
    name, connection.settings_dict["NAME"] = connection.settings_dict["NAME"], ":memory:"
    with override_settings(MIGRATION_MODULES={app.label: None for app in apps.get_app_configs()}):
        _migrate(run_syncdb=True)
    _migrate(fake=True)
    data: bytes = connection.connection.serialize()
    connection.settings_dict["NAME"] = name
    connection.close()
    return data


def _migrate(**how: bool) -> None:
    call_command("migrate", verbosity=0, skip_checks=True, **how)
    connection.cursor().execute(f"PRAGMA user_version = {_STAMP}")
