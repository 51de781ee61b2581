"""Writing a file so that a crash or a full disk leaves the old one whole, and no one new can read it."""

import os
import stat
import sys
import time
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spanmend.errors import SpanmendError
from spanmend.permissions import OWNER_ONLY, pass_on_permissions

_OTHERS_RIGHTS = stat.S_IRWXG | stat.S_IRWXO
_PAUSES_ON_WINDOWS = (0.01, 0.05, 0.2, 1.0)  # in seconds


@contextmanager
def staged(path: Path, data: Buffer, *, private: bool = False, like: Path | None = None) -> Iterator[Path]:
    """Write `data` beside `path`, and move it into place if the block ends without an error.

    A file that is replaced keeps its permissions and its owner. A `private` file is its owner's alone, as is each
    folder that is made for it. `like` is the file that this one is a copy of: the copy takes its mode and group, and
    is private if that file is gone.
    """
    path = path.resolve()  # through a symbolic link, so that the link survives
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise SpanmendError(f"{path} is a device or a pipe, and writing would remove it. Name a regular file.")
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(mode=stat.S_IRWXU if private else 0o777, exist_ok=True)
    draft = path.with_name(f".{path.name}.spanmend-draft")  # a fixed name: the next run clears what a crash left
    replaced = path if path.exists() else None
    if like and not like.exists():
        like, private = None, True
    # Closed at first and opened later, since whoever opens a file keeps access to it through any change of mode.
    first_mode = OWNER_ONLY if private or like or replaced else 0o666
    try:
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, first_mode), "wb") as file:
            pass_on_permissions(file.fileno(), replaced=replaced, original=like, private=private)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
        _move(draft, path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def _move(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file that anyone has open, so a reader or a virus scanner is given a moment."""
    if sys.platform == "win32":
        for pause in _PAUSES_ON_WINDOWS:
            try:
                draft.replace(path)
            except PermissionError:
                time.sleep(pause)
            else:
                return
    draft.replace(path)


def write_atomically(path: Path, data: Buffer, *, private: bool = False, like: Path | None = None) -> None:
    """Replace `path` with `data` in one step, with the permissions that `staged` describes."""
    with staged(path, data, private=private, like=like):
        pass


def make_private_folder(path: Path) -> None:
    """Create a folder that only its owner can enter. One that is already there is narrowed, if we own it."""
    path.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    if sys.platform != "win32":
        found = path.stat()
        if found.st_mode & _OTHERS_RIGHTS and found.st_uid == os.geteuid():
            with suppress(OSError):  # a read-only file system, or one that knows no permissions
                path.chmod(stat.S_IMODE(found.st_mode) & ~_OTHERS_RIGHTS)


def is_private(folder: Path) -> bool:
    """Whether only its owner can enter the folder. Windows does not say, and keeps a user's own folders closed."""
    return sys.platform == "win32" or not folder.stat().st_mode & _OTHERS_RIGHTS
