import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, before, read, shown, spans
from tests.support import SHARED, needs_shared

ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
POS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
RELATION = f"#T_RL=webanno.custom.Link|label|BT_{ENTITY}\n"


def export(body, layers=f"#T_SP={ENTITY}|value\n"):
    """In the rows of `body`, a space stands for a tab."""
    lines = [line if line.startswith("#") else line.replace(" ", "\t") for line in map(str.strip, body.split("\n"))]
    return f"#FORMAT=WebAnno TSV 3.3\n{layers}\n\n" + "\n".join(lines).strip("\n") + "\n"


WAS = ["[Ada King]PER left [Oslo]ORG .", "The [Bank]ORG hired Bo"]
NOW = ["Ada King left [Oslo]LOC .", "[The Bank]ORG hired [Bo]PER"]
PLAIN = export(
    """#Text=Ada King left Oslo.
    1-1 0-3 Ada «Q1[1]→_» «PER[1]→_»
    1-2 4-8 King «Q1[1]→_» «PER[1]→_»
    1-3 9-13 left _ _
    1-4 14-18 Oslo Q2 «ORG→LOC»
    1-5 18-19 . _ _

    #Text=The Bank hired Bo
    2-1 20-23 The «_→Q3[2]» «_→ORG[2]»
    2-2 24-28 Bank Q3«→[2]» ORG«→[2]»
    2-3 29-34 hired _ _
    2-4 35-37 Bo «_→*» «_→PER»""",
    f"#T_SP={ENTITY}|identifier|value\n",
)
DIALECTS = {
    "plain": PLAIN,
    "a tab ends each row": "\n".join(line + "\t" * line[:1].isdigit() for line in PLAIN.split("\n")),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "a custom layer": PLAIN.replace(f"{ENTITY}|identifier|value", "webanno.custom.Span|identity|label"),
    "sentence ids and texts of two lines": PLAIN.replace("#Text=The ", "#Sentence.id=s2\n#Text=The\n#Text="),
    "relations": export(
        """#Text=Ada King left Oslo .
        1-1 0-3 Ada N «PER[1]→_» _ _
        1-2 4-8 King N «PER[1]→_» _ _
        1-3 9-13 left V _ _ _
        1-4 14-18 Oslo N «ORG→LOC» seat|pays «2-2→2-1[2_0]»|1-4
        1-5 19-20 . . _ _ _

        #Text=The Bank hired Bo
        2-1 21-24 The D «_→ORG[2]» «_→in» «_→1-4[0_2]»
        2-2 25-29 Bank N ORG«→[2]» «in→_» «1-4→_»
        2-3 30-35 hired V _ _ _
        2-4 36-38 Bo N «_→PER» _ _""",
        f"{POS}#T_SP={ENTITY}|value\n{RELATION}",
    ),
    "slots": export(
        """#Text=Ada King left Oslo .
        1-1 0-3 Ada «_[1]→_» «*→_» «PER[1]→_» _ _
        1-2 4-8 King «_[1]→_» «*→_» «PER[1]→_» _ _
        1-3 9-13 left _ _ _ _ _
        1-4 14-18 Oslo has «2-2→2-1[2]» «ORG→LOC» _ _
        1-5 19-20 . _ _ _ _ _

        #Text=The Bank hired Bo
        2-1 21-24 The «_→in[2]» «_→1-4» «_→ORG[2]» _ _
        2-2 25-29 Bank in«→[2]» 1-4 ORG«→[2]» _ _
        2-3 30-35 hired _ _ _ who;where «2-2→2-1[2]»;1-4
        2-4 36-38 Bo _ «_→*» «_→PER» _ _""",
        f"#T_SP={ENTITY}|ROLE_{ENTITY}:a_b.Link|{ENTITY}|value\n#T_SP=a.Frame|ROLE_a.Frame:c_a.Link|{ENTITY}\n",
    ),
}
STACKED = export(
    """#Text=The Bank of Peru won
    1-1 0-3 The «_→Q1[7]» «_→ORG[7]»
    1-2 4-8 Bank Q1[7] «FAC→ORG»[7]
    1-3 9-11 of Q1[7] «FAC→ORG»[7]
    1-4 12-16 Peru Q1[7]|Q2[8] «FAC→ORG»[7]|LOC[8]
    1-5 17-20 won *«→[10]|*[9]» *«→[10]|X[9]»""",
    f"#T_SP={ENTITY}|identifier|value\n",
)
SUB_TOKENS = export(
    """#Text=😀anti-Oslo men
    1-1 0-11 😀anti-Oslo _
    1-1.1 7-11 Oslo LOC«→[1]
    1-1.2 0-7 😀anti- X»
    1-2 12-15 men «_→LOC[1]»"""
)


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(name):
    file = assert_edit(DIALECTS[name], WAS, NOW, "corpus.tsv")
    assert file.layout.describe()["format"] == "WebAnno TSV 3.3"


def test_a_stacked_mention_keeps_its_id_and_its_neighbours():
    file = assert_edit(STACKED, ["The [Bank of [Peru]LOC]FAC won"], ["[The Bank of [Peru]LOC]ORG [won]X"])
    assert file.layout.untouched == 1  # it has no type


def test_sub_tokens_count_in_utf_16_units():
    assert_edit(SUB_TOKENS, ["😀anti- [Oslo]LOC men"], ["[😀anti-]X [Oslo men]LOC"])


def test_a_feature_that_is_left_out_stays_out():
    body = "#Text=a b\n1-1 0-1 a «_→X[1]» _\n1-2 2-3 b X[1]|Y[2] Q[2]\n1-3 4-5 c X[1] _".replace("a b", "a b c", 1)
    assert_edit(export(body, "#T_SP=a.Referent|entity|identity\n"), ["a [[b]Y c]X"], ["[a [b]Y c]X"])


def test_escapes():
    body = "#Text=a_b ; \\\\ c|d\n1-1 0-3 a\\_b «WORK\\_OF\\|ART→\\[x\\]\\;\\*»\n1-2 4-5 \\; _\n1-3 6-7 \\\\ _\n"
    file = read(before(export(body + "1-4 8-11 c|d A_B")))
    assert shown(file) == ["[a_b]WORK_OF|ART ; \\ [c|d]A_B"]
    assert b"a\\_b\t\\[x\\]\\;\\*\n" in render(file, {0: [Span(0, 1, "[x];*")]})


def test_a_mention_at_either_end_of_a_relation_or_in_a_slot_cannot_be_deleted():
    for name in ("relations", "slots"):
        file = read(before(DIALECTS[name]))
        assert "depends on it" in file.cannot_hold(0, spans("[Ada King]PER"))
        assert "depends on it" in file.cannot_hold(1, ())


def test_mentions_with_a_gap_or_across_sentences_are_kept():
    body = "#Text=a b c d\n1-1 0-1 a X[1]\n1-2 2-3 b _\n1-3 4-5 c X[1]\n1-4 6-7 d Y[2]\n\n#Text=e\n2-1 8-9 e Y[2]"
    file = read(export(body))
    assert (shown(file), file.layout.untouched) == (["a b c d", "e"], 2)


def test_ids_that_start_again_in_each_sentence():
    body = "#Text=a b\n1-1 0-1 a X[1]\n1-2 2-3 b _\n\n#Text=c\n2-1 4-5 c X[1]"
    assert shown(read(export(body))) == ["[a]X b", "[c]X"]


@pytest.mark.parametrize("column", ["Drug", "webanno.custom.Drug", "form", "Drug.form", "5"])
def test_column_names_a_layer_or_a_feature(column):
    text = export(
        "#Text=zinc\n1-1 0-4 zinc gene pill", "#T_SP=webanno.custom.Gene|family\n#T_SP=webanno.custom.Drug|form\n"
    )
    file = read(text, column=column)
    assert (shown(file), file.layout.other_columns) == (["[zinc]pill"], ("Gene.family",))
    with pytest.raises(CorpusError, match=r"any of Gene\.family, Drug\.form\. Name one with --column"):
        read(text)
    with pytest.raises(CorpusError, match="no layer or feature 'ner'"):
        read(text, column="ner")


def test_a_feature_that_no_annotation_has_is_refused():
    text = export("#Text=Ada\n1-1 0-3 Ada * PER", f"#T_SP={ENTITY}|identifier|value\n")
    with pytest.raises(CorpusError, match=r"line 6: no annotation has a value for NamedEntity\.identifier"):
        read(text, column="identifier")


def test_a_document_without_the_layer_is_unannotated():
    text = export("#Text=Ada\n1-1 0-3 Ada NNP", POS)
    assert not read(text).sentences
    assert "no layer" in read(text, with_unannotated=True).cannot_hold(0, spans("[Ada]PER"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1-1 0-3 Ada", "line 6: .* not a row of the 4 cells"),
        ("1-1 0-3 Ada _ PER", "line 6: .* not a row of the 4 cells"),
        ("Ada PER", "line 6: .* not a row"),
        ("1-1 0-3 Eve PER", "line 6: the token 'Eve' is not in"),
        ("1-1 0-3 Ada _\n1-1.1 2-5 a X", "line 7: the sub-token at '2-5' lies outside"),
        ("1-1 0-3 Ada X[1]\n1-2 4-8 King Y[1]", r"line 7: annotation \[1\] is 'Y' here, and 'X' above"),
        ("1-1 0-3 Ada _\n#FORMAT=WebAnno TSV 3.3", "line 7: a second export"),
    ],
)
def test_errors(rows, message):
    with pytest.raises(CorpusError, match=message):
        read(export(f"#Text=Ada King\n{rows}"))


@needs_shared
def test_gum():
    file = read_file(SHARED / "corpora/more-formats/webanno3.gum.tsv")
    assert (len(file.sentences), sum(len(one.tokens) for one in file.sentences)) == (41, 1021)
    assert sum(len(one.spans) for one in file.sentences) + file.layout.untouched == 255


def test_a_filled_layer_is_read_rather_than_an_empty_one():
    layers = f"#T_SP={ENTITY}|value\n#T_SP=webanno.custom.Drug|kind\n"
    file = assert_edit(export("#Text=zinc\n1-1 0-4 zinc _ «pill→_»", layers), ["[zinc]pill"], ["zinc"])
    assert "NamedEntity is empty" in file.layout.remarks[0]
    assert_edit(export("#Text=zinc\n1-1 0-4 zinc «MISC→_» pill", layers), ["[zinc]MISC"], ["zinc"])
