"""Label Studio's tasks: whose annotation is the corpus, and which of a task's texts its regions are about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.records.paths import Json, Path, get, items_at

_UNREAD_REGIONS = {"hypertextlabels": "HyperText", "paragraphlabels": "Paragraphs"}
_ADDRESS = re.compile(r"(/data/(upload|local-files)/|(https?|s3|gs|azure-blob|redis)://)\S+")


class Answer(NamedTuple):
    """One annotation of a task, or a prediction."""

    annotator: str
    results: Path


def is_task(record: Json) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict)


def answers_of(task: Json) -> list[Answer]:
    """A task's annotations, without skips. The first is the corpus: the ground truth, or else the first given."""
    for field in ("annotations", "completions"):
        given = [(at, one) for at, one in enumerate(items_at(task, (field,))) if _is_answer(one)]
        if given:
            given.sort(key=lambda entry: not entry[1].get("ground_truth"))
            names = distinct(annotator_name(one.get("completed_by")) for _, one in given)
            return [Answer(name, (field, at, "result")) for name, (at, _) in zip(names, given, strict=True)]
    return []


def prediction_of(task: Json) -> Path | None:
    places = (at for at, one in enumerate(items_at(task, ("predictions",))) if isinstance(one, dict))
    return next((("predictions", at, "result") for at in places), None)


def _is_answer(annotation: Json) -> bool:
    return isinstance(annotation, dict) and not annotation.get("was_cancelled") and not annotation.get("skipped")


def annotator_name(user: Json) -> str:
    """From a user's number, name or record, as exports give them."""
    if isinstance(user, dict):
        user = user.get("email") or user.get("username") or user.get("id")
    return "unnamed" if user in (None, "") else f"user {user}" if str(user).isdecimal() else str(user)


def distinct(names: Iterable[str]) -> list[str]:
    """Someone who annotated one text twice counts as two."""
    times: dict[str, int] = defaultdict(int)
    numbered = []
    for name in names:
        times[name] += 1
        numbered.append(name if times[name] == 1 else f"{name} ({times[name]})")
    return numbered


def texts_of(data: Json, prefix: Path = ()) -> dict[Path, str]:
    """Every string among a task's data. A config reaches into nested objects too, as with `$article.body`."""
    texts: dict[Path, str] = {}
    for key, value in data.items():
        if isinstance(value, str):
            texts[(*prefix, key)] = value
        elif isinstance(value, dict):
            texts |= texts_of(value, (*prefix, key))
    return texts


def unread_kind(results: Sequence[Json]) -> str | None:
    """The tag that labelled regions are drawn on, if their offsets are not into plain text."""
    for result in results:
        if isinstance(result, dict):
            kind = str(result.get("type"))
            if kind in _UNREAD_REGIONS:
                return _UNREAD_REGIONS[kind]
            fields = result["value"] if kind == "labels" and "value" in result else result
            if isinstance(get(fields, ("start",)), str) and "startOffset" in fields:
                return "HyperText"
    return None


def is_address(text: str) -> bool:
    """Whether a task holds only where its text is, as with `valueType="url"`."""
    return _ADDRESS.fullmatch(text) is not None
