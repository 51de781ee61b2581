"""HardEval (Bernier-Colborne and Langlais 2020): tokens whose word is new, or whose label is unusual for their word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spanmend.corpus.model import CorpusFile, Sentence
from spanmend.detect.flat import FlatText, Integers, Mask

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

    def subsets(self, labels: Integers, *, strict: bool) -> dict[str, Mask]:
        inside, outside, own_type, usual_type, _ = self
        labelled, seen = labels > 0, inside + outside > 0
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
    flat = FlatText([*sentences, *_sentences(train or ())])
    own = np.arange(flat.size) < flat.offsets[len(sentences)]
    counts = count_words(flat, evidence=own if train is None else ~own, folded=own & (train is None))
    return {name: members[own] for name, members in counts.subsets(flat.labels, strict=strict).items()}


def count_words(flat: FlatText, *, evidence: Mask, folded: Mask) -> WordCounts:
    """Compare each token with the `evidence` tokens; the `folded` among those are spared their own fold."""
    width = len(flat.types)
    labelled = flat.labels > 0
    # One cell for each word outside mentions, then one for each (word, type) that occurs: a full table could be huge.
    pairs, typed_cells = np.unique(flat.words[labelled] * width + flat.labels[labelled], return_inverse=True)
    pair_words, pair_labels = np.divmod(pairs, width)
    words = len(flat.vocabulary)
    cells = flat.words.copy()
    cells[labelled] = words + typed_cells
    whole = np.bincount(cells[evidence], minlength=words + len(pairs))
    counts = WordCounts(*np.zeros((len(WordCounts._fields), flat.size), np.int32))

    def fill(positions: Integers, table: Integers) -> None:
        typed, asked = table[words:], flat.words[positions]
        best = np.zeros(words, np.int64)
        np.maximum.at(best, pair_words, typed * width + pair_labels)
        counts.inside[positions] = np.bincount(pair_words, typed, words)[asked]
        counts.outside[positions] = table[asked]
        counts.own_type[positions] = table[cells[positions]]
        counts.usual_type[positions] = (best // width)[asked]
        counts.usual_label[positions] = (best % width)[asked]

    fill(np.flatnonzero(~folded), whole)
    for fold in _folds(flat, np.flatnonzero(folded)):
        fill(fold, whole - np.bincount(cells[fold], minlength=len(whole)))
    return counts


def _folds(flat: FlatText, positions: Integers) -> Iterator[Integers]:
    cuts = [len(positions) * fold // FOLDS for fold in range(FOLDS + 1)]
    for fold in range(1, FOLDS):
        while cuts[fold] and flat.continues[positions[cuts[fold]]]:
            cuts[fold] -= 1
    return (positions[start:end] for start, end in pairwise(cuts))


def _sentences(text: CorpusFile | Sequence[Sentence]) -> Sequence[Sentence]:
    return text.sentences if isinstance(text, CorpusFile) else text
