"""HardEval (Bernier-Colborne and Langlais 2020): tokens whose word is new, or whose label is unusual for their word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spanmend.corpus.model import CorpusFile, Sentence
from spanmend.corpus.table.arrays import Integers, Mask
from spanmend.corpus.table.tokens import TokenTable

SUBSETS = ("unseen-I", "unseen-O", "diff-I", "diff-O", "diff-etype")
FOLDS = 10


class WordCounts(NamedTuple):
    """For each token, how its word is labelled in the text that it is compared with."""

    inside: Integers
    outside: Integers
    own_type: Integers
    usual_type: Integers
    """How often the word has its most frequent type."""
    usual_label: Integers
    """The number of that type."""

    def subsets(self, labelled: Mask, *, strict: bool) -> dict[str, Mask]:
        inside, outside, own_type, usual_type, _ = self
        seen = inside + outside > 0
        if strict:
            odd_inside, odd_outside, odd_type = inside == 0, outside == 0, own_type == 0
        else:
            odd_inside, odd_outside, odd_type = inside < outside, outside < inside, own_type < usual_type
        return {
            "unseen-I": labelled & ~seen,
            "unseen-O": ~labelled & ~seen,
            "diff-I": labelled & seen & odd_inside,
            "diff-O": ~labelled & seen & odd_outside,
            "diff-etype": labelled & seen & (inside >= outside) & odd_type,
        }


def subsets(
    text: CorpusFile | Sequence[Sentence], train: CorpusFile | Sequence[Sentence] | None = None, *, strict: bool = False
) -> dict[str, Mask]:
    """For each subset, whether each token is in it; the tokens of all sentences make one run.

    Without `train`, each tenth of the text is compared with the other nine.
    """
    sentences = _sentences(text)
    table = TokenTable([sentences, _sentences(train or ())])
    own = np.arange(table.size) < table.starts[len(sentences)]
    counts = count_words(table, evidence=own if train is None else ~own, folded=own & (train is None))
    return {name: members[own] for name, members in counts.subsets(table.token_types >= 0, strict=strict).items()}


def count_words(table: TokenTable, *, evidence: Mask, folded: Mask) -> WordCounts:
    """Compare each token with the `evidence` tokens; the `folded` among those are spared their own fold."""
    width = max(len(table.types), 1)
    labelled = table.token_types >= 0
    # One cell for each word outside mentions, then one for each (word, type) that occurs: a full table could be huge.
    keys = table.words[labelled].astype(np.int64) * width + table.token_types[labelled]
    pairs, typed_cells = np.unique(keys, return_inverse=True)
    pair_words, pair_labels = np.divmod(pairs, width)
    words = len(table.vocabulary)
    cells = table.words.copy()
    cells[labelled] = words + typed_cells
    whole = np.bincount(cells[evidence], minlength=words + len(pairs))
    counts = WordCounts(*np.zeros((len(WordCounts._fields), table.size), np.int32))

    def fill(positions: Integers, uses: Integers) -> None:
        typed, asked = uses[words:], table.words[positions]
        best = np.zeros(words, np.int64)
        np.maximum.at(best, pair_words, typed * width + pair_labels)
        counts.inside[positions] = np.bincount(pair_words, typed, words)[asked]
        counts.outside[positions] = uses[asked]
        counts.own_type[positions] = uses[cells[positions]]
        counts.usual_type[positions] = (best // width)[asked]
        counts.usual_label[positions] = (best % width)[asked]

    fill(np.flatnonzero(~folded), whole)
    for fold in _folds(table, np.flatnonzero(folded)):
        fill(fold, whole - np.bincount(cells[fold], minlength=len(whole)))
    return counts


def _folds(table: TokenTable, positions: Integers) -> Iterator[Integers]:
    cuts = [len(positions) * fold // FOLDS for fold in range(FOLDS + 1)]
    for fold in range(1, FOLDS):
        while cuts[fold] and table.continues[positions[cuts[fold]]]:
            cuts[fold] -= 1
    return (positions[start:end] for start, end in pairwise(cuts))


def _sentences(text: CorpusFile | Sequence[Sentence]) -> Sequence[Sentence]:
    return text.sentences if isinstance(text, CorpusFile) else text
