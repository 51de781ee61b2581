"""What might belong in the place of a wrong site: another type, other bounds, or nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from spanmend.corpus.table.arrays import Integers, LogOdds, Mask, Probabilities, Rows, mix
from spanmend.corpus.table.stretches import NO_TYPE, Labelling, Stretches
from spanmend.rank.features.sites import Sites
from spanmend.rank.settings import FIXES

# How far the start and the end may move: one of them far, or both a little.
_MOVES = np.array(
    [(move, 0) for move in range(-4, 8) if move]
    + [(0, move) for move in range(-8, 7) if move]
    + [(left, right) for left in (-2, -1, 1, 2) for right in (-2, -1, 1, 2) if abs(left) + abs(right) < 4]
)
# How far they may move in `Bounds.breaks`, which lie between runs of one script or case.
_LEAPS = np.array(
    [(leap, 0) for leap in range(-6, 7)]
    + [(0, leap) for leap in range(-6, 7)]
    + [(left, right) for left in (-2, -1, 1, 2) for right in (-2, -1, 1, 2)]
)


class Alternatives:
    """For some sites, each span that might replace them, together by site. NO_TYPE stands for deleting the mention."""

    def __init__(self, sites: Sites, rows: Rows, usual_types: Sequence[int] = (), minor: Mask | None = None) -> None:
        """`usual_types` are tried on every span. A `minor` site gets only near bounds and likely types."""
        minor = np.zeros(len(rows), bool) if minor is None else minor
        kinds = (_retypes,) if sites.table.has_tags else (_retypes, _moves)
        owners, stretches = zip(*(kind(sites, rows, usual_types, minor) for kind in kinds), strict=True)
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        self.sites, self.stretches = sites, Stretches.join(stretches).take(order)
        self.owner: Rows = owner[order]
        """The position, in `rows`, of the site that each alternative belongs to."""
        self.site = rows[self.owner]
        self.replaced = sites.stretches.take(self.site)
        self.deletes: Mask = self.stretches.type == NO_TYPE
        self._firsts = np.searchsorted(self.owner, np.arange(len(rows)))

    def are_right(self, final: Labelling) -> Mask:
        right: Mask = final.state(self.stretches.start, self.stretches.end) == self.stretches.type
        return right

    def normalize(self, log_odds: LogOdds) -> Probabilities:
        """Probabilities that add up to 1 for each site."""
        odds = np.exp(log_odds - np.maximum.reduceat(log_odds, self._firsts)[self.owner])
        shares: Probabilities = odds / np.add.reduceat(odds, self._firsts)[self.owner]
        return shares


def _retypes(sites: Sites, rows: Rows, usual_types: Sequence[int], minor: Mask) -> tuple[Rows, Stretches]:
    """Each site's own bounds with another type, or with none."""
    start, end, kind = sites.stretches.take(rows)
    by_likelihood = np.argsort(-sites.evidence.likeliest_types(start, end), axis=1, kind="stable")
    types = np.column_stack([np.full(len(rows), NO_TYPE), by_likelihood[:, : FIXES.most_types]])
    is_likely = (np.arange(types.shape[1]) <= FIXES.minor_site_types) | np.isin(types, usual_types)
    is_likely |= types == kind[:, None]
    is_possible = (types != sites.present_type[rows, None]) & ((types != NO_TYPE) | (not sites.table.has_tags))
    owner, column = np.nonzero(is_possible & (is_likely | ~minor[:, None]))
    return owner, Stretches(start[owner], end[owner], types[owner, column])


def _moves(sites: Sites, rows: Rows, usual_types: Sequence[int], minor: Mask) -> tuple[Rows, Stretches]:
    """Other bounds, with the site's type, the phrase's usual one, the tagger's, and the `usual_types`."""
    evidence, site = sites.evidence, sites.stretches.take(rows)
    places = np.concatenate([*_shifted_places(sites, rows, minor), *_further_places(sites, rows)], axis=1)
    owner, start, end = places[:, np.unique(mix(*places), return_index=True)[1]]
    is_moved = (start != site.start[owner]) | (end != site.end[owner])
    owner, start, end = owner[is_moved], start[is_moved], end[is_moved]
    types = np.column_stack(
        [
            site.type[owner],
            evidence.concordance.usual_type(start, end),
            evidence.likeliest_types(start, end).argmax(axis=1),
            *(np.full(len(owner), usual) for usual in usual_types),
        ]
    )
    types.sort()
    # Once sorted, a type that differs from the one before it is a real type, and no repeat.
    place, column = np.nonzero(np.diff(types, axis=1, prepend=NO_TYPE))
    return owner[place], Stretches(start[place], end[place], types[place, column])


def _shifted_places(sites: Sites, rows: Rows, minor: Mask) -> Iterator[Integers]:
    """Three rows, of owners, starts and ends: each site's bounds moved by some tokens, and by some breaks."""
    (start, end, _), breaks = sites.stretches.take(rows), sites.bounds.breaks
    floor, ceiling = (sites.table.starts[sites.sentence[rows, None] + side] for side in (0, 1))
    by_tokens = start[:, None] + _MOVES[:, 0], end[:, None] + _MOVES[:, 1]
    by_breaks = (
        breaks.take(np.searchsorted(breaks, bound)[:, None] + _LEAPS[:, side], mode="clip")
        for side, bound in enumerate((start, end))
    )
    for (starts, ends), steps in ((by_tokens, _MOVES), (by_breaks, _LEAPS)):
        fits = (floor <= starts) & (ends <= ceiling) & (ends - starts <= FIXES.longest_new_span)
        fits &= (starts < ends) & (starts < end[:, None]) & (ends > start[:, None])
        fits &= ~minor[:, None] | (np.abs(steps).sum(axis=1) <= 1)
        yield np.stack([np.nonzero(fits)[0], starts[fits], ends[fits]])


def _further_places(sites: Sites, rows: Rows) -> Iterator[Integers]:
    """Three rows, of owners, starts and ends: the tagger's own spans there, and the whole run of adjoining mentions."""
    evidence, (start, end, _) = sites.evidence, sites.stretches.take(rows)
    for mentions in (evidence.predicted.mentions, sites.runs):
        owner, touched = mentions.overlapping(start, end)
        places = np.stack([owner, mentions.start[touched], mentions.end[touched]])
        yield places[:, places[2] - places[1] <= FIXES.longest_new_span]
