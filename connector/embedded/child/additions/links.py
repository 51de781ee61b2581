"""The secrets of sign-in links that have not been used yet.

Each is a file named by the secret's hash, so the folder signs nobody in, and only one request can delete it.
"""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from spanmend.files import write_atomically


@dataclass(frozen=True)
class _Link:
    email: str
    expires: float
    """In seconds since the epoch."""


def issue(email: str, lifetime: timedelta) -> str:
    """A new secret for this account."""
    for path, link in _unused():
        if link.expires < time.time():
            path.unlink(missing_ok=True)
    secret, link = secrets.token_hex(24), _Link(email, time.time() + lifetime.total_seconds())
    _folder().mkdir(mode=0o700, exist_ok=True)
    write_atomically(_path(secret), json.dumps(asdict(link)).encode(), private=True)
    return secret


def withdraw(email: str) -> None:
    for path, link in _unused():
        if link.email == email:
            path.unlink(missing_ok=True)


def spend(secret: str) -> str | None:
    """The address of the account that the secret is for, once."""
    link = _read(path := _path(secret))
    try:
        path.unlink()
    except FileNotFoundError:
        return None
    return link.email if link and time.time() <= link.expires else None


def _unused() -> Iterator[tuple[Path, _Link]]:
    return ((path, link) for path in _folder().glob("*.json") if (link := _read(path)))


def _read(path: Path) -> _Link | None:
    try:
        return _Link(**json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return None


def _path(secret: str) -> Path:
    return _folder() / f"{hashlib.sha256(secret.encode()).hexdigest()}.json"


def _folder() -> Path:
    return Path(settings.BASE_DATA_DIR) / "sign-in-links"
