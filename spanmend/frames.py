"""DataFrames that can hold whatever a corpus calls its files and types."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(rows: Iterable[Iterable[object]], columns: Iterable[str]) -> DataFrame:
    r"""Use this for any table with names or text from a corpus.

    A byte that is not UTF-8 reaches us as a surrogate escape, which pandas can neither keep in pyarrow's strings nor
    save. It is spelled out, as in `caf\udce9`, so that two names that differ only in such bytes stay different.
    A last column named `record` is left out where the corpus has no such ids.
    """
    from pandas import DataFrame, Series

    cells = [[_spelled_out(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    names = [_spelled_out(name) for name in columns]
    frame = DataFrame(cells, columns=names)
    if names[-1:] == ["record"]:
        records = Series([row[-1] for row in cells], dtype=object)  # a missing id would turn numbers into floats
        frame = frame.drop(columns="record") if records.isna().all() else frame.assign(record=records)
    return frame


def _spelled_out(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
