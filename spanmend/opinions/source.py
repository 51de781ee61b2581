"""What every source of opinions is, and what it says."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from spanmend.corpus.model import Spans
from spanmend.corpus.schemes import from_bio
from spanmend.corpus.table.arrays import Integers, Matrix

_BEGINNING, _CONTINUING = "BSUW", "IMEL"


class TypeProbabilities(NamedTuple):
    types: Sequence[str]
    values: Matrix
    """A row for each token. The first column is for no mention, and the others are for `types`."""


class Statement(NamedTuple):
    """What a source says about one sentence, in its own tokens and its own types."""

    tokens: tuple[str, ...]
    spans: Spans
    probabilities: TypeProbabilities | None = None
    reason: str = ""
    sentence: int | None = None
    """Which of the corpus's sentences it is, where the source knows. Otherwise its text says so."""

    @classmethod
    def of_tags(cls, tokens: Sequence[str], tags: Sequence[str], probabilities: Matrix) -> Statement:
        """From a row for each token with a column for each tag. The tags may be of any scheme, or bare types."""
        as_bio = list(map(_as_bio, tags))
        types = sorted({tag[2:] for tag in as_bio} - {""})
        by_type = np.zeros((len(tokens), 1 + len(types)), np.float32)
        for tag, column in zip(as_bio, probabilities.T, strict=True):
            by_type[:, 0 if tag == "O" else 1 + types.index(tag[2:])] += column
        spans = from_bio([as_bio[best] for best in probabilities.argmax(axis=1).tolist()])
        return cls(tuple(tokens), spans, TypeProbabilities(types, by_type))


def _as_bio(tag: str) -> str:
    if tag == "O":
        return tag
    has_letter = len(tag) > 2 and tag[0] in _BEGINNING + _CONTINUING and tag[1] in "-_"
    return f"{'B' if tag[0] in _BEGINNING else 'I'}-{tag[2:]}" if has_letter else f"I-{tag}"


class Briefing(NamedTuple):
    """What a slow source is told about the review so far."""

    ranked: Integers
    """The sentences that are still open, the likeliest to be wrong first."""
    corrections: Mapping[int, Spans]
    """The sentences that reviewers have changed, as they left them."""


class Source(Protocol):
    name: str
    in_corpus_types: bool = False
    """It knows all of the corpus's types by their names, so that nothing needs mapping."""
    is_slow: bool = False

    def at_hand(self) -> Iterable[Statement]:
        """All that it can say at once."""

    def consult(self, briefing: Briefing) -> Sequence[Statement] | None:
        """If it is slow: work on a few of the first sentences that it has not seen. None once it is through."""
        return None
