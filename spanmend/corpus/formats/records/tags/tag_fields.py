"""Which of a record's lists are its tokens and its entity tags, judged from their names and a sample of records."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.containers.container import Container
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.spans import Shape
from spanmend.corpus.formats.rows.column_roles import Content, content_of, may_be_token_tags
from spanmend.corpus.formats.rows.headers import SETTLED, says_predicted
from spanmend.corpus.formats.tagging import OUTSIDE

TOKEN_FIELDS = ("tokens", "words", "token", "word", "sentence", "text", "chars", "str_words")
TAG_FIELDS = ("ner_tags", "ner", "ner_labels", "tags", "labels", "label", "tag", "ner_ids", "named_entities")
NUMERIC = (Content.NUMBERS, Content.ZEROS)
_FEW_TAGS = 20


class Naming(IntEnum):
    """What a field's name says that it holds, from the most to the least likely to be the corpus."""

    GOLD = 0
    ENTITIES = 1
    TAGS = 2
    UNKNOWN = 3
    OTHER_LAYER = 4
    PREDICTION = 5


# The first that has a word of the name decides, so that `pred_ner_tags` is a prediction.
_NAME_WORDS = {
    Naming.PREDICTION: re.compile(r"pred(s|ict\w*)?|silver|guess\w*|model|auto|sys(tem)?|hyp\w*|weak|noisy"),
    Naming.OTHER_LAYER: re.compile(r"[ux]?pos(tags?)?|chunks?|srl|dep(s|rels?)?|lemmas?|predicates?|senses?|langs?"),
    Naming.GOLD: re.compile(rf"gold|true|truth|{SETTLED}"),
    Naming.ENTITIES: re.compile(r"ner?|ner(tag|label|id)s?|entit\w*|ents?"),
    Naming.TAGS: re.compile(r"(tag|label)\w*|bio(es)?|iob(2|es)?|bil[uo]+"),
}


class Fields(NamedTuple):
    tokens: str
    tags: str
    labels: Labels | None
    """The tags' names, if they are integers."""
    quotes_numbers: bool
    other_tags: tuple[str, ...]
    """The other fields that could be read as the tags."""
    has_token_tags: bool
    """Whether `tags` has a label for each token, and no mentions."""


class _Candidate(NamedTuple):
    """A field that has a value for each token."""

    name: str
    values: list[Json]
    are_numbers: bool
    content: Content
    """Of the tags' names, where the file has them."""
    repeats_tokens: bool = False

    @property
    def naming(self) -> Naming:
        return naming_of(self.name)

    @property
    def holds_tags(self) -> bool:
        if self.content >= Content.NO_MENTIONS:
            return True
        if not is_named_like_tags(self.name):
            return False
        if self.content in (*NUMERIC, Content.SPARSE_NAMES):
            return True
        return len(self.values) <= _FEW_TAGS or any(value in OUTSIDE[:3] for value in self.values)

    @property
    def rank(self) -> tuple[Naming, bool, int]:
        name = self.name.casefold()
        return self.naming, self.content < Content.NO_MENTIONS, (*TAG_FIELDS, name).index(name)


def naming_of(name: str) -> Naming:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+2?|[A-Z]+2?(?![a-z])", name)]
    return next((naming for naming, word in _NAME_WORDS.items() if any(map(word.fullmatch, words))), Naming.UNKNOWN)


def is_named_like_tags(name: str) -> bool:
    return naming_of(name) <= Naming.TAGS


def token_field(record: Json) -> str | None:
    if not isinstance(record, dict):
        return None
    lists = {name.casefold(): name for name, held in record.items() if isinstance(held, list)}
    named = (lists[name] for name in TOKEN_FIELDS if name in lists)
    return next((name for name in named if not any(isinstance(item, dict | list) for item in record[name][:1])), None)


def find_fields(records: Container, sample: Sequence[Json]) -> Fields | None:
    """None for records whose mentions are not in a list of tags."""
    source, tokens = records.source, next(filter(None, map(token_field, sample)), None)
    sample = [record for record in sample if isinstance(record, dict)]
    if tokens is None or "annotation_id" in sample[0]:  # in Label Studio's exports, tags are only what was imported
        return None
    candidates = sorted(_candidates(records, sample, tokens), key=lambda candidate: candidate.rank)
    with_tags = [candidate for candidate in candidates if candidate.holds_tags]
    with_spans = {name for record in sample for name, held in record.items() if _is_list_of_spans(held)}
    if wanted := source.options.column:
        if wanted in with_spans or not candidates:
            return None
        chosen = _named(records, wanted, list(sample[0]), candidates)
    elif not with_tags or (with_spans and with_tags[0].naming >= Naming.OTHER_LAYER):
        return None
    else:
        chosen = _spelled_twin(records, with_tags) or with_tags[0]
        _refuse_prediction(source, chosen.name)
    labels = None
    if chosen.are_numbers:
        labels = (None if source.options.labels else records.labels(chosen.name)) or Labels.given(source)
    others = tuple(candidate.name for candidate in with_tags if candidate is not chosen)
    quotes_numbers = chosen.are_numbers and isinstance(chosen.values[0], str)
    return Fields(tokens, chosen.name, labels, quotes_numbers, others, _are_token_tags(source, chosen, labels))


def _are_token_tags(source: Input, field: _Candidate, labels: Labels | None = None) -> bool:
    if not source.options.column or field.repeats_tokens or (field.holds_tags and is_named_like_tags(field.name)):
        return False
    names = {str(number): name for number, name in labels.names.items()} if labels else {}
    tags = [names.get(value, value) for value in map(str, field.values)]
    return may_be_token_tags(source, field.name, tags, content_of(tags) if labels else field.content)


def _refuse_prediction(source: Input, name: str) -> None:
    is_allowed = source.options.with_unannotated or source.guesses.as_before_documents
    if says_predicted(name) and not is_allowed:
        problem = f"its tags are in the field {name!r}, and a prediction is no annotation."
        raise source.error(f"{problem} To read them all the same, give --column {name}.")


def _is_list_of_spans(held: Json) -> bool:
    return isinstance(held, list) and bool(held) and Shape.of(held[0]) is not None


def _candidates(records: Container, sample: Sequence[Json], tokens: str) -> list[_Candidate]:
    values: dict[str, list[Json]] = {}
    balance: Counter[str] = Counter()
    for record in sample:
        for name, held in record.items() if isinstance(record.get(tokens), list) else ():
            if isinstance(held, list) and held and name != tokens:
                values.setdefault(name, []).extend(item for item in held if type(item) in (str, int))
                balance[name] += 1 if len(held) == len(record[tokens]) else -1
    # A field with a usual name counts whatever its length, so that a wrong length is reported.
    fitting = [name for name, held in values.items() if held and (balance[name] >= 0 or name.casefold() in TAG_FIELDS)]
    copies = [name for name in fitting if all(record.get(name) == record.get(tokens) for record in sample)]
    return [_candidate(records, name, values[name])._replace(repeats_tokens=name in copies) for name in fitting]


def _candidate(records: Container, name: str, values: list[Json]) -> _Candidate:
    written = list(map(str, values))
    content = content_of(written)
    are_numbers = isinstance(values[0], int) or content == Content.NUMBERS
    if content == Content.ZEROS and (records.source.options.labels or records.labels(name)):
        are_numbers = True
    if are_numbers and (stored := records.labels(name)):
        content = content_of([stored.names.get(value, str(value)) for value in values])
    return _Candidate(name, values, are_numbers, content)


def _named(records: Container, wanted: str, order: Sequence[str], candidates: Sequence[_Candidate]) -> _Candidate:
    """The field that --column gives by its name, or by its number from 1."""
    source = records.source
    by_name = {candidate.name: candidate for candidate in candidates}
    by_number = {str(at): by_name[name] for at, name in enumerate(order, 1) if name in by_name}
    chosen = (by_number | {name.casefold(): one for name, one in by_name.items()} | by_name).get(wanted)
    choices = ", ".join(one.name for one in candidates if one.holds_tags and one is not chosen)
    remedy = f"Choose from {choices}." if choices else "Name a field with tags such as O and B-PER."
    if chosen is None:
        raise source.error(f"it has no field {wanted!r} with a tag for each token. {remedy}")
    are_bare_types = (source.options.scheme or "").upper() == "IO"
    may_hold_tags = chosen.holds_tags or chosen.content in (*NUMERIC, Content.CHUNKS, Content.SPARSE_NAMES)
    if not may_hold_tags and not are_bare_types and not _are_token_tags(source, chosen):
        raise source.error(f"the field {wanted!r} holds no entity tags, but {quoted(chosen.values[:5])}. {remedy}")
    return chosen


def _spelled_twin(records: Container, with_tags: Sequence[_Candidate]) -> _Candidate | None:
    """Integers need no label list where another field spells out the same tags."""
    best, *others = with_tags
    if not best.are_numbers or records.source.options.labels or records.labels(best.name):
        return None
    for other in others:
        if not other.are_numbers and other.naming < Naming.OTHER_LAYER and len(other.values) == len(best.values):
            pairs = set(zip(other.values, best.values, strict=True))
            if len(pairs) == len(set(other.values)) == len(set(best.values)):
                return other
    return None
