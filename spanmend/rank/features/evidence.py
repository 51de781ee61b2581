"""What the features are made from: the tagger's views of each token under review, and the corpus's counts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Matrix, Positions, Probabilities, TypeNumbers
from spanmend.corpus.table.stretches import Labelling, Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.rank.compiling import compiled
from spanmend.rank.features.concordance import Concordance
from spanmend.rank.features.of_tags import TagEvidence
from spanmend.rank.settings import SITES
from spanmend.rank.tagger.model import decode
from spanmend.rank.tagger.surprise import PROBABILITY, Surprises
from spanmend.rank.tagger.templates import View

READING_FLOOR = 1e-4
"""A reading is taken as no surer than this when it becomes log-odds."""
_TINY = 1e-9


class Reading(NamedTuple):
    """The tagger's probabilities for some typed stretches."""

    span: Probabilities
    """That it is exactly a mention of its type."""
    type: Probabilities
    """That its tokens have its type, given that they are in a mention."""
    outside: Probabilities
    """That a token of it is in no mention, on average."""
    weakest: Probabilities
    """The same for the token where that is likeliest."""
    begun_earlier: Probabilities
    goes_on: Probabilities
    breaks: Probabilities
    """That another mention begins within it."""
    before: Probabilities
    """That the token before it is in a mention."""
    after: Probabilities


_READINGS = len(Reading._fields)


class Evidence:
    def __init__(self, table: TokenTable, views: Surprises) -> None:
        self.table, self.views = table, views
        self.reviewed_tokens = views.shape[1]
        """The tokens after these belong to the reference."""
        reviewed_starts = table.starts[table.starts <= self.reviewed_tokens]
        self.predicted = Labelling(decode(views[View.INFORMED], reviewed_starts), table.size)
        type_counts = np.bincount(table.mentions.type, minlength=len(table.types) + 1)
        self.type_shares = (type_counts + 1) / (table.mentions.size + 1)
        # By word:
        self.is_capital = np.array([word[:1].isupper() for word in table.vocabulary])
        self.has_letters = np.array([any(map(str.isalpha, word[:3])) for word in table.vocabulary])
        self.word_lengths = np.array([len(word) for word in table.vocabulary])
        # By sentence:
        capitals = np.bincount(table.sentence_of, self.is_capital[table.words], len(table.sentences))
        self.capital_shares = capitals / (np.diff(table.starts) + 1)

    @cached_property
    def concordance(self) -> Concordance:
        return Concordance(self.table)

    @cached_property
    def tags(self) -> TagEvidence:
        return TagEvidence(self.table, self.views)

    def read(self, stretches: Stretches, view: View = View.SPELLING) -> Reading:
        start, end, kind = stretches
        before, after = self.table.beside(start, -1), self.table.beside(end - 1, 1)
        return Reading(*_read(self.views[view], PROBABILITY, start, end, kind, before, after, SITES.least_span_share))

    def likeliest_types(self, start: Positions, end: Positions) -> Matrix:
        """For each stretch and each type, the share of its tokens that the tagger gives that type."""
        return _type_shares(self.views[View.SPELLING], PROBABILITY, start, end)


@compiled
def _read(
    surprise: Surprises,
    probability: Floats,
    start: Positions,
    end: Positions,
    kind: TypeNumbers,
    before: Positions,
    after: Positions,
    least_span_share: float,
) -> Matrix:
    """A row for each field of Reading.

    A span's probability is taken as that of its least likely label, which is an upper bound and a close one.
    """
    types = surprise.shape[1] // 2
    readings = np.zeros((_READINGS, len(start)), np.float32)
    for row in range(len(start)):
        span, typed, inside, weakest, begun, goes_on, breaks = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        begins, continues = 1 + kind[row], 1 + types + kind[row]
        for place in range(start[row], end[row]):
            opening, continuing = 0.0, 0.0
            for label in range(1, types + 1):
                opening += probability[surprise[place, label]]
                continuing += probability[surprise[place, label + types]]
            inside += opening + continuing
            weakest = max(weakest, probability[surprise[place, 0]])
            if place == start[row]:
                begun = continuing
            else:
                breaks = max(breaks, opening)
            if 0 <= kind[row] < types:
                typed += probability[surprise[place, begins]] + probability[surprise[place, continues]]
                span = min(span, probability[surprise[place, begins if place == start[row] else continues]])
            else:
                span = 0.0
        labelled_before, labelled_after = 0.0, 0.0
        if after[row] >= 0:
            for label in range(types + 1, 2 * types + 1):
                goes_on += probability[surprise[after[row], label]]
            labelled_after = 1 - probability[surprise[after[row], 0]]
            if 0 <= kind[row] < types:
                span = max(span - probability[surprise[after[row], continues]], least_span_share * span)
        if before[row] >= 0:
            labelled_before = 1 - probability[surprise[before[row], 0]]
        outside = 1 - inside / (end[row] - start[row])
        fields = (
            span,
            typed / (inside + _TINY),
            outside,
            weakest,
            begun,
            goes_on,
            breaks,
            labelled_before,
            labelled_after,
        )
        for field in range(_READINGS):
            readings[field, row] = fields[field]
    return readings


@compiled
def _type_shares(surprise: Surprises, probability: Floats, start: Positions, end: Positions) -> Matrix:
    types = surprise.shape[1] // 2
    shares = np.zeros((len(start), types), np.float32)
    for row in range(len(start)):
        for place in range(start[row], end[row]):
            for kind in range(types):
                both = probability[surprise[place, 1 + kind]] + probability[surprise[place, 1 + types + kind]]
                shares[row, kind] += both / (end[row] - start[row])
    return shares
