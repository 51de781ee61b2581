"""What a corpus does at the edges of each type: whether a word such as “the” or “Inc” goes inside or outside.

It knows no language. A word is a matter of convention if it stands at one edge of several different names of a type,
and the corpus shows that there is a choice: the word stands on both sides of that edge, or inside names that also occur
without it, or outside but seldom anywhere else, as a title does.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Literal, NamedTuple

from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.text.display import phrase, printable
from spanmend.detect.words import Words

type Side = Literal["start", "end"]
type _Place = tuple[int, Span]
type _Key = tuple[str, str]
"""A type and a word."""

_FEWEST_PLACES, _FEWEST_NAMES = 5, 3
_LEAST_SHARE_DETACHABLE = 0.25
_LEAST_SHARE_AT_THE_EDGE = 0.1
_WEIGHT_OF_AN_EXCEPTION = 5
_CLEAR_MAJORITY = 2 / 3
_FEWEST_FOR_AN_OWN_NAME = 3


class Convention(NamedTuple):
    type: str
    side: Side
    word: str
    inside: int
    outside: int
    """How often it stands just beyond that edge, in no mention."""
    uses: int
    """How often it stands anywhere."""
    exceptions: list[_Place]
    """The mentions that go against the majority, each with the number of its sentence."""
    own_names: list[str]
    """Where the word is mostly outside: the mentions that always have it, and often, such as The Hague."""
    case_counts: bool
    """Written in another case, the word mostly stands on the other side: “New” and “new”."""

    @property
    def majority(self) -> Literal["inside", "outside"] | None:
        """None unless two thirds of the places agree."""
        if max(self.inside, self.outside) < _CLEAR_MAJORITY * (self.inside + self.outside):
            return None
        return "inside" if self.inside > self.outside else "outside"


def conventions(corpus: Corpus) -> list[Convention]:
    """By type, the commonest first, and by side. There, the words that tell most come first."""
    uses = Counter(chain.from_iterable(sentence.tokens for sentence in corpus.sentences))
    found = [one for side in ("start", "end") for one in _Edge(corpus, side, uses).conventions()]
    return sorted(found, key=lambda one: (-corpus.type_counts[one.type], one.type, one.side == "end", -_weight(one)))


def foremost(found: Iterable[Convention], most: int) -> list[Convention]:
    """At most so many for each type and side."""
    edges = groupby(found, lambda one: (one.type, one.side))
    return [one for _, alike in edges for one in islice(alike, most)]


def _weight(one: Convention) -> float:
    """Any common word often stands beside a mention, so that counts only as far as the word belongs there."""
    return one.inside + one.outside**2 / one.uses + _WEIGHT_OF_AN_EXCEPTION * len(one.exceptions)


class _Edge:
    """The words on both sides of one edge of all mentions."""

    def __init__(self, corpus: Corpus, side: Side, uses: Counter[str]) -> None:
        self._corpus, self._side, self._uses = corpus, side, uses
        openings = Counter(sentence.tokens[0] for sentence in corpus.sentences if sentence.tokens)
        self._capital_by_place = {word for word, n in openings.items() if 2 * n > uses[word] and word.lower() in uses}
        """Words such as “The”, whose capital mostly comes from opening a sentence."""
        self._inside: dict[_Key, list[_Place]] = defaultdict(list)
        self._outside: dict[_Key, list[_Place]] = defaultdict(list)
        for number, sentence in enumerate(corpus.sentences):
            if sentence.spans:
                self._count(number, sentence.tokens, sentence.spans)

    def _count(self, number: int, tokens: Words, spans: tuple[Span, ...]) -> None:
        if tokens[0] in self._capital_by_place:
            tokens = (tokens[0].lower(), *tokens[1:])
        at_start = self._side == "start"
        taken = {-1, *(span.end - 1 for span in spans)} if at_start else {len(tokens), *(span.start for span in spans)}
        for span in spans:
            start, end, kind = span
            inner, outer = (start, start - 1) if at_start else (end - 1, end)
            if end - start > 1:
                self._inside[kind, tokens[inner]].append((number, span))
            if outer not in taken:
                self._outside[kind, tokens[outer]].append((number, span))

    def conventions(self) -> Iterator[Convention]:
        disputed = {word for kind, word in self._inside if min(self._counts(kind, word)) >= _FEWEST_PLACES}
        for kind, word in self._inside | self._outside:
            inside, outside = self._counts(kind, word)
            if inside + outside < _FEWEST_PLACES or any(map(str.isdigit, word)) or not word.strip():
                continue
            belongs_there = outside >= _LEAST_SHARE_AT_THE_EDGE * self._uses[word] or word in disputed
            if (inside or (belongs_there and any(map(str.isalpha, word)))) and (one := self._convention(kind, word)):
                yield one

    def _counts(self, kind: str, word: str) -> tuple[int, int]:
        return len(self._inside.get((kind, word), ())), len(self._outside.get((kind, word), ()))

    def _convention(self, kind: str, word: str) -> Convention | None:
        corpus, inside, outside = self._corpus, self._inside.get((kind, word), []), self._outside.get((kind, word), [])
        with_it, beside_it = (Counter(corpus.sentences[n].words(span) for n, span in one) for one in (inside, outside))
        names = set(map(self._without_word, with_it))
        detachable = {name for name in names if (name, kind) in corpus.mention_counts}
        if len(names | beside_it.keys()) < _FEWEST_NAMES:
            return None
        if not outside and len(detachable) < max(_FEWEST_NAMES, _LEAST_SHARE_DETACHABLE * len(names)):
            return None
        goes_inside = len(inside) > len(outside)
        frequent = (words for words, times in with_it.items() if times >= _FEWEST_FOR_AN_OWN_NAME and not goes_inside)
        variants = (self._counts(kind, other) for other in {word.lower(), word.capitalize(), word.upper()} - {word})
        return Convention(
            *(kind, self._side, word, len(inside), len(outside)),
            uses=max(self._uses[word], len(inside) + len(outside)),
            exceptions=outside if goes_inside else inside,
            own_names=[phrase(words) for words in frequent if self._without_word(words) not in detachable],
            case_counts=any(beyond > within if goes_inside else within > beyond for within, beyond in variants),
        )

    def _without_word(self, words: Words) -> Words:
        return words[1:] if self._side == "start" else words[:-1]


def rules_file(found: Iterable[Convention]) -> str:
    """TOML for `--rules-file`: a rule for each convention that has a clear majority."""
    lines = ["# What the corpus mostly does at the edges of its mentions. Delete the rules that you do not want."]
    written = set()
    for one in found:
        key = one.type, one.side, one.word if one.case_counts else one.word.casefold(), one.case_counts
        if one.majority and key not in written:  # a rule for “the” covers “The”
            written.add(key)
            lines += _rule(one)
    return "\n".join(lines) + "\n"


def _rule(one: Convention) -> Iterator[str]:
    yield f"\n[[rule]]  # inside {one.inside:,} times, outside {one.outside:,}"
    yield f"name = {_toml(f'{one.word} at the {one.side} of {one.type}')}"
    yield f'action = "{"extend" if one.majority == "inside" else "trim"}"'
    yield f'side = "{one.side}"'
    yield f"types = {_toml([one.type])}"
    yield f"regex = {_toml(re.escape(one.word))}" if one.case_counts else f"words = {_toml([one.word])}"
    if one.own_names:
        yield f"except = {_toml(one.own_names)}"


def _toml(value: str | list[str]) -> str:
    """JSON's strings are TOML's too, but for one control character."""
    plain = printable(value) if isinstance(value, str) else list(map(printable, value))
    return json.dumps(plain, ensure_ascii=False).replace("\x7f", r"\u007f")
