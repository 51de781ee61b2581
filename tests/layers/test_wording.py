"""What commands, screens and reports say about parts of speech and nested mentions."""

from tests.layers.corpora import CLAUSES, write_treebank
from tests.support import run

SLIP = "the/DET dog/VERB waits/VERB ./PUNCT"


def test_find_and_relabel_show_only_the_tag_in_question(tmp_path):
    write_treebank(tmp_path / "a.conllu", SLIP, *CLAUSES[5:])
    query = ("a.conllu", "--column", "UPOS", "--phrase", "dog")
    assert run("find", *query, cwd=tmp_path).stdout == "a.conllu:2  VERB  the [dog]VERB waits .\n"
    printed = run("relabel", *query, "--to", "NUON", "--yes", cwd=tmp_path).stdout
    assert "the [dog]VERB waits .  →  [dog]NUON\nNUON is a new tag." in printed
