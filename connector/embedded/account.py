"""The embedded server's first account and its address, kept in its folder from one start to the next."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from spanmend.errors import SpanmendError
from spanmend.files import write_atomically

_FILE = "account.json"
_FORMAT = 1


@dataclass(frozen=True)
class Account:
    """Made with nothing given, it has fresh random secrets."""

    email: str = "admin@localhost"
    password: str = field(default_factory=lambda: secrets.token_hex(8), repr=False)
    token: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)
    port: int = 0
    """Where the server last listened, so that bookmarks go on working."""

    @classmethod
    def load(cls, folder: Path) -> Account:
        path = folder / _FILE
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != _FORMAT:
                raise SpanmendError(f"{path} was written by another version of spanmend. Use that version.")
            return cls(stored["email"], stored["password"], stored["token"], int(stored["port"]))
        except (ValueError, KeyError, TypeError) as error:
            raise SpanmendError(f"{path} is damaged. Delete it to get a new password; no work is lost.") from error

    def save(self, folder: Path) -> None:
        write_atomically(folder / _FILE, json.dumps({"format": _FORMAT, **asdict(self)}).encode(), private=True)
