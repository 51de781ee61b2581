"""What each opinion says of each site."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.table.arrays import Mask, Matrix, Probabilities, Rows, TypeNumbers, find, ranges
from spanmend.corpus.table.stretches import NO_TYPE, PARTIAL, Labelling, Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.opinions.opinion import Opinion
from spanmend.rank.features.gaps import first_come
from spanmend.rank.features.sites import Fault, Sites

_EVEN = 0.5


class Votes(NamedTuple):
    """One opinion, on the sites that it has judged."""

    site: Rows
    doubt: Probabilities
    """That the site is wrong: 0 or 1, unless the opinion gives probabilities."""
    present: TypeNumbers
    wish: TypeNumbers
    """The state that it gives the site's tokens: a type, NO_TYPE or PARTIAL."""
    support: Probabilities
    """Where it dissents, the tagger's probability for its version."""
    is_graded: bool

    def among(self, sites: Rows) -> Votes:
        """Those on some sites, which are in order. `site` then counts within them."""
        rows = find(sites, self.site)
        kept = rows >= 0
        return Votes(
            rows[kept], self.doubt[kept], self.present[kept], self.wish[kept], self.support[kept], self.is_graded
        )

    @property
    def dissents(self) -> Mask:
        is_other: Mask = self.wish != self.present
        return is_other

    @property
    def by_kind(self) -> Matrix:
        """The doubt, in the column for what it wishes: other bounds, no mention, or a type."""
        is_of_kind = np.minimum(self.wish, 0)[:, None] == (PARTIAL, NO_TYPE, 0)
        doubts: Matrix = self.doubt[:, None] * is_of_kind
        return doubts


def with_claimed_gaps(gaps: Stretches, table: TokenTable, opinions: Sequence[Opinion]) -> Stretches:
    """The gaps, and a further one wherever an opinion has a mention on tokens that are in no site."""
    if not opinions or table.has_tags:
        return gaps
    theirs = Stretches.join(_changed_mentions(table, opinion) for opinion in opinions)
    theirs = theirs.take(table.labelling.state(theirs.start, theirs.end) == NO_TYPE)
    both = Stretches.join([gaps, theirs._replace(type=np.minimum(theirs.type, len(table.types) - 1))])
    return both.take(first_come(both.start, both.end, table.size))


def votes_of(sites: Sites, opinion: Opinion) -> Votes:
    table, numbers = sites.table, np.array(sorted(opinion.versions), np.int64)
    _, rows = ranges(np.searchsorted(sites.sentence, numbers), np.searchsorted(sites.sentence, numbers, "right"))
    unjudged = table.stretches((number, version.unjudged) for number, version in opinion.versions.items())
    rows = np.setdiff1d(rows, sites.stretches.overlapping(unjudged.start, unjudged.end)[1])
    theirs = Labelling(table.stretches((n, opinion.versions[n].spans) for n in numbers.tolist()), table.size)
    start, end, _ = sites.stretches.take(rows)
    state = theirs.state(start, end)
    dissents = state != sites.present_type[rows]
    # A gap into which it only grows a neighbour is that neighbour's business.
    is_told = ~sites.is_gap[rows] | ~dissents | sites.faults(rows, theirs)[Fault.MISSED]
    rows, state, dissents = rows[is_told], state[is_told], dissents[is_told]
    graded = _graded_doubts(sites, opinion, rows)
    doubt = dissents.astype(np.float32) if graded is None else np.where(dissents, np.maximum(graded, _EVEN), graded)
    support = np.zeros(len(rows))
    support[dissents] = _support(sites, rows[dissents], theirs)
    return Votes(rows, doubt, sites.present_type[rows], state, support, graded is not None)


def _changed_mentions(table: TokenTable, opinion: Opinion) -> Stretches:
    def added(number: int, spans: Sequence[Span]) -> Sequence[Span]:
        present = table.sentences[number].spans
        return () if spans == present else Edit.between(present, spans).added

    return table.stretches((number, added(number, version.spans)) for number, version in opinion.versions.items())


def _graded_doubts(sites: Sites, opinion: Opinion, rows: Rows) -> Probabilities | None:
    """For each site, the greatest doubt about one of its tokens."""
    graded = {number: version.doubts for number, version in opinion.versions.items() if version.doubts is not None}
    if not graded:
        return None
    by_token, starts = np.zeros(sites.table.size, np.float32), sites.table.starts
    for number, doubts in graded.items():
        by_token[starts[number] : starts[number + 1]] = doubts
    owner, inside = ranges(sites.stretches.start[rows], sites.stretches.end[rows])
    greatest = np.zeros(len(rows), np.float32)
    np.maximum.at(greatest, owner, by_token[inside])
    return np.minimum(greatest, 1)


def _support(sites: Sites, rows: Rows, theirs: Labelling) -> Probabilities:
    """The tagger's probability for the likeliest of their mentions at each site, or else for no mention."""
    stretches = sites.stretches.take(rows)
    site, mention = theirs.mentions.overlapping(stretches.start, stretches.end)
    support = sites.evidence.read(stretches).outside
    support[site] = 0
    np.maximum.at(support, site, sites.evidence.read(theirs.mentions.take(mention)).span)
    return support
