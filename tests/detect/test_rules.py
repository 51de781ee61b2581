"""Runs `rules/NAME.txt` for each rule.

A line is a sentence that passes, or `sentence => its fix`. `profile: NAME` holds for the lines below it.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanmend.corpus.model import Sentence, Span
from spanmend.detect.kinds import ONTONOTES
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.detect.rules.catalogue import RULES
from tests.detect.corpora import corpus_of, found, mended
from tests.support import sentence


def cases(rule):
    profile = "ontonotes"
    for line in (Path(__file__).parent / "rules" / f"{rule}.txt").read_text("utf-8").splitlines():
        if line.startswith("profile: "):
            profile = line.split()[1]
        elif line and not line.startswith("# "):
            before, _, after = line.partition(" => ")
            yield profile, before, after or before


CASES = [(rule, *case) for rule in RULES for case in cases(rule)]


@pytest.mark.parametrize(("rule", "profile", "before", "after"), CASES, ids=[f"{case[0]}: {case[2]}" for case in CASES])
def test_case(rule, profile, before, after):
    assert mended(before, profile=profile) == after
    assert found(corpus_of(after), "rules", profile=profile) == []


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_has_its_own_failing_case_and_an_exception(rule):
    assert RULES[rule].name == rule
    assert any(found(corpus_of(before), rule, profile=profile) for profile, before, _ in cases(rule))
    assert any(before == after for _, before, after in cases(rule))


def test_a_composed_fix_is_one_finding_under_its_first_rule():
    (composed,) = found(corpus_of("in [the United States 's ,]GPE"), "rules")
    (plain,) = found(corpus_of("in [the Louvre]FAC"), "rules")
    assert (composed.detector, composed.pattern) == ("determiner", plain.pattern)
    assert (composed.start, composed.end, composed.error_group) == (1, 6, "guideline")
    assert all(f"“{word}”" in composed.reason for word in ("the", "'s", ","))


def test_a_name_seen_bare_is_trimmed_with_more_confidence():
    seen, unseen = found(corpus_of("at [the Louvre]FAC", "at [the Prado]FAC", "[Louvre]FAC"), "determiner")
    assert seen.confidence > unseen.confidence


def test_without_a_corpus_fixes_use_only_the_given_types():
    wrong = sentence("the [eighth]CARDINAL visit to [the US]GPE")
    assert [finding.detector for finding in RuleSet.for_types(["CARDINAL", "GPE"]).check(wrong, 7)] == ["determiner"]
    findings = RuleSet.for_types(["cardinal", "ordinal", "CARDINAL"]).check(wrong, 7)
    assert (findings[0].sentence, findings[0].fix.added) == (7, (Span(1, 2, "ordinal"),))


def test_a_large_corpus_is_offered_no_type_that_it_does_without():
    assert not found(corpus_of(*["paid [5]MONEY to [Ann]PERSON"] * 100), "money")


WORDS = sorted({word for _, _, before, _ in CASES for word in sentence(before).tokens} | {"", " "})
TRIGGERS = [
    "the",
    "The",
    "'s",
    "'",
    ",",
    ".",
    '"',
    "(",
    ")",
    "-",
    "$",
    "5",
    "million",
    "euros",
    "v.",
    "Mr.",
    "of",
    "Ann",
]
PIECES = st.tuples(
    st.lists(st.sampled_from(TRIGGERS) | st.sampled_from(WORDS), min_size=1, max_size=4),
    st.none() | st.sampled_from(sorted(ONTONOTES)) | st.sampled_from(["MONEY", "PERSON", "ORG"]),
)


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=8))
def test_fixes_fit_alone_and_together_and_leave_no_empty_span(pieces):
    tokens, spans = [], []
    for words, kind in pieces:
        spans += [Span(len(tokens), len(tokens) + len(words), kind)] if kind else []
        tokens += words
    text = Sentence(tuple(tokens), tuple(spans))
    together = text.spans
    for finding in RuleSet.for_corpus(corpus_of(text), DetectOptions(profile="ontonotes")).check(text):
        assert finding.fix.fits(text.spans)
        assert finding.fix.fits(together)
        assert finding.pattern
        together = finding.fix.apply(together)
    assert all(0 <= span.start < span.end <= len(tokens) for span in together)
