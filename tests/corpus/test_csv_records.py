import csv
import io

import numpy as np
import pytest

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.records.containers.csv_records import open_csv
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, before, read, shown, spans
from tests.support import sentence

WAS, NOW = ["[Ada King]PER left Paris"], ["[Ada]PER King left [Paris]LOC"]
TEXT = "Ada King left Paris"
TAGS = "B-PER «I-PER→O» O «O→B-LOC»"
PYTHON_TOKENS = "['Ada', 'King', 'left', 'Paris']"
PYTHON_TAGS = "['B-PER', '«I-PER→O»', 'O', '«O→B-LOC»']"
JSON_TOKENS, JSON_TAGS = PYTHON_TOKENS.replace("'", '"'), PYTHON_TAGS.replace("'", '"')
STUDIO_HEADER = '"annotation_id","annotator","id","label","lead_time","text","topic"\r\n'
REGIONS = (
    '[{"start":0,"end":«8→3»,"text":"Ada« King→»","labels":["PER"]}'
    '«→,{"start":14,"end":19,"text":"Paris","labels":["LOC"]}»]'
)


def cell(value):
    return '"' + value.replace('"', '""') + '"'


STUDIO = f'{STUDIO_HEADER}7,"1",3,{cell(REGIONS)},1.5,"{TEXT}","news"\r\n'
DIALECTS = {
    "a sentence in a cell": f"text,labels\n{TEXT},{TAGS}\n",
    "tags with commas": f'sentence,word_labels\n{TEXT},"{TAGS.replace(" ", ",")}"',
    "tags with commas and spaces": f"Satz;Etiketten\r\n{TEXT};{TAGS.replace(' ', ', ')}\r\n",
    "uneven spaces": f'text,labels\n" Ada  King left\nParis", {TAGS.replace(" ", "  ")} \n',
    "no header": f"{TEXT}\t{TAGS}\n",
    "a title and blank rows": f"My corpus,,\n,,\nid,text,tags\n\n1,{TEXT},{TAGS}\n,,\n",
    "a sentence and a list": f'Sentence #,Sentence,POS,Tag\nS1,{TEXT},"[\'N\', \'N\', \'V\', \'N\']","{PYTHON_TAGS}"\n',
    "JSON lists": f"tokens,ner_tags\n{cell(JSON_TOKENS)},{cell(JSON_TAGS)}\n",
    "JSON lists with no quoting": f"tokens\tner_tags\n{JSON_TOKENS}\t{JSON_TAGS}\n",
    "pandas": f',tokens,ner_tags\n0,"{PYTHON_TOKENS}","{PYTHON_TAGS}"\n',
    "pandas with tabs": f"tokens\tner_tags\n{PYTHON_TOKENS}\t{PYTHON_TAGS}\n",
    "NumPy": "id,tokens,ner_tags\n0,\"['Ada' 'King'\n 'left' 'Paris']\",\"['B-PER' '«I-PER→O»'\n 'O' '«O→B-LOC»']\"\n",
    "NumPy's scalars": f'tokens,tags\n"{PYTHON_TOKENS}",'
    "\"[np.str_('B-PER'), np.str_('«I-PER→O»'), np.str_('O'), np.str_('«O→B-LOC»')]\"\n",
    "twins": f'text,tags,labels\n{TEXT},{TAGS},"{PYTHON_TAGS}"\n',
    "offsets as JSON": f'text,label\n{TEXT},"[[0,«8→3»,""PER""]«→,[14,19,""LOC""]»]"\n',
    "offsets as tuples": f"text;entities\n{TEXT};[(0, «8→3», 'PER')«→, (14, 19, 'LOC')»]\n",
    "offsets as in spaCy": f"text;annotations\n{TEXT};{{'entities': [(0, «8→3», 'PER')«→, (14, 19, 'LOC')»]}}\n",
    "offsets as dictionaries": f"text,spans\n{TEXT},\"[{{'start': 0, 'end': «8→3», 'label': 'PER'}}"
    "«→, {'start': 14, 'end': 19, 'label': 'LOC'}»]\"\n",
    "Label Studio": STUDIO,
    "Label Studio with tabs": f'"annotation_id"\t"annotator"\t"names"\t"text"\n7\t"1"\t{cell(REGIONS)}\t"{TEXT}"\n',
}  # fmt: skip


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", DIALECTS)
def test_an_edit_changes_only_its_own_cell(name, encoding):
    assert_edit(DIALECTS[name], WAS, NOW, encoding=encoding)


@pytest.mark.parametrize("name", DIALECTS)
def test_rows_can_be_added(name):
    added = '[Bo]PER said "no";,'
    data = render(read(before(DIALECTS[name])), {}, [sentence(added)])
    assert data.startswith(before(DIALECTS[name]).rstrip("\r\n,").encode())
    assert shown(read(data))[1].replace(" ", "") == added.replace(" ", "")


@pytest.mark.parametrize("name", sorted(DIALECTS.keys() - {"Label Studio with tabs"}))
def test_mentions_can_be_added_to_a_file_that_has_none(name):
    emptied = read(render(read(before(DIALECTS[name])), {0: ()}))
    assert shown(emptied) == [TEXT]
    assert shown(read(render(emptied, {0: spans(NOW[0])}))) == NOW


def test_an_added_row_is_spelled_like_the_others():
    added = render(read(before(STUDIO)), {}, [sentence("[Bo]PER ran")]).decode().removeprefix(before(STUDIO))
    assert added == '0,"",4,"[{""start"":0,""end"":2,""text"":""Bo"",""labels"":[""PER""]}]","","Bo ran",""\r\n'
    added = render(read(before(DIALECTS["NumPy"])), {}, [sentence("[Bo]PER ran")]).decode().splitlines()[-1]
    assert added == "1,['Bo' 'ran'],['B-PER' 'O']"


@pytest.mark.parametrize("printed", [str, lambda items: str(np.array(items))])
def test_tokens_that_need_escapes_in_long_lists(printed):
    tokens = ["n't", '"', "\\", "a'\"b", ",", "...", "]", "\xa0x", "😀", "', '"] * 5
    numbers = [0, 11] * 25
    file = read(table(["tokens", "ner_tags"], [printed(tokens), printed(numbers)]), labels="O" + ",B-X" * 11)
    assert file.sentences[0].tokens == tuple(tokens)
    assert len(file.sentences[0].spans) == 25
    assert read(render(file, {0: ()}), labels="O,B-X").sentences[0][:2] == (tuple(tokens), ())


def test_integer_tags():
    text = f"text,tags\n{TEXT},1 «2→0» 0 «0→3»\n"
    assert_edit(text, WAS, NOW, labels="O,B-PER,I-PER,B-LOC")
    with pytest.raises(CorpusError, match="need a label list"):
        read(before(text))


def test_a_tag_for_each_character():
    assert_edit("text,label\n去北京,O «B-LOC I-LOC→B-GPE O»\n", ["去 [北 京]LOC"], ["去 [北]GPE 京"])


def test_quotation_marks_in_a_tsv_with_no_quoting():
    text = 'text\ttags\n" Go "\tO «O→B-X» O\n" Stop , said Bo\tO O O O B-PER\n'
    assert_edit(text, ['" Go "', '" Stop , said [Bo]PER'], ['" [Go]X "', '" Stop , said [Bo]PER'])


def test_a_cell_gains_quotes_only_if_it_needs_them():
    assert_edit('text,tags\nBo,«B-X→"B-X,Y"»\nBo ran,O O\na b,O O\n', ["[Bo]X", "Bo ran", "a b"], ["[Bo]X,Y"])


def test_a_type_may_hold_a_space_where_commas_separate_the_tags():
    file = read('text,tags\nChief cook,"B-Job title,I-Job title"\n')
    assert file.sentences[0].spans == ((0, 2, "Job title"),)


def test_a_first_row_with_a_malformed_tag_is_no_header():
    assert shown(read("Bo ran off\tB-PER x O\nCy ran off\tB-PER O O\n")) == ["[Bo]PER ran off", "[Cy]PER ran off"]


def test_rows_know_their_line_and_id():
    file = read('id,text,tags\n7,"a\nb",O O\n\n007,c d,B-X O\n')
    assert [(one.line, one.record) for one in file.sentences] == [(2, 7), (5, "007")]


def test_a_cell_beyond_the_limit_of_the_csv_module():
    text = "Ada went home. " * 20_000
    assert shown(read(table(["text", "label"], [text, '[[15, 18, "PER"]]'])))[1] == "[Ada]PER went home ."


def test_label_studio_rows_with_no_region_or_no_annotation():
    rows = [f'{n},"1",{n},"",1.5,"Nothing here",""\r\n' for n in range(10, 400)] + ['"","",9,"","","Unseen",""\r\n']
    file = read(STUDIO_HEADER + "".join(rows) + before(STUDIO).removeprefix(STUDIO_HEADER))
    assert shown(file) == ["Nothing here"] * 390 + WAS
    assert len(file.layout.sentences) == 392
    changed = render(file, {0: spans("[Nothing]X here"), 390: ()}).decode().splitlines()
    assert changed[1].startswith('10,"1",10,"[{""start"":0,""end"":7,')
    assert changed[-1] == f'7,"1",3,"",1.5,"{TEXT}","news"'


def test_types_that_a_cell_cannot_hold():
    file = read(before(DIALECTS["a sentence in a cell"]), encoding="latin-1")
    assert "several tags" in file.cannot_hold(0, (spans("[a]X")[0]._replace(type="Job title"),))
    assert "cannot be written in iso8859-1" in file.cannot_hold(0, spans("[a]人名"))
    with pytest.raises(CorpusError, match="holds the separator"):
        render(file, {}, [sentence("a")._replace(tokens=("New York",))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,tags\na b,O O\na b c,B-X O\n", "line 3: .* 3 tokens and 2 tags"),
        ("text,tags\nBo left.,B-X O O\n", "line 2: .* 2 tokens and 3 tags"),
        ("text,tags\na b,O O\na , b,B-X O O\n", "line 3: the row that starts 'a ' has 3 cells, not 2"),
        ("tokens,tags\n['a' 'b' ... 'y' 'z'],['O' 'O' ... 'O' 'O']\n", "line 2: .* was cut short"),
        ("tokens,tags\n['a'],['O']\n['a' 'b'],['O' 'O'\n", "line 3: .* in `tags` is no list"),
        ('tokens,tags\n"[Bo, ran]","[B-PER, O]"\n', "line 1: no column of entity tags"),
    ],
)
def test_bad_rows_get_a_clear_error(text, message):
    with pytest.raises(CorpusError, match=message):
        read(text, "corpus.csv")


@pytest.mark.parametrize(
    "text",
    [
        'word,tag\n[,O\n"[1]",O\n],O\nNew York,B-LOC\n',
        "word\ttag\n[1]\tO\n",
        "Bank\tB-ORG B-X\nof\tI-ORG O\nPeru\tI-ORG B-GPE\n",
        "1,000 CD O\n, , O\n, , O\n",
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=x|value\n\n\n#Text=a, b\n1-1\t0-1\ta\tPER[1]\n",
        "1|t|A title, with a comma\n1|a|And more, here\n1\t0\t7\tA title\tX\tD1\n",
    ],
)
def test_other_files_are_left_to_their_own_readers(text, tmp_path):
    assert open_csv(Input(tmp_path / "corpus.csv", text.encode(), ReadOptions())) is None
