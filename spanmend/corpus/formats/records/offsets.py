"""Records with a text and spans by offsets: Label Studio, Prodigy, doccano, spaCy, GLiNER, SpERT and CLUENER."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from spanmend.corpus.formats.input import quoted
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.records import studio
from spanmend.corpus.formats.records.annotations import Annotated, Annotation, Survey, claim_of, spans_of, words_of
from spanmend.corpus.formats.records.container import Container, new_records
from spanmend.corpus.formats.records.editing import SpanWriter, Target, is_related, related
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at, put
from spanmend.corpus.formats.records.spans import Shape, is_grouped, with_spans
from spanmend.corpus.formats.records.token_offsets import WordRuler, may_count_words, settle_words
from spanmend.corpus.formats.standoff.conventions import Claim, Convention, Ruler, Sample, ruler_for, settle
from spanmend.corpus.formats.standoff.marks import Document, Mark, Move, Part, StandoffLayout, extent
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.sentences import Extent
from spanmend.corpus.text import display


class _Span(NamedTuple):
    key: int
    item: Json
    shape: Shape
    claim: Claim


class _Home(NamedTuple):
    """Where a document's spans are written."""

    key: int
    text_path: Path
    span_path: Path | None
    target: str | None
    convention: Convention


class _Reader:
    """Turns the survey's documents into marks, and learns on the way how the file writes a span."""

    def __init__(self, container: Container) -> None:
        self.source, self.container, self.survey = container.source, container, Survey(container)
        self.examples: dict[tuple[str | None, str | None], Json] = {}
        self.labels: Labels | None = None
        self.highest_id = self.unplaced = 0
        self.homes: list[_Home] = []
        documents = self.survey.documents
        self._spans = [[self._spans_of(one, document) for one in document.annotations] for document in documents]
        self.grouped = any(is_grouped(get(one.record.value, self.survey.span_path or ("",))) for one in documents[:50])
        self.convention = self._convention()

    def _spans_of(self, annotation: Annotation, document: Annotated) -> list[_Span]:
        text = get(annotation.record.value, document.text_path)
        text = text if isinstance(text, str) else " ".join(map(str, text))
        spans = []
        for key, item in annotation.items:
            if (shape := Shape.of(item)) is None:
                problem = f"{quoted(item)} is not a span, with an integer start and end and a label."
                remedy = "If the spans are elsewhere, name it with --column."
                raise self.source.error(f"{problem} {remedy}", annotation.record.line)
            self.examples.setdefault((document.target, None), item)
            if isinstance(item, dict):
                if type(item.get("id")) is int:
                    self.highest_id = max(self.highest_id, item["id"])
                if item.get("answer") in ("reject", "ignore"):
                    continue
            spans.append(_Span(key, item, shape, claim_of(item, shape, text)))
        return spans

    def _convention(self) -> Convention:
        documents = self.survey.documents
        claims = [[span.claim for own in everyones for span in own] for everyones in self._spans]
        given = self.source.options.offsets or self.source.guesses.offsets
        if documents and not self.survey.has_tasks and (path := words_of(documents[0].record.value)):
            words = [(_words(one.record.value), own) for one, own in zip(documents, claims, strict=True)]
            has_text = documents[0].text_path != path
            if not has_text or ("tokens" in given if given else any(claims) and may_count_words(words)):
                is_spert = isinstance(self.examples.get((None, None)), dict)
                usual = "inclusive" if path == ("tokenized_text",) else "exclusive" if is_spert else None
                return settle_words(self.source, words, usual)
        samples = (Sample(self._text(one), own, [one.record.line]) for one, own in zip(documents, claims, strict=True))
        return settle(self.source, samples, Convention(end="inclusive" if self.grouped else "exclusive"))

    def _text(self, document: Annotated) -> str:
        if not isinstance(text := get(document.record.value, document.text_path), str):
            problem = f"`{document.text_path[-1]}` is no text here, as it is in the first record."
            raise self.source.error(f"{problem} Mend or remove the record.", document.record.line)
        return text

    def documents(self) -> Iterator[Document]:
        is_array = len({record.line for record in self.survey.records[:2]}) < len(self.survey.records[:2])
        for number, (document, spans) in enumerate(zip(self.survey.documents, self._spans, strict=True), 1):
            record, convention = document.record, self.convention
            ruler: Ruler | WordRuler
            if convention.unit == "tokens":
                ruler = WordRuler(_words(record.value), convention)
                tokens: Sequence[Extent] | None = ruler.tokens
            else:
                sample = Sample(self._text(document), [span.claim for span in spans[0]], [record.line])
                ruler = ruler_for(self.source, sample, convention)
                tokens, convention = _tokens(record.value, ruler.text), ruler.convention
            own, *others = document.annotations
            marks = self._marks(own, spans[0], ruler)
            self.unplaced += len(spans[0]) - len(marks) + sum(map(_further_types, spans[0]))
            self.homes.append(_Home(record.key, document.text_path, own.path, document.target, convention))
            for span in spans[0] if document.target else ():
                self.examples.setdefault((document.target, str(get(span.item, span.shape.type))), span.item)
            name = record.id
            yield Document(
                ruler.text,
                marks,
                [Part(0, len(ruler.text), record.line, is_sentence=convention.unit == "tokens")],
                f"#{number}" if name is None and is_array else name,  # where a line would not tell
                tokens,
                own.annotator,
                [
                    (one.annotator, self._marks(one, theirs, ruler))
                    for one, theirs in zip(others, spans[1:], strict=True)
                ],
                document.unannotated,
            )

    def _marks(self, annotation: Annotation, spans: Sequence[_Span], ruler: Ruler | WordRuler) -> list[Mark]:
        value = annotation.record.value
        names = related(value, items_at(value, annotation.path)) if spans else None
        marks = []
        for span in spans:
            if place := ruler.locate(span.claim):
                needed_by = "a second label" if _further_types(span) else ""
                needed_by = "a relation" if names and is_related(names, span.key, span.item) else needed_by
                marks.append(Mark(*place, self._type(span, annotation), span.key, needed_by))
        return marks

    def _type(self, span: _Span, annotation: Annotation) -> str:
        kind: str | int = get(span.item, span.shape.type)
        if isinstance(kind, str):
            return kind.strip()
        if self.labels is None:
            stored = self.container.labels(str(annotation.path[-1])) if annotation.path else None
            self.labels = Labels.given(self.source) if self.source.options.labels else stored or Labels({})
        return self.labels.names.get(kind, str(kind))


class OffsetLayout(StandoffLayout):
    def __init__(self, container: Container) -> None:
        reader = _Reader(container)
        survey = reader.survey
        facts = {
            "format": "Label Studio JSON" if survey.has_tasks else f"{container.name} with offsets",
            "text_field": ", ".join(str(path[-1]) for path in survey.text_fields.values()),
            "span_field": str(survey.span_path[-1])
            if survey.span_path
            else container.source.options.column or "result",
            "offsets": reader.convention.describe(),
        }
        super().__init__(container.source, reader.documents(), {**facts, **survey.left_out, **container.facts()})
        self.untouched += reader.unplaced
        self.offsets, self.text_fields = reader.convention.name, tuple(survey.text_fields.items())
        self.names_annotators = survey.has_tasks
        self._container, self._homes, self._convention = container, reader.homes, reader.convention
        self._span_path, self._last_key, self._count = survey.span_path, survey.records[-1].key, len(survey.records)
        examples = {(name or None, None): self._usual_span(name, reader) for name in survey.text_fields}
        self._new_writer = partial(
            SpanWriter, examples | reader.examples, reader.labels, reader.highest_id, reader.grouped
        )
        self._labels = reader.labels

    def objection(self, sentence: int, spans: Spans) -> str | None:
        return self._unwritable(spans) or super().objection(sentence, spans)

    def _unwritable(self, spans: Spans) -> str | None:
        named = [span.type for span in spans if not (span.type.isdecimal() and str(int(span.type)) == span.type)]
        objections = (self._container.cannot_hold(span.type) for span in spans)
        return (self._labels and self._labels.cannot_hold(named)) or next(filter(None, objections), None)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        writer = self._new_writer()
        # Each of a task's texts is a document, and all their spans are in one list.
        edits: dict[int, list[tuple[Move, Target]]] = defaultdict(list)
        homes: dict[int, _Home] = {}
        for document, moves in self.moves_by_document(changes).items():
            home = homes[self._homes[document].key] = self._homes[document]
            target = self._target(self._container.value_at(home.key), home)
            edits[home.key] += [(move, target) for move in moves]
        changed = {}
        for key, own in edits.items():
            record = self._container.value_at(key)
            changed[key] = writer.edited(record, homes[key].span_path or self._new_span_path(record), own)
        last = self._container.value_at(self._last_key)
        added = new_records(appended, last, self._count, partial(self._new_record, writer, last))
        return self._container.rewrite(changed, added)

    def _target(self, record: Json, home: _Home) -> Target:
        if home.convention.unit == "tokens":
            words = WordRuler(_words(record), home.convention)
            return Target(words.text, words.tokens, words.measure)
        ruler = Ruler(get(record, home.text_path), home.convention)
        return Target(ruler.text, _tokens(record, ruler.text), ruler.measure, home.target)

    def _new_span_path(self, record: Json) -> Path:
        return self._span_path or ("annotations", len(items_at(record, ("annotations",))), "result")

    def _new_record(self, writer: SpanWriter, last: Json, sentence: Sentence) -> Json:
        if objection := self._unwritable(sentence.spans):
            raise self.cannot_append(objection)
        (name, text_path), text = self.text_fields[0], sentence.source or display(sentence)
        record = put(None, text_path, text.string)
        if words := words_of(last):
            record = put(record, words, list(sentence.tokens))
        elif isinstance(get(last, ("tokens", 0)), dict):
            tokens = enumerate(zip(sentence.tokens, text.offsets, strict=True))
            record["tokens"] = [{"text": word, "start": at[0], "end": at[1], "id": n} for n, (word, at) in tokens]
        target = self._target(record, _Home(0, text_path, None, name or None, self._convention))
        if self._convention.unit == "tokens":
            text = text._replace(offsets=tuple(target.tokens or ()))
        marks = [Mark(*extent(sentence._replace(source=text), span), span.type) for span in sentence.spans]
        items = [writer.new_span(record, (), mark, target) for mark in marks]
        record = with_spans(record, self._new_span_path(record), items, grouped=writer.grouped)
        if get(last, ("annotation_id",)) is not None:
            record["annotation_id"] = 0  # without one, the row would be a task that nobody has annotated
        return record | {"answer": "accept"} if get(last, ("answer",)) else record

    def _usual_span(self, target: str, reader: _Reader) -> Json:
        """What a span looks like in a file that has none to copy."""
        record, path = reader.survey.records[0].value, reader.survey.span_path
        if studio.is_task(record):
            value = {"start": 0, "end": 0, "text": "", "labels": [""]}
            return {"id": "", "from_name": "label", "to_name": target, "type": "labels", "value": value}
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


def read(container: Container) -> Layout:
    return OffsetLayout(container)


def has_spans(record: Json) -> bool:
    path = spans_of(record)
    return bool(path and (Shape.of(get(record, (*path, 0))) or "annotation_id" in record))


def _further_types(span: _Span) -> int:
    """Label Studio can give one region several labels."""
    return len(get(span.item, span.shape.type[:-1])) - 1 if span.shape.type[-1] == 0 else 0


def _words(record: Json) -> list[str]:
    return list(map(str, items_at(record, words_of(record))))


def _tokens(record: Json, text: str) -> list[Extent] | None:
    """Prodigy's own tokens, if they are sound."""
    if not isinstance(record, dict) or "tokens" not in record:
        return None
    try:
        offsets = [(token["start"], token["end"]) for token in items_at(record, ("tokens",))]
    except (TypeError, KeyError):
        return None
    edges = [edge for token in offsets for edge in token]
    if not offsets or set(map(type, edges)) != {int} or edges != sorted(edges):
        return None
    return offsets if edges[0] >= 0 and edges[-1] <= len(text) and all(a < b for a, b in offsets) else None
