"""Which sentences are spoken for, so that nothing is asked twice or two ways at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.review.record.records import WHOLE_SENTENCE_KINDS, Task
from spanmend.review.session import Review


class Workload:
    """A snapshot: make a new one after adding tasks or verdicts."""

    def __init__(self, review: Review) -> None:
        self._review = review
        resolution = review.resolution
        self.closed = {number for number, state in resolution.sentences.items() if state.read_whole or state.conflicts}
        """Read whole, or waiting for an adjudication."""
        self.busy: set[int] = set()
        """In a task that is still open."""
        self.ranged: set[int] = set()
        self.held_whole: set[int] = set()
        """In a task that shows all of the sentence."""
        self._grouped: dict[int, list[Span]] = defaultdict(list)
        for ballot in resolution.ballots:
            task, is_open = ballot.task, ballot.open and not ballot.decided
            if task.kind in ("list", "addition") or task.is_bulk or not (is_open or ballot.decided):
                continue
            for number, item in zip(review.locate(task), task.items[: ballot.reach], strict=False):
                if number is None:
                    continue
                if is_open:
                    self.busy.add(number)
                if task.kind == "range":
                    self.ranged.add(number)
                if task.kind == "group" and item.fix:
                    self._grouped[number].append(item.fix.extent)
                elif is_open or task.kind in WHOLE_SENTENCE_KINDS:
                    self.held_whole.add(number)
        self.seen = self.busy | resolution.reviewed.keys()

    def can_group(self, number: int, fix: Edit) -> bool:
        """Whether this edit may go into a new group. No place goes into two."""
        review = self._review
        if number in self.closed or number in self.held_whole:
            return False
        if review.original.sentences[number].malformed_tags:  # writing it would repair tags that nobody was shown
            return False
        if any(fix.extent.overlaps(place) for place in self._grouped.get(number, ())):
            return False
        corpus, spans = review.original, review.resolution.spans(number)
        return fix.fits(spans, nests=corpus.nests) and not review.cannot_hold(number, fix.apply(spans))


def with_overlap(review: Review, drafts: Iterable[Task]) -> Iterator[Task]:
    """The next tasks, each with the number of answers that it needs."""
    options = review.options
    share = 1.0 if options.overlap_share is None else options.overlap_share
    # Spread evenly rather than drawn, so that even a short review has its share of doubled tasks.
    for position, draft in enumerate(drafts, len(review.tasks)):
        is_doubled = int((position + 1) * share) > int(position * share)
        yield draft.model_copy(update={"needed": (options.overlap or 1) if is_doubled else 1})
