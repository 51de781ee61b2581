"""The server is a witness and not the record: what it loses still counts, and each verdict is its author's."""

import json

import pytest

from tests.studio.faults import back_up, restore, run_sql
from tests.studio.reviewing import FIXED, LINES, Desk, Reviewer, corrected, pushed
from tests.studio_support import api

pytestmark = pytest.mark.studio
PERSON, PLACE = "[Jordan]PERSON won in [Chile]GPE .", "[Jordan]GPE won in [Chile]GPE ."


@pytest.fixture
def desk(tmp_path, fragile):
    return Desk(tmp_path, fragile)


@pytest.fixture
def ada(fragile):
    return fragile.ada


@pytest.fixture
def bob(fragile):
    return fragile.bob


def delete_all_annotations(reviewer, project):
    everything = {"selectedItems": {"all": True, "excluded": []}}
    reviewer.call("POST", f"/api/dm/actions/?id=delete_tasks_annotations&project={project}", json=everything)


def user_id(reviewer):
    return reviewer.call("GET", "/api/current-user/whoami")["id"]


@pytest.mark.parametrize("then", ["nothing", "she skips", "he skips", "she answers another"])
def test_a_restored_database_retracts_nothing(desk, fragile, ada, bob, then):
    talks = pushed(desk).task("Talks")
    backup = back_up(fragile)
    ada.answer(talks, "accept")
    desk.run("pull")
    restore(fragile, backup)
    if then == "she answers another":  # her new annotation gets the id of the lost one
        ada.answer(desk.task("Peru"), "keep")
    elif then != "nothing":
        (ada if then == "she skips" else bob).skip(talks)
    pulled = desk.run("pull")
    assert "retracted" not in pulled.stdout and "withdraw --missing" in pulled.stderr
    assert "missing" not in desk.run("pull").stderr
    assert corrected(desk)[0] == FIXED[0]
    assert [(row["reviewer"], row["task_id"]) for row in desk.status()["missing"]] == [(ada.email, str(talks["id"]))]
    assert "Talks" not in bob.work(desk.project(), "keep")


def test_an_update_that_a_restore_rolls_back_stands_and_can_be_updated_again(desk, fragile, ada):
    task = pushed(desk).task("Jordan")
    given = ada.answer(task, "edit", PERSON)
    backup = back_up(fragile)  # of a form that is never pulled
    ada.update(given, task, "edit", PLACE)
    ada.answer(desk.task("Peru"), "keep")
    desk.run("pull")
    restore(fragile, backup)
    assert corrected(desk)[3] == PLACE
    assert len(desk.status()["missing"]) == 2
    ada.update(given, task, "keep")
    assert corrected(desk) == LINES


def test_tasks_that_a_restore_lacks_are_sent_again_and_found_verdicts_are_no_longer_missing(desk, fragile, ada):
    pushed(desk, lines=LINES[:2])
    early = back_up(fragile)
    pushed(desk)
    ada.answer(desk.task("Jordan"), "edit", PERSON)
    desk.run("pull")
    late = back_up(fragile)
    restore(fragile, early)
    assert corrected(desk)[3] == PERSON
    assert (len(desk.tasks()), len(desk.status()["missing"])) == (4, 1)
    restore(fragile, late)
    assert corrected(desk)[3] == PERSON
    assert (len(desk.tasks()), len(desk.status()["missing"])) == (5, 0)


def test_deleting_a_colleagues_work_counts_once_the_owner_agrees(desk, ada, bob):
    ada.answer(pushed(desk).task("Talks"), "accept")
    bob.answer(desk.task("praised"), "accept")
    desk.run("pull")
    delete_all_annotations(bob, desk.project())
    assert desk.run("pull").stdout == "Pulled 0 verdicts, 1 retracted.\n"
    assert corrected(desk) == (FIXED[0], *LINES[1:])
    assert "Withdrew 1 verdict" in desk.run("withdraw", "--missing").stdout
    assert corrected(desk) == LINES
    assert desk.verdicts() == sorted([(ada.email, "accept", "withdrawn"), (bob.email, "accept", "retracted")])
    desk.run("withdraw", "--missing", "--undo")
    desk.run("withdraw", "--retracted", "--undo")
    assert corrected(desk) == FIXED


def test_a_retraction_is_undone_by_its_task_and_is_not_made_again(desk, ada):
    task = pushed(desk).task("Talks")
    given = ada.answer(task, "accept")
    desk.run("pull")
    ada.delete(given)
    assert corrected(desk) == LINES
    assert "Put back 0" in desk.run("withdraw", "--reviewer", ada.email, "--undo").stdout
    assert "Put back 1" in desk.run("withdraw", "--task", task["id"], "--undo").stdout
    ada.skip(task)
    assert corrected(desk)[0] == FIXED[0]


def test_an_update_is_the_verdict_of_whoever_made_it(desk, ada, bob):
    task = pushed(desk, "--overlap", 2).task("Jordan")
    bob.answer(task, "edit", PERSON)
    newest = ada.answer(task, "edit", PERSON)
    assert corrected(desk)[3] == PERSON
    bob.update(newest, task, "edit", PLACE)
    assert corrected(desk) == LINES
    assert desk.verdicts() == sorted(
        [(ada.email, "edit", "counts"), (bob.email, "edit", "counts"), (bob.email, "edit", "replaced")]
    )
    desk.run("withdraw", "--reviewer", bob.email)
    assert [(name, status) for name, _, status in desk.verdicts() if status == "counts"] == [(ada.email, "counts")]


def test_coming_round_to_a_colleagues_answer_on_their_annotation_settles_the_conflict(desk, ada, bob):
    task = pushed(desk, "--overlap", 2).task("Jordan")
    bob.answer(task, "edit", PLACE)
    newest = ada.answer(task, "edit", PERSON)
    assert corrected(desk) == LINES
    bob.update(newest, task, "edit", PERSON)
    assert corrected(desk)[3] == PERSON
    assert desk.tasks("adjudication") == []


def test_an_answer_overwritten_before_any_pull_is_asked_of_its_author_again(desk, ada, bob):
    task = pushed(desk, "--overlap", 2, lines=LINES[:4]).task("Talks")
    retracted = ada.answer(task, "accept")
    desk.run("pull")
    ada.delete(retracted)
    desk.run("pull")
    bob.update(ada.answer(task, "keep"), task, "accept")
    assert "overwrote" in desk.run("pull").stderr
    assert "Talks" not in bob.work(desk.project())
    assert ada.work(desk.project()).count("Talks") == 1
    assert corrected(desk) == FIXED[:4]


def test_an_annotation_made_on_anothers_behalf_is_theirs(desk, fragile, ada):
    task = pushed(desk).task("Peru")
    keep = {"from_name": "verdict", "to_name": "text", "type": "choices", "value": {"choices": ["ambiguous"]}}
    api(fragile, "POST", f"/api/tasks/{task['id']}/annotations/", json={"result": [keep], "completed_by": user_id(ada)})
    desk.run("pull")
    assert desk.verdicts() == [(ada.email, "ambiguous", "counts")]


def test_a_stamp_from_the_future_hides_nothing(desk, fragile, ada):
    task = pushed(desk).task("Jordan")
    given = ada.answer(task, "edit", PERSON)
    other = ada.answer(desk.task("Talks"), "keep")
    future = "2099-01-01 00:00:00"
    run_sql(fragile, "UPDATE task SET updated_at = ? WHERE id = ?", future, task["id"])
    run_sql(fragile, "UPDATE task_completion SET updated_at = ? WHERE id = ?", future, given["id"])
    assert corrected(desk)[3] == PERSON
    ada.update(other, desk.task("Talks"), "accept")  # an update, which no count gives away
    assert corrected(desk)[0] == FIXED[0]
    ada.update(given, task, "edit", PLACE)
    assert corrected(desk)[3] == PLACE


def test_an_answer_stamped_in_the_past_and_one_deleted_without_a_stamp_are_noticed(desk, fragile, ada):
    given = ada.answer(pushed(desk).task("praised"), "accept")
    desk.run("pull")
    ada.answer(task := desk.task("Talks"), "accept")
    run_sql(fragile, "UPDATE task SET updated_at = '2001-01-01 00:00:00' WHERE id = ?", task["id"])
    assert corrected(desk) == FIXED
    run_sql(fragile, "DELETE FROM task_completion WHERE id = ?", given["id"])
    assert corrected(desk) == FIXED
    assert len(desk.status()["missing"]) == 1


def test_an_update_on_a_task_last_touched_by_a_deleted_account_is_pulled(desk, fragile, ada):
    task = pushed(desk).task("Talks")
    given = ada.answer(task, "keep")
    desk.run("pull")
    ada.update(given, task, "accept")
    run_sql(fragile, "UPDATE task SET updated_by_id = NULL WHERE id = ?", task["id"])
    assert corrected(desk)[0] == FIXED[0]


@pytest.mark.parametrize("removal", ["from the organization", "of the account"])
def test_removed_members_stay_different_people(desk, fragile, removal):
    task = pushed(desk, "--overlap", 2).task("Talks")
    leavers = [Reviewer(fragile), Reviewer(fragile)]
    for leaver in leavers:
        given, number = leaver.answer(task, "accept"), user_id(leaver)
        if removal == "from the organization":
            api(fragile, "DELETE", f"/api/organizations/1/memberships/{number}/")
        else:
            forget = "UPDATE task_completion SET completed_by_id = NULL, updated_by_id = NULL WHERE id = ?"
            run_sql(fragile, forget, given["id"])
    assert corrected(desk)[0] == FIXED[0]
    names = {row["reviewer"] for row in desk.status()["reviewers"]}
    assert len(names) == 2 and (removal == "of the account" or names == {leaver.email for leaver in leavers})


def test_a_withdrawn_verdict_stays_withdrawn_when_only_its_note_changes(desk, ada):
    task = pushed(desk).task("Talks")
    given = ada.answer(task, "accept")
    desk.run("pull")
    desk.run("withdraw", "--reviewer", ada.email)
    ada.update(given, task, "accept", note="I stand by this")
    assert corrected(desk) == LINES
    desk.run("withdraw", "--reviewer", ada.email, "--undo")
    assert [row["note"] for row in json.loads(desk.run("log", "--json").stdout)] == ["I stand by this"]


def test_an_id_that_the_server_gave_out_twice_is_not_guessed_at(stock, tmp_path):
    desk, ada = Desk(tmp_path, stock), Reviewer(stock)
    pushed(desk, lines=LINES[:2])
    first = min(desk.tasks(), key=lambda task: task["id"])
    ada.answer(first, "accept")
    desk.run("pull")
    ada.call("DELETE", f"/api/projects/{desk.project()}/")
    desk.run("pull")
    (second,) = desk.tasks()
    assert second["id"] == first["id"]
    ada.answer(second, "accept")
    desk.run("pull")
    key = first["data"]["key"]
    assert key in desk.run("withdraw", "--task", first["id"], status=2).stderr
    assert key in desk.run("log").stdout and key in desk.run("log", "--verdicts").stdout
    assert "Withdrew 1 verdict" in desk.run("withdraw", "--task", key).stdout
    assert len(set(corrected(desk)) & set(FIXED[:2])) == 1


def test_deleting_a_second_answer_does_not_bring_back_the_deleted_first(desk, ada):
    task = pushed(desk).task("Jordan")
    first = ada.answer(task, "edit", PERSON)
    desk.run("pull")
    ada.delete(first)
    second = ada.answer(task, "edit", PLACE)
    assert corrected(desk)[3] == PLACE
    ada.delete(second)
    assert corrected(desk) == LINES


def test_an_update_by_an_account_that_is_deleted_since_is_not_the_makers(desk, fragile, ada, bob):
    task = pushed(desk).task("Talks")
    given = ada.answer(task, "accept")
    desk.run("pull")
    bob.update(given, task, "keep")
    run_sql(fragile, "UPDATE task_completion SET updated_by_id = NULL WHERE id = ?", given["id"])
    desk.run("pull")
    assert desk.verdicts() == [(f"annotation {given['id']}", "keep", "counts"), (ada.email, "accept", "counts")]


def export(desk):
    tasks = api(desk.studio, "GET", f"/api/projects/{desk.project()}/export?exportType=JSON")
    (desk.folder / "export.json").write_text(json.dumps(tasks))
    return tasks


def test_a_restore_to_before_a_reviewer_signed_up_stops_nothing_and_her_id_is_not_her(desk, fragile, ada):
    task = pushed(desk, "--overlap", 2).task("Talks")
    backup, leaver = back_up(fragile), Reviewer(fragile)
    number = leaver.answer(task, "accept")["completed_by"]
    desk.run("pull")
    restore(fragile, backup)
    desk.run("push")
    newcomer = Reviewer(fragile)
    assert newcomer.answer(task, "accept")["completed_by"] == number
    export(desk)
    desk.run("pull", "--export", "export.json")
    assert corrected(desk)[0] == FIXED[0]
    assert [name for name, *_ in desk.verdicts()] == sorted([leaver.email, newcomer.email])


def test_the_export_of_a_deleted_project_is_still_its_reviewers_and_counts_once(desk, fragile, ada):
    ada.answer(pushed(desk, "--overlap", 2).task("Talks"), "accept")
    (saved,) = export(desk)
    ada.call("DELETE", f"/api/projects/{desk.project()}/")
    desk.run("pull")
    desk.run("pull", "--export", "export.json")
    desk.run("pull")
    assert "Talks" not in ada.work(desk.project(), "ambiguous")
    desk.run("withdraw", "--task", saved["data"]["key"])
    api(fragile, "POST", f"/api/projects/{desk.project()}/import", json=[saved | {"predictions": []}])
    desk.run("pull")
    assert [entry for entry in desk.verdicts() if entry[1] == "accept"] == [(ada.email, "accept", "withdrawn")]


@pytest.mark.parametrize("overlap", [1, 2])
def test_a_retracted_answer_that_a_restore_brings_back_is_asked_again(desk, fragile, ada, bob, overlap):
    given = ada.answer(pushed(desk, "--overlap", overlap, lines=LINES[:1]).task("Talks"), "accept")
    bob.work(desk.project())
    desk.run("pull")
    backup = back_up(fragile)
    ada.delete(given)
    desk.run("pull")
    restore(fragile, backup)
    assert corrected(desk) == LINES[:1]
    assert ada.work(desk.project()) == ["Talks"]
    assert corrected(desk) == FIXED[:1]
