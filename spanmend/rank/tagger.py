"""A fast tagger for any language and types, trained on the user's own corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spanmend.corpus.limits import MAX_TYPES
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.progress import Progress, silent
from spanmend.rank import crf
from spanmend.rank.arrays import Array, mix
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
_NEARBY: tuple[tuple[int, ...], ...] = (
    *((0, note) for note in (-1, -2, -3, -4)),
    (0, -1, 0, -2, 0, _SHAPE),
    (0, -3, 0, -4),
)
_TEMPLATES = np.array([(*template, 0, 0, 0, 0, 0, 0)[:6] for template in _CONTEXT + _SPELLING + _NEARBY], np.int64)
_SIGHTS = np.cumsum([len(_CONTEXT), len(_SPELLING), len(_NEARBY)])
VIEWS = ("context", "tagger", "informed")
"""A token is tagged three times: blind to its spelling, with it, and knowing its word's labels in the document."""
_NO_NOTES = np.zeros((0, 4), np.int16)
_MOST_WEIGHTS = 50_000_000
_SMALL_CORPUS_CELLS = 2_000_000
_PLACE_BITS = np.uint64(30)


@dataclass(frozen=True, eq=False)
class Tagger:
    """Predicts the mentions of sentences that it has not seen."""

    types: Sequence[str]
    casing: Mapping[str, int]
    weights: Array

    @classmethod
    def train(cls, sentences: Iterable[Sentence], *, seed: int = 0) -> Tagger:
        table = TokenTable([list(sentences)], most_types=MAX_TYPES)
        folds, sights = np.full(len(table.sentences), -1), _SIGHTS[[0] + [1] * 6]
        return cls(table.types, table.casing, _train(table, _NO_NOTES, folds, 1, sights, 10, seed, silent))

    def predict(self, token_lists: Iterable[Sequence[str]]) -> list[Spans]:
        table = TokenTable([[Sentence(tuple(tokens)) for tokens in token_lists]], self.casing)
        found: list[list[Span]] = [[] for _ in table.sentences]
        if table.size:
            text, folds = (table.words, table.starts, table.traits, _NO_NOTES), np.zeros(len(found), np.int64)
            (surprise,) = crf.surprises(
                text, _TEMPLATES[: _SIGHTS[1]], _SIGHTS[1:2], folds, len(self.types), self.weights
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


def assign_folds(table: TokenTable, reviewed: int, count: int, seed: int = 0) -> Array:
    """A fold for each of the first `reviewed` sentences, and -1 for the reference sentences after them.

    Folds go by document, since an annotator repeats a mistake within one, and copies of a sentence share theirs.
    """
    shuffled = np.random.default_rng(seed).permutation(table.documents[reviewed - 1] + 1) % count
    return np.where(table.first_copy < reviewed, shuffled.take(table.documents[table.first_copy], mode="clip"), -1)


def out_of_fold(table: TokenTable, reviewed: int, progress: Progress = silent) -> Array:
    """For each of the VIEWS, each label's surprise at each token under review.

    On a small corpus the tagger is both cheap and unsteady, so there it gets more folds and is averaged over rounds.
    """
    rounds = int(np.clip(_SMALL_CORPUS_CELLS // (table.size * (2 * len(table.types) + 1)), 1, 4))
    fold_count, epochs = 10 if rounds > 1 else 5, int(np.clip(1_000_000 // table.size, 2, 8))
    notes = _labels_nearby(table)

    def tag(seed: int) -> Array:
        def report(step: str, share: float) -> None:
            progress(step, (seed + share) / rounds)

        folds = assign_folds(table, reviewed, fold_count, seed)
        weights = _train(table, notes, folds, fold_count, _SIGHTS[[0, 1, 1, 2, 2]], epochs, seed, report)
        text = table.words, table.starts, table.traits, notes
        return crf.surprises(text, _TEMPLATES, _SIGHTS, folds[:reviewed], len(table.types), weights)

    if rounds == 1:
        return tag(0)
    return crf.to_surprise(np.mean([crf.PROBABILITY[tag(seed)] for seed in range(rounds)], axis=0))


def _labels_nearby(table: TokenTable) -> Array:
    """Notes on how a token's two word pairs, its word and its stem are labelled where its document next has them."""
    places, documents = np.arange(table.size, dtype=np.uint64), table.documents[table.sentence_of]
    forms, stems = (table.traits[table.words, trait] for trait in (Trait.FORM, Trait.STEM))
    labels, types = table.labels + 1, table.labelling.type_at(places).astype(np.int16) + 2
    notes = np.zeros((table.size, 4), np.int16)
    kinds = (
        ((forms, np.roll(forms, -1)), labels),
        ((forms, np.roll(forms, 1)), labels),
        ((forms,), types),
        ((stems,), types),
    )
    for column, (parts, values) in enumerate(kinds):
        ordered = np.sort(mix(documents, *parts) << _PLACE_BITS | places)
        keys = ordered >> _PLACE_BITS
        order, same = ordered - (keys << _PLACE_BITS), keys[1:] == keys[:-1]
        around = np.append(0, same * values[order[:-1]]), np.append(same * values[order[1:]], 0)
        greater, lesser = np.maximum(*around), np.minimum(*around)
        notes[order, column] = 2 * greater + ((lesser > 0) & (lesser != greater))
    return notes


def _train(
    table: TokenTable,
    notes: Array,
    folds: Array,
    fold_count: int,
    sights: Array,
    epochs: int,
    seed: int,
    progress: Progress,
) -> Array:
    types, text = len(table.types), (table.words, table.starts, table.traits, notes)
    width = fold_count * (2 * types + 1)
    rows = 1 << int(np.log2(min(4 * table.size + 1024, _MOST_WEIGHTS // width)))
    weights, squares = np.zeros((rows, width), np.float32), np.zeros((rows, width), np.float32)
    easy, random = np.zeros(table.size, bool), np.random.default_rng(seed)
    for epoch in range(epochs if table.size else 0):
        order, drawn = random.permutation(np.flatnonzero(~table.is_repeat)), random.choice(sights, len(folds))
        parts = np.array_split(order, 1 + table.size // 100_000)
        for done, part in enumerate(parts):
            progress("Training a tagger", (epoch + done / len(parts)) / epochs)
            dice = int(random.integers(1 << 62))
            crf.train_epoch(text, table.labels, _TEMPLATES, part, drawn, folds, types, weights, squares, easy, dice)
    return weights
