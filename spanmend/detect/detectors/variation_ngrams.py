"""Variation n-grams (Dickinson and Meurers 2003): the same word, among the same neighbours, with different tags.

The longer the shared context, the less likely it is that both tags are right. A word at the edge of the shared words
is not flagged, since what lies beyond that edge may well explain the difference.
"""

from collections.abc import Iterator

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Keys, mix
from spanmend.corpus.table.tag_counts import TagCounts
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait
from spanmend.corpus.text.display import out_of, phrase
from spanmend.detect.finding import Finding
from spanmend.detect.selection import VARIATION

_BEST_CONFIDENCE = {3: 0.9, 2: 0.85, 1: 0.7}
"""By the number of shared words on each side."""


def context_keys(table: TokenTable, before: int, after: int) -> Keys:
    """For each token, a key for its word together with so many words around it, whatever their case."""
    positions, lower = np.arange(table.size), table.traits[:, Trait.LOWER]
    return mix(*(lower[table.word_at(table.beside(positions, offset))] for offset in range(-before, after + 1)))


def find_variation(table: TokenTable, reviewed: int) -> Iterator[Finding]:
    """A finding for each token of the first `reviewed` sentences whose tag is not ahead in one of its contexts."""
    positions = np.flatnonzero(table.token_types[: table.starts[reviewed]] >= 0)
    for reach, best in _BEST_CONFIDENCE.items():
        counts = TagCounts(table, context_keys(table, reach, reach))
        rivals, others = counts.rivals(positions), counts.others(positions)
        against = counts.tagged(positions, rivals)
        is_odd = (rivals >= 0) & (against > counts.tagged(positions, table.token_types[positions]))
        odd, positions = positions[is_odd], positions[~is_odd]
        columns = table.token_types[odd], rivals[is_odd], against[is_odd], others[is_odd]
        rows = zip(table.places(odd, odd + 1), *(column.tolist() for column in columns), strict=True)
        for (number, start, end), own, rival, alike, total in rows:
            tokens = table.sentences[number].tokens
            word, context = tokens[start], phrase(tokens[max(start - reach, 0) : end + reach])
            old, new = table.types[own], table.types[rival]
            yield Finding(
                *(number, start, end, VARIATION),
                reason=f"In “{context}”, “{word}” is {new} in {out_of(alike, total)}",
                fix=Edit((Span(start, end, old),), (Span(start, end, new),)),
                confidence=round(best * alike / (total + 1), 3),
                error_group="inconsistent",
                pattern=f"“{word.lower()}”: {old} → {new}",
            )
