"""What a reviewer's choice, ticks and spans mean, as a difference from what the task showed."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.schemes import token_by_token
from spanmend.corpus.text.display import bracketed
from spanmend.review.record.records import SET_ASIDE, Choice, Item, Task

_UNKNOWN_BOX = "A ticked box is not one that the task showed."


class Answer(NamedTuple):
    """How a reviewer left a screen."""

    choice: Choice
    ticked: Collection[int]
    drawn: Spans = ()
    is_second_thought: bool = False
    """It updates or repeats an earlier answer, whose edits are still on the screen. So `keep` overrules them."""


class Meaning(NamedTuple):
    """The edits by item, or why the answer cannot be used."""

    edits: dict[int, Edit]
    problem: str | None = None


def sentence_answer(item: Item, answer: Answer, objection: Callable[[Spans], str | None]) -> Meaning:
    """`objection` says why the sentence's file could not take some spans."""
    options = item.offered
    if answer.choice in SET_ASIDE:
        return Meaning({})
    if any(not 0 <= box < len(options) for box in answer.ticked):
        return Meaning({}, _UNKNOWN_BOX)
    ticked = [options[box] for box in sorted(answer.ticked)] if answer.choice != "edit" else []
    chosen, left_ticked = ([one.fix or Edit() for one in ticked if one.ticked is came] for came in (False, True))
    drawn = drawn_over(item, answer.drawn)
    if answer.choice == "keep":
        if answer.is_second_thought or (drawn == item.shown and not chosen):
            return Meaning({})
        done = "A fix was ticked" if drawn == item.shown else "The spans were edited"
        return Meaning({}, f"{done}, but the verdict was to keep the original.")
    if not item.nests and (overlap := first_overlap(drawn)):
        left, right = (bracketed(item.text, [span], span) for span in overlap)
        rule = "have only one tag" if item.layer_kind == "tags" else "be in only one mention"
        return Meaning({}, f"{left} and {right} overlap, and a word can {rule}.")
    if answer.choice == "accept" and not ticked and drawn == item.shown:
        return Meaning({})
    result, problem = _with_fixes(item, drawn, chosen, left_ticked)
    if problem := problem or (objection(result) if result != item.shown else None):
        return Meaning({}, problem)
    return Meaning({0: Edit.between(item.shown, result)})


def drawn_over(item: Item, drawn: Spans) -> Spans:
    """A mention that was there gives way to one that the reviewer drew over it, even if they had retyped it.

    Where mentions nest, both stay. Where each token has a tag, one that has none in the editor keeps its own.
    """
    if item.nests:
        return tuple(sorted(set(drawn)))
    if item.layer_kind == "tags":
        drawn = tuple({*token_by_token(drawn), *item.shown})
    old_bounds = {span.bounds for span in item.shown}

    def newness(span: Span) -> int:
        return (span not in item.shown) + (span.bounds not in old_bounds)

    edited = [span for span in drawn if newness(span)]
    return tuple(
        span for span in sorted(drawn) if not any(span.overlaps(new) and newness(new) > newness(span) for new in edited)
    )


def _with_fixes(
    item: Item, drawn: Spans, chosen: Sequence[Edit], left_ticked: Sequence[Edit]
) -> tuple[Spans, str | None]:
    """What the reviewer ticked or drew overrules a rival that merely came ticked."""
    by_hand = Edit.between(item.shown, drawn).parts()

    def are_rivals(first: Edit, second: Edit) -> bool:
        return first.excludes(second, nests=item.nests)

    def touches(fix: Edit, edit: Edit) -> bool:
        return fix.concerns_the_same_mention(edit) if item.nests else fix.extent.overlaps(edit.extent)

    def is_edited(fix: Edit) -> bool:
        touching = [edit for edit in by_hand if fix and touches(fix, edit)]
        return bool(touching) and not (len(touching) == 1 and _on_retyped(fix, touching))

    if any(are_rivals(*pair) for pair in combinations(chosen, 2)):
        return drawn, "Two rival fixes for one place were ticked."
    if any(is_edited(fix) and not fix.is_made_in(drawn) for fix in chosen):
        return drawn, "A fix was ticked, but the same mention was also edited in another way."
    parts = (part for fix in left_ticked for part in fix.parts())
    unopposed = (part for part in parts if not any(are_rivals(part, fix) for fix in chosen))
    fixes = [_on_retyped(fix, by_hand) or fix for fix in (*chosen, *unopposed) if not is_edited(fix)]
    return Edit.union(fixes).apply(drawn), None


def _on_retyped(fix: Edit, by_hand: Sequence[Edit]) -> Edit | None:
    """A fix that only moves a mention's edges, carried over to the type that the reviewer gave that mention."""
    if len(fix.removed) != 1 or len(fix.added) != 1 or fix.removed[0].type != fix.added[0].type:
        return None
    (old,), (new,) = fix
    for removed, added in by_hand:
        if removed == (old,) and [span.bounds for span in added] == [old.bounds]:
            return Edit(added, (new._replace(type=added[0].type),))
    return None


def checklist_answer(task: Task, answer: Answer, boxes: Collection[int]) -> Meaning:
    """The answer to a group, a range or a list, which showed these `boxes`.

    A box is an item's. A range has one for all of its sentences, and the box after a sample stands for the rest.
    """
    ticked = set(answer.ticked)
    if any(box not in boxes or not 0 <= box < len(task.items) for box in ticked):
        return Meaning({}, _UNKNOWN_BOX)
    if answer.choice == "keep" and not answer.is_second_thought:
        if task.kind == "list" and ticked:
            return Meaning({}, "Some pairs were ticked, but the verdict was to keep all.")
        if task.kind == "group" and 0 < len(ticked) < len(boxes):
            return Meaning({}, "Some boxes were unticked, but the verdict was to keep all.")
    if answer.choice not in ("accept", "edit"):
        return Meaning({})
    if (task.kind == "range" or task.sampled) and len(ticked) == len(boxes):
        ticked = set(range(len(task.items)))
    elif task.sampled:
        ticked.discard(task.sampled)
    return Meaning({position: task.items[position].fix or Edit() for position in sorted(ticked)})
