"""The folder in the workspace where `impact` saves its work, and where `report` finds it."""

from pathlib import Path

from connector.commands.options import DEFAULT_WORKSPACE
from spanmend.files import is_private, make_private_folder


def impact_cache(workspace: Path) -> Path:
    """Its path. A workspace is closed to other users here, or by the first save if it is not there yet."""
    from spanmend.review.record.workspace import DATABASE, Workspace

    if workspace.is_dir() and not is_private(workspace):
        if (workspace / DATABASE).exists():
            Workspace(workspace).close()  # before it closes the folder, it notes that the review may be someone else's
        elif workspace.resolve().name == DEFAULT_WORKSPACE.name:  # any other, such as `.`, is not ours to close
            make_private_folder(workspace)
    return workspace / "impact"
