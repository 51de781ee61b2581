import json

import pytest

from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import after, assert_edit, before, read, shown, spans
from tests.support import sentence

WAS, NOW = ["[Ada King]PER left Paris"], ["[Ada]PER King left [Paris]LOC"]
TEXT = '"Ada King left Paris"'
TOKENS = '["Ada", "King", "left", "Paris"]'
TAGS = '["B-PER", «"I-PER"→"O"», "O", «"O"→"B-LOC"»]'
PRODIGY_TOKENS = json.dumps([{"start": a, "end": b} for a, b in [(0, 3), (4, 8), (9, 13), (14, 19)]])
DIALECTS = {
    "Hugging Face lines": f'{{"id": "1", "tokens": {TOKENS}, "pos_tags": [1, 1, 2, 1], "ner_tags": {TAGS}}}\r\n',
    "Hugging Face array": f'[{{"words": {TOKENS},  "weight": 1.50, "ner": {TAGS}}}]',
    "wrapped": f'{{"version": 1, "data": [{{"tokens": {TOKENS}, "iob": {TAGS}}}]}}',
    "WikiANN": f'{{"tokens": {TOKENS}, "ner_tags": {TAGS}, "spans": [«"PER: Ada King"→"PER: Ada", "LOC: Paris"»]}}',
    "doccano": f'{{"id":1,"text":{TEXT},"label":[[0,«8→3»,"PER"]«→,[14,19,"LOC"]»]}}\n',
    "doccano, text as data": f'{{"data": {TEXT}, "label": [[0, «8→3», "PER"]«→, [14, 19, "LOC"]»]}}',
    "doccano with relations": f'{{"text": {TEXT}, "relations": [], "entities": ['
    '{"id": 7, "label": "PER", "start_offset": 0, "end_offset": «8→3»}'
    '«→, {"id": 8, "label": "LOC", "start_offset": 14, "end_offset": 19}»]}',
    "spaCy pairs": f'{{"classes": [],  "annotations": [[{TEXT}, '
    '{"entities": [[0, «8→3», "PER"]«→, [14, 19, "LOC"]»]}]]}',
    "Prodigy": f'{{"text": {TEXT}, "tokens": {PRODIGY_TOKENS}, "answer": "accept", "spans": ['
    '{"start": 0, "end": «8→3», "token_start": 0, "token_end": «1→0», "label": "PER", "score": 0.5}'
    '«→, {"start": 14, "end": 19, "token_start": 3, "token_end": 3, "label": "LOC"}»]}',
    "Label Studio": f'[{{"data": {{"body": {TEXT}}}, '
    '"annotations": [{"was_cancelled": true, "result": []}, {"result": ['
    '{"from_name": "ner", "type": "labels", "value": '
    '{"start": 0, "end": «8→3», "text": "Ada« King→»", "labels": ["PER"]}}, '
    '«→{"from_name": "ner", "type": "labels", "value": '
    '{"start": 14, "end": 19, "text": "Paris", "labels": ["LOC"]}}, »'
    '{"type": "choices", "value": {"choices": ["news"]}}]}]}]',
    "Label Studio, minimal": f'[{{"text": {TEXT}, "names": [{{"start": 0, "end": «8→3», "labels": ["PER"]}}'
    '«→, {"start": 14, "end": 19, "labels": ["LOC"]}»]}]',
}  # fmt: skip


@pytest.mark.parametrize("name", DIALECTS)
def test_an_edit_changes_only_its_own_values(name):
    assert_edit(DIALECTS[name], WAS, NOW)


@pytest.mark.parametrize("indent", [2, "\t"])
@pytest.mark.parametrize("name", DIALECTS)
def test_pretty_printing_is_kept_through_edits_and_additions(name, indent):
    file = read(json.dumps(json.loads(before(DIALECTS[name])), indent=indent), "corpus.json")
    data = render(file, {0: spans(NOW[0])})
    assert data.decode() == json.dumps(json.loads(data), indent=indent)
    assert shown(read(render(file, {0: spans(NOW[0])}, [sentence("[Bo]PER ran")]))) == [*NOW, "[Bo]PER ran"]


@pytest.mark.parametrize("name", sorted(DIALECTS.keys() - {"Label Studio, minimal"}))
def test_mentions_can_be_added_to_a_file_that_has_none(name):
    emptied = read(render(read(before(DIALECTS[name])), {0: ()}))
    assert shown(emptied) == ["Ada King left Paris"]
    assert shown(read(render(emptied, {0: spans(NOW[0])}))) == NOW


INTEGERS = f'{{"tokens": {TOKENS}, "ner_tags": [1, «2→0», 0, «0→3»]}}'
LABELS = ["O", "B-PER", "I-PER", "B-LOC"]


@pytest.mark.parametrize(
    "written",
    [
        "\r\n".join(LABELS),
        json.dumps(LABELS, indent=1),
        json.dumps({name: number for number, name in enumerate(LABELS)}),
        json.dumps({"model_type": "bert", "id2label": dict(enumerate(LABELS))}),
    ],
)
def test_a_label_list_from_a_file(tmp_path, written):
    (tmp_path / "labels").write_text(written, "utf-8-sig")
    assert_edit(INTEGERS, WAS, NOW, labels=str(tmp_path / "labels"))


def test_integer_tags_need_the_whole_label_list():
    with pytest.raises(CorpusError, match="need a label list"):
        read(before(INTEGERS))
    with pytest.raises(CorpusError, match="line 1: the tag 2 is not among the 2"):
        read(before(INTEGERS), labels="O,B-PER")
    file = assert_edit(INTEGERS, WAS, NOW, labels=",".join(LABELS))
    assert "'I-LOC' has no number" in file.layout.cannot_hold(0, spans("[a b]LOC"))


def test_integer_tags_written_as_strings():
    text = f'{{"tokens": {TOKENS}, "ner_tags": ["1", "«2→0»", "0", "«0→3»"]}}'
    assert_edit(text, WAS, NOW, labels=",".join(LABELS))


def test_documents_that_hold_their_sentences():
    line = json.dumps({"document_id": "a", "sentences": [{"words": ["a"], "named_entities": [1]}] * 2}) + "\n"
    file = read(line * 2, labels="O,B-X")
    assert [one.document for one in file.sentences] == [0, 0, 1, 1]
    assert render(file, {2: ()}).decode() == line + line.replace("[1]", "[0]", 1)


def test_a_field_that_repeats_the_tags_as_integers_is_kept_in_step():
    text = f'{{"tokens": {TOKENS}, "ner_ids": [5, «6→0», 0, 0], "ner_tags": ["B-PER", "«I-PER→O»", "O", "O"]}}'
    file = assert_edit(text, WAS, ["[Ada]PER King left Paris"])
    assert "no number" in file.layout.cannot_hold(0, spans(NOW[0]))


def test_offsets_that_nobody_edited_stay_exact():
    text = '{"text": "met  Ada in Parisian bars", "label": [[3, 9, "«PER→ORG»"], [12, 17, "LOC"]«→, [21, 25, "X"]»]}'
    file = read(before(text))
    assert shown(file) == ["met [Ada]PER in [Paris]LOC ian bars"]
    assert render(file, {0: spans("met [Ada]ORG in [Paris]LOC ian [bars]X")}).decode() == after(text)


def test_deleting_a_mention_inside_a_word_joins_the_word_again():
    file = read('{"text": "Parisian bars", "label": [[0, 5, "LOC"]]}')
    assert shown(read(render(file, {0: spans("a b [c]X")}))) == ["Parisian [bars]X"]


def test_a_misplaced_mention_is_counted_and_kept():
    text = '{"text": "the Bank of Peru said", "label": [[12, 16, "GPE"], [«0→4», 16, "ORG"], [90, 95, "X"]]}'
    file = assert_edit(text, ["[the Bank of [Peru]GPE]ORG said"], ["the [Bank of [Peru]GPE]ORG said"])
    assert file.layout.describe()["untouched_mentions"] == 1
    assert render(file, {0: spans("the Bank of [Peru]GPE")}).endswith(b'[[12, 16, "GPE"], [90, 95, "X"]]}')


def test_a_mention_in_a_relation_cannot_be_deleted():
    entities = [{"id": n, "label": "X", "start_offset": 2 * n, "end_offset": 2 * n + 1} for n in range(3)]
    file = read(json.dumps({"text": "a b c", "entities": entities, "relations": [{"from_id": 0, "to_id": 1}]}))
    assert "a relation depends" in file.layout.cannot_hold(0, spans("a [b]X [c]X"))
    assert file.layout.cannot_hold(0, spans("[a]Y [b]X c")) is None


@pytest.mark.parametrize("shift", [0, 1])
def test_offsets_after_an_emoji(shift):  # HumanSignal/label-studio#1347
    span = f'"start": {2 + shift}, "end": «{5 + shift}→{10 + shift}», "text": "Ada«→ left»", "labels": ["PER"]'
    assert_edit(f'{{"text": "😀 Ada left", "label": [{{{span}}}]}}', ["😀 [Ada]PER left"], ["😀 [Ada left]PER"])


def test_records_without_spans_or_text_or_acceptance():
    records = [{"text": "a b"}, {"text": " "}, {"text": "c", "answer": "reject"}, {"text": "d", "spans": []}]
    file = read("\n".join(map(json.dumps, records)))
    assert [one.line for one in file.sentences] == [1, 4]
    assert file.layout.describe()["records_rejected_or_ignored"] == 1
    first = json.loads(render(file, {0: spans("a [b]X")}).splitlines()[0])
    assert first == {"text": "a b", "spans": [{"start": 2, "end": 3, "label": "X"}]}


def test_old_doccano_numbers_its_types():
    span = '{"label": «2→1», "start_offset": 0, "end_offset": 3, "user": 1}'
    text = f'{{"text": "Ada", "annotations": [{span}]}}'
    assert "no number" in assert_edit(text, ["[Ada]2"], ["[Ada]1"]).layout.cannot_hold(0, spans("[a]PER"))
    assert_edit(text, ["[Ada]LOC"], ["[Ada]PER"], labels="none,PER,LOC")


def test_a_long_document_is_cut_into_sentences():
    file = read(json.dumps({"text": "Ada went home. " * 1000, "label": [[15, 18, "PER"]]}))
    assert shown(file)[:3] == ["Ada went home .", "[Ada]PER went home .", "Ada went home ."]
    changed = render(file, {2: spans("[Ada]PER"), 3: spans("[Ada]ORG")})
    assert json.loads(changed)["label"] == [[15, 18, "PER"], [30, 33, "PER"], [45, 48, "ORG"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a"', "line 2: the JSON is broken"),
        ('{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a", "b"], "tags": ["O"]}', "line 2: .* 2 tokens and 1 tags"),
        ('{"tokens": ["a", null], "tags": ["O", "O"]}', "wrong kind"),
        ('{"tokens": [{"text": "a"}], "spans": []}', "a record has the fields"),
        ('{"question": "why"}', r"fields \['question'\]"),
        ('{"text": "no labels"}', "no record has a list of spans"),
        ('{"text": "a", "label": ["positive"]}', "'positive' is not a span"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
        ("[]", "no record"),
    ],
)
def test_bad_json_gets_a_clear_error(text, message):
    with pytest.raises(CorpusError, match=message):
        read(text, "corpus.json")
