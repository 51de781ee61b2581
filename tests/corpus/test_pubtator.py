import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, before, read, shown
from tests.support import SHARED, needs_shared, sentence

TEXT = "7|t|Aspirin and gout\n7|a|Acute gout hurts. Rats got zinc.\n"
WAS = ["[Aspirin]Drug and [gout]Disease", "Acute [gout]Disease hurts .", "Rats got [zinc]Drug ."]
NOW = ["[Aspirin]Chemical and [gout]Disease", "[Acute gout]Disease hurts .", "[Rats]Species got zinc ."]
PLAIN = (
    f"{TEXT}7\t0\t7\tAspirin\t«Drug→Chemical»\tD1\n7\t12\t16\tgout\tDisease\tD2\n"
    "7\t«23→17»\t27\t«→Acute »gout\tDisease\tD2\n«→7\t35\t39\tRats\tSpecies\t-\n»«7\t44\t48\tzinc\tDrug\tD3\n→»"
)
DIALECTS = {
    "plain": PLAIN + "\n",
    "relations": PLAIN + "7\tCID\tD1\tD2\n7\tAssociation\tD2\tD1\tNovel\n\n",
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "spaces added after a title": PLAIN.replace("gout\n7|a", "gout  \n7|a"),
    "a blank line first": "\n" + PLAIN,
    "no concepts": PLAIN.replace("\tD1", "").replace("\tD2", "").replace("\tD3", "").replace("\t-", ""),
    "composite mentions": PLAIN.replace("\tD2", "\tD2|-1\tgout|pain").replace("\t-\n", "\t-1\n").replace("D1", "-1"),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(name):
    assert assert_edit(DIALECTS[name], WAS, NOW).layout.describe()["format"] == "PubTator"


def test_each_article_is_a_document_with_its_id():
    file = read(f"{TEXT}\n8|t|No abstract\n8|a|\n9|t|Flu\n9\t0\t3\tFlu\tDisease", "corpus.tsv")
    places = [(one.document, one.record, one.line) for one in file.sentences]
    assert places == [(0, "7", 1), (0, "7", 2), (0, "7", 2), (1, "8", 4), (2, "9", 6)]
    assert render(file, {4: ()}).endswith(b"9|t|Flu")


def test_offsets_in_bytes_are_written_in_bytes():
    text = "1|t|β-blockers\n1|a|Treat acute gout.\n1\t«24→18»\t28\t«→acute »gout\tDisease\n"
    assert_edit(text, ["β - blockers", "Treat acute [gout]Disease ."], ["β", "Treat [acute gout]Disease"])


def test_a_relation_keeps_a_mention_of_each_of_its_concepts():
    file = read(before(DIALECTS["relations"]))
    assert "a relation depends on it" in file.cannot_hold(0, file.sentences[0].spans[:1])
    assert file.cannot_hold(1, ()) is None


def test_a_nested_mention_is_read_and_a_misplaced_one_is_kept():
    kept = "7\t23\t27\tgout\tDisease\n7\t30\t34\tflux\tDisease\n"
    file = read(f"{TEXT}7\t0\t7\tAspirin\tDrug\n7\t17\t27\tAcute gout\tDisease\n{kept}")
    assert (shown(file)[1], file.layout.untouched) == ("[Acute [gout]Disease]Disease hurts .", 1)
    assert render(file, {0: ()}).decode().endswith(kept)


def test_what_cannot_be_written():
    file = read(TEXT)
    assert "between tabs" in file.cannot_hold(0, (Span(0, 1, "A\tB"),))
    with pytest.raises(CorpusError, match="cannot be added"):
        render(file, {}, [sentence("Flu")])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("7\t2\t9\tAspirin\tDrug", "line 3: .* quotes 'Aspirin'"),
        ("8\t0\t7\tAspirin\tDrug", "line 3: .* no mention or relation of an article above"),
        ("7\t0\tx\tAspirin\tDrug", "line 3: .* Mend or remove"),
        ("7\t0\t7\tAspirin", "line 3: .* Mend or remove"),
    ],
)
def test_errors(line, message):
    with pytest.raises(CorpusError, match=message):
        read(TEXT + line)


def test_columns_between_bars_are_not_pubtator():
    assert shown(read("don|t|O\nAda|N|B-PER\nleft|V|O\n")) == ["don [Ada]PER left"]


@needs_shared
def test_the_ncbi_disease_corpus():
    file = read_file(SHARED / "corpora/more-formats/pubtator.ncbi.txt")
    assert sum(len(one.spans) for one in file.sentences) == 204
    assert len({one.record for one in file.sentences}) == 20
