"""The verdict that an annotation amounts to."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, get_args

from connector.screens.config import shown_name
from connector.studio.remote import Annotation, RemoteTask
from connector.sync.people import Person
from ml_backend.results import read_spans
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans, Text
from spanmend.corpus.text.display import printable
from spanmend.review.record.records import SET_ASIDE, WHOLE_SENTENCE_KINDS, Choice, Task, Verdict
from spanmend.review.resolve.answers import Answer, Meaning, checklist_answer, drawn_over, sentence_answer
from spanmend.review.session import Review


def to_verdict(review: Review, task: Task, remote: RemoteTask, annotation: Annotation, author: Person) -> Verdict:
    choices = annotation.values("verdict", "choices")
    choice: Choice | None = choices[0] if len(choices) == 1 and choices[0] in get_args(Choice) else None
    ticked = _boxes(annotation.values("ticked", "choices")) if "options" in remote.data else None
    drawn: Spans | None = None
    remarks: list[str] = []
    problem = None
    if task.kind in WHOLE_SENTENCE_KINDS and not annotation.was_cancelled and choice not in SET_ASIDE:
        drawn, remarks, problem = _drawing(review, task, remote, annotation)
    if annotation.was_cancelled:
        meaning = Meaning({})
    elif any(key != remote.key for key in annotation.values("task", "text")):
        meaning, drawn, ticked = Meaning({}, "The editor opened with a draft of another task."), None, None
    elif choice is None or problem:
        meaning = Meaning({}, problem if choice else "The answer has no verdict, or more than one.")
    else:
        # A task that its workspace did not make may have opened with the backend's fix in the editor.
        overrules = annotation.was_updated or task.replaces is not None or task.source is not None
        meaning = _meaning(review, task, remote, Answer(choice, ticked or (), drawn or (), overrules))
    return Verdict(
        **provenance(task, remote, annotation, author),
        seconds=None if annotation.was_overwritten else annotation.lead_time,  # it would hold its maker's time too
        choice=choice,
        skipped=annotation.was_cancelled,
        edits=meaning.edits,
        drawn=drawn,
        ticked=None if ticked is None else tuple(sorted(ticked)),
        problem=meaning.problem and printable(meaning.problem),
        remarks=tuple(map(printable, remarks)),
        note=printable(" ".join(map(str, annotation.values("note", "text")))),
        raw=annotation.raw,
    )


def overwritten_verdict(task: Task, remote: RemoteTask, annotation: Annotation, maker: Person) -> Verdict:
    """Stands for the answer that a colleague's update replaced on the server before we had seen it."""
    first_form = annotation.model_copy(update={"updated_at": annotation.created_at})
    problem = "A colleague's update overwrote this answer before it was pulled."
    verdict = Verdict(**provenance(task, remote, first_form, maker), problem=problem)
    return verdict.model_copy(update={"id": f"{annotation.origin}/overwritten", "revision": ""})


def provenance(task: Task, remote: RemoteTask, annotation: Annotation, author: Person) -> dict[str, Any]:
    """The fields that say where a verdict came from. Its time is never later than now, whatever the server says."""
    now = datetime.now(UTC)
    revision = annotation.revision or str(now.timestamp())
    return {
        "id": f"{annotation.origin}/{revision}/{task.key}",
        "origin": annotation.origin,
        "revision": revision,
        "task": task.key,
        "task_copy": remote.identity,
        "reviewer": author.name,
        "provisional": author.provisional,
        "time": min(annotation.saved_at or now, now),
    }


def _boxes(boxes: Iterable[object]) -> set[int]:
    return {int(box) if box.isdecimal() else -1 for box in map(str, boxes)}


def own_spans(
    review: Review, results: list[Any] | None, control: str, text: Text
) -> tuple[Spans, list[str], str | None]:
    """`read_spans`, with each label turned back into the corpus's type."""
    spans, remarks, problem = read_spans(results or (), control, text)
    types = {shown_name(kind): kind for kind in review.types}
    return tuple(span._replace(type=types.get(span.type) or printable(span.type)) for span in spans), remarks, problem


def _meaning(review: Review, task: Task, remote: RemoteTask, answer: Answer) -> Meaning:
    if task.kind not in WHOLE_SENTENCE_KINDS:
        boxes = (box.get("value") for box in remote.data.get("options") or () if isinstance(box, dict))
        return checklist_answer(task, answer, _boxes(boxes))
    (item,), (number,) = task.items, review.locate(task)
    if "options" not in remote.data:  # a screen from format 1, which showed its fix whole
        answer = answer._replace(ticked=range(len(item.offered)))
    # A task from format 3 or before shows no nested mention.
    never_shown = Edit() if number is None else Edit.between(item.original, review.original.sentences[number].spans)
    return sentence_answer(item, answer, lambda spans: review.objection(number, never_shown.apply(spans)))


def _drawing(
    review: Review, task: Task, remote: RemoteTask, annotation: Annotation
) -> tuple[Spans | None, list[str], str | None]:
    """The spans as the reviewer left them, how we adjusted those, and why they cannot be trusted."""
    (item,) = task.items
    if remote.data.get("text") != item.text.string:
        return None, [], "The task's text was changed on the server."
    drawn, remarks, problem = own_spans(review, annotation.result, "label", item.text)
    if problem:
        return None, remarks, problem
    if item.layer_kind == "tags":  # no tag is lost by its absence from the editor
        return drawn_over(item, drawn), remarks, None
    if not _was_prefilled(annotation) and not set(item.shown) <= set(drawn):
        restored = drawn_over(item, tuple({*item.shown, *drawn}))
        return restored, remarks, "The editor may have opened without the original spans."
    return drawn, remarks, None


def _was_prefilled(annotation: Annotation) -> bool:
    """A copied prediction leaves its id, the task's key, or at least some regions with ids like o0 and f1."""
    ids = [str(item.get("id")) for item in annotation.result or () if isinstance(item, dict)]
    has_our_region = any(name[:1] in "of" and name[1:].isdecimal() for name in ids)
    return annotation.parent_prediction is not None or bool(annotation.values("task", "text")) or has_our_region
