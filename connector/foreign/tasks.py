"""A foreign project's tasks, as the API or a JSON export lists them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from connector.studio.remote import Annotation, RemoteTask
from connector.sync.exports import as_remote_task
from connector.sync.people import People, Person
from ml_backend.fields import Field, answers_of
from ml_backend.results import read_marks
from spanmend.errors import SpanmendError


def checked_tasks(tasks: Iterable[Any]) -> list[RemoteTask]:
    """The tasks in the order of their import, and each once: an export may list one twice.

    A script's export may leave out ids, and have stubs among its annotations.
    """
    unique: dict[int, RemoteTask] = {}
    spare_ids = count(-1, -1)
    for place, given in enumerate(tasks, 1):
        if not isinstance(given, RemoteTask):
            if not isinstance(given, Mapping) or not isinstance(given.get("data"), Mapping):
                raise SpanmendError(f"Item {place} is not a task with its `data`. Export as JSON, not as JSON-MIN.")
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
    """An export has no config: the tag names are in its regions, and the text is the value that those regions fit."""
    fits: dict[str, Counter[str]] = {}
    controls: dict[str, dict[str, str]] = {}
    for task in tasks:
        for region in _label_regions(task):
            name = region["to_name"]
            for key, string in _strings(task.data):
                for _, _, kind in read_marks([region], string)[0]:
                    fits.setdefault(name, Counter())[key] += 1
                    controls.setdefault(name, {})[kind] = str(region.get("from_name"))
    fields = [
        Field(name, max(keys, key=lambda key: (keys[key], key == name, key == "text")), controls[name])
        for name, keys in fits.items()
    ]
    return fields or [Field("text", "text", {})]


def _label_regions(task: RemoteTask) -> Iterator[Mapping[str, Any]]:
    predictions = answers_of({"predictions": task.predictions}, "predictions")
    for results in (*(given.result for given in task.annotations), *(one["result"] for one in predictions)):
        for result in results or ():
            if (
                isinstance(result, Mapping)
                and result.get("type") == "labels"
                and isinstance(result.get("to_name"), str)
            ):
                yield result


def _strings(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, Mapping):
            yield from _strings(value, f"{prefix}{key}.")
