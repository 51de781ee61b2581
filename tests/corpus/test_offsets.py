"""Offsets are read as the file's own evidence says, written in the same way, and refused where it says nothing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.formats.standoff.conventions import Claim, Convention, Ruler
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, SpanmendError
from tests.corpus.cases import assert_edit, read, shown, spans
from tests.corpus.exports import lines, record, regions, task, unbracketed

COUNTING = {
    "code-points": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
    "code-points,crlf-as-one": lambda text: len(text.replace("\r\n", "\n")),
    "utf-16,crlf-as-one": lambda text: len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2,
    "code-points,inclusive": len,
    "code-points,from-one": len,
}
TEXTS = [
    "😀😀 Café news\r\nfrom [Blue Harbour]ORG and [Green Valley]ORG today",
    "Über alles,\r\nsaid [Tom Reed]PER to [Ida Fenn]PER after noon 🎉 in [Dunmere]LOC yesterday",
    "[Velto Works]ORG hired nobody",
]


def counted(texts, name, *, quotes):
    records = []
    for text, marks in map(unbracketed, texts):
        count, included = COUNTING[name], "inclusive" in name
        entities = [
            {"start": count(text[:start]) + ("from-one" in name), "end": count(text[:end]) - included, "label": kind}
            | ({"text": text[start:end]} if quotes else {})
            for start, end, kind in marks
        ]
        records.append({"text": text, "entities": entities})
    return lines(*records)


@pytest.mark.parametrize("quotes", [True, False])
@pytest.mark.parametrize("name", COUNTING)
def test_each_way_of_counting_is_found_and_kept(name, quotes):
    file = read(counted(TEXTS, name, quotes=quotes))
    assert (file.layout.offsets, shown(file)) == (name, shown(read(lines(*map(record, TEXTS)), offsets="code-points")))
    edited = [TEXTS[0].replace("]ORG today", " today]ORG").replace("news", "[news]MISC"), *TEXTS[1:]]
    wanted = read(lines(*map(record, edited)), offsets="code-points").sentences[0].spans
    assert render(file, {0: wanted}).decode() == counted(edited, name, quotes=quotes)


@given(st.lists(st.sampled_from(["a", "é", "😀", "\r\n", "\n", " "]), min_size=1), st.data())
def test_what_is_measured_is_found_again(pieces, data):
    text = "x" + "".join(pieces) + "x"
    visible = [at for at, character in enumerate(text) if not character.isspace()]
    first, last = sorted(data.draw(st.sampled_from(visible)) for _ in range(2))
    ruler = Ruler(text, Convention.named(data.draw(st.sampled_from([*COUNTING, "bytes,lf-as-two,inclusive"]))))
    assert ruler.locate(Claim(*ruler.measure(first, last + 1))) == (first, last + 1)


def test_two_ways_that_fit_and_differ_are_refused():
    text = lines({"text": "😀我在北京工作", "label": [[3, 5, "LOC"]]})
    with pytest.raises(CorpusError, match=r"line 1: a span is '北京' .* '在北' .* --offsets utf-16"):
        read(text)
    assert shown(read(text, offsets="utf-16")) == ["😀 我 [在 北]LOC 京 工 作"]
    with pytest.raises(SpanmendError, match="not a way to count"):
        read(text, offsets="utf-16,bytes")


def test_a_mention_that_the_file_has_elsewhere_settles_a_tie():
    text = lines({"text": "😀我在北京工作", "label": [[4, 6, "LOC"]]}, record("[北京]LOC很大"))
    assert shown(read(text))[0] == "😀 我 在 [北 京]LOC 工 作"


def test_offsets_that_fit_in_no_way_are_refused():
    shifted = [{"text": "Then Velto Works hired someone", "label": [[7, 19, "ORG"]]}] * 4
    with pytest.raises(CorpusError, match=r"line 1: .* from 7 to 19 would be 'lto Works hi'.* --offsets"):
        read(lines(*shifted))


def test_a_slip_or_a_habit_of_leaving_out_endings_is_no_other_way_of_counting():
    assert shown(read(lines(record("[Ad]PERa left")))) == ["[Ad]PER a left"]
    assert shown(read(lines(record("[Ada]PERs Hut"), record("[Bo]PERs Rad"))))[0] == "[Ada]PER s Hut"
    finnish = [record(f"Asun [{town}]LOCssa nyt") for town in ("Turu", "Oulu", "Espoo", "Vaasa", "Kotka")]
    assert shown(read(lines(*finnish)))[1] == "Asun [Oulu]LOC ssa nyt"


def test_a_span_that_quotes_something_else_is_kept_untouched():
    changed = task(2, "[Bo]PER ran far")
    changed["data"]["body"] = "So Bo ran far"
    file = read(json.dumps([task(1, "[Ada]PER met [Cy]PER"), changed]))
    assert (shown(file)[1], file.layout.untouched) == ("So Bo ran far", 1)


@pytest.mark.parametrize("target", ["body", "shown"])
def test_regions_lie_on_the_text_that_they_name_or_quote(target):
    one = task(1, "[Ada]PER left", text="Some longer headline, about Ada")
    one["annotations"][0]["result"] = regions("[Ada]PER left", target)
    file = read(json.dumps([one]))
    assert shown(file) == ["[Ada]PER left"]
    assert json.loads(render(file, {0: ()}))[0]["annotations"][0]["result"] == []


def test_a_region_with_odd_offsets_never_passes_for_no_mention():
    written = json.dumps([task(1, "[Ada]PER left")])
    assert shown(read(written.replace('"end": 3', '"end": 3.0'))) == ["[Ada]PER left"]
    with pytest.raises(CorpusError, match=r"task 1 has the region .* whole number"):
        read(written.replace('"end": 3', '"end": "3"'))


def test_a_task_with_two_annotated_texts():
    one = task(1, "[Ada]PER left Oslo", title="Bergen news")
    one["annotations"][0]["result"] += regions("[Bergen]ORG news", "title", "heading")
    file = read(json.dumps([one]))
    assert shown(file) == ["[Ada]PER left Oslo", "[Bergen]ORG news"]
    edited = render(file, {0: spans("Ada left [Oslo]LOC"), 1: spans("[Bergen]LOC")})
    assert shown(read(edited)) == ["Ada left [Oslo]LOC", "[Bergen]LOC news"]
    controls = {(part["to_name"], part["from_name"]) for part in json.loads(edited)[0]["annotations"][0]["result"]}
    assert controls == {("body", "ner"), ("title", "heading")}
    assert shown(read(json.dumps([one]), column="heading")) == ["[Bergen]ORG news"]
    with pytest.raises(CorpusError, match="one of heading, ner"):
        read(json.dumps([one]), column="other")


@pytest.mark.parametrize("address", ["/data/upload/1/a.txt", "https://files.example/letters/one.txt", "s3://a/b.txt"])
@pytest.mark.parametrize("quotes", [True, False])
def test_a_text_that_is_only_an_address_is_refused(address, quotes):
    one = task(1, "[Ada]PER left", body=address)
    if not quotes:
        del one["annotations"][0]["result"][0]["value"]["text"]
    with pytest.raises(CorpusError, match="only the address of its text"):
        read(json.dumps([one]))


@pytest.mark.parametrize(
    ("kind", "tag"), [("labels", "HyperText"), ("hypertextlabels", "HyperText"), ("paragraphlabels", "Paragraphs")]
)
def test_regions_that_are_not_on_plain_text_are_refused(kind, tag):
    one = task(1, "<p>Ada</p>")
    value = {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "startOffset": 0, "endOffset": 3, kind: ["PER"]}
    one["annotations"][0]["result"] = [{"type": kind, "value": value}]
    with pytest.raises(CorpusError, match=f"{tag} tag"):
        read(json.dumps([one]))


def test_a_fix_keeps_a_regions_id_its_relations_and_its_answers():
    one = task(1, "[Ada King]PER left [Oslo]LOC and [Bo]PER")
    ada, oslo, bo = one["annotations"][0]["result"]

    def answer(region, kind, **value):
        place = {name: region["value"][name] for name in ("start", "end", "text")}
        return {"id": region["id"], "from_name": kind, "to_name": "body", "type": kind, "value": place | value}

    relation = {"type": "relation", "from_id": ada["id"], "to_id": oslo["id"], "labels": ["left"]}
    answers = [answer(ada, "choices", choices=["sure"]), answer(ada, "textarea", text=["a note"])]
    one["annotations"][0]["result"] = [ada, *answers, oslo, bo, answer(bo, "choices", choices=["unsure"]), relation]
    file = read(json.dumps([one]))
    assert "a relation depends" in file.layout.cannot_hold(0, spans("[Ada King]PER"))
    [edited] = json.loads(render(file, {0: spans("[Ada]PER King left [Oslo]LOC")}))
    ada["value"] |= {"end": 3, "text": "Ada"}
    answers = [answer(ada, "choices", choices=["sure"]), answer(ada, "textarea", text=["a note"])]
    assert edited["annotations"][0]["result"] == [ada, *answers, oslo, relation]


def test_a_retyped_region_moves_to_the_control_that_has_its_type():
    one = task(1, "[Ada]PER left Oslo")
    one["annotations"][0]["result"] += regions("Ada left [Oslo]LOC", control="places")
    [edited] = json.loads(render(read(json.dumps([one])), {0: spans("[Ada]LOC left [Oslo]LOC")}))
    assert [region["from_name"] for region in edited["annotations"][0]["result"]] == ["places", "places"]


def test_prodigys_relations_follow_their_spans():
    tokens = json.dumps([{"start": a, "end": b} for a, b in [(0, 3), (4, 8), (9, 13), (14, 19)]])
    ada = '{"start": 0, "end": «8→3», "token_start": 0, "token_end": «1→0», "label": "PER"}'
    paris = '{"start": 14, "end": 19, "token_start": 3, "token_end": 3, "label": "«ORG→LOC»"}'
    relation = f'{{"head": «1→0», "child": 3, "head_span": {ada}, "child_span": {paris}, "label": "LEFT"}}'
    text = (
        f'{{"text": "Ada King left Paris", "tokens": {tokens}, "spans": [{ada}, {paris}], "relations": [{relation}]}}'
    )
    assert_edit(text, ["[Ada King]PER left [Paris]ORG"], ["[Ada]PER King left [Paris]LOC"])


def test_a_rejected_span_is_no_mention():
    text = '{"text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "X", "answer": "reject"}«→, {"start": 4, "end": 8, "label": "X", "answer": "accept"}»]}'  # noqa: E501
    assert_edit(text, ["Ada left"], ["Ada [left]X"])


WORDS = '["Ada", "King", "left", "Paris"]'
DIALECTS = {
    "GLiNER": f'[{{"tokenized_text": {WORDS}, "ner": [[0, «1→0», "PER"]«→, [3, 3, "LOC"]»]}}]',
    "SpERT": f'[{{"tokens": {WORDS}, "entities": [{{"type": "PER", "start": 0, "end": «2→1»}}'
    '«→, {"type": "LOC", "start": 3, "end": 4}»], "relations": [], "orig_id": 1}]',
    "tokens beside the text": f'{{"text": "Ada King left Paris", "tokens": {WORDS}, "spans": ['
    '{"start": 0, "end": «2→1», "label": "PER"}«→, {"start": 3, "end": 4, "label": "LOC"}»]}',
    "a pair of offsets": '{"text": "Ada King left Paris", "entities": [{"name": "Ada« King→»", "span": [0, «8→3»], '
    '"type": "PER"}«→, {"name": "Paris", "span": [14, 19], "type": "LOC"}»]}',
    "CLUENER": '{"text": "Ada King left Paris", "label": {"PER": {«"Ada King": [[0, 7]]→"Ada": [[0, 2]]»}'
    '«→, "LOC": {"Paris": [[14, 18]]}»}}',
    "a list with a quotation": '{"text": "Ada King left Paris", "label": [[0, «8→3», "PER", "Ada« King→»"]'
    '«→, [14, 19, "LOC", "Paris"]»]}',
    "fields that repeat the text": '{"text": "Ada King left Paris", "spans": [{"start": 0, "end": «8→3», '
    '"label": "PER", "surface": "Ada« King→»", "length": «8→3», "link": "Q1"}'
    '«→, {"start": 14, "end": 19, "label": "LOC", "surface": "Paris", "length": 5}»]}',
    "twin lists": '{"text": "Ada King left Paris", "label": [[0, «8→3», "PER"]«→, [14, 19, "LOC"]»], '
    '"entities": [[0, «8→3», "PER"]«→, [14, 19, "LOC"]»], "predicted": [[0, 8, "PER"]]}',
}  # fmt: skip


@pytest.mark.parametrize("name", DIALECTS)
def test_further_dialects(name):
    file = assert_edit(DIALECTS[name], ["[Ada King]PER left Paris"], ["[Ada]PER King left [Paris]LOC"])
    assert shown(read(render(file, {0: ()}, [file.sentences[0]]))) == ["Ada King left Paris", *shown(file)]


def test_sperts_relations_count_places_in_the_list():
    entities = [{"type": "X", "start": at, "end": at + 1} for at in (1, 2, 3)]
    file = read(json.dumps({"tokens": list("abcd"), "entities": entities, "relations": [{"head": 1, "tail": 2}]}))
    assert "a relation depends" in file.layout.cannot_hold(0, spans("a [b]X [c]X d"))
    assert json.loads(render(file, {0: spans("a b [c]X [d]X")}))["relations"] == [{"head": 0, "tail": 1}]
    assert json.loads(render(file, {0: spans("[a]X [b]X [c]X [d]X")}))["relations"] == [{"head": 2, "tail": 3}]


def test_token_offsets_with_no_sign_of_their_end_are_refused():
    text = json.dumps({"tokens": list("abcd"), "ner": [[0, 2, "X"]]})
    with pytest.raises(CorpusError, match="--offsets tokens,inclusive"):
        read(text)
    assert shown(read(text, offsets="tokens,inclusive")) == ["[a b c]X d"]


def test_a_second_field_of_spans_is_announced(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text(lines(record("[Ada]PER left", events=[[4, 8, "GO"]])))
    assert read_corpus(tmp_path).type_counts == {"PER": 1}
    assert "For those in `events`, give --column" in caplog.text


def test_a_record_with_no_spans_does_not_lend_its_predictions():
    text = lines(record("[Ada]PER left", pred=[[0, 3, "ORG"]]), record("Bo ran", pred=[[0, 2, "ORG"]]))
    assert shown(read(text)) == ["[Ada]PER left", "Bo ran"]


def test_a_file_with_no_sign_of_its_own_counts_as_the_others_do(tmp_path):
    (tmp_path / "train.jsonl").write_text(counted(TEXTS, "utf-16", quotes=False), "utf-8", newline="")
    (tmp_path / "test.jsonl").write_text(lines(record("[Bo]PER 🎉 likes Oslo")), "utf-8")
    file = read_corpus(tmp_path).files[0]
    assert json.loads(render(file, {0: spans("Bo x likes [Oslo]LOC")}))["label"] == [[12, 16, "LOC"]]


def test_a_types_number_follows_it():
    entities = [{"start": 2 * n, "end": 2 * n + 1, "label": kind, "label_id": n} for n, kind in enumerate("XY")]
    file = read(lines({"text": "a b", "spans": entities}))
    assert [span["label_id"] for span in json.loads(render(file, {0: spans("[a]Y [b]Y")}))["spans"]] == [1, 1]
    assert "no number for Z" in file.cannot_hold(0, spans("[a]Z"))


def test_relations_in_an_unknown_form_hold_their_record_still():
    file = read(json.dumps({"tokenized_text": list("abc"), "ner": [[0, 0, "X"]], "relations": [[0, 1, "near"]]}))
    assert "cannot be kept in step" in file.cannot_hold(0, ())


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"text": "Ada Bo Cy", "label": [[0, 3, "Ada", "X"], [4, 6, "Bo", "X"], [7, 9, "Cy", "X"]]}, "its own text"),
        ([{"tokenized_text": list("abc"), "ner": [[0, 1, "X"]]}] * 30, "--offsets tokens,inclusive"),
        (
            [{"data": {"text": "Ada"}, "annotations": [{"result": [{"type": "taxonomy", "value": {"start": 0}}]}]}],
            "Taxonomy",
        ),
    ],
)
def test_what_would_be_misread_is_refused(written, message):
    with pytest.raises(CorpusError, match=message):
        read(json.dumps(written))


def test_an_empty_object_among_lists_of_spans_is_an_empty_list():
    edited = '{"text": "Bo ran", "label": «{}→[[0, 2, "PER"]]»}\n{"text": "Ada left", "label": [[0, 3, "PER"]]}'
    assert_edit(edited, ["Bo ran", "[Ada]PER left"], ["[Bo]PER ran", "[Ada]PER left"])


def test_spans_that_are_grouped_in_one_record_and_listed_in_another_are_refused():
    mixed = '{"text": "Bo ran", "label": {"PER": {"Bo": [[0, 1]]}}}\n{"text": "Ada left", "label": [[0, 3, "PER"]]}'
    with pytest.raises(CorpusError, match=r"line 2.*Write all records in one way"):
        read(mixed)
