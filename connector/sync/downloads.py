"""The tasks of an export that someone downloaded, as if the server had listed them."""

from typing import Any

from pydantic import ValidationError

from connector.studio.remote import RemoteTask
from spanmend.corpus.formats.records.offsets.regions import EXPORT_REMEDY
from spanmend.errors import SpanmendError


def is_ours(data: list[dict[str, Any]]) -> bool:
    """Whether this is the data of review tasks, rather than that of some other NER project."""
    return any({"key", "why_html"} <= one.keys() for one in data)


def as_remote_task(place: int, task: Any) -> RemoteTask:
    try:
        return RemoteTask.model_validate(task)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise SpanmendError(f"Task {place} of the export, {field}: {fault['msg']}. {EXPORT_REMEDY}") from None
