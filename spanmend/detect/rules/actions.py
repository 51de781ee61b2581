"""What each of the user's own rules does. `user` reads them from their file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal
from spanmend.detect.search.wording import Wording
from spanmend.detect.words import Words

_CONFIDENCE = 0.8
_LONGEST_REGEX_MATCH = 6


@dataclass(frozen=True)
class OwnRule:
    name: str
    action: str
    types: frozenset[str]
    """In small letters. With none, it looks at all types."""
    side: str
    to: str
    words: tuple[str, ...]
    regex: re.Pattern[str] | None
    exceptions: frozenset[str]
    reason: str

    def propose(self, mention: Mention) -> Proposal | None:
        if self.action == "add" or not self._covers(mention.span) or self._is_exception(mention.words):
            return None
        if self.action in ("trim", "extend"):
            return self._move_boundary(mention)
        return self._merge(mention) if self.action == "merge" else self._retype_or_delete(mention)

    def additions(self, sentence: Sentence) -> Iterator[Proposal]:
        """For an `add` rule: each place where its words stand, whatever their labels."""
        for start, end in self._wording.places(sentence):
            words = sentence.tokens[start:end]
            if not self._is_exception(words):
                yield self._change((Span(start, end, self.to),), f"“{phrase(words)}” is {self.to}")

    def _retype_or_delete(self, mention: Mention) -> Proposal | None:
        if mention.span.type == self.to or ((self.words or self.regex) and not self._matches(mention.words)):
            return None
        spans = (mention.span._replace(type=self.to),) if self.to else ()
        return self._change(spans, f"“{phrase(mention.words)}” is {self.to or 'not a mention'}")

    def _move_boundary(self, mention: Mention) -> Proposal | None:
        trims, inner, reach = self.action == "trim", mention.words, self._reach
        before, after = (inner[:-1], inner[1:]) if trims else (mention.before(reach), mention.after(reach))
        for count in range(min(reach, max(len(before), len(after))), 0, -1):
            ends = (before[:count], after[-count:]) if trims else (before[-count:], after[:count])
            for words, side, left in zip(ends, ("start", "end"), (count, 0), strict=True):
                if self.side in (side, "both") and len(words) == count and self._matches(words):
                    spans = (mention.trimmed if trims else mention.extended)(left, count - left)
                    return self._change(spans, f"“{phrase(words)}” is {'not ' if trims else ''}part of the mention")
        return None

    def _merge(self, mention: Mention) -> Proposal | None:
        first, second = mention.span, mention.following
        if second is None or not self._covers(second) or not (self.to or second.type == first.type):
            return None
        between, whole = mention.tokens[first.end : second.start], mention.tokens[first.start : second.end]
        is_joined = 0 < len(between) <= self._reach and self._matches(between) if self._reach else not between
        if not is_joined or self._is_exception(whole):
            return None
        merged = Span(first.start, second.end, self.to or first.type)
        return self._change((merged,), f"“{phrase(whole)}” is one mention")._replace(absorbs=True)

    def _change(self, spans: tuple[Span, ...], reason: str) -> Proposal:
        return Proposal(spans, self.reason or f"Apply the rule “{self.name}”", self.reason or reason, _CONFIDENCE)

    def _covers(self, span: Span) -> bool:
        return not self.types or span.type.casefold() in self.types

    def _is_exception(self, words: Words) -> bool:
        return bool(self.exceptions) and comparable(words) in self.exceptions

    def _matches(self, words: Words) -> bool:
        return comparable(words) in self._keys or bool(self.regex and self.regex.fullmatch(phrase(words)))

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(comparable((word,)) for word in self.words)

    @cached_property
    def _reach(self) -> int:
        """The most tokens that its words can cover."""
        return max([*map(len, self._keys), _LONGEST_REGEX_MATCH if self.regex else 0])

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.words, self.regex)


def comparable(words: Words) -> str:
    """Words as they are compared: whatever their case, their accents' encoding and the way that they are tokenised."""
    return normalize("NFC", "".join("".join(words).split())).casefold().replace("’", "'")
