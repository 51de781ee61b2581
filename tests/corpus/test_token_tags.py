"""Columns with one label for each token, such as parts of speech."""

import csv
import io
import json
import random

import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus, read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import after, before, read
from tests.support import SHARED, needs_shared

TAGS = ("NN", "DT", "VBZ", "#", ",", "$", "-LRB-", "PRP$", "N|sg", "ADP+DET", "''", "-", "O", ":")
WORDS = [*(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"), ",", "$", "(", "é", "O", "12", "<"]


def tagged(file):
    return [" ".join(f"{one.tokens[start]}/{tag}" for start, _, tag in one.spans) for one in file.sentences]


def as_spans(tags):
    return tuple(Span(at, at + 1, tag) for at, tag in enumerate(tags))


def by_row(template, head="", opening="", line_end="\n"):
    def write(sentences):
        blocks = ("".join(template.format(i=i, word=w, tag=t) for i, (w, t) in enumerate(one, 1)) for one in sentences)
        return (head + "".join(f"{opening}{block}\n" for block in blocks)).replace("\n", line_end)

    return write


def as_csv(sentences):
    rows = [(number, *pair) for number, one in enumerate(sentences) for pair in one]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([("sentence_id", "word", "category"), *rows])
    return text.getvalue()


def as_json(sentences, spell=str):
    records = (
        {"tokens": [w for w, _ in one], "pos_tags": [spell(t) for _, t in one], "ner_tags": ["O"] * len(one)}
        for one in sentences
    )
    return "".join(json.dumps(record) + "\n" for record in records)


MULTIWORD = "# text = a\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n0.1\tgone\t_\tVERB\tVB\t_\t_\t_\t0:root\t_\n"
FORMATS = {
    "spaces": (by_row("{word} {tag}\n"), "2"),
    "tabs and CRLF": (by_row("{word}\t{tag}\n", line_end="\r\n"), "2"),
    "a header": (by_row("{word}\t{tag}\n", head="word\tpos\n"), "pos"),
    "the tag first": (by_row("{tag}\t{word}\n", head="pos\tword\n"), "pos"),
    "beside entities": (by_row("{word} {tag} O\n", head="-DOCSTART- -X- O\n\n"), "2"),
    "markup": (by_row("{word}\t{tag}\n", opening='<s id="a">\n'), "2"),
    "CSV": (as_csv, "category"),
    "JSON": (as_json, "pos_tags"),
    "UPOS": (by_row("{i}\t{word}\t_\t{tag}\tX\t_\t0\tdep\t_\tNER=O\n", opening=MULTIWORD), "upos"),
    "XPOS": (by_row("{i}\t{word}\t_\tX\t{tag}\t_\t0\tdep\t_\t_\n", opening=MULTIWORD, line_end="\r\n"), "XPOS"),
}


@pytest.mark.parametrize(("write", "column"), FORMATS.values(), ids=FORMATS)
def test_random_edits_change_only_the_cells_of_the_tags(write, column):
    chance = random.Random(1)
    for _ in range(10):
        texts = [chance.choices(WORDS, k=chance.randint(2, 9)) for _ in range(30)]
        old, new = ([[(word, chance.choice(TAGS)) for word in text] + [("#", "#")] for text in texts] for _ in range(2))
        file = read(write(old), column=column)
        assert tagged(file) == [" ".join(map("/".join, one)) for one in old]
        assert file.layout.layer_kind == "tags"
        assert render(file, {at: as_spans(tag for _, tag in one) for at, one in enumerate(new)}).decode() == write(new)


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("dogs N|pl\nbark V|pl\ncats N|pl\n", "2", "dogs/N|pl bark/V|pl cats/N|pl"),
        ("dogs\tN|3\nbark\tV|3\ncats\tN|3\n", "2", "dogs/N|3 bark/V|3 cats/N|3"),
        ("word\tpos\nI\tO\nsee\tV\nyou\tO\n", "pos", "I/O see/V you/O"),
        ("the,det\nold,adj\nman,noun\nthe,det\nboats,noun\n", "2", "the/det old/adj man/noun the/det boats/noun"),
        ("# a comment\n# sym\n5 num\nor conj\n6 num\n% sym\n", "2", "#/sym 5/num or/conj 6/num %/sym"),
    ],
)
def test_tags_that_look_like_something_else(text, column, expected):
    assert tagged(read(text, column=column)) == [expected]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Mia NNP\nsang VBD\n", "1"),
        ("1\tMia\tNNP\n2\tsaw\tVBD\n3\tBo\tNNP\n", "2"),
        ("1\tMia\n2\tsang\n", "2"),
        ("word,pos\nMia,NNP\nsang,VBD\n", "word"),
        ("1\tMia\tMia\tPROPN\tNNP\t_\t0\troot\t_\t_\n2\tsang\tsing\tVERB\tVBD\t_\t1\tdep\t_\t_\n", "2"),
    ],
)
def test_the_tokens_are_not_their_own_tags(text, column):
    with pytest.raises(CorpusError, match="holds no entity tags"):
        read(text, column=column)


def test_what_cannot_be_a_tag_is_refused():
    file = read("# #\n5 CD\nor CC\n6 CD\n", column="2")
    rest = file.sentences[0].spans[1:]
    assert "no tag" in file.cannot_hold(0, rest)
    assert "several" in file.cannot_hold(0, (Span(0, 4, "CD"),))
    for tag, reason in (("_", "no tag"), ("A B", "space"), ("hash", "comment")):
        assert reason in file.cannot_hold(0, (Span(0, 1, tag), *rest))


def test_a_token_with_no_tag_can_get_one():
    text = "word\tpos\nMia\tNNP\nsang\t«_→VBD»\nwell\t\n\nso\t_\n"
    file = read(before(text), column="pos")
    assert tagged(file) == ["Mia/NNP"]  # a sentence with no tag at all is not annotated
    assert render(file, {0: as_spans(["NNP", "VBD"])}).decode() == after(text)


def test_numbered_tags_in_records():
    old, new = (
        as_json([[("the", "DT"), ("old", tag), ("man", "NN")]], ["NN", "DT", "JJ"].index) for tag in ("NN", "JJ")
    )
    file = read(old, column="pos_tags", labels="NN,DT,JJ")
    assert tagged(file) == ["the/DT old/NN man/NN"]
    assert render(file, {0: as_spans(["DT", "JJ", "NN"])}).decode() == new
    assert "'VB'" in file.cannot_hold(0, as_spans(["DT", "JJ", "VB"]))
    assert "no tag" in file.cannot_hold(0, as_spans(["DT", "JJ"]))


def test_several_files(tmp_path):
    (tmp_path / "a.tsv").write_text("Mia\tNNP\nsaw\tVBD\nBo\tNNP\n")
    (tmp_path / "b.tsv").write_text("Bo\tNNP\nran\tVBD\n")
    corpus = read_corpus([tmp_path], ReadOptions(column="2"))
    assert (corpus.layer_kind, corpus.type_counts) == ("tags", {"NNP": 3, "VBD": 2})
    (tmp_path / "c.tsv").write_text("Bo\tB-PER\nran\tO\n")
    with pytest.raises(CorpusError, match=r"c\.tsv: its column holds mentions"):
        read_corpus([tmp_path], ReadOptions(column="2"))


def without_upos(data):
    return [row[:3] + row[4:] for row in (line.split(b"\t") for line in data.split(b"\n"))]


@needs_shared
@pytest.mark.parametrize("name", ["pos-fr-sequoia", "pos-tr-imst"])
def test_a_treebank_gets_its_corrected_tags_and_nothing_else(name):
    folder, options = SHARED / "corpora/layers" / name, ReadOptions(column="UPOS")
    old, new = (read_file(folder / version, options) for version in ("original.conllu", "corrected.conllu"))
    changes = {at: one.spans for at, one in enumerate(new.sentences) if one.spans != old.sentences[at].spans}
    assert changes
    data = render(old, changes)
    assert tagged(read_file(old.path, options, data=data)) == tagged(new)
    assert without_upos(data) == without_upos(old.data)
