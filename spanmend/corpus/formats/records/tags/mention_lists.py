"""A list with an item for each mention, beside the tags: spans, entities, or WikiANN's "PER: Ada King".

What each part of an item holds is learnt by comparing all the items with the mentions that the tags give.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.records.paths import Json, Path, get, put
from spanmend.corpus.formats.records.spans import Shape
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.text.display import join_tokens

_TEXT_FIELDS = ("text", "sentence", "content")
_END_NAME = re.compile(r"(?i).*(end|stop|last).*|1|to")
_TOKEN_NAME = re.compile(r"(?i).*(tok|word).*")


class TwinError(Exception):
    """Why a field that repeats the mentions could not be kept in step."""


class Seen(NamedTuple):
    """A sentence, the list that its record has in one field, and the record's own text if it has one."""

    sentence: Sentence
    items: list[Json]
    text: str | None


class Facts(NamedTuple):
    """All that an item may say about its mention. Where the examples fit several, the earlier is taken."""

    type: str
    first_token: int
    end_token: int
    last_token: int
    first_character: int | None
    end_character: int | None
    last_character: int | None
    text: str | None
    joined_words: str
    words: list[str]
    token_numbers: list[int]
    type_and_words: str


class MentionList(NamedTuple):
    name: str
    example: Json
    parts: dict[Path, str]
    """The name of the fact that each known part of an item holds."""
    unknown: tuple[Path, ...] = ()
    """The parts that vary and do not follow from the mention, such as ids and links."""

    def value(self, record: Json, sentence: Sentence, spans: Spans) -> list[Json]:
        old_items = record.get(self.name) or []
        old = dict(zip(sentence.spans, _in_order(old_items), strict=False))
        if spans == tuple(old):
            return old_items
        if record.get("relations") and [span[:2] for span in spans] != [span[:2] for span in old]:
            raise TwinError("relations may depend on its items")
        facts = _facts(sentence._replace(spans=spans), text_in(record))
        items = [
            old[span] if span in old else self._item(span, own, old) for span, own in zip(spans, facts, strict=True)
        ]
        if len(items) != len(old_items):
            return items
        # Relations may count places in the list, so each item stands where the one that it replaces stood.
        return [item for _, item in sorted(zip(_order(old_items), items, strict=True), key=lambda pair: pair[0])]

    def _item(self, span: Span, facts: Facts, old: dict[Span, Json]) -> Json:
        retyped = next((item for was, item in old.items() if was[:2] == span[:2]), None)
        shape = Shape.of(self.example)
        for path in self.unknown:
            if retyped is None or (shape and path == shape.type):
                raise TwinError(f"the `{path[-1]}` of a changed mention is not known")
        item = self.example if retyped is None else retyped
        for path, fact in self.parts.items():
            if (value := getattr(facts, fact)) is None:
                raise TwinError("the tokens are not found in the record's text")
            item = put(item, path, value)
        return item


def text_in(record: Json) -> str | None:
    return next((record[name] for name in _TEXT_FIELDS if isinstance(record.get(name), str)), None)


def mention_list(name: str, seen: Sequence[Seen]) -> MentionList | None:
    if not seen or any(len(one.items) != len(one.sentence.spans) for one in seen):
        return None
    items = [item for one in seen for item in _in_order(one.items)]
    if not items:
        return MentionList(name, "", {(): "type_and_words"}) if name == "spans" else None
    facts = [own for one in seen if one.items for own in _facts(one.sentence, one.text)]
    fitting: dict[Path, list[str]] = {}
    unknown, shape = [], Shape.of(items[0])
    for path in _paths(items[0], facts[0]):
        values = [get(item, path) for item in items]
        fitting[path] = [fact for at, fact in enumerate(Facts._fields) if _agree(values, facts, at)]
        is_type = shape and path == shape.type
        if not fitting[path] and shape and path in (shape.start, shape.end) and not _quotes(items, facts, shape):
            return None
        if not fitting[path] and is_type and isinstance(values[0], str):
            return None
        is_shared = len(values) > 1 and values.count(values[0]) == len(values) and not (shape and path in shape)
        if not fitting[path] and not is_shared:
            unknown.append(path)
    counts_characters = any(found and all("character" in fact for fact in found) for found in fitting.values())
    parts = {path: _likeliest(path, found, counts_characters) for path, found in fitting.items() if found}
    return MentionList(name, items[0], parts, tuple(unknown)) if parts else None


def _agree(values: Sequence[Json], facts: Sequence[Facts], at: int) -> bool:
    return all(value == own[at] and type(value) is type(own[at]) for value, own in zip(values, facts, strict=True))


def _quotes(items: Sequence[Json], facts: Sequence[Facts], shape: Shape) -> bool:
    """Whether the spans quote the mentions, so that they are the same ones however their offsets count."""
    if not shape.quote:
        return False
    return all(get(item, shape.quote) in (own.text, own.joined_words) for item, own in zip(items, facts, strict=True))


def _likeliest(path: Path, fitting: Sequence[str], counts_characters: bool) -> str:
    """A mention of one token starts at its last token, and the first token is at the first character."""
    name = str(path[-1]) if path else ""
    is_end = bool(_END_NAME.fullmatch(name))
    in_characters = counts_characters and not _TOKEN_NAME.fullmatch(name)
    return min(fitting, key=lambda fact: (fact.startswith("first") == is_end, ("character" in fact) != in_characters))


def _paths(item: Json, facts: Facts, prefix: Path = ()) -> Iterator[Path]:
    is_pair = bool(prefix) and prefix[-1] in ("span", "offset", "offsets")
    if isinstance(item, dict):
        for name, value in item.items():
            yield from _paths(value, facts, (*prefix, name))
    elif isinstance(item, list) and item != facts.words and (item != facts.token_numbers or is_pair):
        for at, value in enumerate(item):
            yield from _paths(value, facts, (*prefix, at))
    else:
        yield prefix


def _order(items: list[Json]) -> list[int]:
    """The items' places, from the first mention's to the last one's."""
    starts = [get(item, shape.start) for item in items if (shape := Shape.of(item))]
    places = list(range(len(items)))
    return sorted(places, key=starts.__getitem__) if len(starts) == len(items) else places


def _in_order(items: list[Json]) -> list[Json]:
    return [items[place] for place in _order(items)]


def _facts(sentence: Sentence, text: str | None) -> list[Facts]:
    text = join_tokens(sentence.tokens).string if text is None else text
    offsets = _offsets(sentence.tokens, text)
    facts = []
    for span in sentence.spans:
        words = list(sentence.words(span))
        start, end = (offsets[span.start][0], offsets[span.end - 1][1]) if offsets else (None, None)
        facts.append(
            Facts(
                type=span.type,
                first_token=span.start,
                end_token=span.end,
                last_token=span.end - 1,
                first_character=start,
                end_character=end,
                last_character=end and end - 1,
                text=text[start:end] if offsets else None,
                joined_words=" ".join(words),
                words=words,
                token_numbers=list(range(span.start, span.end)),
                type_and_words=f"{span.type}: {' '.join(words)}",
            )
        )
    return facts


def _offsets(tokens: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    offsets, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0 or text[end:start].strip():
            return None
        end = start + len(token)
        offsets.append((start, end))
    return offsets
