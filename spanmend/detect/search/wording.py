"""Finding a user's phrases, or a regular expression, in sentences. A match begins and ends at the edges of tokens."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from spanmend.corpus.model import Sentence, Span, Text
from spanmend.corpus.nesting import outermost
from spanmend.corpus.text.display import UNSPACED, display, display_string

_LETTER = rf"(?:(?!{UNSPACED.pattern})[^\W_])"
_IDLE_SPACE = re.compile(rf"(?<!{_LETTER}) | (?!{_LETTER})")
_MOST_TOKENS_TRIED = 12


class Wording:
    """A phrase is found however its punctuation is tokenised, but “into” is not “in to”."""

    def __init__(self, phrases: Iterable[str], regex: re.Pattern[str] | None, *, ignore_case: bool = False) -> None:
        self._regex, self._ignore_case = regex, ignore_case
        self._keys = set(map(self._key, phrases))
        self._openings = {key[:length] for key in self._keys for length in range(1, len(key) + 1)}
        self._tokens_tried: set[str] = set()
        self._openers: set[str] = set()

    def places(self, sentence: Sentence) -> list[tuple[int, int]]:
        """The first token and the end token of each match. Of two that overlap, the earlier or the longer counts."""
        found: list[tuple[int, int]] = []
        if self._keys and self._may_be_in(sentence.tokens):
            found += self._phrases(sentence)
        if self._regex and self._regex.search(display_string(sentence)):
            found += _matches(self._regex, display(sentence))
        return [span.bounds for span in outermost(Span(*place, "") for place in found)] if found else []

    def _may_be_in(self, tokens: tuple[str, ...]) -> bool:
        if not self._tokens_tried.issuperset(tokens):
            new = set(tokens) - self._tokens_tried
            self._openers.update(token for token in new if self._key(token) in self._openings)
            self._tokens_tried |= new
        return not self._openers.isdisjoint(tokens)

    def _phrases(self, sentence: Sentence) -> Iterator[tuple[int, int]]:
        string, offsets = display(sentence)
        for start, token in enumerate(sentence.tokens):
            for last in range(start, len(offsets)) if token in self._openers else ():
                key = self._key(string[offsets[start][0] : offsets[last][1]])
                if key not in self._openings:
                    break
                if key in self._keys and sentence.tokens[last].strip():
                    yield start, last + 1

    def _key(self, text: str) -> str:
        key = normalize("NFC", " ".join(text.split())).replace("’", "'")
        key = _IDLE_SPACE.sub("", key) if " " in key else key
        return key.casefold() if self._ignore_case else key


def _matches(regex: re.Pattern[str], text: Text) -> Iterator[tuple[int, int]]:
    string, offsets = text
    position = 0
    while position < len(string) and (match := regex.search(string, position)):
        start, end = match.span()
        position, first = start + 1, bisect_left(offsets, (start,))
        if first == len(offsets) or offsets[first][0] != start:
            continue
        stop = bisect_left(offsets, (end,))
        if stop == first or offsets[stop - 1][1] != end:
            # `Bank|Banking` stops inside a token, though it could have taken all of it.
            stops = range(min(first + _MOST_TOKENS_TRIED, len(offsets)), first, -1)
            stop = next((stop for stop in stops if regex.fullmatch(string, start, offsets[stop - 1][1])), first)
        if stop > first:
            yield first, stop
            position = max(position, offsets[stop - 1][1])
