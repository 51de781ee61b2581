"""How far the review is, as reviewers are told: on each screen, and where the stream ends."""

from itertools import islice

from spanmend.review.record.records import Task
from spanmend.review.session import Review

MORE_IS_COMING = "More tasks are on their way. If none comes, reload in a moment."
MORE_ON_REQUEST = "`spanmend review` or `spanmend push` sends more."
_OPEN_ELSEWHERE = "Tasks that you skipped, or that wait for a colleague, may still be open."


class ProgressLines:
    """A screen is made before it is seen, so it says only what stays true meanwhile."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._ordinals: dict[str, int] = {}
        self._asked = 0

    def of(self, task: Task, corrected: int, *, ends_batch: bool) -> str:
        for new in islice(self._review.tasks.values(), len(self._ordinals), None):
            self._asked += new.source is None
            self._ordinals[new.key] = self._asked
        parts = [f"Task {self._ordinals[task.key]:,}{', the last of this batch' * ends_batch}"]
        if corrected:
            parts.append(f"at least {_sentences(corrected)} corrected")
        if task.doubted_left is not None:
            left = task.doubted_left
            parts.append(f"about {_sentences(left, 'doubted ')} to go" if left else "no more doubted sentences")
        return " · ".join(parts)


def what_is_left(doubted: int, unsent: int) -> str:
    """For whoever reaches the end of the stream while no more tasks are being sent."""
    if not unsent:
        return f"Every sentence has been sent for review. {_OPEN_ELSEWHERE}"
    return (
        f"Not sent for review yet: {_sentences(unsent)}, {doubted:,} of them doubted. "
        f"{MORE_ON_REQUEST} {_OPEN_ELSEWHERE}"
    )


def _sentences(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}sentence{'s' * (count != 1)}"
