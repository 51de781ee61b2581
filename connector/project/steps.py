"""The next request that a task needs, from what it holds and what it should. Nothing here calls a server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from connector.project.holding import Annotation, by_id, uncorrected
from connector.project.journal import Written
from connector.project.stretch import Result, Stretch, meaning, spliced
from spanmend.corpus.formats.records.offsets.tasks import ranked_annotations


@dataclass
class Goal:
    """What the review wants of one task."""

    annotation: int | None = None
    """The one that was reviewed."""
    reviewed: Result = field(default_factory=list)
    corrected: Result = field(default_factory=list)
    stretches: dict[int, Stretch] = field(default_factory=dict)
    """The corrected sentences, by their places in the mirror."""
    undecided: list[Stretch] = field(default_factory=list)
    """Sentences that keep whatever we have written for them."""


class Step(NamedTuple):
    action: Literal["update", "create", "delete"]
    written: Written
    replaces: Result


class Plan(NamedTuple):
    step: Step | None
    """None once the task is as it should be."""
    changed_meanwhile: list[Stretch]


def has_one_version(annotations: Sequence[Annotation]) -> bool:
    """Whether one annotation speaks for the task: its only one, or its only ground truth."""
    answers = [annotation for _, annotation in ranked_annotations(annotations)]
    return len(answers) == 1 or sum(bool(answer.get("ground_truth")) for answer in answers) == 1


def plan(
    goal: Goal, annotations: Sequence[Annotation], held: Written | None, overruled: Sequence[Stretch] = ()
) -> Plan:
    """`held` is what the annotations hold of ours, and `overruled` what they held until a moment ago."""
    theirs = uncorrected(annotations, held)
    corpus = next((annotation for _, annotation in ranked_annotations(theirs)), None)
    base: Result = corpus["result"] or [] if corpus else []
    is_reviewed_one = corpus is not None and corpus["id"] == goal.annotation
    taken = {stretch.anchor for stretch in overruled}
    wanted = [
        stretch
        for stretch in goal.stretches.values()
        if is_reviewed_one and stretch.is_same_in(base, goal.reviewed) and stretch.anchor not in taken
    ]
    missed = [stretch for stretch in goal.stretches.values() if stretch not in wanted]
    holder = by_id(annotations, held.annotation) if held else None
    kept = [stretch for stretch in held.stretches if stretch in goal.undecided] if held else []
    is_our_own = holder is not None and by_id(theirs, holder["id"]) is None

    if held and holder:
        stays_there = holder["ground_truth"] if is_our_own else corpus is not None and corpus["id"] == holder["id"]
        now_has_others = not is_our_own and not has_one_version(theirs) and wanted
        if not (wanted or kept) or not stays_there or now_has_others:
            return Plan(_taking_back(held, holder, is_our_own=is_our_own), missed)
    if not (wanted or kept) or corpus is None:
        return Plan(None, missed)

    after = spliced(spliced(base, held.after, kept) if held else base, goal.corrected, wanted)
    written = Written(annotation=None, is_ours=False, before=base, after=after, stretches=(*wanted, *kept))
    if holder is None and not has_one_version(theirs):
        flagged = tuple(annotation["id"] for annotation in theirs if annotation["ground_truth"])
        return Plan(
            Step("create", written.model_copy(update={"is_ours": True, "ground_truths": flagged}), base), missed
        )
    holder = holder or corpus
    if meaning(holder["result"] or []) == meaning(after):
        return Plan(None, missed)
    flagged = held.ground_truths if held else ()
    written = written.model_copy(update={"annotation": holder["id"], "is_ours": is_our_own, "ground_truths": flagged})
    return Plan(Step("update", written, holder["result"] or []), missed)


def _taking_back(held: Written, holder: Annotation, *, is_our_own: bool) -> Step:
    before = spliced(holder["result"], held.before, held.stretches)
    written = Written(annotation=holder["id"], is_ours=is_our_own, before=before, after=before, stretches=())
    return Step("delete" if is_our_own else "update", written, holder["result"])
