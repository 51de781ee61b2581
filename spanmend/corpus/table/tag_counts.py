"""How the other tokens that are like a token are tagged."""

from functools import cached_property

import numpy as np

from spanmend.corpus.table.arrays import Integers, Keys, Positions, TypeNumbers, find, greatest_in_groups
from spanmend.corpus.table.tokens import TokenTable


class TagCounts:
    """Tokens with the same key make a group. Each count leaves out the token that asks."""

    def __init__(self, table: TokenTable, keys: Keys | Integers) -> None:
        self._tags, self._width = table.token_types, len(table.types) + 1
        _, groups, self._sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self._groups = groups.astype(np.int32)
        self._cells, self._counts = np.unique(self._cell(np.arange(table.size), self._tags), return_counts=True)

    def others(self, positions: Positions) -> Integers:
        sizes: Integers = self._sizes[self._groups[positions]] - 1
        return sizes

    def tagged(self, positions: Positions, tags: TypeNumbers) -> Integers:
        """How many of the others have these tags."""
        rows = find(self._cells, self._cell(positions, tags))
        counts: Integers = np.where(rows < 0, 0, self._counts[rows]) - (self._tags[positions] == tags)
        return counts

    def rivals(self, positions: Positions) -> TypeNumbers:
        """The commonest tag in each token's group other than its own, or -1."""
        first, second = self._commonest[:, self._groups[positions]]
        rivals: TypeNumbers = np.where(first == self._tags[positions], second, first)
        return rivals

    @cached_property
    def _commonest(self) -> TypeNumbers:
        """Two rows: each group's commonest tag, and its next."""
        groups, tags = np.divmod(self._cells, self._width)
        rows = greatest_in_groups(self._counts.astype(float), groups, 2)
        is_second = np.append(False, groups[rows][1:] == groups[rows][:-1])
        commonest = np.full((2, len(self._sizes)), -1)
        commonest[is_second.astype(int), groups[rows]] = tags[rows] - 1
        return commonest

    def _cell(self, positions: Positions, tags: TypeNumbers) -> Integers:
        cells: Integers = self._groups[positions].astype(np.int64) * self._width + tags + 1
        return cells
