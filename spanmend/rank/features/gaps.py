"""Finding gaps: the unlabelled stretches that might be mentions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Mask, Positions, Probabilities
from spanmend.corpus.table.stretches import NO_TYPE, Stretches
from spanmend.corpus.table.words import CASING_STEP, Trait
from spanmend.rank.compiling import compiled
from spanmend.rank.features.evidence import Evidence
from spanmend.rank.settings import SITES, SiteSettings
from spanmend.rank.tagger.surprise import PROBABILITY, Surprises
from spanmend.rank.tagger.templates import View


class _Proposals(NamedTuple):
    start: Positions
    end: Positions
    priority: Floats


def find_gaps(evidence: Evidence) -> Stretches:
    """Of rivals for one place, the likeliest. Each has the type that it would likely be."""
    table, size = evidence.table, evidence.reviewed_tokens
    if table.has_tags:
        return table.mentions.take(slice(0))
    is_free = table.labelling.owner[:size] < 0
    may_go_on = np.append(is_free[1:] & (table.sentence_of[1:size] == table.sentence_of[: size - 1]), False)
    proposals = [
        *_by_tagger(evidence, is_free, may_go_on),
        _by_phrase(evidence),
        *_by_capitals(evidence, is_free, may_go_on),
    ]
    start, end, priority = (np.concatenate(column) for column in zip(*proposals, strict=True))
    order = np.argsort(-priority, kind="stable")[: np.count_nonzero(priority > SITES.least_gap_probability / 2)]
    most = SITES.spare_gaps + int(SITES.most_gaps_per_token * size)
    chosen = order[first_come(start[order], end[order], size)][:most]
    start, end = start[chosen], end[chosen]
    usual = evidence.concordance.usual_type(start, end)
    return Stretches(start, end, np.where(usual >= 0, usual, evidence.likeliest_types(start, end).argmax(axis=1)))


def _by_tagger(evidence: Evidence, is_free: Mask, may_go_on: Mask) -> Iterator[_Proposals]:
    for view, weight in ((View.SPELLING, 1), (View.CONTEXT, SITES.context_priority)):
        surprise = evidence.views[view]
        start = np.flatnonzero(is_free & (1 - PROBABILITY[surprise[:, 0]] > SITES.least_gap_probability / weight))
        end, probability = _grow(surprise, PROBABILITY, start, may_go_on, SITES)
        yield _Proposals(start, end, weight * probability)


def _by_phrase(evidence: Evidence) -> _Proposals:
    """Phrases that are mentions elsewhere. A longer one goes before its parts."""
    found = evidence.concordance.occurrences
    found = found.take((found.type == NO_TYPE) & (found.start < evidence.reviewed_tokens))
    in_corpus, in_document = evidence.concordance.of_phrases(found)
    share = np.maximum(in_corpus.other / (in_corpus.total + 1), in_document.other / (in_document.total + 1))
    return _Proposals(found.start, found.end, share * np.sqrt(found.end - found.start))


def _by_capitals(evidence: Evidence, is_free: Mask, may_go_on: Mask) -> Iterator[_Proposals]:
    """Runs of capitalised words, and each by itself. One that opens a sentence must never be in small letters."""
    table, size = evidence.table, evidence.reviewed_tokens
    opens_sentence = np.append(True, table.sentence_of[1:size] != table.sentence_of[: size - 1])
    is_never_small = table.traits[table.words[:size], Trait.CASING] < CASING_STEP
    is_capital = is_free & evidence.is_capital[table.words[:size]] & (~opens_sentence | is_never_small)
    goes_on = is_capital & may_go_on & np.append(is_capital[1:], False)
    start = np.flatnonzero(is_capital & ~np.append(False, goes_on[:-1]))
    end = np.flatnonzero(is_capital & ~goes_on) + 1
    is_short = end - start <= SITES.longest_run_of_capitals
    priority = np.where(opens_sentence[start], SITES.opening_capitals_priority, SITES.capitals_priority)
    yield _Proposals(start[is_short], end[is_short], priority[is_short])
    single = np.flatnonzero(is_capital)
    yield _Proposals(single, single + 1, np.full(len(single), SITES.single_capital_priority))


@compiled
def _grow(
    surprise: Surprises, probability: Floats, start: Positions, may_go_on: Mask, settings: SiteSettings
) -> tuple[Positions, Probabilities]:
    """Where a mention that begins at each start would likely end, and how likely it is to begin."""
    types = surprise.shape[1] // 2
    ends, beginnings = start + 1, np.zeros(len(start))
    for row in range(len(start)):
        for label in range(1, types + 1):
            beginnings[row] += probability[surprise[start[row], label]]
        while may_go_on[ends[row] - 1] and ends[row] - start[row] < settings.longest_gap:
            continuing = 0.0
            for label in range(types + 1, 2 * types + 1):
                continuing += probability[surprise[ends[row], label]]
            if continuing < settings.least_continuation * max(
                beginnings[row], 1 - probability[surprise[ends[row] - 1, 0]]
            ):
                break
            ends[row] += 1
    return ends, beginnings


@compiled
def first_come(start: Positions, end: Positions, size: int) -> Mask:
    """Whether each stretch is clear of all the earlier ones that were."""
    taken, clear = np.zeros(size, np.bool_), np.ones(len(start), np.bool_)
    for row in range(len(start)):
        for place in range(start[row], end[row]):
            clear[row] &= not taken[place]
        if clear[row]:
            taken[start[row] : end[row]] = True
    return clear
