"""An opinion as the ranking takes it: on the corpus's tokens, and in its types."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.nesting import outermost
from spanmend.corpus.table.arrays import Probabilities
from spanmend.opinions.source import Statement, TypeProbabilities
from spanmend.opinions.type_mapping import TypeMapping


class Version(NamedTuple):
    """One sentence as an opinion would have it."""

    spans: Spans
    """Where it has nothing to say, these are the corpus's own."""
    unjudged: Spans = ()
    """Those places: mentions of a type that it does not know, and its own mentions of a type that we do not."""
    doubts: Probabilities | None = None
    """If it gives probabilities: for each token, that its type is not the corpus's."""
    reason: str = ""


class Opinion(NamedTuple):
    name: str
    versions: Mapping[int, Version]
    """By sentence, for those that it has seen."""
    mapping: TypeMapping | None = None
    """None if it speaks in the corpus's types."""
    is_annotator: bool = False
    nests: bool = False
    """Whether it ever puts one mention inside another. If not, it says nothing of the corpus's inner mentions."""


def versions_of(
    sentences: Sequence[Sentence],
    statements: Mapping[int, Statement],
    mapping: TypeMapping,
    known: Collection[str],
    *,
    nests: bool = False,
) -> dict[int, Version]:
    """From statements on the corpus's tokens. `known` are the corpus's types that the source can tell."""
    versions = {}
    for number, statement in statements.items():
        ours = sentences[number].spans
        if nests:
            versions[number] = _version(ours, statement, mapping, known, Span.clashes)
            continue
        outer, theirs = outermost(ours), statement._replace(spans=outermost(statement.spans))
        versions[number] = version = _version(outer, theirs, mapping, known, Span.overlaps)
        if inner := [span for span in ours if span not in outer]:
            moved = [span for span in version.spans if span not in ours]
            spans = {*version.spans, *(span for span in inner if not any(map(span.clashes, moved)))}
            versions[number] = version._replace(spans=tuple(sorted(spans)))
    return versions


def _version(
    ours: Spans,
    statement: Statement,
    mapping: TypeMapping,
    known: Collection[str],
    are_rivals: Callable[[Span, Span], bool],
) -> Version:
    foreign = [span for span in statement.spans if not mapping.get(span.type)]
    kept = [span for span in ours if span.type not in known or any(are_rivals(span, other) for other in foreign)]
    spans = set(kept)
    for span in statement.spans:
        if (types := mapping.get(span.type)) and not any(are_rivals(span, other) for other in kept):
            meant = (span._replace(type=kind) for kind in types)
            spans.add(next((one for one in meant if one in ours), span._replace(type=types[0])))
    doubts = _doubts(ours, statement.probabilities, mapping) if statement.probabilities else None
    return Version(tuple(sorted(spans)), (*kept, *foreign), doubts, statement.reason)


def _doubts(ours: Spans, probabilities: TypeProbabilities, mapping: TypeMapping) -> Probabilities:
    """What it gives to a type that the corpus lacks counts neither for a label nor against it."""
    types, values = probabilities
    telling = np.array([bool(mapping.get(name)) for name in types], bool)
    doubts: Probabilities = values[:, 1:] @ telling
    for start, end, kind in ours:
        against = telling & np.array([kind not in mapping.get(name, ()) for name in types], bool)
        doubts[start:end] = values[start:end, 0] + values[start:end, 1:] @ against
    return doubts
