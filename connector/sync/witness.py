"""Whether the server still has a logged verdict, and if not, whether its author took it back."""

from datetime import UTC, datetime

from connector.screens.tasks import is_barrier
from connector.studio.remote import RemoteTask
from connector.sync.people import People
from spanmend.review.record.records import Loss, Retraction, Verdict
from spanmend.review.resolve.standing import Standing


def check(standing: Standing, verdict: Verdict, remote: RemoteTask | None, people: People) -> Loss | Retraction | None:
    """What the log must hear of, given the verdict's task as it is now; None for a task that is gone."""
    now, known_loss = datetime.now(UTC), standing.lost.get(verdict.id)
    annotation = (
        next((given for given in remote.annotations if given.origin == verdict.origin), None) if remote else None
    )
    if annotation and not is_older(annotation.saved_at, verdict):
        return Loss(verdicts=(verdict.id,), time=now, undone=True) if known_loss else None
    if known_loss and known_loss.rolled_back == (annotation is not None):
        return None
    if not annotation and remote and remote.updated_at and _was_removed_by_author(standing, verdict, remote, people):
        # What they had said before goes too, where that is gone already: they could not delete it now.
        earlier = (
            lost
            for lost, loss in standing.lost.items()
            if standing.status[lost] == "replaced" and not loss.rolled_back and not verdict.skipped
            if (standing.verdicts[lost].task, standing.verdicts[lost].reviewer) == (verdict.task, verdict.reviewer)
        )
        return Retraction(verdicts=(verdict.id, *earlier), time=min(remote.updated_at, now))
    return Loss(verdicts=(verdict.id,), time=now, rolled_back=annotation is not None)


def is_older(time: datetime | None, verdict: Verdict) -> bool:
    """Nothing is older than a verdict that was logged while the clock ran ahead."""
    return time is not None and time < verdict.time <= datetime.now(UTC)


def _was_removed_by_author(standing: Standing, verdict: Verdict, remote: RemoteTask, people: People) -> bool:
    """The server names only whoever touched a task last. That was a deletion unless they have saved something there."""
    user = remote.updated_by
    if user is None or people.person(user).name != verdict.reviewer or is_older(remote.updated_at, verdict):
        return False
    if remote.total_annotations > sum(not given.was_cancelled for given in remote.annotations):
        return False  # nobody deleted it in Label Studio, which still counts it; an export may have filtered it out
    return not any(
        (user.is_same_as(given.author) or user.is_same_as(given.updated_by))
        and (given.origin, given.revision) not in standing.revisions
        and not is_older(given.saved_at, verdict)
        and not is_barrier(given)
        for given in remote.annotations
    )
