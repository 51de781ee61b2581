"""The ML backends that the server's owner registered, which are all that the guard lets the server reach.

They are listed in a file of their own, because Label Studio's table does not say who added a backend.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.conf import settings
from urllib3.util import parse_url

from spanmend.files import write_atomically

_FILE = "approved-backends.json"
_writing = threading.Lock()
_url_on_trial: ContextVar[str | None] = ContextVar("url_on_trial", default=None)


@dataclass(frozen=True)
class Backend:
    url: str
    row_id: int | None
    """Its id in Label Studio's table, or None while the owner's request to add it is running."""

    @property
    def host(self) -> str:
        return (parse_url(self.url).host or "").strip("[]")

    @property
    def port(self) -> int:
        parts = parse_url(self.url)
        return parts.port or (443 if parts.scheme == "https" else 80)

    def is_in_use(self) -> bool:
        """False once it is deleted, alone or with its project: another program may take its port."""
        rows = apps.get_model("ml.MLBackend").objects
        return self.row_id is None or bool(rows.filter(id=self.row_id, url=self.url).exists())


def approved() -> list[Backend]:
    on_trial = _url_on_trial.get()
    return [Backend(on_trial, None), *_saved()] if on_trial else _saved()


@contextmanager
def trial(url: str) -> Iterator[None]:
    """Approve `url` for this request alone. Label Studio calls a backend before it agrees to save it."""
    token = _url_on_trial.set(url)
    try:
        yield
    finally:
        _url_on_trial.reset(token)


def approve(backend: Backend) -> None:
    """Remember a backend across restarts, and forget those that have been deleted."""
    with _writing:
        urls = {kept.row_id: kept.url for kept in [*_saved(), backend] if kept.is_in_use()}
        write_atomically(_path(), json.dumps(urls).encode(), private=True)


def _saved() -> list[Backend]:
    urls = json.loads(_path().read_bytes()) if _path().exists() else {}
    return [Backend(url, int(row_id)) for row_id, url in urls.items()]


def _path() -> Path:
    return Path(settings.BASE_DATA_DIR) / _FILE
