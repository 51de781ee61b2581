"""Reading an export that someone downloaded from Label Studio."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from connector.studio.remote import RemoteTask
from spanmend.errors import CorpusError, SpanmendError

_REMEDY = "In Label Studio, choose Export and then JSON (not JSON-MIN)."


def read_export(path: Path) -> list[Any]:
    try:
        tasks = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise CorpusError(path, f"this is not JSON ({error.msg}). {_REMEDY}", error.lineno) from None
    except (ValueError, RecursionError):
        raise CorpusError(path, f"this is not JSON text. {_REMEDY}") from None
    tasks = [tasks] if isinstance(tasks, dict) and "data" in tasks else tasks
    if not isinstance(tasks, list) or not all(
        isinstance(task, dict) and isinstance(task.get("data"), dict) for task in tasks
    ):
        raise CorpusError(path, f"this is not a list of tasks, each with its `data`. {_REMEDY}")
    return tasks


def is_ours(data: list[dict[str, Any]]) -> bool:
    """Whether this is the data of review tasks, rather than that of some other NER project."""
    return any({"key", "why_html"} <= one.keys() for one in data)


def as_remote_task(place: int, task: Any) -> RemoteTask:
    try:
        return RemoteTask.model_validate(task)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise SpanmendError(f"Task {place} of the export, {field}: {fault['msg']}. {_REMEDY}") from None
