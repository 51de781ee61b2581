"""Taking annotated tasks into the workspace's log, whether they come from the server or from an export."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from connector.studio.adoption import adopt
from connector.studio.annotations import Annotation, RemoteTask, to_verdict
from spanmend.review.records import Entry, Retraction, Verdict
from spanmend.review.session import Review


@dataclass
class Pulled:
    """What one pull added to the log."""

    verdicts: list[Verdict] = field(default_factory=list)
    retractions: int = 0
    unplaced: list[int] = field(default_factory=list)
    """The ids of annotated tasks that are not ours and match no sentence."""


class Intake:
    """`look_up_users` is called when an unknown user turns up."""

    def __init__(self, review: Review, look_up_users: Callable[[], object] = object) -> None:
        self._review, self._look_up_users = review, look_up_users
        self.last_updates: dict[str, str] = dict(review.workspace.read("SELECT copy, updated FROM pulled"))

    def take(self, remotes: Iterable[RemoteTask], pulled: Pulled) -> None:
        """Log every annotation that is new, changed or gone. All of it is stored, or none."""
        review = self._review
        logged: dict[str, dict[str, Verdict]] = defaultdict(dict)
        for verdict in review.standing.verdicts.values():
            logged[verdict.task_copy][verdict.origin] = verdict
        # An export may list a task twice, or be older than what has been pulled since.
        fresh = {remote.identity: remote for remote in remotes if not self._is_outdated(remote)}
        adopted = adopt(review, [remote for remote in fresh.values() if remote.key not in review.tasks])
        entries: list[Entry] = []
        for copy, remote in fresh.items():
            if not (task := review.tasks.get(remote.key) or adopted.get(copy)):
                pulled.unplaced += [remote.id] * bool(remote.annotations)
                continue
            present = {annotation.origin: annotation for annotation in remote.annotations}
            entries += [
                Retraction(origin=origin, time=datetime.now(UTC)) for origin in logged[copy] if origin not in present
            ]
            entries += [
                to_verdict(review, task, remote, annotation, self._reviewer(annotation))
                for origin, annotation in present.items()
                if origin not in logged[copy] or logged[copy][origin].raw != annotation.raw
            ]
        entries.sort(key=lambda entry: entry.time)
        updates = {copy: remote.updated_at.isoformat() for copy, remote in fresh.items() if remote.updated_at}
        taken = [(self._seats_taken(remote), remote.overlap, remote.key, remote.id) for remote in fresh.values()]
        with review.workspace.transaction():
            review.workspace.write("INSERT OR REPLACE INTO pulled VALUES (?, ?)", updates.items())
            review.workspace.write("UPDATE pushed SET taken = ?, seats = ? WHERE key = ? AND remote_id = ?", taken)
            review.record(entries)
        self.last_updates |= updates
        pulled.verdicts += [entry for entry in entries if isinstance(entry, Verdict) and not entry.skipped]
        pulled.retractions += sum(isinstance(entry, Retraction) for entry in entries)

    def _is_outdated(self, remote: RemoteTask) -> bool:
        last = self.last_updates.get(remote.identity)
        return bool(last and remote.updated_at and remote.updated_at < datetime.fromisoformat(last))

    def _seats_taken(self, remote: RemoteTask) -> int:
        return len({self._reviewer(annotation) for annotation in remote.annotations if not annotation.was_cancelled})

    def _reviewer(self, annotation: Annotation) -> str:
        user = annotation.completed_by
        if isinstance(user, dict):
            if user.get("email"):
                return str(user["email"])
            user = user.get("id")
        name = unnamed(user)
        if name not in self._review.names:
            self._look_up_users()
        return self._review.names.get(name, name)


def unnamed(user: object) -> str:
    """What a reviewer is called until the server has told us their address."""
    return f"user {user}"
