"""Label Studio's tasks one answer at a time, for those who record or answer them and need no corpus.

A bad region spoils only its own answer here, and the reason is put for the person who drew it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from spanmend.corpus.files.packing import unpacked
from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.records.containers.container import Record
from spanmend.corpus.formats.records.containers.json_records import open_json
from spanmend.corpus.formats.records.offsets.survey import Annotation, Entry
from spanmend.corpus.formats.records.offsets.tasks import find_text_fields, is_answer, is_task
from spanmend.corpus.formats.records.paths import Json, get, items_at
from spanmend.corpus.formats.records.spans import Shape
from spanmend.corpus.formats.standoff.conventions import PLAIN, Sample, ruler_for
from spanmend.corpus.options import ReadOptions
from spanmend.errors import CorpusError

EXPORT_REMEDY = "In Label Studio, export as JSON, not as JSON-MIN."
_PARSED = Input(Path("The export"), b"", ReadOptions())
_REGION = Shape(("value", "start"), ("value", "end"), ("value", "labels", 0))


class BadRegion(Exception):
    """A region that marks no one stretch of its text with one type."""


def read_export(path: Path) -> list[Json]:
    source = Input(path, unpacked(path, path.read_bytes()), ReadOptions())
    if not source.text.strip() or (container := open_json(source, is_task)) is None:
        raise source.error(f"this is not JSON. {EXPORT_REMEDY}")
    tasks = [record.value for record in container]
    if not all(map(is_task, tasks)):
        raise source.error(f"this is not a list of tasks, each with its `data`. {EXPORT_REMEDY}")
    return tasks


def answers_of(task: Json, kind: str = "annotations") -> list[Json]:
    """A task's annotations or predictions, oldest first, without skips. Mere ids and stubs are left out."""
    answers = [one for one in items_at(task, (kind,)) if is_answer(one) and isinstance(one.get("result"), list)]
    return sorted(answers, key=lambda answer: str(answer.get("updated_at") or ""))


def regions_on(target: str, results: Iterable[Json]) -> list[Json]:
    """Of an answer's results, the mentions on the text that this tag shows. Broken ones are among them."""
    return [one for one in results if get(one, ("type",)) == "labels" and one.get("to_name") == target]


def marked_texts(tasks: Iterable[tuple[Json, Sequence[Json]]]) -> list[tuple[str, str, dict[str, str]]]:
    """From tasks' data and results, what their config would say: each text's tag, key, and control for each type."""
    parts: list[dict[str, Annotation]] = []
    controls: dict[str, dict[str, str]] = defaultdict(dict)
    for data, results in tasks:
        record = Record({"data": data}, key=0, line=1)
        for region in results if data else ():
            target, shape = get(region, ("to_name",)), Shape.of(region)
            if shape and isinstance(target, str):
                parts.append({target: Annotation("", record, None, [Entry(0, region, shape)])})
                controls[target][str(get(region, shape.type))] = str(region.get("from_name"))
    try:
        paths = find_text_fields(_PARSED, record, parts) if parts else {}
    except CorpusError as error:  # parsed tasks have no lines to name
        raise _PARSED.error(error.problem) from None
    return [(target, ".".join(map(str, path[1:])), controls[target]) for target, path in paths.items()]


def read_region(region: Json, text: str) -> tuple[int, int, str]:
    """Its start and end in code points, however its offsets count, and its type."""
    labels = items_at(region, ("value", "labels"))
    if not all(type(get(region, ("value", edge))) in (int, float) for edge in ("start", "end")):
        raise BadRegion("A mention does not say where in the text it lies.")
    claim = Entry(0, region, Shape.of(region) or _REGION).claim(text)
    # Each by itself, since a prediction's regions and those drawn beside them may count differently.
    extent = ruler_for(_PARSED, Sample(text, [claim], ()), PLAIN).locate(claim)
    if extent is None:
        place = f"at characters {region['value']['start']} to {region['value']['end']}"
        if claim.quote:
            raise BadRegion(f"The mention {in_quotes(claim.quote)} is not {place} of this text.")
        raise BadRegion(f"A mention lies {place}, but the text has {len(text)}.")
    words = in_quotes(text[slice(*extent)])
    if not labels or not all(label and isinstance(label, str) for label in labels):
        raise BadRegion(f"{words} is marked but has no type.")
    if len(set(labels)) > 1:
        raise BadRegion(f"{words} has several types ({', '.join(labels)}); it can have only one.")
    return *extent, labels[0]


def in_quotes(words: str) -> str:
    return f'"{words}"' if len(words) <= 80 else f'"{words[:77]}..."'
