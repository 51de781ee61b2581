"""Several answers to one task."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.schemes import from_bio
from spanmend.errors import SpanmendError
from spanmend.review.planning.follow_ups import adjudications
from spanmend.review.planning.workload import Workload
from spanmend.review.resolve.merging import merge
from spanmend.review.summary import summarize
from tests.review.support import answer, ask, ask_group, now_reads, retract, start, withdraw

ORIGINAL = "[Jordan]ORG met [Acme]PER in [Peru]GPE"
PERSON = "[Jordan]PER met [Acme]PER in [Peru]GPE"
PLACE = "[Jordan]GPE met [Acme]PER in [Peru]GPE"
COMPANY = "[Jordan]ORG met [Acme]ORG in [Peru]GPE"
BOTH = "[Jordan]PER met [Acme]ORG in [Peru]GPE"


def adjudicate(review):
    return review.add_tasks(list(adjudications(review, Workload(review).busy)))


def test_a_task_applies_only_with_all_its_answers_from_different_people(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        task = ask(review, 0, PERSON, needed=2)
        verdict = answer(review, task, "accept")
        review.record([verdict.model_copy(update={"id": "another", "origin": "a second annotation"})])
        assert now_reads(review, 0) == ORIGINAL
        assert review.resolution.ballots[0].wanted == {task.key: 1}
        answer(review, task, "edit", PERSON, by="second")
        assert now_reads(review, 0) == PERSON


@pytest.mark.parametrize(
    ("policy", "fix", "answers", "expected", "disputed"),
    [
        ("unanimous", None, [PERSON, PLACE], ORIGINAL, True),
        ("unanimous", None, [PERSON, COMPANY], ORIGINAL, True),
        ("unanimous", None, [PERSON, BOTH], PERSON, True),
        ("majority", None, [BOTH, PERSON, PERSON], PERSON, False),
        ("unanimous", None, [PERSON, ORIGINAL], ORIGINAL, True),
        ("unanimous", PERSON, [PERSON, COMPANY], ORIGINAL, True),
        ("unanimous", None, [PERSON, PERSON, PLACE], ORIGINAL, True),
        ("majority", None, [PERSON, PERSON, PLACE], PERSON, False),
        ("majority", None, [PERSON, ORIGINAL, ORIGINAL], ORIGINAL, False),
        ("majority", None, [PERSON, PLACE, ORIGINAL], ORIGINAL, True),
        ("majority", None, [PERSON, PLACE], ORIGINAL, True),
    ],
)
def test_answers_merge_mention_by_mention(tmp_path, policy, fix, answers, expected, disputed):
    with start(tmp_path, ORIGINAL, policy=policy) as review:
        task = ask(review, 0, fix, needed=len(answers))
        for reviewer, drawn in enumerate(answers):
            answer(review, task, "edit", drawn, by=str(reviewer))
        assert now_reads(review, 0) == expected
        assert bool(review.resolution.conflicts) == disputed


def test_an_adjudication_shows_each_answer_and_is_final(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        task = ask(review, 0)
        answer(review, task, "edit", PERSON)
        answer(review, task, "edit", PLACE, by="second")
        (final,) = adjudicate(review)
        assert [earlier.reviewer for earlier in final.earlier] == ["first", "second"]
        assert not adjudicate(review)
        answer(review, final, "edit", PLACE, by="third")
        for drawn in (COMPANY, PERSON):
            answer(review, task, "edit", drawn, by="second")
            assert now_reads(review, 0) == PLACE
            assert not review.resolution.conflicts
        assert summarize(review).corrections.reviewer.tolist() == ["third"]


def test_in_a_group_only_the_disputed_row_goes_to_adjudication(tmp_path):
    with start(tmp_path, "[the US]GPE won", "[the UK]GPE lost") as review:
        task = ask_group(review, (0, "the [US]GPE won"), (1, "the [UK]GPE lost"), needed=2)
        answer(review, task, "accept")
        answer(review, task, "accept", ticked=[0], by="second")
        assert list(review.resolution.changes) == [0]
        assert [review.locate(final) for final in adjudicate(review)] == [[1]]


def test_withdrawing_a_reviewer_recomputes_and_reopens(tmp_path):
    with start(tmp_path, ORIGINAL, ORIGINAL + " too") as review:
        alone, shared = ask(review, 0, PERSON), ask(review, 1, PERSON + " too", needed=2)
        for task, reviewer in ((alone, "careless"), (shared, "careless"), (shared, "careful")):
            answer(review, task, "accept", by=reviewer)
        assert len(withdraw(review, reviewer="Careless")) == 2
        assert review.resolution.changes == {}
        assert [ballot.wanted for ballot in review.resolution.ballots] == [{}, {shared.key: 1}]
        assert 0 not in Workload(review).seen
        with pytest.raises(SpanmendError, match="careful, careless"):
            withdraw(review, reviewer="nobody")


def test_agreement_matches_a_count_by_hand(tmp_path):
    with start(tmp_path, *(f"{ORIGINAL} {n}" for n in range(4))) as review:
        for number, choices in enumerate(
            [("accept", "accept"), ("keep", "keep"), ("keep", "keep"), ("accept", "keep")]
        ):
            task = ask(review, number, f"{PERSON} {number}", needed=2)
            for reviewer, choice in zip("ab", choices, strict=True):
                answer(review, task, choice, by=reviewer)
        agreement = summarize(review).agreement
    assert agreement.span_f1 == pytest.approx(100 * 11 / 12)
    assert agreement.alpha == pytest.approx(1 - (2 / 8) / (2 * 3 * 5 / (8 * 7)))


labellings = st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B"]), min_size=7, max_size=7).map(from_bio)


@given(labellings, st.lists(labellings, min_size=1, max_size=4), st.sampled_from(["unanimous", "majority"]))
def test_merging_invents_nothing_and_ignores_order(shown, answers, policy):
    edits = [Edit.between(shown, spans) for spans in answers]
    merged = merge(edits, None, policy)
    result = shown
    for edit in merged.agreed:
        assert any(edit in given_edit.parts() for given_edit in edits)
        assert edit.fits(result)
        result = edit.apply(result)
    assert first_overlap(result) is None
    assert sorted(merge(edits[::-1], None, policy).agreed) == sorted(merged.agreed)
    if len(set(answers)) == 1:
        assert (result, merged.disputed) == (answers[0], [])


def test_nested_mentions_are_voted_on_one_by_one():
    outer, retyped, inner = Span(0, 3, "ORG"), Span(0, 3, "FAC"), Span(2, 3, "GPE")
    answers = [Edit((outer, inner), (retyped,)), Edit((outer,), (retyped,))]
    merged = merge(answers, None, "unanimous", nests=True)
    assert (merged.agreed, merged.disputed) == ([Edit((outer,), (retyped,))], [Edit((inner,), ())])


def test_two_types_for_one_new_inner_mention_are_one_dispute():
    answers = [Edit(added=(Span(2, 3, kind),)) for kind in ("GPE", "LOC")]
    assert merge(answers, None, "unanimous", nests=True) == ([], answers[:1])


def test_alpha_compares_results_and_not_keys(tmp_path):
    def alpha(folder, *pairs):
        with start(tmp_path / folder, *(f"{ORIGINAL} {n}" for n in range(len(pairs)))) as review:
            for number, answers in enumerate(pairs):
                task = ask(review, number, PERSON, needed=2)
                for reviewer, said in zip("ab", answers, strict=True):
                    answer(review, task, *said, by=reviewer)
            return summarize(review).agreement.alpha

    unchanged = ("keep",), ("edit", ORIGINAL)
    assert alpha("same", (("accept",), ("edit", PERSON)), unchanged) == 1
    assert alpha("differ", (("edit", PLACE), ("edit", COMPANY)), unchanged) == pytest.approx(1 - (2 / 4) / (10 / 12))


def test_a_correction_that_an_adjudication_only_showed_goes_with_its_author(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        answer(review, ask_group(review, (0, COMPANY)), "accept", by="careless")
        task = ask(review, 0, needed=2)
        answer(review, task, "edit", BOTH)
        answer(review, task, "keep", by="second")
        (final,) = adjudicate(review)
        answer(review, final, "accept", by="third")
        assert now_reads(review, 0) == BOTH
        withdraw(review, reviewer="careless")
        assert now_reads(review, 0) == PERSON


@pytest.mark.parametrize("end", ["withdrawn", "retracted", "outvoted"])
def test_an_adjudication_closes_when_its_conflict_ends(tmp_path, end):
    with start(tmp_path, ORIGINAL, policy="majority") as review:
        task = ask(review, 0)
        answer(review, task, "edit", PERSON)
        rival = answer(review, task, "edit", PLACE, by="second")
        (final,) = adjudicate(review)
        if end == "outvoted":
            answer(review, task, "edit", PERSON, by="third")
        else:
            withdraw(review, reviewer="second") if end == "withdrawn" else retract(review, rival)
        assert not any(ballot.open for ballot in review.resolution.ballots)
        if end != "outvoted":
            late = answer(review, final, "keep", by="third")
            assert review.standing.status[late.id] == "obsolete"
        assert now_reads(review, 0) == PERSON


def test_a_changed_conflict_gets_one_new_adjudication(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        task = ask(review, 0)
        answer(review, task, "edit", PERSON)
        answer(review, task, "edit", PLACE, by="second")
        adjudicate(review)
        answer(review, task, "keep", by="second")
        (new,) = adjudicate(review)
        assert [ballot.task for ballot in review.resolution.ballots if ballot.open] == [new]
        assert [earlier.choice for earlier in new.earlier] == ["edit", "keep"]


def test_an_adjudication_keeps_what_was_agreed_when_an_earlier_answer_changes(tmp_path):
    with start(tmp_path, ORIGINAL) as review:
        task = ask(review, 0, needed=2)
        answer(review, task, "edit", BOTH)
        answer(review, task, "edit", COMPANY, by="second")
        (final,) = adjudicate(review)
        answer(review, final, "accept", by="third")
        retract(review, answer(review, task, "ambiguous"))
        assert now_reads(review, 0) == BOTH
