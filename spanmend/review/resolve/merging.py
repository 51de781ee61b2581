"""Several reviewers' answers about one sentence, merged mention by mention."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.nesting import merged_extents


class Merged(NamedTuple):
    agreed: list[Edit]
    disputed: list[Edit]
    """For each mention that they differ on, the change that most of them made."""


def merge(
    edits: Sequence[Edit], fix: Edit | None, policy: str, *, abstaining: bool = False, nests: bool = False
) -> Merged:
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
        with_a_say = [part for part, edit in zip(here, edits, strict=True) if all_have_a_say or part or not edit]
        for positions in map(Counter, _mention_by_mention(with_a_say) if nests else [with_a_say]):
            ((leading, backers),) = positions.most_common(1)
            if len(positions) == 1 or (policy == "majority" and 2 * backers > positions.total()):
                merged.agreed.extend(leading.parts())
            else:
                merged.disputed.append(next(part for part, _ in positions.most_common() if part))
    return merged


def _mention_by_mention(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    """For each of the mentions that lie inside one another at a place, what every answer does to it."""
    parts = [edit.parts() for edit in edits]
    questions: list[set[Edit]] = []
    for part in sorted({part for own in parts for part in own}):
        same = [rivals for rivals in questions if any(map(part.concerns_the_same_mention, rivals))]
        questions = [*(rivals for rivals in questions if rivals not in same), {part}.union(*same)]
    for rivals in questions:
        yield [Edit.union(rivals.intersection(own)) for own in parts]
