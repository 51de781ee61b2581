"""Strings that are labelled one way in most places and another way in a few.

Every string that is a mention somewhere is looked up everywhere. Its labelling in a place is the spans that lie within
it there: itself with some type, a part of it, several parts, or none. Places where it is part of a longer mention
tell nothing about it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spanmend.detect.flat import FlatText, Integers

_LONGEST = 12
_RATIO = 4
_MIXER = 1_000_003


class Minorities(NamedTuple):
    """Places whose labelling is not their string's usual one. Each field has a value for each place."""

    start: Integers
    length: Integers
    example: Integers
    """Where the string starts in a place that has the usual labelling."""
    usual: Integers
    """How many places have the usual labelling."""
    alike: Integers
    """How many are labelled as this one is, itself included."""
    total: Integers


def minorities(flat: FlatText) -> Minorities:
    """The places outnumbered about four to one, or two to one if alone, by a labelling that most others have."""
    columns = [_compare(*found) for found in _occurrences(flat)]
    return Minorities(*np.concatenate([np.zeros((len(Minorities._fields), 0), np.int64), *columns], axis=1))


def _occurrences(flat: FlatText) -> Iterator[tuple[int, Integers, Integers, Integers]]:
    """For each length: where the strings stand, a number for each string, and a hash of its labelling there."""
    tags = flat.labels * 2 + flat.continues[:-1]
    mention_length = np.zeros(flat.size, np.int32)
    mention_length[flat.mention_starts] = flat.mention_ends - flat.mention_starts
    ends_sentence = np.zeros(flat.size + 1, np.bool_)
    ends_sentence[flat.offsets] = True
    opens_mention = np.zeros(len(flat.vocabulary), np.bool_)
    opens_mention[flat.words[flat.mention_starts]] = True

    starts = np.flatnonzero(opens_mention[flat.words] & ~flat.continues[:-1])
    strings, labellings = np.zeros_like(starts), np.zeros_like(starts)
    # All places grow by a token at a time, and drop out once no mention begins as they do.
    for length in range(1, _LONGEST + 1):
        keys = strings * len(flat.vocabulary) + flat.words[starts + length - 1]
        prefixes = np.unique(keys[mention_length[starts] >= length])
        if not len(prefixes):
            return
        strings = np.minimum(np.searchsorted(prefixes, keys), len(prefixes) - 1)
        matched = prefixes[strings] == keys
        starts, strings = starts[matched], strings[matched]
        labellings = labellings[matched] * _MIXER + tags[starts + length - 1]

        is_mention = np.zeros(len(prefixes), np.bool_)
        is_mention[strings[mention_length[starts] == length]] = True
        whole = is_mention[strings] & ~flat.continues[starts + length]
        yield length, starts[whole], strings[whole], labellings[whole]
        growing = ~ends_sentence[starts + length]
        starts, strings, labellings = starts[growing], strings[growing], labellings[growing]


def _compare(length: int, starts: Integers, strings: Integers, labellings: Integers) -> Integers:
    distinct, labelling_numbers = np.unique(labellings, return_inverse=True)
    _, first, groups, sizes = np.unique(
        strings * len(distinct) + labelling_numbers, return_index=True, return_inverse=True, return_counts=True
    )
    totals = np.bincount(strings)
    largest = np.zeros_like(totals)
    np.maximum.at(largest, strings[first], sizes * len(sizes) + np.arange(len(sizes)))
    usual_groups = largest[strings] % max(1, len(sizes))
    usual, alike, total = sizes[usual_groups], sizes[groups], totals[strings]
    odd = (usual >= _RATIO * alike - 2) & (usual > 0.6 * (total - alike))
    lengths = np.full_like(starts, length)
    return np.stack([starts, lengths, starts[first[usual_groups]], usual, alike, total])[:, odd]
