"""The documents in a file's records: for each, its text, and where each annotator's spans are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.records import studio
from spanmend.corpus.formats.records.container import Container, Record
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at
from spanmend.corpus.formats.records.spans import Shape, is_grouped, spans_at
from spanmend.corpus.formats.standoff.conventions import Claim, Sample, fit_of

_TEXT_FIELDS = ("text", "data", "content", "sentence")
_TOKEN_FIELDS = ("tokens", "tokenized_text", "words")
_SPAN_FIELDS = ("spans", "entities", "label", "labels", "annotations", "ner", "ents")
_ANNOTATOR_FIELDS = ("annotator", "_annotator_id", "_session_id")
_ROW_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")
"""What Label Studio adds to a task's data in its CSV and JSON-MIN exports, which have a row for each annotation."""
_SAMPLE_RECORDS = 300


class Annotation(NamedTuple):
    """One person's spans on one text."""

    annotator: str
    record: Record
    path: Path | None
    """Where the record has its list of spans, if it has one."""
    items: list[tuple[int, Json]]
    """The items of that list that are about this text, with their places in it."""


class Annotated(NamedTuple):
    """A document. The first of its annotations is the corpus."""

    text_path: Path
    annotations: list[Annotation]
    unannotated: bool = False
    """If so, its one annotation is empty, or a prediction."""
    target: str | None = None
    """In Label Studio: the name of the tag that shows the text."""

    @property
    def record(self) -> Record:
        return self.annotations[0].record


def text_of(record: Json) -> Path | None:
    """Where a record that is no task usually has its text, or else its list of words."""
    if isinstance(record, list):
        return (0,) if isinstance(get(record, (0,)), str) else None
    if not isinstance(record, dict):
        return None
    return next(((name,) for name in _TEXT_FIELDS if isinstance(record.get(name), str)), None) or words_of(record)


def words_of(record: Json) -> Path | None:
    return next(((name,) for name in _TOKEN_FIELDS if isinstance(get(record, (name, 0)), str)), None)


def spans_of(record: Json) -> Path | None:
    """Where a record that is no task has its spans, if it has a place for them."""
    if isinstance(record, list):
        return (1,) if isinstance(get(record, (1,)), list) else (1, "entities")
    if not isinstance(record, dict):
        return None
    empty = None
    for name in (*_SPAN_FIELDS, *record):
        held = record.get(name)
        if isinstance(held, list) and held and name not in _TOKEN_FIELDS and Shape.of(held[0]):
            return (name,)
        if name == "label" and held and is_grouped(held):
            return (name,)
        if empty is None and name in _SPAN_FIELDS and (isinstance(held, list) or (name == "label" and held == {})):
            empty = (name,)
    return empty


def claim_of(item: Json, shape: Shape, text: str) -> Claim:
    return Claim(get(item, shape.start), get(item, shape.end), shape.quote_in(item, text))


class Survey:
    """All of a file's documents, and what it leaves out."""

    def __init__(self, container: Container) -> None:
        self.source = container.source
        self.left_out: Counter[str] = Counter()
        self.records = list(container)
        self.has_tasks = studio.is_task(self.records[0].value)
        self.documents: list[Annotated] = []
        self.text_fields: dict[str, Path] = {}
        """By the name of the tag that shows it, each annotated text. Outside tasks there is one, with no name."""
        self.span_path: Path | None = None
        """Where spans are in the first record that has any."""
        if self.has_tasks:
            self._read_tasks()
        else:
            self._read_rows()

    def _read_tasks(self) -> None:
        for record in self.records:
            if not studio.is_task(record.value):
                raise self.source.error("a task has no `data`. Add it, or remove the task.", record.line)
        answers = [self._answers(record) for record in self.records]
        by_target: dict[str, list[tuple[Record, list[Json]]]] = defaultdict(list)
        for record, given in zip(self.records, answers, strict=True):
            for answer in given:
                for _, region in self._regions(record, answer.results):
                    own = by_target[_target(region)]
                    if own and own[-1][0] is record:
                        own[-1][1].append(region)
                    else:
                        own.append((record, [region]))
        if not by_target:
            self._refuse_unread_regions(answers)
        found = {target: _text_field(self.source, target, spans, ("data",)) for target, spans in by_target.items()}
        emptied = {target: path for target, path in self.source.guesses.text_fields if path not in found.values()}
        self.text_fields = dict(sorted((emptied | found).items()))
        if not self.text_fields:
            self.text_fields["text"] = _text_field(self.source, "text", [(self.records[0], [])], ("data",))
        for record, given in zip(self.records, answers, strict=True):
            self.documents += self._task_documents(record, given)

    def _answers(self, record: Record) -> list[studio.Answer]:
        answers = studio.answers_of(record.value)
        if not answers and self.source.options.with_unannotated and (path := studio.prediction_of(record.value)):
            return [studio.Answer("", path)]
        return answers[:1] if self.source.guesses.as_before_documents else answers

    def _regions(self, record: Record, results: Path) -> Iterator[tuple[int, Json]]:
        """The labelled spans among an annotation's results. --column may name their control or their text."""
        wanted = self.source.options.column
        for key, result in enumerate(items_at(record.value, results)):
            if isinstance(result, dict) and Shape.of(result):
                if wanted in (None, "result", result.get("from_name"), result.get("to_name")):
                    yield key, result
            elif studio.unread_kind([result]):
                self.left_out["has_regions_that_are_not_on_plain_text"] = 1

    def _refuse_unread_regions(self, answers: Sequence[Sequence[studio.Answer]]) -> None:
        controls = set()
        for record, given in zip(self.records, answers, strict=True):
            for results in (items_at(record.value, answer.results) for answer in given):
                _refuse_unread(self.source, record, results)
                controls |= {str(get(result, ("from_name",))) for result in results if Shape.of(result)}
        if controls:
            wanted = self.source.options.column
            raise self.source.error(f"no region has the control {wanted!r}. Give --column one of {sorted(controls)}.")

    def _task_documents(self, record: Record, answers: Sequence[studio.Answer]) -> Iterator[Annotated]:
        regions = [list(self._regions(record, answer.results)) for answer in answers]
        is_unannotated = not answers or answers[0].results[0] == "predictions"
        for target, path in self.text_fields.items():
            annotations = [
                Annotation(answer.annotator, record, answer.results, [one for one in own if _target(one[1]) == target])
                for answer, own in zip(answers, regions, strict=True)
            ]
            if isinstance(get(record.value, path), str):
                yield Annotated(path, annotations or [Annotation("", record, None, [])], is_unannotated, target)
            elif any(annotation.items for annotation in annotations):
                problem = f"task {record.id} has regions, but no text in `{path[-1]}`."
                raise self.source.error(f"{problem} Add it, or remove the task.", record.line)

    def _read_rows(self) -> None:
        wanted = self.source.options.column
        kept = [record for record in self.records if get(record.value, ("answer",)) not in ("reject", "ignore")]
        self.left_out["records_rejected_or_ignored"] = len(self.records) - len(kept)
        paths = [(wanted,) if wanted and isinstance(one.value, dict) else spans_of(one.value) for one in kept]
        present = [
            (one, path) for one, path in zip(kept, paths, strict=True) if path and get(one.value, path) is not None
        ]
        filled = [(one, items) for one, path in present if (items := spans_at(one.value, path))]
        self.span_path = next((path for one, path in present if get(one.value, path)), None)
        self.span_path = self.span_path or next((path for _, path in present), None)
        if self.span_path is None:
            field = f"the field {wanted!r}" if wanted else "a list of spans"
            raise self.source.error(f"no record has {field}. Export the annotations too, or name them with --column.")
        for record, items in filled[:1]:
            _refuse_unread(self.source, record, items)
        known = dict(self.source.guesses.text_fields)
        text_path = self.text_fields[""] = known.get("") or _text_field(self.source, "", filled or [(kept[0], [])], ())
        has_rows = any(isinstance(one.value, dict) and "annotation_id" in one.value for one in kept)
        by_identity: dict[object, Annotated] = {}
        for record, path in zip(kept, paths, strict=True):
            value = record.value
            own_text = text_path if isinstance(get(value, text_path), str | list) else text_of(value)
            if own_text is None:
                raise self.source.error(
                    f"a record has no `{text_path[-1]}`. Add it, or remove the record.", record.line
                )
            annotator = _annotator(value)
            annotation = Annotation(annotator, record, path, list(enumerate(spans_at(value, path))))
            is_unannotated = not annotation.items and has_rows and get(value, ("annotation_id",)) in (None, "")
            document = Annotated(own_text, [annotation], is_unannotated)
            if annotator and not self.source.guesses.as_before_documents:
                # Label Studio's flat exports and Prodigy repeat a text for each of its annotators.
                identity = repr((value.get("_input_hash", record.id), get(value, own_text)))
                earlier = by_identity.setdefault(identity, document)
                if earlier is not document and all(one.annotator != annotator for one in earlier.annotations):
                    earlier.annotations.append(annotation)
                    continue
            self.documents.append(document)


def _target(region: Json) -> str:
    return str(region.get("to_name", "text"))


def _annotator(record: Json) -> str:
    if isinstance(record, dict):
        for name in _ANNOTATOR_FIELDS:
            if record.get(name) not in (None, ""):
                return studio.annotator_name(record[name])
    return ""


def _refuse_unread(source: Input, record: Record, results: Sequence[Json]) -> None:
    if kind := studio.unread_kind(results):
        raise source.error(
            f"its regions are drawn on Label Studio's {kind} tag, whose offsets are not into the task's text. "
            "Only labels on a Text tag are read: import the plain text into a project with one.",
            record.line,
        )


def _text_field(source: Input, name: str, spans: Sequence[tuple[Record, list[Json]]], inside: Path) -> Path:
    """The text that these spans fit best. Where that does not tell, the one with their `to_name`, or the usual one."""
    first = spans[0][0]
    data = get(first.value, inside)
    texts = studio.texts_of(data, inside) if isinstance(data, dict) else {}
    texts = {path: text for path, text in texts.items() if inside or (len(path) == 1 and path[0] not in _ROW_FIELDS)}
    usual = [(*inside, field) for field in (name, *_TEXT_FIELDS)]
    choices = list(
        dict.fromkeys([*(path for path in usual if path in texts), *sorted(texts, key=lambda at: -len(texts[at]))])
    )

    def samples(path: Path) -> Iterator[Sample]:
        for record, items in spans[:_SAMPLE_RECORDS]:
            if isinstance(text := get(record.value, path), str):
                yield Sample(
                    text, [claim_of(one, shape, text) for one in items if (shape := Shape.of(one))], [record.line]
                )

    quotes = (shape.quote for _, items in spans[:_SAMPLE_RECORDS] for item in items if (shape := Shape.of(item)))
    has_quotes = any(quotes)
    if not inside and (plain := text_of(first.value)) and (plain not in texts or not has_quotes):
        return plain
    if not choices:
        raise source.error("a record has no `text`. Add it, or remove the record.", first.line)
    is_named = choices[0] in usual and not has_quotes
    best = choices[0] if is_named or len(choices) == 1 else max(choices, key=lambda path: fit_of(samples(path)))
    addresses = [
        text for path, text in texts.items() if studio.is_address(text) and (path == best or not fit_of(samples(best)))
    ]
    if (
        addresses
        and spans[0][1]
        and not any(claim.quote and claim.quote == one.text for one in samples(best) for claim in one.claims)
    ):
        raise source.error(
            f"the task has only the address of its text, {quoted(addresses[0])}. "
            "Put each file's contents in the place of its address.",
            first.line,
        )
    return best
