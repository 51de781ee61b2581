"""Spans counted in visible characters, which stay put however a sentence is tokenised or spaced."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from spanmend.corpus.model import Span


class Place(NamedTuple):
    start: int
    end: int
    type: str
    blanks_before: int = 0
    """How many tokens of white space the mention starts with, in files that have such tokens."""
    blanks_after: int = 0


def visible(tokens: Iterable[str]) -> str:
    return "".join("".join(tokens).split())


def visible_edges(tokens: Sequence[str]) -> list[int]:
    """How many visible characters stand before each token, and then how many there are in all."""
    return list(accumulate((len(visible(token)) for token in tokens), initial=0))


def places(tokens: Sequence[str], spans: Sequence[Span]) -> list[Place]:
    edges = visible_edges(tokens) if spans else []
    return [
        Place(
            edges[start],
            edges[end],
            kind,
            bisect_right(edges, edges[start]) - 1 - start,
            end - bisect_left(edges, edges[end]),
        )
        for start, end, kind in spans
    ]


def span_at(tokens: Sequence[str], place: Place) -> Span | None:
    """The span at a place, or None if the place starts or ends inside a token."""
    edges = visible_edges(tokens)
    starts, ends = (range(bisect_left(edges, edge), bisect_right(edges, edge)) for edge in place[:2])
    if not starts or not ends:
        return None
    start, end = max(starts[0], starts[-1] - place.blanks_before), min(ends[-1], ends[0] + place.blanks_after)
    return Span(start, end, place.type) if start < end else None
