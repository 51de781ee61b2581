"""Printing a table for a terminal, a program, a spreadsheet or a paper. In each, a cell's text stays text."""

import csv
import io
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from connector.terminal.console import print_json
from spanmend.corpus.text.display import printable
from spanmend.measure.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


class Style(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


StyleOption = Annotated[Style, typer.Option("--format", case_sensitive=False, help="How to print the tables.")]

_WIDEST_PADDING = 60  # one long cell must not push a whole column off the screen
_IDENTIFIERS = ("line", "sentence", "task")  # numbers that people type again, so shown without separators
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_MARKDOWN_SPECIALS = re.compile(r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])")
_LATEX_SPECIALS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$"}
)


def print_table(frame: DataFrame, style: str = Style.TABLE, title: str | None = None) -> None:
    """Print a DataFrame, with its index if that has a name. JSON is one line: a list with an object for each row."""
    if style == Style.JSON:
        print_json(records(frame))
    elif style == Style.CSV:
        sys.stdout.write(to_csv(frame))
    else:
        print_tables([as_table(title, *_values(frame))], style)


def as_table(title: str | None, header: list[str], rows: Iterable[Iterable[object]]) -> Table:
    return Table(title, header, [[_cell(value, name) for value, name in zip(row, header, strict=True)] for row in rows])


def print_tables(tables: Iterable[Table], style: str = Style.TABLE) -> None:
    """Print finished tables as plain text, Markdown or LaTeX."""
    print("\n\n".join("\n".join(_WRITERS[style](table)) for table in tables))


def records(frame: DataFrame) -> list[dict[str, object]]:
    """The rows as objects that JSON can hold."""
    header, rows = _values(frame)
    return [dict(zip(header, row, strict=True)) for row in rows]


def to_csv(frame: DataFrame) -> str:
    """The frame as CSV. A spreadsheet would run text such as `=1+1`, so that gets an apostrophe before it."""
    header, rows = _values(frame)
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return output.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + value.replace("\r", " ")


def _values(frame: DataFrame) -> tuple[list[str], list[list[object]]]:
    """The header, and the rows as values that JSON can hold, with None for what is missing."""
    if any(frame.index.names):
        frame = frame.reset_index()
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [str(column) for column in frame.columns], [[_plain(value) for value in row] for row in rows]


def _plain(value: object) -> object:
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else value


def _cell(value: object, column: str) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    if type(value) is int and column not in _IDENTIFIERS:
        return f"{value:,}"
    return "" if value is None else str(value)


def _as_text(table: Table) -> list[str]:
    from rich.cells import cell_len

    header, *rows = ([printable(cell) for cell in row] for row in (table.header, *table.rows))
    full_rows = [header, *(row for row in rows if not table.is_heading(row))]
    widths = [min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*full_rows, strict=True)]
    figures = table.figure_columns()

    def line(row: Sequence[str]) -> str:
        if table.is_heading(row):
            return _bold(row[0])
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, figures, strict=True))
        return "  ".join(cells).rstrip()

    lines = [line(header), "  ".join("-" * width for width in widths), *map(line, rows)]
    title = [_bold(printable(table.title))] if table.title else []
    return title + lines + (textwrap.wrap(printable(table.note), 100) if table.note else [])


def _bold(text: str) -> str:
    return typer.style(text, bold=True) if sys.stdout.isatty() else text


def _as_markdown(table: Table) -> list[str]:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", printable(text))

    def line(row: Sequence[str]) -> str:
        cells = [f"**{escape(row[0])}**"] if table.is_heading(row) else [escape(cell) for cell in row]
        return f"| {' | '.join(cells + [''] * (len(table.header) - len(cells)))} |"

    rule = f"|{'|'.join('---:' if right else '---' for right in table.figure_columns())}|"
    title = [f"**{escape(table.title)}**", ""] if table.title else []
    return [*title, line(table.header), rule, *map(line, table.rows), *(["", escape(table.note)] if table.note else [])]


def _as_latex(table: Table) -> list[str]:
    def escape(text: str) -> str:
        return printable(text).translate(_LATEX_SPECIALS)

    def line(row: Sequence[str]) -> str:
        if table.is_heading(row):
            return rf"\multicolumn{{{len(table.header)}}}{{l}}{{\textit{{{escape(row[0])}}}}} \\"
        return " & ".join(map(escape, row)) + r" \\"

    columns = "".join("r" if right else "l" for right in table.figure_columns())
    # LaTeX numbers its tables itself.
    caption = ". ".join(filter(None, (re.sub(r"^Table \d+\. ", "", table.title or ""), table.note)))
    return [
        *(r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}"),
        *(r"\hline", line(table.header), r"\hline", *map(line, table.rows), r"\hline", r"\end{tabular}"),
        *([rf"\caption{{{escape(caption)}}}"] if caption else []),
        r"\end{table}",
    ]


_WRITERS: dict[str, Callable[[Table], list[str]]] = {
    Style.TABLE: _as_text,
    Style.MARKDOWN: _as_markdown,
    Style.LATEX: _as_latex,
}
