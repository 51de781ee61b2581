"""Column files in any dialect, CSV among them: a token on each line, and its tag in some column."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows.cells import NumberCell, Quoted, Spaces, Splitter, WholeCell
from spanmend.corpus.formats.rows.column_roles import Content, Roles, find_roles
from spanmend.corpus.formats.rows.dialect import Dialect, samples
from spanmend.corpus.formats.rows.headers import declared_names, find_header, is_header, says_predicted
from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.markers import DOCUMENT_START, REMARK_STARTS
from spanmend.corpus.formats.rows.scanner import RowScanner, several_tags_error
from spanmend.corpus.formats.rows.stacked import read_stacked
from spanmend.corpus.formats.rows.token_tags import TokenTagLayout
from spanmend.corpus.formats.tagging import is_tag, lettered
from spanmend.corpus.options import ALL_COLUMNS
from spanmend.corpus.schemes import UNTAGGED

_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+){0,2}:(?=.)")
_NUMBERED_CHARACTER = re.compile(r"[^\x00-\u2e7f][0-9]{1,2}")


def read(source: Input) -> Layout:
    _refuse_sentences_in_cells(source)
    dialect = find_dialect(source)
    if dialect is None:
        raise _no_tags(source)
    roles = dialect.roles
    _refuse_unknown_column(source, roles)
    if roles.content == Content.NUMBERS or (roles.content == Content.ZEROS and source.options.labels):
        dialect = replace(dialect, tag_cell=NumberCell(Labels.given(source)))
    if roles.has_token_tags:
        return read_token_tags(source, dialect)
    if not source.guesses.as_before_documents:
        _refuse_unfit_column(source, roles)
    return read_rows(source, dialect)


def _refuse_sentences_in_cells(source: Input) -> None:
    """Cut at its spaces, a file whose sentences are about equally long would pass for a table."""
    lines = next(samples(source))[:100]
    for separator in "\t,;":
        found = [(n, cell) for n, line in enumerate(lines, 1) if (cell := _tags_of_a_sentence(line, separator))]
        if 3 * len(found) > len(lines):
            raise several_tags_error(source, found[0][1], found[0][0])


def _tags_of_a_sentence(line: str, separator: str) -> str | None:
    """The cell that has a tag for each of another cell's several words."""
    cells = [cell.strip('"').split() for cell in line[:2_000].split(separator)]
    lengths = [len(words) for words in cells if len(words) > 1 and not all(map(is_tag, words))]
    return next((" ".join(words) for words in cells if len(words) in lengths and all(map(is_tag, words))), None)


def _refuse_unknown_column(source: Input, roles: Roles) -> None:
    taken = [roles.tag, roles.types.type] if roles.types else [roles.tag]
    spellings = [spelling for at in taken for spelling in (str(at + 1), roles.name(at).casefold())]
    if source.options.column and source.options.column.casefold() not in (*spellings, ALL_COLUMNS):
        known = ", ".join(map(roles.name, range(min(roles.width, 30))))
        raise source.error(f"it has no column {source.options.column!r}. Give --column one of {known}.")


def _refuse_unfit_column(source: Input, roles: Roles) -> None:
    options, name = source.options, roles.name(roles.tag)
    if not options.column or options.has_all_columns:
        if says_predicted(name) and not options.with_unannotated:
            problem = f"its tags are in the column {name!r}, and a prediction is no annotation."
            raise source.error(f"{problem} To read them all the same, give --column {name}.")
        return
    is_empty_beside_tags = roles.content in (Content.ZEROS, Content.NO_MENTIONS) and bool(roles.further_tags)
    is_filler = is_empty_beside_tags and roles.outside != "O" and not options.labels
    is_blank = roles.content == Content.BLANK and roles.width > 2
    are_words = roles.content == Content.OTHER and (options.scheme or "").upper() != "IO"
    if is_filler or is_blank or are_words:
        values = ", ".join(map(quoted, sorted(roles.usual_tags)[:3]))
        others = ", ".join(map(roles.name, roles.further_tags))
        remedy = f"Tags are in column {others}." if others else "Give --column the column that has them."
        labels = " If they are types, write O for outside, or add --scheme IO to take all as types." * are_words
        raise source.error(f"column {name} holds no entity tags, but values such as {values}. {remedy}{labels}")


def read_rows(source: Input, dialect: Dialect) -> RowLayout:
    scanner = RowScanner(source, dialect)
    tagged = scanner.scan()
    width, token, tag_column = dialect.roles[:3]
    first = next((tag for tags in tagged.tags for tag in tags if tag != "O"), "")
    # With no B tag, IOB1 looks like IO. CoNLL-2003's own layout is IOB1, and elsewhere we add no new kind of tag.
    is_conll_2003 = width in (4, 5) and (token, tag_column) == (0, width - 1) and first.startswith("I-")
    usual_scheme = "IOB1" if is_conll_2003 else "BIO"
    if (scanner.further_tags or dialect.roles.depths) and not dialect.roles.types:
        return read_stacked(scanner, usual_scheme)
    return RowLayout(scanner, tagged.read(source, usual_scheme))


def read_token_tags(source: Input, dialect: Dialect) -> RowLayout:
    scanner = RowScanner(source, replace(dialect, tag_cell=WholeCell()))
    if all(tags.count(UNTAGGED) == len(tags) for tags in scanner.scan().tags):
        raise source.error(f"its column {dialect.roles.name(dialect.roles.tag)} is empty. Give --column another.")
    return TokenTagLayout(scanner)


def find_dialect(source: Input) -> Dialect | None:
    best = None
    for lines in samples(source):
        best = _best_dialect(source, lines)
        if best is None or best.roles.content not in (Content.NO_MENTIONS, Content.ZEROS, Content.BLANK):
            break
    return best


def _best_dialect(source: Input, lines: list[str]) -> Dialect | None:
    """The way of cutting lines that gives the likeliest column of tags."""
    found: list[Dialect] = []
    for dialect in filter(None, (_dialect(source, lines, splitter) for splitter in _splitters(source, lines))):
        if dialect.roles.content == Content.TAGS or (dialect.roles.has_token_tags and not found):
            return dialect
        found.append(dialect)
    return max(found, key=lambda dialect: dialect.roles.content, default=None)


def _splitters(source: Input, lines: list[str]) -> Iterator[Splitter]:
    rows = _without_remarks([line for line in lines if line.strip()])
    for separator in "\t,;|":
        if 2 * sum(separator in row for row in rows) > len(rows):
            is_quoted = separator != "\t" or _has_quoted_tabs(source.text)
            if not (_has_spaced_columns(rows) if separator == "\t" else _joins_tags(rows, separator)):
                yield Quoted(separator) if is_quoted else Splitter(separator)
    yield Spaces()


def _without_remarks(lines: list[str]) -> list[str]:
    rows = [line for line in lines if DOCUMENT_START not in line]
    plain = [line for line in rows if not line.startswith(("#", '"#'))]
    return plain or [line for line in rows if is_tag(line.split()[-1])] or rows or lines


def _has_quoted_tabs(text: str) -> bool:
    """Whether a spreadsheet saved it: then a quotation mark is never a cell by itself."""
    if '"' not in text or text.startswith('"\t') or '\n"\t' in text or '\t"\t' in text:
        return False
    return any(sign in text for sign in ('""""\t', '","\t', '\t"O"', '"\t"'))


def _has_spaced_columns(rows: list[str]) -> bool:
    """Whether what stands before the first tab is more than a token in every row."""
    return len(rows) > 5 and all(" " in row.partition("\t")[0].strip() for row in rows)


def _joins_tags(rows: list[str], separator: str) -> bool:
    """Whether it stands between the layers of one cell, as in `Peru I-ORG|B-GPE`."""
    firsts = (row.partition(separator)[0].split() for row in rows)
    return 2 * sum(len(words) > 1 and (words[-1] == "O" or bool(lettered(words[-1]))) for words in firsts) > len(rows)


def _dialect(source: Input, lines: list[str], splitter: Splitter) -> Dialect | None:
    header_line, names = find_header(lines, splitter)
    dialect = _dialect_below(source, lines, splitter, header_line, names)
    is_guessed = header_line > 1 and not is_header(names) and (source.options.column or "").isdecimal()
    if dialect and dialect.roles.has_token_tags and is_guessed:  # it is a row with a rare tag
        return _dialect_below(source, lines, splitter, 0, [])
    return dialect


def _dialect_below(
    source: Input, lines: list[str], splitter: Splitter, header_line: int, names: list[str]
) -> Dialect | None:
    body = lines[header_line:]
    filled = [line for line in body if line.replace(splitter.separator, "").strip()]
    rows = list(map(splitter.cells, _without_remarks(filled)))
    rows = [row for row in rows if any(row) and row != names and not _is_markup(row)] or rows
    if not rows:
        return None
    has_blank_lines = any(not line.replace(splitter.separator, "").strip() for line in body[1:-2])
    roles = find_roles(
        source, rows, names or declared_names(lines), has_blank_lines=has_blank_lines and not splitter.is_csv
    )
    if roles is None:
        return None
    tokens = [row[roles.token] for row in rows if len(row) == roles.width]
    is_entity_column = roles.content >= Content.NO_MENTIONS
    if splitter.is_csv and not is_entity_column and all(len(token.split()) > 1 for token in tokens):
        return None  # the separator is a part of tags such as N|sg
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
        "on each line; name the tags' column with --column, also for parts of speech. "
        "JSON, CoNLL-U, CSV, brat and DocBin are also read.",
        number,
    )
