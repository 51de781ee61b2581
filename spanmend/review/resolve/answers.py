"""What a reviewer's choice and spans mean, as a difference from what the task showed."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from spanmend.corpus.edits import Edit, first_overlap
from spanmend.corpus.model import Spans
from spanmend.review.record.records import SET_ASIDE, Choice, Item, Task


class Meaning(NamedTuple):
    """The edits by item, or why the answer cannot be used."""

    edits: dict[int, Edit]
    problem: str | None = None


def sentence_answer(item: Item, choice: Choice, drawn: Spans, objection: Callable[[Spans], str | None]) -> Meaning:
    """`objection` says why the sentence's file could not take some spans."""
    if choice in SET_ASIDE:
        return Meaning({})
    by_hand = Edit.between(item.shown, drawn)
    if choice == "keep":
        return Meaning({}, "The spans were edited, but the verdict was to keep the original." if by_hand else None)
    result = drawn
    if choice == "accept":
        if item.fix is None and not by_hand:
            return Meaning({})
        # The reviewer may have made part of the fix by hand as well.
        done = by_hand.parts()
        for part in (item.fix or Edit()).parts():
            if part not in done:
                if not part.fits(result):
                    return Meaning({}, "The fix was accepted, but the same mention was also edited in another way.")
                result = part.apply(result)
    if first_overlap(result):
        return Meaning({}, "Two spans overlap, which the corpus cannot hold.")
    if result != item.shown and (problem := objection(result)):
        return Meaning({}, problem)
    return Meaning({0: Edit.between(item.shown, result)})


def checklist_answer(task: Task, choice: Choice, ticked: Collection[int], rows: Collection[int]) -> Meaning:
    """The answer to a group, a range or a list. `rows` are the boxes shown; a range has one, for all its sentences."""
    if any(row not in rows or not 0 <= row < len(task.items) for row in ticked):
        return Meaning({}, "A ticked box is not one that the task showed.")
    if choice == "keep" and task.kind == "list" and ticked:
        return Meaning({}, "Some pairs were ticked, but the verdict was that all look right.")
    if choice == "keep" and task.kind == "group" and 0 < len(ticked) < len(rows):
        return Meaning({}, "Some boxes were unticked, but the verdict was to keep all.")
    if choice != "accept":
        return Meaning({})
    chosen = range(len(task.items)) if task.kind == "range" and ticked else sorted(ticked)
    return Meaning({position: task.items[position].fix or Edit() for position in chosen})
