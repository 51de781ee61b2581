"""A tagger for new text, and reading the likeliest mentions off its probabilities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spanmend.corpus.limits import MAX_TYPES
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.table.arrays import Matrix, Positions
from spanmend.corpus.table.stretches import Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.rank.settings import TAGGING
from spanmend.rank.tagger import crf
from spanmend.rank.tagger.surprise import Surprises
from spanmend.rank.tagger.templates import FOR_MENTIONS, NO_NOTES, View
from spanmend.rank.tagger.training import text_of, train

_TRAINING_VIEWS = (View.CONTEXT, *[View.SPELLING] * 6)


@dataclass(frozen=True, eq=False)
class Tagger:
    """Predicts the mentions of sentences that it has not seen."""

    types: Sequence[str]
    casing: Mapping[str, int]
    weights: Matrix

    @classmethod
    def train(cls, sentences: Iterable[Sentence], *, seed: int = 0) -> Tagger:
        table = TokenTable([list(sentences)]).with_common_types(MAX_TYPES)
        in_no_fold = np.full(len(table.sentences), -1)
        weights = train(
            table,
            NO_NOTES,
            folds=in_no_fold,
            fold_count=1,
            views=_TRAINING_VIEWS,
            epochs=TAGGING.epochs_on_all,
            seed=seed,
        )
        return cls(table.types, table.casing, weights)

    def predict(self, token_lists: Iterable[Sequence[str]]) -> list[Spans]:
        table = TokenTable([[Sentence(tuple(tokens)) for tokens in token_lists]], self.casing)
        found: list[list[Span]] = [[] for _ in table.sentences]
        if table.size:
            seen, folds = FOR_MENTIONS.seen[[View.SPELLING]], np.zeros(len(found), np.int64)
            (surprise,) = crf.surprises(
                text_of(table),
                FOR_MENTIONS.rows[: seen[0]],
                seen,
                folds,
                len(self.types),
                self.weights,
                TAGGING.caution,
            )
            mentions = decode(surprise, table.starts)
            for (number, start, end), kind in zip(
                table.places(mentions.start, mentions.end), mentions.type.tolist(), strict=True
            ):
                found[number].append(Span(start, end, self.types[kind]))
        return [tuple(spans) for spans in found]


def decode(surprise: Surprises, starts: Positions) -> Stretches:
    """The likeliest mentions of the sentences that begin at `starts`."""
    types = surprise.shape[1] // 2
    labels = crf.best_labels(surprise, starts, types)
    boundaries = np.append(np.flatnonzero(labels <= types), len(labels))
    opens = np.flatnonzero(labels[boundaries[:-1]])
    return Stretches(boundaries[opens], boundaries[opens + 1], labels[boundaries[opens]].astype(np.int64) - 1)
