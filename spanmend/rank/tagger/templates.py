"""What the tagger sees of a token. Each template joins up to three traits of nearby words into one hashed feature."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Integers, mix
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait


class View(IntEnum):
    """Each view sees all that the one before it sees."""

    CONTEXT = 0
    """The neighbours and the token's shape, but not its spelling."""
    SPELLING = 1
    INFORMED = 2
    """Also how its word is labelled elsewhere in the document or, for a tag, what the rest of its row says."""


_WORD, _LOWER, _SHAPE, _CASING = Trait.WORD, Trait.LOWER, Trait.SHAPE, Trait.CASING
_AFFIXES = range(Trait.PREFIX2, Trait.HEAD + 1)
# A template is written as offset, trait, offset, trait... A negative trait is a column of `notes_on`.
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
_COLUMNS, _LEFT_TAG, _RIGHT_TAG, _HEAD_TAG = (-4, -5, -6, -7), -1, -2, -3
_ROW: tuple[tuple[int, ...], ...] = (
    *((0, note) for note in (*_COLUMNS, _LEFT_TAG, _RIGHT_TAG)),
    *((0, note, 0, _HEAD_TAG) for note in _COLUMNS),
    (0, _LEFT_TAG, 0, _RIGHT_TAG),
    (0, _LOWER, 0, _RIGHT_TAG),
)


class Templates(NamedTuple):
    rows: Integers
    seen: Integers
    """How many of them, from the first, each View sees."""

    @classmethod
    def of(cls, *by_view: tuple[tuple[int, ...], ...]) -> Templates:
        padded = [(*template, 0, 0, 0, 0, 0, 0)[:6] for templates in by_view for template in templates]
        return cls(np.array(padded, np.int64), np.cumsum(list(map(len, by_view))))


FOR_MENTIONS, FOR_TAGS = Templates.of(_CONTEXT, _SPELLING, _NEARBY), Templates.of(_CONTEXT, _SPELLING, _ROW)

NO_NOTES = np.zeros((0, 4), np.int16)
_POSITION_BITS = np.uint64(30)


def templates_for(table: TokenTable) -> Templates:
    return FOR_TAGS if table.has_tags else FOR_MENTIONS


def notes_on(table: TokenTable) -> Integers:
    """A row for each token, with what the INFORMED view sees."""
    return _row_notes(table) if table.has_tags else _label_notes(table)


def _row_notes(table: TokenTable) -> Integers:
    """From the last column back: the tags of its neighbours and its head, and its values in the other columns."""
    positions, (columns, heads) = np.arange(table.size), table.columns
    tags = (table.labelling.type_at(at) for at in (table.beside(positions, -1), table.beside(positions, 1), heads))
    notes = np.zeros((table.size, -min(_COLUMNS)), np.int16)
    for column, values in enumerate((*tags, *columns.values()), 1):
        notes[:, -column] = values.astype(np.int16)  # beyond 65,536 values, some share a number
    return notes


def _label_notes(table: TokenTable) -> Integers:
    """Four columns for each token: how its two word pairs, its word and its stem are labelled where its document
    has them just before and just after. A note holds the greater of those two labels, and whether they differ.
    """
    positions, documents = np.arange(table.size, dtype=np.uint64), table.documents[table.sentence_of]
    forms, stems = (table.traits[table.words, trait] for trait in (Trait.FORM, Trait.STEM))
    labels, types = table.labels + 1, table.token_types.astype(np.int16) + 2  # 0 stands for no such place
    notes = np.zeros((table.size, NO_NOTES.shape[1]), np.int16)
    kinds = (
        ((forms, np.roll(forms, -1)), labels),
        ((forms, np.roll(forms, 1)), labels),
        ((forms,), types),
        ((stems,), types),
    )
    for column, (parts, values) in enumerate(kinds):
        # With the position in its low bits, sorting a key is much quicker than a stable argsort.
        ordered = np.sort(mix(documents, *parts) << _POSITION_BITS | positions)
        keys = ordered >> _POSITION_BITS
        order, same = ordered - (keys << _POSITION_BITS), keys[1:] == keys[:-1]
        around = np.append(0, same * values[order[:-1]]), np.append(same * values[order[1:]], 0)
        greater, lesser = np.maximum(*around), np.minimum(*around)
        notes[order, column] = 2 * greater + ((lesser > 0) & (lesser != greater))
    return notes
