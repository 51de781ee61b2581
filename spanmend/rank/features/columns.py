"""From feature functions to the named columns that a prior weighs."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Numbers

type Columns = dict[str, Floats]
"""By names such as `phrase_usage.corpus_share_same`: the feature function's, and then the column's own."""


class Column(NamedTuple):
    name: str
    values: Numbers
    bears_on_deleting: bool = False
    """Whether it also says something about the stretch being no mention at all."""


def columns_of[*Subject](
    features: Iterable[Callable[[*Subject], Iterable[Column]]], *subject: *Subject
) -> Iterator[Column]:
    for feature in features:
        for name, values, bears_on_deleting in feature(*subject):
            yield Column(f"{feature.__name__}.{name}", np.asarray(values, np.float32), bears_on_deleting)


def by_name(columns: Iterable[Column]) -> Columns:
    return {column.name: column.values for column in columns}
