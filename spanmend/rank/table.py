"""A corpus as flat arrays, in which a place is a token's position from the start of the first sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from spanmend.corpus.model import Sentence, Spans
from spanmend.rank.arrays import Array, find, mix, ranges
from spanmend.rank.words import Trait, casing_classes, word_traits

NO_TYPE = -1
PARTIAL = -2
RARE_TYPES = ""
_UNMARKED_DOCUMENT_TOKENS = 500
_LONGEST_DOCUMENT_TOKENS = 3000
_PHRASE_BASE = 0x9E3779B97F4A7C15


class Stretches(NamedTuple):
    """Runs of tokens, each with the index of a type or NO_TYPE."""

    start: Array
    end: Array
    type: Array

    @property
    def size(self) -> int:
        return len(self.start)

    def take(self, rows: Array | slice) -> Stretches:
        return Stretches(self.start[rows], self.end[rows], self.type[rows])

    def overlapping(self, start: Array, end: Array) -> tuple[Array, Array]:
        """Each of these, which must be in order and apart, that a given stretch touches, after that stretch's index."""
        return ranges(np.searchsorted(self.end, start, "right"), np.searchsorted(self.start, end))

    @classmethod
    def join(cls, parts: Iterable[Stretches]) -> Stretches:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Labelling:
    """Mentions, indexed by token."""

    def __init__(self, mentions: Stretches, size: int) -> None:
        self.mentions = mentions
        owner, inside = ranges(mentions.start, mentions.end)
        self.owner = np.full(size + 1, -1, np.int32)
        """The mention that holds each token. The extra entry answers for place -1."""
        self.owner[inside] = owner
        self._padded = Stretches(*(np.append(column, NO_TYPE) for column in mentions))

    def type_at(self, places: Array) -> Array:
        return self._padded.type[self.owner[places]]

    def state(self, start: Array, end: Array) -> Array:
        """For each stretch, its type if it is a mention, NO_TYPE if it touches none, and else PARTIAL."""
        held = self._padded.take(self.owner[start])
        touches = np.searchsorted(self.mentions.start, end) > np.searchsorted(self.mentions.end, start, "right")
        return np.where((held.start == start) & (held.end == end), held.type, np.where(touches, PARTIAL, NO_TYPE))


class TokenTable:
    """Words, mentions, sentences and documents. With T types, label 0 is outside, 1 + t begins, 1 + T + t continues."""

    def __init__(
        self, files: Sequence[Sequence[Sentence]], casing: Mapping[str, int] | None = None, most_types: int = 80
    ) -> None:
        """Work grows with the number of types, so those after the `most_types` commonest are all RARE_TYPES."""
        self.sentences = sentences = list(chain.from_iterable(files))
        self.starts = np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)])
        self.size = int(self.starts[-1])
        vocabulary: dict[str, int] = defaultdict(count(1).__next__)  # word 0 stands beyond a sentence's edges
        tokens = chain.from_iterable(sentence.tokens for sentence in sentences)
        self.words = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32, self.size)
        self.vocabulary = ["", *vocabulary]
        self.sentence_of = np.repeat(np.arange(len(sentences), dtype=np.int32), np.diff(self.starts))
        common = Counter(span.type for sentence in sentences for span in sentence.spans).most_common()
        self.types = sorted(name for name, _ in common[:most_types]) + [RARE_TYPES] * (len(common) > most_types)
        self.mentions = self.stretches(enumerate(sentence.spans for sentence in sentences))
        self.labelling = Labelling(self.mentions, self.size)
        self.documents = self._number_documents(files)
        self.casing = self._count_casing() if casing is None else casing
        self.traits = word_traits(self.vocabulary, self.casing)

    def stretches(self, labelled: Iterable[tuple[int, Spans]]) -> Stretches:
        """The spans of numbered sentences. A type that the corpus lacks gets the index after the last."""
        index = {name: position for position, name in enumerate(self.types)}
        unknown = index.get(RARE_TYPES, len(index))
        rows = [(number, *span[:2], index.get(span.type, unknown)) for number, spans in labelled for span in spans]
        sentence, start, end, kind = np.array(rows, np.int64).reshape(-1, 4).T
        return Stretches(self.starts[sentence] + start, self.starts[sentence] + end, kind)

    @cached_property
    def labels(self) -> Array:
        return self.label(self.mentions)

    def label(self, mentions: Stretches) -> Array:
        """Each token's label, given these mentions."""
        labels = np.zeros(self.size, np.int16)
        owner, inside = ranges(mentions.start, mentions.end)
        labels[inside] = 1 + len(self.types) + mentions.type[owner]
        labels[mentions.start] = 1 + mentions.type
        return labels

    @cached_property
    def first_copy(self) -> Array:
        """For each sentence, the first one with the same tokens."""
        first: dict[tuple[str, ...], int] = {}
        return np.array([first.setdefault(s.tokens, number) for number, s in enumerate(self.sentences)], np.int64)

    @cached_property
    def is_repeat(self) -> Array:
        """Whether an earlier sentence has the same tokens and spans. A copy is no second opinion."""
        first: dict[tuple[int, Spans], int] = {}
        copies = enumerate(zip(self.first_copy.tolist(), self.sentences, strict=True))
        return np.array([first.setdefault((copy, s.spans), number) != number for number, (copy, s) in copies], bool)

    def beside(self, places: Array, offset: int) -> Array:
        """The place at an offset from each one, or -1 where that leaves the sentence."""
        there = np.clip(places + offset, 0, self.size - 1)
        return np.where((there == places + offset) & (self.sentence_of[there] == self.sentence_of[places]), there, -1)

    def traits_at(self, places: Array) -> Array:
        return self.traits[self.word_at(places)]

    def word_at(self, places: Array) -> Array:
        return np.where(places < 0, 0, self.words[places])

    def document_at(self, places: Array) -> Array:
        return self.documents[self.sentence_of[places]]

    def occurrences(self, start: Array, end: Array) -> tuple[Array, Array, Array]:
        """The start, end and phrase key of every place where one of these stretches' phrases stands."""
        wanted, length = np.unique(self.phrases(start, end)), end - start
        _, forms = np.unique(self.traits[:, Trait.FORM], return_inverse=True)
        # For each word form, as bits, the lengths of the phrases that begin with it and that end with it.
        bits = np.uint32(1) << (length % 32).astype(np.uint32)
        opening, closing = np.zeros((2, len(forms)), np.uint32)
        np.bitwise_or.at(opening, forms[self.words[start]], bits)
        np.bitwise_or.at(closing, forms[self.words[end - 1]], bits)
        opening, closing = opening[forms][self.words], closing[forms][self.words]
        openers = np.flatnonzero(opening)
        found: list[Array] = [np.zeros((2, 0), np.int64)]
        for size in np.unique(length).tolist():
            bit = np.uint32(1 << size % 32)
            first = openers[(opening[openers] & bit > 0) & (openers + size <= self.size)]
            first = first[closing[first + size - 1] & bit > 0]
            first = first[self.sentence_of[first] == self.sentence_of[first + size - 1]]
            first = first[find(wanted, self.phrases(first, first + size)) >= 0]
            found.append(np.stack([first, first + size]))
        start, end = np.concatenate(found, axis=1)
        return start, end, self.phrases(start, end)

    def phrases(self, start: Array, end: Array) -> Array:
        """A key for the word forms of each stretch, the same wherever they stand."""
        sums, inverse_powers = self._rolling_hash
        keys: Array = (sums[end] - sums[start]) * inverse_powers[start]
        return keys

    @cached_property
    def _rolling_hash(self) -> tuple[Array, Array]:
        powers, inverse_powers = (
            np.cumprod(np.full(self.size, pow(_PHRASE_BASE, sign, 2**64), np.uint64)) for sign in (1, -1)
        )
        terms = mix(self.traits[:, Trait.FORM], 1)[self.words] * powers
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)]), inverse_powers

    def _count_casing(self) -> dict[str, int]:
        inner = self.words[1:][self.sentence_of[1:] == self.sentence_of[:-1]]
        uses, inner_uses = (np.bincount(words, minlength=len(self.vocabulary)) for words in (self.words, inner))
        return casing_classes(self.vocabulary, uses, inner_uses)

    def _number_documents(self, files: Sequence[Sequence[Sentence]]) -> Array:
        """Each sentence's document. Long ones are cut up, and files that mark none are cut more finely."""
        numbers: list[int] = []
        number = -1
        for sentences in files:
            documents = len({sentence.document for sentence in sentences})
            # Where a record is about a sentence, its neighbours are all the document that it has.
            are_sentences = 2 * documents > len(sentences) and sentences[0].source is not None
            marked = documents > 1 and not are_sentences
            longest = min(_LONGEST_DOCUMENT_TOKENS if marked else _UNMARKED_DOCUMENT_TOKENS, self.size // 20)
            document, length = None, 0
            for sentence in sentences:
                if document is None or (marked and sentence.document != document) or length > longest:
                    number, document, length = number + 1, sentence.document, 0
                length += len(sentence.tokens)
                numbers.append(number)
        return np.array(numbers, np.int64)
