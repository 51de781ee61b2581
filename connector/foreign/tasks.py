"""A foreign project's tasks, as the API or a JSON export lists them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ml_backend.fields import Field, answers_of
from ml_backend.results import read_marks
from spanmend.errors import SpanmendError

Task = Mapping[str, Any]


def checked_tasks(tasks: Iterable[Any]) -> list[Task]:
    """The tasks in the order of their import, and each once: an export may list one twice."""
    unique: dict[object, Task] = {}
    for place, task in enumerate(tasks):
        if not isinstance(task, Mapping) or not isinstance(task.get("data"), Mapping):
            raise SpanmendError(f"Item {place + 1} is not a task with its `data`. Export as JSON, not as JSON-MIN.")
        identity = task["id"] if isinstance(task.get("id"), int) else ("place", place)
        earlier = answers_of(unique.get(identity, {}))
        unique[identity] = {**task, "annotations": [*earlier, *answers_of(task)]}
    listed = list(unique.values())
    return sorted(listed, key=lambda task: task["id"]) if all(isinstance(key, int) for key in unique) else listed


def latest_by_annotator(task: Task, names: Mapping[int, str]) -> dict[str, dict[str, Any]]:
    """Each annotator's last word. Annotations that name nobody may each be another person's."""
    latest: dict[str, dict[str, Any]] = {}
    for annotation in answers_of(task):
        who = annotation.get("completed_by")
        if isinstance(who, Mapping):
            who = who.get("email") or who.get("id")
        if isinstance(who, int):
            who = names.get(who, f"user {who}")
        latest[str(who or f"annotation {annotation.get('id', len(latest))}")] = annotation
    return latest


def infer_fields(tasks: Sequence[Task]) -> list[Field]:
    """An export has no config: the tag names are in its regions, and the text is the value that those regions fit."""
    fits: dict[str, Counter[str]] = {}
    controls: dict[str, dict[str, str]] = {}
    for task in tasks:
        for region in _label_regions(task):
            name = region["to_name"]
            for key, string in _strings(task["data"]):
                for _, _, kind in read_marks([region], string)[0]:
                    fits.setdefault(name, Counter())[key] += 1
                    controls.setdefault(name, {})[kind] = str(region.get("from_name"))
    fields = [
        Field(name, max(keys, key=lambda key: (keys[key], key == name, key == "text")), controls[name])
        for name, keys in fits.items()
    ]
    return fields or [Field("text", "text", {})]


def _label_regions(task: Task) -> Iterator[Mapping[str, Any]]:
    for answer in (*answers_of(task), *answers_of(task, "predictions")):
        for result in answer["result"]:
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
