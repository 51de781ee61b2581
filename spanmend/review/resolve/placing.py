"""Which of a sentence's mentions a decided change is about, and which of the earlier changes compete with it."""

from collections.abc import Collection
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.review.record.records import Item


class Stake(NamedTuple):
    present: Spans
    """What now stands where the change wants its own mentions."""
    rivals: list[Edit]
    nests: bool = False


def flat_stake(edit: Edit, spans: Spans, earlier: Collection[Edit]) -> Stake:
    """Everything on the same tokens."""
    place = edit.extent
    return Stake(tuple(filter(place.overlaps, spans)), [other for other in earlier if other.extent.overlaps(place)])


def nested_stake(edit: Edit, spans: Spans, earlier: Collection[Edit], item: Item, bystanders: Spans) -> Stake:
    """The same mention in its other forms, and whatever its reviewers did not see that could not stand beside it.

    The mentions inside it and around it stay, and so do the `bystanders`.
    """
    forms = set(edit.removed)
    for seen in Edit.between(item.original, item.shown).parts():  # it may have been withdrawn since
        if not forms.isdisjoint(seen.added):
            forms.update(seen.removed)
    for other in earlier:
        if not forms.isdisjoint(other.removed):
            forms.update(other.added)

    left_alone = {*item.shown, *bystanders}.difference(edit.removed, edit.added)
    concerned = (span for span in spans if span in forms or any(map(span.clashes, edit.added)))
    present = tuple(span for span in concerned if span not in left_alone)
    contested = forms.union(present, edit.added)
    return Stake(
        present, [other for other in earlier if not contested.isdisjoint(other.removed + other.added)], nests=True
    )
