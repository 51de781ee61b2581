"""The HardEval subsets as findings, each with the counts that make its token surprising."""

from collections.abc import Collection, Iterator

import numpy as np

from spanmend.corpus.model import Corpus
from spanmend.detect.finding import Finding
from spanmend.detect.flat import FlatText, Floats, Integers, Mask
from spanmend.detect.hardeval import WordCounts, count_words
from spanmend.detect.selection import HARDEVAL, SURPRISES

_CONFIDENCE = {"unseen-I": 0.05, "diff-I": 0.2, "diff-etype": 0.3, "unseen-O": 0.01, "diff-O": 0.2}


class Surprises:
    """The subsets of a corpus. `flat` holds its sentences, and after them those of any reference."""

    def __init__(self, corpus: Corpus, flat: FlatText, *, strict: bool) -> None:
        self.flat = flat
        self.counts = _compare_by_role(corpus, flat)
        reviewed = flat.offsets[len(corpus.sentences)]
        members = self.counts.subsets(flat.labels, strict=strict)
        self.positions = {name: np.flatnonzero(members[name][:reviewed]) for name in HARDEVAL}

    def findings(self, wanted: Collection[str]) -> Iterator[Finding]:
        """For each subset, a finding for each mention with a token in it, or for each such token outside mentions."""
        for name in (name for name in HARDEVAL if name in wanted):
            positions = self.positions[name]
            starts, ends = positions, positions + 1
            if name in SURPRISES:
                mentions, first = np.unique(self.flat.mention_at(positions), return_index=True)
                positions = positions[first]
                starts, ends = self.flat.mention_starts[mentions], self.flat.mention_ends[mentions]
            columns = self.flat.places(starts, ends), self.reasons(name, positions)
            for place, reason, suspicion in zip(*columns, self.suspicions(name, positions).tolist(), strict=True):
                yield Finding(*place, name, reason, None, suspicion)

    def suspicions(self, subset: str, positions: Integers) -> Floats:
        """How likely each token is to be wrong: the more so, the more one-sided its word's other labels are."""
        inside, outside, _, usual, _ = (column[positions] for column in self.counts)
        against = {"diff-I": outside, "diff-O": inside, "diff-etype": usual}.get(subset)
        share = np.ones(len(positions)) if against is None else against / (inside + outside + 1)
        return np.round(_CONFIDENCE[subset] * share**2, 3)

    def reasons(self, subset: str, positions: Integers) -> Iterator[str]:
        columns = (column[positions].tolist() for column in (self.flat.words, *self.counts))
        for number, inside, outside, _, usual, label in zip(*columns, strict=True):
            word = self.flat.vocabulary[number]
            if subset == "diff-I":
                yield f"“{word}” is outside any mention in {out_of(outside, inside + outside)}"
            elif subset == "diff-O":
                yield f"“{word}” is inside a mention in {out_of(inside, inside + outside)}"
            elif subset == "diff-etype":
                yield f"“{word}” is {self.flat.types[label]} in {out_of(usual, inside + outside)}"
            else:
                yield f"“{word}” is not seen elsewhere in the training data"


def out_of(count: int, total: int) -> str:
    return "the one other place" if total == 1 else f"{count:,} of {total:,} other places"


def _compare_by_role(corpus: Corpus, flat: FlatText) -> WordCounts:
    """Dev and test are compared with train, and train with itself, unless a larger reference takes its place."""
    sizes = np.diff(flat.offsets[corpus.starts])
    reference: Mask = np.arange(flat.size) >= sizes.sum()
    train: Mask = np.zeros(flat.size, np.bool_)
    train[~reference] = np.repeat([file.role == "train" for file in corpus.files], sizes)
    if reference.sum() > train.sum():
        return count_words(flat, evidence=reference, folded=np.zeros_like(train))
    if not train.any():
        train = ~reference
    return count_words(flat, evidence=train | reference, folded=train)
