"""Column files in any dialect, CSV among them: a token on each line, and its tag in some column."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows.cells import NumberCell, Quoted, Spaces, Splitter
from spanmend.corpus.formats.rows.column_roles import Content, find_roles, is_header
from spanmend.corpus.formats.rows.dialect import Dialect, samples
from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import DOCUMENT_START, REMARK_STARTS, RowScanner
from spanmend.corpus.tagging import is_tag

_DECLARED_NAMES = re.compile(r"#\s*global\.columns\s*=(.*)")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+){0,2}:(?=.)")
_NUMBERED_CHARACTER = re.compile(r"[^\x00-\u2e7f][0-9]{1,2}")


def read(source: Input) -> Layout:
    dialect = find_dialect(source)
    if dialect is None:
        raise _no_tags(source)
    roles = dialect.roles
    if source.options.column and source.options.column.casefold() not in (
        str(roles.tag + 1),
        roles.name(roles.tag).casefold(),
    ):
        known = ", ".join(map(roles.name, range(min(roles.width, 30))))
        raise source.error(f"it has no column {source.options.column!r}. Give --column one of {known}.")
    if roles.content == Content.NUMBERS or (roles.content == Content.ZEROS and source.options.labels):
        dialect = replace(dialect, tag_cell=NumberCell(Labels.given(source)))
    return read_rows(source, dialect)


def read_rows(source: Input, dialect: Dialect) -> RowLayout:
    tagged = RowScanner(source, dialect).scan()
    width, token, tag_column = dialect.roles[:3]
    first = next((tag for tags in tagged.tags for tag in tags if tag != "O"), "")
    # With no B tag, IOB1 looks like IO. CoNLL-2003's own layout is IOB1, and elsewhere we add no new kind of tag.
    is_conll_2003 = width in (4, 5) and (token, tag_column) == (0, width - 1) and first.startswith("I-")
    return RowLayout(source, dialect, tagged, tagged.read(source, "IOB1" if is_conll_2003 else "BIO"))


def find_dialect(source: Input) -> Dialect | None:
    best = None
    for lines in samples(source):
        best = _best_dialect(source, lines)
        if best is None or best.roles.content not in (Content.NO_MENTIONS, Content.ZEROS):
            break
    return best


def _best_dialect(source: Input, lines: list[str]) -> Dialect | None:
    """The way of cutting lines that gives the likeliest column of tags."""
    found = []
    for dialect in filter(None, (_dialect(source, lines, splitter) for splitter in _splitters(source, lines))):
        if dialect.roles.content == Content.TAGS:
            return dialect
        found.append(dialect)
    return max(found, key=lambda dialect: dialect.roles.content, default=None)


def declared_names(lines: list[str]) -> list[str]:
    """The names of the columns in CoNLL-U Plus."""
    return next((found[1].split() for found in map(_DECLARED_NAMES.match, lines[:5]) if found), [])


def _splitters(source: Input, lines: list[str]) -> Iterator[Splitter]:
    rows = _without_remarks([line for line in lines if line.strip()])
    for separator in "\t,;|":
        if 2 * sum(separator in row for row in rows) > len(rows):
            is_quoted = separator != "\t" or _has_quoted_tabs(source.text)
            if separator != "\t" or not _has_spaced_columns(rows):
                yield Quoted(separator) if is_quoted else Splitter(separator)
    yield Spaces()


def _without_remarks(lines: list[str]) -> list[str]:
    rows = [line for line in lines if DOCUMENT_START not in line]
    plain = [line for line in rows if not line.startswith(("#", '"#'))]
    return plain or [line for line in rows if is_tag(line.split()[-1])] or rows or lines


def _has_quoted_tabs(text: str) -> bool:
    """Whether a spreadsheet saved it: then a quotation mark is never a cell by itself."""
    signs = ('""""\t', '","\t', '\t"O"')
    return '"' in text and any(sign in text for sign in signs) and not ('\n"\t' in text or '\t"\t' in text)


def _has_spaced_columns(rows: list[str]) -> bool:
    """Whether what stands before the first tab is more than a token in every row."""
    return len(rows) > 5 and all(" " in row.partition("\t")[0].strip() for row in rows)


def _dialect(source: Input, lines: list[str], splitter: Splitter) -> Dialect | None:
    header_line, names = _header(lines, splitter)
    body = lines[header_line:]
    filled = [line for line in body if line.replace(splitter.separator, "").strip()]
    rows = list(map(splitter.cells, _without_remarks(filled)))
    rows = [row for row in rows if row != names and not _is_markup(row)] or rows
    if not rows:
        return None
    has_blank_lines = any(not line.replace(splitter.separator, "").strip() for line in body[1:-2])
    roles = find_roles(
        source, rows, names or declared_names(lines), has_blank_lines=has_blank_lines and not splitter.is_csv
    )
    if roles is None:
        return None
    tokens = [row[roles.token] for row in rows if len(row) == roles.width]
    prefix = _LANGUAGE_PREFIX.match(tokens[0])
    return Dialect(
        "CSV" if splitter.is_csv else "columns",
        splitter,
        roles,
        header_line=header_line,
        restarts_index=roles.numbering is not None and roles.sentence is None and not has_blank_lines,
        prefix=prefix[0] if prefix and len(tokens) > 1 and all(t.startswith(prefix[0]) for t in tokens) else "",
        numbered_characters=_are_numbered_characters(tokens),
    )


def _is_markup(row: list[str]) -> bool:
    return row[0].startswith(REMARK_STARTS) and len(row[0]) > 1 and not any(is_tag(cell.strip()) for cell in row[1:])


def _header(lines: list[str], splitter: Splitter) -> tuple[int, list[str]]:
    """The number of the line that names the columns, and the names. Titles may stand above it, but no tags."""
    untagged: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines[:20], 1):
        cells = splitter.cells(line)
        if len(cells) > 1 and any(cells) and not cells[0].startswith(("# ", "##")):
            if is_header(cells):
                return number, cells
            if any(is_tag(cell.strip()) for cell in cells):
                break
            untagged.append((number, cells))
    # A CSV file may name its columns in any language. Bare types, unlike such names, are upper-case or recur.
    for number, cells in untagged if splitter.is_csv else ():
        is_words = all(any(map(str.isalpha, cell)) for cell in cells[1:]) and not cells[0].isdecimal()
        if is_words and not cells[-1].isupper() and not any(line.endswith(cells[-1]) for line in lines[number:]):
            return number, cells
    return 0, []


def _are_numbered_characters(tokens: list[str]) -> bool:
    numbered = all(len(token) > 1 and token[-1].isdecimal() for token in tokens)
    return numbered and 2 * sum(_NUMBERED_CHARACTER.fullmatch(token) is not None for token in tokens) > len(tokens)


def _no_tags(source: Input) -> Exception:
    lines = next(samples(source)) or [source.text[:100]]
    number, line = next(
        ((n, line) for n, line in enumerate(lines, 1) if line.strip() and line[0] != "#"), (1, lines[0])
    )
    return source.error(
        f"no column of entity tags found in lines such as {quoted(line)}. A column file has one token and its tag "
        "on each line; name the tags' column with --column. JSON, CoNLL-U, CSV, brat and DocBin are also read.",
        number,
    )
