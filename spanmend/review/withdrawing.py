"""The owner's say: taking verdicts out of the reckoning, and putting them back."""

from dataclasses import dataclass
from datetime import UTC, datetime

from spanmend.errors import SpanmendError
from spanmend.review.record.records import Entry, Retraction, Verdict, Withdrawal
from spanmend.review.session import Review


@dataclass(frozen=True)
class Selection:
    """The verdicts that meet all of what is given."""

    reviewer: str | None = None
    task: str | None = None
    """Its key, or its id in Label Studio."""
    missing: bool = False
    """Those that have vanished from the server, and not by their author's hand."""
    retracted: bool = False
    """Those that their authors took back."""


def withdraw(review: Review, selection: Selection) -> list[Verdict]:
    """Gives the verdicts that counted until now."""
    standing = review.standing
    if selection.retracted:
        raise SpanmendError("Retracted verdicts do not count as it is. To put them back, add --undo.")
    # An answer that its author has replaced goes too, or it would count again.
    chosen = [
        v for v in _select(review, selection) if v.id not in standing.withdrawn and v.id not in standing.retracted
    ]
    if chosen:
        review.record([Withdrawal(verdicts=tuple(verdict.id for verdict in chosen), time=datetime.now(UTC))])
    return list(filter(standing.counts, chosen))


def put_back(review: Review, selection: Selection) -> list[Verdict]:
    """Undo withdrawals; for one task, or on request, retractions too. Gives the verdicts that count again."""
    before, chosen, now = review.standing, _select(review, selection), datetime.now(UTC)
    entries: list[Entry] = []
    withdrawn = tuple(verdict.id for verdict in chosen if verdict.id in before.withdrawn)
    if withdrawn and not selection.retracted:
        entries.append(Withdrawal(verdicts=withdrawn, time=now, undone=True))
    retracted = tuple(verdict.id for verdict in chosen if verdict.id in before.retracted)
    if retracted and (selection.retracted or selection.task):
        entries.append(Retraction(verdicts=retracted, time=now, undone=True))
    review.record(entries)
    return [verdict for verdict in chosen if review.standing.counts(verdict) and not before.counts(verdict)]


def _select(review: Review, selection: Selection) -> list[Verdict]:
    if selection == Selection():
        raise SpanmendError("Say which verdicts: give --reviewer, --task or --missing.")
    standing = review.standing
    given = [v for v in standing.verdicts.values() if not v.skipped and v.id not in standing.updated]
    chosen = [
        verdict
        for verdict in given
        if (selection.reviewer is None or verdict.reviewer.casefold() == selection.reviewer.casefold())
        and selection.task in (None, verdict.task, review.tasks[verdict.task].parent, verdict.task_id)
        and (not selection.missing or verdict.id in standing.lost)
        and (not selection.retracted or verdict.id in standing.retracted)
    ]
    if not chosen:
        reviewers = ", ".join(sorted({verdict.reviewer for verdict in given})) or "nobody yet"
        raise SpanmendError(f"No verdict matches. Reviewers: {reviewers}. `spanmend log --verdicts` names the tasks.")
    _refuse_reused_id(review, [verdict for verdict in chosen if verdict.task_id == selection.task])
    return chosen


def _refuse_reused_id(review: Review, verdicts: list[Verdict]) -> None:
    """A server gives a deleted task's id to the next one, and two servers both count from 1."""
    keys = {verdict.task for verdict in verdicts}
    if len(keys) > 1 and len({verdict.task_copy for verdict in verdicts}) > 1:
        places = ((key, review.tasks[key].items[0]) for key in sorted(keys))
        listed = "; ".join(f"{key} ({item.location})" for key, item in places)
        raise SpanmendError(f"Several tasks have had the id {verdicts[0].task_id}. Give --task one's key: {listed}.")
