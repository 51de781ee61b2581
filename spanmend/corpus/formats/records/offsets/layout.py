"""Writing changed spans back into their records."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from spanmend.corpus.formats.records.containers.container import Container, new_records
from spanmend.corpus.formats.records.offsets.editing import Examples, SpanWriter, Target, has_unknown_relations
from spanmend.corpus.formats.records.offsets.flat import words_of
from spanmend.corpus.formats.records.offsets.reader import Home, Reader, own_tokens, words_in
from spanmend.corpus.formats.records.offsets.words import WordRuler
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at, put
from spanmend.corpus.formats.records.spans import with_spans
from spanmend.corpus.formats.standoff.conventions import Ruler
from spanmend.corpus.formats.standoff.marks import Mark, Move, StandoffLayout, extent
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.text.display import display

_SAMPLE_RECORDS = 20


class OffsetLayout(StandoffLayout):
    def __init__(self, container: Container) -> None:
        reader = Reader(container)
        survey = reader.survey
        facts = {
            "format": "Label Studio JSON" if reader.has_tasks else f"{container.name} with offsets",
            "text_field": ", ".join(str(path[-1]) for path in survey.text_fields.values()),
            "span_field": str(survey.span_path[-1])
            if survey.span_path
            else container.source.guesses.control or container.source.options.column or "result",
            "other_span_fields": ", ".join(survey.other_columns),
            "offsets": reader.convention.describe(),
        }
        super().__init__(container.source, reader.documents(), {**facts, **survey.left_out, **container.facts()})
        self.untouched += reader.unplaced
        self.offsets, self.text_fields = reader.convention.name, tuple(survey.text_fields.items())
        self.names_annotators, self.other_columns = reader.has_tasks, tuple(survey.other_columns)
        self._container, self._homes, self._convention = container, reader.homes, reader.convention
        self._span_path, self._twins, self._labels = survey.span_path, survey.twins, reader.labels
        self._words_path = next(filter(None, (words_of(one.value) for one in reader.records[:_SAMPLE_RECORDS])), None)
        if survey.other_annotations and not container.source.options.column:
            unread = ", ".join(f"`{name}`" for name in survey.other_annotations)
            self.remarks.append(
                f"only the spans in `{facts['span_field']}` are read. For those in {unread}, give --column."
            )
        self._with_unknown_relations = {record.key for record in reader.records if has_unknown_relations(record.value)}
        self._numbered_types = {kind for _, kind in reader.examples} if reader.echoes.type_numbers else None
        self._last_key, self._count = reader.records[-1].key, len(reader.records)
        usual: Examples = {(name or None, None): _usual_span(name, reader) for name in survey.text_fields}
        self._new_writer = partial(
            SpanWriter,
            usual | reader.examples,
            reader.labels,
            reader.highest_id,
            reader.grouped,
            reader.echoes,
            bool(self.source.guesses.control),
        )

    def objection(self, sentence: int, spans: Spans) -> str | None:
        key = self._homes[self.document_of(sentence)].key
        if key in self._with_unknown_relations and spans != self.sentences[sentence].spans:
            return "this record's `relations` are in a form that cannot be kept in step with its mentions"
        return self._unwritable(spans) or super().objection(sentence, spans)

    def _unwritable(self, spans: Spans) -> str | None:
        for span in spans if self._numbered_types else ():
            if span.type not in (self._numbered_types or ()):
                return f"this file numbers its types, and has no number for {span.type}"
        named = [span.type for span in spans if not (span.type.isdecimal() and str(int(span.type)) == span.type)]
        objections = (self._container.cannot_hold(span.type) for span in spans)
        return (self._labels and self._labels.cannot_hold(named)) or next(filter(None, objections), None)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        writer = self._new_writer()
        # Each of a task's texts is a document, and all their spans are in one list.
        edits: dict[int, list[tuple[Move, Target]]] = defaultdict(list)
        homes: dict[int, Home] = {}
        for document, moves in self.moves_by_document(changes).items():
            home = homes[self._homes[document].key] = self._homes[document]
            target = self._target(self._container.value_at(home.key), home)
            edits[home.key] += [(move, target) for move in moves]
        changed = {}
        for key, own in edits.items():
            record = self._container.value_at(key)
            path = homes[key].span_path or self._new_span_path(record)
            changed[key] = self._with_twins(writer.edited(record, path, own), path)
        last = self._container.value_at(self._last_key)
        added = new_records(appended, last, self._count, partial(self._new_record, writer, last))
        return self._container.rewrite(changed, added)

    def place_in_task(self, sentence: int) -> tuple[Path | None, str, int, int]:
        """Where its task has the spans, the name of its text, and its start and end there as the offsets count."""
        home, (start, end) = self._homes[self.document_of(sentence)], self.extent_of(sentence)
        target = self._target(self._container.value_at(home.key), home)
        return home.span_path, home.target or "", *target.measure(start, end)

    def _with_twins(self, record: Json, path: Path) -> Json:
        return record | dict.fromkeys(self._twins, get(record, path)) if self._twins else record

    def _target(self, record: Json, home: Home) -> Target:
        if home.convention.unit == "tokens":
            words = WordRuler(words_in(record), home.convention)
            return Target(words.text, words.tokens, words.measure)
        ruler = Ruler(get(record, home.text_path), home.convention)
        return Target(ruler.text, own_tokens(record, ruler.text), ruler.measure, home.target)

    def _new_span_path(self, record: Json) -> Path:
        return self._span_path or ("annotations", len(items_at(record, ("annotations",))), "result")

    def _new_record(self, writer: SpanWriter, last: Json, sentence: Sentence) -> Json:
        if self.source.guesses.control:
            raise self.cannot_append("it mirrors a project, which gets no new tasks")
        if objection := self._unwritable(sentence.spans):
            raise self.cannot_append(objection)
        (name, text_path), text = self.text_fields[0], sentence.source or display(sentence)
        record = put(None, text_path, text.string)
        if words := self._words_path:
            record = put(record, words, list(sentence.tokens))
        elif isinstance(get(last, ("tokens", 0)), dict):
            tokens = enumerate(zip(sentence.tokens, text.offsets, strict=True))
            record["tokens"] = [{"text": word, "start": at[0], "end": at[1], "id": n} for n, (word, at) in tokens]
        target = self._target(record, Home(0, text_path, None, name or None, self._convention))
        if self._convention.unit == "tokens":
            text = text._replace(offsets=tuple(target.tokens or ()))
        marks = [Mark(*extent(sentence._replace(source=text), span), span.type) for span in sentence.spans]
        items = [writer.new_span(record, (), mark, target) for mark in marks]
        path = self._new_span_path(record)
        record = self._with_twins(with_spans(record, path, items, grouped=writer.grouped), path)
        if get(last, ("annotation_id",)) is not None:
            record["annotation_id"] = 0  # without one, the row would be a task that nobody has annotated
        return record | {"answer": "accept"} if get(last, ("answer",)) else record


def _usual_span(target: str, reader: Reader) -> Json:
    """What a span looks like in a file that has none to copy."""
    record, path = reader.records[0].value, reader.survey.span_path
    if reader.has_tasks:
        value = {"start": 0, "end": 0, "text": "", "labels": [""]}
        control = reader.source.guesses.control or "label"
        return {"id": "", "from_name": control, "to_name": target, "type": "labels", "value": value}
    if isinstance(record, dict) and "annotation_id" in record:
        return {"start": 0, "end": 0, "text": "", "labels": [""]}
    if reader.grouped:
        return {"type": "", "text": "", "span": [0, 0]}
    if path == ("spans",):
        by_token = {"token_start": 0, "token_end": 0} if isinstance(get(record, ("tokens", 0)), dict) else {}
        return {"start": 0, "end": 0, **by_token, "label": ""}
    if path == ("entities",) and reader.convention.unit == "tokens":
        return {"type": "", "start": 0, "end": 0}
    if path == ("annotations",) or (path == ("entities",) and "relations" in record):
        return {"id": 0, "label": "", "start_offset": 0, "end_offset": 0}
    return [0, 0, ""]
