"""Which column of a table holds what, judged from a sample of its rows."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.rows.cells import TagCell
from spanmend.corpus.formats.rows.headers import (
    DOCUMENT_NAME,
    PART_OF_SPEECH_NAME,
    SENTENCE_NAME,
    TAG_NAME,
    TOKEN_NAMES,
    named,
    says_gold,
    says_predicted,
)
from spanmend.corpus.formats.rows.token_column import (
    Column,
    are_numbers,
    counts_sentences_and_tokens,
    counts_tokens,
    find_token_column,
    has_runs,
)
from spanmend.corpus.formats.rows.type_column import TypeColumn, find_type_column
from spanmend.corpus.formats.tagging import OUTSIDE, are_bare, is_tag, lettered, outside_among

_FEW_ROWS = 20
_FEW_TAGS = 60
_LEAST_OUTSIDE = 0.15
_CHUNK_TYPES = frozenset("NP VP PP ADVP ADJP SBAR PRT CONJP INTJ LST UCP NC VC PC AP".split())  # noqa: SIM905


class Content(IntEnum):
    """What a column holds, from the least to the most likely to be the entity tags."""

    OTHER = 0
    BLANK = 1
    SPARSE_NAMES = 2
    """Bare types among blanks, perhaps, or any other note on a few tokens."""
    NUMBERS = 3
    ZEROS = 4
    CHUNKS = 5
    NO_MENTIONS = 6
    LINKS = 7
    BARE_TYPES = 8
    UNTYPED = 9
    TAGS_WITHOUT_OUTSIDE = 10
    TAGS = 11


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
    outside: str = "O"
    """The tag for outside, going by the sample."""
    usual_tags: frozenset[str] = frozenset()
    blank: tuple[int, ...] = ()
    types: TypeColumn | None = None
    """Where `tag` holds only the letter."""
    ids: int | None = None
    """Ids such as 2-1, which name the sentence and the token in it."""
    depths: tuple[int, ...] = ()
    """The further tag columns that are read too, as nested mentions."""
    has_token_tags: bool = False
    """Whether `tag` has a label for each token, and no mentions."""

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) and self.names[column] else str(column + 1)


def find_roles(source: Input, rows: list[list[str]], names: Sequence[str], *, has_blank_lines: bool) -> Roles | None:
    """The roles of the columns, or None if no column holds tags."""
    rows = _without_further_tags(rows)
    width = _usual_width(rows)
    names = [""] * (len(names) == width - 1) + [name.strip() for name in names]  # R names no index column
    expected = source.like.table.types if source.like and source.like.table else None
    types = None if source.guesses.as_before_documents else find_type_column(rows, names, expected)
    if types:
        width = max(width, types.type + 1)
        rows = [_with_whole_tag(row, types) for row in rows]
    regular = [row for row in rows if len(row) == width]
    if width < 2 or 5 * len(regular) < 2 * len(rows):  # too ragged for a table: a sentence on each line, perhaps
        return None
    columns, names = list(zip(*regular, strict=True)), names[:width]
    contents = [content_of(column) for column in columns]
    tag = _chosen_column(source, names, width)
    if types and tag == types.type:
        tag = types.letter
    if tag is None:
        tag = _tag_column(source, columns, contents, names)
    if tag is None:
        return None
    depths = _depth_columns(columns, contents, names, tag) if source.options.has_all_columns and not types else [tag]
    tag = depths[0]
    tagged = [at for at, held in enumerate(contents) if held >= Content.CHUNKS]
    token = find_token_column(columns, names, tag, _plainly_tags(contents))
    before = [at for at in reversed(range(token)) if at != tag]
    sentence, document = (next(iter(named(pattern, names)), None) for pattern in (SENTENCE_NAME, DOCUMENT_NAME))
    if sentence is None and not has_blank_lines:
        runs = (at for at in before if has_runs(columns[at]) and contents[at] != Content.BLANK and at not in tagged)
        sentence = next((at for at in runs if at != document), None)
    tags = _tags_in(columns[tag])
    has_token_tags = _are_token_tags(source, columns, names, contents[tag], tag, token)
    return Roles(
        width,
        token,
        tag,
        Content.OTHER if has_token_tags else contents[tag],
        numbering=next((at for at in before if at != sentence and counts_tokens(columns[at])), None),
        sentence=sentence,
        document=document,
        further_tags=tuple(at for at in tagged if at not in (tag, token)),
        names=tuple(names),
        outside=outside_among(tags),
        usual_tags=frozenset(tags),
        blank=tuple(at for at, held in enumerate(contents) if held == Content.BLANK),
        types=types if types and types.letter == tag else None,
        ids=next((at for at in before if counts_sentences_and_tokens(columns[at])), None),
        depths=tuple(at for at in depths[1:] if at != token),
        has_token_tags=has_token_tags,
    )


def _depth_columns(columns: Sequence[Column], contents: Sequence[Content], names: Sequence[str], tag: int) -> list[int]:
    """The columns that are written as the likeliest is, or are empty. Chunks, links and predictions are no depths."""
    if contents[tag] < Content.NO_MENTIONS:  # a column of integer tags looks like any other of numbers
        return [tag]
    alike = (contents[tag], Content.NO_MENTIONS, Content.TAGS)
    predicted = [at for at, name in enumerate(names) if says_predicted(name)]
    found = [at for at, held in enumerate(contents) if at == tag or (held in alike and at not in predicted)]
    outside = outside_among(_tags_in(columns[tag]))
    for at in range(tag + 1, len(columns)):  # where outside is written _ or 0, an empty depth has nothing else
        if at not in found and at - 1 in found and set(columns[at]) == {outside}:
            found.append(at)
    return sorted(found)


def _are_token_tags(
    source: Input, columns: Sequence[Column], names: Sequence[str], content: Content, tag: int, token: int
) -> bool:
    """Only a column that the user named can be, and never that of the tokens themselves."""
    if tag != _chosen_column(source, names, len(columns)) or tag in named(TOKEN_NAMES[0], names):
        return False
    if not may_be_token_tags(source, "".join(names[tag : tag + 1]), columns[tag], content):
        return False
    kinds, words = len(set(columns[tag])), len(set(columns[token]))
    are_the_words = token not in named(TOKEN_NAMES[0], names) and (kinds > words or (kinds == words and tag < token))
    return tag in named(PART_OF_SPEECH_NAME, names) or not (are_the_words or are_numbers(columns[token]))


def may_be_token_tags(source: Input, name: str, values: Column, content: Content) -> bool:
    """Whether there is no tag for outside, and the values recur as words would not."""
    if (source.options.scheme or "").upper() == "IO" or source.guesses.as_before_documents:
        return False
    if PART_OF_SPEECH_NAME.fullmatch(name):  # then O may be a pronoun, and _ a token that has no tag yet
        return content in (Content.OTHER, Content.SPARSE_NAMES, Content.BARE_TYPES)
    return content == Content.OTHER and len(set(values)) <= max(_FEW_TAGS, len(values) // 4)


def _plainly_tags(contents: Sequence[Content]) -> list[int]:
    """Not bare types, since a few words with a 0 among them look the same."""
    return [at for at, held in enumerate(contents) if held >= Content.CHUNKS and held != Content.BARE_TYPES]


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _without_further_tags(rows: list[list[str]]) -> list[list[str]]:
    """Where rows have one tag more for each nested mention, the table is as wide as those that have none."""
    widths = Counter(map(len, rows))
    narrowest = min((width for width, times in widths.items() if width > 1 and 10 * times >= len(rows)), default=2)
    if 2 * widths[narrowest] > len(rows):
        return rows  # these are enough to judge by, and a wider row may as well have a token with a space
    wider = [row for row in rows if len(row) > narrowest]
    only_tags_follow = sum(all(cell == "O" or lettered(cell) for cell in row[narrowest - 1 :]) for row in wider)
    return [row[:narrowest] for row in rows] if only_tags_follow > 0.9 * len(wider) else rows


def _with_whole_tag(row: list[str], types: TypeColumn) -> list[str]:
    """The row as it would be with its tag in the letter's column."""
    whole = row + [""] * (len(row) == types.type)
    if max(types.letter, types.type) < len(whole):
        whole[types.letter], whole[types.type] = types.tag_in(row), ""
    return whole


def _chosen_column(source: Input, names: Sequence[str], width: int) -> int | None:
    if not (wanted := source.options.column):
        return None
    numbers = [str(at + 1) for at in range(width)]
    for known in (numbers, [name.casefold() for name in names]):
        if wanted.casefold() in known:
            return known.index(wanted.casefold())
    return None


def _tag_column(source: Input, columns: Sequence[Column], contents: list[Content], names: Sequence[str]) -> int | None:
    last = len(columns) - 1
    # The other files of the corpus have settled it, if they are tables of this shape.
    table = source.like.table if source.like else None
    if table and table.has_shape(len(columns), names) and contents[table.tag] >= Content.NO_MENTIONS:
        return table.tag
    predicted = [at for at, name in enumerate(names) if says_predicted(name)]
    gold = [at for at, name in enumerate(names) if says_gold(name)]
    by_name = [at for at in gold + named(TAG_NAME, names) if at not in predicted]
    if sure := [at for at in by_name if contents[at] >= Content.NO_MENTIONS]:
        return sure[0]
    token = next((at for pattern in TOKEN_NAMES for at in named(pattern, names)), None)
    numeric = [at for at in (*by_name, last) if contents[at] in (Content.NUMBERS, Content.ZEROS)]
    tagged = [at for at, held in enumerate(contents) if held >= Content.CHUNKS and at != token]
    if tagged and token is None and tagged[-1] > 0:
        token = find_token_column(columns, names, tagged[-1], _plainly_tags(contents))
        if token < tagged[-1]:
            tagged = [at for at in tagged if at > token]
    if numeric or any(contents[at] >= Content.NO_MENTIONS for at in tagged if at not in predicted):
        tagged = [at for at in tagged if at not in predicted]
    if numeric and all(contents[at] <= Content.NO_MENTIONS for at in tagged) and (source.options.labels or not tagged):
        return numeric[0]
    if sparse := [at for at in by_name if contents[at] == Content.SPARSE_NAMES and not tagged]:
        return sparse[0]
    if not tagged:
        is_io = (source.options.scheme or "").upper() == "IO"
        return last if is_io or (last == 1 and set(columns[last]) <= set(OUTSIDE)) else None
    best = max(tagged, key=lambda at: (contents[at], "O" in columns[at] and contents[at] == Content.BARE_TYPES))
    empty = [at for at in tagged if contents[at] == Content.NO_MENTIONS]
    if best in empty:
        usual = [at for at in empty if source.like and source.like.column == str(at + 1)]
        return (usual or [at for at in empty if "O" in columns[at]] or empty)[-1]
    # Layers of nested mentions stand side by side, and the first stays the first even if it is emptied.
    return best - 1 if best - 1 in empty and best + 1 in tagged else best


def _tags_in(column: Column) -> Counter[str]:
    counts: Counter[str] = Counter()
    tag_in = TagCell().tag_in
    for cell, times in Counter(column).items():
        counts[tag_in(cell)] += times
    return counts


def content_of(column: Column) -> Content:
    counts = _tags_in(column)
    outside_tag = outside_among(counts)
    blanks = counts[""] + counts["_"] + counts["-"]
    outside = sum(counts[tag] for tag in {"O", "o", "0", outside_tag} - {"", "_", "-"})
    inside = {tag: times for tag, times in counts.items() if tag not in ("", outside_tag, *OUTSIDE)}
    if not inside:
        return Content.NO_MENTIONS if outside > counts["0"] else Content.ZEROS if outside else Content.BLANK
    if all(tag.removeprefix("-").isdecimal() for tag in inside):
        return Content.NUMBERS
    if are_bare([tag for tag in inside if tag not in ("B-O", "I-O")][: 5 * _FEW_ROWS]):
        are_names = len(inside) <= max(8, len(column) // 6) and all(any(map(str.isalpha, tag)) for tag in inside)
        if are_names and outside >= _LEAST_OUTSIDE * len(column):
            return Content.BARE_TYPES
        if are_names and blanks >= _LEAST_OUTSIDE * len(column) and not any("=" in tag for tag in inside):
            return Content.SPARSE_NAMES
        if len(inside) > _FEW_ROWS and outside < _LEAST_OUTSIDE * len(column):
            return Content.OTHER  # words, which are not worth looking at one by one
    junk = sum(times for tag, times in inside.items() if not is_tag(tag))
    if junk > max(0.1 * len(column), min(1, len(column) - 2)) or 2 * junk > sum(inside.values()):
        return Content.OTHER
    types: Counter[str] = Counter()
    for tag, times in inside.items():
        if parts := lettered(tag):
            types[parts["type"]] += times
    has_outside = outside or counts["_"] or counts["-"]
    if not types:
        return Content.UNTYPED if outside else Content.CHUNKS if "B" in inside else Content.OTHER
    if 2 * sum(types[kind] for kind in _CHUNK_TYPES) > types.total():
        return Content.CHUNKS
    if len(types) > 25 and 5 * len(types) > types.total():
        return Content.LINKS
    return Content.TAGS if has_outside or len(column) <= _FEW_ROWS else Content.TAGS_WITHOUT_OUTSIDE
