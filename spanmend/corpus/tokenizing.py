"""Raw text, in any script, as tokens that remember their offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from sys import intern
from typing import TYPE_CHECKING

from spanmend.corpus.model import Sentence, Text

if TYPE_CHECKING:
    import regex

# Where a name can end inside a run of letters, each character is a token, so that a reviewer can select any.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[\w\u00ad--[{_UNSPACED}]]"
_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Gen|Gov|Sen|Rep|Mt|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
_TOKEN = rf"""(?x)(?V1)
    [A-Za-z]++(?=[ ,]|$)                                  # most words, quickly
  | https?://[!-~]*[A-Za-z0-9/=]
  | (?:[\p{{Lu}}\p{{Ll}}]\.){{2,}}+ | (?:{_ABBREVIATIONS})\. | \p{{Lu}}\.(?=[ ]\p{{Lu}})
  | \d++(?:[.,:]\d++)++
  | (?<=[\w.])['’][sS]\b                                  # a possessive
  | (?<!\S)['’]s\b                                        # one that was split off already
  | {_LETTER}++(?:(?:&|['’](?![sS]\b)){_LETTER}++)*+
  | (?=\S)\X
"""


@cache
def _pattern() -> "regex.Pattern[str]":
    import regex

    return regex.compile(_TOKEN)


def tokenize(text: str, boundaries: Iterable[int] = ()) -> Sentence:
    """The text as a sentence with no spans, in which no token straddles one of the `boundaries`."""
    return sentence_at(text, [token.span() for token in _pattern().finditer(text)], boundaries)


def sentence_at(text: str, offsets: Sequence[tuple[int, int]], boundaries: Iterable[int] = ()) -> Sentence:
    """The same for a text whose tokens are known."""
    if cuts := sorted(set(boundaries)):
        whole, offsets, done = offsets, [], 0
        for cut in cuts:
            at = bisect_left(whole, (cut, 0)) - 1
            if at >= done and cut < whole[at][1]:
                start, end = whole[at]
                inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
                offsets += [*whole[done:at], *pairwise([start, *inner, end])]
                done = at + 1
        offsets += whole[done:]
    return Sentence(tuple([intern(text[start:end]) for start, end in offsets]), source=Text(text, tuple(offsets)))
