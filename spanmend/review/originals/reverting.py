"""A three-way merge of bytes, which undoes our changes to a file and keeps the user's."""

import re
from collections.abc import Iterator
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
    now_at = {-1: -1}
    for block in Levenshtein.opcodes(ours, theirs, score_hint=_EXPECTED_DIFFERENCES).as_matching_blocks():
        now_at.update(zip(range(block.a, block.a + block.size), range(block.b, block.b + block.size), strict=True))
    merged: list[int] = []
    done = 0
    for changed, replaced in _differences(ours, old):
        # What we deleted goes back after the piece that it followed.
        places = [now_at[piece] for piece in changed or [changed.start - 1] if piece in now_at]
        if len(places) == max(len(changed), 1) and places[-1] - places[0] == len(places) - 1:
            merged += theirs[done : places[0] if changed else places[0] + 1] + old[replaced.start : replaced.stop]
            done = places[-1] + 1
    pieces = list(numbers)
    return b"".join(pieces[number] for number in merged + theirs[done:])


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
