"""A fast tagger for any language and types, trained on the user's own corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.progress import Progress, silent
from spanmend.rank import crf
from spanmend.rank.arrays import Array
from spanmend.rank.table import Stretches, TokenTable
from spanmend.rank.words import Trait

_WORD, _LOWER, _SHAPE, _CASING = Trait.WORD, Trait.LOWER, Trait.SHAPE, Trait.CASING
_AFFIXES = range(Trait.PREFIX2, Trait.HEAD + 1)
# Each template joins up to three traits, given as offset, trait, offset, trait...
_SPELLING: tuple[tuple[int, ...], ...] = (
    *((0, trait) for trait in (_WORD, _LOWER, *_AFFIXES)),
    (-1, _LOWER, 0, _LOWER),
    (0, _LOWER, 1, _LOWER),
    (0, _LOWER, 1, _SHAPE),
    (-1, _SHAPE, 0, _LOWER),
)
_CONTEXT: tuple[tuple[int, ...], ...] = (
    (),
    (0, _SHAPE),
    (0, _SHAPE, 0, _CASING),
    *((offset, _LOWER) for offset in (-2, -1, 1, 2)),
    *((offset, _SHAPE, offset, _CASING) for offset in (-1, 1)),
    *((offset, Trait.SUFFIX3) for offset in (-1, 1)),
    (-1, Trait.PREFIX4),
    (-1, _LOWER, 0, _SHAPE),
    (0, _SHAPE, 1, _LOWER),
    (-2, _LOWER, -1, _LOWER),
    (1, _LOWER, 2, _LOWER),
    (-1, _SHAPE, 0, _SHAPE, 1, _SHAPE),
    (-2, _SHAPE, -1, _SHAPE, 0, _SHAPE),
    (0, _SHAPE, 1, _SHAPE, 2, _SHAPE),
)
_TEMPLATES = np.array([(*template, 0, 0, 0, 0, 0, 0)[:6] for template in _SPELLING + _CONTEXT], np.int64)
_IS_SPELLING = np.arange(len(_TEMPLATES)) < len(_SPELLING)
_EVERYTHING = np.ones(len(_TEMPLATES), bool)
_MOST_WEIGHTS = 50_000_000
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Tagger:
    """Predicts the mentions of sentences that it has not seen."""

    types: Sequence[str]
    casing: Mapping[str, int]
    weights: Array

    @classmethod
    def train(cls, sentences: Iterable[Sentence], *, seed: int = 0) -> "Tagger":
        table = TokenTable([list(sentences)])
        return cls(table.types, table.casing, _train(table, np.full(len(table.sentences), -1), 1, seed, silent))

    def predict(self, token_lists: Iterable[Sequence[str]]) -> list[Spans]:
        table = TokenTable([[Sentence(tuple(tokens)) for tokens in token_lists]], self.casing)
        found: list[list[Span]] = [[] for _ in table.sentences]
        if table.size:
            folds, types = np.zeros(len(found), np.int64), len(self.types)
            surprise = crf.surprises(
                table.words, table.starts, table.traits, _TEMPLATES, _EVERYTHING, folds, types, self.weights
            )
            mentions = decode(surprise, table.starts)
            for start, end, kind in zip(*(column.tolist() for column in mentions), strict=True):
                first = int(table.starts[table.sentence_of[start]])
                found[table.sentence_of[start]].append(Span(start - first, end - first, self.types[kind]))
        return [tuple(spans) for spans in found]


def decode(surprise: Array, starts: Array) -> Stretches:
    """The likeliest mentions of the sentences that begin at `starts`."""
    types = surprise.shape[1] // 2
    labels = crf.best_labels(surprise, starts, types)
    boundaries = np.append(np.flatnonzero(labels <= types), len(labels))
    opens = np.flatnonzero(labels[boundaries[:-1]])
    return Stretches(boundaries[opens], boundaries[opens + 1], labels[boundaries[opens]].astype(np.int64) - 1)


def assign_folds(table: TokenTable, reviewed: int) -> Array:
    """A fold for each of the first `reviewed` sentences, and -1 for the reference sentences after them.

    Folds go by document, since an annotator repeats a mistake within one, and copies of a sentence share theirs.
    """
    folds: Array = table.documents[table.first_copy] % FOLDS
    folds[table.first_copy >= reviewed] = -1
    return folds


def out_of_fold(table: TokenTable, reviewed: int, progress: Progress = silent) -> tuple[Array, Array]:
    """Each label's surprise at each token under review: from all the evidence, and blind to the word's spelling."""
    folds = assign_folds(table, reviewed)
    weights = _train(table, folds, FOLDS, 0, progress)
    full, blind = (
        crf.surprises(
            table.words, table.starts, table.traits, _TEMPLATES, used, folds[:reviewed], len(table.types), weights
        )
        for used in (_EVERYTHING, ~_IS_SPELLING)
    )
    return full, blind


def _train(table: TokenTable, folds: Array, fold_count: int, seed: int, progress: Progress) -> Array:
    types = len(table.types)
    width = fold_count * (2 * types + 1)
    rows = 1 << int(np.log2(min(4 * table.size + 1024, _MOST_WEIGHTS // width)))
    weights, squares = np.zeros((rows, width), np.float32), np.zeros((rows, width), np.float32)
    easy = np.zeros(table.size, bool)
    epochs = int(np.clip(2_000_000 // (table.size + 1), 3, 10)) if table.size else 0
    random = np.random.default_rng(seed)
    for epoch in range(epochs):
        order = random.permutation(np.flatnonzero(~table.is_repeat))
        parts = np.array_split(order, 1 + table.size // 200_000)
        for done, part in enumerate(parts):
            progress("Training a tagger", (epoch + done / len(parts)) / epochs)
            crf.train_epoch(
                *(table.words, table.starts, table.labels, table.traits, _TEMPLATES, _IS_SPELLING),
                *(part, folds, types, weights, squares, easy, int(random.integers(1 << 62))),
            )
    return weights
