"""The folder in the workspace where `impact` saves its work, and where `report` finds it."""

from pathlib import Path

from connector.commands.options import DEFAULT_WORKSPACE
from spanmend.files import make_private_folder


def impact_cache(workspace: Path) -> Path:
    """Its path. A workspace is closed to other users here, or by the first save if it is not there yet."""
    from spanmend.review.record.workspace import DATABASE

    # With two versions given, --workspace may name any folder, and one such as `.` is not ours to close.
    is_ours = (workspace / DATABASE).exists() or workspace.resolve().name == DEFAULT_WORKSPACE.name
    if workspace.is_dir() and is_ours:
        make_private_folder(workspace)
    return workspace / "impact"
