"""Which sentences two versions of a corpus share, wherever they stand."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

_NEIGHBOURHOODS = ((-1, 0, 1), (-1, 0), (0, 1), (0,))


def match_equal(first: Sequence[Hashable], second: Sequence[Hashable]) -> dict[int, int]:
    """For each place in `first` whose item `second` has too, its place there. No place is matched twice.

    Copies of one item are told apart by their neighbours, as far as that goes, and then by their order.
    """
    numbers: dict[Hashable, int] = {}
    # The -1 at the end is the neighbour of both the first item and the last.
    ours, theirs = ([*(numbers.setdefault(item, len(numbers)) for item in side), -1] for side in (first, second))
    matched: dict[int, int] = {}
    our_rest, their_rest = list(range(len(first))), list(range(len(second)))
    for steps in _NEIGHBOURHOODS:
        waiting: dict[tuple[int, ...], deque[int]] = defaultdict(deque)
        for place in their_rest:
            waiting[tuple([theirs[place + step] for step in steps])].append(place)
        for place in our_rest:
            if equals := waiting.get(tuple([ours[place + step] for step in steps])):
                matched[place] = equals.popleft()
        our_rest = [place for place in our_rest if place not in matched]
        their_rest = sorted(place for equals in waiting.values() for place in equals)
    return matched
