"""The rules chosen for a corpus, and how their fixes compose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Self

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.detect.finding import Finding
from spanmend.detect.kinds import ONTONOTES, kind_of
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import FEW_MENTIONS, Profile, choose_profile, profile_for_types
from spanmend.detect.rules.catalogue import RULES
from spanmend.detect.rules.rule import Change, Habits, Mention, Rule
from spanmend.detect.rules.user import read_rules
from spanmend.detect.selection import select
from spanmend.detect.words import Words

_MOST_STEPS = 12


class RuleSet:
    """Rules that check one sentence at a time."""

    def __init__(self, rules: Sequence[Rule], habits: Habits, detectors: Set[str]) -> None:
        self.rules, self._habits = rules, habits
        self.detectors = detectors
        """The names of all that the options chose: these rules, and the detectors that need a whole corpus."""
        self._by_type: dict[str, list[Rule]] = {}

    @classmethod
    def for_corpus(
        cls, corpus: Corpus, options: DetectOptions = DetectOptions(), reference: Corpus | None = None
    ) -> Self:
        """The rules that fit the corpus, guarded by how it, and the reference, label the same strings elsewhere."""
        profile = choose_profile(corpus, options)
        types = list(corpus.type_counts)
        if profile.name == "ontonotes" and corpus.type_counts.total() < FEW_MENTIONS:
            types += sorted(ONTONOTES)
        evidence = [*corpus.sentences, *(reference.sentences if reference else ())]
        return cls._build(profile, options, types, _count_mentions(evidence))

    @classmethod
    def for_types(cls, types: Iterable[str], options: DetectOptions = DetectOptions()) -> Self:
        """The rules for English text with these types, where no corpus is at hand."""
        names = list(types)
        return cls._build(profile_for_types(names, options), options, names, {})

    @classmethod
    def _build(
        cls, profile: Profile, options: DetectOptions, types: Sequence[str], mentions: Mapping[Words, Counter[str]]
    ) -> Self:
        own = read_rules(options.rules_file, types) if options.rules_file else []
        chosen = select(options, profile, [rule.name for rule in own])
        rules = [rule for rule in (*own, *RULES.values()) if rule.name in chosen]
        # Whoever names a rule wants all that it can find.
        cautious = profile.cautious and not options.names(*RULES)
        return cls(rules, Habits(mentions, {kind_of(name): name for name in reversed(types)}, cautious), chosen)

    def check(self, sentence: Sentence, number: int = 0) -> list[Finding]:
        """A finding for each mention that breaks a rule. Its fix satisfies every rule, and clashes with no other."""
        findings = []
        place = floor = 0
        while place < len(sentence.spans):
            span = sentence.spans[place]
            pieces, end, steps = self._mend(sentence, place, floor)
            floor = sentence.spans[end - 1].end
            if steps and (fix := Edit.between(sentence.spans[place:end], pieces)):
                findings.append(_finding(number, Span(span.start, floor, span.type), fix, steps))
                floor = max(floor, fix.extent.end)
            place = end
        return findings

    def _mend(self, sentence: Sentence, place: int, floor: int) -> tuple[Spans, int, list[tuple[Rule, Change]]]:
        """What one mention becomes once no rule objects, the place of the next untouched one, and the steps taken."""
        spans = sentence.spans
        pieces, end, settled = spans[place : place + 1], place + 1, 0
        steps: list[tuple[Rule, Change]] = []
        while settled < len(pieces) and len(steps) < _MOST_STEPS:  # the user's own rules may undo one another
            is_last = settled + 1 == len(pieces)
            following = (spans[end] if end < len(spans) else None) if is_last else pieces[settled + 1]
            start = pieces[settled - 1].end if settled else floor
            mention = Mention(sentence.tokens, pieces[settled], start, following, self._habits)
            for rule in self._rules_for(mention.span.type):
                if (change := rule.propose(mention)) and (is_last or not change.absorbs):
                    steps.append((rule, change))
                    pieces = pieces[:settled] + change.spans + pieces[settled + 1 :]
                    end += change.absorbs
                    break
            else:
                settled += 1
        return pieces, end, steps

    def _rules_for(self, type_name: str) -> list[Rule]:
        if type_name not in self._by_type:
            self._by_type[type_name] = [rule for rule in self.rules if rule.covers(type_name)]
        return self._by_type[type_name]


def _finding(number: int, place: Span, fix: Edit, steps: Sequence[tuple[Rule, Change]]) -> Finding:
    rule, first = steps[0]
    reason = "; ".join(dict.fromkeys(change.reason for _, change in steps))
    confidence = min(change.confidence for _, change in steps)
    return Finding(number, place.start, place.end, rule.name, reason, fix, confidence, first.error_group, first.pattern)


def _count_mentions(sentences: Iterable[Sentence]) -> dict[Words, Counter[str]]:
    pairs = Counter((sentence.words(span), span.type) for sentence in sentences for span in sentence.spans)
    mentions: dict[Words, Counter[str]] = defaultdict(Counter)
    for (words, type_name), count in pairs.items():
        mentions[words][type_name] = count
    return dict(mentions)
