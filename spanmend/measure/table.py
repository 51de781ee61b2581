"""A table ready to be shown: on a terminal, in Markdown or LaTeX, or in the report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_FIGURE = re.compile(r"[-+\[]*\d[-+\d.,%()\[\]± ]*")


class Table(NamedTuple):
    """Cells as text. In a table of several columns, a row with a single cell is a heading for the rows below it."""

    title: str | None
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str | None = None

    def is_heading(self, row: Sequence[str]) -> bool:
        return len(row) < len(self.header)

    def figure_columns(self) -> list[bool]:
        """For each column, whether it holds only figures, and so is aligned to the right."""
        rows = [row for row in self.rows if not self.is_heading(row)]
        columns = ([row[column] for row in rows if row[column]] for column in range(len(self.header)))
        return [bool(cells) and all(map(_FIGURE.fullmatch, cells)) for cells in columns]
