"""What one reviewer's answers do to the corpus."""

import sqlite3

import pytest

from spanmend.corpus.edits import Edit
from spanmend.review.applying import apply_review
from spanmend.review.planning.follow_ups import repeats
from spanmend.review.session import Review
from tests.review.support import answer, ask, ask_group, now_reads, offer, retract, start, withdraw

ORIGINAL = "[the US]GPE met [Acme]PER and [Initech]ORG"
FIXED = "the [US]GPE met [Acme]PER and [Initech]ORG"
RETYPED = "[the US]GPE met [Acme]ORG and [Initech]ORG"
BOTH = "the [US]GPE met [Acme]ORG and [Initech]ORG"


@pytest.mark.parametrize(
    ("fix", "choice", "drawn", "expected"),
    [
        (FIXED, "accept", None, FIXED),
        (FIXED, "accept", RETYPED, BOTH),
        (FIXED, "accept", FIXED, FIXED),
        (FIXED, "accept", ORIGINAL.replace("GPE", "ORG"), FIXED.replace("GPE", "ORG")),
        (FIXED, "accept", "[the US met]GPE [Acme]PER and [Initech]ORG", "[the US met]GPE [Acme]PER and [Initech]ORG"),
        (FIXED, "keep", None, ORIGINAL),
        (FIXED, "edit", RETYPED, RETYPED),
        (FIXED, "ambiguous", RETYPED, ORIGINAL),
        (FIXED, "broken", None, ORIGINAL),
        (None, "accept", None, ORIGINAL),
        (None, "accept", RETYPED, RETYPED),
        ("the US met Acme and Initech", "accept", None, "the US met Acme and Initech"),
    ],
)
def test_each_verdict_has_its_effect(tmp_path, fix, choice, drawn, expected):
    with start(tmp_path, ORIGINAL) as review:
        assert answer(review, ask(review, 0, fix), choice, drawn).problem is None
        assert now_reads(review, 0) == expected


@pytest.mark.parametrize(
    ("choice", "drawn", "problem"),
    [
        ("keep", RETYPED, "keep the original"),
        ("edit", "[the US]LAW met [Acme]PER and [Initech]ORG", "no type LAW"),
    ],
)
def test_a_contradiction_is_asked_again_once_and_its_answer_stands_in(tmp_path, choice, drawn, problem):
    with start(tmp_path, ORIGINAL) as review:
        first = ask(review, 0, FIXED)
        answer(review, first, choice, drawn)
        assert now_reads(review, 0) == ORIGINAL
        (again,) = review.add_tasks(list(repeats(review)))
        assert again.parent == first.key
        assert problem in again.earlier[0].problem
        assert not list(repeats(review))
        assert review.resolution.ballots[0].wanted == {again.key: 1}
        answer(review, again, "accept")
        assert now_reads(review, 0) == FIXED
        assert not review.resolution.ballots[0].open


DELETED = "[the US]GPE met Acme and [Initech]ORG"


@pytest.mark.parametrize(
    ("ticked", "expected"),
    [(None, BOTH), ([], ORIGINAL), ([0], FIXED), ([1], RETYPED), ([2], DELETED), ([1, 2], DELETED)],
    ids=["as they came", "none", "first", "second", "its rival", "a rival ticked over one that came ticked"],
)
def test_each_option_is_taken_or_left_by_itself(tmp_path, ticked, expected):
    with start(tmp_path, ORIGINAL) as review:
        task = offer(review, 0, ticked=[FIXED, RETYPED], unticked=[DELETED])
        assert answer(review, task, "accept", ticked=ticked).problem is None
        assert now_reads(review, 0) == expected
        made = Edit.between(task.items[0].shown, review.resolution.spans(0)).parts()
        left = {option.fix for option in task.items[0].options} - set(made)
        assert set(review.resolution.outcomes[0].rejected) == left


@pytest.mark.parametrize(
    ("choice", "ticked", "drawn", "problem"),
    [
        ("accept", [0, 1], None, "Two rival fixes"),
        ("accept", [0], "[the US]GPE met [Acme]GPE and [Initech]ORG", "edited in another way"),
        ("keep", [0], None, "A fix was ticked"),
        ("accept", [5], None, "not one that the task showed"),
    ],
)
def test_ticks_that_contradict_are_asked_again_as_they_were_left(tmp_path, choice, ticked, drawn, problem):
    with start(tmp_path, ORIGINAL) as review:
        given = answer(review, offer(review, 0, unticked=[RETYPED, DELETED]), choice, drawn, ticked=ticked)
        (again,) = repeats(review)
        assert problem in given.problem
        assert now_reads(review, 0) == ORIGINAL
        assert (again.asked_of, again.earlier[0].ticked, again.earlier[0].drawn) == (
            "first",
            tuple(ticked),
            given.drawn,
        )


def test_keep_as_an_update_undoes_an_edit_and_a_partly_ticked_group(tmp_path):
    with start(tmp_path, ORIGINAL, ORIGINAL + " .", ORIGINAL + " !") as review:
        task, group = ask(review, 0), ask_group(review, (1, FIXED + " ."), (2, FIXED + " !"))
        for choice, changed in (("edit", [0, 1]), ("keep", [])):
            assert answer(review, task, choice, RETYPED).problem is None
            assert answer(review, group, "accept" if changed else "keep", ticked=[0]).problem is None
            assert sorted(review.resolution.changes) == changed


def test_adjacent_mentions_that_io_cannot_hold_are_asked_again(tmp_path):
    (tmp_path / "io.txt").write_text("Ada PER\nGrace PER\nleft O\n\nBo PER\nran O\n")
    with Review.open(tmp_path / "work", [tmp_path / "io.txt"]) as review:
        assert answer(review, ask(review, 0), "edit", "[Ada]PER [Grace]PER left").problem
        assert review.resolution.changes == {}


def test_a_later_form_supersedes_and_a_retraction_reopens(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        task = ask(review, 0, FIXED)
        answer(review, task, "accept")
        verdict = answer(review, task, "edit", RETYPED)
        assert now_reads(review, 0) == RETYPED
        retract(review, verdict)
        assert now_reads(review, 0) == ORIGINAL
        assert review.resolution.ballots[0].wanted == {task.key: 1}
        assert len(review.log.entries) == 3


def test_the_log_cannot_be_rewritten(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        answer(review, ask(review, 0, FIXED), "accept")
        for statement in ("DELETE FROM log", "UPDATE log SET record = ''"):
            with pytest.raises(sqlite3.IntegrityError):
                review.workspace.database.write(statement, [()])


def test_a_group_changes_only_what_is_ticked_and_leaves_the_sentence_open(tmp_path):
    with start(tmp_path, ORIGINAL, "[The Hague]GPE is wet") as review:
        answer(review, ask_group(review, (0, FIXED), (1, "The [Hague]GPE is wet")), "accept", ticked=[0])
        assert [now_reads(review, number) for number in (0, 1)] == [FIXED, "[The Hague]GPE is wet"]
        outcomes = review.resolution.outcomes
        assert not outcomes[0].whole
        assert outcomes[1].rejected
        later = ask(review, 0)
        assert later.items[0].shown == outcomes[0].spans
        answer(review, later, "edit", BOTH)
        assert now_reads(review, 0) == BOTH


def test_withdrawing_a_group_keeps_a_later_answer_about_another_mention(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        group = ask_group(review, (0, FIXED))
        answer(review, group, "accept")
        answer(review, ask(review, 0), "edit", BOTH)
        withdraw(review, task=group.key)
        assert now_reads(review, 0) == RETYPED
        withdraw(review, task=group.key, undo=True)
        assert now_reads(review, 0) == BOTH


def test_edits_compose_and_a_clash_holds_both_back(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        tasks = [ask_group(review, (0, fix)) for fix in (FIXED, RETYPED, ORIGINAL.replace("US]GPE", "US]ORG"))]
        for task in tasks[:2]:
            answer(review, task, "accept")
        assert now_reads(review, 0) == BOTH
        answer(review, tasks[2], "accept")
        assert now_reads(review, 0) == RETYPED
        assert len(review.resolution.conflicts[0]) == 2


@pytest.mark.parametrize(("choice", "tag"), [("keep", "I-PER"), ("accept", "B-PER"), ("ambiguous", "I-PER")])
def test_a_malformed_tag_is_repaired_only_on_a_verdict(tmp_path, choice, tag):
    text = "Bo B-PER\nran O\n\nAl B-PER\nsat O\n\nsee O\nAda {}\n"
    (tmp_path / "c.conll").write_text(text.format("I-PER"))
    with Review.open(tmp_path / "work", [tmp_path / "c.conll"]) as review:
        answer(review, ask(review, 2, "see [Ada]PER"), choice)
        (written,) = apply_review(review, tmp_path / "out").paths
    assert written.read_text() == text.format(tag)
