"""The part of an annotation's result that is about one sentence: what we compare, write and take back."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spanmend.review.record.anchors import Anchor

Result = list[Any]
"""All that an annotation holds: regions, their answers, relations, and answers about the whole task."""


class Stretch(NamedTuple):
    """One sentence of a task."""

    target: str
    start: int
    end: int
    anchor: Anchor

    def covers(self, item: Any) -> bool:
        """Whether this is a region in the sentence, or an answer about one."""
        value = item.get("value") if isinstance(item, dict) else None
        if not isinstance(value, dict) or item.get("to_name") != self.target:
            return False
        start, end = value.get("start"), value.get("end")
        return isinstance(start, int | float) and isinstance(end, int | float) and start < self.end and self.start < end

    def is_same_in(self, first: Result, second: Result) -> bool:
        return meaning(self._part(first)) == meaning(self._part(second))

    def _part(self, result: Result) -> Result:
        own = list(filter(self.covers, result))
        ids = [item["id"] for item in own if "id" in item]
        links = (item for item in result if isinstance(item, dict))
        return own + [item for item in links if item.get("from_id") in ids or item.get("to_id") in ids]


def meaning(result: Result) -> list[str]:
    """What a result says. The editor saves even an unchanged one in another order, and adds fields of its own."""
    return sorted(json.dumps(_essence(item), sort_keys=True) for item in result)


def _essence(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    if "from_id" in item:
        return [item["from_id"], item.get("to_id"), item.get("labels") or [], item.get("direction") or "right"]
    value = item.get("value")
    if isinstance(value, dict) and isinstance(value.get("text"), str):  # a quotation, which follows from the offsets
        value = {name: part for name, part in value.items() if name != "text"}
    return [item.get("from_name"), item.get("to_name"), item.get("type"), value, item.get("meta") or None]


def spliced(result: Result, source: Result, stretches: Iterable[Stretch]) -> Result:
    """`result` with what `source` has in these stretches."""
    stretches = [stretch for stretch in stretches if not stretch.is_same_in(result, source)]
    if not stretches:
        return result
    if _outside(result, stretches) == _outside(source, stretches):
        return source
    for stretch in stretches:
        kept = _outside(result, [stretch])
        place = next((at for at, item in enumerate(result) if stretch.covers(item)), len(kept))
        result = [*kept[:place], *filter(stretch.covers, source), *kept[place:]]
    return result


def _outside(result: Result, stretches: Sequence[Stretch]) -> Result:
    return [item for item in result if not any(stretch.covers(item) for stretch in stretches)]
