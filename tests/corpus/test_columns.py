import re
from pathlib import Path

import pytest

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.rows import columns
from spanmend.corpus.model import Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, SpanmendError
from tests.corpus.cases import after, assert_edit, before, read, shown, spans
from tests.support import sentence

WAS = ["[Ada King]PER left Paris", "[Acme]ORG won"]
NOW = ["[Ada]PER King left [Paris]LOC", "[Acme]ORG won"]
PLAIN = "Ada B-PER\nKing «I-PER→O»\nleft O\nParis «O→B-LOC»\n\nAcme B-ORG\nwon O\n"
ROWS = [line.split(" ") for line in PLAIN.splitlines()]


def rows(template, between="\n", head="", tail=""):
    """The two sentences with each row in the given shape."""
    lines, index, number = [], 0, 1
    for row in ROWS:
        index, number = (index + 1, number) if row[0] else (0, number + 1)
        first = f"Sentence: {number}" if index == 1 else ""
        values = {"word": row[0], "tag": row[-1], "i": index, "zero": index - 1, "n": number, "first": first}
        lines.append(template.format(**values) + "\n" if row[0] else between)
    return head + "".join(lines) + tail


def in_two_columns(text, separator, no_type):
    """Each tag as a letter and a type. `no_type` follows an O."""
    return re.sub(r"\bO\b", f"O{no_type}", re.sub(r"\b([BI])-", rf"\1{separator}", text))


DIALECTS = {
    "spaces": PLAIN,
    "tabs": rows("{word}\t{tag}"),
    "no last line end": PLAIN.rstrip(),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "doubled CR": PLAIN.replace("\n", "\r\r\n"),
    "lone CR": PLAIN.replace("\n", "\r"),
    "mixed line ends": PLAIN.replace("\n", "\r\n", 2),
    "byte-order mark": "\ufeff" + PLAIN,
    "many blank lines": rows("{word} {tag}", "\n \n\n", head="\n\n", tail="\n\n\n"),
    "a tab between sentences": rows("{word}\t{tag}", "\t\n"),
    "trailing spaces": rows("{word}\t{tag}  "),
    "aligned": rows("  {word:8} {tag}"),
    "a row typed with a space": rows("{word}\t{tag}").replace("Paris\t", "Paris "),
    "CoNLL-2003": rows("{word} NNP B-NP {tag}", head="-DOCSTART- -X- -X- O\n\n"),
    "CoNLL-2002": rows("{word} N {tag}", head="-DOCSTART- -DOCSTART- O\n"),
    "dummy chunks": rows("{word} O O {tag}"),
    "spaces and then a tab": rows("{word} NN\t{tag}"),
    "MIT, tag first": rows("{tag}\t{word}"),
    "WikiANN": rows("en:{word}\t{tag}"),
    "GermEval": rows("{i}\t{word}\t{tag}\tO", "\n#\tb.example\t[2009]\n", head="#\ta.example\t[2009]\n"),
    "MultiCoNER": rows("{word} _ _ {tag}", "\n# id 7b\tdomain=en\n", head="# id 5a\tdomain=en\n"),
    "offsets": rows("{word} {i} {zero} {tag}"),
    "document and sentence first": rows("doc1\t{n}\t{zero}\t{word}\t{tag}"),
    "numbering and no blank lines": rows("{i}\t{word}\t{tag}", ""),
    "numbering from 0": rows("{zero}\t{word}\t{tag}", ""),
    "header": rows("{word}\tX\t{tag}", head="TOKEN\tPOS\tNER\n"),
    "header twice": rows("{word}\t{tag}", "\nword\tlabel\n", head="word\tlabel\n"),
    "markup": rows("{word}\t{tag}", "</s>\n<s>\n", head='<doc id="1">\n<s>\n', tail="</s>\n</doc>\n"),
    "a comment inside a sentence": rows("{word}\t{tag}").replace("left", "# page 2\nleft"),
    "a comment that ends like a row": rows("{word} {tag}", head="# text = not O\n"),
    "Kaggle": rows("{first},{word},NN,{tag}", "", head="Sentence #,Word,POS,Tag\n"),
    "pandas": rows("{i},{n}.0,{word},{tag}", "", head=",sentence_id,words,labels\n"),
    "features beside the tag": rows("{n},B-X,{word},{tag}", "", head="sentence_idx,prev-iob,word,tag\n"),
    "semicolons": rows("{n};{word};{tag}", "", head="sep=;\nSatz;Wort;Klasse\n"),
    "all quoted": rows('"{n}","{word}","{tag}"', "", head='"sent","token","ner"\n'),
    "CSV with a title": rows("{n},{word},{tag}", ",,\n", head="Export,,\n,,\nsentence,word,tag\n", tail=",,\n"),
    "CSV with empty rows only": rows("{word},{tag}", ",\n"),
    "CSV with spaces": rows("{n}, {word}, {tag}", "", head="sentence, word, tag\n"),
    "CoNLL-U": rows("{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|name={tag}", head="# sent_id = 1\n"),
    "CoNLL-U, multiword and empty nodes": rows("{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNE={tag}")
    .replace("3\tleft", "2.1\tgone" + "\t_" * 8 + "\n3-4\tleftParis" + "\t_" * 8 + "\n3\tleft"),
    "CoNLL-U with an eleventh column": rows("{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t_\t{tag}"),
    "CoNLL-U Plus": rows("{i}\tl\t{word}\t{tag}\t_", head="# global.columns = ID LEMMA FORM X:NE MISC\n"),
    "CoNLL-U without O": rows("{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNER={tag}")
    .replace("NER=«I-PER→O»", "«NER=I-PER→_»").replace("NER=«O→B-LOC»", "A=b«→|NER=B-LOC»").replace("NER=O", "_"),
    "HIPE": rows("{word}\t{tag}\tO\t_", "", head="TOKEN\tNE-COARSE-LIT\tNE-NESTED\tMISC\n")
    .replace("LOC»\tO\t_", "LOC»\tO\tEndOfSentence"),
    "an empty layer": PLAIN.replace("Ada B-PER", "Ada B-PER|O"),
    "suffixes": "Ada PER-B\nKing «PER-I→O»\nleft O\nParis «O→LOC-B»\n\nAcme ORG-B\nwon O\n",
    "underscores": PLAIN.replace("-", "_"),
    "lower-case letters": PLAIN.replace("B-", "b-").replace("I-", "i-"),
    "dots": PLAIN.replace("-", "."),
    "colons": PLAIN.replace("-", ":"),
    "slashes after the type": "Ada PER/B\nKing «PER/I→O»\nleft O\nParis «O→LOC/B»\n\nAcme ORG/B\nwon O\n",
    "OTHER for outside": re.sub(r"\bO\b", "OTHER", PLAIN),
    "None for outside, beside other columns": re.sub(r"\bO\b", "None", rows("{i}\t{word}\tNN\t{tag}")),
    "bare types and Outside": "Ada PER\nKing «PER→Outside»\nleft Outside\nParis «Outside→LOC»\n\n"
    "Acme ORG\nwon Outside\n",
    "a note on some lines": PLAIN.replace(" ", "\t").replace("O»\nleft", "O»\tnot sure\nleft"),
    "letter and type with a header": in_two_columns(
        rows("{n},{word},{tag}", "", head="sent_id,text,ent_iob_,ent_type_\n"), ",", ","
    ),
    "letter and type": in_two_columns(rows("{word}\t{tag}"), "\t", "\t"),
    "letter and type, and O in both": in_two_columns(rows("{word} NN {tag}"), " ", " O"),
    "letter and type, and no cell for no type": in_two_columns(PLAIN, " ", ""),
    "predictions before the gold tags": rows("{n},{word},B-X,{tag}", "", head="sid,token,predicted,gold\n"),
    "ids of sentence and word": rows("{n}-{i}\t{word}\t{tag}"),
    "ids with letters, and no blank lines": rows("s{n}_w{i}\t{word}\t{tag}", ""),
    "parts of speech first": rows("NNP {word} {tag}").replace("NNP left", "VBD left").replace("NNP Ada", "NN Ada"),
    "CSV with quoted empty rows": rows('"{word}","{tag}"', '"",""\n', head='"word","tag"\n'),
    "quoted between tabs": rows('"{word}"\t"{tag}"'),
    "HIPE 2020": rows("{word}\t{tag}\tO\t_", "", head="TOKEN\tNE-COARSE-LIT\tNE-NESTED\tMISC\n# document_id = a\n")
    .replace("LOC»\tO\t_", "LOC»\tO\tEndOfLine|PySBDSegment"),
    "CoNLL-U from Stanza": rows("{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tstart_char=0|ner={tag}")
    .replace("4\tParis", "4-5\tParis")
    .replace("LOC»\n", "LOC»\n4\tPar" + "\t_" * 8 + "\n5\tis" + "\t_" * 8 + "\n"),
    "bare types": "Ada PER\nKing «PER→0»\nleft 0\nParis «0→LOC»\n\nAcme ORG\nwon 0\n",
    "IOB1": "Ada I-PER\nKing «I-PER→O»\nleft O\nParis «O→I-LOC»\n\nAcme I-ORG\nwon O\n",
    "BIOES": "Ada «B→S»-PER\nKing «E-PER→O»\nleft O\nParis «O→S-LOC»\n\nAcme S-ORG\nwon O\n",
    "BILOU": "Ada «B→U»-PER\nKing «L-PER→O»\nleft O\nParis «O→U-LOC»\n\nAcme U-ORG\nwon O\n",
    "CoNLL-2012": "#begin document (nw/a); part 000\n"
    "nw/a 0 0   Ada NNP (TOP* - - - - «(PERSON*→(PERSON)»   (ARG0* (1\n"
    "nw/a 0 1  King NNP     * - - - -       «*)→*»       *) 1)\n"
    "nw/a 0 2  left VBD     * leave 01 1 -     *      (V*) -\n"
    "nw/a 0 3 Paris NNP    *) - - - -        «*→(LOC)»  (ARG1*) -\n\n"
    "nw/a 0 0  Acme NNP (TOP* - - - -    (ORG) -\n"
    "nw/a 0 1   won VBD    *) - - - -        * -\n\n#end document\n".replace("PERSON", "PER"),
}  # fmt: skip


@pytest.mark.parametrize("name", DIALECTS)
def test_an_edit_changes_only_its_own_cells(name):
    assert_edit(DIALECTS[name], WAS, NOW)


@pytest.mark.parametrize("name", sorted(DIALECTS.keys() - {"CoNLL-2012"}))
def test_a_sentence_can_be_appended(name):
    file = read(before(DIALECTS[name]))
    data = render(file, {}, [sentence("[Bo Li]PER ran"), sentence("so did [Acme]ORG")])
    assert data.startswith(file.data)
    assert shown(read(data)) == [*WAS, "[Bo Li]PER ran", "so did [Acme]ORG"]


@pytest.mark.parametrize("name", DIALECTS)
def test_a_file_still_reads_with_every_mention_deleted(name):
    assert shown(read(render(read(before(DIALECTS[name])), {0: (), 1: ()}))) == ["Ada King left Paris", "Acme won"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig"])
def test_a_byte_order_mark_gives_the_encoding(encoding):
    assert_edit(DIALECTS["Kaggle"].replace(",", "\t"), WAS, NOW, encoding=encoding)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("latin-1", "el señor Muñoz llegó ayer a la compañía y después habló con los niños de la región"),
        ("cp1251", "президент вчера посетил новый завод и сказал что работа начнётся весной этого года"),
        ("gb18030", "他 们 昨 天 在 北 京 大 学 参 加 了 一 个 重 要 的 会 议 ， 这 是 我 国 人 民 的 大 事 。"),
    ],
)
def test_a_legacy_encoding_is_detected_and_kept(encoding, text):
    first, *rest = text.split()
    rows = f"{first} «O→B-X»\n" + "".join(f"{word} O\n" for word in rest)
    file = assert_edit(rows, [text], [f"[{first}]X {' '.join(rest)}"], encoding=encoding)
    assert (file.layout.cannot_hold(0, spans("[a]ሰው")) is None) == (encoding == "gb18030")


def test_broken_utf8_survives():
    data = "北\tO\n京\tO\n不\tO\n是\tO\n".encode() + b"\xed\xa0\xbd\tO\n"
    file = read(data)
    assert file.sentences[0].tokens == ("北", "京", "不", "是", "\udced\udca0\udcbd")
    assert render(file, {0: spans("[a]LOC")}) == data.replace(b"\tO", b"\tB-LOC", 1)


def test_a_guessed_legacy_encoding_is_named(tmp_path, caplog):
    (tmp_path / "stray.conll").write_bytes("Zoë B-PER\n".encode() + b"\xff O\n")
    read_corpus(tmp_path / "stray.conll")
    assert "not valid UTF-8" in caplog.text and "--encoding" in caplog.text


def test_the_given_encoding_wins():
    assert shown(read("Łódź B-LOC\n".encode("iso8859-2"), encoding="latin2")) == ["[Łódź]LOC"]
    with pytest.raises(SpanmendError, match="'klingon' is unknown"):
        read("a O\n", encoding="klingon")


@pytest.mark.parametrize("separator", " \t")
def test_odd_tokens_stay_tokens(separator):  # flairNLP/flair#940
    tokens = ("#Paris", "#", "\u200b", " ", "New York", "\u3000", "a\xa0b", "<s>", '"', "O", "\x85", "--", "\u2028")
    file = read("".join(f"{token}{separator}O\n" for token in ("a", "b", "c", *tokens)))
    assert [one.tokens[3:] for one in file.sentences] == [tokens]
    tagged = render(file, {0: tuple(Span(at, at + 1, "X") for at in range(3, 16))})
    assert tagged.count(b"B-X") == len(tokens)


def test_a_hashtag_can_open_the_file():
    assert shown(read("#Paris B-GPE\n# O\n")) == ["[#Paris]GPE #"]


def test_quotation_marks_do_not_shift_labels():  # HumanSignal/label-studio#556
    assert_edit('" O\nAcme B-ORG\n" O\nLabs «O→B-X»\n', ['" [Acme]ORG " Labs'], ['" [Acme]ORG " [Labs]X'])


@pytest.mark.parametrize("separator", ",\t")
def test_quoted_cells(separator):
    text = 'word|tag\n","|O\n""""|O\n"a|b"|«O→B-X»\n'.replace("|", separator)
    file = read(before(text))
    assert file.sentences[0].tokens == (",", '"', f"a{separator}b")
    assert render(file, {0: spans("a b [c]X")}) == after(text).encode()


def test_csv_written_without_quoting():
    assert shown(read('word,tag\n",O\nAda,B-PER\n,,O\n",O\n')) == ['" [Ada]PER , "']


def test_few_nerd_types_with_hyphens():
    text = "Ada\tperson-scholar\nsent\tO\nmail\t«O→product-other»\nto\tO\nParis\tlocation-GPE\n"
    was = "[Ada]person-scholar sent mail to [Paris]location-GPE"
    file = assert_edit(text, [was], [was.replace("mail", "[mail]product-other")])
    assert "cannot be written" in file.layout.cannot_hold(0, spans("[a]B-X"))


def test_tags_without_a_type():
    file = assert_edit("lung B\ncancer «I→O»\nis O\n", ["[lung cancer]ENTITY is"], ["[lung]ENTITY cancer is"])
    assert "cannot be written" in file.layout.cannot_hold(0, spans("[a]DISEASE"))


def test_a_type_with_a_space_in_a_file_of_spaces():
    text = "a -X- _ O\nthe -X- _ «O→B-Job Title»\ncook -X- _ «B→I»-Job Title\nis -X- _ O\n"
    file = read(before(text))
    assert file.sentences[0].spans == ((2, 3, "Job Title"),)
    assert render(file, {0: (Span(1, 3, "Job Title"),)}) == after(text).encode()
    assert "separates" in file.layout.cannot_hold(0, (Span(0, 1, "New Type"),))


def test_characters_with_their_place_in_the_word():
    assert shown(read("北0\tB-LOC\n京1\tI-LOC\n10\tO\n")) == ["[北 京]LOC 1"]


def test_integer_tags_need_their_names():
    text = "Ada\t1\nKing\t«2→0»\nleft\t0\n"
    with pytest.raises(CorpusError, match="--labels"):
        read(before(text))
    file = assert_edit(text, ["[Ada King]PER left"], ["[Ada]PER King left"], labels="O,B-PER,I-PER")
    assert "no number" in file.layout.cannot_hold(0, spans("[a]LOC"))


def test_another_tag_column_can_be_chosen():
    text = "word\touter\tinner\nBank\tB-ORG\tO\nPeru\tI-ORG\t«B-GPE→O»\n"
    assert read(before(text)).layout.describe()["other_tag_columns"] == "inner"
    for column in ("3", "INNER"):
        assert_edit(text, ["Bank [Peru]GPE"], ["Bank Peru"], column=column)
    with pytest.raises(CorpusError, match="one of word, outer, inner"):
        read(before(text), column="fine")


def test_an_emptied_first_layer_stays_the_first():
    assert_edit("of\tO\tO\tO\nPeru\t«B-ORG→O»\tB-GPE\tO\n", ["of [Peru]ORG"], ["of Peru"])


def test_a_change_that_would_read_differently_is_refused():
    file = read("of\tO\tO\nPeru\tB-ORG\tB-GPE\n")
    with pytest.raises(CorpusError, match="--column"):
        render(file, {0: ()})


@pytest.mark.parametrize(
    "marker",
    ["-DOCSTART- O", "-DOCSTART- (1 EU)", "###MEDLINE:9", "# newdoc id = {}", "# doc_id = {}", "DOC{}", "<DOC>"],
)
def test_document_markers(marker):
    file = read("".join(f"{marker.format(n)}\n\nAda B-PER\nran O\n\nso O\nfar O\n\n" for n in range(3)))
    assert [(one.document, one.line) for one in file.sentences] == [(0, 3), (0, 6), (1, 11), (1, 14), (2, 19), (2, 22)]


@pytest.mark.parametrize("template", ["{words}\t{tags}", "{words},{tags}", "{inline}"])
def test_a_sentence_on_each_line_is_not_mistaken_for_rows(template):
    rows = [{"words": "a " * n + "b", "tags": "O " * n + "B-X", "inline": "a|N|O " * n + "b|N|O"} for n in range(1, 9)]
    data = "\n".join(template.format(**row) for row in rows).encode()
    with pytest.raises(CorpusError, match="one token and its tag on each line"):
        columns.read(Input(Path("corpus.txt"), data, ReadOptions()))


def test_a_line_taken_as_a_title_is_named():
    assert read("a O\n\nChapter\n\nb B-X\n").layout.describe()["lines_taken_as_titles"] == "3"


def test_a_document_column():
    file = read("doc_id,sentence_id,word,tag\na,1,x,O\na,2,y,O\nb,2,z,B-X\n")
    assert [(one.tokens, one.document) for one in file.sentences] == [(("x",), 0), (("y",), 0), (("z",), 1)]


def test_mentions_that_begin_late_in_a_file_decide_the_column():
    file = read("a O O\nb O O\n\n" * 1000 + "Ada B-PER O\n")
    assert shown(file)[-1] == "[Ada]PER"


def test_nested_and_broken_brackets():
    row = "d 0 {} w N * - - - - {} -\n".format
    nested = "".join(row(*pair) for pair in enumerate(["«(ORG*→*»", "(GPE«*→»)«)→»", "*"]))
    file = read(before(nested))
    assert (shown(file), file.layout.untouched) == (["[w [w]GPE]ORG w"], 0)
    assert render(file, {0: spans("w [w]GPE")}) == after(nested).encode()
    broken = read(row(0, "*)") + row(1, "(ORG*") + row(2, "*"))
    assert [tag.line for tag in broken.sentences[0].malformed] == [1, 2]
    assert render(broken, {0: broken.sentences[0].spans}) == (row(0, "*") + row(1, "(ORG)") + row(2, "*")).encode()
    with pytest.raises(CorpusError, match="cannot be added"):
        render(file, {}, [sentence("a")])
