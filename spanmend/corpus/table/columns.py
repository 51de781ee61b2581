"""What a treebank says of each token besides the tag under review: its lemma, its features, its head."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from spanmend.corpus.model import CorpusFile
from spanmend.corpus.schemes import UNTAGGED
from spanmend.corpus.table.arrays import Integers, Positions

_HEAD = "HEAD"
_MOST_COLUMNS = 4


class TokenColumns(NamedTuple):
    values: dict[str, Integers]
    """By the column's name, a number for each token's value."""
    heads: Positions
    """Each token's head, or -1."""


def read_token_columns(files: Sequence[CorpusFile], starts: Positions) -> TokenColumns:
    """The columns of the first file that say something. `starts` are the first tokens of all the files' sentences."""
    by_file = [(file, file.layout.token_columns()) for file in files]
    size = int(starts[-1])

    def cells(name: str) -> Iterable[str]:
        return chain.from_iterable(
            columns[name][file.in_layout(place)] if name in columns else [UNTAGGED] * len(sentence.tokens)
            for file, columns in by_file
            for place, sentence in enumerate(file.sentences)
        )

    values: dict[str, Integers] = {}
    for name in by_file[0][1]:
        numbers: dict[str, int] = defaultdict(count().__next__)
        column = np.fromiter(map(numbers.__getitem__, cells(name)), np.int32, size)
        if len(numbers) > 1 and name != _HEAD and len(values) < _MOST_COLUMNS:
            values[name] = column

    lengths = np.diff(starts)
    head = np.fromiter(
        (int(cell) if cell.isdecimal() and len(cell) < 9 else 0 for cell in cells(_HEAD)), np.int64, size
    )
    has_head = (head > 0) & (head <= np.repeat(lengths, lengths))
    return TokenColumns(values, np.where(has_head, np.repeat(starts[:-1], lengths) + head - 1, -1))
