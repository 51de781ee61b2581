"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(path: Path, data: bytes, *, private: bool = False) -> Iterator[Path]:
    """Write `data` beside `path`, and move it into place if the block ends without an error."""
    path = path.resolve()  # through a symbolic link, so that the link survives
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.spanmend-draft")  # a fixed name: the next run clears what a crash left
    try:
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666), "wb") as file:
            if path.exists() and not private:
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace `path` with `data` in one step. A private file is readable by its owner alone."""
    with staged(path, data, private=private):
        pass
