"""Having the server collect the answers that the review waits for: no more, and from people who have not given one.

Label Studio cannot assign a task. It serves one until its seats are taken, to anyone who has no annotation on it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from connector.screens.tasks import barrier
from connector.studio.client import StudioError
from connector.studio.ledger import Copy, Project
from connector.studio.site import SURVEYED, Site, has_changed, is_same
from connector.sync.people import People
from spanmend.progress import Progress
from spanmend.review.session import Review


class _Adjustment(NamedTuple):
    copy: Copy
    seats: int
    to_bar: list[int]
    """Users who have answered its question elsewhere: on a copy that is gone, or on the task that it asks again."""
    to_admit: dict[int, int]
    """Users whose answer no longer counts, each with the barrier that keeps them from giving another."""


def serving_copies(review: Review, site: Site, project: Project) -> dict[str, Copy]:
    """By key, the copy that collects a task's answers: of doubles, the most answered one.

    The server shows nobody a copy on which they have an annotation. So a task starts afresh if none of its answers
    counts, or if its copy holds one that is neither counted nor withdrawn, as after a restore.
    """
    heard: dict[str, set[str]] = defaultdict(set)
    begun = set()
    for verdict in review.standing.with_status("counts", "withdrawn"):
        question = review.tasks[verdict.task].question
        heard[question].add(verdict.reviewer)
        if review.standing.counts(verdict):
            begun.add(question)

    def is_usable(copy: Copy) -> bool:
        question = review.tasks[copy.key].question
        return copy.taken <= (len(heard[question]) if question in begun else 0)

    usable = (copy for copy in site.copies(project).values() if copy.key in review.tasks and is_usable(copy))
    return {copy.key: copy for copy in sorted(usable, key=lambda copy: (copy.taken + copy.unread, -copy.id))}


def seat(review: Review, site: Site, project: Project, wanted: Mapping[str, int], progress: Progress) -> None:
    """`wanted` says by key how many more answers each open task needs. All other tasks of ours are closed."""
    copies = [copy for copy in site.copies(project).values() if copy.key in review.tasks]
    serving, voters = serving_copies(review, site, project), _voters(review, site)
    answered = {verdict.task_copy for verdict in review.standing.present if not verdict.skipped}
    needless, adjustments = [], {}
    for copy in copies:
        more = wanted.get(copy.key, 0) if serving.get(copy.key) is copy else 0
        if copy.unread or (not more and copy.seats <= copy.taken):
            continue
        if not more and not copy.taken and copy.identity not in answered:
            needless.append(copy.id)
            continue
        to_bar = [user for user in voters.get(copy.key, ()) if more and user not in copy.visitors]
        barred = {user: skip for user, skip in copy.visitors.items() if skip is not None}
        to_admit = {user: skip for user, skip in barred.items() if more and user not in voters.get(copy.key, ())}
        if to_bar or to_admit or copy.seats != copy.taken + more:
            adjustments[copy.id] = _Adjustment(copy, copy.taken + more, to_bar, to_admit)
    _delete(site, project, needless)
    _adjust(review, site, project, adjustments, progress)


def _voters(review: Review, site: Site) -> dict[str, list[int]]:
    """By the key of an open task, the users who have answered its question, except the one that a repeat is for."""
    user_ids, voters = People(site.server).ids(), {}
    for ballot in review.resolution.ballots:
        for key in ballot.wanted if ballot.votes else ():
            cause = review.standing.verdicts.get(review.tasks[key].replaces or "")
            names = (vote.reviewer for vote in ballot.votes if not cause or vote.reviewer != cause.reviewer)
            voters[key] = [user_ids[name] for name in names if name in user_ids]
    return voters


def _delete(site: Site, project: Project, ids: list[int]) -> None:
    """An unanswered task is sent again if it is ever wanted again."""
    if unchanged := _unchanged(site, project, ids):
        site.studio.delete_unanswered(project.id, unchanged)
        site.note(project, gone=unchanged)


def _adjust(
    review: Review, site: Site, project: Project, adjustments: Mapping[int, _Adjustment], progress: Progress
) -> None:
    for done, number in enumerate(_unchanged(site, project, list(adjustments))):
        progress("Opening and closing tasks", done / len(adjustments))
        copy, seats, to_bar, to_admit = adjustments[number]
        for user in to_bar:
            if user in site.server.users:
                _bar(review, site, copy, user)
        for user, skip in to_admit.items():
            site.studio.delete_annotation(skip)
            del copy.visitors[user]
            copy.annotations -= 1
        if seats != copy.seats:
            site.studio.set_seats(copy.id, seats, full=seats <= copy.taken)
            copy.seats = seats
        site.note(project, [copy])


def _bar(review: Review, site: Site, copy: Copy, user: int) -> None:
    try:
        copy.visitors[user] = site.studio.skip_for(user, copy.id, barrier(review.tasks[copy.key]))
        copy.annotations += 1
    except StudioError as error:
        if error.status not in (400, 403):
            raise
        del site.server.users[user]  # their account is gone, or this edition lets nobody act in another's name


def _unchanged(site: Site, project: Project, ids: list[int]) -> list[int]:
    """Those that are still as the ledger has them. The others wait until the next pull has read them.

    After a restore, an id may even belong to a task or an annotation in someone else's project.
    """
    copies = site.copies(project)
    heads = [head for head in site.studio.heads(project.id, SURVEYED, ids=ids) if is_same(copies[head.id], head)]
    if len(heads) < len(ids):
        project.cursor = None
    changed = [replace(copies[head.id], unread=True) for head in heads if has_changed(copies[head.id], head)]
    site.note(project, changed)
    return [head.id for head in heads if not copies[head.id].unread]
