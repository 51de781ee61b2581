"""What of ours a task's annotations still hold, and how they look without it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from connector.project.journal import Entry, Pending, Written
from connector.project.stretch import meaning, spliced

Annotation = dict[str, Any]
_ONE_REQUEST = timedelta(seconds=1)


def settled(entry: Entry, annotations: Sequence[Annotation], task_time: str | None, tasks_made: int) -> Entry:
    """The entry in the light of the annotations. A sentence in which a person has changed anything is theirs now."""
    written, pending = entry.written, entry.pending
    if pending and (arrived := _arrived(pending, written, annotations)):
        written, pending = arrived if arrived.stretches else None, None
    if written is None:
        return Entry(pending=pending, overruled=entry.overruled)
    holder = by_id(annotations, written.annotation)
    stamp = holder["updated_at"] if holder else task_time
    if written.time and stamp and datetime.fromisoformat(stamp) < written.time - _ONE_REQUEST * (holder is None):
        # A backup was restored. Nobody has undone our corrections, so they are to be written again.
        restored = Pending(written=written, replaces=written.before)
        return Entry(written=_partly_held(written, holder), pending=restored, overruled=entry.overruled)
    held = _partly_held(written, holder)
    lost = [stretch for stretch in written.stretches if not held or stretch not in held.stretches]
    overruled = (*entry.overruled, *((stretch.anchor, tasks_made) for stretch in lost))
    return Entry(written=held, pending=pending, overruled=overruled)


def _partly_held(written: Written, holder: Annotation | None) -> Written | None:
    held = [one for one in written.stretches if holder and one.is_same_in(holder["result"] or [], written.after)]
    return written.model_copy(update={"stretches": tuple(held)}) if held else None


def _arrived(pending: Pending, earlier: Written | None, annotations: Sequence[Annotation]) -> Written | None:
    """What a request wrote, if the annotations show that it did."""
    written = pending.written
    if written.annotation is None:
        newer = (one for one in annotations if one["id"] > pending.highest_id and one["ground_truth"])
        made = next((one for one in newer if _shows(pending, earlier, one)), None)
        return written.model_copy(update={"annotation": made["id"]}) if made else None
    holder = by_id(annotations, written.annotation)
    if holder is None:
        return written if written.is_ours and not written.stretches else None
    return written if _shows(pending, earlier, holder) else None


def _shows(pending: Pending, earlier: Written | None, annotation: Annotation) -> bool:
    after, present = pending.written.after, annotation["result"] or []
    if pending.written.is_ours and not pending.written.stretches:
        return False  # it was to be deleted
    stretches = (*pending.written.stretches, *(earlier.stretches if earlier else ()))
    changed = (stretch for stretch in stretches if not stretch.is_same_in(pending.replaces, after))
    return meaning(present) == meaning(after) or any(stretch.is_same_in(present, after) for stretch in changed)


def uncorrected(annotations: Sequence[Annotation], written: Written | None) -> list[Annotation]:
    """The annotations without our corrections. A ground truth of ours goes, unless a person has edited it too."""
    if written is None or (holder := by_id(annotations, written.annotation)) is None:
        return list(annotations)
    result = spliced(holder["result"], written.before, written.stretches)
    if not written.is_ours or meaning(result) != meaning(written.before):
        return [holder | {"result": result} if one is holder else one for one in annotations]
    others = [one for one in annotations if one is not holder]
    if not holder["ground_truth"]:
        return others
    return [one | {"ground_truth": True} if one["id"] in written.ground_truths else one for one in others]


def by_id(annotations: Sequence[Annotation], number: int | None) -> Annotation | None:
    return next((annotation for annotation in annotations if annotation["id"] == number), None)
