"""Taking annotated tasks into the workspace's log, whether they come from the server or from an export."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from connector.studio.annotations import Annotation, RemoteTask, own_spans, to_verdict
from ml_backend.results import to_regions
from spanmend.corpus.edits import Edit
from spanmend.corpus.text import display
from spanmend.review.records import Entry, Retraction, Task, Verdict
from spanmend.review.session import Review


@dataclass
class Pulled:
    """What one pull added to the log."""

    verdicts: list[Verdict] = field(default_factory=list)
    retractions: int = 0
    unplaced: list[int] = field(default_factory=list)
    """The ids of annotated tasks that are not ours and match no sentence."""


class Intake:
    """`list_users` gives the server's users by id; it is called when an unknown one turns up."""

    def __init__(self, review: Review, list_users: Callable[[], dict[str, str]] = dict) -> None:
        self._review, self._list_users = review, list_users
        self._users: dict[str, str] = review.workspace.recall("users", {})
        self.last_updates: dict[str, str] = dict(review.workspace.read("SELECT copy, updated FROM pulled"))

    def take(self, remotes: Iterable[RemoteTask], pulled: Pulled) -> None:
        """Log every annotation that is new, changed or gone. All of it is stored, or none."""
        review = self._review
        logged: dict[str, dict[str, Verdict]] = defaultdict(dict)
        for verdict in review.standing.verdicts.values():
            logged[verdict.task_copy][verdict.origin] = verdict
        # An export may list a task twice, or be older than what has been pulled since.
        fresh = {remote.identity: remote for remote in remotes if not self._is_outdated(remote)}
        entries: list[Entry] = []
        for copy, remote in fresh.items():
            if not (task := review.tasks.get(remote.key) or self._adopt(remote)):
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
        if str(user) not in self._users:
            self._users |= self._list_users()
            self._review.workspace.remember("users", self._users)
        return self._users.get(str(user), f"user {user}")

    def _adopt(self, remote: RemoteTask) -> Task | None:
        """A record for a task that someone else imported in our shape, if it shows one sentence as it stands."""
        review = self._review
        if known := next((task for task in review.tasks.values() if task.source == remote.identity), None):
            return known
        answers = [annotation for annotation in remote.annotations if not annotation.was_cancelled]
        numbers = self._by_text.get(str(remote.data.get("text")), []) if answers else []
        if len(numbers) != 1:
            return None
        item = review.item(numbers[0])
        try:
            regions = to_regions(remote.data["spans"], item.text.string, "label", "text", "o")
        except (KeyError, TypeError, ValueError):
            return None
        if own_spans(review, list(regions), "label", item.text)[0] != item.shown:
            return None
        # Its fix came from the backend, so only the answer knows what was shown.
        if suggested := own_spans(review, answers[0].result, "fix", item.text)[0]:
            item = item.model_copy(update={"fix": Edit.between(item.shown, suggested)})
        return review.add_tasks([Task(kind="sentence", items=(item,), source=remote.identity)])[0]

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, sentence in enumerate(self._review.original.sentences):
            numbers[display(sentence).string].append(number)
        return numbers
