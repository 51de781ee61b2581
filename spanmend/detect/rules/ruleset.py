"""The rules chosen for a corpus, and how their fixes compose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import chain, pairwise
from typing import Self

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.corpus.nesting import depths
from spanmend.corpus.schemes import tag_sets
from spanmend.detect.finding import BELIEVED, Finding
from spanmend.detect.kinds import ONTONOTES, kind_of
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import FEW_MENTIONS, Profile, choose_profile, profile_for_types
from spanmend.detect.rules.actions import OwnRule
from spanmend.detect.rules.catalogue import RULES
from spanmend.detect.rules.leftovers import without_leftover
from spanmend.detect.rules.rule import Habits, Mention, Proposal, Rule
from spanmend.detect.rules.user import read_rules
from spanmend.detect.selection import select, switched_off
from spanmend.detect.words import Words

_MOST_STEPS = 12

type _Step = tuple[str, Proposal]
"""A rule's name, and what it did."""


class RuleSet:
    """Rules that check one sentence at a time. The user's own come first, and no other may undo what they ask for."""

    def __init__(
        self, rules: Sequence[Rule | OwnRule], habits: Habits, detectors: Set[str], off: Set[tuple[str, str | None]]
    ) -> None:
        self.rules, self._habits, self._off = rules, habits, off
        self.detectors = detectors
        """The names of all that the options chose: these rules, and the detectors that need a whole corpus."""
        self._adding = [rule for rule in rules if isinstance(rule, OwnRule) and rule.action == "add"]
        self._own: RuleSet | None = None
        self._by_type: dict[str, list[Rule | OwnRule]] = {}

    @classmethod
    def for_corpus(
        cls, corpus: Corpus, options: DetectOptions = DetectOptions(), reference: Corpus | None = None
    ) -> Self:
        """The rules that fit the corpus, guarded by how it, and the reference, label the same strings elsewhere."""
        profile = choose_profile(corpus, options)
        types = list(corpus.type_counts)
        if corpus.layer_kind == "tags":
            return cls([], Habits({}, {}, True, {}), select(options, profile, ()), set())
        if profile.name == "ontonotes" and corpus.type_counts.total() < FEW_MENTIONS:
            types += sorted(ONTONOTES)
        return cls._build(profile, options, types, [*corpus.sentences, *(reference.sentences if reference else ())])

    @classmethod
    def for_types(cls, types: Iterable[str], options: DetectOptions = DetectOptions()) -> Self:
        """The rules for English text with these types, where no corpus is at hand."""
        names = list(types)
        return cls._build(profile_for_types(names, options), options, names, [])

    @classmethod
    def _build(
        cls, profile: Profile, options: DetectOptions, types: Sequence[str], evidence: Sequence[Sentence]
    ) -> Self:
        own = read_rules(options.rules_file, types) if options.rules_file else []
        names = [rule.name for rule in own]
        off = switched_off(options, names, [*types, *(rule.to for rule in own if rule.to)])
        chosen = {name for name in select(options, profile, names) if (name, None) not in off}
        habits = Habits(
            _count_mentions(evidence),
            {kind_of(name): name for name in reversed(types)},
            profile.cautious and not options.names(*RULES),  # whoever names a rule wants all that it can find
            Counter(chain.from_iterable(sentence.tokens for sentence in evidence)),
        )
        every: list[Rule | OwnRule] = [*own, *RULES.values()]
        built = cls([rule for rule in every if rule.name in chosen], habits, chosen, off)
        # They are the team's guidelines even while --detector asks only for others' findings.
        if guidelines := [rule for rule in own if (rule.name, None) not in off]:
            built._own = cls(guidelines, habits, set(), off)
        return built

    def check(self, sentence: Sentence, number: int = 0) -> list[Finding]:
        """A finding for each mention that breaks a rule. Its fix satisfies every rule, and clashes with no other."""
        spans = sentence.spans
        if not self.rules:
            return []
        if len(spans) < 2 or not any(left.end > right.start for left, right in pairwise(spans)):
            return self._check_flat(sentence, number, self._additions(sentence) if self._adding else {})
        findings: list[Finding] = []
        for depth, flat in enumerate(depths(spans)):
            added = self._additions(sentence) if depth == 0 else {}
            for finding in self._check_flat(sentence._replace(spans=flat), number, added):
                if finding.fix and finding.fix.fits(spans):
                    findings.append(finding)
                    spans = finding.fix.apply(spans)
        return findings

    def _check_flat(self, sentence: Sentence, number: int, added: dict[Span, _Step]) -> list[Finding]:
        if added:
            sentence = sentence._replace(spans=tuple(sorted([*sentence.spans, *added])))
        findings = []
        place = floor = 0
        while place < len(sentence.spans):
            span = sentence.spans[place]
            pieces, end, steps = self._mend(sentence, place, floor)
            floor, replaced = sentence.spans[end - 1].end, sentence.spans[place:end]
            if added:
                steps = [added[one] for one in replaced if one in added] + steps
                replaced = tuple(one for one in replaced if one not in added)
            if steps and (fix := Edit.between(replaced, pieces)):
                findings.append(_finding(number, Span(span.start, floor, span.type), fix, steps))
                floor = max(floor, fix.extent.end)
            place = end
        return findings

    def mended(self, sentence: Sentence, fix: Edit) -> Edit:
        """A fix from elsewhere, once the rules have had their say on what it adds. It may come to nothing."""
        spans = fix.apply(sentence.spans)
        for broken in self.check(sentence._replace(spans=spans)) if fix.added else ():
            if broken.fix and broken.confidence > BELIEVED and not set(fix.added).isdisjoint(broken.fix.removed):
                fix = Edit.between(sentence.spans, broken.fix.apply(spans))
                spans = fix.apply(sentence.spans)
        return Edit() if self.forbids(sentence, fix) else fix

    def forbids(self, sentence: Sentence, fix: Edit) -> bool:
        """Whether one of the user's own rules would take back any of this fix."""
        if not (self._own and fix):
            return False
        fixed = fix.apply(sentence.spans)
        objections = [finding.fix for finding in self._own.check(sentence._replace(spans=fixed)) if finding.fix]
        if not objections:
            return False
        labellings = sentence.spans, fixed, Edit.union(objections).apply(fixed)
        tags = (tag_sets(spans, len(sentence.tokens)) for spans in labellings)
        return any(now != then and now == at_last for now, then, at_last in zip(*tags, strict=True))

    def _additions(self, sentence: Sentence) -> dict[Span, _Step]:
        """The mentions that `add` rules ask for on unlabelled words."""
        added: dict[Span, _Step] = {}
        for rule in self._adding:
            for change in () if (rule.name, rule.to) in self._off else rule.additions(sentence):
                (span,) = change.spans
                if not any(map(span.overlaps, chain(sentence.spans, added))):
                    added[span] = rule.name, change
        return added

    def _mend(self, sentence: Sentence, place: int, floor: int) -> tuple[Spans, int, list[_Step]]:
        """What one mention becomes once no rule objects, the place of the next untouched one, and the steps taken."""
        spans = sentence.spans
        pieces, end, settled = spans[place : place + 1], place + 1, 0
        steps: list[_Step] = []
        while settled < len(pieces) and len(steps) < _MOST_STEPS:  # the user's own rules may undo one another
            is_last = settled + 1 == len(pieces)
            following = (spans[end] if end < len(spans) else None) if is_last else pieces[settled + 1]
            start = pieces[settled - 1].end if settled else floor
            mention = Mention(sentence.tokens, pieces[settled], start, following, self._habits)
            for rule in self._rules_for(mention.span.type):
                if not (change := rule.propose(mention)) or (change.absorbs and not is_last):
                    continue
                if isinstance(rule, Rule):
                    change = without_leftover(mention, change)
                    so_far = sentence._replace(spans=spans[:place] + pieces + spans[end:])
                    replaced = (mention.span, *spans[end : end + change.absorbs])
                    if self.forbids(so_far, Edit.between(replaced, change.spans)):
                        continue
                steps.append((rule.name, change))
                pieces = pieces[:settled] + change.spans + pieces[settled + 1 :]
                end += change.absorbs
                break
            else:
                settled += 1
        return pieces, end, steps

    def _rules_for(self, type_name: str) -> list[Rule | OwnRule]:
        if type_name not in self._by_type:
            on = (rule for rule in self.rules if (rule.name, type_name) not in self._off)
            self._by_type[type_name] = [rule for rule in on if isinstance(rule, OwnRule) or rule.covers(type_name)]
        return self._by_type[type_name]


def _finding(number: int, place: Span, fix: Edit, steps: Sequence[_Step]) -> Finding:
    name, first = steps[0]
    reason = "; ".join(dict.fromkeys(change.reason for _, change in steps))
    confidence = min(change.confidence for _, change in steps)
    return Finding(number, place.start, place.end, name, reason, fix, confidence, first.error_group, first.pattern)


def _count_mentions(sentences: Iterable[Sentence]) -> dict[Words, Counter[str]]:
    pairs = Counter((sentence.words(span), span.type) for sentence in sentences for span in sentence.spans)
    mentions: dict[Words, Counter[str]] = defaultdict(Counter)
    for (words, type_name), count in pairs.items():
        mentions[words][type_name] = count
    return dict(mentions)
