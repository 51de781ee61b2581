"""The HardEval subsets as findings, each with the counts that make its token surprising."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from spanmend.corpus.model import Corpus
from spanmend.corpus.table.arrays import Floats, Integers, Mask, Tally, mix
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.text.display import out_of
from spanmend.detect.detectors.hardeval import WordCounts, count_words
from spanmend.detect.finding import Finding
from spanmend.detect.selection import HARDEVAL, SURPRISES

_CONFIDENCE = {"unseen-I": 0.05, "diff-I": 0.2, "diff-etype": 0.3, "unseen-O": 0.01, "diff-O": 0.2}


class SurprisingTokens:
    """The subsets of a corpus. `table` holds its sentences, and after them those of any reference."""

    def __init__(self, corpus: Corpus, table: TokenTable, *, strict: bool) -> None:
        self.table = table
        self.counts = _compare_by_role(corpus, table)
        reviewed = table.starts[len(corpus.sentences)]
        members = self.counts.subsets(table.token_types >= 0, strict=strict)
        self.positions = {name: np.flatnonzero(members[name][:reviewed]) for name in HARDEVAL}

    def findings(self, wanted: Collection[str]) -> Iterator[Finding]:
        """For each subset, a finding for each mention with a token in it, or for each such token outside mentions."""
        for name in (name for name in HARDEVAL if name in wanted):
            positions = self.positions[name]
            starts, ends = positions, positions + 1
            if name in SURPRISES:
                mentions, first = np.unique(self.table.labelling.owner[positions], return_index=True)
                positions = positions[first]
                starts, ends = self.table.mentions.start[mentions], self.table.mentions.end[mentions]
            columns = self.table.places(starts, ends), self.reasons(name, positions)
            for place, reason, suspicion in zip(*columns, self.suspicions(name, positions).tolist(), strict=True):
                yield Finding(*place, name, reason, None, suspicion)

    def suspicions(self, subset: str, positions: Integers) -> Floats:
        """How likely each token is to be wrong: the more so, the more one-sided its word's other labels are."""
        inside, outside, _, usual, _ = (column[positions] for column in self.counts)
        against = {"diff-I": outside, "diff-O": inside, "diff-etype": usual}.get(subset)
        share = np.ones(len(positions)) if against is None else against / (inside + outside + 1)
        return np.round(_CONFIDENCE[subset] * share**2, 3)

    def reasons(self, subset: str, positions: Integers) -> Iterator[str]:
        """They count all other places, as a reader who searched the corpus would, and not just the compared text."""
        table, (uses, labelled_uses) = self.table, self._uses
        words, usual = table.words[positions], self.counts.usual_label[positions]
        columns = words, uses[words], labelled_uses[words], usual, self._typed_uses[mix(words, usual)]
        for number, total, inside, label, alike in zip(*(column.tolist() for column in columns), strict=True):
            word, outside, others = table.vocabulary[number], total - inside, total - 1
            if subset == "diff-I":
                yield f"“{word}” is outside any mention in {out_of(outside, others)}"
            elif subset == "diff-O":
                yield f"“{word}” is inside a mention in {out_of(inside, others)}"
            elif subset == "diff-etype":
                yield f"“{word}” is inside a mention of type {table.types[label]} in {out_of(alike, others)}"
            else:
                yield f"“{word}” occurs in no other part of the training data"

    @cached_property
    def _uses(self) -> tuple[Integers, Integers]:
        """How often each word occurs, and how often inside a mention."""
        words, size = self.table.words, len(self.table.vocabulary)
        return np.bincount(words, minlength=size), np.bincount(words[self.table.token_types >= 0], minlength=size)

    @cached_property
    def _typed_uses(self) -> Tally:
        """How often each word has each type."""
        labelled = self.table.token_types >= 0
        return Tally(mix(self.table.words[labelled], self.table.token_types[labelled]))


def _compare_by_role(corpus: Corpus, table: TokenTable) -> WordCounts:
    """Dev and test are compared with train, and train with itself, unless a larger reference takes its place."""
    sizes = np.diff(table.starts[corpus.starts])
    reference: Mask = np.arange(table.size) >= sizes.sum()
    train: Mask = np.zeros(table.size, np.bool_)
    train[~reference] = np.repeat([file.role == "train" for file in corpus.files], sizes)
    if reference.sum() > train.sum():
        return count_words(table, evidence=reference, folded=np.zeros_like(train))
    if not train.any():
        train = ~reference
    return count_words(table, evidence=train | reference, folded=train)
