import pytest

from spanmend.corpus.reading import read_corpus, read_file
from spanmend.corpus.writing import render, write_corpus
from spanmend.errors import CorpusError
from tests.corpus.cases import assert_edit, shown, spans

TEXT = "Ada King left Paris.\n\nThe Bank of Peru won.\n"
WAS = ["[Ada King]PER left Paris .", "The [Bank of Peru]ORG won ."]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    return tmp_path / "a.ann"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_redrawn_mention_keeps_its_id_and_a_new_one_gets_the_next(path, line_end):
    text = "T4\tPER 0 «8→3»\tAda« King→»\nA1\tSure T4\nT2\t«ORG→FAC» 26 38\tBank of Peru\n«→T5\tLOC 14 19\tParis\n»"
    now = ["[Ada]PER King left [Paris]LOC .", "The [Bank of Peru]FAC won ."]
    assert_edit(text.replace("\n", line_end), WAS, now, path)


def test_a_deleted_mention_takes_its_notes_along(path):
    text = "«T1\tPER 0 8\tAda King\n#1\tAnnotatorNotes T1\tor T2?\n→»T2\tORG 26 38\tBank of Peru«→\nT3\tX 9 13\tleft»"
    assert_edit(text, WAS, ["Ada King [left]X Paris .", WAS[1]], path)


def test_what_cannot_be_reviewed_is_counted_and_kept(path, caplog):
    kept = "T3\tGPE 34 38\tPeru\nT4\tX 0 3;9 13\tAda left\nT5\tX 14 25\tParis. The\nR1\tIn Arg1:T1 Arg2:T3\n"
    path.write_text(f"T1\tPER 0 8\tAda King\nT2\tORG 26 38\tBank of Peru\n{kept}")
    [file] = read_corpus([path.parent]).files
    assert shown(file) == [WAS[0], "The [Bank of [Peru]GPE]ORG won ."]
    assert "misplaced): 2" in caplog.text
    assert "relation" in file.layout.cannot_hold(0, ())
    assert "space" in file.layout.cannot_hold(0, (spans("[a]X")[0]._replace(type="A B"),))
    assert render(file, {1: spans("[The Bank of [Peru]GPE]ORG")}).decode().endswith(kept)


def test_the_text_is_copied_beside_the_annotations(path, tmp_path):
    path.write_text("")
    write_corpus(read_corpus([path.with_suffix(".txt")]), {0: spans("[Ada]PER")}, tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_text() == TEXT
    assert (tmp_path / "out/a.ann").read_text() == "T1\tPER 0 3\tAda\n"


def test_a_text_saved_again_on_windows_still_fits(path):
    path.with_suffix(".txt").write_text(TEXT, "utf-8-sig", newline="\r\n")
    path.write_text("T1\tPER 0 8\tAda King\nT2\tORG 26 38\tBank of Peru\n")
    assert shown(read_file(path)) == WAS


def test_a_text_that_is_already_tokenised_keeps_its_tokens(path):
    path.with_suffix(".txt").write_text("A well-known firm , Acme , won .\n")
    assert read_file(path, data=b"").sentences[0].tokens[1] == "well-known"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ann", "T1\tPER 2 5\tAda\n", "line 1: .* quotes 'Ada', but the text has 'a K'"),
        ("a.ann", "\nT1\tPER\n", "line 2: .* not a brat annotation"),
        ("b.ann", "", "need their text"),
    ],
)
def test_errors(path, name, text, message):
    with pytest.raises(CorpusError, match=message):
        read_file(path.with_name(name), data=text.encode())
