"""The places that the ranking judges: every mention, and every gap."""

from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from spanmend.corpus.table.arrays import Mask, Rows
from spanmend.corpus.table.stretches import NO_TYPE, PARTIAL, Labelling, Stretches
from spanmend.rank.features.bounds import Bounds
from spanmend.rank.features.evidence import Evidence


class Fault(StrEnum):
    WRONG = auto()
    """The site changes in any way. For a mention, that is one of the next three."""
    MISTYPED = auto()
    SPURIOUS = auto()
    MISPLACED = auto()
    MISSED = auto()
    """A wholly new mention touches the gap. Growing a neighbour into it is that neighbour's fault."""
    MISTAGGED = auto()
    """A token's own tag changes."""


MENTION_FAULTS, GAP_FAULTS = (Fault.WRONG, Fault.MISTYPED, Fault.SPURIOUS, Fault.MISPLACED), (Fault.MISSED,)


class Sites:
    """Stretches that do not overlap, in order. A gap has the type that it would likely be."""

    def __init__(self, evidence: Evidence, gaps: Stretches) -> None:
        self.evidence, self.table = evidence, evidence.table
        self._mentions = mentions = self.table.mentions.take(self.table.mentions.start < evidence.reviewed_tokens)
        both = Stretches.join([mentions, gaps])
        order = np.argsort(both.start)
        self.stretches, self.is_gap = both.take(order), order >= mentions.size
        self.sentence = self.table.sentence_of[self.stretches.start]
        self.present_type = np.where(self.is_gap, NO_TYPE, self.stretches.type)
        self.phrase = self.table.phrases.keys(self.stretches.start, self.stretches.end)

    def __len__(self) -> int:
        return len(self.is_gap)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.table, self.stretches)

    @cached_property
    def runs(self) -> Stretches:
        """The stretches of mentions that follow one another directly."""
        start, end, kind = self._mentions
        adjoins = (start[1:] == end[:-1]) & (self.table.beside(start[1:], -1) >= 0)
        is_first, is_last = np.append(True, ~adjoins)[: len(start)], np.append(~adjoins, True)[: len(start)]
        return Stretches(start[is_first], end[is_last], kind[is_first])

    def faults(self, rows: Rows, final: Labelling) -> dict[Fault, Mask]:
        """What reviewers found wrong with these sites, given the mentions that they left."""
        start, end, kind = self.stretches.take(rows)
        state, mentions = final.state(start, end), final.mentions
        new = mentions.take(self.table.labelling.state(mentions.start, mentions.end) == NO_TYPE)
        return {
            Fault.WRONG: state != self.present_type[rows],
            Fault.MISTYPED: (state >= 0) & (state != kind),
            Fault.MISTAGGED: state != kind,
            Fault.SPURIOUS: state == NO_TYPE,
            Fault.MISPLACED: state == PARTIAL,
            Fault.MISSED: np.isin(rows, self.stretches.overlapping(new.start, new.end)[1]),
        }
