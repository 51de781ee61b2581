"""How the same phrase, word, stem or shape is labelled elsewhere, in its document and in the corpus."""

from typing import NamedTuple

import numpy as np

from spanmend.corpus.table.arrays import Floats, Integers, Keys, Positions, Probabilities, Tally, TypeNumbers, find, mix
from spanmend.corpus.table.stretches import NO_TYPE, PARTIAL, Stretches
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.table.words import Trait
from spanmend.rank.settings import SITES

_SMOOTHING = 0.5


class Usage(NamedTuple):
    """Counts of other places: with the type in question, with another, unlabelled, and labelled only in part."""

    same: Floats
    other: Floats
    unlabelled: Floats
    partial: Floats

    @property
    def total(self) -> Floats:
        return self.same + self.other + self.unlabelled + self.partial

    @property
    def share_inside(self) -> Probabilities:
        return self.share(self.same + self.other)

    def share(self, count: Floats) -> Probabilities:
        """Of all other places. Few of them count for less than many."""
        return count / (self.total + _SMOOTHING)


class _Counts:
    """How often each item, numbered from 0, is in each state. Item -1 is in none."""

    def __init__(self, items: Integers, states: TypeNumbers, item_count: int, type_count: int) -> None:
        width = type_count + 3  # a type that the corpus lacks, then PARTIAL and NO_TYPE as indices from the end
        cells = np.bincount(items * width + states % width, minlength=(item_count + 1) * width)
        self.cells = cells.astype(np.float32).reshape(-1, width)
        self.labelled = self.cells[:, :PARTIAL].sum(axis=1)

    def usage(self, items: Integers, types: TypeNumbers, own: TypeNumbers) -> Usage:
        """Leaves out one place in state `own`: the place that asks."""
        same = np.where(types < 0, 0, self.cells[items, types])
        is_same = (own == types) & (own >= 0)
        counts = (
            same - is_same,
            self.labelled[items] - same - ((own >= 0) & ~is_same),
            self.cells[items, NO_TYPE] - (own == NO_TYPE),
            self.cells[items, PARTIAL] - (own == PARTIAL),
        )
        return Usage(*(np.maximum(count, 0) for count in counts))


class _DocumentCounts:
    """The same for each document, in the little room that sparse counts need."""

    def __init__(self, keys: Keys, states: TypeNumbers) -> None:
        self._by_state = Tally(mix(keys[states >= 0], states[states >= 0]))
        self._keys, items = np.unique(keys, return_inverse=True)
        self._coarse = _Counts(items, np.minimum(states, 0), len(self._keys), 0)

    def usage(self, keys: Keys, types: TypeNumbers, own: TypeNumbers) -> Usage:
        coarse = self._coarse.usage(find(self._keys, keys), np.zeros_like(types), np.minimum(own, 0))
        same = np.zeros_like(coarse.same)
        asked = np.flatnonzero(coarse.same)
        same[asked] = np.maximum(self._by_state[mix(keys[asked], types[asked])] - (own == types)[asked], 0)
        return Usage(same, coarse.same - same, coarse.unlabelled, coarse.partial)


class Concordance:
    """The counts of a corpus. Repeated sentences count once, except within a document."""

    def __init__(self, table: TokenTable) -> None:
        self.table, labelling, type_count = table, table.labelling, len(table.types)
        start, end, keys = table.phrases.occurrences(table.mentions.start, table.mentions.end)
        self.phrase_keys, phrase = np.unique(keys, return_inverse=True)
        state, counted = labelling.state(start, end), ~table.is_repeat[table.sentence_of[start]]
        self._phrases = _Counts(phrase[counted], state[counted], len(self.phrase_keys), type_count)
        self._local_phrases = _DocumentCounts(mix(keys, table.document_at(start)), state)
        self.occurrences = Stretches(start, end, state)
        """Every place where the phrase of some mention stands, with its state there."""

        types, counted = table.token_types, ~table.is_repeat[table.sentence_of]
        self._classes: dict[Trait, Integers] = {}
        self._words: dict[Trait, _Counts] = {}
        for trait in (Trait.FORM, Trait.STEM, Trait.SHAPE, Trait.SUFFIX3):
            distinct, classes = np.unique(table.traits[:, trait], return_inverse=True)
            self._classes[trait] = classes
            self._words[trait] = _Counts(classes[table.words[counted]], types[counted], len(distinct), type_count)
        forms = self._words[Trait.FORM]
        namelike = forms.labelled > SITES.namelike_share * forms.cells[:, NO_TYPE]
        places = np.flatnonzero(namelike[self._classes[Trait.FORM]][table.words])
        self._local_words = _DocumentCounts(self._local_keys(places), types[places])

    def of_phrases(self, stretches: Stretches) -> tuple[Usage, Usage]:
        """In the whole corpus, and in the stretch's own document."""
        start, end, kind = stretches
        keys, own = self.table.phrases.keys(start, end), self.table.labelling.state(start, end)
        local = self._local_phrases.usage(mix(keys, self.table.document_at(start)), kind, own)
        return self._phrases.usage(find(self.phrase_keys, keys), kind, own), local

    def usual_type(self, start: Positions, end: Positions) -> TypeNumbers:
        """The type that each phrase has most often elsewhere, or NO_TYPE if it is a mention nowhere else."""
        counts = self._phrases.cells[find(self.phrase_keys, self.table.phrases.keys(start, end)), :PARTIAL]
        own = self.table.labelling.state(start, end)
        counts[own >= 0, own[own >= 0]] -= 1
        return np.where(counts.max(axis=1) > 0, counts.argmax(axis=1), NO_TYPE)

    def of_words(self, trait: Trait, places: Positions, types: TypeNumbers) -> Usage:
        items = np.where(places < 0, -1, self._classes[trait][self.table.words[places]])
        return self._words[trait].usage(items, types, self.table.labelling.type_at(places))

    def of_words_nearby(self, places: Positions, types: TypeNumbers) -> Usage:
        return self._local_words.usage(self._local_keys(places), types, self.table.labelling.type_at(places))

    def _local_keys(self, places: Positions) -> Keys:
        return mix(self._classes[Trait.FORM][self.table.words[places]], self.table.document_at(places))
