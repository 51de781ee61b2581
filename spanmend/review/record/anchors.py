"""A sentence's identity, from its content, and finding it again after its file has changed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from spanmend.corpus.model import Corpus, Sentence


class Anchor(NamedTuple):
    """Fingerprints of a sentence and its neighbours, and what set it apart from its equals in the file."""

    file: str
    words: str
    before: str
    after: str
    occurrence: int
    """Its place among its twins: the equal sentences between equal neighbours."""
    twins: int
    same_before: int
    """How many equal sentences, itself included, follow the same sentence."""
    same_after: int
    copies: int

    @classmethod
    def at_end_of(cls, file: str, sentence: Sentence) -> Anchor:
        """For a sentence that the file does not have."""
        return cls(file, _fingerprint(sentence), "", "", 0, 0, 0, 0, 0)


def _fingerprint(sentence: Sentence) -> str:
    return blake2b("\0".join(sentence.tokens).encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


class FileIndex:
    """One file's sentences by their content.

    With `by_record`, a sentence belongs to its record, and no other record matters. That suits a live project, whose
    tasks keep their ids while others come and go around them.
    """

    def __init__(self, name: str, sentences: Sequence[Sentence], *, by_record: bool = False) -> None:
        self._name, self._sentences, self._by_record = name, sentences, by_record
        self._contexts: dict[str, dict[tuple[str | None, str | None], list[int]]] = {}

    def anchor(self, place: int) -> Anchor:
        words, before, after = self._prints[place], *self._neighbours(place)
        if len(self._places[words]) == 1:
            return Anchor(
                self._name, words, before, after, occurrence=0, twins=1, same_before=1, same_after=1, copies=1
            )
        equals = self._equals(words)
        twins = equals[before, after]
        counts = (len(equals[context]) for context in ((before, None), (None, after), (None, None)))
        return Anchor(self._name, words, before, after, twins.index(place), len(twins), *counts)

    def find(self, anchor: Anchor) -> int | None:
        """The sentence's place, or None where it is gone or can no longer be told from an equal one."""
        if anchor.copies == 1 and len(only := self._places.get(anchor.words, ())) == 1:
            return next(iter(only))
        equals = self._equals(anchor.words)
        twins = equals.get((anchor.before, anchor.after), [])
        if len(twins) == anchor.twins:
            return twins[anchor.occurrence]
        # A neighbour changed. What is left identifies the sentence only if it did so before, too.
        for count, context in (
            (anchor.copies, (None, None)),
            (anchor.same_before, (anchor.before, None)),
            (anchor.same_after, (None, anchor.after)),
        ):
            if count == 1 and len(places := equals.get(context, [])) == 1:
                return places[0]
        return None

    @cached_property
    def _prints(self) -> list[str]:
        # The empty one at the end is the neighbour of both the first sentence and the last.
        prints = map(_fingerprint, self._sentences)
        if self._by_record:
            return [*(f"{one.record}/{words}" for one, words in zip(self._sentences, prints, strict=True)), ""]
        return [*prints, ""]

    def _neighbours(self, place: int) -> tuple[str, str]:
        before, after = self._prints[place - 1], self._prints[place + 1]
        if not self._by_record:
            return before, after
        own = f"{self._sentences[place].record}/"
        return before * before.startswith(own), after * after.startswith(own)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, words in enumerate(self._prints[:-1]):
            places[words].append(place)
        return places

    def _equals(self, words: str) -> dict[tuple[str | None, str | None], list[int]]:
        """Where these words stand, by their neighbours; None stands for any neighbour."""
        if words not in self._contexts:
            found = self._contexts[words] = {}
            for place in self._places.get(words, ()):
                before, after = self._neighbours(place)
                for context in ((before, after), (before, None), (None, after), (None, None)):
                    found.setdefault(context, []).append(place)
        return self._contexts[words]


class CorpusIndex:
    """Between anchors and the numbers of a corpus's sentences."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._files = {
            file.name: (FileIndex(file.name, file.sentences, by_record=file.address is not None), start)
            for file, start in zip(corpus.files, corpus.starts, strict=False)
        }

    def anchor(self, number: int) -> Anchor:
        file, place = self._corpus.locate(number)
        return self._files[file.name][0].anchor(place)

    def find(self, anchor: Anchor) -> int | None:
        if anchor.file not in self._files:
            return None
        index, start = self._files[anchor.file]
        place = index.find(anchor)
        return None if place is None else start + place
