"""Spans that count the words of a list, as in GLiNER and SpERT, and not the characters of a text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.standoff.conventions import Claim, Convention, is_like
from spanmend.corpus.text.display import join_tokens
from spanmend.corpus.text.sentences import Extent

_MANY_SPANS = 30
WordSample = tuple[Sequence[str], Sequence[Claim]]


class WordRuler:
    """Between numbers of words, and code points of the text that they make."""

    def __init__(self, words: Sequence[str], convention: Convention) -> None:
        self.text, self.tokens = join_tokens([word or " " for word in words])
        self.convention = convention
        self._earlier, self._beyond = convention.shifts

    def locate(self, claim: Claim) -> Extent | None:
        first, last = claim.start + self._earlier, claim.end + self._beyond - 1
        if not 0 <= first <= last < len(self.tokens):
            return None
        start, end = self.tokens[first][0], self.tokens[last][1]
        return None if claim.quote and not is_like(claim.quote, self.text[start:end]) else (start, end)

    def measure(self, start: int, end: int) -> Extent:
        first = bisect_right(self.tokens, start, key=lambda token: token[1])
        return first - self._earlier, bisect_left(self.tokens, end, key=lambda token: token[0]) - self._beyond


def may_count_words(samples: Sequence[WordSample]) -> bool:
    """Offsets in characters soon run past the number of words."""
    return all(claim.end <= len(words) for words, claims in samples for claim in claims)


def settle_words(source: Input, samples: Sequence[WordSample], usual_end: str | None) -> Convention:
    """Whether the last word is included. A span of no length, or one that ends past the words, tells."""
    if source.options.offsets:
        return Convention("tokens", end=Convention.named(source.options.offsets).end)
    fitting = {
        end: sum(chain.from_iterable(_fits(words, claims, end) for words, claims in samples if claims))
        for end in ("exclusive", "inclusive")
    }
    count = sum(len(claims) for _, claims in samples)
    if 2 * max(fitting.values()) < count:
        raise source.error(
            "its spans fit neither the characters nor the words of its lists of tokens. "
            "Give each record the `text` that the offsets count, or count tokens from 0."
        )
    if len(set(fitting.values())) > 1:
        return Convention("tokens", end=max(fitting, key=fitting.__getitem__))
    if source.guesses.offsets:
        return Convention.named(source.guesses.offsets)
    # Among many spans with the end included, some would be of one word.
    if count and (usual_end is None or (usual_end == "inclusive" and count >= _MANY_SPANS)):
        raise source.error(
            "its spans count tokens, and nothing shows whether a span's end is its last token or the one after. "
            "Give --offsets tokens,inclusive or --offsets tokens."
        )
    return Convention("tokens", end=usual_end or "exclusive")


def _fits(words: Sequence[str], claims: Sequence[Claim], end: str) -> list[bool]:
    beyond = end == "inclusive"
    return [
        0 <= start < stop + beyond <= len(words)
        and (not quote or is_like(quote, "".join(map(str, words[start : stop + beyond]))))
        for start, stop, quote in claims
    ]
