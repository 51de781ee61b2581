"""Sentences that a corpus has more than once: in training and in test data, or with different labels."""

from collections import defaultdict
from typing import TypedDict

from spanmend.corpus.model import Corpus, Role
from spanmend.corpus.text.display import bracketed, display, place_of


class Copy(TypedDict):
    place: str
    text: str
    """With its mentions in brackets."""


class Leak(TypedDict):
    """A sentence of dev or test that train has too."""

    role: Role
    place: str
    in_train: str
    text: str
    mentions: int


class Repeats(TypedDict):
    shared_with_train: list[Leak]
    """Those with the most mentions first: a bare “Thank you.” does no harm."""
    labelled_differently: list[list[Copy]]
    """For each sentence that has several labellings, the first copy of each."""


def find_repeats(corpus: Corpus) -> Repeats:
    """Sentences are equal if their tokens are."""
    sentences = corpus.sentences
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, sentence in enumerate(sentences):
        copies[sentence.tokens].append(number)
    roles = [file.role for file in corpus.files for _ in file.sentences]

    def copy(number: int) -> Copy:
        return Copy(place=place_of(corpus, number), text=bracketed(display(sentences[number]), sentences[number].spans))

    leaks: list[Leak] = []
    conflicts = []
    for numbers in (numbers for numbers in copies.values() if len(numbers) > 1):
        if in_train := [number for number in numbers if roles[number] == "train"]:
            source = place_of(corpus, in_train[0])
            leaks += (
                Leak(role=roles[number], **copy(number), in_train=source, mentions=len(sentences[number].spans))
                for number in numbers
                if roles[number] != "train"
            )
        labellings = {sentences[number].spans: number for number in reversed(numbers)}
        if len(labellings) > 1:
            conflicts.append(list(map(copy, sorted(labellings.values()))))
    return Repeats(shared_with_train=sorted(leaks, key=lambda leak: -leak["mentions"]), labelled_differently=conflicts)
