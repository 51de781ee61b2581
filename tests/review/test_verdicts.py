"""What one reviewer's answers do to the corpus."""

import sqlite3

import pytest

from spanmend.review.applying import apply_review
from spanmend.review.planning.follow_ups import repeats
from spanmend.review.session import Review
from tests.review.support import answer, ask, ask_group, now_reads, retract, start, withdraw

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
        ("accept", "[the US]ORG met [Acme]PER and [Initech]ORG", "edited in another way"),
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
