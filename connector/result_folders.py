"""The folders in the workspace where commands that need no review keep their results."""

from pathlib import Path

from connector.commands.options import DEFAULT_WORKSPACE
from spanmend.files import is_private, make_private_folder, write_atomically
from spanmend.rank.options import RankOptions


def impact_cache(workspace: Path) -> Path:
    """Where `impact` saves its work, and where `report` finds it."""
    _close(workspace)
    return workspace / "impact"


def opinion_cache(workspace: Path, ranking: RankOptions) -> Path | None:
    """`scan` and `simulate` write nothing, unless they have slow answers to keep. Those quote the corpus."""
    if not ranking.has_slow_sources:
        return None
    _close(workspace)
    write_atomically(workspace / "cache" / ".gitignore", b"*\n", private=True)
    return workspace / "cache"


def _close(workspace: Path) -> None:
    """A workspace is closed to other users here, or by the first save if it is not there yet."""
    from spanmend.review.record.workspace import DATABASE, Workspace

    if workspace.is_dir() and not is_private(workspace):
        if (workspace / DATABASE).exists():
            Workspace(workspace).close()  # before it closes the folder, it notes that the review may be someone else's
        elif workspace.resolve().name == DEFAULT_WORKSPACE.name:  # any other, such as `.`, is not ours to close
            make_private_folder(workspace)
