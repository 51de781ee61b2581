"""Label Studio's tasks and annotations, and the verdict that an annotation amounts to."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel

from connector.studio.config import shown_name
from ml_backend.results import read_spans
from spanmend.corpus.model import Spans, Text
from spanmend.corpus.text import printable
from spanmend.review.answers import Meaning, checklist_answer, sentence_answer
from spanmend.review.records import SET_ASIDE, WHOLE_SENTENCE_KINDS, Choice, Task, Verdict
from spanmend.review.session import Review

Moment = Annotated[
    datetime, AfterValidator(lambda time: time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))
]


class Annotation(BaseModel):
    id: int
    result: list[Any] | None
    was_cancelled: bool = False
    completed_by: int | dict[str, Any] | None = None
    created_at: Moment | None = None
    updated_at: Moment | None = None
    lead_time: float | None = None
    parent_prediction: int | None = None

    @property
    def origin(self) -> str:
        return _identity(self.id, self.created_at)

    @property
    def raw(self) -> str:
        return json.dumps([self.was_cancelled, self.result], sort_keys=True, separators=(",", ":"))

    def values(self, control: str, field: str) -> list[Any]:
        """What the answer holds for one of the config's controls."""
        found = (
            item.get("value")
            for item in self.result or ()
            if isinstance(item, dict) and item.get("from_name") == control
        )
        return [
            one
            for value in found
            if isinstance(value, dict) and isinstance(value.get(field), list)
            for one in value[field]
        ]


class RemoteTask(BaseModel):
    id: int
    data: dict[str, Any]
    annotations: list[Annotation]  # no default: a file that leaves them out must not read as a retraction
    overlap: int = 1
    created_at: Moment | None = None
    updated_at: Moment | None = None

    @property
    def identity(self) -> str:
        return _identity(self.id, self.created_at)

    @property
    def key(self) -> str:
        return str(self.data.get("key"))


def _identity(number: int, created: datetime | None) -> str:
    """An id alone is not enough: Label Studio gives a deleted task's id to the next one."""
    return f"{number}@{created.timestamp() if created else ''}"


def to_verdict(review: Review, task: Task, remote: RemoteTask, annotation: Annotation, reviewer: str) -> Verdict:
    choices = annotation.values("verdict", "choices")
    choice: Choice | None = choices[0] if len(choices) == 1 and choices[0] in get_args(Choice) else None
    drawn = None
    remarks: list[str] = []
    if annotation.was_cancelled:
        meaning = Meaning({})
    elif choice is None:
        meaning = Meaning({}, "The answer has no verdict, or more than one.")
    elif task.kind not in WHOLE_SENTENCE_KINDS:
        shown = (box.get("value") for box in remote.data.get("options") or () if isinstance(box, dict))
        meaning = checklist_answer(task, choice, _rows(annotation.values("ticked", "choices")), _rows(shown))
    else:
        meaning, drawn, remarks = _sentence_meaning(review, task, remote, annotation, choice)
    return Verdict(
        origin=annotation.origin,
        task=task.key,
        task_copy=remote.identity,
        reviewer=printable(reviewer),
        time=annotation.updated_at or annotation.created_at or datetime.now(UTC),
        seconds=annotation.lead_time,
        choice=choice,
        skipped=annotation.was_cancelled,
        edits=meaning.edits,
        drawn=drawn,
        problem=meaning.problem and printable(meaning.problem),
        remarks=tuple(map(printable, remarks)),
        note=printable(" ".join(map(str, annotation.values("note", "text")))),
        raw=annotation.raw,
    )


def _rows(boxes: Iterable[object]) -> set[int]:
    return {int(box) if box.isdecimal() else -1 for box in map(str, boxes)}


def own_spans(
    review: Review, results: list[Any] | None, control: str, text: Text
) -> tuple[Spans, list[str], str | None]:
    """`read_spans`, with each label turned back into the corpus's type."""
    spans, remarks, problem = read_spans(results or (), control, text)
    types = {shown_name(kind): kind for kind in review.types}
    return tuple(span._replace(type=types.get(span.type) or printable(span.type)) for span in spans), remarks, problem


def _sentence_meaning(
    review: Review, task: Task, remote: RemoteTask, annotation: Annotation, choice: Choice
) -> tuple[Meaning, Spans | None, list[str]]:
    (item,), (number,) = task.items, review.locate(task)
    if choice in SET_ASIDE:
        return Meaning({}), None, []
    if remote.data.get("text") != item.text.string:
        return Meaning({}, "The task's text was changed on the server."), None, []
    drawn, remarks, problem = own_spans(review, annotation.result, "label", item.text)
    if problem:
        return Meaning({}, problem), None, remarks
    if not _was_prefilled(annotation) and not set(item.shown) <= set(drawn):
        return Meaning({}, "The editor may have opened without the original spans."), drawn, remarks
    return sentence_answer(item, choice, drawn, lambda spans: review.objection(number, spans)), drawn, remarks


def _was_prefilled(annotation: Annotation) -> bool:
    """A copied prediction leaves its id, or at least some of its regions, which have ids like o0 and f1."""
    ids = [str(item.get("id")) for item in annotation.result or () if isinstance(item, dict)]
    return annotation.parent_prediction is not None or any(name[:1] in "of" and name[1:].isdecimal() for name in ids)
