"""What each opinion counts for: first by how its dissent falls, and then by the verdicts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import (
    Floats,
    LogOdds,
    Mask,
    Numbers,
    Rows,
    Tally,
    logit,
    mix,
    sigmoid,
)
from spanmend.rank.features.dissent import Votes
from spanmend.rank.features.shared_keys import Family
from spanmend.rank.settings import OPINIONS


class Weighed(NamedTuple):
    """The opinions on some sites."""

    log_odds: LogOdds
    """What they add before any verdict."""
    features: list[Floats]
    keys: list[Family]
    """With `features`, what lets verdicts weigh each opinion anew."""


def weigh_votes(all_votes: Sequence[Votes], sites: Rows, prior: LogOdds) -> Weighed:
    """For these sites, which are in order, given their log-odds without any opinion."""
    total, pattern = np.zeros(len(sites), np.float32), np.zeros(len(sites), np.uint64)
    features: list[Floats] = []
    keys: list[Family] = []
    by_coverage = [votes.among(sites) for votes in sorted(all_votes, key=lambda votes: -len(votes.site))]
    backers = Tally(np.concatenate([mix(one.site, one.wish)[one.dissents] for one in by_coverage] or [pattern]))
    for number, votes in enumerate(by_coverage):
        rows, dissents = votes.site, votes.dissents
        support = dissents * (logit(votes.support, OPINIONS.support_floor) - OPINIONS.typical_support)
        total[rows] += _graded_ratios(votes) if votes.is_graded else _likelihood_ratios(votes, prior[rows])
        is_seconded = dissents & (backers[mix(rows, votes.wish)] > 1)
        pattern[rows] += dissents * mix(number, np.minimum(votes.wish, 0), is_seconded)
        if number < OPINIONS.most_weighed_apart:
            features += (_at(rows, column, len(sites)) for column in _columns(votes, support, is_seconded))
            keys.append((OPINIONS.wish_spread, _at(rows, dissents * mix(votes.present, votes.wish), len(sites))))
    if all_votes:
        features.append(OPINIONS.total_spread * total)
        keys.append((OPINIONS.pattern_spread, pattern))
    return Weighed(total, features, keys)


def _columns(votes: Votes, support: LogOdds, is_seconded: Mask) -> Iterator[Floats]:
    yield OPINIONS.dissent_spread * votes.doubt
    yield OPINIONS.assent_spread * (1 - votes.doubt)
    yield from OPINIONS.kind_spread * votes.by_kind.T
    yield OPINIONS.kind_spread * is_seconded
    yield OPINIONS.support_spread * support
    if votes.is_graded:
        yield OPINIONS.grade_spread * (logit(votes.doubt, OPINIONS.grade_floor) - OPINIONS.typical_grade)


def _at(rows: Rows, values: Numbers, size: int) -> Numbers:
    """A column that is 0 in all other rows."""
    column = np.zeros(size, values.dtype)
    column[rows] = values
    return column


def _graded_ratios(votes: Votes) -> LogOdds:
    """A share of the opinion's own log-odds, less what keeps the expected number of errors as it was."""
    ratios = OPINIONS.grade_weight * logit(votes.doubt, OPINIONS.grade_floor)
    return ratios - np.log(np.exp(ratios).mean()) if len(ratios) else ratios


def _likelihood_ratios(votes: Votes, prior: LogOdds) -> LogOdds:
    """How much likelier each vote is at a wrong site than at a right one.

    Nobody knows yet which sites are wrong, so how often the opinion casts each kind of vote at each is found by
    expectation maximisation. A kind that is no more common where the prior suspects an error gets no weight.
    """
    cast = np.column_stack([1 - votes.doubt, votes.by_kind])
    dissent = cast[:, 1:].sum(axis=0) + 1
    mixture = dissent / dissent.sum()
    at_wrong, at_right = (
        OPINIONS.assumed_votes * np.append(1 - share, share * mixture)
        for share in (OPINIONS.assumed_noticing, OPINIONS.assumed_false_alarms)
    )
    ratios = np.zeros(len(cast))
    for _ in range(OPINIONS.rounds):
        wrong = sigmoid(prior + ratios)
        if_wrong, if_right = wrong @ cast + at_wrong, (1 - wrong) @ cast + at_right
        if_wrong, if_right = if_wrong / if_wrong.sum(), if_right / if_right.sum()
        if_wrong = np.append(min(if_wrong[0], if_right[0]), np.maximum(if_wrong[1:], if_right[1:]))
        ratios = np.log((cast @ if_wrong) / (cast @ if_right))
    return ratios
