"""Columns that repeat the tags, as `tag_id` does. An edit keeps each of them in step, or is refused.

A column is a twin only if it follows from the tags in every row. One that differs anywhere is someone else's opinion.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.rows.dialect import Dialect
from spanmend.corpus.formats.tagging import Notation, Tagging
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.schemes import SCHEMES

Rows = Iterable[tuple[Sentence, list[list[str]]]]
"""Each sentence with the cells of its rows."""

# With any other word in its name, as in NE-FINE or annotator2, a column of tags is another layer or opinion.
_PLAIN_TAG_NAME = re.compile(
    r"(?i)(?:ner|tag|label|class|target|bioes|bio|iob2?|bil[ou]{2})s?"
    r"(?:[-_ ]?(?:tag|label|bioes|bio|iob2?|bil[ou]{2}|str|name|idx?|index|num|int|code)s?){0,2}"
)
_MOST_TELLING = Tagging(SCHEMES["BIOES"])


class TwinColumn(NamedTuple):
    column: int
    name: str
    notation: Notation
    values: dict[str, str] | None
    """What it has for each tag, unless that is the tag itself."""

    def cells(self, spans: Spans, length: int) -> list[str]:
        tags = self.notation.write(spans, length)
        return tags if self.values is None else [self.values[tag] for tag in tags]

    def objection(self, spans: Spans, length: int) -> str | None:
        tags = self.notation.write(spans, length)
        missing = next((tag for tag in tags if self.values is not None and tag not in self.values), None)
        problem = f"column {self.name} repeats the tags and must change with them, but has no value for {missing!r}"
        return missing and f"{problem}; give a label list that has it with --labels, or remove the column"

    def splices(self, dialect: Dialect, line: str, value: str) -> Iterator[Splice]:
        splitter, cells = dialect.split(line)
        column = _place_in(dialect, cells, self.column)
        if column is not None and (old := cells[column].strip()) != value:
            start, end = splitter.extent(line, slice(column, column + 1))
            yield Splice(start, end, splitter.written(cells[column].replace(old, value, 1), line[start:end]))


def find_twins(source: Input, dialect: Dialect, notation: Notation, rows: Callable[[], Rows]) -> list[TwinColumn]:
    roles = dialect.roles
    if dialect.column or dialect.format not in ("columns", "CSV"):
        return []
    type_column = roles.types.type if roles.types else None
    taken = {roles.token, roles.tag, roles.numbering, roles.sentence, roles.document, type_column, *roles.depths}
    twins: list[TwinColumn] = []
    for column in range(roles.width):
        name = roles.name(column)
        is_unnamed = name.isdecimal()
        if column in taken or not (is_unnamed or _PLAIN_TAG_NAME.fullmatch(name)):
            continue
        for own in (notation, _MOST_TELLING):
            if values := _values_by_tag(dialect, column, own, rows()):
                is_spelled_out = all(tag == value for tag, value in values.items())
                twins.append(TwinColumn(column, name, own, None if is_spelled_out else _with_labels(source, values)))
                break
    return twins


def _values_by_tag(dialect: Dialect, column: int, notation: Notation, rows: Rows) -> dict[str, str] | None:
    """None unless each tag has one value, and a value of its own. With no name, it takes numbers that recur."""
    is_named = not dialect.roles.name(column).isdecimal()
    values: dict[str, str] = {}
    recurs = False
    for sentence, own_rows in rows:
        for tag, cells in zip(notation.write(sentence.spans, len(own_rows)), own_rows, strict=True):
            if (place := _place_in(dialect, cells, column)) is None:
                continue
            value = cells[place].strip()
            recurs = recurs or tag in values
            if values.setdefault(tag, value) != value or not (value.isdecimal() or (is_named and value)):
                return None
    are_distinct = 1 < len(values) == len(set(values.values()))
    return values if are_distinct and (is_named or recurs) else None


def _place_in(dialect: Dialect, cells: Sequence[str], column: int) -> int | None:
    """A token that holds the separator pushes the cells after it on."""
    extra = len(cells) - dialect.roles.width
    if extra < 0:
        return None
    return column + extra if column > dialect.roles.token else column


def _with_labels(source: Input, values: dict[str, str]) -> dict[str, str]:
    """With the numbers of the tags that do not occur, if a label list agrees with those that do."""
    if not source.options.labels:
        return values
    listed = {tag: str(number) for tag, number in Labels.given(source).numbers.items()}
    return listed if values.items() <= listed.items() else values
