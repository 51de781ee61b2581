import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.model import Corpus
from spanmend.detect.detectors.hardeval import SUBSETS, subsets
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from tests.detect.corpora import corpus_of, file_of, found
from tests.support import SHARED, needs_shared, run, sentence, write_conll

PAIR = SHARED / "corpora" / "pairs" / "conllpp-test"


@needs_shared
@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        (["reference.conll"], [7564, 10638, 897, 480, 2600]),
        (["original.conll", "--train", "reference.conll"], [2537, 3119, 201, 215, 676]),
        (["original.conll", "--train", "reference.conll", "--strict"], [2537, 3119, 74, 93, 255]),
    ],
)
def test_the_counts_are_those_of_the_authors_script(arguments, counts):
    assert json.loads(run("hardeval", *arguments, "--json", cwd=PAIR).stdout) == dict(zip(SUBSETS, counts, strict=True))


def by_definition(word, label, train, strict):
    seen = Counter(other for known, other in train if known == word)
    outside = seen.pop("", 0)
    inside = seen.total()
    if not inside + outside:
        return {"unseen-I" if label else "unseen-O"}
    if not label:
        return {"diff-O"} if (outside == 0 if strict else outside < inside) else set()
    if inside < outside:
        return {"diff-I"} if inside == 0 or not strict else set()
    return {"diff-etype"} if (seen[label] == 0 if strict else seen[label] < max(seen.values())) else set()


TOKENS = st.lists(st.tuples(st.sampled_from("aAbc"), st.sampled_from(["", "", "X", "Y"])), max_size=25)


@given(TOKENS, TOKENS, st.booleans())
def test_membership_follows_the_definition(text, train, strict):
    def written(tokens):
        return [sentence(f"[{word}]{label}" if label else word) for word, label in tokens]

    members = subsets(written(text), written(train), strict=strict)
    for place, (word, label) in enumerate(text):
        assert {name for name in SUBSETS if members[name][place]} == by_definition(word, label, train, strict)


def test_a_fold_never_cuts_a_mention():
    members = subsets([sentence("a [Bora Bora]LOC b c d e f g h")])
    assert members["unseen-I"].tolist() == [False, True, True] + [False] * 7


def test_dev_is_compared_with_train_and_says_why():
    corpus = Corpus([file_of(["[Paris]GPE is fine"] * 20), file_of(["[Paris]ORG [is]GPE [Nice]GPE"], "dev")])
    assert {finding.detector: finding.reason for finding in found(corpus, "hardeval")} == {
        "diff-etype": "“Paris” is inside a mention of type GPE in 20 of 20 other places",
        "diff-I": "“is” is outside any mention in 20 of 20 other places",
        "unseen-I": "“Nice” occurs in no other part of the training data",
    }


def test_a_reference_gives_evidence_and_is_not_reviewed():
    reference = corpus_of("[Paris]GPE", "[Paris]GPE", "[the Louvre]FAC")
    findings = detect(corpus_of("Paris"), DetectOptions(detector=("hardeval", "rules")), reference)
    assert [(finding.sentence, finding.detector) for finding in findings] == [(0, "diff-O")]


def test_the_table_names_each_subset(tmp_path):
    printed = run("hardeval", write_conll(tmp_path / "a.conll", "[Ann]PER ran")).stdout
    assert all(name in printed for name in SUBSETS)
    assert "50.00%" in printed
