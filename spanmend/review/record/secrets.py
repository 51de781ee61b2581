"""Random secrets that belong to one workspace."""

from pathlib import Path
from secrets import token_urlsafe

from spanmend.files import write_atomically
from spanmend.review.record.workspace import Workspace


def secret(folder: Path, name: str) -> str:
    """The workspace's secret of that name, made on first use and readable by its owner alone."""
    path = folder / "secrets" / name
    with Workspace(folder, create=True) as workspace, workspace.files_locked():
        if not path.exists():
            write_atomically(path, token_urlsafe(32).encode(), private=True)
    return path.read_text()
