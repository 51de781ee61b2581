"""A record's list of spans after an edit, with everything that refers to those spans kept in step."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple
from zlib import crc32

from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.offsets.echoes import Echoes
from spanmend.corpus.formats.records.paths import Json, Path, get, items_at, put
from spanmend.corpus.formats.records.spans import Shape, spans_at, with_spans
from spanmend.corpus.formats.standoff.marks import Mark, Move
from spanmend.corpus.text.sentences import Extent

# What a new span copies from another. Scores, links and the like belong to that other alone.
_SHARED_FIELDS = ("id", "from_name", "to_name", "type", "user", "token_start", "token_end", "answer")
_RELATION_ENDS = (("head", "head_span"), ("child", "child_span"))
_INDEXED_ENDS = ("head", "tail")


Examples = dict[tuple[str | None, str | None], Json]
"""Spans to copy: by the name of their text and by their type, and under a type of None for any."""


class Target(NamedTuple):
    """The text that a list of spans is about."""

    text: str
    tokens: Sequence[Extent] | None
    measure: Callable[[int, int], Extent]
    """From code points to the file's offsets."""
    name: str | None = None
    """Label Studio's `to_name`."""


def related(record: Json, items: Sequence[Json]) -> set[str]:
    """What relations know their spans by: an id, or a place in the list. Prodigy's hold a copy of the span."""
    names = set()
    for relation in (*items_at(record, ("relations",)), *items):
        if isinstance(relation, dict) and ("from_id" in relation or "head" in relation):
            names |= {f"id {relation[end]}" for end in ("from_id", "to_id") if end in relation}
            names |= {f"item {_original(relation[span], items)}" for _, span in _RELATION_ENDS if span in relation}
            names |= {f"item {relation[end]}" for end in _INDEXED_ENDS if _is_indexed(relation)}
    return names


def has_unknown_relations(record: Json) -> bool:
    """Whether it has relations in a form that we could not keep in step with their spans."""
    return not all(
        isinstance(relation, dict) and ("from_id" in relation or "head_span" in relation or _is_indexed(relation))
        for relation in items_at(record, ("relations",))
    )


def is_related(names: set[str], key: int, item: Json) -> bool:
    return not names.isdisjoint((f"id {get(item, ('id',))}", f"item {key}"))


def _original(copy: Json, items: Sequence[Json]) -> int | None:
    """The place of the span that a relation has copied. Of several with its offsets, the one with its label."""
    alike = [key for key, item in enumerate(items) if _extent(item) == _extent(copy)]
    return max(alike, key=lambda key: get(items[key], ("label",)) == get(copy, ("label",)), default=None)


def _extent(span: Json) -> tuple[Json, Json]:
    return get(span, ("start",)), get(span, ("end",))


def _is_indexed(relation: Json) -> bool:
    return all(type(get(relation, (end,))) is int for end in _INDEXED_ENDS)


@dataclass
class SpanWriter:
    """Writes spans as its file does."""

    examples: Examples
    labels: Labels | None
    highest_id: int
    grouped: bool
    echoes: Echoes
    is_live: bool
    """Whether records change between two writes of a span, as a project's tasks do."""
    _ids: count[int] = field(init=False)

    def __post_init__(self) -> None:
        self._ids = count(self.highest_id + 1)

    def edited(self, record: Json, path: Path, moves: Sequence[tuple[Move, Target]]) -> Json:
        old = spans_at(record, path)
        redrawn = {was.key: now and self._drawn(old[was.key], now, target) for (was, now), target in moves if was}
        redrawn |= _following_answers(old, redrawn)
        keyed = [
            (key, item)
            for key, was in enumerate(old)
            if (item := redrawn.get(key, was)) is not None or key not in redrawn
        ]
        keyed += [(-1, self.new_span(record, old, now, target)) for (was, now), target in moves if now and not was]
        if not self.grouped and all(left <= right for left, right in pairwise(map(_start, old))):
            keyed.sort(key=lambda entry: _start(entry[1]))
        record = with_spans(record, path, [item for _, item in keyed], grouped=self.grouped)
        if relations := items_at(record, ("relations",)):
            places = {key: place for place, (key, _) in enumerate(keyed)}
            record = put(record, ("relations",), [_relinked(relation, places, old, redrawn) for relation in relations])
        return record

    def new_span(self, record: Json, beside: Sequence[Json], mark: Mark, target: Target) -> Json:
        example = self.examples[target.name, None]
        if target.name is None:
            example = next(filter(Shape.of, beside), example)
        shape = Shape.of(example)
        assert shape
        if isinstance(example, list):
            return self._drawn(example[: 3 + (3 in self.echoes.texts)], mark, target)
        parts = {part[0] for part in shape if part} | self.echoes.keys
        item = {name: value for name, value in example.items() if name in parts or name in _SHARED_FIELDS}
        if shape.type[0] == "value":
            item["value"] = {
                name: item["value"][name] for name in item["value"] if ("value", name) in (p[:2] for p in shape if p)
            }
        if shape.type[-1] == 0:
            item = put(item, shape.type[:-1], get(item, shape.type[:-1])[:1])
        if "id" in item:
            is_numbered = isinstance(item["id"], int)
            item["id"] = next(self._ids) if is_numbered else self._name_for(record, mark, beside)
        if "answer" in item:
            item["answer"] = "accept"
        return self._drawn(item, mark, target, is_new=True)

    def _name_for(self, record: Json, mark: Mark, beside: Sequence[Json]) -> str:
        """An id for a new span, which is the same each time that the span is written."""
        first = crc32(ascii((record["id"] if self.is_live else record, mark)).encode())
        # A span that was made at this place may since have grown around it, and kept its id.
        taken = [get(item, ("id",)) for item in beside]
        return next(name for number in count(first) if (name := f"{number:010d}") not in taken)

    def _drawn(self, item: Json, mark: Mark, target: Target, *, is_new: bool = False) -> Json:
        """The span with the mark's place and type, and whatever else it has."""
        shape = Shape.of(item)
        assert shape
        kind: str | int = mark.type
        if self.labels:
            kind = self.labels.numbers[mark.type] if mark.type in self.labels.numbers else int(mark.type)
        # A project may spread its types over several controls, and a region must name the one that has its type.
        if kind != get(item, shape.type) and (
            control := get(self.examples.get((target.name, mark.type)), ("from_name",))
        ):
            item = put(item, ("from_name",), control)
        covered = target.text[mark.start : mark.end] if mark.key < 0 else None
        item = self.echoes.following(put(item, shape.type, kind), covered, self.examples.get((target.name, mark.type)))
        if mark.key >= 0:
            return item
        if shape.quote and (is_new or shape.quote_in(item, target.text) is not None):
            item = put(item, shape.quote, target.text[mark.start : mark.end])
        start, end = target.measure(mark.start, mark.end)
        item = put(put(item, shape.start, start), shape.end, end)
        if isinstance(item, dict) and "token_start" in item and target.tokens:
            item["token_start"] = bisect_right(target.tokens, mark.start, key=lambda token: token[1])
            item["token_end"] = bisect_left(target.tokens, mark.end, key=lambda token: token[0]) - 1
        return item


def _start(item: Json) -> float:
    return get(item, shape.start) if (shape := Shape.of(item)) else float("inf")


def _following_answers(results: Sequence[Json], redrawn: Mapping[int, Json]) -> dict[int, Json]:
    """Label Studio keeps each per-region answer as a result with the region's id and a copy of its place."""
    regions = {
        str(results[key]["id"]): region
        for key, region in redrawn.items()
        if get(results[key], ("type",)) == "labels" and "id" in results[key]
    }
    following: dict[int, Json] = {}
    for key, result in enumerate(results if regions else ()):
        if isinstance(value := get(result, ("value",)), dict) and result.get("type") != "labels":
            if (region := regions.get(str(result.get("id")), result)) is None:
                following[key] = None
            elif region is not result:
                # A text area's own `text` is a list of what was typed, and no quotation.
                shared = [name for name in ("start", "end", "text") if type(value.get(name)) in (int, str)]
                following[key] = result | {"value": value | {n: region["value"].get(n, value[n]) for n in shared}}
    return following


def _relinked(relation: Json, places: Mapping[int, int], old: Sequence[Json], redrawn: Mapping[int, Json]) -> Json:
    """SpERT's relations count places in the list of spans. Prodigy's hold copies of theirs, and their last tokens."""
    if _is_indexed(relation):
        return relation | {end: places.get(relation[end], relation[end]) for end in _INDEXED_ENDS}
    for token, name in _RELATION_ENDS:
        key = _original(copy, old) if isinstance(copy := get(relation, (name,)), dict) else None
        if key is not None and isinstance(span := redrawn.get(key), dict):
            relation = relation | {name: {part: span.get(part, value) for part, value in copy.items()}}
            for edge in ("token_end", "token_start"):
                if edge in span and edge in copy and relation.get(token) == copy[edge]:
                    relation[token] = span[edge]
                    break
    return relation
