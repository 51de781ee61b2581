"""The places that the ranking judges: every mention, and every unlabelled stretch that might be one."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from spanmend.rank.arrays import Array, compiled, mix
from spanmend.rank.bounds import Bounds
from spanmend.rank.crf import PROBABILITY
from spanmend.rank.evidence import Columns, Evidence
from spanmend.rank.table import NO_TYPE, PARTIAL, Labelling, Stretches
from spanmend.rank.words import Trait

FAULTS = ("wrong", "mistyped", "spurious", "misplaced", "missed")
"""A site that changes is wrong: a mention in one of the next three ways, a gap if it was missed."""
_LEAST_GAP_PROBABILITY = 0.002
_MOST_GAPS_PER_TOKEN = 0.12
_SPARE_GAPS = 2000


class Sites:
    """Stretches that do not overlap, in order. A gap, one that is unlabelled, has the type that it would likely be."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, table = evidence, evidence.table
        mentions = table.mentions.take(table.mentions.start < len(evidence.surprise))
        both = Stretches.join([mentions, _find_gaps(evidence)])
        order = np.argsort(both.start)
        self.stretches, self.is_gap = both.take(order), order >= mentions.size
        self.sentence = table.sentence_of[self.stretches.start]
        self.present_type = np.where(self.is_gap, NO_TYPE, self.stretches.type)
        self.phrase = table.phrases(self.stretches.start, self.stretches.end)
        adjoins = (mentions.start[1:] == mentions.end[:-1]) & (table.beside(mentions.start[1:], -1) >= 0)
        firsts, lasts = np.append(True, ~adjoins)[: mentions.size], np.append(~adjoins, True)[: mentions.size]
        self.runs = Stretches(mentions.start[firsts], mentions.end[lasts], mentions.type[firsts])
        """The stretches of mentions that follow one another directly."""

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.evidence.table, self.stretches)

    def __len__(self) -> int:
        return len(self.is_gap)

    def describe(self) -> Columns:
        """The evidence on each site, and how it compares with its document, its type and its phrase elsewhere."""
        columns = self.evidence.describe(self.stretches)
        columns.update((name, np.asarray(column, np.float32)) for name, column in self._surroundings(columns))
        return columns

    def _surroundings(self, columns: Columns) -> Iterator[tuple[str, Array]]:
        evidence, table, is_gap = self.evidence, self.evidence.table, self.is_gap
        start, end, kind = self.stretches
        document = table.document_at(start)
        for view in ("tagger", "context"):
            for reading in ("type", "outside"):
                values = columns[f"{view}: {reading}"]
                yield f"{view} on phrase: {reading}", _mean(values, mix(self.phrase, kind))
                yield f"{view} on phrase in document: {reading}", _mean(values, mix(self.phrase, kind, document))
        span = columns["tagger: span"]
        doubt = np.where(is_gap, columns["tagger: outside"] < 0, span < 0)
        yield "doubt in document", _mean(doubt, mix(document, is_gap)) - _mean(doubt, is_gap)
        yield "doubt in type", _mean(doubt, mix(kind, is_gap)) - _mean(doubt, is_gap)
        yield "type in document", _mean(~is_gap, mix(document, kind)) - _mean(~is_gap, kind)
        yield "labelled in document", _mean(~is_gap, document) - _mean(~is_gap, np.zeros(len(self)))
        yield "mentions in sentence", np.log1p(np.bincount(self.sentence, ~is_gap)[self.sentence])
        yield "sentence: tokens", np.log(np.diff(table.starts)[self.sentence])
        # Phrases that are mentions elsewhere, and here reach beyond the site or lie within it.
        found = evidence.concordance.occurrences
        found = found.take((found.type == PARTIAL) & (found.start < len(evidence.surprise)))
        usage, _ = evidence.concordance.of_phrases(found._replace(type=np.full(found.size, NO_TYPE)))
        owner, site = self.stretches.overlapping(found.start, found.end)
        within = (found.start[owner] >= start[site]) & (found.end[owner] <= end[site])
        for name, chosen in (("shorter", within), ("longer", ~within)):
            best = np.zeros(len(self))
            np.maximum.at(best, site[chosen], (usage.other / (usage.total + 0.5))[owner[chosen]])
            yield f"{name} phrase elsewhere", best

    def faults(self, rows: Array, final: Labelling) -> dict[str, Array]:
        """What reviewers found wrong with these sites, by the names in FAULTS.

        A gap is missed only where a wholly new mention touches it: growing a neighbour is that neighbour's fault.
        """
        start, end, kind = self.stretches.take(rows)
        state, mentions = final.state(start, end), final.mentions
        new = mentions.take(self.evidence.table.labelling.state(mentions.start, mentions.end) == NO_TYPE)
        missed = np.isin(rows, self.stretches.overlapping(new.start, new.end)[1])
        found = (
            state != self.present_type[rows],
            (state >= 0) & (state != kind),
            state == NO_TYPE,
            state == PARTIAL,
            missed,
        )
        return dict(zip(FAULTS, found, strict=True))


def _mean(values: Array, groups: Array) -> Array:
    """For each value, the mean of its group."""
    _, group = np.unique(groups, return_inverse=True)
    means: Array = (np.bincount(group, values) / np.bincount(group))[group]
    return means


def _find_gaps(evidence: Evidence) -> Stretches:
    """What the tagger would label, phrases that are mentions elsewhere, and capitalised words; the best of rivals."""
    table, size = evidence.table, len(evidence.surprise)
    free = table.labelling.owner[:size] < 0
    joined = np.append(free[1:] & (table.sentence_of[1:size] == table.sentence_of[: size - 1]), False)
    proposals = []
    for surprise, trust in ((evidence.surprise, 1), (evidence.views["context"], 0.1)):
        start = np.flatnonzero(free & (1 - PROBABILITY[surprise[:, 0]] > _LEAST_GAP_PROBABILITY / trust))
        end, probability = _grow(surprise, PROBABILITY, start, joined)
        proposals.append((start, end, trust * probability))

    found = evidence.concordance.occurrences
    found = found.take((found.type == NO_TYPE) & (found.start < size))
    usage, local = evidence.concordance.of_phrases(found)
    share = np.maximum(usage.other / (usage.total + 1), local.other / (local.total + 1))
    proposals.append((found.start, found.end, share * (found.end - found.start) ** 0.5))

    capital = free & evidence.is_capital[table.words[:size]]
    opening = np.append(True, table.sentence_of[1:size] != table.sentence_of[: size - 1])
    capital &= ~opening | (table.traits[table.words[:size], Trait.CASING] < 4)
    goes_on = capital & joined & np.append(capital[1:], False)
    start, last = np.flatnonzero(capital & ~np.append(False, goes_on[:-1])), np.flatnonzero(capital & ~goes_on)
    short = last - start < 5
    proposals.append((start[short], last[short] + 1, np.where(opening[start[short]], 0.01, 0.3)))
    proposals.append((np.flatnonzero(capital), np.flatnonzero(capital) + 1, np.full(capital.sum(), 0.005)))

    start, end, priority = (np.concatenate(column) for column in zip(*proposals, strict=True))
    order = np.argsort(-priority, kind="stable")[: np.count_nonzero(priority > _LEAST_GAP_PROBABILITY / 2)]
    chosen = order[_first_come(start[order], end[order], size)][: _SPARE_GAPS + int(_MOST_GAPS_PER_TOKEN * size)]
    start, end = start[chosen], end[chosen]
    usual = evidence.concordance.usual_type(start, end)
    return Stretches(start, end, np.where(usual >= 0, usual, evidence.likeliest_types(start, end).argmax(axis=1)))


@compiled
def _grow(surprise: Array, probability: Array, start: Array, joined: Array) -> tuple[Array, Array]:
    """Where a mention that begins at each start would likely end, and how likely it is to begin."""
    types = surprise.shape[1] // 2
    ends, beginnings = start + 1, np.zeros(len(start))
    for row in range(len(start)):
        for label in range(1, types + 1):
            beginnings[row] += probability[surprise[start[row], label]]
        while joined[ends[row] - 1] and ends[row] - start[row] < 12:
            continuing = 0.0
            for label in range(types + 1, 2 * types + 1):
                continuing += probability[surprise[ends[row], label]]
            if continuing < 0.5 * max(beginnings[row], 1 - probability[surprise[ends[row] - 1, 0]]):
                break
            ends[row] += 1
    return ends, beginnings


@compiled
def _first_come(start: Array, end: Array, size: int) -> Array:
    """Whether each stretch is clear of all the earlier ones that were."""
    taken, clear = np.zeros(size, np.bool_), np.ones(len(start), np.bool_)
    for row in range(len(start)):
        for place in range(start[row], end[row]):
            clear[row] &= not taken[place]
        if clear[row]:
            taken[start[row] : end[row]] = True
    return clear
