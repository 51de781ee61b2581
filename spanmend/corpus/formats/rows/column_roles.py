"""Which column of a table holds what, judged from a sample of its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.rows.cells import TagCell
from spanmend.corpus.tagging import OUTSIDE, are_bare, is_tag, lettered

_TOKEN_NAMES = (re.compile(r"(?i)(token|word|form|char(acter)?)s?|tok"), re.compile(r"(?i)text|term|surface"))
_TAG_NAME = re.compile(r"(?i)(.*:)?((ner?|entity|bio|iob2?)([-_ :].*|tags?|labels?)?|tags?|labels?|entities|class)")
_NUMBERING = r"[ _.-]?(#|id|idx|no\.?|nr|num|number|index)?"
_SENTENCE_NAME = re.compile(rf"(?i)sent(ence)?{_NUMBERING}|sid")
_DOCUMENT_NAME = re.compile(rf"(?i)(doc(ument)?|article|file(_?name)?){_NUMBERING}")
_FEW_ROWS = 20
_LEAST_OUTSIDE = 0.15
_NUMBER = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")
_CHUNK_TYPES = frozenset("NP VP PP ADVP ADJP SBAR PRT CONJP INTJ LST UCP NC VC PC AP".split())  # noqa: SIM905


class Content(IntEnum):
    """What a column holds, from the least to the most likely to be the entity tags."""

    OTHER = 0
    NUMBERS = 1
    ZEROS = 2
    CHUNKS = 3
    NO_MENTIONS = 4
    LINKS = 5
    BARE_TYPES = 6
    UNTYPED = 7
    TAGS_WITHOUT_OUTSIDE = 8
    TAGS = 9


class Roles(NamedTuple):
    """Columns by their place, from 0."""

    width: int
    token: int
    tag: int
    content: Content
    numbering: int | None = None
    sentence: int | None = None
    document: int | None = None
    further_tags: tuple[int, ...] = ()
    names: tuple[str, ...] = ()

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) and self.names[column] else str(column + 1)


def is_header(cells: Sequence[str]) -> bool:
    names = [cell.strip() for cell in cells]
    has_token = any(pattern.fullmatch(name) for pattern in _TOKEN_NAMES for name in names)
    has_tag = any(map(_TAG_NAME.fullmatch, names[1:]))
    known = has_token and (has_tag or len(names) > 2 or _TAG_NAME.fullmatch(names[0]) is not None)
    return (known or (has_tag and names[-1].islower())) and not any(map(is_tag, names))


def find_roles(source: Input, rows: list[list[str]], names: Sequence[str], *, has_blank_lines: bool) -> Roles | None:
    """The roles of the columns, or None if no column holds tags."""
    [(width, regular)] = Counter(map(len, rows)).most_common(1)
    if width < 2 or 5 * regular < 2 * len(rows):  # too ragged for a table: a sentence on each line, perhaps
        return None
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    names = [""] * (len(names) == width - 1) + [name.strip() for name in names[:width]]  # R names no index column
    contents = [content_of(column) for column in columns]
    token = next((at for pattern in _TOKEN_NAMES for at, name in enumerate(names) if pattern.fullmatch(name)), None)
    tag = _chosen_column(source, names, width)
    if tag is None:
        tag = _tag_column(source, columns, contents, names, token)
    if tag is None:
        return None
    if token is None or token == tag:
        token = _token_column(columns, tag)
    before = [at for at in range(token) if at != tag]
    sentence, document = (_named(pattern, names) for pattern in (_SENTENCE_NAME, _DOCUMENT_NAME))
    if sentence is None and not has_blank_lines:
        sentence = next((at for at in reversed(before) if at != document and _has_runs(columns[at])), None)
    index = next((at for at in reversed(before) if at != sentence and _counts_up(columns[at])), None)
    further = tuple(at for at, held in enumerate(contents) if held >= Content.CHUNKS and at not in (tag, token))
    return Roles(width, token, tag, contents[tag], index, sentence, document, further, tuple(names))


def _named(pattern: re.Pattern[str], names: Sequence[str]) -> int | None:
    return next((at for at, name in enumerate(names) if pattern.fullmatch(name)), None)


def _chosen_column(source: Input, names: Sequence[str], width: int) -> int | None:
    if not (wanted := source.options.column):
        return None
    numbers = [str(at + 1) for at in range(width)]
    for known in (numbers, [name.casefold() for name in names]):
        if wanted.casefold() in known:
            return known.index(wanted.casefold())
    return None


def _tag_column(
    source: Input, columns: Sequence[Sequence[str]], contents: list[Content], names: Sequence[str], token: int | None
) -> int | None:
    last = len(columns) - 1
    named = [at for at, name in enumerate(names) if _TAG_NAME.fullmatch(name) and at != token]
    if sure := [at for at in named if contents[at] >= Content.NO_MENTIONS]:
        return sure[0]
    numeric = [at for at in (*named, last) if contents[at] in (Content.NUMBERS, Content.ZEROS)]
    tagged = [at for at, held in enumerate(contents) if held >= Content.CHUNKS and at != token]
    if token is None and tagged and tagged[-1] > 0:
        token = _token_column(columns, tagged[-1])
        tagged = [at for at in tagged if at > token] or tagged
    if numeric and all(contents[at] <= Content.NO_MENTIONS for at in tagged) and (source.options.labels or not tagged):
        return numeric[0]
    if not tagged:
        is_io = (source.options.scheme or "").upper() == "IO"
        return last if is_io or (last == 1 and set(columns[last]) <= set(OUTSIDE)) else None
    best = max(tagged, key=contents.__getitem__)
    empty = [at for at in tagged if contents[at] == Content.NO_MENTIONS]
    if best in empty:
        usual = [at for at in empty if source.like and source.like.column == str(at + 1)]
        return (usual or empty)[-1]
    # Layers of nested mentions stand side by side, and the first stays the first even if it is emptied.
    return best - 1 if best - 1 in empty and best + 1 in tagged else best


def _token_column(columns: Sequence[Sequence[str]], tag: int) -> int:
    """The first column that is no kind of numbering."""
    choices = range(tag) if tag else range(1, len(columns))
    wordy = [at for at, column in enumerate(columns) if not all(_NUMBER.fullmatch(cell.strip()) for cell in column)]
    varied = [at for at in wordy if at != tag and not _has_runs(columns[at])]
    after_tag = varied if len(columns[tag]) > _FEW_ROWS else []
    return next(
        iter([at for at in varied if at in choices] or after_tag or [at for at in wordy if at in choices]), choices[-1]
    )


def _has_runs(column: Sequence[str]) -> bool:
    """Whether a value mostly lasts for several rows, as a sentence's or a document's name does."""
    return sum(not cell or cell == above for above, cell in pairwise(column)) > max(2, 0.55 * len(column))


def _counts_up(column: Sequence[str]) -> bool:
    if not all(_NUMBER.fullmatch(cell.strip()) for cell in column):
        return False
    numbers = [int(cell) for cell in column if cell.strip().isdecimal()]
    return all(number in (0, 1, above + 1) for above, number in pairwise(numbers[:20]))


def content_of(column: Sequence[str]) -> Content:
    counts: Counter[str] = Counter()
    tag_in = TagCell().tag_in
    for cell, times in Counter(column).items():
        counts[tag_in(cell)] += times
    outside = counts["O"] + counts["o"] + counts["0"]
    inside = {tag: times for tag, times in counts.items() if tag and tag not in OUTSIDE}
    if not inside:
        return Content.NO_MENTIONS if counts["O"] + counts["o"] else Content.ZEROS if outside else Content.OTHER
    if all(tag.removeprefix("-").isdecimal() for tag in inside):
        return Content.NUMBERS
    if len(inside) > _FEW_ROWS and outside < _LEAST_OUTSIDE * len(column) and are_bare(list(inside)[:_FEW_ROWS]):
        return Content.OTHER  # words, which are not worth looking at one by one
    if are_bare(inside):
        are_names = all(any(map(str.isalpha, tag)) for tag in inside) and len(inside) <= max(8, len(column) // 6)
        if are_names and outside >= _LEAST_OUTSIDE * len(column):
            return Content.BARE_TYPES
    junk = sum(times for tag, times in inside.items() if not is_tag(tag))
    if junk > max(0.1 * len(column), min(1, len(column) - 2)) or 2 * junk > sum(inside.values()):
        return Content.OTHER
    types: Counter[str] = Counter()
    for tag, times in inside.items():
        if parts := lettered(tag):
            types[parts["type"]] += times
    has_outside = any(counts[tag] for tag in OUTSIDE)
    if not types:
        return Content.UNTYPED if outside else Content.CHUNKS if "B" in inside else Content.OTHER
    if 2 * sum(types[kind] for kind in _CHUNK_TYPES) > types.total():
        return Content.CHUNKS
    if len(types) > 25 and 5 * len(types) > types.total():
        return Content.LINKS
    return Content.TAGS if has_outside or len(column) <= _FEW_ROWS else Content.TAGS_WITHOUT_OUTSIDE
