import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml_backend.results import MODEL_VERSION, place_marks, read_spans, review_prediction, to_marks, to_regions
from spanmend.corpus.model import Span, Text
from spanmend.corpus.text.display import join_tokens


def region(start, end, text=None, labels=("PER",), from_name="label"):
    value = {"start": start, "end": end, "labels": list(labels)} | ({} if text is None else {"text": text})
    return {"from_name": from_name, "to_name": "text", "type": "labels", "value": value}


def read(words, *regions):
    return read_spans(regions, "label", join_tokens(words.split(" ")))


def test_one_prediction_holds_the_spans_the_doubted_places_the_ticks_and_the_key():
    data = {"text": "in New York", "spans": [[7, 11, "GPE"]], "doubts": [[3, 11, "?"]], "ticked": [1], "key": "abc"}
    prediction = review_prediction(data, 0.25)
    assert (prediction["model_version"], prediction["score"]) == (MODEL_VERSION, 0.25)
    assert [(r["from_name"], r["value"].get("text", r["value"]), r.get("readonly")) for r in prediction["result"]] == [
        ("doubt", "New York", True),
        ("label", "York", None),
        ("ticked", {"choices": ["1"]}, None),
        ("task", ["abc"], None),
    ]
    assert len(review_prediction({"text": data["text"], "spans": data["spans"]}, 0)["result"]) == 1


@given(st.lists(st.text(min_size=1, max_size=4), min_size=1, max_size=8), st.data())
def test_spans_come_back_as_they_were_sent(tokens, data):
    text = join_tokens(tokens)
    words = [place for place, (start, end) in enumerate(text.offsets) if text.string[start:end].strip()]
    spans = tuple(Span(place, place + 1, "X") for place in words if data.draw(st.booleans()))
    regions = to_regions(to_marks(spans, text), text.string, "label", "text", "o")
    assert read_spans(regions, "label", text) == (spans, [], None)


def test_a_mention_that_starts_with_a_blank_token_keeps_it():
    text = join_tokens(["at", "\xa0", "Ada", "left"])
    spans = (Span(1, 3, "PER"),)
    assert (
        read_spans(to_regions(to_marks(spans, text), text.string, "label", "text", "o"), "label", text).spans == spans
    )


@pytest.mark.parametrize("offsets", [(2, 5), (3, 6)], ids=["code points", "UTF-16"])
def test_offsets_after_an_emoji(offsets):  # label-studio 1347, 1008
    assert read("😀 Ada left", region(*offsets, "Ada")) == ((Span(1, 2, "PER"),), [], None)


def test_offsets_after_a_composed_emoji():  # label-studio 4988
    assert read("👩\u200d🚒 Ada left", region(4, 7, "Ada")).spans == (Span(1, 2, "PER"),)
    assert read("👩\u200d🚒 Ada", region(6, 9, "Ada")).spans == (Span(1, 2, "PER"),)


def test_a_stray_space_is_trimmed_and_a_cut_token_is_widened():  # label-studio-converter 27
    assert read("She met Ada Lovelace .", region(7, 20, " Ada Lovelace")) == ((Span(2, 4, "PER"),), [], None)
    spans, adjustments, _ = read("She met Ada Lovelace .", region(9, 20, "da Lovelace"))
    assert spans == (Span(2, 4, "PER"),)
    assert adjustments == ['"da Lovelace" was widened to whole tokens: "Ada Lovelace".']


def test_a_line_break_is_quoted_as_label_studio_quotes_it():
    text = Text("Ada\nLovelace", ((0, 3), (4, 12)))
    assert read_spans([region(0, 12, "Ada\\nLovelace")], "label", text).spans == (Span(0, 2, "PER"),)


def test_duplicates_collapse_and_other_controls_are_ignored():
    regions = region(0, 3), region(0, 3, "Ada"), region(4, 8, from_name="fix"), {"type": "relation"}, None
    assert read("Ada left", *regions) == ((Span(0, 1, "PER"),), [], None)


@pytest.mark.parametrize(
    ("regions", "words"),
    [
        ([region(8, 12, labels=["ORG", "GPE"])], "several types (ORG, GPE)"),
        ([region(8, 12, labels=[])], "no type"),
        ([region(8, 40)], "the text has 12"),
        ([region(-4, 4)], "the text has 12"),
        ([region(4, 4)], "characters 4 to 4"),
        ([region(0, 4, "Peru")], '"Peru" is not at characters 0 to 4'),
        ([region(4, 5, " ")], "covers no word"),
        ([region("/p[1]", None)], "does not say where"),
        ([{"from_name": "label", "value": None}], "does not say where"),
    ],
)
def test_what_tags_cannot_hold_is_a_problem_and_never_a_guess(regions, words):  # label-studio 5111
    spans, _, problem = read("Bank of Peru", *regions)
    assert spans == ()
    assert words in problem


@pytest.mark.parametrize("marks", [[(0, 12, "ORG"), (8, 12, "GPE")], [(8, 12, "ORG"), (8, 12, "GPE")]])
def test_overlapping_marks_are_a_problem(marks):
    spans, _, problem = place_marks(marks, join_tokens(["Bank", "of", "Peru"]))
    assert spans == ()
    assert '"Peru" (GPE)' in problem and "overlap" in problem
