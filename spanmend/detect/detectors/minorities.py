"""Strings that are labelled one way in most places and another way in a few.

Every string that is a mention somewhere is looked up everywhere. Its labelling in a place is the spans that lie within
it there: itself with some type, a part of it, several parts, or none. Places where it is part of a longer mention
tell nothing about it.
"""

from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Integers, Positions, Tally, greatest_in_groups, mix
from spanmend.corpus.table.phrases import RollingHash
from spanmend.corpus.table.tokens import TokenTable

_LONGEST = 12
_RATIO = 4
_LEAST_MAJORITY = 0.6  # of the places that are labelled otherwise


class Minorities(NamedTuple):
    """Places whose labelling is not their string's usual one, the shorter first. Each field has a value for each."""

    start: Positions
    length: Integers
    example: Positions
    """Where the string starts in a place that has the usual labelling."""
    usual: Integers
    """How many places have the usual labelling."""
    alike: Integers
    """How many are labelled as this one is, itself included."""
    total: Integers
    everywhere: Integers
    """How many places the string has if those inside longer mentions count too."""


def minorities(table: TokenTable) -> Minorities:
    """The places outnumbered about four to one, or two to one if alone, by a labelling that most others have."""
    mentions = table.mentions.take(table.mentions.end - table.mentions.start <= _LONGEST)
    found = table.exact_phrases.occurrences(mentions.start, mentions.end)
    is_whole = ~table.continues[found.start] & ~table.continues[found.end]
    start, end = found.start[is_whole], found.end[is_whole]
    strings = np.unique(found.phrase[is_whole], return_inverse=True)[1]
    labellings = RollingHash(mix(table.labels, 1))(start, end)
    _, first, groups, sizes = np.unique(
        mix(strings, labellings), return_index=True, return_inverse=True, return_counts=True
    )
    usual_groups = greatest_in_groups(sizes.astype(float), strings[first], 1)[strings]
    usual, alike, total = sizes[usual_groups], sizes[groups], np.bincount(strings)[strings]
    is_odd = (usual >= _RATIO * alike - 2) & (usual > _LEAST_MAJORITY * (total - alike))
    everywhere = Tally(found.phrase)[found.phrase[is_whole]]
    columns = start, end - start, start[first[usual_groups]], usual, alike, total, everywhere
    return Minorities(*(column[is_odd] for column in columns))
