"""Bringing a workspace's mirrors of projects up to date."""

from collections.abc import Collection, MutableMapping
from dataclasses import replace

from spanmend.corpus.files.remote import Mirror
from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.progress import Progress
from spanmend.review.originals.projects import Asked, TrackedProject, projects
from spanmend.review.originals.versions import FileVersion, Tracked, fingerprint
from spanmend.review.record.records import Task
from spanmend.review.record.workspace import Workspace

_FOLDER = "projects"


class Mirrors:
    """For one opening of a review. Each project is fetched at most once."""

    def __init__(self, workspace: Workspace, tasks: Collection[Task], progress: Progress) -> None:
        self._workspace, self._tasks, self._progress = workspace, tasks, progress
        self._fetched: dict[str, tuple[Mirror, TrackedProject, bytes]] = {}

    def fetch(self, address: str, options: ReadOptions) -> Mirror:
        """Its path is where the workspace keeps it, once `keep` has been called."""
        if self._workspace.read_only:
            raise SpanmendError("This review was opened read-only. Open it without `read_only` to name a project.")
        records = {(item.anchor.file, item.record) for task in self._tasks for item in task.items}
        asked = Asked(len(self._tasks), records)
        found, overruled, data = projects().mirror_for_review(self._workspace, address, options, asked, self._progress)
        found = found._replace(path=self._workspace.folder / _FOLDER / found.path.name)
        project = TrackedProject(address=found.address, identity=found.identity, types=found.types, overruled=overruled)
        self._fetched[found.path.name] = found, project, data
        return found

    def fetch_remembered(self, tracked: Tracked, options: ReadOptions) -> None:
        if tracked.project and not tracked.retired and tracked.name not in self._fetched:
            if not tracked.project.is_trusted:
                raise SpanmendError(
                    f"{self._workspace.folder} may have come with someone else's corpus, and names the project "
                    f"{tracked.project.address!r}. If your token should go there, give that address to the command."
                )
            self.fetch(tracked.project.address, replace(options, column=tracked.version.guesses.control))

    def keep(self, files: MutableMapping[str, Tracked], *, answered: bool) -> None:
        """Store what was fetched, unless the verdicts are about another project or other labels."""
        for tracked in files.values():
            if tracked.project and self._workspace.is_foreign and tracked.name not in self._fetched:
                tracked.project.is_trusted = False
        for name, (found, project, data) in self._fetched.items():
            tracked = files[name]
            if tracked.versions:
                self._refuse_another(tracked, found, answered=answered)
            project.exported = tracked.project.exported if tracked.project else ""
            if not found.path.exists() or found.path.read_bytes() != data:
                write_atomically(found.path, data, private=True)
            tracked.project, tracked.versions = (
                project,
                [FileVersion(original=fingerprint(data), guesses=found.guesses)],
            )

    def _refuse_another(self, tracked: Tracked, found: Mirror, *, answered: bool) -> None:
        folder, control = self._workspace.folder, tracked.version.guesses.control
        if not tracked.project or tracked.project.identity != found.identity:
            raise SpanmendError(
                f"{folder} holds the review of another project than {found.address}. Give another --workspace."
            )
        if answered and control != found.guesses.control:
            raise SpanmendError(
                f"{folder} holds the review of the labels {control}. For others, give another --workspace."
            )
