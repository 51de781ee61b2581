"""Several reviewers' answers about one sentence, merged mention by mention."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.nesting import merged_extents


class Merged(NamedTuple):
    agreed: list[Edit]
    disputed: list[Edit]
    """For each mention that they differ on, the change that most of them made."""


def merge(edits: Sequence[Edit], fix: Edit | None, policy: str, *, abstaining: bool = False) -> Merged:
    """Weigh all of the answers on each mention that someone changed. Whoever left it alone is for keeping it.

    With `abstaining`, an answer that changed only other mentions has no say, unless the `fix` was about this one.
    """
    if len(edits) == 1:
        return Merged(edits[0].parts(), [])
    merged = Merged([], [])
    offered = (fix.removed + fix.added) if fix else ()
    for place in merged_extents(span for edit in edits for span in edit.removed + edit.added):
        all_have_a_say = not abstaining or any(place.overlaps(span) for span in offered)
        here = [
            Edit(tuple(filter(place.overlaps, edit.removed)), tuple(filter(place.overlaps, edit.added)))
            for edit in edits
        ]
        positions = Counter(part for part, edit in zip(here, edits, strict=True) if all_have_a_say or part or not edit)
        ((leading, backers),) = positions.most_common(1)
        if len(positions) == 1 or (policy == "majority" and 2 * backers > positions.total()):
            merged.agreed.extend(leading.parts())
        else:
            merged.disputed.append(next(part for part, _ in positions.most_common() if part))
    return merged
