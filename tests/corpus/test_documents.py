"""Texts are cut into sentences, which know their record; and what nobody annotated is left out."""

import gzip
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.summary import summarize
from spanmend.corpus.text.sentences import sentence_starts
from spanmend.corpus.writing import render, write_corpus
from spanmend.errors import CorpusError, SpanmendError
from spanmend.measure.changes import compare
from spanmend.measure.scoring import score
from spanmend.rank.simulation import read_truth
from tests.corpus.cases import read, shown, spans
from tests.corpus.exports import lines, record, task, write_export
from tests.support import run, sentence, write_conll


@pytest.mark.parametrize(
    "marked",
    [
        'Dr. Byron met the U.S. Navy. |"Go!" she said.\n\n|Next 北京。|上海',
        "Am 3. Mai kam er bzw. sie. |Dann ging er.",
        "we met . |they left . |it rained",
        "यह है। |वह है।",
        "We met\xa0J. Smith\u2009K. Li\x85M. Roy.\u3000|They left.",
        "A stray \udc80 byte. |Next one.",
    ],
)
def test_where_sentences_start(marked):
    text, pieces = marked.replace("|", ""), marked.split("|")
    assert [text[start:end] for start, end in pairwise([0, *sentence_starts(text), len(text)])] == pieces


def test_a_long_quotation_and_a_table_are_cut_too():
    quotation = '"' + "We have won again and we are glad of it. " * 8 + '"'
    assert len(sentence_starts(quotation)) == 7
    table = "Leeds United 3 Hull City 2 " * 50
    assert {table[start : start + 4] for start in sentence_starts(table)} <= {"Leed", "Hull"}
    assert len(sentence_starts(table)) > 8


def test_a_text_longer_than_the_library_is_given_at_once():
    assert sentence_starts("Ada went home. " * 2000) == list(range(15, 30_000, 15))


@given(st.text(" .!\"'(A\nb北。", max_size=400), st.integers(1, 30))
def test_starts_rise_and_lie_inside_the_text(piece, times):
    text = piece * times
    assert all(left < right for left, right in pairwise([0, *sentence_starts(text), len(text) or 1]))


def test_sentences_know_their_record_and_their_document():
    file = read(lines(record("[Ada]PER left. Bo came.", id=7), record("It rained.", id="b")))
    assert [(one.record, one.document, one.line) for one in file.sentences] == [(7, 0, 1), (7, 0, 1), ("b", 1, 2)]
    assert [one.record for one in read(json.dumps([record("A."), record("B.")])).sentences] == ["#1", "#2"]
    assert shown(read(lines(record("Ada left. Bo came.")), whole_records=True)) == ["Ada left . Bo came ."]


def test_no_sentence_ends_inside_a_mention_and_that_mention_can_be_mended():
    file = read(lines(record("We met [Oslo. Bo]LOC came. It rained.")))
    assert shown(file) == ["We met [Oslo . Bo]LOC came .", "It rained ."]
    mended = render(file, {0: spans("We met [Oslo]LOC . [Bo]PER"), 1: spans("[It]ORG")})
    assert mended.decode() == lines(record("We met [Oslo]LOC. [Bo]PER came. [It]ORG rained."))


def test_the_lines_of_a_tokenised_text_are_its_sentences():
    written = ["A heading", "Ada left . Bo came .", *["It rained ."] * 6]
    assert shown(read(lines(record("\n".join(written))))) == written
    assert shown(read(lines(record("\n".join(written[:2]))))) == ["A heading", "Ada left .", "Bo came ."]


def test_versions_that_are_cut_differently_are_compared(tmp_path):
    old = read_corpus(write_export(tmp_path / "a.json", task(1, "See [Oslo. Bo]LOC came. [Cy]ORG sat.")))
    new = read_corpus(write_export(tmp_path / "b.json", task(1, "See [Oslo]LOC. Bo came. [Cy]PER sat.")))
    assert [(change.sentence, change.kind) for change in compare(old, new).changes] == [
        (0, "span_changed"),
        (1, "type_changed"),
    ]
    assert [change.sentence for change in compare(new, old).changes] == [0, 2]
    columns = read_corpus(write_conll(tmp_path / "c.conll", "See [Oslo]LOC . Bo", "came . [Cy]PER sat ."))
    assert score(new, columns).to_dict()["f1"] == 100
    assert read_truth(old, columns) == [spans("See [Oslo]LOC"), spans("[Cy]PER")]


@pytest.fixture
def export(tmp_path):
    skipped = task(4, "[Di]PER hid.")
    skipped["annotations"][0]["was_cancelled"] = True
    tasks = (
        task(1, body="Bo ran."),
        task(2, "[Ada]PER left."),
        task(3, predicted="[Cy]ORG sat."),
        skipped,
        task(5, "No."),
    )
    return write_export(tmp_path / "export.json", *tasks)


def test_unannotated_tasks_are_counted_and_left_alone(export):
    corpus = read_corpus(export)
    assert shown(corpus.files[0]) == ["[Ada]PER left .", "No ."]
    counts = summarize(corpus)
    assert (counts["sentences"], counts["mentions"], counts["unannotated_documents"]) == (2, 1, 3)
    tasks = json.loads(render(corpus.files[0], {1: spans("[No]ORG")}, [sentence("[Ed]PER sang")]))
    assert tasks[:4] == json.loads(export.read_text())[:4]
    assert [one["annotations"][0]["result"][0]["value"]["text"] for one in tasks[4:]] == ["No", "Ed"]
    assert {region["to_name"] for one in tasks[4:] for region in one["annotations"][0]["result"]} == {"body"}


def test_predictions_are_read_only_on_request(export, tmp_path):
    everything = read_corpus(export, ReadOptions(with_unannotated=True))
    assert shown(everything.files[0])[2] == "[Cy]ORG sat ."
    texts = "[Bo]PER ran.", "[Ada]PER left.", "Cy sat.", "Di hid.", "No."
    model = write_export(tmp_path / "model.json", *(task(n, predicted=text) for n, text in enumerate(texts)))
    with pytest.raises(CorpusError, match=r"a prediction is no annotation.*--with-unannotated"):
        read_corpus(model)
    assert json.loads(run("score", export, model, "--json").stdout)["f1"] == 100


def test_a_part_with_no_entity_layer_is_left_out(tmp_path):
    write_conll(tmp_path / "nw/wsj/a.conll", *["[Ada]PER left"] * 10)
    write_conll(tmp_path / "nw/wsj/short.conll", "yes")
    write_conll(tmp_path / "pt/nt/40/b.conll", "Peter spoke")
    for number in range(10):
        write_conll(tmp_path / f"raw/{number}.conll", *["Bo ran far"] * 5)
    corpus = read_corpus(tmp_path)
    assert [file.name for file in corpus.files if file.sentences] == ["nw/wsj/a.conll", "nw/wsj/short.conll"]
    assert summarize(corpus)["unannotated_sentences"] == 51
    assert len(read_corpus(tmp_path, ReadOptions(with_unannotated=True)).sentences) == 62
    written = write_corpus(corpus, {}, tmp_path / "corrected")
    assert [path.read_bytes() for path in written] == [file.data for file in corpus.files]


@pytest.mark.parametrize("pattern", ["pt", "pt/nt", "pt/*", "*/nt/*", "**/nt/**", "b.*", "pt/nt/", "./all/pt"])
def test_exclude(tmp_path, pattern):
    for name in ("all/nw/a.conll", "all/pt/nt/b.conll"):
        write_conll(tmp_path / name, "[Ada]PER left")
    listed = json.loads(run("check", "all", "--exclude", pattern, "--json", cwd=tmp_path).stdout)["files"]
    assert [file["name"] for file in listed] == ["nw/a.conll"]


def test_excluding_everything_is_refused(tmp_path):
    with pytest.raises(SpanmendError, match="leaves no file"):
        read_corpus(write_conll(tmp_path / "a.conll", "[Ada]PER"), ReadOptions(exclude=("*",)))


def test_a_corpus_is_known_by_its_contents_whatever_its_name(tmp_path, caplog):
    for name in ("citation.tsv", "notice_test.txt", "license-terms.txt"):
        write_conll(tmp_path / name, "[Ada]PER left")
    (tmp_path / "README.txt").write_text(
        "Each line has a token and its tag:\nAda B-PER\nand so on\nThat is all of it.\n"
    )
    (tmp_path / "LICENSE.txt").write_text("Do as you like.\n")
    assert [file.name for file in read_corpus(tmp_path).files] == [
        "citation.tsv",
        "license-terms.txt",
        "notice_test.txt",
    ]
    assert "LICENSE" not in caplog.text


def test_gzip(tmp_path):
    with gzip.GzipFile(tmp_path / "dev.jsonl.gz", "wb", mtime=1234) as file:
        file.write(lines(record("[Ada]ORG left.")).encode())
    corpus = read_corpus(tmp_path)
    [packed] = corpus.files
    assert (packed.role, render(packed, {0: packed.sentences[0].spans})) == ("dev", packed.data)
    changed = render(packed, {0: spans("[Ada]PER")})
    assert gzip.decompress(changed).decode() == lines(record("[Ada]PER left."))
    assert (changed[4:8], changed[10:20]) == (packed.data[4:8], b"dev.jsonl\0")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'<?xml version="1.0"?><xmi:XMI xmlns:xmi="x"></xmi:XMI>', "XMI.*WebAnno TSV 3"),
        (b"<collection><document><passage><offset>0</offset>", "BioC.*PubTator"),
        (b'{"documents": [{"passages": [{"infons": {}, "text": "a"}]}]}', "BioC"),
        (b'version: "3.1"\nnlu:\n- intent: greet\n  examples: |\n    - hi [Ada](name)\n', "Rasa.*convert"),
        (b'{"rasa_nlu_data": {"common_examples": []}}', "Rasa"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "workbook.*CSV"),
    ],
)
def test_formats_that_are_not_read_are_named(data, message):
    with pytest.raises(CorpusError, match=message):
        read(data)


def test_every_guessed_encoding_is_announced_with_its_line(tmp_path, caplog):
    (tmp_path / "a.conll").write_bytes("We O\ndo O\nn’t O\nAda B-PER\n".encode("cp1252"))
    (tmp_path / "b.conll").write_bytes("Москва B-LOC\nбольшой O\nгород O\n".encode("cp1251"))
    assert [one.tokens[-2] for one in read_corpus(tmp_path).sentences] == ["n’t", "большой"]
    assert "a.conll, line 3: not valid UTF-8, so read as cp1252" in caplog.text
    assert "b.conll, line 1: not valid UTF-8, so read as cp1251" in caplog.text


def test_json_is_never_guessed():
    data = lines(record("[Zoë]PER left.")).encode() + b'{"text": "\x93Hi\x94", "label": []}\n'
    with pytest.raises(CorpusError, match="line 2: JSON must be UTF-8"):
        read(data)
    assert render(read(data, encoding="utf-8"), {0: spans("[Zoë left]PER")}) == data.replace(b"0, 3", b"0, 8")
