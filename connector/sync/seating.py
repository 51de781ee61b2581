"""Having the server collect the answers that the review waits for: no more, and from people who have not given one.

Label Studio cannot assign a task. It serves one until its seats are taken, to anyone who has no annotation on it, and
it serves those with several seats first.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from connector.screens.tasks import barrier
from connector.studio.client import StudioError
from connector.studio.ledger import Copy, Project
from connector.studio.site import SURVEYED, Site, has_changed, is_same
from connector.sync.people import People
from spanmend.progress import Progress
from spanmend.review.session import Review

# While a task with several seats is open, the server shows no other. So it must have one for whoever comes along.
_SPARE_SEATS = 99
_MOST_SKIPS = 2  # by one person while we run, after which the task waits for a colleague or for our next run


class _Adjustment(NamedTuple):
    copy: Copy
    seats: int
    to_bar: list[int]
    """Users who have answered its question elsewhere, or whose colleague it is reserved for."""
    to_admit: dict[int, int]
    """Users of whom that is no longer true, each with the barrier that keeps them from it."""


class Seating:
    def __init__(self, review: Review, site: Site) -> None:
        self._review, self._site = review, site
        self._earlier_answers = set(review.standing.verdicts)
        self.at_work: Collection[str] | None = None
        """The people who are reviewing now. None unless we will look again in a moment."""

    def serving_copies(self, project: Project) -> dict[str, Copy]:
        """By key, the copy that collects a task's answers: of doubles, the most answered one.

        The server shows nobody a copy on which they have an annotation. So a task starts afresh if none of its answers
        counts, if its copy holds one that is neither counted nor withdrawn, as after a restore, or if all skipped it.
        """
        review = self._review
        heard: dict[str, set[str]] = defaultdict(set)
        begun = set()
        for verdict in review.standing.with_status("counts", "withdrawn"):
            question = review.tasks[verdict.task].question
            heard[question].add(verdict.reviewer)
            if review.standing.counts(verdict):
                begun.add(question)
        passed_over = self._skipped_by_all(heard)

        def is_usable(copy: Copy) -> bool:
            question = review.tasks[copy.key].question
            return copy.taken <= (len(heard[question]) if question in begun else 0) and copy.identity not in passed_over

        usable = (copy for copy in self._site.copies(project).values() if copy.key in review.tasks and is_usable(copy))
        return {copy.key: copy for copy in sorted(usable, key=lambda copy: (copy.taken + copy.unread, -copy.id))}

    def _skipped_by_all(self, heard: Mapping[str, set[str]]) -> set[str]:
        """The copies that every reviewer has skipped or answered, and whose task should come round again."""
        standing, tasks = self._review.standing, self._review.tasks
        skips = standing.with_status("skipped")
        team = set(self.at_work or self._everyone()) if skips else set()
        recent = Counter((skip.task, skip.reviewer) for skip in skips if skip.id not in self._earlier_answers)
        by_copy = defaultdict(list)
        for skip in skips:
            by_copy[skip.task_copy].append(skip)
        return {
            copy
            for copy, its_skips in by_copy.items()
            if team <= {skip.reviewer for skip in its_skips} | heard.get(tasks[its_skips[0].task].question, set())
            and any(recent[skip.task, skip.reviewer] < _MOST_SKIPS for skip in its_skips)
        }

    def _everyone(self) -> set[str]:
        return {verdict.reviewer for verdict in self._review.standing.present}

    def reservations(self, wanted: Collection[str]) -> dict[str, list[str]]:
        """By key, the tasks that go first because someone's answer called for them, and who must not get them.

        Between commands nobody would lift a barrier, so there only a lone reviewer's tasks go first.
        """
        called_for = {key: name for key in wanted if (name := self._review.tasks[key].asked_of)}
        if (at_work := self.at_work) is None:
            team = self._everyone() if called_for else set()
            at_work = team if len(team) == 1 else ()
        skipped = {skip.task for skip in self._review.standing.with_status("skipped")} if called_for else set()
        return {
            key: [other for other in at_work if other != name]
            for key, name in called_for.items()
            if name in at_work and key not in skipped
        }

    def seat(
        self, project: Project, wanted: Mapping[str, int], reserved: Mapping[str, list[str]], progress: Progress
    ) -> None:
        """`wanted` says by key how many more answers each open task needs. All other tasks of ours are closed."""
        review = self._review
        copies = [copy for copy in self._site.copies(project).values() if copy.key in review.tasks]
        serving, kept_out = self.serving_copies(project), self._kept_out(reserved)
        answered = {verdict.task_copy for verdict in review.standing.present if not verdict.skipped}
        needless, adjustments = [], {}
        for copy in copies:
            more = wanted.get(copy.key, 0) if serving.get(copy.key) is copy else 0
            if copy.unread or (not more and copy.seats <= copy.taken):
                continue
            if not more and not copy.taken and copy.identity not in answered:
                needless.append(copy.id)
                continue
            seats = copy.taken + more + (_SPARE_SEATS if more and copy.key in reserved else 0)
            to_bar = [user for user in kept_out[copy.key] if more and user not in copy.visitors]
            barred = {user: skip for user, skip in copy.visitors.items() if skip is not None}
            to_admit = {user: skip for user, skip in barred.items() if more and user not in kept_out[copy.key]}
            if to_bar or to_admit or copy.seats != seats:
                adjustments[copy.id] = _Adjustment(copy, seats, to_bar, to_admit)
        self._delete(project, needless)
        self._adjust(project, adjustments, progress)

    def _kept_out(self, reserved: Mapping[str, list[str]]) -> dict[str, set[int]]:
        """By task key, the users who have answered its question, or for whose colleague it is reserved.

        The one whom a repeat is for is let in.
        """
        review, names = self._review, defaultdict(set, {key: set(others) for key, others in reserved.items()})
        for ballot in review.resolution.ballots:
            if not ballot.wanted:
                continue
            causes = {key: review.standing.verdicts.get(review.tasks[key].replaces or "") for key in ballot.wanted}
            heard = {verdict.reviewer for verdict in (*ballot.votes, *causes.values()) if verdict}
            for key, cause in causes.items():
                names[key] |= heard - {cause.reviewer} if cause else heard
        ids = People(self._site.server).ids()
        return defaultdict(set, {key: {ids[name] for name in some if name in ids} for key, some in names.items()})

    def _delete(self, project: Project, ids: list[int]) -> None:
        """An unanswered task is sent again if it is ever wanted again."""
        if unchanged := self._unchanged(project, ids):
            self._site.studio.delete_unanswered(project.id, unchanged)
            self._site.note(project, gone=unchanged)

    def _adjust(self, project: Project, adjustments: Mapping[int, _Adjustment], progress: Progress) -> None:
        site = self._site
        for done, number in enumerate(self._unchanged(project, list(adjustments))):
            progress("Opening and closing tasks", done / len(adjustments))
            copy, seats, to_bar, to_admit = adjustments[number]
            for user in to_bar:
                if user in site.server.users:
                    self._bar(copy, user)
            if seats != copy.seats:
                site.studio.set_seats(copy.id, seats, full=seats <= copy.taken)
                copy.seats = seats
            for user, skip in to_admit.items():
                site.studio.delete_annotation(skip)
                del copy.visitors[user]
                copy.annotations -= 1
            site.note(project, [copy])

    def _bar(self, copy: Copy, user: int) -> None:
        try:
            copy.visitors[user] = self._site.studio.skip_for(user, copy.id, barrier())
            copy.annotations += 1
        except StudioError as error:
            if error.status not in (400, 403):
                raise
            del self._site.server.users[user]  # their account is gone, or this edition lets nobody act for another

    def _unchanged(self, project: Project, ids: list[int]) -> list[int]:
        """Those that are still as the ledger has them. The others wait until the next pull has read them.

        After a restore, an id may even belong to a task or an annotation in someone else's project.
        """
        site, copies = self._site, self._site.copies(project)
        heads = [head for head in site.studio.heads(project.id, SURVEYED, ids=ids) if is_same(copies[head.id], head)]
        if len(heads) < len(ids):
            project.cursor = None
        changed = [replace(copies[head.id], unread=True) for head in heads if has_changed(copies[head.id], head)]
        site.note(project, changed)
        return [head.id for head in heads if not copies[head.id].unread]
