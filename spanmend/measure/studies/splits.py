"""Which sentences a study trains on, tunes on and tests on. It never looks at labels, so both versions get the same."""

import random
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from spanmend.corpus.model import Corpus, Role
from spanmend.errors import SpanmendError

Document = Sequence[int]
"""The numbers of sentences that stay together."""

_TEST_SHARE, _DEV_SHARE = 0.2, 0.125  # the second is of what the first leaves: 70, 10 and 20 in a hundred
_FEWEST_DOCUMENTS = 10
_BLOCK_SENTENCES = 20


class TooLittleData(SpanmendError):
    """A corpus that is too small to train and test a model on."""


class Split(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]
    description: str


def split_corpus(corpus: Corpus) -> Split:
    """The files' own roles where there is training and test data; what is missing is drawn by document."""
    roles: dict[Role, list[Document]] = {"train": [], "dev": [], "test": []}
    for file, start in zip(corpus.files, corpus.starts, strict=False):
        numbers = groupby(range(start, start + len(file.sentences)), lambda number: corpus.sentences[number].document)
        roles[file.role] += [list(document) for _, document in numbers]
    train, dev, test = roles.values()
    if train and test and dev:
        return Split(train, dev, test, "the corpus's own train, dev and test files")
    if train and (test or dev):
        units, unit = _units(train)
        rest, held_out = _draw(units, _DEV_SHARE)
        tested = "test files" if test else "dev files as the test set"
        return Split(rest, held_out, test or dev, f"the corpus's own {tested}; dev is drawn from train, by {unit}")
    units, unit = _units([*train, *dev, *test])
    rest, test = _draw(units, _TEST_SHARE)
    return Split(*_draw(rest, _DEV_SHARE), test, f"drawn by {unit}, the same way for both versions")


def _units(documents: list[Document]) -> tuple[list[Document], str]:
    """The documents; where they are too few to draw from, runs of consecutive sentences stand in for them."""
    if len(documents) >= _FEWEST_DOCUMENTS:
        return documents, "document"
    size = max(1, min(_BLOCK_SENTENCES, sum(map(len, documents)) // _FEWEST_DOCUMENTS))
    blocks = [document[start : start + size] for document in documents for start in range(0, len(document), size)]
    return blocks, f"blocks of {size} sentences" if size > 1 else "sentence"


def _draw(documents: list[Document], share: float) -> tuple[list[Document], list[Document]]:
    """The documents that stay, and those drawn: about that share of the sentences, and never none or all."""
    if len(documents) < 2:
        raise TooLittleData("The corpus has too few sentences to train and test on. Give a larger one.")
    keys = random.Random(0)  # of its methods, only `random` is the same in every version of Python
    order = sorted(documents, key=lambda _: keys.random())
    wanted = share * sum(map(len, documents))
    kept: list[Document] = []
    drawn: list[Document] = []
    for document in order:
        if len(document) / 2 < wanted:
            drawn.append(document)
            wanted -= len(document)
        else:
            kept.append(document)
    if not drawn:
        drawn.append(kept.pop())
    return sorted(kept, key=min), sorted(drawn, key=min)
