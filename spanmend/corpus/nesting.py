"""Mentions that lie inside one another, and ways of taking them apart into flat labellings."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from spanmend.corpus.model import Span, Spans

type Order = Callable[[Span], tuple[int, int]]
"""A key by which spans are sorted."""


def outer_first(span: Span) -> tuple[int, int]:
    return span.start, -span.end


def inner_first(span: Span) -> tuple[int, int]:
    return span.end - span.start, span.start


def first_overlap(spans: Iterable[Span]) -> tuple[Span, Span] | None:
    """Two of the spans that share a token, if any do."""
    return next(((left, right) for left, right in pairwise(sorted(spans)) if left.overlaps(right)), None)


def outermost(spans: Iterable[Span]) -> Spans:
    """A flat labelling: from left to right the longest, and of equals the first."""
    chosen: list[Span] = []
    for span in sorted(spans, key=outer_first):
        if not chosen or span.start >= chosen[-1].end:
            chosen.append(span)
    return tuple(chosen)


def depths(spans: Iterable[Span], order: Order = outer_first, start: Sequence[Spans] = ()) -> list[Spans]:
    """The spans as flat labellings: each goes into the first that has room. `start` are labellings to add to."""
    layers = [list(layer) for layer in start]
    for span in sorted(spans, key=order):
        free = next((layer for layer in layers if not any(map(span.overlaps, layer))), None)
        if free is None:
            layers.append([span])
        else:
            free.append(span)
    return [tuple(sorted(layer)) for layer in layers]


def clusters(spans: Iterable[Span]) -> list[Spans]:
    """From left to right, each group of spans that are linked by overlapping."""
    groups: list[list[Span]] = []
    reach = 0
    for span in sorted(spans):
        if not groups or span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.end)
    return list(map(tuple, groups))


def extent_of(spans: Spans) -> Span:
    """The stretch of tokens that some spans cover, with no type."""
    return Span(min(span.start for span in spans), max(span.end for span in spans), "")


def merged_extents(spans: Iterable[Span]) -> list[Span]:
    return list(map(extent_of, clusters(spans)))
