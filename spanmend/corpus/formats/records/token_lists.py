"""Hugging Face JSON and JSONL: each record has a list of tokens and a list of tags, as names or as integers."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.input import Habits, Input, quoted
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.records.container import Container, Record, new_records
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.rows.column_roles import Content, content_of
from spanmend.corpus.formats.tagged import Tagged, Words
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.tagging import Tagging

_TOKEN_FIELDS = ("tokens", "words", "token", "word", "sentence", "text", "chars", "str_words")
_TAG_FIELDS = ("ner_tags", "ner", "ner_labels", "tags", "labels", "label", "tag", "ner_ids", "named_entities")
_DOCUMENT_FIELDS = ("document_id", "doc_id", "document")
_NUMBERED_TAGS = re.compile(r"(?i)(ner|tag|label|entit).*")


class Fields(NamedTuple):
    tokens: str
    tags: str
    labels: Labels | None
    """The tags' names, if they are integers."""
    quotes_numbers: bool


class TokenLayout(Layout):
    def __init__(self, records: Container, fields: Fields, tagged: Tagged, keys: list[int]) -> None:
        reading = tagged.read(records.source)
        facts = {"format": f"Hugging Face {records.name}", "scheme": reading.notation.name}
        facts |= {"token_field": fields.tokens, "tag_field": fields.tags}
        super().__init__(records.source, tagged.sentences(reading), {**facts, **records.facts()})
        self.records, self.keys = records, keys
        self.fields, self.notation = fields, reading.notation
        if isinstance(reading.notation, Tagging):
            self.habits = Habits(reading.notation, fields.tags, any(reading.spans))
        self.numbered: dict[str, Labels] = {fields.tags: fields.labels} if fields.labels else {}
        """Every field that holds the tags as integers. One that repeats the named tags is kept in step."""

    def objection(self, sentence: int, spans: Spans) -> str | None:
        return self._objection(spans, len(self.sentences[sentence].tokens))

    def _objection(self, spans: Spans, length: int) -> str | None:
        tags = self.notation.write(spans, length)
        objections = (labels.cannot_hold(tags) for labels in self.numbered.values())
        return self.notation.cannot_hold(spans) or next(filter(None, objections), None)

    def _tag_fields(self, spans: Spans, length: int) -> dict[str, Json]:
        tags = self.notation.write(spans, length)
        numbered = {name: [labels.numbers[tag] for tag in tags] for name, labels in self.numbered.items()}
        quoted_numbers = (
            {self.fields.tags: list(map(str, numbered[self.fields.tags]))} if self.fields.quotes_numbers else {}
        )
        return {self.fields.tags: tags} | numbered | quoted_numbers

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        changed = {self.keys[place]: self._relabelled(place, spans) for place, spans in changes.items()}
        added = new_records(appended, self.records.value_at(self.keys[-1]), len(self.keys), self._new_record)
        return self.records.rewrite(changed, added)

    def _relabelled(self, place: int, spans: Spans) -> Json:
        record, sentence = self.records.value_at(self.keys[place]), self.sentences[place]
        new = self._tag_fields(spans, len(sentence.tokens))
        if record.get("spans") == _listed(sentence):
            new["spans"] = _listed(sentence._replace(spans=spans))
        return record | {name: value for name, value in new.items() if name in record}

    def _new_record(self, sentence: Sentence) -> Json:
        if objection := self._objection(sentence.spans, len(sentence.tokens)):
            raise self.cannot_append(objection)
        return {self.fields.tokens: list(sentence.tokens)} | self._tag_fields(sentence.spans, len(sentence.tokens))


def _listed(sentence: Sentence) -> list[str]:
    """The mentions as WikiANN repeats them beside its tags."""
    return [f"{span.type}: {' '.join(sentence.words(span))}" for span in sentence.spans]


def token_field(record: Json) -> str | None:
    lists = [name for name in _TOKEN_FIELDS if isinstance(record.get(name), list)] if isinstance(record, dict) else []
    return next((name for name in lists if not any(isinstance(item, dict | list) for item in record[name][:1])), None)


def read(records: Container, sample: Sequence[Json]) -> Layout | None:
    source = records.source
    if not (fields := _find_fields(source, sample)):
        return None
    tagged, keys = Tagged(), []
    words, names = Words(_token), Words(_tag)
    numbers = fields.labels.names.items() if fields.labels else ()
    by_number: dict[Json, str] = {str(number) if fields.quotes_numbers else number: tag for number, tag in numbers}
    look_up = (by_number or names).__getitem__
    twins: dict[str, set[tuple[str, int]]] = {name: set() for name in _integer_fields(sample, fields)}
    document_field = next((name for name in _DOCUMENT_FIELDS if name in sample[0]), "")
    document, document_name = -1, object()
    for record in records:
        tokens, cells = _lists_of(source, record, fields)
        if not tokens:
            continue
        if (name := record.value.get(document_field, record.group)) != document_name:
            document, document_name = document + 1, name
        try:
            tags = list(map(look_up, cells))
            tagged.add(tuple(map(words.__getitem__, tokens)), tags, (record.line,), document)
            for name, pairs in twins.items():
                pairs.update(zip(tags, record.value.get(name) or (), strict=False))
        except KeyError as error:
            raise source.error(fields.labels.unknown(error.args[0]) if fields.labels else "", record.line) from None
        except TypeError:
            problem = f"`{fields.tokens}` or `{fields.tags}` holds a value of the wrong kind, such as null or a list."
            raise source.error(f"{problem} Give each token one string and one tag.", record.line) from None
        keys.append(record.key)
    layout = TokenLayout(records, fields, tagged, keys)
    for name, pairs in twins.items():
        if len(pairs) == len(dict(pairs)) == len({number for _, number in pairs}):
            given = Labels.given(source).names if source.options.labels else {}
            layout.numbered[name] = Labels(given | {number: tag for tag, number in pairs})
    return layout


def _token(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise TypeError
    return str(value)


def _tag(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TypeError
    return value.strip()


def _lists_of(source: Input, record: Record, fields: Fields) -> tuple[list[Json], list[Json]]:
    tokens, tags = (record.value.get(name) if isinstance(record.value, dict) else None for name in fields[:2])
    if not isinstance(tokens, list) or not isinstance(tags, list):
        problem = f"a record lacks the list `{fields.tags if isinstance(tokens, list) else fields.tokens}`."
        raise source.error(f"{problem} Add it, or remove the record.", record.line)
    if len(tokens) != len(tags):
        problem = f"the record that starts {quoted(tokens[:5])} has {len(tokens)} tokens and {len(tags)} tags."
        raise source.error(f"{problem} Give each token one tag.", record.line)
    return tokens, tags


def _beside_tokens(sample: Sequence[Json], tokens: str) -> dict[str, list[Json]]:
    """For each field that has a value for every token: all its values in the sample."""
    values: dict[str, list[Json]] = {}
    for record in sample:
        if isinstance(record, dict) and isinstance(record.get(tokens), list):
            for name, held in record.items():
                fits = isinstance(held, list) and (name in _TAG_FIELDS or len(held) == len(record[tokens]))
                if fits and name != tokens:
                    values.setdefault(name, []).extend(item for item in held if type(item) in (str, int))
    return {name: held for name, held in values.items() if held}


def _find_fields(source: Input, sample: Sequence[Json]) -> Fields | None:
    if (tokens := token_field(sample[0])) is None:
        return None
    values = _beside_tokens(sample, tokens)
    names = sorted(values, key=lambda name: (*_TAG_FIELDS, name).index(name))
    if wanted := source.options.column:
        if wanted not in values and values:
            raise source.error(f"it has no field {wanted!r} with a tag for each token. Choose from {', '.join(names)}.")
        choices = [wanted] if values else []
    else:
        spelled = [name for name in names if isinstance(values[name][0], str)]
        choices = [name for name in spelled if content_of(list(map(str, values[name]))) >= Content.NO_MENTIONS]
        choices += [name for name in names if name in _TAG_FIELDS or _NUMBERED_TAGS.fullmatch(name)]
    if not choices:
        return None
    held = values[choices[0]]
    is_quoted = isinstance(held[0], str)
    are_numbers = not is_quoted or content_of(list(map(str, held))) == Content.NUMBERS
    return Fields(tokens, choices[0], Labels.given(source) if are_numbers else None, are_numbers and is_quoted)


def _integer_fields(sample: Sequence[Json], fields: Fields) -> list[str]:
    values = _beside_tokens(sample, fields.tokens)
    integers = [name for name, held in values.items() if isinstance(held[0], int) and name != fields.tags]
    return [name for name in integers if _NUMBERED_TAGS.fullmatch(name)]
