"""A foreign project's tasks, as the API or a JSON export lists them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from connector.studio.remote import Annotation, RemoteTask
from connector.sync.downloads import as_remote_task
from connector.sync.people import People, Person
from ml_backend.fields import Field
from spanmend.corpus.formats.records.offsets.regions import EXPORT_REMEDY, answers_of, marked_texts
from spanmend.corpus.formats.records.offsets.tasks import is_task
from spanmend.errors import SpanmendError


def checked_tasks(tasks: Iterable[Any]) -> list[RemoteTask]:
    """The tasks in the order of their import, and each once: an export may list one twice.

    A script's export may leave out ids, and have stubs among its annotations.
    """
    unique: dict[int, RemoteTask] = {}
    spare_ids = count(-1, -1)
    for place, given in enumerate(tasks, 1):
        if not isinstance(given, RemoteTask):
            if not is_task(given):
                raise SpanmendError(f"Item {place} is not a task with its `data`. {EXPORT_REMEDY}")
            annotations = [_with_id(annotation, spare_ids) for annotation in answers_of(given)]
            given = as_remote_task(place, _with_id(given, spare_ids) | {"annotations": annotations})
        if earlier := unique.get(given.id):
            given = given.model_copy(update={"annotations": earlier.annotations + given.annotations})
        unique[given.id] = given
    listed = list(unique.values())
    return listed if any(task.id < 0 for task in listed) else sorted(listed, key=lambda task: task.id)


def _with_id(record: Mapping[str, Any], spare_ids: Iterator[int]) -> dict[str, Any]:
    return {**record, "id": record["id"] if isinstance(record.get("id"), int) else next(spare_ids)}


def latest_by_annotator(task: RemoteTask, people: People) -> dict[Person, Annotation]:
    """Each annotator's last word."""
    answers = (given for given in task.annotations if given.result is not None and not given.was_cancelled)
    in_order = sorted(answers, key=lambda given: given.saved_at.timestamp() if given.saved_at else 0)
    return {people.author_of(annotation): annotation for annotation in in_order}


def infer_fields(tasks: Sequence[RemoteTask]) -> list[Field]:
    """An export has no config, so its regions must tell."""
    texts = marked_texts((task.data, results) for task in tasks for results in _results(task))
    return [Field(*text) for text in texts] or [Field("text", "text", {})]


def _results(task: RemoteTask) -> Iterator[list[Any]]:
    yield from (annotation.result or [] for annotation in task.annotations)
    yield from (prediction["result"] for prediction in answers_of(dict(task), "predictions"))
