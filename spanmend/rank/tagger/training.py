"""Training the tagger's weights, for one fold or for several side by side."""

from collections.abc import Sequence

import numpy as np

from spanmend.corpus.table.arrays import Integers, Mask, Matrix
from spanmend.corpus.table.tokens import TokenTable
from spanmend.progress import Progress, silent
from spanmend.rank.settings import TAGGING
from spanmend.rank.tagger import crf
from spanmend.rank.tagger.templates import NO_NOTES, View, templates_for

_SPARE_ROWS = 1024
_TOKENS_PER_REPORT = 100_000


def text_of(table: TokenTable, notes: Integers = NO_NOTES) -> crf.Tokens:
    return crf.Tokens(table.words, table.starts, table.traits, notes, table.has_tags)


def train(
    table: TokenTable,
    notes: Integers,
    *,
    folds: Integers,
    fold_count: int,
    views: Sequence[View],
    epochs: int,
    seed: int,
    progress: Progress = silent,
) -> Matrix:
    """A row for each hashed feature, and a column for each label of each fold.

    A sentence teaches all folds but its own. In each epoch it is read in one of `views`, drawn at random, so that the
    same weights serve them all.
    """
    width = fold_count * table.label_count
    wanted_rows = TAGGING.weight_rows_per_token * table.size + _SPARE_ROWS
    rows = 1 << int(np.log2(min(wanted_rows, TAGGING.most_weights // width)))
    learning = crf.Learning(
        np.zeros((rows, width), np.float32), np.zeros((rows, width), np.float32), _plainly_outside(table)
    )
    text, templates, random = text_of(table, notes), templates_for(table), np.random.default_rng(seed)
    for epoch in range(epochs if table.size else 0):
        order = random.permutation(np.flatnonzero(~table.is_repeat))
        seen = random.choice(templates.seen[list(views)], len(folds))
        parts = np.array_split(order, 1 + table.size // _TOKENS_PER_REPORT)
        for done, part in enumerate(parts):
            progress("Training a tagger", (epoch + done / len(parts)) / epochs)
            dice = int(random.integers(1 << 62))
            crf.train_epoch(
                text, table.labels, templates.rows, part, seen, folds, len(table.types), learning, TAGGING, dice
            )
    return learning.weights


def _plainly_outside(table: TokenTable) -> Mask:
    """The tokens that count as easy from the start: common words that are seldom in a mention, nor beside one here."""
    is_inside = table.labels > 0
    uses, labelled = np.bincount(table.words), np.bincount(table.words, is_inside)
    is_plain = (uses >= TAGGING.plain_word_uses) & (labelled <= TAGGING.plain_word_share * uses)
    is_easy: Mask = is_plain[table.words] & ~(is_inside | np.roll(is_inside, 1) | np.roll(is_inside, -1))
    return is_easy
