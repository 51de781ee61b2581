"""Records that have their text and their spans side by side, as all but Label Studio's tasks do."""

import re
from collections.abc import Sequence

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
)
from spanmend.corpus.formats.records.paths import Json, Path, get
from spanmend.corpus.formats.records.spans import Shape, is_grouped, spans_at

_WORD_FIELDS = ("tokens", "tokenized_text", "words")
_SPAN_FIELDS = ("spans", "entities", "label", "labels", "annotations", "ner", "ents")
_PREDICTED = re.compile(r"(?i)pred|model|suggest")
_ANNOTATOR_FIELDS = ("annotator", "_annotator_id", "_session_id")
_EXPORT_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")
"""What Label Studio adds to a task's data in its CSV and JSON-MIN exports, which have a row for each annotation."""
_SAMPLE_RECORDS = 2_000


def text_of(record: Json) -> Path | None:
    """Where a record usually has its text, or else its list of words."""
    if isinstance(record, list):
        return (0,) if isinstance(get(record, (0,)), str) else None
    if not isinstance(record, dict):
        return None
    return next(((name,) for name in TEXT_FIELDS if isinstance(record.get(name), str)), None) or words_of(record)


def words_of(record: Json) -> Path | None:
    return next(((name,) for name in _WORD_FIELDS if isinstance(get(record, (name, 0)), str)), None)


def span_fields(record: Json) -> list[str]:
    """The fields in which this record has spans."""
    if not isinstance(record, dict):
        return []
    lists = [name for name, held in record.items() if isinstance(held, list) and held and Shape.of(held[0])]
    return lists + ["label"] * bool(record.get("label") and is_grouped(record["label"]))


def survey_flat(source: Input, records: Sequence[Record]) -> Survey:
    kept = [record for record in records if get(record.value, ("answer",)) not in ("reject", "ignore")]
    survey = _with_span_field(source, kept)
    survey.left_out["records_rejected_or_ignored"] = len(records) - len(kept)
    annotations = [_annotation(source, record, survey.span_path) for record in kept]
    text_path = survey.text_fields[""] = _text_field(source, annotations)
    is_export = any(isinstance(record.value, dict) and "annotation_id" in record.value for record in kept)
    by_text: dict[str, Annotated] = {}
    for annotation in annotations:
        record, value = annotation.record, annotation.record.value
        own_text = text_path if isinstance(get(value, text_path), str | list) else text_of(value)
        if own_text is None:
            raise source.error(f"a record has no `{text_path[-1]}`. Add it, or remove the record.", record.line)
        is_unannotated = is_export and not annotation.entries and get(value, ("annotation_id",)) in (None, "")
        document = Annotated(own_text, [annotation], is_unannotated)
        if annotation.annotator and not source.guesses.as_before_documents:
            # Label Studio's flat exports and Prodigy repeat a text for each of its annotators.
            first = by_text.setdefault(repr((value.get("_input_hash", record.id), get(value, own_text))), document)
            if all(other.annotator != annotation.annotator for other in first.annotations):
                first.annotations.append(annotation)
                continue
        survey.documents.append(document)
    for document in survey.documents if is_export else ():
        document.annotations.sort(key=_order_given)
    return survey


def _order_given(annotation: Annotation) -> int:
    """A flat export lists a task's newest annotation first, and does not say which is the ground truth."""
    number = str(get(annotation.record.value, ("annotation_id",)))
    return int(number) if re.fullmatch(r"[0-9]{1,18}", number) else 0


def _with_span_field(source: Input, records: Sequence[Record]) -> Survey:
    """One field holds the spans of the whole file, so that a record with none never lends another field's."""
    values = [record.value for record in records]
    if values and isinstance(values[0], list):
        return Survey([], {}, (1,) if isinstance(get(values[0], (1,)), list) else (1, "entities"))
    sample = values[:: len(values) // _SAMPLE_RECORDS + 1]
    filled = {name: None for value in sample for name in span_fields(value)}
    filled = filled or {name: None for value in values for name in span_fields(value)}
    usual = [name for name in _SPAN_FIELDS if any(_may_hold_spans(value, name) for value in sample)]
    gold = sorted((name for name in filled if not _PREDICTED.search(name)), key=(*_SPAN_FIELDS, *filled).index)
    name = source.options.column or next(iter(gold or usual), None)
    if name is None or all(get(value, (name,)) is None for value in values):
        for record in records:
            lists = record.value.values() if isinstance(record.value, dict) else ()
            refuse_unread(source, record, (held[0] for held in lists if isinstance(held, list) and held))
        field = f"the field {name!r}" if name else "a list of spans" + " that is no prediction" * bool(filled)
        raise source.error(f"no record has {field}. Export the annotations too, or name them with --column.")
    others = [other for other in filled if other != name]
    twins = [other for other in others if all(get(value, (other,)) == get(value, (name,)) for value in values)]
    twins = [other for other in twins if other in gold]
    unread = [other for other in others if other not in twins]
    return Survey([], {}, (name,), twins, unread, [other for other in unread if other in gold])


def _may_hold_spans(record: Json, name: str) -> bool:
    held = get(record, (name,))
    return isinstance(held, list) or (name == "label" and held == {})


def _annotation(source: Input, record: Record, path: Path | None) -> Annotation:
    value, entries = record.value, []
    for key, item in enumerate(spans_at(value, path)):
        if (shape := Shape.of(item)) is None:
            refuse_unread(source, record, [item])
            problem = f"{quoted(item)} is not a span, with an integer start and end and a label."
            raise source.error(f"{problem} If the spans are elsewhere, name it with --column.", record.line)
        entries.append(Entry(key, item, shape))
    if not entries and path and get(value, path) not in (None, "", [], {}) and not is_grouped(get(value, path)):
        problem = f"`{path[-1]}` is {quoted(get(value, path))}, and not a list of spans."
        raise source.error(f"{problem} If the spans are elsewhere, name it with --column.", record.line)
    names = (value[name] for name in _ANNOTATOR_FIELDS if name in value) if isinstance(value, dict) else ()
    annotator = next((annotator_name(name) for name in names if name not in (None, "")), "")
    return Annotation(annotator, record, path, entries)


def _text_field(source: Input, annotations: Sequence[Annotation]) -> Path:
    filled = [annotation for annotation in annotations if annotation.entries]
    first = (filled or annotations)[0].record
    if not filled and source.guesses.text_fields:
        return source.guesses.text_fields[0][1]
    usual = text_of(first.value)
    if usual and not (isinstance(first.value, dict) and isinstance(get(first.value, usual), str)):
        return usual
    fields = first.value.items() if isinstance(first.value, dict) else ()
    texts: dict[Path, str] = {
        (name,): held for name, held in fields if isinstance(held, str) and name not in _EXPORT_FIELDS
    }
    if not texts:
        raise source.error("a record has no `text`. Add it, or remove the record.", first.line)
    return choose_text(source, texts, [usual] if usual else [], filled)
