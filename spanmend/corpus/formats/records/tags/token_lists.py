"""Records as Hugging Face has them: each has a list of tokens and a list of tags, as names or as integers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, TagHabits, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.records.containers.container import Container, Record, new_records
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.tags.mention_lists import Seen, TwinError, text_in
from spanmend.corpus.formats.records.tags.tag_fields import Fields, find_fields, token_field
from spanmend.corpus.formats.records.tags.twins import Twin, joined_fields, joined_twin_of, may_be_twin, twin_of
from spanmend.corpus.formats.tag_for_each_token import as_token_spans, left_untagged, with_untagged_marked
from spanmend.corpus.formats.tagged import Tagged, Words
from spanmend.corpus.formats.tagging import Tagging
from spanmend.corpus.model import RecordId, Sentence, Spans

__all__ = ["read", "token_field"]

_DOCUMENT_FIELDS = ("document_id", "doc_id", "document")
_HIDDEN_TAG = -1
"""What the datasets library has for every token of a test set whose labels are withheld."""


class _Origin(NamedTuple):
    """The record that a sentence comes from."""

    key: int
    id: RecordId | None
    has_tags: bool


class TokenLayout(Layout):
    def __init__(
        self,
        records: Container,
        fields: Fields,
        tagged: Tagged,
        origins: Sequence[_Origin],
        lists: set[str],
        separators: Mapping[str, str],
    ) -> None:
        reading = as_token_spans(tagged.tags) if fields.has_token_tags else tagged.read(records.source)
        facts = {"format": f"Hugging Face {records.name}", "scheme": reading.notation.name}
        facts |= {"token_field": fields.tokens, "tag_field": fields.tags}
        sentences = tagged.sentences(reading)
        for place, (_, name, has_tags) in enumerate(origins):
            if name is not None or not has_tags:
                sentence = sentences[place]
                sentences[place] = sentence._replace(record=name, unannotated=sentence.unannotated or not has_tags)
        super().__init__(records.source, sentences, {**facts, **records.facts()})
        self.records, self.keys = records, [origin.key for origin in origins]
        self.fields, self.notation, self.other_columns = fields, reading.notation, fields.other_tags
        self._separators = {name: separator for name, separator in separators.items() if name not in lists}
        """Of the fields that may hold the tags in one string."""
        self._possible_twins = sorted(filter(may_be_twin, {*lists, *separators} - {fields.tokens, fields.tags}))
        if isinstance(reading.notation, Tagging):
            self.habits = TagHabits(reading.notation, fields.tags, any(reading.spans))
        if fields.has_token_tags:
            self.layer_kind, self.sentences, self._possible_twins = "tags", with_untagged_marked(sentences), []

    @cached_property
    def _twins(self) -> dict[str, Twin]:
        """Found only when an edit needs them, as that takes a second pass over the records."""
        sentences = dict(zip(self.keys, self.sentences, strict=True))
        seen: dict[str, list[Seen]] = defaultdict(list)
        for record in self.records if self._possible_twins else ():
            if (sentence := sentences.get(record.key)) and not sentence.unannotated:
                for name in self._possible_twins:
                    if (items := self._items(record.value, name)) is not None:
                        seen[name].append(Seen(sentence, items, text_in(record.value)))
        found = {name: self._twin_of(name, own) for name, own in seen.items()}
        return {name: twin for name, twin in found.items() if twin}

    def _twin_of(self, name: str, seen: Sequence[Seen]) -> Twin | None:
        if separator := self._separators.get(name):
            return joined_twin_of(self.records, name, seen, self.notation, separator)
        return twin_of(self.records, name, seen, self.notation)

    def _items(self, record: Json, name: str) -> list[Json] | None:
        held = record.get(name)
        if isinstance(held, str) and held and name in self._separators:
            return list(held.split(self._separators[name]))
        return held if isinstance(held, list) else None

    def objection(self, sentence: int, spans: Spans) -> str | None:
        record = self.records.value_at(self.keys[sentence]) if self._twins else {}
        return self._objection(record, self.sentences[sentence], spans)

    def _objection(self, record: Json, sentence: Sentence, spans: Spans) -> str | None:
        labels = self.fields.labels
        objections = (
            self.notation.cannot_hold(spans),
            left_untagged(sentence, spans) if self.fields.has_token_tags else None,
            labels and labels.cannot_hold(self.notation.write(spans, len(sentence.tokens))),
            *(self.records.cannot_hold(span.type) for span in spans),
        )
        if objection := next(filter(None, objections), None):
            return objection
        for name, twin in self._twins_in(record).items():
            try:
                twin.value(record, sentence, spans)
            except TwinError as error:
                return f"`{name}` repeats the mentions and must change with them, but {error}"
        return None

    def _twins_in(self, record: Json) -> dict[str, Twin]:
        return {name: twin for name, twin in self._twins.items() if self._items(record, name) is not None}

    def _relabelled(self, record: Json, sentence: Sentence, spans: Spans) -> Json:
        tags: list[Json] = self.notation.write(spans, len(sentence.tokens))
        if labels := self.fields.labels:
            as_written = str if self.fields.quotes_numbers else int
            tags = [as_written(labels.numbers[tag]) for tag in tags]
        twins = {name: twin.value(record, sentence, spans) for name, twin in self._twins_in(record).items()}
        return record | {self.fields.tags: tags} | twins

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        changed = {
            self.keys[place]: self._relabelled(self.records.value_at(self.keys[place]), self.sentences[place], spans)
            for place, spans in changes.items()
        }
        added = new_records(appended, self.records.value_at(self.keys[-1]), len(self.keys), self._new_record)
        return self.records.rewrite(changed, added)

    def _new_record(self, sentence: Sentence) -> Json:
        blank = sentence._replace(spans=())
        record: Json = {self.fields.tokens: list(sentence.tokens)}
        record |= {name: [] for name in (self.fields.tags, *self._twins)}
        if objection := self._objection(record, blank, sentence.spans):
            raise self.cannot_append(objection)
        return self._relabelled(record, blank, sentence.spans)


def read(records: Container, sample: Sequence[Json]) -> Layout | None:
    source = records.source
    if not (fields := find_fields(records, sample)):
        return None
    tagged, origins = Tagged(), []
    words, names = Words(_token), Words(_tag)
    numbers = fields.labels.names.items() if fields.labels else ()
    by_number: dict[Json, str] = {str(number) if fields.quotes_numbers else number: tag for number, tag in numbers}
    look_up = (by_number or names).__getitem__
    document_field = next((name for name in _DOCUMENT_FIELDS if isinstance(sample[0], dict) and name in sample[0]), "")
    document, document_name = -1, object()
    lists: set[str] = set()
    for record in records:
        tokens, cells = _lists_of(source, record, fields)
        if not tokens:
            continue
        if (name := record.value.get(document_field, record.group)) != document_name:
            document, document_name = document + 1, name
        try:
            tagged.add(tuple(map(words.__getitem__, tokens)), list(map(look_up, cells)), (record.line,), document)
        except KeyError as error:
            raise source.error(fields.labels.unknown(error.args[0]) if fields.labels else "", record.line) from None
        except TypeError:
            problem = f"`{fields.tokens}` or `{fields.tags}` holds a value of the wrong kind, such as null or a list."
            raise source.error(f"{problem} Give each token one string and one tag.", record.line) from None
        origins.append(_Origin(record.key, record.id, bool(cells)))
        lists.update(name for name, held in record.value.items() if isinstance(held, list))
    return TokenLayout(records, fields, tagged, origins, lists, joined_fields(sample, fields.tokens))


def _token(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise TypeError
    return str(value)


def _tag(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TypeError
    return value.strip()


def _lists_of(source: Input, record: Record, fields: Fields) -> tuple[list[Json], list[Json]]:
    """A record's tokens and tags. One that nobody has annotated has no tags."""
    value = record.value if isinstance(record.value, dict) else {}
    tokens, tags = value.get(fields.tokens), value.get(fields.tags)
    if not isinstance(tokens, list) or not isinstance(tags, list | None):
        problem = f"a record lacks the list `{fields.tags if isinstance(tokens, list) else fields.tokens}`."
        raise source.error(f"{problem} Add it, or remove the record.", record.line)
    if not tags or (tags[0] == _HIDDEN_TAG and tags.count(_HIDDEN_TAG) == len(tags)):
        return tokens, []
    if len(tokens) != len(tags):
        problem = f"the record that starts {quoted(tokens[:5])} has {len(tokens)} tokens and {len(tags)} tags."
        raise source.error(f"{problem} Give each token one tag.", record.line)
    return tokens, tags
