"""The token table: words, mentions, sentences and documents, by position."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, count

import numpy as np

from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Span, Spans
from spanmend.corpus.nesting import outermost
from spanmend.corpus.table.arrays import Integers, Keys, Mask, Positions, TypeNumbers, ranges
from spanmend.corpus.table.columns import TokenColumns, read_token_columns
from spanmend.corpus.table.phrases import Phrases
from spanmend.corpus.table.stretches import Labelling, Stretches
from spanmend.corpus.table.words import Trait, casing_classes, word_traits

RARE_TYPES = ""
"""The name under which `with_common_types` gathers all other types."""
_UNMARKED_DOCUMENT_TOKENS = 500
_LONGEST_DOCUMENT_TOKENS = 3000
_FEWEST_DOCUMENTS = 20


class TokenTable:
    """Of nested mentions, it holds the outermost. What plain counting does not need is worked out on first use."""

    has_tags = False
    """Whether the mentions are a tag for each token."""
    _corpus_files: Sequence[CorpusFile] = ()

    def __init__(self, files: Sequence[Sequence[Sentence]], casing: Mapping[str, int] | None = None) -> None:
        """`casing` is that of another table, where this one is too small to show how its words are usually written."""
        self._files, self._given_casing = files, casing
        self.sentences = sentences = list(chain.from_iterable(files))
        self.starts: Positions = np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)])
        """Each sentence's first token, and then the count of all."""
        self.size = int(self.starts[-1])
        vocabulary: dict[str, int] = defaultdict(count(1).__next__)  # word 0 stands beyond a sentence's edges
        tokens = chain.from_iterable(sentence.tokens for sentence in sentences)
        self.words: Integers = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32, self.size)
        self.vocabulary = ["", *vocabulary]
        self.sentence_of: Integers = np.repeat(np.arange(len(sentences), dtype=np.int32), np.diff(self.starts))
        self.types = sorted({span.type for sentence in sentences for span in sentence.spans})
        self.mentions = self.stretches(enumerate(sentence.spans for sentence in sentences))
        overlapping = self.mentions.start[1:][self.mentions.start[1:] < self.mentions.end[:-1]]
        self.has_inner_mentions = bool(len(overlapping))
        if self.has_inner_mentions:
            for number in np.unique(self.sentence_of[overlapping]).tolist():
                sentences[number] = sentences[number]._replace(spans=outermost(sentences[number].spans))
            self.mentions = self.stretches(enumerate(sentence.spans for sentence in sentences))
        self.labelling = Labelling(self.mentions, self.size)

    @classmethod
    def of(cls, corpus: Corpus, reference: Corpus | None = None) -> TokenTable:
        """The corpus, and after it any reference."""
        files = (*corpus.files, *(reference.files if reference else ()))
        table = cls([file.sentences for file in files])
        table.has_tags, table._corpus_files = corpus.layer_kind == "tags", files
        return table

    def with_common_types(self, most: int) -> TokenTable:
        """The same table, in which all types but the `most` commonest are RARE_TYPES."""
        if len(self.types) <= most:
            return self
        commonest = np.argsort(-np.bincount(self.mentions.type), kind="stable")[:most]
        table = copy(self)
        table.types = [*sorted(self.types[number] for number in commonest), RARE_TYPES]
        table.mentions = table.stretches(enumerate(sentence.spans for sentence in self.sentences))
        table.labelling = Labelling(table.mentions, self.size)
        for by_type in ("labels", "token_types"):
            vars(table).pop(by_type, None)
        return table

    # Between spans, which count from the start of their sentence, and stretches

    def stretches(self, labelled: Iterable[tuple[int, Iterable[Span]]]) -> Stretches:
        """The spans of numbered sentences. A type that the corpus lacks gets the number after the last."""
        numbers = {name: number for number, name in enumerate(self.types)}
        unknown = numbers.get(RARE_TYPES, len(numbers))
        rows = [(n, span.start, span.end, numbers.get(span.type, unknown)) for n, spans in labelled for span in spans]
        sentence, start, end, kind = np.array(rows, np.int64).reshape(-1, 4).T
        return Stretches(self.starts[sentence] + start, self.starts[sentence] + end, kind)

    def places(self, start: Positions, end: Positions) -> list[tuple[int, int, int]]:
        """Each stretch as the number of its sentence, and its first and end token there."""
        numbers = self.sentence_of[start]
        first = self.starts[numbers]
        return list(zip(numbers.tolist(), (start - first).tolist(), (end - first).tolist(), strict=True))

    # Labels

    @cached_property
    def token_types(self) -> TypeNumbers:
        return self.labelling.type_at(np.arange(self.size))

    @cached_property
    def labels(self) -> Integers:
        """Each token's label. With T types, 0 is outside, 1 + t begins type t, and 1 + T + t continues it."""
        labels = np.zeros(self.size, np.int16)
        owner, inside = ranges(self.mentions.start, self.mentions.end)
        labels[inside] = 1 + len(self.types) + self.mentions.type[owner]
        labels[self.mentions.start] = 1 + self.mentions.type
        return labels

    @property
    def label_count(self) -> int:
        return 1 + 2 * len(self.types)

    @cached_property
    def continues(self) -> Mask:
        """Whether a cut before each position, the one after the last too, would go through a mention."""
        inner: Mask = self.labelling.owner >= 0
        inner[self.mentions.start] = False
        return inner

    @cached_property
    def columns(self) -> TokenColumns:
        return read_token_columns(self._corpus_files, self.starts)

    # Words and phrases

    @cached_property
    def casing(self) -> Mapping[str, int]:
        if self._given_casing is not None:
            return self._given_casing
        inner = self.words[1:][self.sentence_of[1:] == self.sentence_of[:-1]]
        uses, inner_uses = (np.bincount(words, minlength=len(self.vocabulary)) for words in (self.words, inner))
        return casing_classes(self.vocabulary, uses, inner_uses)

    @cached_property
    def traits(self) -> Keys:
        """Two dimensions: a row for each word of the vocabulary, and a column for each Trait."""
        return word_traits(self.vocabulary, self.casing)

    @cached_property
    def phrases(self) -> Phrases:
        """By their words' forms, so that a headline's spelling is the usual one."""
        return Phrases(self.words, self.sentence_of, self.traits[:, Trait.FORM])

    @cached_property
    def exact_phrases(self) -> Phrases:
        return Phrases(self.words, self.sentence_of, np.arange(len(self.vocabulary)))

    def beside(self, positions: Positions, offset: int) -> Positions:
        """The position at an offset from each one, or -1 where that leaves the sentence."""
        there = np.clip(positions + offset, 0, self.size - 1)
        is_inside = (there == positions + offset) & (self.sentence_of[there] == self.sentence_of[positions])
        return np.where(is_inside, there, -1)

    def word_at(self, positions: Positions) -> Integers:
        return np.where(positions < 0, 0, self.words[positions])

    def traits_at(self, positions: Positions) -> Keys:
        return self.traits[self.word_at(positions)]

    # Sentences and documents

    @cached_property
    def first_copy(self) -> Integers:
        """For each sentence, the first one with the same tokens."""
        first: dict[tuple[str, ...], int] = {}
        return np.array([first.setdefault(s.tokens, number) for number, s in enumerate(self.sentences)], np.int64)

    @cached_property
    def is_repeat(self) -> Mask:
        """Whether an earlier sentence has the same tokens and spans. A copy is no second opinion."""
        first: dict[tuple[int, Spans], int] = {}
        copies = enumerate(zip(self.first_copy.tolist(), self.sentences, strict=True))
        return np.array([first.setdefault((same, s.spans), number) != number for number, (same, s) in copies], bool)

    @cached_property
    def documents(self) -> Integers:
        """Each sentence's document. Long ones are cut up, and files that mark none are cut more finely."""
        numbers: list[int] = []
        number = -1
        for sentences in self._files:
            documents = len({sentence.document for sentence in sentences})
            # Where a record is about a sentence, its neighbours are all the document that it has.
            are_sentences = 2 * documents > len(sentences) and sentences[0].source is not None
            marked = documents > 1 and not are_sentences
            longest = _LONGEST_DOCUMENT_TOKENS if marked else _UNMARKED_DOCUMENT_TOKENS
            longest = min(longest, self.size // _FEWEST_DOCUMENTS)
            document, length = None, 0
            for sentence in sentences:
                if document is None or (marked and sentence.document != document) or length > longest:
                    number, document, length = number + 1, sentence.document, 0
                length += len(sentence.tokens)
                numbers.append(number)
        return np.array(numbers, np.int64)

    def document_at(self, positions: Positions) -> Integers:
        return self.documents[self.sentence_of[positions]]

    def folds(self, reviewed: int, fold_count: int, seed: int = 0) -> Integers:
        """A fold for each of the first `reviewed` sentences, and -1 for the reference sentences after them.

        Folds go by document, since an annotator repeats a mistake within one, and copies of a sentence share theirs.
        """
        by_document = np.random.default_rng(seed).permutation(self.documents[reviewed - 1] + 1) % fold_count
        folds = by_document.take(self.documents[self.first_copy], mode="clip")
        return np.where(self.first_copy < reviewed, folds, -1)
