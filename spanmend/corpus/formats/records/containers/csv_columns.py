"""Which columns of a table hold lists, judged from a sample of its rows. A table with none has no record on a row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from spanmend.corpus.formats.records.containers.cell_lists import Bracketed, CutShortError, Separated, Spelling
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.spans import Shape
from spanmend.corpus.formats.records.tags.tag_fields import NUMERIC, TOKEN_FIELDS, is_named_like_tags
from spanmend.corpus.formats.rows.column_roles import Content, content_of
from spanmend.corpus.formats.tagging import is_tag

Column = Sequence[str]

_LIST_OPENING = re.compile(r"""\s*[\[(]\s*(['"\[({\]]|-?[0-9]|np\.|array\()|\s*\{\s*['"]entities['"]""")
_REGIONS_OPENING = re.compile(r'\s*\[\s*(\{\s*"|\[[0-9])')
_SPAN_NAMES = ("label", "labels", "ner", "entities", "spans", "annotations")
_STUDIO_SPELLING = '[{"start":0,"end":0}]'
_SPACES, _COMMAS, _CHARACTERS = Separated(" "), Separated(","), Separated("")


class Lists(NamedTuple):
    spellings: dict[int, Spelling]
    """By its place from 0, each column that holds lists."""
    tokens: int | None = None


def find_lists(names: Sequence[str], columns: Sequence[Column]) -> Lists | None:
    """None unless the rows have spans, or tokens with their tags."""
    if "annotation_id" in names and "annotator" in names:
        return Lists(_region_columns(names, columns))
    lists = _bracketed_columns(columns)
    tags = _tag_columns(names, columns, lists)
    if tags and (tokens := _token_column(names, columns, tags, lists)):
        return Lists(lists | tags | dict([tokens]), tokens[0])
    listed = {names[at].casefold() for at in lists}
    is_named = listed.intersection(_SPAN_NAMES) or (len(listed) > 1 and listed.intersection(TOKEN_FIELDS))
    return Lists(lists) if is_named or any(_has_spans(columns[at], lists[at]) for at in lists) else None


def _region_columns(names: Sequence[str], columns: Sequence[Column]) -> dict[int, Spelling]:
    """Label Studio gives each control a column, which is blank where an annotation has no region."""
    found: dict[int, Spelling] = {}
    for at, (name, cells) in enumerate(zip(names, columns, strict=True)):
        filled = [cell for cell in cells if cell.strip() not in ("", "[]")]
        if (name in _SPAN_NAMES and not filled) or _most([bool(_REGIONS_OPENING.match(cell)) for cell in filled]):
            found[at] = Bracketed(max(filter(_is_list, filled), key=len, default=_STUDIO_SPELLING), blank_if_empty=True)
    return found


def _bracketed_columns(columns: Sequence[Column]) -> dict[int, Spelling]:
    found: dict[int, Spelling] = {}
    for at, cells in enumerate(columns):
        filled = [cell for cell in cells if cell.strip()]
        if _most([bool(_LIST_OPENING.match(cell)) for cell in filled]) and (lists := list(filter(_is_list, filled))):
            found[at] = Bracketed(max(lists, key=len))
    return found


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the columns, which a list or a run of tags does not."""
    return not any(_is_list(cell) or _are_tags(cell.replace(",", " ").split()) for cell in cells)


def _are_tags(items: Sequence[str]) -> bool:
    """Only in capitals, since a column may be called `b_tags`."""
    return _most([is_tag(item) and not item.islower() for item in items])


def _is_list(cell: str) -> bool:
    try:
        return bool(_LIST_OPENING.match(cell)) and Bracketed("").read(cell) is not None
    except ValueError as error:
        return isinstance(error, CutShortError)


def _tag_columns(names: Sequence[str], columns: Sequence[Column], lists: Mapping[int, Spelling]) -> dict[int, Spelling]:
    """Those whose cells hold the tags of a whole sentence."""
    found: dict[int, Spelling] = {}
    for at, (name, cells) in enumerate(zip(names, columns, strict=True)):
        if at not in lists and _most([cell.startswith("[") for cell in cells]):
            continue  # a list in no spelling that we know, whose brackets are no part of its tags
        spelling = lists.get(at) or _separated_by(cells)
        sentences = [_items_in(cell, spelling) for cell in cells if cell.strip()]
        has_several = 4 * sum(len(items) > 1 for items in sentences) >= len(sentences)
        tags = [str(item) for item in chain.from_iterable(sentences) if type(item) in (str, int)]
        if tags and (at in lists or has_several) and name.casefold() not in TOKEN_FIELDS:
            content = content_of(tags)
            if content >= Content.CHUNKS or (content in NUMERIC and is_named_like_tags(name)):
                found[at] = spelling
    return found


def _has_spans(cells: Column, spelling: Spelling) -> bool:
    return any(Shape.of(item) for cell in cells for item in _items_in(cell, spelling)[:1])


def _separated_by(cells: Column) -> Separated:
    """A type's name may hold a space or a comma, so the separator is the one that gives more tags."""

    def tags_found(spelling: Separated) -> int:
        items = Counter(chain.from_iterable(map(spelling.read, cells)))
        return sum(times for item, times in items.items() if is_tag(item) or item.isdecimal())

    if not any("," in cell for cell in cells) or tags_found(_SPACES) > tags_found(_COMMAS):
        return _SPACES
    return Separated(", ") if any(", " in cell for cell in cells) else _COMMAS


def _token_column(
    names: Sequence[str], columns: Sequence[Column], tags: Mapping[int, Spelling], lists: Mapping[int, Spelling]
) -> tuple[int, Spelling] | None:
    """The column that has a token for each tag, and how its cells are cut into them."""
    first = min(tags)
    counts = [len(_items_in(cell, tags[first])) for cell in columns[first]]
    telling_rows = [row for row, count in enumerate(counts) if count > 1] or range(len(counts))
    choices: dict[tuple[int, Spelling], tuple[bool, int, int]] = {}
    for at, cells in enumerate(columns):
        if at in tags:
            continue
        may_be_unspaced = not all(map(str.isascii, cells))
        for spelling in [lists[at]] if at in lists else [_SPACES, _COMMAS, *[_CHARACTERS] * may_be_unspaced]:
            lengths = {row: len(_items_in(cells[row], spelling)) for row in telling_rows}
            fits = [length == counts[row] for row, length in lengths.items()]
            # Sentences that do not fit their tags are taken too, to be refused with their line.
            if _most(fits) or (spelling == _SPACES and _most([length > 1 for length in lengths.values()])):
                by_name = (*TOKEN_FIELDS, names[at].casefold()).index(names[at].casefold())
                choices[at, spelling] = not _most(fits), by_name, -sum(fits)
    return min(choices, key=choices.__getitem__, default=None)


def _items_in(cell: str, spelling: Spelling) -> list[Json]:
    """For judging a sample, where a broken cell has no say."""
    try:
        return spelling.read(cell)
    except ValueError:
        return []


def _most(answers: Sequence[bool]) -> bool:
    return any(answers) and 2 * sum(answers) >= len(answers)
