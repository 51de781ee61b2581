"""The paper's <mention, type> lists, for people to read out of context."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.table.tokens import TokenTable
from spanmend.corpus.text.display import location, phrase
from spanmend.detect.detectors.misaligned import find_misaligned, shifted_sentences
from spanmend.detect.detectors.odd_pairs import find_odd_pairs
from spanmend.detect.detectors.surprises import SurprisingTokens
from spanmend.detect.kinds import VALUES, kind_of, spelled_types
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.detect.selection import ODD_PAIRS, SURPRISES
from spanmend.frames import data_frame

if TYPE_CHECKING:
    import pandas as pd

_Pair = tuple[tuple[str, ...], str]
_FEWEST_USES, _MOST_FREQUENT_PAIRS = 5, 900


class MentionPair(NamedTuple):
    """A string with a type, and why it is worth a look."""

    tokens: tuple[str, ...]
    type: str
    marked: tuple[int, ...]
    """The positions of its surprising tokens."""
    reason: str
    occurrences: list[tuple[int, Span]]
    """Each place, as the number of its sentence and its span."""
    is_frequent: bool = False
    """It is listed for being common, and not for being suspicious."""

    @property
    def key(self) -> _Pair:
        return self.tokens, self.type


def frequent_pairs(corpus: Corpus) -> list[MentionPair]:
    """The commonest pairs of types that are no numbers, where a mistake that the corpus makes every time shows."""
    common = takewhile(lambda entry: entry[1] >= _FEWEST_USES, corpus.mention_counts.most_common())
    names = islice((pair for pair, _ in common if kind_of(pair[1]) not in VALUES), _MOST_FREQUENT_PAIRS)
    occurrences: dict[_Pair, list[tuple[int, Span]]] = {pair: [] for pair in names}
    for number, sentence in enumerate(corpus.sentences):
        for span in sentence.spans:
            if (places := occurrences.get((sentence.words(span), span.type))) is not None:
                places.append((number, span))

    def reason(pair: _Pair) -> str:
        listed = ", ".join(f"{kind} {count:,}×" for kind, count in other_types(corpus, *pair).most_common(3))
        return listed and f"Also {listed}"

    return [MentionPair(*pair, (), reason(pair), places, is_frequent=True) for pair, places in occurrences.items()]


def other_types(corpus: Corpus, words: tuple[str, ...], own: str) -> Counter[str]:
    """How often these words are a mention of each type but this one."""
    return +Counter({kind: corpus.mention_counts[words, kind] for kind in corpus.type_counts if kind != own})


def surprising_pairs(corpus: Corpus, options: DetectOptions = DetectOptions()) -> list[MentionPair]:
    """The pairs that are odd, or hold an unseen-I, diff-I or diff-etype token, the most suspicious first.

    Mentions in a slipped section are left out: one shift mends them all.
    """
    table = TokenTable.of(corpus)
    suspicions: dict[_Pair, tuple[float, str]] = {}
    marks: dict[_Pair, set[int]] = defaultdict(set)

    def suspect(pair: _Pair, suspicion: float, reason: str) -> None:
        suspicions[pair] = max(suspicions.get(pair, (0.0, "")), (suspicion, reason))

    places = [(number, span) for number, sentence in enumerate(table.sentences) for span in sentence.spans]
    pairs = [(corpus.sentences[number].words(span), span.type) for number, span in places]
    surprises = SurprisingTokens(corpus, table, strict=options.strict)
    for subset in SURPRISES:
        positions = surprises.positions[subset]
        mentions = table.labelling.owner[positions]
        columns = (mentions, positions - table.mentions.start[mentions], surprises.suspicions(subset, positions))
        rows = zip(*(column.tolist() for column in columns), surprises.reasons(subset, positions), strict=True)
        for mention, token, suspicion, reason in rows:
            marks[pairs[mention]].add(token)
            suspect(pairs[mention], suspicion, reason)
    for finding in find_odd_pairs(table, len(corpus.sentences), RuleSet.for_corpus(corpus, options), ODD_PAIRS):
        for span in finding.fix.removed if finding.fix else ():
            words = corpus.sentences[finding.sentence].words(span)
            if (span.start, span.end) == (finding.start, finding.end):  # otherwise it takes the context to see it
                suspect((words, span.type), finding.confidence, finding.reason)

    shifted = shifted_sentences(find_misaligned(corpus, table))
    occurrences: dict[_Pair, list[tuple[int, Span]]] = defaultdict(list)
    for pair, place in zip(pairs, places, strict=True):
        if pair in suspicions and place[0] not in shifted:
            occurrences[pair].append(place)
    return [
        MentionPair(*pair, tuple(sorted(marks[pair] or range(len(pair[0])))), suspicions[pair][1], occurrences[pair])
        for pair in sorted(occurrences, key=lambda pair: -suspicions[pair][0])
    ]


def mention_table(
    corpus: Corpus,
    options: DetectOptions = DetectOptions(),
    *,
    types: Collection[str] = (),
    containing: str = "",
    surprising: bool = False,
) -> pd.DataFrame:
    """A row for each <mention, type> pair, the most frequent first; or only the `surprising`, by suspicion."""
    counts: Counter[_Pair] = Counter()
    first: dict[_Pair, str] = {}
    for file in corpus.files:
        for sentence in file.sentences:
            for span in sentence.spans:
                pair = sentence.words(span), span.type
                counts[pair] += 1
                if pair not in first:
                    first[pair] = location(file.name, sentence.line, sentence.record, short=True)
    types_of: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    for (words, type_name), count in counts.most_common():
        types_of[words].append((type_name, count))
    reasons = (
        {(pair.tokens, pair.type): pair.reason for pair in surprising_pairs(corpus, options)} if surprising else {}
    )
    wanted = set(spelled_types(types, corpus.type_counts))
    rows = []
    for pair in reasons if surprising else dict(counts.most_common()):
        words, type_name = pair
        if (not wanted or type_name in wanted) and containing.casefold() in (text := phrase(words)).casefold():
            others = ", ".join(f"{other} {count}" for other, count in types_of[words] if other != type_name)
            rows.append((text, type_name, counts[pair], others, first[pair], reasons.get(pair)))
    table = data_frame(rows, ["mention", "type", "count", "other_types", "first", "reason"])
    return table if surprising else table.drop(columns="reason")
