"""Which column is taken for the tokens and which for the tags."""

import pytest

from spanmend.corpus.reading import assemble
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, before, read, shown, spans


@pytest.mark.parametrize(
    "names",
    ["pred gold", "y_pred y_true", "predicted_label label", "ner_pred ner", "predTag trueTag", "label gold", "sys x"],
)
@pytest.mark.parametrize("separator", ",\t")
def test_a_header_tells_the_annotation_from_the_prediction(names, separator):
    file = read(f"token {names}\nMia B-LOC B-PER\nsang O O\n".replace(" ", separator))
    assert (shown(file), file.layout.other_columns) == (["[Mia]PER sang"], (names.split()[0],))


def test_a_prediction_is_read_only_on_request():
    text = "token\tpredicted\nMia\tB-PER\nsang\tO\n"
    with pytest.raises(CorpusError, match="--column predicted"):
        read(text)
    assert shown(read(text, column="predicted")) == shown(read(text, with_unannotated=True)) == ["[Mia]PER sang"]


def test_of_two_unnamed_columns_the_first_is_read_and_the_other_shown():
    file = read("Mia B-PER B-LOC\nsang O O\n")
    assert (shown(file), file.layout.describe()["other_tag_columns"]) == (["[Mia]PER sang"], "3")


@pytest.mark.parametrize(
    "firsts",
    ["1-1 1-2 1-3", "1.1 1.2 1.3", "1:1 1:2 1:3", "w1 w2 w3", "d7.s1.t1 d7.s1.t2 d7.s1.t3", "0-3 4-8 9-13",
     "9f3a 07bc e41d", "NNP VBD RB", "PROPN VERB ADV", "news news news", "B-NP B-VP B-ADVP"],
)  # fmt: skip
def test_what_stands_before_the_tokens_is_not_taken_for_them(firsts):
    rows = zip(firsts.split(), ["Mia\tB-PER", "sang\tO", "well\tO"], strict=True)
    assert shown(read("".join(f"{first}\t{rest}\n" for first, rest in rows))) == ["[Mia]PER sang well"]


def test_parts_of_speech_of_any_set_are_not_taken_for_tokens():
    words = [first + second for first in "bdfgklmn" for second in "aeiou"]
    rows = (f"{('subst', 'fin', 'adj')[at % 3]} {word} {'O' if at else 'B-X'}\n" for at, word in enumerate(words))
    assert read("".join(rows)).sentences[0].tokens == tuple(words)


@pytest.mark.parametrize("text", ["1 B-PER Mia\n2 O sang\n", "token,word,tag\n1,Mia,B-PER\n2,sang,O\n"])
def test_numbers_are_not_taken_for_tokens(text):
    assert shown(read(text)) == ["[Mia]PER sang"]


@pytest.mark.parametrize("column", ["1", "3", "4"])
def test_a_chosen_column_must_hold_tags(column):
    with pytest.raises(CorpusError, match=f"column {column} holds no entity tags.*Tags are in column 5"):
        read("Mia NNP _ 0 B-PER\nsang VBD _ 0 O\n", column=column)


def test_any_labels_can_be_read_as_types_on_request():
    assert shown(read("Mia NNP B-PER\nsang VBD O\n", column="2", scheme="IO")) == ["[Mia]NNP [sang]VBD"]


def test_bare_types_among_blanks_can_be_chosen():
    assert shown(read("Mia NNP PER\nsang VBD _\n", column="3")) == ["[Mia]PER sang"]


@pytest.mark.parametrize("order", [1, -1])
def test_files_of_one_shape_are_read_by_one_column(order):
    texts = ["Mia B-PER O\nwed O B-EVENT\n", "it O O\nsnowed O B-EVENT\n" * 3, "so O O\n"]
    files = assemble([read(text) for text in texts[::order]]).files[::order]
    assert [file.layout.describe()["tag_column"] for file in files] == ["2", "2", "2"]
    assert render(files[1], {0: spans("[it]X")}).startswith(b"it B-X O\nsnowed O B-EVENT\n")


def test_files_that_cannot_be_read_by_one_column_are_refused():
    with pytest.raises(CorpusError, match=r"column 3, and other files .* column 2\. Choose with --column"):
        assemble([read("Mia B-PER _\nwed O _\n"), read("it _ O\nsnowed _ B-EVENT\n")])


def test_files_of_different_shapes_keep_their_columns():
    corpus = assemble([read("Mia B-PER NNP\nwed O VBD\n"), read("Leo NNP B-PER\nran VBD O\n")])
    assert corpus.type_counts == {"PER": 2}


def conllu(*rows):
    return "".join("{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(*row.split()) for row in rows)


def test_a_multiword_token_with_the_tag_is_one_token():
    text = conllu("1 Museo ner=B-ORG", "2-3 del ner=«I-ORG→O»", "2 de _", "3 el _", "4 Mar ner=«I-ORG→B-LOC»")
    assert_edit(text, ["[Museo del Mar]ORG"], ["[Museo]ORG del [Mar]LOC"])


def test_tags_on_both_a_multiword_token_and_a_later_word_are_refused():
    with pytest.raises(CorpusError, match="line 3: this word has the tag 'B-LOC'"):
        read(conllu("1-2 del ner=O", "1 de _", "2 el ner=B-LOC"))


def test_attributes_in_conllu_are_chosen_as_columns_are():
    text = conllu("1 Mia PredNER=B-LOC|GoldNER=B-PER", "2 sang SpaceAfter=No")
    file = read(text)
    assert (shown(file), file.layout.other_columns) == (["[Mia]PER sang"], ("PredNER",))
    assert shown(read(text, column="PredNER")) == ["[Mia]LOC sang"]
    for column, message in (("SpaceAfter", "holds no entity tags"), ("4", "UPOS is empty")):
        with pytest.raises(CorpusError, match=message):
            read(text, column=column)


@pytest.mark.parametrize("row", ["{word} {tag}", "{word}\t{tag}", "7 {word} {tag}", "{word}\tNN\tB-NP\t{tag}"])
def test_a_token_can_be_a_tab(row):
    pairs = [("Mia", "B-PER"), ("\t", "«O→I-PER»"), ("Holm", "«O→I-PER»"), ("sang", "O")]
    text = "".join(row.format(word=word, tag=tag) + "\n" for word, tag in pairs)
    file = read(text.replace("«O→I-PER»", "O"))
    assert file.sentences[0].tokens == ("Mia", "\t", "Holm", "sang")
    assert render(file, {0: spans("[a b c]PER")}) == text.replace("«O→I-PER»", "I-PER").encode()


@pytest.mark.parametrize(("row", "empty"), [('"{}","{}"', '"",""'), ('"{}","{}"', '""'), ("4,{},{}", "5,,")])
def test_an_empty_row_ends_a_sentence_however_it_was_saved(row, empty):
    lines = [row.format("word", "tag"), row.format("Mia", "B-PER"), empty, row.format("so", "O")]
    assert shown(read("\n".join(lines))) == ["[Mia]PER", "so"]


@pytest.mark.parametrize("name", ["adjudicated", "consensus", "final_tag"])
def test_the_settled_version_is_read_rather_than_an_annotators(name):
    assert shown(read(f"word\tann_a\t{name}\nMia\tB-LOC\tB-PER\nsang\tO\tO\n")) == ["[Mia]PER sang"]


@pytest.mark.parametrize(
    "text",
    [
        "word,label_id,label\nMia,7,B-PER\nmet,0,O\nBo,«0→7»,«O→B-PER»\n",
        "Mia B-PER 7\nmet O 0\nBo «O→B-PER» «0→7»\n",
        "word\tner\tner_bioes\nMia\tB-PER\tS-PER\nmet\tO\tO\nBo\t«O→B-PER»\t«O→S-PER»\n",
        "word\tner\tner_fine\nMia\tB-PER\tB-PER\nmet\tO\tO\nBo\t«O→B-PER»\tO\n",
        "word\tner\tcluster\nMia\tB-PER\t7\nmet\tO\t0\nBo\t«O→B-PER»\t0\n",
    ],
)
def test_only_a_column_that_repeats_the_tags_follows_them(text):
    assert_edit(text, ["[Mia]PER met Bo"], ["[Mia]PER met [Bo]PER"])


def test_a_tag_that_a_column_of_ids_lacks_needs_a_label_list():
    text = "word\ttag\ttag_id\nMia\t«B-PER→B-ORG»\t«1→2»\nsang\tO\t0\n"
    assert "column tag_id repeats the tags" in read(before(text)).cannot_hold(0, spans("[Mia]ORG sang"))
    assert_edit(text, ["[Mia]PER sang"], ["[Mia]ORG sang"], labels="O,B-PER,B-ORG")
