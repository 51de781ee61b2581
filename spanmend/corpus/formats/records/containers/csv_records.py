"""CSV and TSV with a record on each row: Label Studio's exports, and tables with a sentence or a list in a cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from spanmend.corpus.files.decoding import Splice, line_end_of
from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.records.containers.cell_lists import CutShortError, Separated
from spanmend.corpus.formats.records.containers.container import Container, Record
from spanmend.corpus.formats.records.containers.csv_columns import Lists, find_lists, is_header
from spanmend.corpus.formats.records.containers.csv_text import CsvDialect, Row, content, extent, is_quoted
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.tags.tag_fields import TOKEN_FIELDS

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_SAMPLE_ROWS = 100
_MOST_TITLE_ROWS = 5
_ID_NAME = re.compile(r"(.*_)?id")
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")


def open_csv(source: Input) -> Container | None:
    for separator in _SEPARATORS:
        if table := _open(source, CsvDialect(separator)):
            # Many programs write TSV with no quoting, and a sentence may well start and end with a quotation mark.
            if separator == "\t" and not table.quotes_every_text and table.dialect.has_stray_quotes(source.text):
                return _open(source, CsvDialect(separator, has_quoting=False)) or table
            return table
    return None


def _open(source: Input, dialect: CsvDialect) -> CsvRecords | None:
    rows = dialect.rows(source.text)
    top = list(islice(rows, _MOST_TITLE_ROWS + 1))
    titles = next((at for at, row in enumerate(top) if sum(bool(cell.strip()) for cell in row.cells) > 1), None)
    if titles is None:
        return None
    header = top[titles] if is_header(top[titles].cells) else None
    if titles and not header:  # what looks like a title is then the header, with another separator
        return None
    sample = [*(top[titles + 1 :] if header else top), *islice(rows, _SAMPLE_ROWS)]
    width = len(top[titles].cells)
    names = _distinct([name.strip() for name in header.cells] if header else [""] * width)
    regular = [row.cells for row in sample if len(row.cells) == width]
    if not regular or 2 * len(regular) < len(sample) or not find_lists(names, list(zip(*regular, strict=True))):
        return None
    regular += _rows_that_fill_blank_columns(regular, rows)
    lists = find_lists(names, list(zip(*regular, strict=True)))
    return lists and CsvRecords(source, dialect, names, lists, top[titles], sample[0])


def _distinct(names: Sequence[str]) -> list[str]:
    """A column with no name of its own goes by its number."""
    return [name if name and name not in names[:at] else str(at + 1) for at, name in enumerate(names)]


def _rows_that_fill_blank_columns(sample: Sequence[list[str]], later: Iterator[Row]) -> list[list[str]]:
    """An export may start with any number of tasks that have no region."""
    width, found = len(sample[0]), []
    blank = {at for at in range(width) if all(cells[at] in ("", "[]") for cells in sample)}
    while blank and (row := next(later, None)):
        if len(row.cells) == width and (filled := {at for at in blank if row.cells[at] not in ("", "[]")}):
            found.append(row.cells)
            blank -= filled
    return found


class CsvRecords(Container):
    """A key is where a row starts."""

    def __init__(
        self, source: Input, dialect: CsvDialect, names: list[str], lists: Lists, header: Row, first: Row
    ) -> None:
        super().__init__(source)
        self.name = "TSV" if dialect.separator == "\t" else "CSV"
        self.dialect, self._names, self._spellings = dialect, list(names), lists.spellings
        if lists.tokens is not None and names[lists.tokens].casefold() not in TOKEN_FIELDS and "tokens" not in names:
            self._names[lists.tokens] = "tokens"
        self._id_names = list(filter(_ID_NAME.fullmatch, self._names))
        self.quotes_every_text = all(map(is_quoted, dialect.cells_at(source.text, header.start)))
        self._first, self._last = first, first.start

    def __iter__(self) -> Iterator[Record]:
        for start, line, cells in self.dialect.rows(self.source.text, self._first.start, self._first.line):
            self._last = max(self._last, start)
            yield Record(self._record(cells, line), start, line)

    def _record(self, cells: list[str], line: int | None = None) -> dict[str, Json]:
        width = len(self._names)
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            problem = f"the row that starts {quoted(cells[0])} has {len(cells)} cells, not {width}."
            remedy = "Give it a cell for each column, with quotes around any that holds a separator or a line break."
            raise self.source.error(f"{problem} {remedy}", line)
        record: dict[str, Json] = dict(zip(self._names, cells, strict=False))
        for name in self._id_names:
            if _INTEGER.fullmatch(record[name]):
                record[name] = int(record[name])
        for at, spelling in self._spellings.items():
            try:
                record[self._names[at]] = spelling.read(cells[at])
            except ValueError as error:
                problem = "is no list as JSON or Python writes one. Mend it, or export the file again."
                if isinstance(error, CutShortError):
                    problem = "was cut short with `...` when it was saved. Save the data as JSON lines or Parquet."
                raise self.source.error(f"{quoted(cells[at])} in `{self._names[at]}` {problem}", line) from None
        return record

    def facts(self) -> dict[str, str | int]:
        separator = _SEPARATORS[self.dialect.separator]
        return {"records": f"rows, with {separator} between cells", "encoding": self.source.encoded.describe()}

    def value_at(self, key: int) -> Json:
        return self._record(list(map(content, self.dialect.cells_at(self.source.text, key))))

    def cannot_hold(self, kind: str) -> str | None:
        if not self.source.encoded.can_encode(kind):
            return f"the type {kind!r} cannot be written in {self.source.encoded.codec}"
        if not self.dialect.has_quoting and self.dialect.separator in kind:
            return f"the type {kind!r} holds a tab, which separates the cells"
        for at, spelling in self._spellings.items():
            is_tags = isinstance(spelling, Separated) and self._names[at].casefold() not in TOKEN_FIELDS
            if is_tags and spelling.read(kind) != [kind]:
                return f"the type {kind!r} would be taken for several tags in `{self._names[at]}`"
        return None

    def rewrite(self, changed: Mapping[int, Json], added: Sequence[Json]) -> bytes:
        text, splices = self.source.text, []
        for start, new in changed.items():
            old = self.value_at(start)
            for at, (name, cell) in enumerate(zip(self._names, self.dialect.cells_at(text, start), strict=False)):
                if new.get(name) != old[name]:
                    value = self._spelled(at, new.get(name), content(cell))
                    splices.append(Splice(*extent(cell), self.dialect.written(value, in_quotes=is_quoted(cell))))
        if added:
            last = self.dialect.cells_at(text, self._last)
            _, end = extent(last[-1])
            line_end = line_end_of(text[end:] or text)
            splices.append(Splice(end, end, "".join(line_end + self._new_row(record, last) for record in added)))
        encoded = self.source.encoded
        if unwritable := next((splice.text for splice in splices if not encoded.can_encode(splice.text)), None):
            raise self.source.error(f"{quoted(unwritable)} cannot be written in {encoded.codec}. Save it as UTF-8.")
        return encoded.splice(text, splices)

    def _new_row(self, record: Json, last: Sequence[re.Match[str]]) -> str:
        cells = []
        for at, name in enumerate(self._names):
            value = record.get(name)
            in_quotes = self.quotes_every_text and (is_quoted(last[at]) or not isinstance(value, int))
            cells.append(self.dialect.written(self._spelled(at, value, ""), in_quotes=in_quotes))
        return self.dialect.separator.join(cells)

    def _spelled(self, column: int, value: Json, old_cell: str) -> str:
        if value is None:
            return ""
        if not isinstance(value, list) or not (spelling := self._spellings.get(column)):
            return str(value)
        cell = spelling.write(value, old_cell)
        if len(spelling.read(cell)) != len(value):
            problem = f"{quoted(value)} cannot be written in `{self._names[column]}`, as an item holds the separator."
            raise self.source.error(f"{problem} Keep that sentence in another file.")
        return cell
