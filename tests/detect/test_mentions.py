import json

import pytest

from spanmend.corpus.model import Span
from spanmend.detect.mentions import mention_table, surprising_pairs
from tests.detect.corpora import corpus_of, fixed, found
from tests.support import run, write_conll


@pytest.mark.parametrize(
    ("usual", "odd", "detector", "pattern"),
    [
        ("in [Washington]GPE", "in [Washington]ORG", "odd-type", "“Washington”: ORG → GPE"),
        ("the first time", "the [first]PERSON time", "odd-mention", "“first”: PERSON → not a mention"),
        ("met [Putin]PERSON", "met Putin", "overlooked", "“Putin”: not a mention → PERSON"),
        ("in [New York]GPE", "in New [York]GPE", "odd-span", "“New York”: “York” GPE → GPE"),
        ("[Ann]PERSON said", "[Ann said]PERSON", "odd-span", "“Ann said”: PERSON → “Ann” PERSON"),
        ("[Ann Lee]PERSON", "[Ann]PERSON [Lee]PERSON", "odd-span", "“Ann Lee”: “Ann” PERSON + “Lee” PERSON → PERSON"),
        ("在 [北 京]GPE", "在 [北 京]ORG", "odd-type", "“北京”: ORG → GPE"),
    ],
)
def test_an_odd_labelling_gets_the_usual_one(usual, odd, detector, pattern):
    corpus = corpus_of(*[usual] * 9, odd)
    (finding,) = found(corpus, "mentions")
    assert (finding.sentence, finding.detector, finding.pattern) == (9, detector, pattern)
    assert fixed(corpus, finding) == usual
    assert finding.reason.endswith(" in 9 of 9 other places")


@pytest.mark.parametrize(
    "lines",
    [
        ["[English]NORP"] * 6 + ["[English]LANGUAGE"] * 4,
        ["[New York Times]ORG"] * 9 + ["in [New York]GPE"],
        ["[New York]GPE"] * 9 + ["all New", "York too"],
    ],
    ids=["two common types", "part of a longer name", "across sentences"],
)
def test_what_is_not_odd(lines):
    assert found(corpus_of(*lines), "mentions") == []


def test_a_common_mistake_is_no_model():
    findings = found(corpus_of(*["in [the US]GPE"] * 9, "in the [US]GPE"), "mentions", "rules")
    assert [finding.detector for finding in findings] == ["determiner"] * 9


def test_a_fix_that_a_rule_gives_is_given_once():
    findings = found(corpus_of(*["in the [US]GPE"] * 9, "in [the US]GPE"), "mentions", "rules")
    assert [finding.detector for finding in findings] == ["determiner"]


def test_surprising_pairs_come_worst_first_with_the_token_marked():
    corpus = corpus_of("[Zed]PERSON", *["[Ann]PERSON said so"] * 30, "[Ann said]ORG", "[Ann said]ORG")
    worst, *_, mildest = surprising_pairs(corpus)
    assert (worst.tokens, worst.type, worst.marked) == (("Ann", "said"), "ORG", (0, 1))
    assert worst.occurrences == [(31, Span(0, 2, "ORG")), (32, Span(0, 2, "ORG"))]
    assert (mildest.tokens, mildest.marked) == (("Zed",), (0,))


def test_the_table_counts_pairs_and_names_other_types():
    table = mention_table(corpus_of("[Ann]PER", *["[Paris]LOC"] * 3, "[Paris]PER"), types=["per"], containing="par")
    assert table[["mention", "type", "count", "other_types"]].to_numpy().tolist() == [["Paris", "PER", 1, "LOC 3"]]


def test_the_command(tmp_path):
    path = write_conll(tmp_path / "a.conll", *["[Paris]LOC"] * 30, "[Paris]PER")
    rows = json.loads(run("mentions", path, "--json").stdout)
    assert rows[1] == {"mention": "Paris", "type": "PER", "count": 1, "other_types": "LOC 30", "first": "a.conll:61"}
    assert "is LOC in 30 of 30 other places" in run("mentions", path, "--surprising").stdout
    assert "1 of 2 pairs" in run("mentions", path, "--top", 1).stderr
    assert "LOC, PER" in run("mentions", path, "--type", "ORG", status=2).stderr
