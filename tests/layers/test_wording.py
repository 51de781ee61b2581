"""What commands, screens and reports say about parts of speech and nested mentions."""

from tests.layers.corpora import CLAUSES, JOBS, write_nested, write_treebank
from tests.support import run

SLIP = "the/DET dog/VERB waits/VERB ./PUNCT"


def test_find_and_relabel_show_only_the_tag_in_question(tmp_path):
    write_treebank(tmp_path / "a.conllu", SLIP, *CLAUSES[5:])
    query = ("a.conllu", "--column", "UPOS", "--phrase", "dog")
    assert run("find", *query, cwd=tmp_path).stdout == "a.conllu:2  VERB  the [dog]VERB waits .\n"
    printed = run("relabel", *query, "--to", "NUON", "--yes", cwd=tmp_path).stdout
    assert "the [dog]VERB waits .  →  [dog]NUON\nNUON is a new tag." in printed


def test_relabel_says_when_it_adds_a_mention_inside_another(tmp_path):
    write_nested(tmp_path / "a.jsonl", "The [Bank of Oslo]ORG grew .", "Oslo grew .", "[Oslo]ORG won .", *JOBS)
    printed = run("relabel", "a.jsonl", "--phrase", "Oslo", "--to", "GPE", "--yes", cwd=tmp_path).stdout
    assert "3 places in 3 sentences" in printed and "gets a new one inside it: 1 place." in printed


def test_check_points_to_the_columns_that_it_left_out(tmp_path):
    (tmp_path / "a.conll").write_text("Bank\tB-ORG\tO\nof\tI-ORG\tO\nPeru\tI-ORG\tB-GPE\ngrew\tO\tO\n")
    assert "give --column all" in run("check", "a.conll", cwd=tmp_path).stdout
    assert "give --column all" not in run("check", "a.conll", "--column", "all", cwd=tmp_path).stdout
