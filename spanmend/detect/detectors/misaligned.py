"""Sections whose labels have slipped against their tokens.

Nothing here knows a language. The corpus tells how much each word looks like part of a mention. A run of mentions that
begin or end on unlikely words is suspect, and is explained if one shift moves them onto likely ones.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from unicodedata import category

import numpy as np

from spanmend.corpus.model import Corpus
from spanmend.corpus.table.arrays import Floats, Integers, Mask
from spanmend.corpus.table.tokens import TokenTable
from spanmend.detect.detectors.shifting import shifted_labels
from spanmend.detect.detectors.slips import FEWEST_MENTIONS, Slip, SlipSearch, oddness
from spanmend.detect.finding import Finding, Section

# Sums of log odds: enough to try shifts on a run of mentions, and enough normal ones to end it.
_SUSPECT = 4.0
_RECOVERED = 40.0


def find_misaligned(corpus: Corpus, table: TokenTable) -> Iterator[Finding]:
    """One finding for each section. `table` holds the corpus, and after it any reference."""
    if len(table.mentions.start) < FEWEST_MENTIONS:
        return
    shapes = _shapes(table)
    scores = oddness(table, _log_odds(table, shapes, np.ones(table.size, np.bool_)))
    file_starts = table.starts[corpus.starts]
    files = list(pairwise(np.searchsorted(table.mentions.start, file_starts).tolist()))
    suspects = [[(low + start, low + end) for start, end in _runs(scores[low:high])] for low, high in files]
    if not any(suspects):
        return
    # A long slip would teach that its own labels are normal.
    trusted = np.ones(table.size, np.bool_)
    for start, end in (run for runs in suspects for run in runs):
        trusted[table.mentions.start[start] : table.mentions.end[end - 1]] = False
    search = SlipSearch(table, _log_odds(table, shapes, trusted))
    for runs, (low, high), sentences in zip(suspects, files, pairwise(corpus.starts), strict=True):
        yield from _findings(table, search.slips(runs, low, high), range(*sentences))


def shifted_sentences(findings: Iterable[Finding]) -> set[int]:
    """The sentences that a shift would mend. Whatever else looks wrong in them is only its symptom."""
    return {number for finding in findings if finding.section for number in finding.section.fixes}


def _shapes(table: TokenTable) -> Integers:
    """A class for each token, for words seen too seldom to speak for themselves: its first letter's, and its place."""
    classes = {"Lu": 1, "Ll": 2, "Lo": 3, "Nd": 4}
    shapes: Integers = (
        2 * np.array([classes.get(category(word[:1] or " "), 0) for word in table.vocabulary])[table.words]
    )
    shapes[table.starts[:-1][np.diff(table.starts) > 0]] += 1
    return shapes


def _log_odds(table: TokenTable, shapes: Integers, trusted: Mask) -> Floats:
    """How much likelier than the average each token is to be inside a mention, going by the other trusted tokens."""
    inside = (table.token_types >= 0) & trusted
    words = len(table.vocabulary)
    seen = np.bincount(table.words[trusted], minlength=words)[table.words] - trusted
    seen_inside = np.bincount(table.words[inside], minlength=words)[table.words] - inside
    average = (inside.sum() + 1) / (trusted.sum() + 2)
    rare = trusted & (seen < 3)
    by_shape = (np.bincount(shapes[rare & inside], minlength=10) + average) / (
        np.bincount(shapes[rare], minlength=10) + 1
    )
    chance = np.clip((seen_inside + by_shape[shapes]) / (seen + 1), average / 40, 0.9)
    return np.asarray(np.log(chance / (1 - chance) * ((1 - average) / average)))


def _runs(scores: Floats) -> list[tuple[int, int]]:
    """The stretches whose scores add up to a suspicion, each ended where its sum peaks."""
    runs = []
    start = end = 0
    total = peak = 0.0
    for place, score in enumerate([*scores.tolist(), -np.inf], 1):
        total += score
        if total > peak:
            peak, end = total, place
        elif total <= max(0, peak - _RECOVERED):
            if peak >= _SUSPECT and end - start > 1:
                runs.append((start, end))
            start, total, peak = place, 0.0, 0.0
    return runs


def _findings(table: TokenTable, slips: list[Slip], sentences: range) -> Iterator[Finding]:
    for start, end, shift in slips:
        places = table.places(table.mentions.start[start:end], table.mentions.end[start:end])
        fixes = shifted_labels(table, range(start, end), shift, sentences) if shift else {}
        touched = [places[0][0], places[-1][0], *fixes]
        first, last = max(min(touched), sentences.start), max(touched)
        if first > last or (shift and not fixes):
            continue
        sentences = range(last + 1, sentences.stop)  # sections share no sentence, so that their fixes cannot clash
        extent = "this sentence" if first == last else f"these {last - first + 1:,} sentences"
        reason = f"The labels of {extent} do not fit their words"
        if shift:
            tokens = "1 token" if abs(shift) == 1 else f"{abs(shift)} tokens"
            reason = f"The labels of {extent} have slipped: they belong {tokens} {'later' if shift > 0 else 'earlier'}"
        place = fixes[first].extent[:2] if first in fixes else (0, len(table.sentences[first].tokens))
        section = Section(first, last, shift, fixes)
        yield Finding(first, *place, "misaligned", reason, confidence=0.95 if shift else 0.8, section=section)
