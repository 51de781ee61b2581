"""All that the corpus says about whether a stretch of tokens is a mention of a given type, as named columns."""

from collections.abc import Iterator

import numpy as np

from spanmend.rank.arrays import Array, compiled, logit, ranges
from spanmend.rank.concordance import Concordance, Usage
from spanmend.rank.crf import PROBABILITY, to_surprise
from spanmend.rank.table import Labelling, Stretches, TokenTable
from spanmend.rank.tagger import VIEWS, decode
from spanmend.rank.words import Trait

Columns = dict[str, Array]
_READINGS = ("span", "type", "outside", "weakest", "begun earlier", "goes on", "breaks", "before", "after")


class Evidence:
    """The counts of a corpus, and the tagger's views of each token under review."""

    def __init__(self, table: TokenTable, views: Array, outside: Array | None = None) -> None:
        """`outside` is the opinion of the user's model or of an encoder, which is blended into the views."""
        self.table, self.outside = table, outside
        self.views = dict(zip(VIEWS, views, strict=True))
        if outside is not None:
            self.views.update((name, blend(self.views[name], outside, table.labels)) for name in VIEWS[1:])
        self.surprise = self.views["tagger"]
        reviewed = table.starts[table.starts <= len(self.surprise)]
        self.predicted = Labelling(decode(self.views["informed"], reviewed), table.size)
        self.concordance = Concordance(table)
        self._type_shares = (np.bincount(table.mentions.type, minlength=len(table.types) + 1) + 1) / (
            table.mentions.size + 1
        )
        self.is_capital = np.array([word[:1].isupper() for word in table.vocabulary])
        self._is_letters = np.array([any(map(str.isalpha, word[:3])) for word in table.vocabulary])
        self._letters = np.array([len(word) for word in table.vocabulary])
        capitals = np.bincount(table.sentence_of, self.is_capital[table.words], len(table.sentences))
        self._capital_share = capitals / (np.diff(table.starts) + 1)

    def read(self, stretches: Stretches, surprise: Array | None = None) -> Columns:
        """The tagger's probabilities for each stretch, by the names in `_READINGS`."""
        start, end, kind = stretches
        before, after = self.table.beside(start, -1), self.table.beside(end - 1, 1)
        readings = _read(self.surprise if surprise is None else surprise, PROBABILITY, start, end, kind, before, after)
        return dict(zip(_READINGS, readings, strict=True))

    def likeliest_types(self, start: Array, end: Array) -> Array:
        """For each stretch and each type, the share of its tokens that the tagger gives that type."""
        shares: Array = _type_shares(self.surprise, PROBABILITY, start, end)
        return shares

    def describe(self, stretches: Stretches) -> Columns:
        return {name: np.asarray(column, np.float32) for name, column in self._describe(stretches)}

    def _describe(self, stretches: Stretches) -> Iterator[tuple[str, Array]]:
        table, concordance = self.table, self.concordance
        start, end, kind = stretches
        for view, surprise in self.views.items():
            for name, probability in self.read(stretches, surprise).items():
                yield f"{view}: {name}", logit(probability, 1e-4)
                if view != "context" and name in ("span", "type", "outside", "begun earlier", "goes on"):
                    yield f"{view}'s probability: {name}", probability
        everywhere, nearby = concordance.of_phrases(stretches)
        yield from _shares("phrase in other documents", Usage(*np.maximum(np.subtract(everywhere, nearby), 0)))
        for scope, usage in (("corpus", everywhere), ("document", nearby)):
            for name, count in zip(usage._fields, usage, strict=True):
                yield f"phrase in {scope}: {name}", np.log1p(count)
            yield from _shares(f"phrase in {scope}", usage)
        for side, places in (("first", start), ("last", end - 1)):
            usage = concordance.of_words(Trait.FORM, places, kind)
            yield f"{side} word: uses", np.log1p(np.minimum(usage.total, 200))
            yield from _shares(f"{side} word", usage)
            yield from _shares(f"{side} word in document", concordance.of_words_nearby(places, kind))
            yield from _shares(f"{side} stem", concordance.of_words(Trait.STEM, places, kind))
            yield f"{side} shape: inside", _inside(concordance.of_words(Trait.SHAPE, places, kind))
            yield f"{side} word: small elsewhere", table.traits[table.words[places], Trait.CASING] // 4
            yield f"{side} word: letters", self._is_letters[table.words[places]]
        yield from _shares("last suffix", concordance.of_words(Trait.SUFFIX3, end - 1, kind))
        for side, places in (("before", table.beside(start, -1)), ("after", table.beside(end - 1, 1))):
            free = (places >= 0) & (table.labelling.type_at(places) < 0)
            yield f"{side}: nothing", places < 0
            yield f"{side}: mention", table.labelling.type_at(places) >= 0
            yield f"{side}: same type", table.labelling.type_at(places) == kind
            yield f"{side} word: inside", free * _inside(concordance.of_words(Trait.FORM, places, kind))
            yield f"{side} shape: inside", free * _inside(concordance.of_words(Trait.SHAPE, places, kind))
        owner, inside = ranges(start, end)
        words = table.words[inside]
        yield "tokens", np.log(end - start)
        yield "characters", np.log1p(np.bincount(owner, self._letters[words], len(start)))
        yield "signs", np.bincount(owner, ~self._is_letters[words], len(start)) > 0
        capitals = np.bincount(owner, self.is_capital[words], len(start))
        yield "mixed capitals", (capitals > 0) & (capitals < end - start)
        yield "type's share", np.log(self._type_shares[kind] * max(len(table.types), 1))
        yield "sentence: capitals", self._capital_share[table.sentence_of[start]]


def blend(first: Array, second: Array, labels: Array) -> Array:
    """A mixture of two opinions, weighted by how well each foresees the labels. Neither is ever silenced."""
    places = np.arange(len(first))
    given = [PROBABILITY[surprise[places, labels[places]]] for surprise in (first, second)]
    ours, theirs = (probability[np.minimum(*given) < 0.9] for probability in given)
    share = max(np.arange(0.3, 0.91, 0.1), key=lambda share: np.log((1 - share) * ours + share * theirs).sum())
    mixed: Array = to_surprise((1 - share) * PROBABILITY[:, None] + share * PROBABILITY)[first, second]
    return mixed


def _shares(name: str, usage: Usage) -> Iterator[tuple[str, Array]]:
    total = usage.total + 0.5
    yield f"{name}: share same", usage.same / total
    yield f"{name}: share other", usage.other / total
    yield f"{name}: share unlabelled", usage.unlabelled / total


def _inside(usage: Usage) -> Array:
    share: Array = (usage.same + usage.other) / (usage.total + 0.5)
    return share


@compiled
def _read(
    surprise: Array, probability: Array, start: Array, end: Array, kind: Array, before: Array, after: Array
) -> Array:
    """A span's probability is taken as that of its least likely label, which is an upper bound and a close one."""
    types = surprise.shape[1] // 2
    readings = np.zeros((9, len(start)), np.float32)
    for row in range(len(start)):
        span, typed, inside, weakest, begun, goes_on, breaks = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        begins, continues = 1 + kind[row], 1 + types + kind[row]
        for place in range(start[row], end[row]):
            opening, continuing = 0.0, 0.0
            for label in range(1, types + 1):
                opening += probability[surprise[place, label]]
                continuing += probability[surprise[place, label + types]]
            inside += opening + continuing
            weakest = max(weakest, probability[surprise[place, 0]])
            if place == start[row]:
                begun = continuing
            else:
                breaks = max(breaks, opening)
            if 0 <= kind[row] < types:
                typed += probability[surprise[place, begins]] + probability[surprise[place, continues]]
                span = min(span, probability[surprise[place, begins if place == start[row] else continues]])
            else:
                span = 0.0
        if after[row] >= 0:
            for label in range(types + 1, 2 * types + 1):
                goes_on += probability[surprise[after[row], label]]
            readings[8, row] = 1 - probability[surprise[after[row], 0]]
            if 0 <= kind[row] < types:
                span = max(span - probability[surprise[after[row], continues]], 0.02 * span)
        if before[row] >= 0:
            readings[7, row] = 1 - probability[surprise[before[row], 0]]
        readings[0, row], readings[1, row] = span, typed / (inside + 1e-9)
        readings[2, row], readings[3, row] = 1 - inside / (end[row] - start[row]), weakest
        readings[4, row], readings[5, row], readings[6, row] = begun, goes_on, breaks
    return readings


@compiled
def _type_shares(surprise: Array, probability: Array, start: Array, end: Array) -> Array:
    types = surprise.shape[1] // 2
    shares = np.zeros((len(start), types), np.float32)
    for row in range(len(start)):
        for place in range(start[row], end[row]):
            for kind in range(types):
                both = probability[surprise[place, 1 + kind]] + probability[surprise[place, 1 + types + kind]]
                shares[row, kind] += both / (end[row] - start[row])
    return shares
