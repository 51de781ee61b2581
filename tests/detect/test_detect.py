"""Choosing detectors and profiles, and what they find on whole corpora."""

import subprocess
import sys
from collections import Counter

import pytest

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence
from spanmend.corpus.reading import read_corpus
from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import ALL_RULES, choose_profile
from spanmend.errors import SpanmendError
from tests.detect.corpora import CORRECTED_SAMPLE, SAMPLE, corpus_of, found, mended, read_sample
from tests.support import ROOT, SHARED, needs_shared


@pytest.mark.parametrize(
    ("line", "profile"),
    [
        ("[Ann]PERSON saw [Rome]GPE", "ontonotes"),
        ("[Ann]PER is [Dutch]MISC", "conll"),
        ("[Ann]PER saw [Rome]LOC", "uner"),
        ("[Acme]ORG left [Rome]LOC . " * 11, "uner"),
        ("[p53]protein binds", "english"),
        ("[Ann]PERSON fährt nach [Köln]GPE", "general"),
        ("[北 京]GPE", "general"),
    ],
)
def test_the_profile_follows_types_and_language(line, profile):
    chosen = choose_profile(corpus_of(line))
    assert chosen.name == profile
    assert profile in chosen.describe()
    assert choose_profile(corpus_of(line), DetectOptions(profile="CoNLL")).name == "conll"


def test_english_rules_stay_off_in_another_language_until_named():
    corpus = corpus_of(*["vou [a Lisboa]GPE com ela"] * 50)
    assert not [finding for finding in found(corpus) if finding.fix]
    assert not found(corpus, "rules", profile="general")
    assert len(found(corpus, "determiner")) == 50


def test_a_custom_of_the_corpus_is_no_mistake():
    assert not found(corpus_of(*["he saw [the Queen]character"] * 30), "rules")
    assert len(found(corpus_of("he saw [the Queen]character", *["he saw the [King]character"] * 30), "rules")) == 1


def test_a_named_rule_runs_alone_whatever_the_profile():
    (finding,) = found(corpus_of("[the Acme 's]ORG chief , [Ann]PER"), "possessive")
    assert finding.fix.added[0][:2] == (0, 2)


def test_rules_work_on_one_line_with_any_types():
    assert mended("at [the Café Noir]venue") == "at the [Café Noir]venue"
    assert mended("[São Paulo ’s]GPE mayor , [José ’s]PERSON friend").endswith("[José]PERSON ’s friend")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"detector": ("rule",)}, "no detector 'rule'.*rules, paper, hardeval.*determiner"),
        ({"profile": "muc"}, "no profile 'muc'.*ontonotes, conll, uner"),
        ({"rare_type": ("LAW",)}, "no type 'LAW'.*PER"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(options, message):
    with pytest.raises(SpanmendError, match=message):
        found(corpus_of("[Ann]PER"), *options.pop("detector", ()), **options)


def rare(corpus, *detectors, **options):
    findings = found(corpus, *detectors, **options)
    return Counter(finding.reason.split()[0] for finding in findings if finding.detector == "rare-type")


def test_rare_types():
    large = corpus_of(*(f"[x]T{count}" for count in range(1, 13) for _ in range(count)))
    small = corpus_of("[a]PER [b]PER [c]LOC")
    assert rare(large) == {"T1": 1, "T2": 2, "T3": 3, "T4": 4}
    assert rare(large, rare_type=("t9",)) == {"T9": 9}
    assert rare(small) == {}
    assert rare(small, "Rare_Type") == {"LOC": 1}


def test_a_malformed_tag_is_repaired_without_changing_spans(tmp_path):
    (tmp_path / "a.conll").write_text("Ann B-PER\nsaw O\nRome B-LOC\n\nAnn B-PER\nsaw O\nNew I-LOC\nYork I-LOC\n")
    (finding,) = found(read_corpus([tmp_path / "a.conll"]), "malformed")
    assert (finding.sentence, finding.start, finding.end, finding.fix, finding.pattern) == (1, 2, 4, Edit(), None)


@pytest.mark.parametrize("lines", [(), ("a",), ("[a]X",), (Sentence(()), "[a]X [a]X [a]X", Sentence(()))])
def test_next_to_nothing(lines):
    assert not [finding for finding in found(corpus_of(*lines)) if finding.fix]


def test_the_paper_uses_its_own_methods_only():
    detectors = {finding.detector for finding in found(read_sample(SAMPLE), "paper")}
    assert detectors == {
        *("rare-type", "unseen-I", "diff-I", "diff-etype", "odd-type", "odd-span", "odd-mention"),
        *("determiner", "possessive", "punctuation"),
    }


def test_the_sample_shows_the_detectors_at_work():
    sample, corrected = read_sample(SAMPLE), read_sample(CORRECTED_SAMPLE)
    findings = found(sample)
    assert {finding.detector for finding in findings} >= {"malformed", "misaligned", "overlooked", "odd-type"}
    for finding in findings:
        fixes = finding.section.fixes if finding.section else {finding.sentence: finding.fix}
        for number, fix in fixes.items():
            assert fix is None or fix.fits(sample.sentences[number].spans)
            if finding.section or finding.detector in ALL_RULES:
                assert set(fix.added) <= set(corrected.sentences[number].spans), finding
    assert found(corrected, "rules") == []


def test_detecting_does_not_import_pandas():
    code = "import sys, spanmend.detect.run, spanmend.detect.mentions; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@needs_shared
def test_determiners_in_earnings_calls_share_one_pattern():
    findings = found(read_corpus([SHARED / "corpora/ontonotes-types/en-earnings21.conll"]), "rules")
    trims = (finding for finding in findings if finding.detector == "determiner" and finding.fix.added)
    (count,) = Counter(finding.pattern for finding in trims).values()
    assert 240 <= count <= 260


@needs_shared
@pytest.mark.parametrize(
    ("path", "most"),
    [
        ("ontonotes-types/en-slue-voxpopuli.conll", 40),
        ("pairs/noisebench-expert/corrected.conll", 3),
        ("pairs/en-uner-pud/corrected.conll", 3),
        ("pairs/de-hipe-sonar/corrected.conll", 1),
        ("pairs/zh-weibo-names/corrected.conll", 0),
    ],
)
def test_rules_are_quiet_on_careful_corpora(path, most):
    assert len(found(read_corpus([SHARED / "corpora" / path]), "rules")) <= most


def test_every_rule_is_in_the_manual():
    manual = (ROOT / "docs" / "detectors.md").read_text("utf-8")
    assert [rule for rule in ALL_RULES if f"\n| `{rule}`" not in manual] == []
