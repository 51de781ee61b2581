"""What can be said of a word in any language from its spelling and its use, as numbers."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from enum import IntEnum
from zlib import crc32

import numpy as np

from spanmend.corpus.table.arrays import Integers, Keys

CASING_STEP = 4
"""A word's casing class, divided by this, says how often it is written in small letters: 0 is never."""
_SMALL_USES, _CAPITAL_SHARES = (1, 3, 20), (0.01, 0.3, 0.6)
_REPEATS = re.compile(r"(.)\1+", re.DOTALL)


class Trait(IntEnum):
    """The columns of `word_traits`."""

    NONE = 0
    WORD = 1
    LOWER = 2
    SHAPE = 3
    PREFIX2 = 4
    PREFIX3 = 5
    PREFIX4 = 6
    PREFIX6 = 7
    SUFFIX1 = 8
    SUFFIX2 = 9
    SUFFIX3 = 10
    SUFFIX5 = 11
    HEAD = 12
    """What stands before the first hyphen or apostrophe."""
    FORM = 13
    """The word in small letters, and whether it began with a capital: a headline's spelling is the usual one."""
    STEM = 14
    """The form without what may be an ending."""
    CASING = 15
    """How often the corpus writes the word with a capital, and how often without."""


class _CharacterClasses(dict[int, str]):
    """A table for `str.translate`: capitals, small letters, digits, each block of uncased script; signs stay."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        uncased = "h" if 0x3400 <= code <= 0xD7FF else chr(0x100 + (code + 0x60) // 0x80)
        classes = {"Lu": "X", "Lt": "X", "Ll": "x", "Mn": "", "Mc": "", "Nd": "9", "Lo": uncased, "So": "☆"}
        return self.setdefault(code, classes.get(category, chr(code)))


_CLASSES = _CharacterClasses()


def shape_of(word: str) -> str:
    return word.translate(_CLASSES)


def word_traits(words: Sequence[str], casing: Mapping[str, int]) -> Keys:
    """A row of hashed traits for each word."""
    lower = [word.lower() for word in words]
    shapes = list(map(shape_of, words))
    short = {shape: _REPEATS.sub(r"\1\1", shape)[:8] for shape in set(shapes)}
    forms = [("^" if word[:1].isupper() else "_") + small for word, small in zip(words, lower, strict=True)]
    columns = (
        words,
        lower,
        [short[shape] for shape in shapes],
        *([word[:length] for word in lower] for length in (2, 3, 4, 6)),
        *([word[-length:] for word in lower] for length in (1, 2, 3, 5)),
        [word.partition("-")[0].partition("'")[0].partition("’")[0] for word in lower],
        forms,
        [form[:6] for form in forms],
    )
    traits = np.zeros((len(words), len(Trait)), np.uint32)
    for trait, column in enumerate(columns, Trait.WORD):
        traits[:, trait] = [crc32(text.encode("utf-8", "surrogatepass")) for text in column]
    traits[:, Trait.CASING] = [casing.get(word, 0) for word in lower]
    return traits


def casing_classes(words: Sequence[str], uses: Integers, inner_uses: Integers) -> dict[str, int]:
    """For each lower-cased word, a class from its uses in small letters and with a capital inside a sentence."""
    forms: dict[str, int] = {}
    form = np.array([forms.setdefault(word.lower(), len(forms)) for word in words])
    small = np.bincount(form, uses * np.array([word.islower() for word in words]))
    capital = np.bincount(form, inner_uses * np.array([word[:1].isupper() for word in words]))
    capital_share = capital / (capital + small + 1)
    classes = CASING_STEP * np.digitize(small, _SMALL_USES) + np.digitize(capital_share, _CAPITAL_SHARES)
    return dict(zip(forms, classes.tolist(), strict=True))
