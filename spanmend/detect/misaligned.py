"""Sections whose labels have slipped against their tokens.

Nothing here knows a language. The corpus tells how much each word looks like part of a mention. A run of mentions that
begin or end on unlikely words is suspect, and is explained if one shift moves them onto likely ones.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from spanmend.corpus.model import Corpus
from spanmend.detect.finding import Finding, Section
from spanmend.detect.flat import FlatText, Integers, Mask
from spanmend.detect.shifting import shifted_labels

Floats = NDArray[np.float64]

_FARTHEST = 60
_SHIFTS = np.array([sign * distance for distance in range(1, _FARTHEST + 1) for sign in (1, -1)])
_MARGIN = 30
"""Mentions on each side of a suspect run that a shift may still explain."""
# Thresholds are sums of log odds.
_SUSPECT = 4.0
_EXPLAINED = 18.0
_UNEXPLAINED = 40.0
_FEWEST_MENTIONS = 3


class _Slip(NamedTuple):
    """A run of mentions, by their numbers."""

    start: int
    end: int
    shift: int | None


def find_misaligned(corpus: Corpus, flat: FlatText) -> Iterator[Finding]:
    """One finding for each section. `flat` holds the corpus, and after it any reference."""
    if len(flat.mention_starts) < _FEWEST_MENTIONS:
        return
    shapes = _shapes(flat)
    oddness = _oddness(flat, _log_odds(flat, shapes, np.ones(flat.size, np.bool_)))
    file_starts = flat.offsets[corpus.starts]
    files = list(pairwise(np.searchsorted(flat.mention_starts, file_starts).tolist()))
    suspects = [[(low + start, low + end) for start, end in _runs(oddness[low:high])] for low, high in files]
    if not any(suspects):
        return
    # A long slip would teach that its own labels are normal.
    trusted = np.ones(flat.size, np.bool_)
    for start, end in (run for runs in suspects for run in runs):
        trusted[flat.mention_starts[start] : flat.mention_ends[end - 1]] = False
    search = _Search(flat, _log_odds(flat, shapes, trusted))
    for runs, (low, high), sentences in zip(suspects, files, pairwise(corpus.starts), strict=True):
        yield from _findings(flat, search.slips(runs, low, high), range(*sentences))


def _shapes(flat: FlatText) -> Integers:
    """A class for each token, for words seen too seldom to speak for themselves: its first letter's, and its place."""
    classes = {"Lu": 1, "Ll": 2, "Lo": 3, "Nd": 4}
    shapes: Integers = 2 * np.array([classes.get(category(word[:1] or " "), 0) for word in flat.vocabulary])[flat.words]
    shapes[flat.offsets[:-1][np.diff(flat.offsets) > 0]] += 1
    return shapes


def _log_odds(flat: FlatText, shapes: Integers, trusted: Mask) -> Floats:
    """How much likelier than the average each token is to be inside a mention, going by the other trusted tokens."""
    inside = (flat.labels > 0) & trusted
    words = len(flat.vocabulary)
    seen = np.bincount(flat.words[trusted], minlength=words)[flat.words] - trusted
    seen_inside = np.bincount(flat.words[inside], minlength=words)[flat.words] - inside
    average = (inside.sum() + 1) / (trusted.sum() + 2)
    rare = trusted & (seen < 3)
    by_shape = (np.bincount(shapes[rare & inside], minlength=10) + average) / (
        np.bincount(shapes[rare], minlength=10) + 1
    )
    chance = np.clip((seen_inside + by_shape[shapes]) / (seen + 1), average / 40, 0.9)
    return np.asarray(np.log(chance / (1 - chance) * ((1 - average) / average)))


def _oddness(flat: FlatText, odds: Floats) -> Floats:
    """Above zero for a mention that begins or ends on an unlikely word."""
    return -np.minimum(odds[flat.mention_starts], odds[flat.mention_ends - 1])


def _runs(scores: Floats) -> list[tuple[int, int]]:
    """The stretches whose scores add up to a suspicion, each ended where its sum peaks."""
    runs = []
    start = end = 0
    total = peak = 0.0
    for place, score in enumerate([*scores.tolist(), -np.inf], 1):
        total += score
        if total > peak:
            peak, end = total, place
        elif total <= max(0, peak - _UNEXPLAINED):
            if peak >= _SUSPECT and end - start > 1:
                runs.append((start, end))
            start, total, peak = place, 0.0, 0.0
    return runs


class _Search:
    """Tries every shift on the suspect runs."""

    def __init__(self, flat: FlatText, odds: Floats) -> None:
        self.flat = flat
        self.sums = np.concatenate(([0], np.cumsum(odds)))
        self.oddness = _oddness(flat, odds)

    def slips(self, suspects: list[tuple[int, int]], low: int, high: int) -> list[_Slip]:
        """The slips among one file's mentions, which are those from `low` to `high`, in order."""
        slips: list[_Slip] = []
        for start, end in suspects:
            low = slips[-1].end if slips else low
            if end > low:
                slips += self._explain(max(start, low), end, low, high)
        return slips

    def _explain(self, start: int, end: int, low: int, high: int) -> list[_Slip]:
        """The best shift for a run, and then for what it leaves on each side: a slip may grow as it goes."""
        if end - start < 2:
            return []
        slip = self._best_shift(start, end, low, high)
        if slip:
            return [
                *self._explain(start, slip.start, low, slip.start),
                slip,
                *self._explain(slip.end, end, slip.end, high),
            ]
        oddness = self.oddness[start:end]
        return [_Slip(start, end, None)] if oddness.sum() >= _UNEXPLAINED and np.mean(oddness > 0) >= 0.7 else []

    def _best_shift(self, start: int, end: int, low: int, high: int) -> _Slip | None:
        margin = _MARGIN
        while True:
            first, last = max(low, start - margin), min(high, end + margin)
            gains, fits = self._gains(first, last)
            sums = np.cumsum(np.pad(gains, ((0, 0), (1, 0))), axis=1)
            rises = sums - np.minimum.accumulate(sums, axis=1)
            # Among so many shifts, a far one fits a few mentions by chance more easily than it really happens.
            scores = rises.max(axis=1) - 3 * np.log(np.abs(_SHIFTS))
            best = int(scores.argmax())
            until = int(rises[best].argmax())
            since = until - int(sums[best, until::-1].argmin())
            if scores[best] < _EXPLAINED:
                return None
            if (first == low or since > _MARGIN // 3) and (last == high or until < last - first - _MARGIN // 3):
                break
            margin *= 4
        improved, fitting = gains[best, since:until] > 0, fits[best, since:until] > 0
        if improved.sum() < _FEWEST_MENTIONS or improved.mean() < 0.7 or fitting.mean() < 0.7:
            return None
        return _Slip(first + since, first + until, int(_SHIFTS[best]))

    def _gains(self, first: int, last: int) -> tuple[Floats, Floats]:
        """For each shift and mention: how much better it would fit than it does, and how well."""
        starts, ends = self.flat.mention_starts[first:last], self.flat.mention_ends[first:last]
        shifts = _SHIFTS[:, np.newaxis]
        fits = self.sums.take(ends + shifts, mode="clip") - self.sums.take(starts + shifts, mode="clip")
        return np.clip(fits - (self.sums[ends] - self.sums[starts]), -8, 8), fits


def _findings(flat: FlatText, slips: list[_Slip], sentences: range) -> Iterator[Finding]:
    joined: list[_Slip] = []
    for slip in slips:
        if joined and joined[-1].shift == slip.shift and slip.start - joined[-1].end < _MARGIN // 3:
            slip = slip._replace(start=joined.pop().start)
        joined.append(slip)
    for start, end, shift in joined:
        places = flat.places(flat.mention_starts[start:end], flat.mention_ends[start:end])
        fixes = shifted_labels(flat, range(start, end), shift, sentences) if shift else {}
        first, last = min(places[0][0], *fixes or [places[0][0]]), max(places[-1][0], *fixes or [places[-1][0]])
        first = max(first, sentences.start)
        if first > last or (shift and not fixes):
            continue
        sentences = range(last + 1, sentences.stop)  # sections share no sentence, so that their fixes cannot clash
        extent = "this sentence" if first == last else f"these {last - first + 1:,} sentences"
        reason = f"The labels of {extent} do not fit their words"
        if shift:
            tokens = "1 token" if abs(shift) == 1 else f"{abs(shift)} tokens"
            reason = f"The labels of {extent} have slipped: they belong {tokens} {'later' if shift > 0 else 'earlier'}"
        place = fixes[first].extent[:2] if first in fixes else (0, len(flat.sentences[first].tokens))
        section = Section(first, last, shift, fixes)
        yield Finding(first, *place, "misaligned", reason, confidence=0.95 if shift else 0.8, section=section)
