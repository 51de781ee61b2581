"""DataFrames that can hold whatever a corpus calls its files and types."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(rows: Iterable[Iterable[object]], columns: Iterable[str]) -> "DataFrame":
    r"""Use this for any table with names or text from a corpus.

    A byte that is not UTF-8 reaches us as a surrogate escape, which pandas can neither keep in pyarrow's strings nor
    save. It is spelled out, as in `caf\udce9`, so that two names that differ only in such bytes stay different.
    """
    from pandas import DataFrame

    cells = [[_spelled_out(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return DataFrame(cells, columns=[_spelled_out(name) for name in columns])


def _spelled_out(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
