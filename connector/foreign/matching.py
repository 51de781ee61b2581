"""Finding the corpus's sentences in a task's text. Spacing is ignored, since tools join tokens in different ways."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.model import Sentence
from spanmend.corpus.text.display import printable
from spanmend.corpus.text.sentences import sentence_starts

_LINE_BREAK = re.compile(r"\n\s*+(?=\S)")
_HEAD = 12
_MOST_COPIES_FOLLOWED = 50


class Passage(NamedTuple):
    """One sentence's stretch of a task's text, in characters."""

    start: int
    end: int
    numbers: Sequence[int]
    """The corpus's sentences that it may be: none if it is new, several if nothing tells copies apart."""


class SentenceIndex:
    """Give it texts in their tasks' order: of equal sentences, it takes the one that follows the last one found."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._expected = -1
        self._keys = [_squeezed("".join(sentence.tokens)) for sentence in sentences]
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for number, key in enumerate(self._keys):
            self._numbers[key].append(number)
            self._lengths[key[:_HEAD]].add(len(key))

    def passages(self, string: str) -> list[Passage]:
        """A text, which may be one sentence or a whole document, cut into the corpus's sentences and new ones."""
        key, places = _squeezed(string), _visible_places(string, 0, len(string))
        # A heading ends with its line, and not with a full stop.
        lines = (found.end() for found in _LINE_BREAK.finditer(string) if not string[found.end()].islower())
        stops = {bisect_right(places, start - 1) for start in (*sentence_starts(string), *lines)} | {0, len(key)}
        ordered = sorted(stops)
        passages: list[Passage] = []
        position = 0
        while position < len(key):
            runs = self._longest_runs(key, position, stops)
            runs = [run for run in runs if run.start == self._expected] or runs
            self._expected = runs[0].stop if len(runs) == 1 else -1
            for numbers in zip(*runs, strict=True) if runs else [()]:
                end = position + len(self._keys[numbers[0]]) if numbers else ordered[bisect_right(ordered, position)]
                passages.append(Passage(places[position], places[end - 1] + 1, numbers))
                position = end
        return passages

    def _longest_runs(self, key: str, position: int, stops: set[int]) -> list[range]:
        """Runs of neighbouring sentences that spell the text from `position` up to where a sentence can end.

        Neighbours tell copies apart, and carry a match across a full stop that the corpus's text lacks.
        """
        if copies := self._numbers.get(key) if position == 0 else None:
            follows = 0 <= self._expected < len(self._keys) and self._keys[self._expected] == key
            return [range(number, number + 1) for number in ([self._expected] if follows else copies)]
        best: tuple[int, int] = (position, 0)
        runs: list[range] = []
        for first in self._starting_at(key, position):
            copies = self._numbers[first]
            for number in copies:
                end, count = self._follow(key, position, number, stops, len(copies) <= _MOST_COPIES_FOLLOWED)
                if count and (end, count) > best:
                    best, runs = (end, count), []
                if count and (end, count) == best:
                    runs.append(range(number, number + count))
        return runs

    def _starting_at(self, key: str, position: int) -> Iterator[str]:
        heads = {key[position : position + size] for size in range(1, _HEAD + 1)}
        for length in sorted({length for head in heads for length in self._lengths.get(head, ())}):
            if position + length <= len(key) and (candidate := key[position : position + length]) in self._numbers:
                yield candidate

    def _follow(self, key: str, position: int, first: int, stops: set[int], onward: bool) -> tuple[int, int]:
        """How far the sentences from `first` on spell the text, to their last stop, and how many they are."""
        reached = (position, 0)
        for number in range(first, len(self._keys) if onward else first + 1):
            if not self._keys[number] or not key.startswith(self._keys[number], position):
                break
            position += len(self._keys[number])
            if position in stops:
                reached = (position, number + 1 - first)
        return reached


def token_offsets(sentence: Sentence, string: str, passage: Passage) -> dict[int, tuple[int, int]]:
    """Where each of a matched sentence's tokens lies in the task's text. Blank tokens lie nowhere."""
    places = _visible_places(string, passage.start, passage.end)
    offsets, position = {}, 0
    for token, word in enumerate(sentence.tokens):
        if length := len(_squeezed(word)):
            offsets[token] = (places[position], places[position + length - 1] + 1)
            position += length
    return offsets


def _squeezed(string: str) -> str:
    return "".join(printable(string).replace("\ufeff", "").split())


def _visible_places(string: str, start: int, end: int) -> list[int]:
    shown = printable(string[start:end])
    return [place for place, character in enumerate(shown, start) if not character.isspace() and character != "\ufeff"]
