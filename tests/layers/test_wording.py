"""What commands, screens and reports say about parts of speech and nested mentions."""

from connector.screens.tasks import screen
from spanmend import ReadOptions, Review, Span, measure_impact, read_corpus
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence
from spanmend.corpus.text.display import bracketed, display
from spanmend.measure.report.page import render_report
from spanmend.review.planning.follow_ups import adjudications
from spanmend.review.record.records import Cue, Task
from tests.layers.corpora import CLAUSES, JOBS, write_nested, write_treebank
from tests.review.support import answer
from tests.support import run

UPOS = ReadOptions(column="UPOS")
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


def test_a_report_on_a_treebank_speaks_of_tags(tmp_path):
    lines = [line.replace("the/", f"the{number}/") for number in range(3) for line in CLAUSES]
    before = read_corpus([write_treebank(tmp_path / "a.conllu", SLIP, *lines)], UPOS)
    after = read_corpus([write_treebank(tmp_path / "b.conllu", SLIP.replace("VERB", "NOUN", 1), *lines)], UPOS)
    page = render_report(before, after, study=measure_impact(before, after))
    assert "Impact by tag" in page and "All tags" in page
    assert [words for words in ("Mentions", "test mentions", "but not span", "All types") if words in page] == []


def test_an_adjudication_marks_only_the_disputed_tags(tmp_path):
    with Review.open(tmp_path / "work", [write_treebank(tmp_path / "a.conllu", SLIP, *CLAUSES)], UPOS) as review:
        declined = Cue.offering(Edit((Span(2, 3, "VERB"),), (Span(2, 3, "NOUN"),)), ticked=False)
        item = review.item_with_options(0, [declined], ())
        (task,) = review.add_tasks([Task(kind="sentence", items=(item,), needed=2)])
        answer(review, task, "edit", (Span(1, 2, "NOUN"),), by="first")
        answer(review, task, "edit", (Span(1, 2, "DET"),), by="second")
        (adjudication,) = review.add_tasks(adjudications(review, ()))
        data = screen(review, adjudication)["data"]
    assert len(data["spans"]) == data["why_html"].count('class="doubted"') == 1


def test_a_tag_with_a_space_is_not_written(tmp_path):
    corpus = read_corpus([write_treebank(tmp_path / "a.conllu", SLIP, *CLAUSES)], UPOS)
    spans = (Span(0, 1, "A B"), *corpus.sentences[0].spans[1:])
    assert "cannot have a space" in corpus.cannot_hold(0, spans)


def test_mentions_that_cross_keep_their_own_types_in_brackets():
    text = display(Sentence(("a", "b", "c"), ()))
    assert bracketed(text, [Span(0, 2, "X"), Span(1, 3, "Y")]) == "[a [b]Y…]X [c]Y"
