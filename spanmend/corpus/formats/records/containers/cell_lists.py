"""A list in one cell of a table: in brackets as JSON, Python or NumPy print it, or as items with a separator."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.records.containers.json_text import Child, Style, respell
from spanmend.corpus.formats.records.paths import Json

_STRING = re.compile(r"""'[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+\"""")
_STRINGS = re.compile(rf"\[(?:\s*+(?:{_STRING.pattern}),?)*+\s*+\]")
_INTEGERS = re.compile(r"\[[-0-9\s]*+\]")
_PIECE = re.compile(rf"{_STRING.pattern}|dtype=[^)]*+|[\w.+-]++\(?|[^\s,:]")
_SCALAR = re.compile(rf"{_STRING.pattern}|(?<![\w.])-?[0-9]++")
_ITEMS_WITHOUT_COMMA = re.compile(r"""[\d"}\])]\s+[-\d"{\[]""")
_SPACY_WRAPPER = re.compile(r"""(\s*\{\s*['"]entities['"]\s*:\s*)(\[.*\])(\s*\}\s*)""", re.DOTALL)
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_CONSTANTS = {"None": None, "nan": None, "True": True, "False": False}
_ITEM_PATTERNS = {" ": r"[^ \t\r\n]+", ",": r"[^,\s](?:[^,]*[^,\s])?", "": r"\S"}
_read_json = json.JSONDecoder(strict=False).decode


class CutShortError(ValueError):
    """NumPy and pandas print `...` in the place of most of a long list."""


class Separated(NamedTuple):
    """Items with spaces or commas between them. With no separator, each character is an item."""

    separator: str

    def read(self, cell: str) -> list[Json]:
        if self.separator == " " and cell.isprintable():  # quicker, and no other kind of space is printable
            return cell.split()
        return re.findall(_ITEM_PATTERNS[self.separator.strip() or self.separator], cell)

    def write(self, items: list[Json], old_cell: str) -> str:
        places = list(re.finditer(_ITEM_PATTERNS[self.separator.strip() or self.separator], old_cell))
        if len(places) != len(items):
            return self.separator.join(map(str, items))
        return _spliced(old_cell, (Splice(*at.span(), str(item)) for at, item in zip(places, items, strict=True)))


class Bracketed(NamedTuple):
    """A list as a program prints it."""

    example: str
    """A cell of the column, which shows the spelling where a cell's own list is too short for that."""
    blank_if_empty: bool = False

    def read(self, cell: str) -> list[Json]:
        """Raises ValueError for a cell that holds no list."""
        cell = _unwrapped(cell).strip()
        try:
            items = _parse(cell) if cell else []
        except (SyntaxError, TypeError, IndexError, RecursionError) as error:
            raise ValueError(cell) from error
        if not isinstance(items, list):
            raise ValueError(cell)
        return items

    def write(self, items: list[Json], old_cell: str) -> str:
        if not items and self.blank_if_empty:
            return ""
        if wrapper := _SPACY_WRAPPER.fullmatch(old_cell if old_cell.strip() else self.example):
            return wrapper[1] + Bracketed(_unwrapped(self.example))._list(items, _unwrapped(old_cell)) + wrapper[3]
        return self._list(items, old_cell)

    def _list(self, items: list[Json], old_cell: str) -> str:
        old = self.read(old_cell)
        model = old_cell if old else self.example
        if _is_json(model):
            style = _json_style(model)
            if not old:
                return style.dump(items)
            whole = Child(None, old, old_cell.index("["), len(old_cell.rstrip()))
            return _spliced(old_cell, respell(old_cell, whole, items, style))
        places = list(_SCALAR.finditer(old_cell))
        if len(places) == len(old) == len(items) and all(type(item) in (str, int) for item in (*old, *items)):
            changes = zip(places, old, items, strict=True)
            return _spliced(old_cell, (Splice(*at.span(), repr(new)) for at, was, new in changes if was != new))
        return _printed(items, model if len(old) > 1 else self.example)


Spelling = Separated | Bracketed


def _unwrapped(cell: str) -> str:
    """spaCy's training data has its spans as `{"entities": [...]}`."""
    wrapper = _SPACY_WRAPPER.fullmatch(cell)
    return wrapper[2] if wrapper else cell


def _parse(cell: str) -> Json:
    """The common spellings come first, as the general way would take several times as long."""
    has_only_single_quotes = '"' not in cell and "\\" not in cell
    with suppress(ValueError):
        return _read_json(cell.replace("'", '"') if has_only_single_quotes else cell)
    if _STRINGS.fullmatch(cell):
        strings = _STRING.findall(cell)
        return list(map(_string, strings)) if "\\" in cell else [string[1:-1] for string in strings]
    if _INTEGERS.fullmatch(cell):
        return list(map(int, cell[1:-1].split()))
    pieces = iter(_PIECE.findall(cell))
    value = _value(next(pieces, ""), pieces)
    if next(pieces, None):
        raise ValueError(cell)
    return value


def _value(piece: str, following: Iterator[str]) -> Json:
    if piece[-1] in _CLOSERS:
        items = list(_values_up_to(_CLOSERS[piece[-1]], following))
        if piece == "{":
            return dict(zip(items[::2], items[1::2], strict=True))
        return items if piece in _CLOSERS else items[0]  # array([1, 2]) and np.int64(1) only wrap their value
    if piece == "...":
        raise CutShortError
    if piece[0] in "'\"":
        return _string(piece)
    return _CONSTANTS[piece] if piece in _CONSTANTS else _read_json(piece)


def _values_up_to(closer: str, pieces: Iterator[str]) -> Iterator[Json]:
    for piece in pieces:
        if piece == closer:
            return
        if not piece.startswith("dtype="):
            yield _value(piece, pieces)
    raise ValueError(closer)


def _string(literal: str) -> str:
    if "\\" not in literal and len(literal) > 1:
        return literal[1:-1]
    with warnings.catch_warnings(action="ignore"):  # Python warns of an escape that it does not know, and keeps it
        return str(ast.literal_eval(literal))


def _is_json(cell: str) -> bool:
    try:
        _read_json(cell)
    except ValueError:
        return False
    return True


def _outline(cell: str) -> str:
    """A cell's punctuation, without what its strings hold."""
    return _STRING.sub('""', cell)


def _json_style(model: str) -> Style:
    style, outline = Style.of(model.strip(), 0, is_unicode=True), _outline(model)
    return style._replace(comma=",") if "," in outline and ", " not in outline else style


def _printed(items: list[Json], model: str) -> str:
    outline = _outline(model)
    as_printed: Callable[[list[Json]], Json] = tuple if re.match(r"\s*.\s*\(", outline) else list
    comma = " " if _ITEMS_WITHOUT_COMMA.search(outline) else ", "
    return f"[{comma.join(repr(as_printed(item) if isinstance(item, list) else item) for item in items)}]"


def _spliced(cell: str, splices: Iterable[Splice]) -> str:
    pieces, at = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [cell[at:start], text]
        at = end
    return "".join([*pieces, cell[at:]])
