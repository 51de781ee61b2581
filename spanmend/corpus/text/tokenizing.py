"""Raw text, in any script, as tokens that remember their offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise, starmap
from operator import sub
from sys import intern
from typing import TYPE_CHECKING

from spanmend.corpus.model import Sentence, Text

if TYPE_CHECKING:
    import regex

# Where a name can end inside a run of letters, each character is a token, so that a reviewer can select any.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[\w\u00ad--[{_UNSPACED}]]"
_INSIDE_WORD = rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2}}|\d\d"
_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Gen|Gov|Sen|Rep|Mt|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
_TOKEN = rf"""(?x)(?V1) \s*+ (?:
    [A-Za-z]++(?=[ ,]|$)                                  # most words, quickly
  | https?://[!-~]*[A-Za-z0-9/=]
  | (?:[\p{{Lu}}\p{{Ll}}]\.){{2,}}+ | (?:{_ABBREVIATIONS})\. | \p{{Lu}}\.(?=[ ]\p{{Lu}})
  | \d++(?:[.,:]\d++)++
  | (?<=[\w.])['’][sS]\b                                  # a possessive
  | (?<!\S)['’]s\b                                        # one that was split off already
  | {_LETTER}++(?:(?:&|['’](?![sS]\b)){_LETTER}++)*+
  | (?=\S)\X
)"""


_ATTACHED_PUNCTUATION = re.compile(r"[,;!?)](?<=[^\W\d].)|\.(?<=\w{4}\.)(?!\S)|[\u3001-\u9fff][\u3001-\u9fff]{4}")
_SPACED_WORD = re.compile(r"\s*+\S+")
_Offsets = Sequence[tuple[int, int]]


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    import regex

    return regex.compile(pattern)


def tokenize(text: str, boundaries: Iterable[int] = ()) -> Sentence:
    """The text as a sentence with no spans, in which no token straddles one of the `boundaries`."""
    source = Text(text, tuple(split_at(find_tokens(text)[1], boundaries)))
    return Sentence(tokens_at(source), source=source)


def is_tokenised(text: str) -> bool:
    """Whether spaces already set its punctuation apart, so that its own tokens should stand."""
    apart = text.count(" , ") + text.count(" .\n") + text.count(" .\r") + text.endswith(" .")
    return apart > 0 and apart > 10 * len(_ATTACHED_PUNCTUATION.findall(text))


def find_tokens(text: str, *, has_words: bool = False) -> tuple[tuple[str, ...], _Offsets]:
    """The tokens and their offsets. With `has_words`, they are what stands between the text's spaces."""
    # Each comes with the space before it, so that its offsets follow from the lengths alone, with no loop in Python.
    pieces = (_SPACED_WORD if has_words else _compiled(_TOKEN)).findall(text.rstrip())
    tokens = tuple(map(intern, map(str.lstrip, pieces)))
    ends = list(accumulate(map(len, pieces)))
    offsets = tuple(zip(map(sub, ends, map(len, tokens)), ends, strict=True))
    if "" in tokens:  # a control character that is white space to Python alone
        return tuple(filter(None, tokens)), [(start, end) for start, end in offsets if start < end]
    return tokens, offsets


def tokens_at(text: Text) -> tuple[str, ...]:
    return tuple(map(intern, map(text.string.__getitem__, starmap(slice, text.offsets))))


def split_at(tokens: _Offsets, boundaries: Iterable[int]) -> _Offsets:
    """The tokens, with each that straddles one of the boundaries cut there."""
    cuts = sorted(set(boundaries))
    offsets: list[tuple[int, int]] = []
    done = 0
    for cut in cuts:
        at = bisect_left(tokens, (cut, 0)) - 1
        if at >= done and cut < tokens[at][1]:
            start, end = tokens[at]
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            offsets += [*tokens[done:at], *pairwise([start, *inner, end])]
            done = at + 1
    return [*offsets, *tokens[done:]] if done else tokens


def cuts_a_word(text: str, offset: int) -> bool:
    """Whether an offset lies between two letters of one word, or two digits of one number."""
    return 0 < offset < len(text) and _compiled(_INSIDE_WORD).match(text, offset - 1) is not None
