"""Changing a value inside JSON text while every other character stays as it was written."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice, line_end_of
from spanmend.corpus.formats.records.paths import Json

value_at = json.JSONDecoder(strict=False).raw_decode
_SPACE = re.compile(r"[ \t\r\n\ufeff\x1a]*")


def skip_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


class Child(NamedTuple):
    """An item of an array or a member of an object, and where its value is written."""

    key: str | None
    value: Json
    start: int
    end: int


def children(text: str, at: int) -> Iterator[Child]:
    """What the array or object that opens at `at` holds, one at a time. Raises ValueError on bad JSON."""
    closer = "]" if text[at] == "[" else "}"
    at = skip_space(text, at + 1)
    while not text.startswith(closer, at):
        key = None
        if closer == "}":
            key, at = value_at(text, at)
            at = skip_space(text, skip_space(text, at) + 1)
        value, end = value_at(text, at)
        yield Child(key, value, at, end)
        at = skip_space(text, end)
        if text.startswith(",", at):
            at = skip_space(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)


class Style(NamedTuple):
    """How a file spaces and escapes its JSON."""

    comma: str
    colon: str
    indent: str | None
    line_end: str
    only_ascii: bool

    @classmethod
    def of(cls, text: str, record: int, *, is_unicode: bool) -> Style:
        """The style of the record that starts at that offset."""
        written = text[record : value_at(text, record)[1]]
        colon = re.search(r'"(\s*:[ ]?)', written)
        spaced = colon[1] if colon else ": "
        inner = re.match(r".\r?\n([ \t]*)", written)
        indent = inner[1].removeprefix(margin_at(text, record)) if inner else None
        only_ascii = not is_unicode or (text.isascii() and "\\u" in text)
        return cls(", " if spaced.endswith(" ") else ",", spaced, indent, line_end_of(text), only_ascii)

    def dump(self, value: Json, margin: str = "") -> str:
        separators = (self.comma if self.indent is None else ",", self.colon)
        written = json.dumps(value, indent=self.indent, separators=separators, ensure_ascii=self.only_ascii)
        written = re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", written)
        return written.replace("\n", self.line_end + margin)


def margin_at(text: str, at: int) -> str:
    """The indentation of the line that holds an offset."""
    line = text[max(at - 500, 0) : at].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def respell(text: str, place: Child, new: Json, style: Style) -> Iterator[Splice]:
    """The smallest splices that turn the value at `place` into `new`."""
    old = place.value
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old and old.keys() <= new.keys():
        members = list(children(text, place.start))
        for key, member in {member.key: member for member in members}.items():
            yield from respell(text, member, new[key], style)
        margin = margin_at(text, members[0].start)
        between = style.comma if style.indent is None else f",{style.line_end}{margin}"
        if added := [style.dump(key) + style.colon + style.dump(new[key], margin) for key in new if key not in old]:
            yield Splice(members[-1].end, members[-1].end, between + between.join(added))
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        items = list(children(text, place.start))
        if len(old) == len(new) and not any(_has_moved(was, now, old) for was, now in zip(old, new, strict=True)):
            for item, now in zip(items, new, strict=True):
                yield from respell(text, item, now, style)
        else:
            yield _rebuilt(text, place, items, new, style)
    else:
        yield Splice(place.start, place.end, style.dump(new, margin_at(text, place.start)))


def _has_moved(was: Json, now: Json, old: list[Json]) -> bool:
    return isinstance(now, dict | list) and now != was and now in old


def between_items(text: str, opening: int, items: list[Child], style: Style) -> str:
    """What separates the items of the array that opens at an offset."""
    if len(items) > 1:
        return text[items[0].end : items[1].start]
    before_first = text[opening + 1 : items[0].start]
    return f",{before_first}" if "\n" in before_first else style.comma


def _rebuilt(text: str, array: Child, items: list[Child], new: list[Json], style: Style) -> Splice:
    """An array that gains or loses items. Those that stay keep their own spelling."""
    spelling = {repr(item.value): text[item.start : item.end] for item in items}
    if "\n" not in text[items[0].start : items[0].end]:
        style = style._replace(indent=None)
    margin = margin_at(text, items[0].start)
    written = (spelling.get(repr(value)) or style.dump(value, margin) for value in new)
    return Splice(items[0].start, items[-1].end, between_items(text, array.start, items, style).join(written))
