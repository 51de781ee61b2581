"""What might belong in the place of a wrong site: another type, other bounds, or nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from spanmend.rank.arrays import Array, find, logit, mix, ranges
from spanmend.rank.evidence import Columns
from spanmend.rank.sites import Sites
from spanmend.rank.table import NO_TYPE, Labelling, Stretches
from spanmend.rank.words import Trait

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
_MOST_TYPES, _MINOR_TYPES = 20, 4
_LONGEST_NEW_SPAN = 60
_SPREAD = 0.8


class Alternatives:
    """For some sites, each span that might replace them, together by site. NO_TYPE stands for deleting the mention."""

    def __init__(self, sites: Sites, rows: Array, usual_types: Sequence[int] = (), minor: Array | None = None) -> None:
        """`usual_types` are tried on every span. A `minor` site gets only near bounds and likely types."""
        minor = np.zeros(len(rows), bool) if minor is None else minor
        self.sites, evidence = sites, sites.evidence
        start, end, kind = sites.stretches.take(rows)
        places = np.concatenate([*_moves(sites, rows, minor), *_further_places(sites, rows)], axis=1)
        moved, starts, ends = places[:, np.unique(mix(*places), return_index=True)[1]]
        possible = (starts != start[moved]) | (ends != end[moved])
        moved, starts, ends = moved[possible], starts[possible], ends[possible]
        likeliest = evidence.likeliest_types(starts, ends).argmax(axis=1)
        always = (np.full(len(moved), usual) for usual in usual_types)
        guessed = np.sort(
            np.column_stack([kind[moved], evidence.concordance.usual_type(starts, ends), likeliest, *always])
        )
        # Once sorted, a type that differs from the one before it is a real type, and no repeat.
        place, which = np.nonzero(np.diff(guessed, axis=1, prepend=NO_TYPE))
        types = np.argsort(-evidence.likeliest_types(start, end), axis=1, kind="stable")[:, :_MOST_TYPES]
        types = np.column_stack([np.full(len(rows), NO_TYPE), types])
        is_unlikely = (
            (np.arange(types.shape[1]) > _MINOR_TYPES) & ~np.isin(types, usual_types) & (types != kind[:, None])
        )
        retyped, other = np.nonzero((types != sites.present_type[rows, None]) & ~(is_unlikely & minor[:, None]))
        owner = np.concatenate([retyped, moved[place]])
        stretches = Stretches.join(
            [
                Stretches(start[retyped], end[retyped], types[retyped, other]),
                Stretches(starts[place], ends[place], guessed[place, which]),
            ]
        )
        order = np.argsort(owner, kind="stable")
        self.owner, self.stretches = owner[order], stretches.take(order)
        """The owner is the position, in `rows`, of the site that an alternative belongs to."""
        self.site = rows[self.owner]
        self.firsts = np.searchsorted(self.owner, np.arange(len(rows)))

    def are_right(self, final: Labelling) -> Array:
        right: Array = final.state(self.stretches.start, self.stretches.end) == self.stretches.type
        return right

    def normalize(self, logits: Array) -> Array:
        """Probabilities that add up to 1 for each site."""
        odds = np.exp(logits - np.maximum.reduceat(logits, self.firsts)[self.owner])
        shares: Array = odds / np.add.reduceat(odds, self.firsts)[self.owner]
        return shares

    def describe(self) -> Columns:
        """The evidence on each span, and how it differs from its site. Deletions have columns of their own."""
        sites, table = self.sites, self.sites.evidence.table
        site, is_gap = sites.stretches.take(self.site), sites.is_gap[self.site]
        start, end, kind = self.stretches
        deletes = kind == NO_TYPE
        evidence = sites.evidence.describe(Stretches(start, end, np.where(deletes, site.type, kind)))
        columns = {name: column * ~deletes for name, column in evidence.items()}
        bounds = sites.bounds.describe(start, end)
        columns.update((name, (column * ~deletes).astype(np.float32)) for name, column in bounds)
        columns.update((f"deleted, {name}", column * deletes) for name, column in evidence.items() if _decides(name))
        in_place = (start == site.start) & (end == site.end)
        owner, inside = ranges(start, end)
        beyond = (inside < site.start[owner]) | (inside >= site.end[owner])
        held = table.labelling.owner[inside] >= 0
        outside = 1 - sites.evidence.read(Stretches(inside[beyond], inside[beyond] + 1, kind[owner[beyond]]))["outside"]
        cuts = [(table.labels[edge % table.size] > len(table.types)) for edge in (start, end)]
        relation = {
            "deletes": deletes,
            "gap": is_gap,
            "fills the gap": in_place & is_gap,
            "retypes": in_place & ~is_gap & ~deletes,
            "moves and retypes": ~in_place & (kind != site.type) & ~is_gap,
            "guessed type": is_gap & (kind == site.type),
            "starts earlier": np.log1p(np.maximum(site.start - start, 0)),
            "starts later": np.log1p(np.maximum(start - site.start, 0)),
            "ends earlier": np.log1p(np.maximum(site.end - end, 0)),
            "ends later": np.log1p(np.maximum(end - site.end, 0)),
            "predicted": sites.evidence.predicted.state(start, end) == kind,
            "joins a run": np.bincount(owner, beyond & (table.labelling.type_at(inside) == kind[owner]), len(start))
            == np.maximum(end - start - (site.end - site.start), 1),
            "breaks to the start": np.log1p(sites.bounds.between(start, site.start)),
            "breaks to the end": np.log1p(sites.bounds.between(end, site.end)),
            "starts at a site": find(sites.stretches.start, start) >= 0,
            "ends at a site": find(sites.stretches.end, end) >= 0,
            "likeliest type": sites.evidence.likeliest_types(start, end).argmax(axis=1) == kind,
            "moves both": (start != site.start) & (end != site.end),
            "merges": np.bincount(owner, beyond & held, len(start)) > 0,
            "cuts another": (cuts[0] & (start < site.start)) | (cuts[1] & (end > site.end)),
            "cost of growing": np.bincount(owner[beyond], np.minimum(logit(outside, 1e-3), 0), len(start)),
        }
        columns.update((name, column.astype(np.float32)) for name, column in relation.items())
        return columns

    def keys(self) -> Iterator[tuple[float, Array]]:
        """What a fix has in common with others, so that making one says something about them."""
        sites, table = self.sites, self.sites.evidence.table
        site, present, phrase = sites.stretches.take(self.site), sites.present_type[self.site], sites.phrase[self.site]
        start, end, kind = self.stretches
        left, right = np.sign(start - site.start), np.sign(end - site.end)
        move = mix(left, right, kind == NO_TYPE, present == NO_TYPE)
        edges = start, end - 1, table.beside(start, -1), table.beside(end - 1, 1)
        first, last, before, after = (table.traits_at(places) for places in edges)
        shared = {
            "move": (move, kind == present),
            "exact move": (start - site.start, end - site.end, present, kind),
            "types": (present, kind),
            "types in document": (present, kind, left | right, table.document_at(start)),
            "move in document": (move, table.document_at(start)),
            "new phrase": (table.phrases(start, end), kind),
            "old phrase": (phrase, move, kind),
            "typed first": (first[:, Trait.STEM], kind, left),
            "typed last": (last[:, Trait.STEM], kind, right),
            "suffix": (last[:, Trait.SUFFIX3], present, kind),
            "shapes": (first[:, Trait.SHAPE], last[:, Trait.SHAPE], move),
            "typed shape": (first[:, Trait.SHAPE], first[:, Trait.CASING], np.minimum(end - start, 3), kind),
            "first word": (first[:, Trait.FORM], left, kind == NO_TYPE),
            "last word": (last[:, Trait.FORM], right, kind == NO_TYPE),
            "word before": (before[:, Trait.FORM], left),
            "word after": (after[:, Trait.FORM], right),
            "typed word before": (before[:, Trait.LOWER], left, kind),
            "typed word after": (after[:, Trait.LOWER], right, kind),
            "left edge": (before[:, Trait.SHAPE], first[:, Trait.SHAPE], left),
            "right edge": (last[:, Trait.SHAPE], after[:, Trait.SHAPE], right),
            "any left edge": (before[:, Trait.SHAPE], first[:, Trait.SHAPE], kind == NO_TYPE),
            "any right edge": (last[:, Trait.SHAPE], after[:, Trait.SHAPE], kind == NO_TYPE),
            "any word before": (before[:, Trait.FORM], kind == NO_TYPE),
            "any word after": (after[:, Trait.FORM], kind == NO_TYPE),
            "typed length": (np.minimum(np.log2(end - start).astype(int), 4), present == NO_TYPE, kind),
        }
        return ((_SPREAD, mix(*columns)) for columns in shared.values())


def _moves(sites: Sites, rows: Array, minor: Array) -> Iterator[Array]:
    """Rows of an owner, a start and an end: each site's bounds moved by some tokens, and by some breaks."""
    (start, end, _), breaks = sites.stretches.take(rows), sites.bounds.breaks
    floor, ceiling = (sites.evidence.table.starts[sites.sentence[rows, None] + side] for side in (0, 1))
    by_tokens = start[:, None] + _MOVES[:, 0], end[:, None] + _MOVES[:, 1]
    by_breaks = (
        breaks.take(np.searchsorted(breaks, bound)[:, None] + _LEAPS[:, side], mode="clip")
        for side, bound in enumerate((start, end))
    )
    for (starts, ends), steps in ((by_tokens, _MOVES), (by_breaks, _LEAPS)):
        fits = (floor <= starts) & (ends <= ceiling) & (ends - starts <= _LONGEST_NEW_SPAN)
        fits &= (starts < ends) & (starts < end[:, None]) & (ends > start[:, None])
        fits &= ~minor[:, None] | (np.abs(steps).sum(axis=1) <= 1)
        yield np.stack([np.nonzero(fits)[0], starts[fits], ends[fits]])


def _further_places(sites: Sites, rows: Array) -> Iterator[Array]:
    """Rows of an owner, a start and an end: the tagger's own spans there, and the whole run of adjoining mentions."""
    evidence, (start, end, _) = sites.evidence, sites.stretches.take(rows)
    for mentions in (evidence.predicted.mentions, sites.runs):
        owner, touched = mentions.overlapping(start, end)
        places = np.stack([owner, mentions.start[touched], mentions.end[touched]])
        yield places[:, places[2] - places[1] <= _LONGEST_NEW_SPAN]


def _decides(name: str) -> bool:
    """Whether a column of the evidence bears on a stretch being no mention at all."""
    return name.endswith(("outside", "unlabelled", "shape: inside", "small elsewhere", "tokens", ": type", "mention"))
