"""Everything that comes in takes this path: it is fetched, planned as an `Intake`, shown, and committed.

The server is a witness and not the record. A form of an annotation that is older than the log's is no update, and
what vanishes is a retraction only if its own author removed it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from connector.screens.tasks import is_barrier
from connector.studio.remote import Annotation, RemoteTask
from connector.sync.adoption import adopt
from connector.sync.people import People, Person
from connector.sync.verdicts import overwritten_verdict, to_verdict
from spanmend.review.record.records import Entry, Loss, Naming, Retraction, Task, Verdict
from spanmend.review.session import Review


@dataclass
class Intake:
    """What some fetched tasks add to the record. Planning it changes nothing."""

    tasks: list[Task] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """New answers and updates, oldest first."""
    retractions: list[Retraction] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    other_entries: list[Entry] = field(default_factory=list)
    """Skips, changed notes, names that we have learned, and lost verdicts that are back."""
    unplaced: list[int] = field(default_factory=list)
    """The ids of annotated tasks that are not ours and match no sentence."""

    def commit(self, review: Review) -> None:
        review.log.append([*self.other_entries, *self.retractions, *self.losses, *self.verdicts], self.tasks)

    def extend(self, other: "Intake") -> None:
        for name, mine in vars(self).items():
            mine += getattr(other, name)

    def note_vanished(self, review: Review, verdict: Verdict, remote: RemoteTask | None, people: People) -> None:
        """The verdict's annotation is no longer there."""
        now = datetime.now(UTC)
        if (loss := review.standing.lost.get(verdict.id)) and not loss.rolled_back:
            return
        if remote and remote.updated_at and _was_removed_by_author(review, verdict, remote, people):
            retraction = Retraction(verdicts=(verdict.id,), time=min(remote.updated_at, now))
            if verdict.skipped:
                self.other_entries.append(retraction)
            else:
                self.retractions.append(retraction)
        else:
            self.losses.append(Loss(verdicts=(verdict.id,), time=now))

    def note_present(self, review: Review, verdict: Verdict) -> None:
        if verdict.id in review.standing.lost:
            self.other_entries.append(Loss(verdicts=(verdict.id,), time=datetime.now(UTC), undone=True))


def plan_intake(
    review: Review, remotes: Iterable[RemoteTask], people: People, *, live: bool, vanished: Collection[str] = ()
) -> Intake:
    """`live` tasks are the server's present state; others may be old. `vanished` names tasks that are gone."""
    fetched = {remote.identity: remote for remote in sorted(remotes, key=lambda remote: remote.stamp)}
    adopted, drafts = adopt(review, [remote for remote in fetched.values() if remote.key not in review.tasks])
    planner = _Planner(review, people, Intake(tasks=drafts))
    for remote in fetched.values():
        if task := review.tasks.get(remote.key) or adopted.get(remote.identity):
            planner.take(task, remote)
        elif remote.annotations:
            planner.intake.unplaced.append(remote.id)
    planner.intake.verdicts.sort(key=lambda verdict: verdict.time)
    for verdict in review.standing.present:
        if verdict.task_copy in vanished:
            planner.intake.note_vanished(review, verdict, None, people)
        elif (witness := fetched.get(verdict.task_copy)) and (live or is_later(witness.updated_at, verdict)):
            planner.check(verdict, witness)
    return planner.intake


def is_later(time: datetime | None, verdict: Verdict) -> bool:
    """A verdict that was logged while the clock ran ahead is taken to be older than anything."""
    return time is None or time > verdict.time or verdict.time > datetime.now(UTC)


class _Planner:
    def __init__(self, review: Review, people: People, intake: Intake) -> None:
        self._review, self._standing, self._people, self.intake = review, review.standing, people, intake
        self._by_origin: dict[str, list[Verdict]] = defaultdict(list)
        self._by_question: dict[str, list[Verdict]] = defaultdict(list)
        for verdict in self._standing.verdicts.values():
            self._by_origin[verdict.origin].append(verdict)
            self._by_question[review.tasks[verdict.task].parent or verdict.task].append(verdict)

    def take(self, task: Task, remote: RemoteTask) -> None:
        for annotation in remote.annotations:
            if is_barrier(annotation):
                continue
            author, logged = self._people.author_of(annotation), self._by_origin[annotation.origin]
            named = self._learn_names(annotation, logged)
            if (annotation.origin, annotation.revision) in self._standing.revisions:
                continue
            if author.anonymous and logged and not annotation.was_overwritten:  # its maker, whom we knew
                author = Person(logged[0].reviewer, logged[0].anonymous)
            own = [verdict for verdict in logged if named.get(verdict.id, verdict.reviewer) == author.name]
            if not logged and annotation.was_overwritten:
                self._note_overwritten(task, remote, annotation)
            new = to_verdict(self._review, task, remote, annotation, author)
            self._take_form(new, own, is_dated=annotation.saved_at is not None)

    def _take_form(self, new: Verdict, own: Sequence[Verdict], *, is_dated: bool) -> None:
        """`own` are the forms that the same person gave this annotation before."""
        standing = self._standing
        elsewhere = (
            v for v in self._by_question[self._question(new)] if v.task == new.task and v.reviewer == new.reviewer
        )
        rivals = [*own, *(verdict for verdict in elsewhere if standing.counts(verdict) and not new.skipped)]
        if any(new.time != verdict.time and not is_later(new.time, verdict) for verdict in rivals):
            return
        earlier = own[-1] if own else None
        if earlier and earlier.id in standing.retracted:
            if new.time < standing.retracted[earlier.id]:
                return
        elif earlier and earlier.says_the_same(new) and standing.status[earlier.id] != "replaced":
            if earlier.raw != new.raw or is_dated:
                kept = {"id": earlier.id, "time": earlier.time, "replaces": None, "abstains": earlier.abstains}
                self.intake.other_entries.append(new.model_copy(update=kept))
            return
        update = new.model_copy(update={"replaces": earlier and earlier.id})
        if new.skipped:
            self.intake.other_entries.append(update)
        else:
            self.intake.verdicts.append(update)

    def _learn_names(self, annotation: Annotation, logged: Sequence[Verdict]) -> dict[str, str]:
        """Name the anonymous verdicts that this annotation shows the authors of. The first is its maker's."""
        named = {}
        for verdict in logged:
            is_makers = verdict.reviewer == logged[0].reviewer
            is_present_form = verdict.revision == annotation.revision
            if verdict.anonymous and (is_makers or is_present_form):
                person = self._people.person(annotation.author if is_present_form else annotation.completed_by)
                if not person.anonymous:
                    named[verdict.id] = person.name
                    self.intake.other_entries.append(Naming(verdict=verdict.id, reviewer=person.name))
        return named

    def _note_overwritten(self, task: Task, remote: RemoteTask, annotation: Annotation) -> None:
        maker = self._people.person(annotation.completed_by, annotation)
        if all(verdict.reviewer != maker.name for verdict in self._by_question[task.parent or task.key]):
            self.intake.verdicts.append(overwritten_verdict(task, remote, annotation, maker))

    def check(self, verdict: Verdict, remote: RemoteTask) -> None:
        """See whether the server still has a logged verdict."""
        annotation = next((note for note in remote.annotations if note.origin == verdict.origin), None)
        if annotation is None:
            self.intake.note_vanished(self._review, verdict, remote, self._people)
        elif annotation.saved_at != verdict.time and not is_later(annotation.saved_at, verdict):
            if verdict.id not in self._standing.lost or not self._standing.lost[verdict.id].rolled_back:
                self.intake.losses.append(Loss(verdicts=(verdict.id,), time=datetime.now(UTC), rolled_back=True))
        else:
            self.intake.note_present(self._review, verdict)

    def _question(self, verdict: Verdict) -> str:
        task = self._review.tasks.get(verdict.task)
        return (task and task.parent) or verdict.task


def _was_removed_by_author(review: Review, verdict: Verdict, remote: RemoteTask, people: People) -> bool:
    """The server names only whoever touched a task last. That was a deletion unless they have saved something there."""
    user = remote.updated_by
    if user is None or people.person(user).name != verdict.reviewer or not is_later(remote.updated_at, verdict):
        return False
    if remote.total_annotations > sum(not note.was_cancelled for note in remote.annotations):
        return False  # nobody deleted it in Label Studio, which still counts it; an export may have filtered it out
    return not any(
        (user.is_same_as(note.author) or user.is_same_as(note.updated_by))
        and (note.origin, note.revision) not in review.standing.revisions
        and is_later(note.saved_at, verdict)
        and not is_barrier(note)
        for note in remote.annotations
    )
