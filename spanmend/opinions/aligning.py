"""Putting statements on the corpus's sentences and tokens, by their characters.

White space counts for nothing. Statements may come in any order, leave sentences out, and cut the text otherwise.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from spanmend.corpus.comparing.aligning import on_tokens
from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.text.positions import visible, visible_edges
from spanmend.opinions.source import Statement, TypeProbabilities

_OPENING = 12  # characters, by which sentences are looked up


class Aligned(NamedTuple):
    statements: dict[int, Statement]
    """By sentence, on its tokens."""
    strays: int
    """How many statements are about text that the corpus does not have."""


class Aligner:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences

    def align(self, statements: Iterable[Statement]) -> Aligned:
        """A sentence that the corpus has several times takes the statement for any of its copies, if it has none."""
        given = list(statements)
        found = {one.sentence: one for one in given if one.sentence is not None}
        by_text = [one for one in given if one.sentence is None]
        texts, position, strays, expected = [_text(one.tokens) for one in by_text], 0, 0, 0
        matched: dict[int, Statement] = {}
        while position < len(by_text):
            ours, end = self._match(texts, position, expected, matched) if texts[position] else ([], position + 1)
            if ours:
                matched.update(zip(ours, self._projected(by_text[position:end], ours), strict=True))
                expected = ours[-1] + 1
            strays += bool(texts[position]) and not ours
            position = end
        for number, statement in matched.items():
            found[number] = statement
        for number in {self._copies[self._texts[number]][0]: number for number in matched}.values():
            for copy in self._copies[self._texts[number]]:
                if copy not in found:
                    (found[copy],) = self._projected([matched[number]], [copy])
        return Aligned(found, strays)

    def _match(self, texts: list[str], first: int, expected: int, taken: dict[int, Statement]) -> tuple[list[int], int]:
        """Our sentences that have the same text as the fewest statements from `first` on, and where those end."""
        ours: list[int] = []
        rest, end = texts[first], first + 1
        while rest:
            text = self._next_text(rest, texts, end, expected)
            if text is None:
                return [], first + 1
            while len(rest) < len(text):
                rest, end = rest + texts[end], end + 1
            copies = self._copies[text]
            following = bisect_right(copies, expected - 1)
            # The copy that comes next in the corpus is the likeliest to be meant.
            number = copies[following] if following < len(copies) and copies[following] not in taken else copies[0]
            ours.append(number)
            rest, expected = rest[len(text) :], number + 1
        return ours, end

    def _next_text(self, rest: str, texts: list[str], end: int, expected: int) -> str | None:
        """The text of the sentence of ours that starts `rest`, which the statements from `end` on may continue."""

        def ahead(length: int) -> str:
            text, position = rest, end
            while len(text) < length and position < len(texts):
                text, position = text + texts[position], position + 1
            return text[:length]

        if rest in self._copies and self._texts[expected : expected + 1] == [rest]:
            return rest
        in_order = self._texts[expected] if expected < len(self._texts) else ""
        if in_order and len(in_order) > len(rest) and ahead(len(in_order)) == in_order:
            return in_order
        if rest in self._copies:
            return rest
        if in_order and rest.startswith(in_order):
            return in_order
        lengths = (*self._lengths_by_opening.get(ahead(_OPENING), ()), *range(_OPENING - 1, 0, -1))
        return next((text for text in map(ahead, lengths) if text in self._copies), None)

    def _projected(self, theirs: Sequence[Statement], numbers: Sequence[int]) -> Iterator[Statement]:
        """A mention takes every token that it touches, and a token has the probabilities of its first character."""
        if len(theirs) == len(numbers) == 1 and theirs[0].tokens == self._sentences[numbers[0]].tokens:
            yield theirs[0]
            return
        their_edges = _edges([token for one in theirs for token in one.tokens])
        firsts = accumulate((len(one.tokens) for one in theirs), initial=0)
        mentions = [
            Span(their_edges[first + start], their_edges[first + end], kind)
            for one, first in zip(theirs, firsts, strict=False)
            for start, end, kind in one.spans
        ]
        probabilities, passed = _joined([one.probabilities for one in theirs]), 0
        for number in numbers:
            tokens = self._sentences[number].tokens
            edges = [passed + edge for edge in _edges(tokens)]
            own = None
            if probabilities:
                rows = np.searchsorted(their_edges, edges[:-1], "right") - 1
                own = probabilities._replace(values=probabilities.values.take(rows, axis=0, mode="clip"))
            yield Statement(tokens, on_tokens(mentions, edges), own, theirs[0].reason)
            passed = edges[-1]

    @cached_property
    def _texts(self) -> list[str]:
        return [_text(sentence.tokens) for sentence in self._sentences]

    @cached_property
    def _copies(self) -> dict[str, list[int]]:
        copies = defaultdict(list)
        for number, text in enumerate(self._texts):
            if text:
                copies[text].append(number)
        return dict(copies)

    @cached_property
    def _lengths_by_opening(self) -> dict[str, list[int]]:
        """The longest first."""
        lengths = defaultdict(set)
        for text in self._copies:
            lengths[text[:_OPENING]].add(len(text))
        return {opening: sorted(some, reverse=True) for opening, some in lengths.items()}


def _text(tokens: Sequence[str]) -> str:
    """Decomposed, so that it has the same characters whether a token's accents are composed or not."""
    return normalize("NFD", visible(tokens))


def _edges(tokens: Sequence[str]) -> list[int]:
    return visible_edges([normalize("NFD", token) for token in tokens])


def _joined(parts: Sequence[TypeProbabilities | None]) -> TypeProbabilities | None:
    given = [part for part in parts if part is not None]
    if len(given) < len(parts) or any(part.types != given[0].types for part in given):
        return None
    return TypeProbabilities(given[0].types, np.concatenate([part.values for part in given]))
