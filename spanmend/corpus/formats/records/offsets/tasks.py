"""Label Studio's tasks: whose annotation is the corpus, and which of a task's texts its regions are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.records.containers.container import Record
from spanmend.corpus.formats.records.offsets.survey import (
    TEXT_FIELDS,
    Annotated,
    Annotation,
    Entry,
    Survey,
    annotator_name,
    choose_text,
    refuse_unread,
    unread_kind,
)
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at
from spanmend.corpus.formats.records.spans import Shape

_ANY_CONTROL = (None, "result")
_SIGNATURE = re.compile(r"(?<!\S)(\S{1,200}@\S{1,200}), [0-9]+$")
"""How the API names who made an annotation. An export has only their number."""


def is_task(record: Json) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict)


def survey_tasks(source: Input, tasks: Sequence[Record]) -> Survey:
    """Each annotated text of a task is a document. --column keeps the regions of one control, or on one text."""
    for task in tasks:
        if not is_task(task.value):
            raise source.error("a task has no `data`. Add it, or remove the task.", task.line)
    answers = [list(_annotations(source, task)) for task in tasks]
    survey = Survey([], {})
    _check_regions(source, [annotation for given in answers for annotation in given], survey)
    on_texts = [[_by_text(source, annotation) for annotation in given] for given in answers]
    survey.text_fields = find_text_fields(source, tasks[0], [found for given in on_texts for found in given])
    for task, given, found in zip(tasks, answers, on_texts, strict=True):
        is_unannotated = not given or "predictions" in (given[0].path or ())
        for target, path in survey.text_fields.items():
            own = [by_text.get(target) or one._replace(entries=()) for one, by_text in zip(given, found, strict=True)]
            if isinstance(get(task.value, path), str):
                survey.documents.append(
                    Annotated(path, own or [Annotation("", task, None, ())], is_unannotated, target)
                )
            elif any(annotation.entries for annotation in own):
                problem = f"task {task.id} has regions, but no text in `{path[-1]}`."
                raise source.error(f"{problem} Add it, or remove the task.", task.line)
    return survey


def ranked_annotations(annotations: Sequence[Json]) -> list[tuple[int, Json]]:
    """With their places, and without skips. The first is the corpus: the ground truth, or else the first given."""
    given = [(at, annotation) for at, annotation in enumerate(annotations) if is_answer(annotation)]
    return sorted(given, key=lambda entry: not entry[1].get("ground_truth"))


def _annotations(source: Input, task: Record) -> Iterator[Annotation]:
    field = "completions" if task.value.get("completions") and not task.value.get("annotations") else "annotations"
    given = ranked_annotations(items_at(task.value, (field,)))
    if not given and source.options.with_unannotated:
        field = "predictions"
        given = ranked_annotations(items_at(task.value, (field,)))[:1]
    times: Counter[str] = Counter()
    for at, annotation in given[:1] if source.guesses.as_before_documents else given:
        signed = _SIGNATURE.search(str(annotation.get("created_username")))
        name = signed[1] if signed else annotator_name(annotation.get("completed_by"))
        times[name] += 1  # someone who annotated a task twice counts as two
        results = enumerate(items_at(annotation, ("result",)))
        entries = [Entry(key, one, shape) for key, one in results if isinstance(one, dict) and (shape := Shape.of(one))]
        yield Annotation(name if times[name] == 1 else f"{name} ({times[name]})", task, (field, at, "result"), entries)


def is_answer(annotation: Json) -> bool:
    return isinstance(annotation, dict) and not annotation.get("was_cancelled")


def _check_regions(source: Input, annotations: Sequence[Annotation], survey: Survey) -> None:
    """Regions that we cannot read are counted. A file that has no others is refused."""
    controls = {str(entry.item.get("from_name")) for annotation in annotations for entry in annotation.entries}
    for annotation in annotations:
        results = items_at(annotation.record.value, annotation.path)
        if len(results) > len(annotation.entries):
            if not controls and not source.guesses.control:
                refuse_unread(source, annotation.record, results)
                _refuse_taxonomy(source, annotation, results)
            _refuse_broken(source, annotation, results)
            survey.left_out["regions_not_on_plain_text_kept"] += sum(map(bool, map(unread_kind, results)))
    wanted = source.options.column
    targets = {_target(entry) for annotation in annotations for entry in annotation.entries}
    if controls and not source.guesses.control and wanted not in (*_ANY_CONTROL, *controls, *targets):
        raise source.error(f"no region has the control {wanted!r}. Give --column one of {', '.join(sorted(controls))}.")


def _refuse_taxonomy(source: Input, annotation: Annotation, results: Sequence[Json]) -> None:
    if any(get(one, ("type",)) == "taxonomy" and get(one, ("value", "start")) is not None for one in results):
        problem = "its regions are labelled with Label Studio's Taxonomy tag, and only those of a Labels tag are read."
        raise source.error(f"{problem} Turn each `taxonomy` into `labels`.", annotation.record.line)


def _refuse_broken(source: Input, annotation: Annotation, results: Sequence[Json]) -> None:
    """A region that has a label and no usable place must not pass for no mention."""
    for result in results:
        is_labelled = get(result, ("type",)) == "labels" and get(result, ("value", "labels"))
        is_on_text = get(result, ("value", "start")) is not None or get(result, ("value", "text")) is not None
        if is_labelled and is_on_text and not Shape.of(result) and not unread_kind(result):
            problem = f"task {annotation.record.id} has the region {quoted(result['value'])}."
            raise source.error(f"{problem} Give it a whole number as its start and its end.", annotation.record.line)


def _by_text(source: Input, annotation: Annotation) -> dict[str, Annotation]:
    """An annotation's parts, by the name of the tag that shows their text."""
    wanted, control = source.options.column, source.guesses.control
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in annotation.entries:
        target, own_control = _target(entry), entry.item.get("from_name")
        if own_control == control if control else wanted in (*_ANY_CONTROL, own_control, target):
            entries[target].append(entry)
    return {target: annotation._replace(entries=own) for target, own in entries.items()}


def _target(region: Entry) -> str:
    return str(region.item.get("to_name", "text"))


def find_text_fields(source: Input, first: Record, annotations: Sequence[dict[str, Annotation]]) -> dict[str, Path]:
    """A region names the tag that shows its text. An export has no config to say which field that tag showed."""
    if source.guesses.control:
        return dict(source.guesses.text_fields)
    by_target: dict[str, list[Annotation]] = defaultdict(list)
    for parts in annotations:
        for target, part in parts.items():
            by_target[target].append(part)

    def field_of(target: str, task: Record, spans: Sequence[Annotation]) -> Path:
        if not (texts := _texts(task.value["data"], ("data",))):
            raise source.error("a task has no text among its `data`. Add it, or remove the task.", task.line)
        return choose_text(source, texts, [("data", name) for name in (target, *TEXT_FIELDS)], spans)

    found = {target: field_of(target, spans[0].record, spans) for target, spans in by_target.items()}
    emptied = {target: path for target, path in source.guesses.text_fields if path not in found.values()}
    return dict(sorted((emptied | found).items())) or {"text": field_of("text", first, ())}


def _texts(data: Json, prefix: Path) -> dict[Path, str]:
    """Every string among a task's data. A config reaches into nested objects too, as with `$article.body`."""
    texts: dict[Path, str] = {}
    for key, value in data.items():
        if isinstance(value, str):
            texts[(*prefix, key)] = value
        elif isinstance(value, dict):
            texts |= _texts(value, (*prefix, key))
    return texts
