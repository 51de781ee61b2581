"""The search for the shift that explains a run of ill-fitting mentions."""

from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Integers
from spanmend.corpus.table.tokens import TokenTable

FEWEST_MENTIONS = 3
_SHIFTS = np.array([sign * distance for distance in range(1, 61) for sign in (1, -1)])
# Counts of mentions.
_MARGIN = 30
_SHORT_GAP = 10
_SAMPLED = 2000
# Log odds.
_EXPLAINED = 15.0
_UNEXPLAINED = 40.0
_MOST_FROM_ONE_MENTION = 8.0
_PLAIN_WORD = -3.0
_INDIFFERENT = -1.5
_COST_OF_A_MOVE = 0.5
_COST_OF_CROSSING = 4.0
_COST_OF_DISTANCE = 5.0

_CLEAR_MAJORITY = 0.7
_MOST_SHIFTS_IN_A_RUN = 4


class Slip(NamedTuple):
    """A run of mentions, by their numbers, and how many tokens later they belong, if that is known."""

    start: int
    end: int
    shift: int | None


def oddness(table: TokenTable, odds: Floats) -> Floats:
    """Above zero for a mention that begins or ends on an unlikely word."""
    return -np.minimum(odds[table.mentions.start], odds[table.mentions.end - 1])


class SlipSearch:
    """Tries every shift on suspect runs, given each token's log odds of being inside a mention."""

    def __init__(self, table: TokenTable, odds: Floats) -> None:
        self.table = table
        self.is_plain = odds < _PLAIN_WORD
        self.sums = np.concatenate(([0], np.cumsum(odds)))
        self.oddness = oddness(table, odds)
        self.sentence_numbers = table.sentence_of
        self.documents = np.array([sentence.document for sentence in table.sentences])

    def slips(self, suspects: list[tuple[int, int]], low: int, high: int) -> list[Slip]:
        """The slips among one file's mentions, which are those from `low` to `high`, in order."""
        slips: list[Slip] = []
        for start, end in suspects:
            low = slips[-1].end if slips else low
            for slip in self._explain(max(start, low), end, low, high):
                if slips and self._are_one(slips[-1], slip):
                    slip = slip._replace(start=slips.pop().start)
                slips.append(slip)
        return slips

    def _are_one(self, earlier: Slip, later: Slip) -> bool:
        """Whether two slips agree, and the mentions between them, as in a table of names, say little against that."""
        gap = later.start - earlier.end
        if earlier.shift != later.shift or gap > max(_SHORT_GAP, earlier.end - earlier.start):
            return False
        if not later.shift or not gap:
            return gap < _SHORT_GAP
        gains, _ = self._gains(slice(earlier.end, later.start), np.array([later.shift]))
        return bool(gains.sum() > _INDIFFERENT * gap - _MOST_FROM_ONE_MENTION)

    def _explain(self, start: int, end: int, low: int, high: int) -> list[Slip]:
        """A few shifts that account for most of a run, since a slip may grow as it goes; or else the run as a whole."""
        slips: list[Slip] = []
        stretches = [(start, end, low, high)]
        while stretches and len(slips) <= _MOST_SHIFTS_IN_A_RUN:
            first, last, floor, ceiling = stretches.pop()
            if last - first > 1 and (slip := self._best_shift(first, last, floor, ceiling)):
                slips.append(slip)
                stretches += [
                    (first, min(last, slip.start), floor, slip.start),
                    (max(first, slip.end), last, slip.end, ceiling),
                ]
        explained = sum(slip.end - slip.start for slip in slips)
        if len(slips) > _MOST_SHIFTS_IN_A_RUN or explained < _CLEAR_MAJORITY * (end - start):
            odd = self.oddness[start:end]
            if odd.sum() >= _UNEXPLAINED and np.mean(odd > 0) >= _CLEAR_MAJORITY:
                return [Slip(start, end, None)]
        return sorted(slips)

    def _best_shift(self, start: int, end: int, low: int, high: int) -> Slip | None:
        """The shift, and the stretch in or around a run, that gain most together."""
        shifts, margin = _SHIFTS, _MARGIN
        if end - start > _SAMPLED:
            gains, _ = self._gains(slice(start, end, (end - start) // _SAMPLED + 1), shifts)
            shifts = shifts[np.argsort(-gains.sum(axis=1))[:_MOST_SHIFTS_IN_A_RUN]]
        while True:
            first, last = max(low, start - margin), min(high, end + margin)
            gains, fits = self._gains(slice(first, last), shifts)
            sums = np.cumsum(np.pad(gains, ((0, 0), (1, 0))), axis=1)
            rises = sums - np.minimum.accumulate(sums, axis=1)
            scores = rises.max(axis=1) - _COST_OF_DISTANCE * np.log(np.abs(shifts))
            best = int(scores.argmax())
            if scores[best] < _EXPLAINED:
                return None
            until = int(rises[best].argmax())
            since = until - int(sums[best, until::-1].argmin())
            if (first == low or since > _SHORT_GAP) and (last == high or first + until < last - _SHORT_GAP):
                break
            shifts, margin = shifts[best : best + 1], margin * 4  # the slip may go on beyond what was looked at
        improved, fitting, shift = gains[best, since:until] > 0, fits[best, since:until] > 0, int(shifts[best])
        # A few wrong labels can always be moved onto some list of names: the farther, the more of them must fit.
        if improved.sum() < FEWEST_MENTIONS + abs(shift) // 4 or min(improved.mean(), fitting.mean()) < _CLEAR_MAJORITY:
            return None
        return Slip(first + since, first + until, shift)

    def _gains(self, mentions: slice, shifts: Integers) -> tuple[Floats, Floats]:
        """For each shift and mention: how much better the mention would fit than it does, and how well."""
        starts, ends = self.table.mentions.start[mentions], self.table.mentions.end[mentions]
        new_starts, new_ends = starts + shifts[:, np.newaxis], ends + shifts[:, np.newaxis]
        fits = self.sums.take(new_ends, mode="clip") - self.sums.take(new_starts, mode="clip")
        gains = np.clip(fits - (self.sums[ends] - self.sums[starts]), -_MOST_FROM_ONE_MENTION, _MOST_FROM_ONE_MENTION)
        # Half on its name is no place for a mention, however much better than none of it.
        overhangs = self.is_plain.take(new_starts, mode="clip") | self.is_plain.take(new_ends - 1, mode="clip")
        gains = np.where(overhangs, np.minimum(gains, 0), gains)
        homes = self.sentence_numbers.take(new_starts, mode="clip")
        astride = homes != self.sentence_numbers.take(new_ends - 1, mode="clip")
        abroad = self.documents[homes] != self.documents[self.sentence_numbers[starts]]
        return gains - _COST_OF_A_MOVE - _COST_OF_CROSSING * (astride | abroad), fits
