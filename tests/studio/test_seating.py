"""The server collects the answers that the review waits for: no more, and from people who can still give one."""

import pytest

from tests.studio.reviewing import FIXED, LINES, corrected, pushed

pytestmark = pytest.mark.studio
PERSON, PLACE = "[Jordan]PERSON won in [Chile]GPE .", "[Jordan]GPE won in [Chile]GPE ."


@pytest.mark.parametrize("he_answers", ["before the repeat is made", "both", "only the repeat"])
def test_a_team_of_two_finishes_a_sentence_that_is_asked_again(desk, reviewers, he_answers):
    ada, bob, _ = reviewers
    task, project = pushed(desk, "--overlap", 2, lines=LINES[:1]).task("Talks"), desk.project()
    ada.answer(task, "keep", "Talks with the United States ended on Monday .")
    if he_answers == "before the repeat is made":
        bob.answer(task, "accept")
    desk.run("pull")
    if he_answers == "only the repeat":
        bob.answer(desk.tasks()[-1], "accept", LINES[0])
    else:
        assert len(bob.work(project, drawn=LINES[0])) == (2 if he_answers == "both" else 0)
    desk.run("pull")
    assert (bob.work(project), ada.work(project, drawn=LINES[0])) == ([], ["Talks"])
    assert corrected(desk) == FIXED[:1]
    assert desk.status()["open_tasks"] == {}


@pytest.mark.parametrize(
    ("share", "lowered"), [(1, ("--overlap", 1)), (0.6, ("--overlap", 1)), (1, ("--overlap-share", 0))]
)
def test_lowering_the_overlap_releases_half_answered_tasks_for_good(desk, reviewers, share, lowered):
    ada, bob, _ = reviewers
    project = pushed(desk, "--overlap", 2, "--overlap-share", share).project()
    for task in desk.tasks()[:4]:
        ada.answer(task, "accept")
    desk.run("pull")
    assert desk.status()["decided_tasks"] < 4
    desk.run("pull", *lowered)
    assert desk.status()["decided_tasks"] == 4
    assert (len(bob.work(project)), ada.work(project)) == (1, [])
    desk.run("pull", "--overlap", 2, "--overlap-share", 1)
    assert (corrected(desk), desk.status()["open_tasks"]) == (FIXED, {})


def test_a_rebuilt_project_asks_nobody_what_they_have_answered(desk, reviewers):
    ada, bob, _ = reviewers
    pushed(desk, "--overlap", 2)
    for words in ("Talks", "praised"):
        ada.answer(desk.task(words), "accept")
    desk.run("pull")
    ada.call("DELETE", f"/api/projects/{desk.project()}/")
    desk.run("pull")
    assert sorted(ada.work(desk.project())) == ["Jordan", "Nothing", "She"]
    assert len(bob.work(desk.project())) == 5
    assert corrected(desk) == FIXED
    assert [(row["verdicts"], row["skipped"]) for row in desk.status()["reviewers"]] == [(5, 0), (5, 0)]


@pytest.mark.parametrize("pulled_between", [True, False])
def test_a_repeat_cannot_erase_the_answer_that_was_mended_meanwhile(desk, reviewer, pulled_between):
    task = pushed(desk).task("Jordan")
    given = reviewer.answer(task, "keep", PERSON)
    desk.run("pull")
    repeat = desk.tasks()[-1]
    reviewer.update(given, task, "edit", PERSON)
    if not pulled_between:
        reviewer.answer(repeat, "keep")
    said = desk.run("pull").stderr
    assert len(desk.tasks()) == 5 if pulled_between else "does not count" in said
    assert corrected(desk)[3] == PERSON


@pytest.mark.parametrize("pulled_between", [True, False])
def test_an_adjudication_cannot_erase_the_agreement_that_came_meanwhile(desk, reviewers, pulled_between):
    ada, bob, cy = reviewers
    task = pushed(desk, "--overlap", 2).task("Jordan")
    ada.answer(task, "edit", PERSON)
    given = bob.answer(task, "edit", PLACE)
    desk.run("pull")
    (final,) = desk.tasks("adjudication")
    bob.update(given, task, "edit", PERSON)
    if not pulled_between:
        cy.answer(final, "keep")
    assert corrected(desk)[3] == PERSON
    assert "Jordan" not in cy.work(desk.project(), "keep")
    assert "adjudication" not in desk.status()["open_tasks"]


def test_an_adjudication_shows_each_answer_against_what_that_person_saw(desk, reviewers):
    ada, bob, _ = reviewers
    flights = [f"[Ada]PERSON flew to [the Isle{n}]GPE ." for n in range(4)]
    pushed(desk, "--groups", "--overlap", 2, lines=[*flights, LINES[1], LINES[3]])
    (group,) = desk.tasks("group")
    ada.answer(group, "accept")
    bob.answer(group, "accept", ticked=[1, 2, 3])
    ada.answer(task := desk.task("praised"), "accept")
    bob.answer(task, "edit", "[Ada 's]PERSON report praised [Acme]GPE .")
    desk.run("pull")

    def said(words, reviewer):
        (why,) = (task["data"]["why_html"] for task in desk.tasks("adjudication") if words in task["data"]["text"])
        return why.partition(reviewer.email)[2].partition("</p>")[0]

    assert "accepted: " in said("Isle", ada) and said("Isle", bob) == "</b> kept the original"
    assert "Acme" not in said("praised", ada) and "Ada" in said("praised", ada)
    assert "<ins>Acme<small>GPE" in said("praised", bob) and "Ada" not in said("praised", bob)


@pytest.mark.parametrize("end", ["the owner accepts its loss", "she deletes it"])
def test_a_reviewer_whose_answer_stops_counting_can_give_another(desk, reviewers, end):
    ada, bob, _ = reviewers
    task, project = pushed(desk, "--overlap", 2, lines=LINES[:1]).task("Talks"), desk.project()
    given = bob.answer(task, "accept")
    desk.run("pull")
    if end == "she deletes it":
        ada.update(given, task, "accept")
        desk.run("withdraw", "--reviewer", bob.email)
        desk.run("pull")
        barred = ada
    else:
        ada.delete(given)
        desk.run("pull")
        barred = bob
    assert barred.next(project) is None
    ada.delete(given) if end == "she deletes it" else desk.run("withdraw", "--missing")
    desk.run("pull")
    assert desk.status()["verdicts"] == 0
    assert barred.work(project) == ["Talks"]


def test_a_team_of_two_can_finish_a_half_answered_task_that_was_withdrawn(desk, reviewers):
    ada, bob, _ = reviewers
    task = pushed(desk, "--overlap", 2, lines=LINES[:1]).task("Talks")
    ada.answer(task, "keep")
    desk.run("pull")
    desk.run("withdraw", "--task", task["id"])
    desk.run("pull")
    assert [reviewer.work(desk.project()) for reviewer in (ada, bob)] == [["Talks"], ["Talks"]]
    assert corrected(desk) == FIXED[:1]


def test_a_voters_slip_on_a_colleagues_annotation_comes_back_to_her(desk, reviewers):
    ada, bob, _ = reviewers
    task = pushed(desk, "--overlap", 2, lines=LINES[:1]).task("Talks")
    ada.answer(task, "accept")
    given = bob.answer(task, "accept")
    desk.run("pull")
    ada.update(given, task, "edit", [(0, 10, "ORG"), (6, 14, "GPE")])
    desk.run("pull")
    assert [reviewer.work(desk.project()) for reviewer in (bob, ada)] == [[], ["Talks"]]
