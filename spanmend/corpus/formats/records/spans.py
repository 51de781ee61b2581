"""How one span is spelled in a record, and a record's list of them."""

from typing import NamedTuple

from spanmend.corpus.formats.records.paths import Json, Path, get, items_at, put

_OFFSET_FIELDS = (
    *(("start", "end"), ("start_offset", "end_offset"), ("begin", "end")),
    *(("start_char", "end_char"), ("start_idx", "end_idx"), ("start_pos", "end_pos")),
)
_NUMBERS = (int, float)  # pandas writes 3.0 in a column that has gaps
_PAIR_FIELDS = ("span", "offset", "offsets", "position", "pos")
_TYPE_FIELDS = ("label", "labels", "type", "tag", "entity_type", "entity_group", "category", "class", "entity")
_QUOTE_FIELDS = ("text", "word", "mention")
_NAME_FIELDS = ("name", "value", "entity")
"""These may quote the text, or give the entity's usual name."""


class Shape(NamedTuple):
    """Where one span keeps its parts."""

    start: Path
    end: Path
    type: Path
    quote: Path | None = None

    @classmethod
    def of(cls, item: Json) -> Shape | None:
        """None for anything that is not a typed span."""
        if isinstance(item, list):
            is_triple = len(item) > 2 and type(item[0]) is type(item[1]) is int and type(item[2]) in (str, int)
            return _TRIPLE if is_triple else None
        if not isinstance(item, dict):
            return None
        inside: Path = ("value",) if item.get("type") == "labels" and isinstance(item.get("value"), dict) else ()
        fields = item["value"] if inside else item
        # A file spells thousands of spans alike, and the names and kinds of their fields tell how.
        signature = (inside, *fields, *map(_kind_of, fields.values()))
        if signature not in _KNOWN_SHAPES:
            if len(_KNOWN_SHAPES) > _MOST_KNOWN_SHAPES:
                _KNOWN_SHAPES.clear()
            _KNOWN_SHAPES[signature] = cls._of_fields(fields, inside)
        return _KNOWN_SHAPES[signature]

    @classmethod
    def _of_fields(cls, fields: Json, inside: Path) -> Shape | None:
        offsets, kind = _offsets_in(fields), _type_in(fields)
        if not offsets or not kind:
            return None
        quotes = (name for name in (*_QUOTE_FIELDS, *_NAME_FIELDS) if isinstance(fields.get(name), str))
        quote = next(((*inside, name) for name in quotes if name != kind[0]), None)
        return cls(inside + offsets[0], inside + offsets[1], inside + kind, quote)

    def quote_in(self, item: Json, text: str) -> str | None:
        if self.quote is None:
            return None
        quote: str = get(item, self.quote)
        return quote if self.quote[-1] in _QUOTE_FIELDS or quote in text else None


_TRIPLE = Shape((0,), (1,), (2,))
_KNOWN_SHAPES: dict[tuple[object, ...], Shape | None] = {}
_MOST_KNOWN_SHAPES = 1_000


def _kind_of(value: Json) -> object:
    return tuple(map(type, value[:3])) if type(value) is list else type(value)


def _offsets_in(fields: Json) -> tuple[Path, Path] | None:
    for start, end in _OFFSET_FIELDS:
        if type(fields.get(start)) in _NUMBERS and type(fields.get(end)) in _NUMBERS:
            return (start,), (end,)
    for name in _PAIR_FIELDS:
        if isinstance(pair := fields.get(name), list) and list(map(type, pair)) == [int, int]:
            return (name, 0), (name, 1)
    return None


def _type_in(fields: Json) -> Path | None:
    for name in _TYPE_FIELDS:
        held = fields.get(name)
        if type(held) in (str, int):
            return (name,)
        if isinstance(held, list) and held and type(held[0]) in (str, int):
            return name, 0
    return None


def is_grouped(value: Json) -> bool:
    """Whether spans are held as CLUENER holds them: `{type: {text: [[start, end], ...]}}`, with the end included."""
    return isinstance(value, dict) and all(
        isinstance(by_text, dict) and all(isinstance(pairs, list) for pairs in by_text.values())
        for by_text in value.values()
    )


def spans_at(record: Json, path: Path | None) -> list[Json]:
    """The items of a list of spans. Grouped spans come as such a list too."""
    groups: Json = get(record, path) if path else None
    if not is_grouped(groups):
        return items_at(record, path)
    return [
        {"type": kind, "text": quote, "span": pair}
        for kind, by_text in groups.items()
        for quote, pairs in by_text.items()
        for pair in pairs
    ]


def with_spans(record: Json, path: Path, items: list[Json], *, grouped: bool) -> Json:
    """The inverse of `spans_at`."""
    if not grouped:
        return put(record, path, items)
    groups: dict[str, dict[str, list[Json]]] = {}
    for item in items:
        groups.setdefault(item["type"], {}).setdefault(item["text"], []).append(item["span"])
    return put(record, path, groups)
