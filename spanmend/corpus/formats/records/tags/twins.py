"""Fields that repeat a record's mentions beside its tags. An edit keeps each of them in step, or is refused.

A field is a twin only if it agrees with the tags in every record. One that differs anywhere is someone else's opinion.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.containers.container import Container
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.tags.mention_lists import Seen, TwinError, mention_list
from spanmend.corpus.formats.records.tags.tag_fields import TAG_FIELDS, Naming, is_named_like_tags, naming_of
from spanmend.corpus.formats.tagging import UNTYPED, Notation, Tagging, is_tag, read_tags
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.schemes import SCHEMES
from spanmend.errors import SpanmendError

_SEPARATORS = (", ", " ", ",", "\t", "|", ";")
_MOST_TELLING = Tagging(SCHEMES["BIOES"])
"""A token's tag in any scheme but IOB1 follows from its tag in this one."""


class Twin(Protocol):
    def value(self, record: Json, sentence: Sentence, spans: Spans) -> Json:
        """What the field holds once the sentence has these spans. Raises TwinError if it cannot hold them."""


class TagList(NamedTuple):
    """A value for each token: its tag, or what the file writes for that."""

    notation: Notation
    values: dict[str, Json] | None = None

    def value(self, record: Json, sentence: Sentence, spans: Spans) -> list[Json]:
        if isinstance(self.notation, Tagging) and "{type}" not in self.notation.template:
            spans = tuple(span._replace(type=UNTYPED) for span in spans)
        if objection := self.notation.cannot_hold(spans):
            raise TwinError(objection)
        tags = self.notation.write(spans, len(sentence.tokens))
        if self.values is None:
            return tags
        if missing := next((tag for tag in tags if tag not in self.values), None):
            are_numbers = all(str(value).isdecimal() for value in self.values.values())
            lack = "no number; give a label list that has it with --labels" if are_numbers else "no known spelling"
            raise TwinError(f"the tag {missing!r} has {lack}")
        return [self.values[tag] for tag in tags]


class JoinedTags(NamedTuple):
    """The same in one string."""

    tags: TagList
    separator: str

    def value(self, record: Json, sentence: Sentence, spans: Spans) -> str:
        values = list(map(str, self.tags.value(record, sentence, spans)))
        if unfit := next((value for value in values if self.separator in value), None):
            raise TwinError(f"{unfit!r} has {self.separator!r} in it, which separates the tags there")
        return self.separator.join(values)


def joined_fields(sample: Sequence[Json], tokens: str) -> dict[str, str]:
    """The fields whose string may be a tag for each token, each with what stands between the tags."""
    separators: dict[str, str] = {}
    for record in sample:
        words = record.get(tokens) if isinstance(record, dict) else None
        if not isinstance(words, list) or len(words) < 2:
            continue
        for name, held in record.items():
            if isinstance(held, str) and name not in separators and may_be_twin(name):
                separator = next((one for one in _SEPARATORS if held.count(one) == len(words) - 1), None)
                if separator and (is_named_like_tags(name) or all(map(is_tag, held.split(separator)))):
                    separators[name] = separator
    return separators


def joined_twin_of(
    records: Container, name: str, seen: Sequence[Seen], notation: Notation, separator: str
) -> JoinedTags | None:
    twin = twin_of(records, name, seen, notation) if all(map(_has_value_for_each_token, seen)) else None
    return JoinedTags(twin, separator) if isinstance(twin, TagList) else None


def may_be_twin(name: str) -> bool:
    return naming_of(name) < Naming.OTHER_LAYER


def twin_of(records: Container, name: str, seen: Sequence[Seen], notation: Notation) -> Twin | None:
    """How a field repeats the mentions, if it does. `seen` has the records that have the field."""
    has_mentions = any(one.sentence.spans for one in seen)
    if not has_mentions and name.casefold() not in (*TAG_FIELDS, "spans"):
        return None
    per_token = [one for one in seen if one.items]
    may_be_tags = per_token and all(map(_has_value_for_each_token, per_token))
    as_tags = _tag_list(records, name, per_token, notation) if may_be_tags else None
    return as_tags or mention_list(name, seen)


def _has_value_for_each_token(seen: Seen) -> bool:
    return len(seen.items) == len(seen.sentence.tokens) and set(map(type, seen.items)) <= {str, int}


def _tag_list(records: Container, name: str, seen: Sequence[Seen], notation: Notation) -> TagList | None:
    values = {value for one in seen for value in one.items}
    are_numbers = all(str(value).isdecimal() for value in values)
    if not are_numbers:
        if own := _notation_of([list(map(str, one.items)) for one in seen], seen, notation):
            return TagList(own)
        may_be_tags = is_named_like_tags(name) or all(is_tag(str(value)) for value in values)
        return _by_table(seen, notation) if may_be_tags else None
    as_written = type(next(iter(values)))
    for labels in _label_lists(records, name):
        names = {as_written(number): tag for number, tag in labels.names.items()}
        if values <= names.keys():
            tags = [[names[value] for value in one.items] for one in seen]
            if own := _notation_of(tags, seen, notation):
                return TagList(own, {tag: as_written(number) for tag, number in labels.numbers.items()})
    return _by_table(seen, notation) if is_named_like_tags(name) else None


def _label_lists(records: Container, name: str) -> list[Labels]:
    found = [stored] if (stored := records.labels(name)) else []
    with suppress(SpanmendError):
        found.append(Labels.given(records.source))
    return found


def _notation_of(tags: Sequence[list[str]], seen: Sequence[Seen], usual: Notation) -> Notation | None:
    """The scheme and spelling in which these tags say just what the sentences' own say."""
    reading = read_tags(tags, None, usual if isinstance(usual, Tagging) else Tagging())
    for one, own_tags, spans in zip(seen, tags, reading.spans, strict=True):
        # IO runs adjacent mentions together, and is a twin nonetheless.
        if spans != one.sentence.spans and reading.notation.write(one.sentence.spans, len(own_tags)) != own_tags:
            return None
    return reading.notation


def _by_table(seen: Sequence[Seen], usual: Notation) -> TagList | None:
    """Values that follow from the tags, such as numbers with no label list. Only those that occur are known."""
    well_formed = [one for one in seen if not one.sentence.malformed]
    for notation in (usual, _MOST_TELLING):
        pairs: set[tuple[str, Json]] = set()
        for sentence, items, _ in well_formed:
            pairs.update(zip(notation.write(sentence.spans, len(items)), items, strict=True))
        table, [outside] = dict(pairs), notation.write((), 1)
        marks_mentions = all(value != table.get(outside) for tag, value in pairs if tag != outside)
        if pairs and len(table) == len(pairs) and marks_mentions:
            return TagList(notation, table)
    return None
