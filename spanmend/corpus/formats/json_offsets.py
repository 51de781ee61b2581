"""JSON with raw text and character offsets: Prodigy, doccano, Label Studio and spaCy's training pairs."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from zlib import crc32

from spanmend.corpus.formats.base import FileLayout, quoted
from spanmend.corpus.formats.json_marks import (
    Path,
    Shape,
    answers_of,
    get,
    is_task,
    put,
    spans_of,
    text_of,
    usual_span,
)
from spanmend.corpus.formats.json_records import JsonLayout, Record, Records
from spanmend.corpus.formats.json_text import Json
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.standoff import Mark, Standoff, extent, stretches
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.text import display

# What a new span copies from another. Scores, links and the like belong to that other alone.
_SHARED_FIELDS = ("id", "from_name", "to_name", "type", "user", "token_start", "token_end")


class _Survey:
    """The records' sentences, and what they show of how the file writes spans."""

    def __init__(self, records: Records) -> None:
        self.source = records.source
        self.standoff = Standoff()
        self.starts: list[int] = []
        self.path: Path | None = None
        self.example: Json = None
        self.format = "JSON with offsets"
        self.highest_id = 0
        self.left_out: Counter[str] = Counter()
        self.labels: Labels | None = None
        self.may_count_tokens = True
        for record in records:
            self._add(record)

    def path_in(self, record: Json) -> Path | None:
        wanted = self.source.options.column
        if not isinstance(record, dict) or is_task(record):
            return spans_of(record)
        return (wanted,) if wanted else spans_of(record) or self.path

    def _add(self, record: Record) -> None:
        value = record.value
        if (text_path := text_of(value)) is None:
            raise self.source.error("a record has no `text`. Add it, or remove the record.", record.line)
        if get(value, ("answer",)) in ("reject", "ignore"):
            self.left_out["records_rejected_or_ignored"] += 1
            return
        text, path = get(value, text_path), self.path_in(value)
        items = _items(value, path)
        if path and self.example is None and (self.path is None or items) and get(value, path) is not None:
            self.path = path
        if is_task(value):
            self.format = "Label Studio JSON"
            self.left_out["further_annotations_kept"] += len(list(answers_of(value))[1:])
        marks = self._marks(record, text, items)
        words = get(value, ("tokens",))
        if marks and not (isinstance(get(words, (0,)), str) and max(mark.end for mark in marks) <= len(words)):
            self.may_count_tokens = False
        self.standoff.add(text, marks, stretches(text, 0, len(text), record.line), _tokens(value, text))
        self.starts += [record.start] * (len(self.standoff.sentences) - len(self.starts))

    def _marks(self, record: Record, text: str, items: list[Json]) -> list[Mark]:
        marks = []
        related = _related(record.value, items) if items else set()
        units = _utf16_offsets(text, items)
        for key, item in enumerate(items):
            if (shape := Shape.of(item)) is None:
                if is_task(record.value):
                    continue  # a choice, a relation, a note
                problem = f"{quoted(item)} is not a span, with an integer start and end and a label."
                raise self.source.error(f"{problem} If the spans are elsewhere, name it with --column.", record.line)
            self.example = self.example or item
            start, end, kind, name = (get(item, path) for path in (*shape[:3], ("id",)))
            if isinstance(kind, int):
                self.labels = self.labels or (Labels.given(self.source) if self.source.options.labels else Labels({}))
                kind = self.labels.names.get(kind, str(kind))
            if units:
                start, end = bisect_left(units, start), bisect_left(units, end)
            if isinstance(name, int):
                self.highest_id = max(self.highest_id, name)
            further = len(get(item, shape.type[:-1])) - 1 if shape.type[-1] == 0 else 0
            self.standoff.untouched += further
            is_related = {str(name), f"{start}-{end}"} & related
            marks.append(
                Mark(start, end, kind.strip(), key, "a relation" if is_related else "a second label" * bool(further))
            )
        return marks


class OffsetLayout(JsonLayout):
    def __init__(self, records: Records, survey: _Survey, path: Path) -> None:
        facts: dict[str, str | int] = {"format": survey.format, "span_field": str(path[-1]), **survey.left_out}
        super().__init__(records, survey.standoff.sentences, survey.starts, facts)
        survey.standoff.lend_to(self)
        self.standoff, self.usual_path, self.example = survey.standoff, path, survey.example
        self.labels, self.highest_id = survey.labels, survey.highest_id
        self._new_spans = 0

    def objection(self, sentence: int, spans: Spans) -> str | None:
        return self._unnumbered(spans) or self.standoff.objection(sentence, spans)

    def _unnumbered(self, spans: Spans) -> str | None:
        named = [span.type for span in spans if not (span.type.isdecimal() and str(int(span.type)) == span.type)]
        return self.labels.cannot_hold(named) if self.labels else None

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        self._new_spans = 0
        return super().rewrite(changes, appended)

    def _path_in(self, record: Json) -> Path:
        if is_task(record):
            return spans_of(record) or ("annotations", len(_items(record, ("annotations",))), "result")
        return self.usual_path if self.options.column else spans_of(record) or self.usual_path

    def relabelled(self, record: Json, changes: Mapping[int, Spans]) -> Json:
        moves = [move for place, spans in changes.items() for move in self.standoff.moves(place, spans)]
        if not moves:
            return record
        path = self._path_in(record)
        old = _items(record, path)
        fates = {before.key: after for before, after in moves if before}
        items = [
            self._drawn(record, item, after) if (after := fates.get(key)) else item
            for key, item in enumerate(old)
            if fates.get(key, True)
        ]
        items += [self._new_span(record, path, after) for before, after in moves if after and not before]
        in_order = all(left <= right for left, right in pairwise(map(_start, old)))
        return put(record, path, sorted(items, key=_start) if in_order else items)

    def new_record(self, sentence: Sentence, last: Json) -> Json:
        if objection := self._unnumbered(sentence.spans):
            raise self.cannot_append(objection)
        sentence = sentence._replace(source=(text := sentence.source or display(sentence)))
        record = put(None, text_of(last) or ("text",), text.string)
        if isinstance(get(last, ("tokens", 0)), dict):
            tokens = enumerate(zip(sentence.tokens, text.offsets, strict=True))
            record["tokens"] = [{"text": word, "start": at[0], "end": at[1], "id": n} for n, (word, at) in tokens]
        path = self._path_in(record)
        marks = [Mark(*extent(sentence, span), span.type) for span in sentence.spans]
        record = put(record, path, [self._new_span(record, path, mark) for mark in marks])
        return record | {"answer": "accept"} if get(last, ("answer",)) else record

    def _new_span(self, record: Json, path: Path, mark: Mark) -> Json:
        example = next(filter(Shape.of, _items(record, path)), None) or self.example or usual_span(record, path)
        shape = Shape.of(example)
        assert shape
        if isinstance(example, list):
            return self._drawn(record, example[:3], mark)
        parts = {part[0] for part in shape if part}
        item = {name: value for name, value in example.items() if name in parts or name in _SHARED_FIELDS}
        if shape.type[-1] == 0:
            item = put(item, shape.type[:-1], get(item, shape.type[:-1])[:1])
        if "id" in item:
            self._new_spans += 1
            number = self.highest_id + self._new_spans
            item["id"] = number if isinstance(item["id"], int) else f"{crc32(ascii((record, mark)).encode()):010d}"
        return self._drawn(record, item, mark)

    def _drawn(self, record: Json, item: Json, mark: Mark) -> Json:
        """The span with the mark's place and type, and whatever else it has."""
        shape, text = Shape.of(item), get(record, text_of(record) or ())
        assert shape
        kind: str | int = mark.type
        if self.labels:
            kind = self.labels.numbers[mark.type] if mark.type in self.labels.numbers else int(mark.type)
        item = put(item, shape.type, kind)
        if mark.key >= 0:
            return item
        in_units = _utf16_offsets(text, _items(record, self._path_in(record)))
        start, end = (_utf16_length(text[:at]) if in_units else at for at in mark[:2])
        item = put(put(item, shape.start, start), shape.end, end)
        if shape.quote:
            item = put(item, shape.quote, text[mark.start : mark.end])
        if isinstance(item, dict) and "token_start" in item:
            tokens = _tokens(record, text) or ()
            item["token_start"] = bisect_right(tokens, mark.start, key=lambda token: token[1])
            item["token_end"] = bisect_left(tokens, mark.end, key=lambda token: token[0]) - 1
        return item


def read(records: Records) -> FileLayout:
    survey = _Survey(records)
    if survey.path is None:
        field = f"the field {wanted!r}" if (wanted := records.source.options.column) else "a list of spans"
        raise records.source.error(f"no record has {field}. Export the annotations too, or name them with --column.")
    if survey.example and survey.may_count_tokens:
        raise records.source.error("its spans seem to count tokens. Give character offsets, or a tag for each token.")
    return OffsetLayout(records, survey, survey.path)


def _items(record: Json, path: Path | None) -> list[Json]:
    items = get(record, path) if path else None
    return items if isinstance(items, list) else []


def _start(item: Json) -> float:
    return get(item, shape.start) if (shape := Shape.of(item)) else float("inf")


def _tokens(record: Json, text: str) -> list[tuple[int, int]] | None:
    """Prodigy's own tokens, if they are sound."""
    try:
        offsets = [(token["start"], token["end"]) for token in _items(record, ("tokens",))]
    except (TypeError, KeyError):
        return None
    edges = [edge for token in offsets for edge in token]
    if not offsets or set(map(type, edges)) != {int} or edges != sorted(edges):
        return None
    return offsets if edges[0] >= 0 and edges[-1] <= len(text) and all(a < b for a, b in offsets) else None


def _related(record: Json, items: list[Json]) -> set[str]:
    """The ids, and for Prodigy the offsets, of the spans that relations join."""
    relations = [one for one in (*_items(record, ("relations",)), *items) if isinstance(one, dict)]
    ids = {str(one[end]) for one in relations for end in ("from_id", "to_id") if end in one}
    ends = [one[end] for one in relations for end in ("head_span", "child_span") if isinstance(one.get(end), dict)]
    return ids | {f"{span.get('start')}-{span.get('end')}" for span in ends}


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _utf16_offsets(text: str, items: list[Json]) -> list[int] | None:
    """Each character's offset as a browser counts it, if the spans' own quotations show that they count so."""
    if text.isascii() or not items or _utf16_length(text) == len(text):
        return None
    units = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    shapes = [(item, shape) for item in items if (shape := Shape.of(item)) and shape.quote]
    quotes = [(get(item, shape.start), get(item, shape.end), get(item, shape.quote or ())) for item, shape in shapes]
    by_point = sum(text[start:end] == quote for start, end, quote in quotes)
    by_unit = sum(text[bisect_left(units, start) : bisect_left(units, end)] == quote for start, end, quote in quotes)
    return units if by_unit > by_point else None
