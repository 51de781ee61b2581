"""From a survey's spans to marks on texts, in whichever way the file counts its offsets."""

from collections.abc import Iterator, Sequence
from operator import itemgetter, le, lt
from typing import NamedTuple

from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.containers.container import Container, Record
from spanmend.corpus.formats.records.offsets.echoes import Echoes
from spanmend.corpus.formats.records.offsets.editing import Examples, is_related, related
from spanmend.corpus.formats.records.offsets.flat import survey_flat, words_of
from spanmend.corpus.formats.records.offsets.survey import Annotated, Annotation, Entry
from spanmend.corpus.formats.records.offsets.tasks import is_task, survey_tasks
from spanmend.corpus.formats.records.offsets.words import WordRuler, may_count_words, settle_words
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at
from spanmend.corpus.formats.records.spans import Shape, is_grouped
from spanmend.corpus.formats.standoff.conventions import Claim, Convention, Ruler, Sample, ruler_for, settle
from spanmend.corpus.formats.standoff.marks import Document, Mark, Part
from spanmend.corpus.text.sentences import Extent

_FEW_SPANS = 3
_LONGEST_LIST = 150
"""A list of words is a sentence, unless it is longer."""


class Home(NamedTuple):
    """Where a document's spans are written."""

    key: int
    text_path: Path
    span_path: Path | None
    target: str | None
    convention: Convention


class Reader:
    """It learns on the way what writing needs: each document's `homes`, and `examples` of how a span is spelled."""

    def __init__(self, container: Container) -> None:
        self.source, self.container = container.source, container
        self._tokens: dict[int, list[Extent]] = {}
        self.records = records = list(map(self._without_tokens, container))
        self.has_tasks = is_task(records[0].value)
        self.survey = survey = (survey_tasks if self.has_tasks else survey_flat)(self.source, records)
        span_path = survey.span_path
        self.grouped = span_path is not None and self._has_grouped_spans(span_path)
        self.homes: list[Home] = []
        self.examples: Examples = {}
        self.labels: Labels | None = None
        self.highest_id = 0
        self.echoes = Echoes()
        self.unplaced = 0
        """Spans whose offsets miss their text, and a region's further labels."""
        self._texts = [self._text(document) for document in survey.documents]
        self._claims = [
            [[entry.claim(text) for entry in annotation.entries] for annotation in document.annotations]
            for document, text in zip(survey.documents, self._texts, strict=True)
        ]
        self.convention = self._convention()

    def documents(self) -> Iterator[Document]:
        shares_lines = len(self.records) > 1 and self.records[0].line == self.records[1].line
        numbers = {record.key: number for number, record in enumerate(self.records, 1)} if shares_lines else {}
        for document, text, claims in zip(self.survey.documents, self._texts, self._claims, strict=True):
            record, (own, *others) = document.record, document.annotations
            ruler: Ruler | WordRuler
            counts_words = self.convention.unit == "tokens"
            if counts_words:
                ruler = WordRuler(words_in(record.value), self.convention)
                tokens: Sequence[Extent] | None = ruler.tokens
            else:
                ruler = ruler_for(self.source, Sample(text, claims[0], (record.line,)), self.convention)
                tokens = _within_text(self._tokens.pop(record.key, None), text)
            marks = self._marks(own, claims[0], ruler, document.target) if own.entries else []
            theirs = [
                (other.annotator, self._marks(other, their_claims, ruler, document.target, is_corpus=False))
                for other, their_claims in zip(others, claims[1:], strict=True)
            ]
            self.homes.append(Home(record.key, document.text_path, own.path, document.target, ruler.convention))
            if (name := record.id) is None and shares_lines:
                name = f"#{numbers[record.key]}"
            whole = Part(
                0, len(ruler.text), record.line, is_sentence=counts_words and len(tokens or ()) <= _LONGEST_LIST
            )
            yield Document(ruler.text, marks, (whole,), name, tokens, own.annotator, theirs, document.unannotated)
        self._refuse_texts_as_types()

    def _refuse_texts_as_types(self) -> None:
        shape = next(filter(None, map(Shape.of, self.examples.values())), None)
        if shape and shape.type[0] in self.echoes.texts and self.echoes.seen >= _FEW_SPANS:
            place = f"`{shape.type[0]}`" if isinstance(shape.type[0], str) else "the third place"
            problem = f"each span has its own text in {place}, where its type is expected."
            raise self.source.error(f"{problem} Put the type there.")

    def _without_tokens(self, record: Record) -> Record:
        """Prodigy has an object for every token. Only their offsets are worth the memory, and one as an example."""
        if offsets := _token_offsets(record.value):
            self._tokens[record.key] = offsets
            return record._replace(value=record.value | {"tokens": record.value["tokens"][:1]})
        return record

    def _text(self, document: Annotated) -> str:
        text = get(document.record.value, document.text_path)
        return text if isinstance(text, str) else " ".join(map(str, text))

    def _convention(self) -> Convention:
        documents = self.survey.documents
        claims = [given[0] if len(given) == 1 else [claim for own in given for claim in own] for given in self._claims]
        if documents and not self.has_tasks and (path := words_of(documents[0].record.value)):
            words = [(items_at(one.record.value, path), own) for one, own in zip(documents, claims, strict=True)]
            given = self.source.options.offsets or self.source.guesses.offsets
            has_text = documents[0].text_path != path
            if not has_text or ("tokens" in given if given else any(claims) and may_count_words(words)):
                items = (entry.item for document in documents for entry in document.annotations[0].entries)
                # GLiNER includes the end and SpERT does not. Of other tools' lists of numbers, either may be true.
                usual = (
                    "inclusive"
                    if path == ("tokenized_text",)
                    else None
                    if isinstance(next(items, None), list)
                    else "exclusive"
                )
                return settle_words(self.source, words, usual)
        for document in documents:
            if not isinstance(get(document.record.value, document.text_path), str):
                problem = f"`{document.text_path[-1]}` is no text here, as it is in the first record."
                raise self.source.error(f"{problem} Mend or remove the record.", document.record.line)
        samples = (
            Sample(text, own, (document.record.line,))
            for document, text, own in zip(documents, self._texts, claims, strict=True)
            if own
        )
        return settle(self.source, samples, Convention(end="inclusive" if self.grouped else "exclusive"))

    def _has_grouped_spans(self, path: Path) -> bool:
        """An empty `{}` beside lists of spans says nothing: some programs write an empty list so."""
        grouped = [one for one in self.records if is_grouped(get(one.value, path))]
        listed = next((one for one in self.records if items_at(one.value, path)), None) if grouped else None
        if listed and any(get(one.value, path) for one in grouped):
            problem = f"`{path[-1]}` is a list here, but other records group their spans by type."
            raise self.source.error(f"{problem} Write all records in one way.", listed.line)
        return bool(grouped) and not listed

    def _marks(
        self,
        annotation: Annotation,
        claims: Sequence[Claim],
        ruler: Ruler | WordRuler,
        target: str | None,
        *,
        is_corpus: bool = True,
    ) -> list[Mark]:
        record = annotation.record.value
        items = items_at(record, annotation.path)
        has_more = len(items) > len(claims) or (isinstance(record, dict) and "relations" in record)
        relations = related(record, items) if has_more else None
        marks = []
        for entry, claim in zip(annotation.entries, claims, strict=True):
            key, item, _ = entry
            kind, further = self._types(entry, annotation)
            self.examples.setdefault((target, None), item)
            if isinstance(item, dict):
                self.examples.setdefault((target, kind), item)
                if type(item.get("id")) is int:
                    self.highest_id = max(self.highest_id, item["id"])
                if item.get("answer") in ("reject", "ignore"):
                    continue
            place = ruler.locate(claim)
            self.unplaced += is_corpus * (further + (place is None))
            if place:
                self.echoes.learn(item, ruler.text[place[0] : place[1]])
                is_needed = relations and is_related(relations, key, item)
                marks.append(Mark(*place, kind, key, "a relation" if is_needed else "a second label" * bool(further)))
        return marks

    def _types(self, entry: Entry, annotation: Annotation) -> tuple[str, int]:
        """A span's type, and how many more it has: Label Studio can give a region several labels."""
        path = entry.shape.type
        kind: str | int = get(entry.item, path)
        further = len(get(entry.item, path[:-1])) - 1 if path[-1] == 0 else 0
        if isinstance(kind, str):
            return kind.strip(), further
        if self.labels is None:
            stored = self.container.labels(str(annotation.path[-1])) if annotation.path else None
            self.labels = Labels.given(self.source) if self.source.options.labels else stored or Labels({})
        return self.labels.names.get(kind, str(kind)), further


def words_in(record: Json) -> list[str]:
    return list(map(str, items_at(record, words_of(record))))


def own_tokens(record: Json, text: str) -> list[Extent] | None:
    """Prodigy's tokens, if they are sound."""
    return _within_text(_token_offsets(record), text)


def _token_offsets(record: Json) -> list[Extent] | None:
    if not isinstance(record, dict) or not isinstance(record.get("tokens"), list):
        return None
    try:
        starts, ends = (list(map(itemgetter(edge), record["tokens"])) for edge in ("start", "end"))
        are_whole = type(sum(starts) + sum(ends)) is int
    except TypeError, KeyError:
        return None
    is_sound = are_whole and starts and starts[0] >= 0 and all(map(lt, starts, ends)) and all(map(le, ends, starts[1:]))
    return list(zip(starts, ends, strict=True)) if is_sound else None


def _within_text(tokens: list[Extent] | None, text: str) -> list[Extent] | None:
    return tokens if tokens and tokens[-1][1] <= len(text) else None
