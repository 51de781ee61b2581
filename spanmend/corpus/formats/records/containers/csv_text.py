"""The rows of a CSV text, with the place of each cell, which the csv module does not give and an exact edit needs."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_QUOTED = r'[^"]*+(?:""[^"]*+)*+'


class Row(NamedTuple):
    start: int
    line: int
    cells: list[str]


class CsvDialect:
    """How cells are separated, and whether quotes enclose them or are characters like any other."""

    def __init__(self, separator: str, *, has_quoting: bool = True) -> None:
        self.separator, self.has_quoting = separator, has_quoting

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        never = "" if self.has_quoting else "(?!)"
        quoted = rf'{never} *+"(?P<quoted>{_QUOTED})" *+'
        plain = rf"(?P<plain>[^{self.separator}\r\n]*+)"
        return re.compile(rf"(?:{quoted}|{plain})(?:(?P<separator>{self.separator})|\r{{0,2}}\n|\r|\x1a?\Z)")

    def cells_at(self, text: str, start: int) -> list[re.Match[str]]:
        """The cells of the row that starts there. Each has the group `quoted` or the group `plain`."""
        cells = []
        for cell in self._cell.finditer(text, start):
            cells.append(cell)
            if not cell["separator"]:
                break
        return cells

    def rows(self, text: str, start: int = 0, line: int = 1) -> Iterator[Row]:
        """The rows from an offset on, without those that are blank."""
        line_mark = "\n" if "\n" in text else "\r"
        while start < len(text):
            cells = self.cells_at(text, start)
            values = list(map(content, cells))
            if any(value.strip(" \t\x1a") for value in values):
                yield Row(start, line, values)
            end = cells[-1].end()
            start, line = end, line + text.count(line_mark, start, end)

    def has_stray_quotes(self, text: str) -> bool:
        """Whether a quote stands where no program that quotes its cells would put one."""
        cell = rf'(?:"{_QUOTED}"|[^"{self.separator}\r\n]*+)'
        return '"' in text and not re.fullmatch(rf"{cell}(?:[{self.separator}\r\n]{cell})*+", text)

    def written(self, value: str, *, in_quotes: bool) -> str:
        needs_quotes = any(character in value for character in f'{self.separator}"\r\n')
        return f'"{escaped(value)}"' if self.has_quoting and (in_quotes or needs_quotes) else value


def content(cell: re.Match[str]) -> str:
    plain = cell["plain"]
    return cell["quoted"].replace('""', '"') if plain is None else plain


def is_quoted(cell: re.Match[str]) -> bool:
    return cell["plain"] is None


def extent(cell: re.Match[str]) -> tuple[int, int]:
    """Where a cell is written, with its quotes."""
    return (cell.start("quoted") - 1, cell.end("quoted") + 1) if is_quoted(cell) else cell.span("plain")


def escaped(value: str) -> str:
    return value.replace('"', '""')
