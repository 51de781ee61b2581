"""What a rule sees, and what it answers."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from spanmend.corpus.model import Span, Spans
from spanmend.detect.finding import ErrorGroup
from spanmend.detect.kinds import kind_of
from spanmend.detect.words import Words

_NEAR = 2


class Habits(NamedTuple):
    """What is known of the corpus that a sentence comes from."""

    mentions: Mapping[Words, Counter[str]]
    """How often each string is a mention of each type."""
    types: Mapping[str, str]
    """The type to write for each kind that a fix may use."""
    cautious: bool
    word_counts: Mapping[str, int]


class Proposal(NamedTuple):
    """The spans that should stand in a mention's place."""

    spans: Spans
    pattern: str
    reason: str
    confidence: float
    error_group: ErrorGroup = "guideline"
    absorbs: bool = False
    """Whether they replace the following mention too."""


class Mention:
    """One mention in its sentence, with the room that it has to grow."""

    __slots__ = ("floor", "following", "habits", "kind", "lowered", "span", "tokens", "words")

    def __init__(self, tokens: Words, span: Span, floor: int, following: Span | None, habits: Habits) -> None:
        self.tokens, self.span, self.floor, self.following, self.habits = tokens, span, floor, following, habits
        self.words = tokens[span.start : span.end]
        self.lowered = tuple(map(str.lower, self.words))
        self.kind = kind_of(span.type)

    def before(self, count: int = 1) -> Words:
        """Up to `count` unlabelled tokens just before the mention."""
        return self.tokens[max(self.floor, self.span.start - count) : self.span.start]

    def after(self, count: int = 1) -> Words:
        """Up to `count` unlabelled tokens just after the mention."""
        ceiling = self.following.start if self.following else len(self.tokens)
        return self.tokens[self.span.end : min(ceiling, self.span.end + count)]

    def neighbour(self, *kinds: str) -> tuple[Words, Span] | None:
        """The tokens up to the following mention, in lower case, and that mention, if it is near and of such a kind."""
        following = self.following
        if following is None or following.start - self.span.end > _NEAR or kind_of(following.type) not in kinds:
            return None
        return tuple(map(str.lower, self.after(_NEAR))), following

    def trimmed(self, left: int = 0, right: int = 0) -> Spans:
        return (Span(self.span.start + left, self.span.end - right, self.span.type),)

    def extended(self, left: int = 0, right: int = 0) -> Spans:
        return self.trimmed(-left, -right)

    def retyped(self, kind: str) -> Spans:
        return (self.part(0, len(self.words), kind),)

    def part(self, start: int, end: int, kind: str) -> Span:
        """A span of some kind, with its bounds counted from the mention's first token."""
        return Span(self.span.start + start, self.span.start + end, self.habits.types[kind])

    def usual_kind(self, words: Words) -> str | None:
        """The kind that the corpus most often gives these words, if they are ever a mention."""
        types = self.habits.mentions.get(words)
        return kind_of(max(types, key=types.__getitem__)) if types else None

    def can_use(self, kind: str) -> bool:
        return kind in self.habits.types

    def seen(self, words: Words) -> int:
        """How often the corpus has these words as a mention of this one's type."""
        types = self.habits.mentions.get(words)
        return types[self.span.type] if types else 0

    def corpus_prefers(self, words: Words) -> bool:
        """Whether the corpus has these words, with this type, at least as often as the mention's own."""
        return self.seen(words) >= max(1, self.seen(self.words))


Proposer = Callable[[Mention], Proposal | None]


@dataclass(frozen=True)
class Rule:
    """A named check of single mentions."""

    name: str
    propose: Proposer
    only: Collection[str] | None = None
    """The kinds that it looks at; None for all but those in `skip`."""
    skip: Collection[str] = ()

    def covers(self, type_name: str) -> bool:
        kind = kind_of(type_name)
        return kind not in self.skip and (self.only is None or kind in self.only)


def rule(name: str, *, only: Collection[str] | None = None, skip: Collection[str] = ()) -> Callable[[Proposer], Rule]:
    """Make a function into a rule for some kinds of mention."""
    return lambda propose: Rule(name, propose, only, skip)
