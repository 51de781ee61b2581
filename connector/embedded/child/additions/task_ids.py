"""Keeps the id of a deleted task from going to a new one.

SQLite never gives an id out twice. But on SQLite, Label Studio's importer numbers the tasks itself, from the highest id
that is left. A page that still shows a deleted task then saves its draft, or its answer, into another sentence.
"""

from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connection


class _SettingsOfAnotherDatabase:
    """On any other database, the importer leaves the numbering to it. It asks for nothing else by this setting."""

    DJANGO_DB = "not SQLite"

    def __getattr__(self, name: str) -> Any:
        return getattr(settings, name)


def never_reuse_ids() -> None:
    if connection.features.can_return_rows_from_bulk_insert:  # the importer needs the new ids; from SQLite 3.35 on
        vars(import_module("tasks.serializers"))["settings"] = _SettingsOfAnotherDatabase()
