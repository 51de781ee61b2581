import json

import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import read, shown, spans
from tests.support import sentence

TOKENS, TAGS = ["Ada", "King", "left", "Paris"], ["B-PER", "I-PER", "O", "B-LOC"]
WAS, NOW = "[Ada King]PER left [Paris]LOC", "Ada [King]LOC left Paris"
OTHER_TAGS = ["B-ORG", "O", "O", "O"]
LABELS = "O,B-PER,I-PER,B-LOC"


def lines(*records):
    return "".join(json.dumps({"tokens": TOKENS} | record) + "\n" for record in records)


def edited(text, now=NOW, **options):
    return json.loads(render(read(text, **options), {0: spans(now)}).splitlines()[0])


@pytest.mark.parametrize(
    ("other", "gold"),
    [
        ("srl", "ner_tags"),
        ("labels", "ner"),
        ("pred_ner_tags", "iob"),
        ("predictedTags", "annotated"),
        ("tags", "gold_tags"),
        ("chunk_tags", "NER"),
    ],
)
def test_the_field_of_entity_tags_is_known_by_its_name(other, gold):
    file = read(lines({other: OTHER_TAGS, gold: TAGS}))
    assert shown(file) == [WAS]
    assert file.layout.other_columns == (other,)
    assert shown(read(lines({other: OTHER_TAGS, gold: TAGS}), column=other)) == ["[Ada]ORG King left Paris"]


@pytest.mark.parametrize("other", ["srl", "predictions"])
def test_integers_are_not_passed_over_for_another_field_of_tags(other):
    text = lines({other: ["B-A", "I-A", "O", "B-V"], "ner_tags": [1, 2, 0, 3]})
    assert shown(read(text, labels=LABELS)) == [WAS]
    with pytest.raises(CorpusError, match="need a label list"):
        read(text)


def test_integers_need_no_list_beside_their_names():
    assert shown(read(lines({"ner_tags": [1, 2, 0, 3], "labels": TAGS}))) == [WAS]


@pytest.mark.parametrize("values", [["_"] * 4, TOKENS])
def test_a_named_field_must_hold_entity_tags(values):
    with pytest.raises(CorpusError, match=r"the field 'extra' holds no entity tags, but .* Choose from tags"):
        read(lines({"tags": TAGS, "extra": values}), column="extra")


def entity(start, end, kind, **more):
    return {"start": start, "end": end, "type": kind, **more}


TWINS = {
    "the same strings": (TAGS, ["O", "B-LOC", "O", "O"]),
    "another scheme": (["B-PER", "L-PER", "O", "U-LOC"], ["O", "U-LOC", "O", "O"]),
    "bare types": (["PER", "PER", "O", "LOC"], ["O", "LOC", "O", "O"]),
    "letters alone": (["B", "I", "O", "B"], ["O", "B", "O", "O"]),
    "integers": ([5, 6, 0, 1], [0, 1, 0, 0]),
    "integers as strings": (["5", "6", "0", "1"], ["0", "1", "0", "0"]),
    "WikiANN": (["PER: Ada King", "LOC: Paris"], ["LOC: King"]),
    "words": (["Ada King", "Paris"], ["King"]),
    "tokens": ([[0, 2, "PER"], [3, 4, "LOC"]], [[1, 2, "LOC"]]),
    "last tokens, out of order": ([entity(3, 3, "LOC"), entity(0, 1, "PER")], [entity(1, 1, "LOC")]),
    "characters": (
        [entity(0, 8, "PER", text="Ada King", by="me"), entity(15, 20, "LOC", text="Paris", by="me")],
        [entity(4, 8, "LOC", text="King", by="me")],
    ),
    "no offsets": (
        [{"name": "Ada King", "is": "PER"}, {"name": "Paris", "is": "LOC"}],
        [{"name": "King", "is": "LOC"}],
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_is_kept_in_step(name):
    was, now = TWINS[name]
    text = lines({"text": "Ada King left  Paris", "ner_tags": TAGS, "entities": was})
    assert edited(text)["entities"] == now
    assert edited(text, WAS)["entities"] == was
    added = render(read(text), {}, [sentence(NOW)]).splitlines()[1]
    assert json.loads(added)["entities"] == now


def test_a_twin_of_integer_tags():
    record = edited(lines({"ner_tags": [1, 2, 0, 3], "names": TAGS, "ids": [1, 2, 0, 3]}), labels=LABELS)
    assert record["names"] == ["O", "B-LOC", "O", "O"]
    assert record["ner_tags"] == record["ids"] == [0, 3, 0, 0]


@pytest.mark.parametrize(
    ("was", "now"), [([0, 1, "X"], [1, 3, "X"]), ([0, 0, "X"], [1, 2, "X"]), ([0, 3, "X"], [4, 13, "X"])]
)
def test_one_mention_of_one_token_shows_how_offsets_count(was, now):
    text = lines({"tags": ["B-X", "O", "O", "O"], "spans": [was]})
    assert edited(text, "Ada [King left]X Paris")["spans"] == [now]


def test_what_a_twin_cannot_follow_is_refused():
    linked = [entity(0, 2, "PER", link="Q1"), entity(3, 4, "LOC", link="Q2")]
    text = lines({"tags": TAGS, "entities": linked})
    assert "`entities` repeats the mentions" in read(text).cannot_hold(0, spans(NOW))
    assert edited(text, "Ada King left [Paris]ORG")["entities"] == [entity(3, 4, "ORG", link="Q2")]
    related = lines({"tags": TAGS, "entities": linked, "relations": [{"head": 0, "tail": 1}]})
    assert "relations" in read(related).cannot_hold(0, spans("Ada King left [Paris]LOC"))


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("labels", TAGS, OTHER_TAGS),
        ("predictions", TAGS, TAGS),
        ("entities", [[0, 2, "PER"], [3, 4, "LOC"]], [[0, 1, "PER"], [3, 4, "LOC"]]),
        ("pos_tags", [5, 6, 0, 1], [5, 6, 0, 1]),
        ("label_mask", [1, 1, 1, 1], [1, 1, 1, 1]),
    ],
)
def test_other_fields_are_left_alone(name, first, second):
    assert edited(lines({"ner_tags": TAGS, name: first}, {"ner_tags": TAGS, name: second}))[name] == first


@pytest.mark.parametrize(
    "beside", [{"pos_tags": ["NNP"] * 4}, {"chunks": ["B-NP", "I-NP", "O", "B-NP"]}, {"predicted": OTHER_TAGS}]
)
@pytest.mark.parametrize("column", [None, "entities"])
def test_spans_beside_tokens_are_read_by_their_offsets(beside, column):
    text = lines(beside | {"entities": [entity(0, 2, "PER"), entity(3, 4, "LOC")]})
    assert shown(read(text, column=column)) == [WAS]


@pytest.mark.parametrize("missing", [{}, {"ner_tags": None}, {"ner_tags": []}, {"ner_tags": [-1] * 4}])
def test_a_record_with_no_tags_is_unannotated(missing):
    text = lines({"id": "a"} | missing, {"id": "b", "ner_tags": [1, 2, 0, 3]})
    assert [one.record for one in read(text, labels=LABELS).sentences] == ["b"]
    assert edited(text, labels=LABELS, with_unannotated=True)["ner_tags"] == [0, 3, 0, 0]


@pytest.mark.parametrize("separator", [" ", ",", ", "])
def test_tags_joined_in_one_string_follow_an_edit(separator):
    others = {"text": " ".join(TOKENS), "old_tags": separator.join(OTHER_TAGS)}
    text = lines({"ner_tags": TAGS, "joined": separator.join(TAGS)} | others)
    now = ["O", "B-LOC", "O", "O"]
    assert edited(text) == {"tokens": TOKENS, "ner_tags": now, "joined": separator.join(now)} | others
    assert "separates the tags" in read(text).cannot_hold(0, (Span(0, 1, f"A{separator}B"),))


def test_a_field_of_predictions_is_read_only_on_request():
    text = lines({"pred_labels": TAGS})
    with pytest.raises(CorpusError, match="--column pred_labels"):
        read(text)
    assert shown(read(text, column="pred_labels")) == shown(read(text, with_unannotated=True)) == [WAS]
