"""Features of a tag for one token, where every token has one. They describe a site's own tag, and its alternatives."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from spanmend.corpus.table.arrays import Floats, Integers, Keys, Positions, TypeNumbers, logit, mix
from spanmend.corpus.table.stretches import Stretches
from spanmend.corpus.table.tag_counts import TagCounts
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait
from spanmend.detect.detectors.variation_ngrams import context_keys
from spanmend.rank.features.columns import Column, columns_of
from spanmend.rank.tagger.surprise import PROBABILITY, Surprises
from spanmend.rank.tagger.templates import View

_FLOOR = 1e-3
_CONTEXTS = {"left": (1, 0), "right": (0, 1), "around": (1, 1)}


class TagEvidence:
    """The tagger's views, and how tokens like each one are tagged."""

    def __init__(self, table: TokenTable, views: Surprises) -> None:
        self.table, self.views = table, views
        self.words: Keys = table.traits[table.words, Trait.LOWER]

    @cached_property
    def by_word(self) -> TagCounts:
        return TagCounts(self.table, self.words)

    @cached_property
    def by_context(self) -> dict[str, TagCounts]:
        return {name: TagCounts(self.table, context_keys(self.table, *reach)) for name, reach in _CONTEXTS.items()}

    @cached_property
    def by_column(self) -> list[tuple[TagCounts, TagCounts]]:
        """For each other column: by its value, and by its value together with the word."""
        table = self.table
        return [
            (TagCounts(table, values), TagCounts(table, mix(values, self.words)))
            for values in table.columns.values.values()
        ]

    def probability(self, view: View, positions: Positions, tags: TypeNumbers) -> Floats:
        probabilities: Floats = PROBABILITY[self.views[view][positions, 1 + tags]]
        return probabilities


def tag_columns(evidence: TagEvidence, stretches: Stretches) -> Iterator[Column]:
    return columns_of(TAG_FEATURES, evidence, stretches.start, stretches.type)


def tagger(evidence: TagEvidence, positions: Positions, tags: TypeNumbers) -> Iterator[Column]:
    for view in View:
        probability = evidence.probability(view, positions, tags)
        yield Column(f"{view.name.lower()}_log_odds", logit(probability, _FLOOR))
        yield Column(view.name.lower(), probability)


def word_usage(evidence: TagEvidence, positions: Positions, tags: TypeNumbers) -> Iterator[Column]:
    same, others = evidence.by_word.tagged(positions, tags), evidence.by_word.others(positions)
    yield Column("share", _log_share(same, others))
    yield Column("share_other", (others - same) / (others + 1))
    yield Column("uses", np.log1p(others))


def variation(evidence: TagEvidence, positions: Positions, tags: TypeNumbers) -> Iterator[Column]:
    """How the word is tagged where it has the same neighbours."""
    for name, counts in evidence.by_context.items():
        same, others = counts.tagged(positions, tags), counts.others(positions)
        yield Column(f"{name}_same", same / (others + 1))
        yield Column(f"{name}_other", (others - same) / (others + 1))


def other_columns(evidence: TagEvidence, positions: Positions, tags: TypeNumbers) -> Iterator[Column]:
    """How well the tag goes with the token's lemma, its relation and so on: among other words, and for this one."""
    among_others: list[Floats] = [np.zeros(len(tags))]
    for_word = among_others.copy()
    for by_value, by_both in evidence.by_column:
        same, others = by_both.tagged(positions, tags), by_both.others(positions)
        among_others.append(_log_share(by_value.tagged(positions, tags) - same, by_value.others(positions) - others))
        for_word.append(_log_share(same, others))
    for name, shares in (("other_words", among_others), ("own_word", for_word)):
        yield Column(f"{name}_worst", np.min(shares, axis=0))
        yield Column(f"{name}_total", np.sum(shares, axis=0))


def tag_share(evidence: TagEvidence, positions: Positions, tags: TypeNumbers) -> Iterator[Column]:
    table = evidence.table
    counts = np.bincount(table.mentions.type, minlength=len(table.types)) + 1
    yield Column("log", np.log(counts * len(counts) / counts.sum())[tags])


def _log_share(same: Integers, others: Integers) -> Floats:
    """0 where nothing speaks against the tag, and ever lower with more tokens that do."""
    shares: Floats = np.log((same + 1) / (others + 1))
    return shares


TAG_FEATURES = (tagger, word_usage, variation, other_columns, tag_share)
