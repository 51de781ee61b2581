"""One mention that was labelled in pieces: [about] [30%], or [Frankfurt a] . [Main].

Two neighbours of one type are often two names, as in [Madrid] [Barcelona]. They count as pieces only on the corpus's
own evidence: the words at their joint stand inside one mention elsewhere, or one of them hardly ever stands at the edge
of a whole mention.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.text.display import phrase
from spanmend.detect.finding import Finding
from spanmend.detect.rules import RuleSet
from spanmend.detect.selection import FRAGMENTS
from spanmend.detect.words import Words

_WIDEST_GAP = 1
_LEAST_ACROSS_A_WORD, _LEAST_ACROSS_PUNCTUATION, _LEAST_BY_ONE_WORD = 0.5, 0.25, 0.65
_BENEFIT_OF_THE_DOUBT = 1.5
"""As if a word had been seen at the edge of a whole mention this many more times."""
_WELL_ATTESTED = 3
_BEST_CONFIDENCE, _BEST_BESIDE_A_MENTION, _BEST_IF_UNATTESTED = 0.9, 0.7, 0.5
_NUMBER = "0"

type _Key = tuple[str, ...]
"""A type, and after it one word or the words of a joint."""


class _Joint(NamedTuple):
    sentence: int
    left: Span
    right: Span
    words: Words
    """From the last word of the left mention to the first of the right one."""


class _Evidence(NamedTuple):
    confidence: float
    reason: str


class _Edge:
    """How each word is used on one side: whether a mention stops at it, or runs on."""

    def __init__(self) -> None:
        self.stops: Counter[_Key] = Counter()
        self.runs_on: Counter[_Key] = Counter()
        self.across_joints: dict[_Key, set[str]] = defaultdict(set)

    def chance(self, key: _Key) -> float:
        """That a mention which seems to stop at this word runs on."""
        further = self.runs_on[key] + len(self.across_joints[key]) - 1
        return further / (further + self.stops[key] + _BENEFIT_OF_THE_DOUBT)


class _Usage:
    """How the words at the joints are labelled in all sentences."""

    def __init__(self, sentences: Sequence[Sentence], joints: Sequence[_Joint]) -> None:
        self._split = Counter((joint.left.type, *joint.words) for joint in joints)
        self._joined: Counter[_Key] = Counter()
        self._ends, self._starts = _Edge(), _Edge()
        for sentence in sentences:
            for start, end, kind in sentence.spans:
                words = tuple(map(_plain, sentence.tokens[start:end]))
                self._starts.stops[kind, words[0]] += 1
                self._ends.stops[kind, words[-1]] += 1
                for place, (word, following) in enumerate(pairwise(words)):
                    self._ends.runs_on[kind, word] += 1
                    self._starts.runs_on[kind, following] += 1
                    self._joined.update({(kind, *words[place : place + 2 + gap]) for gap in range(_WIDEST_GAP + 1)})
        self._joined_in_any_type: Counter[Words] = Counter()
        for key, count in self._joined.items():
            self._joined_in_any_type[key[1:]] += count
        for number, left, right, words in joints:
            if left.end == right.start:
                tokens = sentences[number].tokens
                for edge, word, other in ((self._ends, words[0], right.start), (self._starts, words[1], left.end - 1)):
                    edge.stops[left.type, word] -= 1
                    edge.across_joints[left.type, word].add(tokens[other])

    def weigh(self, joint: _Joint, tokens: Words) -> _Evidence | None:
        kind, (last, *gap, first) = joint.left.type, joint.words
        if last == first == _NUMBER and not gap:  # as in a table
            return None
        joined, split = self._joined[kind, *joint.words], self._split[kind, *joint.words]
        quoted = phrase(tokens[joint.left.end - 1 : joint.right.start + 1])
        like = "Words like " if _NUMBER in joint.words else ""
        places = "one other place" if joined == 1 else f"{joined:,} other places"
        reason = f"{like}“{quoted}” {'are' if like else 'is'} inside one {kind} in {places}"
        if gap:
            chance = joined / (joined + split + 1)
            is_enough = chance >= (_LEAST_ACROSS_A_WORD if gap[0].isalnum() else _LEAST_ACROSS_PUNCTUATION)
            return _Evidence(_BEST_IF_UNATTESTED * chance, reason) if is_enough else None
        ways = [_Evidence(joined / (joined + 1), reason)] if joined else []
        for edge, word, token, verb in (
            (self._ends, last, joint.left.end - 1, "end"),
            (self._starts, first, joint.right.start, "begin"),
        ):
            if (chance := edge.chance((kind, word))) >= _LEAST_BY_ONE_WORD:
                ways.append(_Evidence(chance, f"A whole {kind} seldom {verb}s with “{tokens[token]}”"))
        if not ways:
            return None
        chance, reason = max(ways)
        is_attested = self._joined_in_any_type[last, first] >= _WELL_ATTESTED
        return _Evidence(chance * (_BEST_CONFIDENCE if is_attested else _BEST_IF_UNATTESTED), reason)


def find_fragments(sentences: Sequence[Sentence], reviewed: int, rules: RuleSet) -> Iterator[Finding]:
    """A finding for each run of pieces in the first `reviewed` sentences. The others only give evidence."""
    joints = [
        _Joint(number, left, right, tuple(map(_plain, sentence.tokens[left.end - 1 : right.start + 1])))
        for number, sentence in enumerate(sentences)
        for left, right in pairwise(sentence.spans)
        if left.type == right.type and right.start - left.end <= _WIDEST_GAP
    ]
    usage = _Usage(sentences, joints)
    runs: list[list[tuple[_Joint, _Evidence]]] = []
    for number, in_sentence in groupby(joints, lambda joint: joint.sentence):
        previous = None
        for joint in in_sentence if number < reviewed else ():
            if evidence := usage.weigh(joint, sentences[number].tokens):
                if joint.left != previous:
                    runs.append([])
                runs[-1].append((joint, evidence))
                previous = joint.right
    for run in runs:
        yield from _merged(sentences, run, rules)


def _merged(sentences: Sequence[Sentence], run: list[tuple[_Joint, _Evidence]], rules: RuleSet) -> Iterator[Finding]:
    number, first = run[0][0].sentence, run[0][0].left
    pieces = (first, *(joint.right for joint, _ in run))
    whole = first._replace(end=pieces[-1].end)
    if fix := rules.mended(sentences[number], Edit(pieces, (whole,))):
        confidence, reason = min(evidence for _, evidence in run)
        if any(whole.start == other.end or whole.end == other.start for other in sentences[number].spans):
            confidence = min(confidence, _BEST_BESIDE_A_MENTION)  # that neighbour may be a piece too
        title = f"Join the pieces of one {whole.type}"
        yield Finding(number, whole.start, whole.end, FRAGMENTS, reason, fix, round(confidence, 3), "wrong", title)


@lru_cache(maxsize=100_000)
def _plain(token: str) -> str:
    return _NUMBER if any(map(str.isdigit, token)) else token.lower()
