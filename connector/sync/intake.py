"""Everything that comes in takes this path: it is fetched, planned as an `Intake`, and committed.

The server is a witness and not the record. A form of an annotation that is older than the log's is no update, and
what vanishes is a retraction only if its own author removed it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from connector.screens.tasks import is_barrier
from connector.studio.remote import Annotation, RemoteTask
from connector.sync.adoption import adopt
from connector.sync.people import People, Person
from connector.sync.verdicts import overwritten_verdict, to_verdict
from connector.sync.witness import check, is_older
from spanmend.review.record.records import Entry, Loss, Naming, Retraction, Task, Verdict
from spanmend.review.session import Review


@dataclass
class Intake:
    """What some fetched tasks add to the record. Planning it changes nothing."""

    tasks: list[Task] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """New answers and updates, oldest first."""
    marks: list[Retraction | Loss] = field(default_factory=list)
    other_entries: list[Entry] = field(default_factory=list)
    """Skips, changed notes, and names that we have learned."""
    unplaced: list[int] = field(default_factory=list)
    """The ids of annotated tasks that are not ours and match no sentence."""

    def commit(self, review: Review) -> None:
        review.log.append([*self.other_entries, *self.marks, *self.verdicts], self.tasks)

    def extend(self, other: Intake) -> None:
        for name, mine in vars(self).items():
            mine += getattr(other, name)

    def retracted(self, review: Review) -> list[Verdict]:
        """Once it is committed: the answers that their authors took back."""
        marked = (review.standing.verdicts[mark.verdicts[0]] for mark in self.marks if isinstance(mark, Retraction))
        return [verdict for verdict in marked if not verdict.skipped]

    def missing(self, review: Review) -> list[Verdict]:
        """Once it is committed: the verdicts that have newly vanished, and still count."""
        marked = {verdict for mark in self.marks for verdict in mark.verdicts}
        return [verdict for verdict in review.standing.missing if verdict.id in marked]


def plan_intake(
    review: Review, remotes: Iterable[RemoteTask], people: People, *, live: bool, vanished: Collection[str] = ()
) -> Intake:
    """`live` tasks are the server's present state; others may be old. `vanished` names tasks that are gone."""
    fetched = {remote.identity: remote for remote in sorted(remotes, key=lambda remote: remote.stamp)}
    adopted, drafts = adopt(review, [remote for remote in fetched.values() if remote.key not in review.tasks])
    intake = Intake(tasks=drafts)
    answers = _Answers(review, people, intake)
    for remote in fetched.values():
        if task := review.tasks.get(remote.key) or adopted.get(remote.identity):
            for annotation in remote.annotations:
                if not is_barrier(annotation):
                    answers.take(task, remote, annotation)
        elif remote.annotations:
            intake.unplaced.append(remote.id)
    intake.verdicts.sort(key=lambda verdict: verdict.time)
    for verdict in review.standing.present:
        if witness := fetched.get(verdict.task_copy):
            has_news = live or not is_older(witness.updated_at, verdict)
        else:
            has_news = verdict.task_copy in vanished
        if has_news and (mark := check(review.standing, verdict, witness, people)):
            intake.marks.append(mark)
    return intake


class _Answers:
    """Tells new answers and updates from what the log has already, and from what is older than that."""

    def __init__(self, review: Review, people: People, intake: Intake) -> None:
        self._review, self._standing, self._people, self._intake = review, review.standing, people, intake
        self._by_origin: dict[str, list[Verdict]] = defaultdict(list)
        self._by_question: dict[str, list[Verdict]] = defaultdict(list)
        """By the key of a first-hand task, the answers to it and to its repeats."""
        for verdict in self._standing.verdicts.values():
            self._by_origin[verdict.origin].append(verdict)
            self._by_question[review.tasks[verdict.task].question].append(verdict)

    def take(self, task: Task, remote: RemoteTask, annotation: Annotation) -> None:
        author, logged = self._people.author_of(annotation), self._by_origin[annotation.origin]
        named = self._learn_names(annotation, logged)
        if (annotation.origin, annotation.revision) in self._standing.revisions:
            return
        if author.provisional and logged and not annotation.was_overwritten:  # its maker, whom we knew
            author = Person(logged[0].reviewer, logged[0].provisional)
        answers = self._by_question[task.question]
        if not logged and annotation.was_overwritten:
            maker = self._people.person(annotation.completed_by, annotation)
            if all(verdict.reviewer != maker.name for verdict in filter(self._standing.counts, answers)):
                self._intake.verdicts.append(overwritten_verdict(task, remote, annotation, maker))
        own = [v for v in answers if v.task == task.key and named.get(v.id, v.reviewer) == author.name]
        if annotation.was_imported and any(verdict.raw == annotation.raw for verdict in own):
            return  # an export of what we have logged, brought back onto a server
        new = to_verdict(self._review, task, remote, annotation, author)
        self._take_form(new, own, is_dated=annotation.saved_at is not None)

    def _take_form(self, new: Verdict, own: Sequence[Verdict], *, is_dated: bool) -> None:
        """`own` is all that the same person has said on this task."""
        standing = self._standing
        forms = [verdict for verdict in own if verdict.origin == new.origin]
        rivals = forms if new.skipped else [*forms, *filter(standing.counts, own)]
        if any(is_older(new.time, verdict) for verdict in rivals):
            return
        earlier = forms[-1] if forms else None
        if earlier and earlier.id in standing.retracted:
            if new.time < standing.retracted[earlier.id]:
                return
        elif earlier and earlier.says_the_same(new) and standing.status[earlier.id] != "replaced":
            if earlier.raw != new.raw or is_dated:
                kept = {"id": earlier.id, "time": earlier.time, "replaces": None, "abstains": earlier.abstains}
                self._intake.other_entries.append(new.model_copy(update=kept))
            return
        update = new.model_copy(update={"replaces": earlier and earlier.id})
        if new.skipped:
            self._intake.other_entries.append(update)
        else:
            self._intake.verdicts.append(update)

    def _learn_names(self, annotation: Annotation, logged: Sequence[Verdict]) -> dict[str, str]:
        """Settle the provisional names that this annotation shows the truth of. Its first verdict is its maker's."""
        named = {}
        for verdict in logged:
            is_makers = verdict.reviewer == logged[0].reviewer
            is_present_form = verdict.revision == annotation.revision
            if verdict.provisional and (is_makers or is_present_form):
                person = self._people.person(annotation.author if is_present_form else annotation.completed_by)
                if not person.provisional:
                    named[verdict.id] = person.name
                    self._intake.other_entries.append(Naming(verdict=verdict.id, reviewer=person.name))
        return named
