"""Mentions inside mentions, in every format that can hold them."""

import io
import json
import random
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest

from benchmarks.writers import WRITERS
from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.nesting import depths, inner_first, outer_first
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_again, read_file
from spanmend.corpus.schemes import to_bio
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import after, assert_edit, before, read, shown, spans
from tests.corpus.exports import task
from tests.corpus.test_webanno import ENTITY, RELATION, export
from tests.support import SHARED, needs_shared, sentence

TYPES = ("PER", "ORG", "LOC")
WORDS = ("Ada", "Bank", "of", "Peru", "é", "new", "12")
OPENING = sentence("So the Bank of Peru hired Ada at last .")._replace(spans=spans("a b [c d [e]LOC]ORG f [g]PER"))
CLOSING = sentence("And then [Bo]PER rained on us all day .")


def stacked(joint, width=0, order=outer_first):
    def write(sentences):
        lines = []
        for tokens, mentions, *_ in sentences:
            layers = [to_bio(layer, len(tokens)) for layer in depths(mentions, order) or [()]]
            for token, *tags in zip(tokens, *layers, strict=True):
                while len(tags) > 1 and tags[-1] == "O":
                    tags.pop()
                lines.append(f"{token}\t{joint.join(tags + ['O'] * (width - len(tags)))}\n")
            lines.append("\n")
        return "".join(lines).encode()

    return write


NESTING = (
    *("doccano JSONL", "Prodigy JSONL", "GLiNER", "Label Studio JSON", "Label Studio CSV"),
    *("PubTator", "WebAnno TSV", "OntoNotes names", "inline XML", "CoNLL-2012"),
)
FORMATS = {name: WRITERS[name] for name in NESTING} | {
    "three columns": ("corpus.tsv", stacked("\t", width=3)),
    "further tags": ("corpus.tsv", stacked("\t")),
    "the innermost first": ("corpus.tsv", stacked("\t", order=inner_first)),
    "bars": ("corpus.tsv", stacked("|")),
}
BRACKETS = ("OntoNotes names", "inline XML", "CoNLL-2012")


def can_hold(name, mentions):
    if name in BRACKETS:
        return not any(a.clashes(b) and a.bounds != b.bounds for a, b in combinations(mentions, 2))
    return name != "three columns" or len(depths(mentions)) <= 3


def edited(chance, mentions, length):
    """With mentions removed, retyped, moved and added, at any depth."""

    def anywhere(kind):
        return Span(*sorted(chance.sample(range(length + 1), 2)), kind)

    fates = ((span, span, span._replace(type=chance.choice(TYPES)), anywhere(span.type), None) for span in mentions)
    added = (anywhere(chance.choice(TYPES)) for _ in range(chance.randrange(3)))
    return tuple(sorted({*filter(None, map(chance.choice, fates)), *added}))


def random_sentence(chance, name):
    tokens = ("The", *chance.choices(WORDS, k=chance.randint(1, 4)), "won", ".")
    mentions = edited(chance, edited(chance, (), len(tokens) - 1), len(tokens) - 1)
    return Sentence(tokens, mentions if can_hold(name, mentions) else ())


def lines_of_others(name, data):
    """What an edit of the sentences between the first and the last must leave, in order."""
    text = data.decode()
    if name in ("GLiNER", "Label Studio JSON", "Label Studio CSV", "PubTator"):
        return re.findall(r".{0,6}(?:Bank of Peru hired|\"hired\"|rained).{0,8}", text)
    return [*text.splitlines()[:1], *re.findall(r".*(?:hired|last|rained).*", text)]


@pytest.mark.parametrize("name", FORMATS)
def test_random_edits_are_stored_unless_the_format_cannot_hold_them(name):
    chance, (file_name, write) = random.Random(name), FORMATS[name]
    for _ in range(25):
        middle = [random_sentence(chance, name) for _ in range(3)]
        sentences = [OPENING, *middle, CLOSING]
        file = read(write(sentences), file_name, column="all")
        assert [one[:2] for one in file.sentences] == [one[:2] for one in sentences]
        assert (file.layout.untouched, render(file, dict(enumerate(one.spans for one in sentences)))) == (0, file.data)

        wishes = {at: edited(chance, one.spans, len(one.tokens) - 1) for at, one in enumerate(middle, 1)}
        changes = {at: new for at, new in wishes.items() if can_hold(name, new)}
        assert [at for at, new in wishes.items() if not file.cannot_hold(at, new)] == list(changes)
        data = render(file, changes)
        again = read(data, file_name, column="all")
        assert [one[:2] for one in again.sentences] == [
            (one.tokens, changes.get(at, one.spans)) for at, one in enumerate(sentences)
        ]
        assert lines_of_others(name, data) == lines_of_others(name, file.data)
        assert not any(one.malformed for one in again.sentences)
        if name == "inline XML":
            assert "".join(ElementTree.fromstring(data).itertext()) == "".join(
                ElementTree.fromstring(file.data).itertext()
            )


def test_random_edits_in_brat(tmp_path):
    chance, path = random.Random(0), tmp_path / "a.ann"
    path.with_suffix(".txt").write_text(" ".join(OPENING.tokens))
    discontinuous = b"T1\tX 0 2;7 11\tSo Bank\n"
    file = read(discontinuous, path)
    for _ in range(40):
        new = edited(chance, file.sentences[0].spans, len(OPENING.tokens))
        file = read(render(file, {0: new}), path)
        assert (file.sentences[0].spans, file.layout.untouched) == (new, 1)
        assert file.data.startswith(discontinuous)


def test_random_edits_in_parquet():
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    chance, packed = random.Random(0), io.BytesIO()
    record = {"text": "Ada left the Bank of Peru", "spans": [{"start": 0, "end": 3, "label": "PER"}], "note": "kept"}
    pq.write_table(pa.Table.from_pylist([record, record]), packed)
    file = read(packed.getvalue(), "a.parquet")
    for _ in range(15):
        new = edited(chance, file.sentences[0].spans, 6)
        file = read(render(file, {0: new}), "a.parquet")
        assert file.sentences[0].spans == new
        assert pq.read_table(io.BytesIO(file.data)).to_pylist()[1] == record


def test_a_new_region_does_not_take_the_id_of_one_that_has_grown():
    file = read(json.dumps([task(1, "the Bank of [Peru]LOC")]), "a.json")
    as_project = replace(file.layout.guesses, control="ner")
    for marked in ("the [Bank]ORG of Peru", "the [Bank of Peru]ORG", "the [[Bank]ORG of Peru]ORG"):
        file = read_again(file, file.layout.options, as_project, file.data)
        file = read(render(file, {0: spans(marked)}), "a.json")
    assert len({region["id"] for region in json.loads(file.data)[0]["annotations"][0]["result"]}) == 2


def test_brat_keeps_what_belongs_to_each_depth(tmp_path):
    path = tmp_path / "a.ann"
    path.with_suffix(".txt").write_text("the Bank of Peru won\n")
    text = (
        "T1\t«ORG 4 16\tBank→ORG 0 16\tthe Bank» of Peru\nT2\t«LOC→GPE» 12 16\tPeru\nT3\tX 0 3;17 20\tthe won\n"
        "A1\tOld T2\n#1\tAnnotatorNotes T1\tsure\nR1\tIn Arg1:T1 Arg2:T2\n«→T4\tFAC 4 8\tBank\n»"
    )
    file = assert_edit(text, ["the [Bank of [Peru]LOC]ORG won"], ["[the [Bank]FAC of [Peru]GPE]ORG won"], path)
    assert (file.layout.untouched, file.layout.inner) == (1, {0: (Span(3, 4, "LOC"),)})
    assert "LOC mention cannot be deleted" in file.cannot_hold(0, spans("the [Bank of Peru]ORG"))


def test_a_prodigy_relation_follows_its_own_of_two_equal_spans():
    def span(end, label):
        return {"start": 0, "end": end, "label": label}

    def record(*mentions):
        relation = {"head": 0, "child": 1, "head_span": mentions[0], "child_span": mentions[-1], "label": "in"}
        return json.dumps({"text": "Peru won", "spans": mentions, "relations": [relation]})

    won = {"start": 5, "end": 8, "label": "X"}
    file = read(record(span(4, "GPE"), span(4, "ORG"), won))
    assert render(file, {0: spans("[[Peru]GPE]LOC [won]X")}).decode() == record(span(4, "GPE"), span(4, "LOC"), won)
    assert render(file, {0: spans("[Peru]GPE [won]X")}).decode() == record(span(4, "GPE"), won)
    assert "relation" in file.cannot_hold(0, spans("[Peru]ORG [won]X"))


def test_spert_relations_follow_their_places_in_the_list():
    def record(*mentions, head, tail):
        entities = [dict(zip(("start", "end", "type"), one, strict=True)) for one in mentions]
        return json.dumps([{"tokens": list("abcd"), "entities": entities, "relations": [{"head": head, "tail": tail}]}])

    file = read(record((1, 3, "X"), (2, 3, "Y"), head=0, tail=1), "a.json")
    expected = record((0, 4, "Z"), (1, 3, "X"), (2, 3, "Y"), head=1, tail=2)
    assert render(file, {0: spans("[a [b [c]Y]X d]Z")}).decode() == expected


def test_webanno_numbers_a_mention_that_gets_company():
    body = """#Text=Bank Peru won
    1-1 0-4 Bank «_→ORG[1]» _ _
    1-2 5-9 Peru LOC«→[2]|ORG[1]» _ _
    1-3 10-13 won X by 1-2«→[2_0]»"""
    assert_edit(
        export(body, f"#T_SP={ENTITY}|value\n{RELATION}"), ["Bank [Peru]LOC [won]X"], ["[Bank [Peru]LOC]ORG [won]X"]
    )


def test_webanno_keeps_stacked_slots_with_their_mentions():
    body = """#Text=a b c
    1-1 0-1 a «_→_[2]|in[1]» «_→_|1-3» X«→[2]|Y[1]»
    1-2 2-3 b in«→[1]» 1-3 Y«→[1]»
    1-3 4-5 c _ _ Z"""
    layers = f"#T_SP={ENTITY}|ROLE_{ENTITY}:a_b.Link|{ENTITY}|value\n"
    assert_edit(export(body, layers), ["[a]X [b]Y [c]Z"], ["[[a]X b]Y [c]Z"])


@pytest.mark.parametrize(
    ("text", "was", "now"),
    [
        ("<s>a «→<X><Y>»b«→</Y>» «→<Z>»c«→</Z></X>» <X>d</X></s>", "a b c [d]X", "a [[b]Y [c]Z]X [d]X"),
        ("<s>a <X>«→<Y>»b«→</Y>»</X></s>", "a [b]X", "a [[b]X]Y"),
        ('<s>a «<X id="1">→»<Y>b</Y> c«</X>→» d</s>', "a [[b]Y c]X d", "a [b]Y c d"),
        ("<s>a «→<Z>»<drug>b</drug> <dose>c</dose>«→</Z>»</s>", "a [b]drug [c]dose", "a [[b]drug [c]dose]Z"),
    ],
)
def test_inline_tags_with_shared_edges(text, was, now):
    assert_edit(text, [was], [now])


def test_equal_brackets_keep_their_order():
    row = "d 0 {} w N * - - - - {} -\n".format
    assert_edit(row(0, "(PER(ORG*") + row(1, "*))") + row(2, "«*→(X)»"), ["[[w w]ORG]PER w"], ["[[w w]ORG]PER [w]X"])


@pytest.mark.parametrize("name", ["columns", "Hugging Face JSONL", "CoNLL-U"])
def test_a_flat_file_refuses_an_overlap(name):
    file_name, write = WRITERS[name]
    file = read(write([CLOSING]), file_name, column="all")
    assert "cannot store" in file.cannot_hold(0, OPENING.spans)


STACKED = {
    "the inner moves up": ("a «B-X→O» O\nb «I-X B-Y→B-Y O»\nc O O\n", "[a [b]Y]X c", "a [b]Y c"),
    "the inner moves down": ("a «O→B-X» O\nb «B-Y O→I-X B-Y»\nc O O\n", "a [b]Y c", "[a [b]Y]X c"),
    "all is emptied": ("a «B-X→O» O\nb «I-X B-Y→O O»\nc O O\n", "[a [b]Y]X c", "a b c"),
    "the first column is emptied": ("a «B-X→O» O\nb O B-Y\nc O O\n", "[a]X [b]Y c", "a [b]Y c"),
    "the innermost is first": ("a O B-X\nb B-«Y→Z» I-X\nc «O→B-Y» «O→I-X»\n", "[a [b]Y]X c", "[a [b]Z [c]Y]X"),
    "layers stay apart": ("a B-«X→Z» B-Y\nb «B-X→O» B-Y\nc O O\n", "[[a]X]Y [[b]X]Y c", "[[a]Y]Z [b]Y c"),
    "an empty column of underscores": ("a B-X _\nb I-X «_→B-Y»\nc _ _\n", "[a b]X c", "[a [b]Y]X c"),
    "rows cut short": (
        "a B-X O\nb I-X B-Y\nc I-X«→ B-Y»\nd O\ne O O\nf O O\n",
        "[a [b]Y c]X d e f",
        "[a [b]Y [c]Y]X d e f",
    ),
    "bars in BMES": ("a B-X|B-Y\nb M-X|M-Y\nc M-X|E-Y\nd E-X«→|S-Z»\ne O\n", "[[a b c]Y d]X e", "[[a b c]Y [d]Z]X e"),
    "the last bar goes": ("a B-X\nb I-X«|B-Y→»\nc O\n", "[a [b]Y]X c", "[a b]X c"),
    "a note": ("a\tB-X«→\tB-Y»\tnot sure\nb\tI-X\tB-Y\t\nc\tO\nd\tO\ne\tO\n", "[a [b]Y]X c d e", "[[a]Y [b]Y]X c d e"),
    "a twin": (
        "word,tag,tag_id\na,«B-X,1→O,0»\nb,«I-X|B-Y,2→B-Y,3»\nc,O,0\nd,B-Y,3\n",
        "[a [b]Y]X c [d]Y",
        "a [b]Y c [d]Y",
    ),
}


@pytest.mark.parametrize(("text", "was", "now"), STACKED.values(), ids=STACKED)
def test_stacked_tags(text, was, now):
    assert_edit(text, [was], [now], column="all")
    assert shown(read(after(text), column="all")) == [now]


@pytest.mark.parametrize("name", ["three columns", "further tags", "bars"])
def test_a_nested_sentence_can_be_appended(name):
    write = FORMATS[name][1]
    assert render(read(write([OPENING, CLOSING]), column="all"), {}, [OPENING]) == write([OPENING, CLOSING, OPENING])


def test_what_a_line_of_tags_cannot_say_is_refused():
    file = read("a B-X\nb I-X B-Y\nc O\nNew York B-X\nd I-X\ne O\n")
    assert "New York" in file.cannot_hold(0, spans("a b c [[NY]Y d]X"))
    with pytest.raises(CorpusError, match=r"'I-X\|B-Y' holds several tags"):
        read("a B-X O\nb I-X|B-Y B-Z\nc O O\n", column="all")
    with pytest.raises(CorpusError, match="mentions that overlap"):
        render(read("a B-X\nb O\n"), {}, [OPENING])


def test_iob1_at_a_cut_between_sentences():
    text = "id word one two\n1-1 a O O\n1-2 b «I-X→O» O\n2-1 c «B→I»-X I-Y\n2-2 d I-X O\n2-3 e O O\n"
    file = read(before(text), column="all", scheme="IOB1")
    assert shown(file) == ["a [b]X", "[[c]Y d]X e"]
    assert render(file, {0: ()}).decode() == after(text)
    assert render(file, {1: file.sentences[1].spans}) == file.data


@needs_shared
def test_nerel_becomes_its_corrected_version():
    folder, options = SHARED / "corpora/layers/ru-nerel-nested", ReadOptions(column="all")
    old, new = (read_file(folder / name, options) for name in ("original.conll", "corrected.conll"))
    changes = {at: one.spans for at, one in enumerate(new.sentences) if one.spans != old.sentences[at].spans}
    assert changes
    assert render(old, changes) == new.data
