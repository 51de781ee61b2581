import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.model import Sentence, Span
from spanmend.opinions.aligning import Aligner
from spanmend.opinions.source import Statement
from spanmend.opinions.type_mapping import map_types
from tests.support import bracketed, sentence


def aligned(ours, theirs):
    statements, strays = Aligner([sentence(line) for line in ours]).align(
        Statement(*sentence(line)[:2]) for line in theirs
    )
    return {number: bracketed(one.tokens, one.spans) for number, one in sorted(statements.items())}, strays


@pytest.mark.parametrize(
    ("ours", "theirs", "expected", "strays"),
    [
        (["a b", "c d", "e"], ["[e]X", "zzz", "[a]X b"], {0: "[a]X b", 2: "[e]X"}, 1),
        (["U.S.-led force"], ["[U.S.]X - led force"], {0: "[U.S.-led]X force"}, 0),
        (["北 京 好"], ["[北京]X 好"], {0: "[北 京]X 好"}, 0),
        (["Café Oslo"], ["Cafe\u0301 [Oslo]X"], {0: "Café [Oslo]X"}, 0),
        (["x", "Ada left .", "Bo came ."], ["Ada [left]X . [Bo]Y came ."], {1: "Ada [left]X .", 2: "[Bo]Y came ."}, 0),
        (["x", "Dr. Ada King left ."], ["Dr.", "[Ada King]X left ."], {1: "Dr. [Ada King]X left ."}, 0),
        (["Yes", "No"], ["[Yes]X we can"], {}, 1),
        (["a", "b", "a"], ["[a]X", "b", "[a]Y"], {0: "[a]X", 1: "b", 2: "[a]Y"}, 0),
        (["a", "b", "a"], ["[a]X"], {0: "[a]X", 2: "[a]X"}, 0),
        (["Dr.", "Dr. Who"], ["Dr.", "Dr.", "[Who]X"], {0: "Dr.", 1: "Dr. [Who]X"}, 0),
    ],
    ids=[
        "order",
        "inside a token",
        "characters",
        "accents",
        "document",
        "cut in two",
        "prefix",
        "copies",
        "one copy",
        "both",
    ],
)
def test_statements_find_their_sentences_by_their_characters(ours, theirs, expected, strays):
    assert aligned(ours, theirs) == (expected, strays)


def test_a_token_has_the_probabilities_of_its_first_character():
    given = Statement.of_tags(
        ["New", "York", "won"], ["O", "B-LOC", "L-LOC"], np.array([[0.2, 0.8, 0], [0.4, 0, 0.6], [1, 0, 0]])
    )
    assert given.spans == (Span(0, 2, "LOC"),)
    (found,) = Aligner([Sentence(("NewYork", "won"))]).align([given]).statements.values()
    assert np.allclose(found.probabilities.values, [[0.2, 0.8], [1, 0]])


@given(st.data())
def test_any_cuts_of_the_same_text_keep_each_mention_on_its_characters(data):
    words = [f"w{number}." for number in range(data.draw(st.integers(1, 12)))]
    marked = data.draw(st.sets(st.sampled_from(words)))

    def cut(mark):
        ends = sorted(data.draw(st.sets(st.integers(1, len(words)))) | {len(words)})
        shown = [f"[{word}]X" if mark and word in marked else word for word in words]
        return [" ".join(shown[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    ours = cut(mark=False)
    found, strays = aligned(ours, cut(mark=True))
    assert not strays and " ".join(found.values()) == " ".join(f"[{w}]X" if w in marked else w for w in words)


def mapping(*meetings, overrides=None):
    """From pairs of our type and theirs, either of which may be None, each with how often they meet."""
    labellings = [
        tuple((Span(0, 1, kind),) if kind else () for kind in (ours, theirs))
        for ours, theirs, times in meetings
        for _ in range(times)
    ]
    return map_types(labellings, {ours for ours, _, _ in meetings if ours}, overrides or {})


def test_types_are_mapped_by_their_names_where_they_have_hardly_met():
    assert mapping(("PER", None, 1), (None, "person", 1), (None, "DATE", 9)) == {"DATE": [], "person": ["PER"]}


def test_a_coarse_type_stands_for_several_and_several_for_a_coarse_one():
    assert mapping(("GPE", "LOC", 30), ("LOC", "LOC", 4), ("FAC", "LOC", 3), ("DATE", None, 9)) == {
        "LOC": ["GPE", "LOC", "FAC"]
    }
    assert mapping(("LOC", "GPE", 30), ("LOC", "LOC", 4), ("ORG", "ORG", 9), ("ORG", "GPE", 3)) == {
        "GPE": ["LOC"],
        "LOC": ["LOC"],
        "ORG": ["ORG"],
    }


def test_the_spans_overrule_a_name_and_the_user_overrules_both():
    meetings = ("ROLE", "TITLE", 9), ("TITLE", "WORK", 9)
    assert mapping(*meetings) == {"TITLE": ["ROLE"], "WORK": ["TITLE"]}
    assert mapping(*meetings, overrides={"WORK": []})["WORK"] == []
