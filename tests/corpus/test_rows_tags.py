"""Tags as people spell them, and the slips that they make."""

import json
from pathlib import Path

import pytest

from spanmend.corpus.formats.input import Guesses, Input
from spanmend.corpus.formats.rows import columns
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import assemble, read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import after, assert_edit, before, read, shown, spans


def malformed_lines(file):
    return [tag.line for one in file.sentences for tag in one.malformed]


@pytest.mark.parametrize(
    ("first", "outside", "stray"),
    [
        ("B-PER", "O", "I-O"),
        ("B-PER", "O", "B-O"),
        ("B-PER", "O", "O-I"),
        ("PER", "O", "I-O"),
        ("B-PER", "NONE", "I-NONE"),
    ],
)
def test_a_letter_on_the_outside_tag_is_one_malformed_tag(first, outside, stray):
    text = f"Mia {first}\nsang «{stray}→{outside}»\nwell {outside}\n\nit {outside}\nwas {outside}\nMia {first}\n"
    file = read(before(text))
    assert (shown(file), malformed_lines(file)) == (["[Mia]PER sang well", "it was [Mia]PER"], [2])
    assert render(file, {at: one.spans for at, one in enumerate(file.sentences)}) == after(text).encode()
    assert "cannot be written" in file.cannot_hold(0, spans("[a]O"))


def test_o_is_a_type_where_every_type_is_one_letter():
    file = read("Jan B-P\nz O\nBrna B-G\nčte O\nNové B-O\nlisty I-O\na O\nBlesk B-O\n")
    assert (shown(file), malformed_lines(file)) == (["[Jan]P z [Brna]G čte [Nové listy]O a [Blesk]O"], [])


def test_a_stray_tag_makes_no_other_word_a_mention():
    file = read("Mia B-PER\nsang O\n\n" * 9 + "so X\nit O\ngoes I-X\n")
    assert shown(file)[-1] == "so it [goes]X"


def test_a_lettered_tag_among_bare_types_is_malformed():
    file = read("Mia PER\nin O\nRome LOC\nmet O\nLeo B-PER\n")
    assert (shown(file), malformed_lines(file)) == (["[Mia]PER in [Rome]LOC met [Leo]PER"], [5])


def test_tags_with_no_joint():
    text = "Mia BPER\nHolm IPER\nin O\nRome «O→BLOC»\n"
    assert_edit(text, ["[Mia Holm]PER in Rome"], ["[Mia Holm]PER in [Rome]LOC"])


@pytest.mark.parametrize("outside", ["OTHER", "NONE", "Outside", "no_entity", "N", "Sonstiges", ""])
def test_any_word_beside_lettered_tags_can_mean_outside(outside):
    text = "Mia\tB-PER\nsang\t@\nin\t@\nRome\t«@→B-LOC»\nfor\t@\nLeo\t«B-PER→@»\n".replace("@", outside)
    file = assert_edit(text, ["[Mia]PER sang in Rome for [Leo]PER"], ["[Mia]PER sang in [Rome]LOC for Leo"])
    assert file.layout.describe()["outside_tag"] == (outside or "an empty cell")


def test_other_stays_a_type_beside_o():
    assert shown(read("jazz other\nblues other\nand O\nMia person\n")) == ["[jazz blues]other and [Mia]person"]


def test_a_first_row_with_a_word_for_outside_is_no_header():
    assert shown(read("Word NN OTHER\nof IN OTHER\nMia NNP B-PER\ncame VBD OTHER\n")) == ["Word of [Mia]PER came"]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("plain_rows", [1, 30])
def test_further_tags_on_a_line_are_nested_mentions(separator, plain_rows):
    nested = "Port «I-ORG →»B-LOC\nof «I-ORG →»I-LOC\nNew «I-ORG →»I-LOC B-«GPE→X»\nYork «I-ORG →»I-LOC I-«GPE→X»\n"
    nested = "the «B-ORG→O»\n" + nested
    text = ("so O\n" * plain_rows + "\nMia B-PER\n" + nested).replace(" ", separator)
    plain = " ".join(["so"] * plain_rows)
    was, now = "[Mia]PER [the [Port of [New York]GPE]LOC]ORG", "[Mia]PER the [Port of [New York]X]LOC"
    assert assert_edit(text, [plain, was], [plain, now]).layout.untouched == 0


def test_further_tags_among_bare_types():
    file = read("the O\nBank ORG\nof ORG\nChad ORG GPE\nis O\nshut O\n")
    assert (shown(file), file.layout.untouched) == (["the [Bank of [Chad]GPE]ORG is shut"], 0)


def test_layers_in_one_cell_are_read_and_separate_columns_are_not():
    text = "Bank B-ORG|O\nof I-ORG\nNew «I-ORG|→»B-GPE\nYork «I-ORG|→»I-GPE\nin O\n"
    assert_edit(text, ["[Bank of [New York]GPE]ORG in"], ["[Bank of]ORG [New York]GPE in"])
    assert shown(read("Bank B-ORG O\nChad I-ORG B-GPE\nis O O\n")) == ["[Bank Chad]ORG is"]


@pytest.mark.parametrize("cell", ["B-PER O", "PER O", "B-PER I-PER", "B-PER,O"])
def test_a_cell_with_several_tags_is_refused(cell):
    with pytest.raises(CorpusError, match=f"line 10: the cell '{cell}' holds several tags"):
        read("Mia\tB-PER\nsang\tO\n\n" * 3 + f"Leo ran\t{cell}\n")


def test_equally_long_sentences_in_cells_are_no_table():
    with pytest.raises(CorpusError, match="several tags"):
        columns.read(Input(Path("corpus.tsv"), b"Mia sang\tB-PER O\nLeo ran\tB-PER O\n", ReadOptions()))


def test_the_type_may_come_before_the_letter():
    text = "Mia\tPER\tB\nHolm\t«PER\tI→_\tO»\nsang\t_\tO\nwell\t_\tO\n"
    file = assert_edit(text, ["[Mia Holm]PER sang well"], ["[Mia]PER Holm sang well"])
    assert (file.layout.describe()["tag_column"], file.layout.describe()["type_column"]) == ("3", "2")


@pytest.mark.parametrize("column", ["ent_iob_", "ent_type_"])
def test_either_of_two_columns_can_be_named(column):
    text = "text,ent_iob_,pos_,ent_type_\nMia,B,PROPN,PER\nin,O,ADP,\nRome,«O→B»,PROPN,«→LOC»\n"
    assert_edit(text, ["[Mia]PER in Rome"], ["[Mia]PER in [Rome]LOC"], column=column)


def test_a_file_with_no_mention_keeps_letter_and_type_apart():
    corpus = assemble([read("it\tO\t\nrains\tO\t\n"), read("Mia\tB\tPER\nsang\tO\t\n")])
    assert render(corpus.files[0], {0: spans("[it]X")}) == b"it\tB\tX\nrains\tO\t\n"


PARTLY_ANNOTATED = "Mia U-PER\nsang O\nin -\nRome «-→U-LOC»\nlast -\nMay -\n\nLeo B-PER\nHolm L-PER\nran O\n"


def test_a_dash_beside_another_outside_tag_is_not_annotated():
    file = read(before(PARTLY_ANNOTATED))
    assert [(one.unannotated, one.malformed) for one in file.layout.sentences] == [(True, ()), (False, ())]
    assert shown(file) == ["[Leo Holm]PER ran"]
    records = [{"tokens": ["a", "b"], "ner_tags": tags} for tags in (["-", "O"], ["B-X", "O"])]
    assert shown(read(json.dumps(records), "corpus.json")) == ["[a]X b"]


def test_a_dash_can_be_read_as_outside_and_then_stays():
    was = ["[Mia]PER sang in Rome last May", "[Leo Holm]PER ran"]
    assert_edit(PARTLY_ANNOTATED, was, [was[0].replace("Rome", "[Rome]LOC"), was[1]], with_unannotated=True)


def test_a_dash_stays_malformed_for_an_earlier_review():
    data = b"Mia B-PER\nsang O\nin O\nRome -\n"
    assert malformed_lines(read_file("a.conll", data=data, guesses=Guesses(as_before_documents=True))) == [4]


def test_a_dash_is_outside_where_nothing_else_is():
    assert_edit("Mia B-PER\nin -\nRome «-→B-LOC»\nnow -\n", ["[Mia]PER in Rome now"], ["[Mia]PER in [Rome]LOC now"])


def test_a_file_of_dashes_among_annotated_files_is_left_out():
    corpus = assemble([read("it -\nrains -\n"), read("Mia B-PER\nsang O\n")])
    assert [len(file.sentences) for file in corpus.files] == [0, 1]


def test_a_conll_2012_document_with_only_dashes_is_not_annotated():
    document = "#begin document ({0}); part 000\n{0} 0 0 Mia N * - - - - {1} -\n\n#end document\n".format
    file = read(document("nw/a", "-") + document("nw/b", "(PER)") + document("nw/c", "*"))
    assert [(one.record, one.unannotated) for one in file.layout.sentences] == [
        ("nw/a", True),
        ("nw/b", False),
        ("nw/c", False),
    ]


@pytest.mark.parametrize("separator", " \t")
def test_a_chunk_pushed_on_by_a_token_with_a_separator_is_no_entity(separator):
    text = "in IN B-PP O\nNew York NNP B-NP B-LOC\nit PRP B-NP O\nrained VBD B-VP O\n".replace(" ", separator)
    file = read(text)
    assert (file.sentences[0].spans, file.layout.untouched) == (((1, 2, "LOC"),), 0)


@pytest.mark.parametrize("joint", ["- ", " - "])
def test_a_space_at_the_joint_is_no_part_of_the_type(joint):
    text = f"Mia\tB{joint}PER\nLi\t«O→I{joint}PER»\nsang\tO\n"
    assert_edit(text, ["[Mia]PER Li sang"], ["[Mia Li]PER sang"])
