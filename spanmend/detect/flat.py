"""Sentences as one run of numbered tokens, so that counting is left to NumPy."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from spanmend.corpus.model import Sentence

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class FlatText:
    """A position is a token's place in the whole run. Words and types are numbered as they first appear."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        lengths = np.fromiter((len(sentence.tokens) for sentence in sentences), np.int64, len(sentences))
        self.offsets: Integers = np.concatenate(([0], np.cumsum(lengths)))
        """The position of each sentence's first token, and then the count of all."""
        self.size = int(self.offsets[-1])

        word_numbers: dict[str, int] = defaultdict(count().__next__)
        tokens = chain.from_iterable(sentence.tokens for sentence in sentences)
        self.words: Integers = np.fromiter(map(word_numbers.__getitem__, tokens), np.int64, self.size)
        self.vocabulary = list(word_numbers)

        spans = [span for sentence in sentences for span in sentence.spans]
        type_numbers: dict[str, int] = defaultdict(count(1).__next__)
        self.mention_types: Integers = np.array([type_numbers[span.type] for span in spans], np.int64)
        self.types = ["", *type_numbers]
        """Number 0 stands for a token outside every mention."""
        bases = np.repeat(self.offsets[:-1], [len(sentence.spans) for sentence in sentences])
        self.mention_starts: Integers = bases + np.array([span.start for span in spans], np.int64)
        self.mention_ends: Integers = bases + np.array([span.end for span in spans], np.int64)

    @cached_property
    def labels(self) -> Integers:
        """The number of each token's type."""
        steps = np.zeros(self.size + 1, np.int64)
        steps[self.mention_starts] += self.mention_types
        steps[self.mention_ends] -= self.mention_types
        return np.cumsum(steps[:-1])

    @cached_property
    def continues(self) -> Mask:
        """Whether a cut before each position, the one after the last too, would go through a mention."""
        inner = np.append(self.labels > 0, False)
        inner[self.mention_starts] = False
        return inner

    def sentence_at(self, positions: Integers) -> Integers:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def mention_at(self, positions: Integers) -> Integers:
        """The number of the mention that holds each position, for positions inside mentions."""
        return np.searchsorted(self.mention_starts, positions, side="right") - 1

    def places(self, starts: Integers, ends: Integers) -> list[tuple[int, int, int]]:
        """Stretches of positions as (sentence, first token, end token)."""
        numbers = self.sentence_at(starts)
        bases = self.offsets[numbers]
        return list(zip(numbers.tolist(), (starts - bases).tolist(), (ends - bases).tolist(), strict=True))
