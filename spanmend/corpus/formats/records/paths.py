"""Reaching into a record, and changing a copy of it."""

from typing import Any

Json = Any
Path = tuple[str | int, ...]
"""The way from a record down to a value."""


def get(value: Json, path: Path) -> Json:
    """The value at the end of a path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = value[step] if isinstance(value, list) and isinstance(step, int) and step < len(value) else None
    return value


def put(value: Json, path: Path, new: Json) -> Json:
    """A copy of `value` with `new` at the end of the path, which is made where it is missing."""
    if not path:
        return new
    step, inner = path[0], put(get(value, path[:1]), path[1:], new)
    if isinstance(step, str):
        return (value if isinstance(value, dict) else {}) | {step: inner}
    items = value if isinstance(value, list) else []
    return [*items[:step], inner, *items[step + 1 :]]


def items_at(value: Json, path: Path | None) -> list[Json]:
    """The list at the end of a path, or an empty one."""
    items = get(value, path) if path else None
    return items if isinstance(items, list) else []
