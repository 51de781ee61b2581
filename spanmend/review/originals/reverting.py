"""A three-way merge of bytes, which undoes our changes to a file and keeps the user's."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from rapidfuzz.distance import Levenshtein

_PIECE_END = re.compile(rb"(?<=\n)|(?<=\},)")  # lines, and the records of a JSON array that has only one
# A comparison costs the pieces times those that differ. Past this, the file was rewritten and not merely edited.
_MOST_WORK = 5 * 10**10
_EXPECTED_DIFFERENCES = 64


def reverted(original: bytes, written: bytes, edited: bytes) -> bytes:
    """`edited`, with each difference between `original` and `written` undone where the user has left it alone."""
    numbers: dict[bytes, int] = {}
    old, ours, theirs = (
        [numbers.setdefault(piece, len(numbers)) for piece in _PIECE_END.split(data)]
        for data in (original, written, edited)
    )
    most = _MOST_WORK // max(len(ours), len(theirs))
    if Levenshtein.distance(ours, theirs, score_cutoff=most, score_hint=_EXPECTED_DIFFERENCES) > most:
        return edited
    now_at = {-1: -1, len(ours): len(theirs)}
    for block in Levenshtein.opcodes(ours, theirs, score_hint=_EXPECTED_DIFFERENCES).as_matching_blocks():
        now_at.update(zip(range(block.a, block.a + block.size), range(block.b, block.b + block.size), strict=True))
    merged: list[int] = []
    done = 0
    for changed, replaced in _differences(ours, old):
        if stretch := _now_at(changed, now_at):
            start, stop = stretch
            merged += theirs[done : max(start, done)] + old[replaced.start : replaced.stop]
            done = max(stop, done)
    pieces = list(numbers)
    return b"".join(pieces[number] for number in merged + theirs[done:])


def _now_at(changed: range, now_at: Mapping[int, int]) -> tuple[int, int] | None:
    """Where a stretch of our writing starts and ends in the user's file, if they have left it alone."""
    if not changed:  # what we deleted goes back beside either of its neighbours
        place = now_at[changed.start - 1] + 1 if changed.start - 1 in now_at else now_at.get(changed.start)
        return None if place is None else (place, place)
    places = [now_at[piece] for piece in changed if piece in now_at]
    is_whole = len(places) == len(changed) and places[-1] - places[0] == len(places) - 1
    return (places[0], places[-1] + 1) if is_whole else None


def _differences(ours: list[int], old: list[int]) -> Iterator[tuple[range, range]]:
    """Each stretch of `ours` that differs, with what `old` has there. A run of changed records comes one by one."""
    steps = Levenshtein.opcodes(ours, old, score_hint=_EXPECTED_DIFFERENCES)
    for is_equal, group in groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        changed, replaced = range(run[0].src_start, run[-1].src_end), range(run[0].dest_start, run[-1].dest_end)
        if is_equal:
            continue
        if len(changed) == len(replaced):
            yield from ((changed[step : step + 1], replaced[step : step + 1]) for step in range(len(changed)))
        else:
            yield changed, replaced
