import time

import pytest

from spanmend.corpus.model import Span
from spanmend.corpus.reading import read_file
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, before, read, shown, spans
from tests.support import SHARED, needs_shared

WAS = ["[Ada King]PER left [Oslo]ORG .", "The [Bank]ORG hired Bo ."]
NOW = ["Ada King left [Oslo]LOC .", "[The Bank]ORG hired [Bo]PER ."]


def sentences(opening, closing):
    """The two sentences, with tags made from these patterns."""
    per, org, retyped = ((opening.format(kind), closing.format(kind)) for kind in ("PER", "ORG", "«ORG→LOC»"))
    return (
        f"«{per[0]}→»Ada King«{per[1]}→» left {retyped[0]}Oslo{retyped[1]} .",
        f"«→{org[0]}»The «{org[0]}→»Bank{org[1]} hired «→{per[0]}»Bo«→{per[1]}» .",
    )


ENAMEX = sentences('<ENAMEX TYPE="{}">', "</ENAMEX>")
NAMED = sentences("<{}>", "</{}>")
DIALECTS = {
    "OntoNotes": '<DOC DOCNO="nw/a/00/a_0001@0001@a@nw@en@on">\n{}\n{}\n</DOC>\n'.format(*ENAMEX),
    "MUC": "<DOC>\n<DOCNO> 17 </DOCNO>\n<TEXT>\n<p>\n{}\n<p>\n{}\n</TEXT>\n</DOC>\n".format(*ENAMEX),
    "SGML without quotes": "<doc>\n<s>{}</s><s>{}</s>\n</doc>".format(*sentences("<enamex type={}>", "</enamex>")),
    "GROBID": '<?xml version="1.0" encoding="UTF-8"?>\n<corpus>\n\t<document name="a">\n\t\t<p>\n\t\t\t<sentence>{}'
    "</sentence>\n\t\t\t<sentence>{}</sentence>\n\t\t</p>\n\t</document>\n</corpus>\n".format(*ENAMEX),
    "TEI": "<TEI><teiHeader><title>Notes</title><author><name>Eve</name></author></teiHeader>"
    "<text><body><p>{} {}</p></body></text></TEI>".format(*sentences("<rs type='{}'>", "</rs>")),
    "lines": "{}\n{}\n".format(*NAMED),
    "CRLF": "{}\r\n\r\n{}".format(*NAMED),
    "unknown structure": "<akten>\n<akte>\n<satz>{}</satz>\n<satz>{}</satz>\n</akte>\n</akten>".format(*NAMED),
    "declarations": '<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY b "<X>]></X>"> <!-- it\'s -->]>\n'
    "<a><!-- <X>no</X> --><s>{}<?page 2?></s><s>{}</s></a>".format(*NAMED),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(name):
    assert_edit(DIALECTS[name], WAS, NOW)


def test_ontonotes_has_its_own_tokens_and_a_sentence_on_each_line():
    text = '<DOC DOCNO="bc/a">\nAT&amp;T -AMP- R&D won. Mr. Li\'s left /.\n</DOC>\n<DOC DOCNO="b">\n他 来 了\n</DOC>\n'
    file = read(text, "a.name")
    assert shown(file) == ["AT&T -AMP- R&D won. Mr. Li's left /.", "他 来 了"]
    assert [(one.document, one.record, one.line) for one in file.sentences] == [(0, "bc/a", 2), (1, "b", 5)]
    assert b'\n<ENAMEX TYPE="A&amp;&quot;B">AT&amp;T</ENAMEX> -' in render(file, {0: [Span(0, 1, 'A&"B')]})


@pytest.mark.parametrize(
    ("line", "now"),
    [
        ('a <ENAMEX TYPE="«GPE→LOC»" S_OFF="4">pro-Peru</ENAMEX> man', "a pro- [Peru]LOC man"),
        ('a <ENAMEX TYPE="GPE"« S_OFF="4"→»>pro-Peru</ENAMEX> man', "a [pro- Peru]GPE man"),
        ('a <ENAMEX TYPE="GPE" S_OFF="4">pro-Peru«</ENAMEX>→» man«→</ENAMEX>»', "a pro- [Peru man]GPE"),
        ('«→<ENAMEX TYPE="GPE" E_OFF="4">»a «<ENAMEX TYPE="GPE" S_OFF="4">→»pro-Peru</ENAMEX> man', "[a pro-]GPE"),
    ],
)
def test_ontonotes_marks_parts_of_tokens_by_offsets(line, now):
    assert_edit(f'<DOC DOCNO="a">\n{line}\n</DOC>\n', ["a pro- [Peru]GPE man"], [now], "a.name")


def test_muc_has_an_element_for_each_kind_of_type_and_wraps_its_lines():
    text = (
        '<DOC>\n<DOCNO> 17 </DOCNO>\n<TXT>\nIn <TIMEX TYPE="DATE">May</TIMEX> the <COREF ID="1">firm</COREF> and\n'
        'its heirs met <«ENAMEX→TIMEX» TYPE="«PERSON→DATE»" STATUS="OPT">Easter\nMonday</«ENAMEX→TIMEX»>. It\n'
        "rained.\n</TXT>\n</DOC>"
    )
    was = ["In [May]DATE the firm and its heirs met [Easter Monday]PERSON .", "It rained ."]
    file = assert_edit(text, was, [was[0].replace("PERSON", "DATE"), was[1]])
    assert file.sentences[0].record == "17"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<doc><date>2020</date><text>On <date>Monday</date></text></doc>", ["2020", "On [Monday]date"]),
        ("<doc><title>News</title>We saw <DRUG>zinc</DRUG></doc>", ["News", "We saw [zinc]DRUG"]),
        ("<TITLE>Dr</TITLE> Li left\n<DRUG>Zinc</DRUG>\n", ["[Dr]TITLE Li left", "[Zinc]DRUG"]),
        ("<a><s><date>May</date></s><s>It <b>rained</b></s></a>", ["[May]date", "It rained"]),
        ("<s>\n  We met\n  <wer>Ada</wer>\n</s>", ["We met [Ada]wer"]),
        ('<p>In <placeName type="city">Oslo</placeName><lb/>to<lb break="no"/>day</p>', ["In [Oslo]placeName today"]),
        ("<s><w>We</w><w>met</w><persName><w>Ada</w></persName></s>", ["We met [Ada]persName"]),
        ("<unk> met <PER>Ada</PER> , 1 < 2 .\n", ["<unk> met [Ada]PER , 1 < 2 ."]),
        ("<unk> <PER>Ada</PER> , too .\n", ["<unk> [Ada]PER , too ."]),
        ("In <X>Oslo</X> <date>today</date>\n<DATE>May</DATE>", ["In [Oslo]X [today]date", "[May]DATE"]),
        ("<doc><id>1</id><title>News</title>\nWe saw <X>it</X></doc>", ["News", "We saw [it]X"]),
        ("<s>&#65;&#x42; &lt; <X>C</X> <![CDATA[<Y>]]></s>", ["AB < [C]X < Y >"]),
        ("我在<地名>北京</地名>\n", ["我 在 [北 京]地名"]),
        ("<s>It is one. <X>It</X> is.</s>", ["It is one . [It]X is ."]),
    ],
)
def test_structure_and_formatting_are_told_from_mentions(text, expected):
    assert shown(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "was", "now"),
    [
        ("<s>«→<X>»<b>Ada</b> «<X>→»King</X></s>", "Ada [King]X", "[Ada King]X"),
        ("<s><i>«→<X>»Ada«→</X>»</i> <X>Bo</X></s>", "Ada [Bo]X", "[Ada]X [Bo]X"),
        ("<s>«→<X>»<w>Ada</w>«→</X>»<X><w>Bo</w></X> <w>c</w></s>", "Ada [Bo]X c", "[Ada]X [Bo]X c"),
        ("<s>a «→<X>»&#233;«→</X>» <X>b</X></s>", "a é [b]X", "a [é]X [b]X"),
        ('<s>«→<Y id="e1" ref="#q">»a «<X id="e1" ref="#q">→»b</«X→Y»></s>', "a [b]X", "[a b]Y"),
        ("<s>«→<X>»a «<X>→»b <Y>c</Y></X></s>", "a [b [c]Y]X", "[a b [c]Y]X"),
        ("<s>a <X>我</X>«→<X>»在«→</X><Y>»北«→</Y>»</s>", "a [我]X 在 北", "a [我]X [在]X [北]Y"),
        (
            '<s>a <«orgName→rs type="a-b"»>b</«orgName→rs»> <rs type="x">c</rs></s>',
            "a [b]orgName [c]x",
            "a [b]a-b [c]x",
        ),
    ],
)
def test_edits_keep_the_markup_well_formed(text, was, now):
    assert_edit(text, [was], [now])


@pytest.mark.parametrize(
    ("text", "span", "reason"),
    [
        ("<s>a <b>b c</b> <X>d</X></s>", Span(0, 2, "X"), "inside a <b> element"),
        ("<s><![CDATA[a b c]]> <X>d</X></s>", Span(1, 2, "X"), "inside a CDATA section"),
        ("<s>&own; <X>d</X></s>", Span(1, 2, "X"), "or an entity"),
        ("<s>a <X>d</X></s>", Span(0, 1, "A B"), "cannot be the name"),
        ("<s>a <X>d</X></s>", Span(0, 1, "b"), "cannot be the name"),
    ],
)
def test_edits_that_are_refused(text, span, reason):
    assert reason in read(text).cannot_hold(0, (span,))


def test_a_documents_own_entities_are_not_expanded():
    text = '<!DOCTYPE s [<!ENTITY a "Ada"><!ENTITY b SYSTEM "other.txt">]><s>&a; &b; <X>c</X></s>'
    assert read(text).sentences[0].source.string == "&a; &b; c"


def test_spaces_inside_the_tags_are_a_finding_with_a_fix():
    file = read("We met <PER> Ada </PER> here\n")
    assert file.sentences[0].malformed[0].is_padding
    assert render(file, {0: file.sentences[0].spans}) == b"We met  <PER>Ada</PER>  here\n"


def test_the_declared_encoding_holds():
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>\n<s>W <«X→Ł»>Łodzi</«X→Ł»></s>'
    file = assert_edit(text, ["W [Łodzi]X"], ["W [Łodzi]Ł"], encoding="iso-8859-2")
    assert not file.layout.inputs_of_guessed_encoding
    assert "cannot be written in iso8859-2" in file.cannot_hold(0, spans("[W]Я"))


@pytest.mark.parametrize(
    "text",
    [
        '<DOC DOCNO="a">\nWe met «<ENAMEX TYPE="PER">→»Ada«</ENAMEX>→»\n</DOC>\n',
        "<corpus><s>We met «<PER>→»Ada«</PER>→»</s></corpus>",
        "We met <PER>«→</PER>»Ada«</PER>→»\n",
        "<satz>We met <PER>«→</PER>»Ada«</PER>→»</satz>",
    ],
)
def test_a_file_is_still_read_without_its_last_mention(text):
    assert_edit(text, ["We met [Ada]PER"], ["We met Ada"])


@pytest.mark.parametrize(
    "text",
    [
        '<doc id="1">\n<s>\nAda\tB-PER\nleft\tO\n</s>\n</doc>\n',
        "<doc>\nAda NNP B-PER\nleft VBD O\n</doc>\n",
        "Ada B-PER\nleft O\n\n<b>x</b> O\n",
    ],
)
def test_columns_with_markup_are_still_columns(text):
    assert shown(read(text))[0] == "[Ada]PER left"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<DOC DOCNO="a">\na\n<ENAMEX TYPE="X">b\n</DOC>', "line 3: '<ENAMEX TYPE=\"X\">' is not closed"),
        ("a <X>b</X>\nc <X>d\n", "line 2: '<X>' is not closed"),
        ("<s>a <b>b <X>c</b> d</X></s>", "line 1: '<X>' is not closed"),
        ('a <X>b</X>\n<ENAMEX TYPE="X>c</ENAMEX>', "line 2: </ENAMEX> closes nothing"),
        ("<s>a <X>b</X>\n<!-- c</s>", "line 2: '<!--' never ends"),
        ('<doc><text>Ada left</text><tags><entity type="PER" start="0" end="3">Ada</entity></tags></doc>', "offsets"),
        ('<doc><s><w ne="B-PER">Ada</w></s></doc>', "in attributes"),
        ('<DOC>a <b_enamex type="X">b<e_enamex></DOC>', "IE-ER"),
        ('<?xml version="1.0" encoding="klingon"?><s>a</s>', "line 1: it cannot be read as klingon"),
    ],
)
def test_errors(text, message):
    with pytest.raises(CorpusError, match=message):
        read(text)


@pytest.mark.parametrize(
    "piece", ["<a", "<a b='", "<!--", "<![CDATA[", "<?", "<!DOCTYPE [", "<b>", "</b>", "<X>a ", "&a"]
)
def test_hostile_markup_takes_linear_time(piece):
    started = time.process_time()
    with pytest.raises(CorpusError):
        read("<s>a <X>b</X>" + piece * 30_000 + "</Y>")
    assert time.process_time() - started < 5


@needs_shared
def test_grobid():
    file = read_file(SHARED / "corpora/more-formats/inline.grobid.xml")
    assert (len(file.sentences), sum(len(one.spans) for one in file.sentences)) == (13, 30)
    assert file.sentences[0].record == "EHRI_institutions_be-006093.en"


@pytest.mark.parametrize("separator", "\t ")
def test_columns_whose_tokens_and_types_are_markup(separator):
    text = "</td><br/> B-<i>Y</i>\n<![CDATA[ I-<i>Y</i>\n".replace(" ", separator)
    assert shown(read(text)) == ["[</td><br/> <![CDATA[]<i>Y</i>"]
    assert shown(read("<s><X>Al</X> flew B-52</s>"))[0].startswith("[Al]X flew")


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ('<PHI TYPE="{}">', "</PHI>"),
        ('<m label="{}">', "</m>"),
        ('<named-content content-type="{}">', "</named-content>"),
        ('<EM CATEG="{}">', "</EM>"),
    ],
)
def test_any_element_in_running_text_may_have_its_type_in_an_attribute(opening, closing):
    assert_edit('<doc><part type="a"><P>{} {}</P></part></doc>'.format(*sentences(opening, closing)), WAS, NOW)


def test_several_names_are_the_types_unless_an_attribute_is_asked_for():
    text = '<s><DRUG type="salt">zinc</DRUG> for <ILL type="mild">colds</ILL></s>'
    assert shown(read(text)) == ["[zinc]DRUG for [colds]ILL"]
    assert "--column type" in read(text).layout.remarks[0]
    assert shown(read(text, column="type")) == ["[zinc]salt for [colds]mild"]


def test_column_names_the_attribute():
    text = '<s>In\n<rs type="LOC" sub="«city→port»">Oslo</rs> «→<rs sub="day">»today«→</rs>»</s>'
    assert_edit(text, ["In [Oslo]city today"], ["In [Oslo]port [today]day"], column="sub")
    with pytest.raises(CorpusError, match=r"line 2: .* no attribute 'kind'\. Give --column one of type, sub"):
        read(before(text), column="kind")


def test_beside_one_letter_types_html_letters_are_types_too():
    text = "<«P→I»>Bo</«P→I»> of <I>Yale</I> saw <K>Rome</K> <i>twice</i>\n"
    assert_edit(text, ["[Bo]P of [Yale]I saw [Rome]K twice"], ["[Bo]I of [Yale]I saw [Rome]K twice"])
    assert shown(read("<B>Now</B> see <LOC>Rome</LOC>\n")) == ["Now see [Rome]LOC"]


def test_notes_and_other_readings_are_no_running_text():
    text = (
        "<TEI><p>«→<persName>»<choice><abbr>Dr</abbr><expan>Doctor</expan></choice> «<persName>→»Li</persName>"
        "<note>See <persName>Wu</persName><note>too</note></note> left</p></TEI>"
    )
    assert assert_edit(text, ["Dr [Li]persName left"], ["[Dr Li]persName left"]).layout.untouched == 1
    assert shown(read("<data><note>We saw <PER>Li</PER></note></data>")) == ["We saw [Li]PER"]


def test_opennlp_is_refused_by_name():
    with pytest.raises(CorpusError, match="line 2: this is OpenNLP's markup"):
        read("It rained .\nSo <START:person> Bo <END> left .\n")
