"""push, pull and apply against the real server."""

import json

import pytest

from tests.studio.reviewing import FIXED, LINES, RULES, Desk, annotation, corrected, pushed, read_back
from tests.studio_support import api
from tests.support import SHARED, needs_shared, write_conll

pytestmark = pytest.mark.studio


def test_pushing_twice_duplicates_nothing_and_the_stream_is_prefilled(desk, reviewer):
    write_conll(desk.folder / "corpus.conll", *LINES, LINES[0])
    for options, count in ((["--limit", 2], 2), (["--limit", 2], 2), ([], 3), (["--all"], 6), (["--all"], 6)):
        desk.run("push", "corpus.conll", *RULES, *options)
        assert len(desk.tasks()) == count
    assert "earlier --detector, --profile" in desk.run("push").stderr
    (prediction,) = reviewer.next(desk.project())["predictions"]
    assert {region["from_name"] for region in prediction["result"]} == {"label", "doubt", "ticked", "task"}
    middle = desk.task("Peru")["data"]
    assert (middle["before"], middle["after"]) == ("Ada 's report praised Acme .", "Jordan won in Chile .")
    assert "No fix is known" in middle["why_html"]


def test_edited_deleted_and_skipped_annotations(desk, reviewer):
    original = (pushed(desk).folder / "corpus.conll").read_bytes()
    first = reviewer.answer(desk.task("Talks"), "accept", note="=1+1")
    second = reviewer.answer(desk.task("praised"), "keep")
    third = reviewer.answer(desk.task("Jordan"), "edit", "Jordan won in [Chile]GPE .")
    reviewer.skip(desk.task("Peru"))
    assert corrected(desk) == (FIXED[0], *LINES[1:3], "Jordan won in [Chile]GPE .", LINES[4])
    assert f"{reviewer.email}," in (log := desk.run("log", "--format", "csv").stdout)
    assert "determiner" in log and "guideline,'=1+1" in log
    assert desk.run("pull").stdout == "Pulled 0 verdicts.\n"

    reviewer.call("PATCH", f"/api/annotations/{second['id']}/", json=annotation(desk.task("praised"), "accept"))
    reviewer.call("DELETE", f"/api/annotations/{third['id']}/")
    assert corrected(desk) == FIXED
    desk.run("apply", "--in-place")
    assert read_back(desk.folder / "corpus.conll") == FIXED
    assert json.loads(desk.run("stats", "--json").stdout)["span_changed"] == 2

    reviewer.call("DELETE", f"/api/annotations/{first['id']}/")
    everything = {"selectedItems": {"all": True, "excluded": []}}
    reviewer.call("POST", f"/api/dm/actions/?id=delete_tasks_annotations&project={desk.project()}", json=everything)
    desk.run("pull")
    desk.run("apply", "--in-place")
    assert (desk.folder / "corpus.conll").read_bytes() == original


def test_unusable_answers_are_asked_again_and_the_others_apply(desk, reviewer):
    pushed(desk)
    reviewer.answer(desk.task("Talks"), "accept")
    reviewer.answer(desk.task("Lovelace"), "edit", [(9, 20, "PERSON"), (23, 27, "DATE")])
    reviewer.answer(desk.task("Jordan"), "edit", [(0, 10, "ORG"), (7, 13, "PERSON")])
    reviewer.answer(desk.task("Peru"), "keep", "Nothing happened in [Peru]ORG .")
    empty_editor = desk.task("praised") | {"predictions": []}
    reviewer.answer(empty_editor, "edit", "[Ada]PERSON 's report praised Acme .")
    said = desk.run("pull").stderr
    assert "widened" in said
    assert said.count("It is asked again") == 3
    assert corrected(desk) == (FIXED[0], *LINES[1:4], "She met [Ada Lovelace]PERSON in [May]DATE .")
    repeats = desk.tasks()[5:]
    assert len(repeats) == 3
    (again,) = (task for task in repeats if "Jordan" in task["data"]["text"])
    assert "overlap" in again["data"]["why_html"] and reviewer.email in again["data"]["why_html"]
    reviewer.answer(again, "edit", "[Jordan]PERSON won in [Chile]GPE .")
    assert corrected(desk)[3] == "[Jordan]PERSON won in [Chile]GPE ."


def test_differing_answers_are_a_conflict_until_adjudicated(desk, reviewers):
    task = pushed(desk).task("Jordan")
    reviewers[0].answer(task, "edit", "[Jordan]PERSON won in [Chile]GPE .")
    reviewers[1].answer(task, "edit", "[Jordan]GPE won in [Chile]GPE .")
    assert corrected(desk) == LINES
    assert [conflict["sentence"] for conflict in desk.status()["conflicts"]] == [3]
    reviewers[2].answer(desk.tasks("adjudication")[0], "edit", "[Jordan]GPE won in [Chile]GPE .")
    assert corrected(desk)[3] == "[Jordan]GPE won in [Chile]GPE ."
    assert desk.status()["conflicts"] == []


def test_a_share_of_overlap_and_a_withdrawal_are_served_to_other_reviewers(desk, reviewers):
    project = pushed(desk, "--overlap", 2, "--overlap-share", 0.4).project()

    def work(reviewer):
        count = 0
        while task := reviewer.next(project):
            count += bool(reviewer.answer(task, "accept"))
        return count

    assert [work(reviewer) for reviewer in reviewers] == [5, 2, 0]
    assert corrected(desk) == FIXED
    assert desk.status()["agreement"]["span_f1"] == 100
    desk.run("withdraw", "--reviewer", reviewers[1].email)
    desk.run("pull")
    assert desk.status()["decided_tasks"] == 3
    assert [work(reviewer) for reviewer in reviewers] == [0, 0, 2]
    assert corrected(desk) == FIXED


def test_an_export_counts_once_and_never_undoes_a_later_pull(desk, reviewer, studio):
    task = pushed(desk).task("Talks")
    answer = reviewer.answer(task, "accept")
    export = api(studio, "GET", f"/api/projects/{desk.project()}/export?exportType=JSON")
    assert all(isinstance(prediction, int) for prediction in export[0]["predictions"])
    (desk.folder / "export.json").write_text(json.dumps(export * 2, indent=1), "utf-8-sig")
    offline = Desk(desk.folder)
    assert offline.run("pull", "--export", "export.json").stdout == "Pulled 1 verdict.\n"
    offline.run("apply", "--output", "out")
    assert read_back(desk.folder / "out/corpus.conll")[0] == FIXED[0]
    assert desk.run("pull").stdout == "Pulled 0 verdicts.\n"
    reviewer.call("PATCH", f"/api/annotations/{answer['id']}/", json=annotation(task, "keep"))
    desk.run("pull")
    offline.run("pull", "--export", "export.json")
    assert corrected(desk) == LINES
    (desk.folder / "export.json").write_text('[{"text": "a", "label": []}]')
    assert "JSON-MIN" in offline.run("pull", "--export", "export.json", status=2).stderr


def test_a_personal_token_works_and_a_wrong_one_is_explained_not_printed(desk, studio, reviewers):
    desk.env["LABEL_STUDIO_API_KEY"] = reviewers[2].call("POST", "/api/token/")["token"]
    assert len(pushed(desk).tasks()) == 5
    desk.env["LABEL_STUDIO_API_KEY"] = "0badc0de" * 5
    message = desk.run("pull", status=2).stderr
    assert "personal access token" in message and "legacy token" in message and "0badc0de" not in message


def test_an_existing_project_must_fit_before_anything_is_sent(desk, studio):
    from connector.screens.config import review_config

    config = review_config(["GPE", "ORG", "PERSON"])
    project = api(studio, "POST", "/api/projects/", json={"title": "Mine", "label_config": config})["id"]
    write_conll(desk.folder / "corpus.conll", *LINES)
    assert "DATE in 'label'" in desk.run("push", "corpus.conll", *RULES, "--project", project, status=2).stderr
    assert api(studio, "GET", f"/api/projects/{project}/")["task_number"] == 0
    config = review_config(["GPE", "ORG", "PERSON", "DATE"])
    api(studio, "PATCH", f"/api/projects/{project}/", json={"label_config": config})
    desk.run("push", "--project", project, *RULES)
    assert (desk.project(), len(desk.tasks())) == (project, 2)
    assert api(studio, "GET", f"/api/projects/{project}/next/")["predictions"]


def test_another_projects_annotations_come_back_and_new_sentences_are_appended(desk, studio, reviewer):
    labels = "".join(f'<Label value="{kind}"/>' for kind in ("PERSON", "GPE", "ORG", "DATE"))
    config = f'<View><Labels name="label" toName="text">{labels}</Labels><Text name="text" value="$text"/></View>'
    project = api(studio, "POST", "/api/projects/", json={"title": "Theirs", "label_config": config})["id"]
    api(
        studio,
        "POST",
        f"/api/projects/{project}/import",
        json=[{"text": "Jordan won in Chile ."}, {"text": "Bo left ."}],
    )
    for drawn in ("[Jordan]PERSON won in [Chile]GPE .", "[Bo]PERSON left ."):
        reviewer.answer(reviewer.next(project), None, drawn)
    write_conll(desk.folder / "corpus.conll", *LINES)
    assert "[Jordan]PERSON" in desk.run("pull", "corpus.conll", "--project", project, "--preview").stdout
    assert desk.status()["changed_sentences"] == 0
    expected = (*LINES[:3], "[Jordan]PERSON won in [Chile]GPE .", LINES[4], "[Bo]PERSON left .")
    for _ in range(2):
        desk.run("pull", "--project", project, "--append")
        desk.run("apply", "--in-place")
        assert read_back(desk.folder / "corpus.conll") == expected
    assert desk.status()["verdicts"] == 1


@needs_shared
@pytest.mark.parametrize("name", ["conll2002-latin1.esp", "invalid-utf8.weibo.conll", "labelstudio-style.conll"])
def test_odd_bytes_survive_the_whole_loop(desk, reviewer, name):
    source = SHARED / "corpora/formats" / name
    desk.run("push", source, "--all", "--detector", "rules")
    tasks = [task for task in desk.tasks() if not task["data"]["text"].isascii()]
    assert not any("\r" in task["data"]["text"] for task in tasks)
    odd = [task for task in tasks if "\ufffd" in task["data"]["text"]] or tasks
    edited = next(task for task in [*odd, *tasks] if task["data"]["spans"])
    reviewer.answer(edited, "edit", edited["data"]["spans"][:-1])
    for task in [task for task in odd if task is not edited][:3]:
        reviewer.answer(task, "edit")
    desk.run("pull")
    desk.run("apply")
    pairs = zip(
        source.read_bytes().split(b"\n"), (desk.folder / "corrected" / name).read_bytes().split(b"\n"), strict=True
    )
    changed = [(old.split(), new.split()) for old, new in pairs if old != new]
    assert changed and all(new == [*old[:-1], b"O"] for old, new in changed)
    counts = json.loads(desk.run("stats", "--json").stdout)
    assert (counts["deleted"], counts["changed_tokens"]) == (1, len(changed))


def test_stale_tasks_are_taken_back_and_a_resent_group_can_still_be_kept(desk, reviewer):
    flights = [f"[Ada]PERSON flew to [the Isle{n}]GPE ." for n in range(4)]
    pushed(desk, "--groups", lines=[*flights, *LINES[2:4]])
    reviewer.call("DELETE", f"/api/tasks/{desk.tasks('group')[0]['id']}/")
    write_conll(desk.folder / "corpus.conll", *flights[:3], "Something happened in [Peru]GPE .", LINES[3])
    desk.run("push", "--all", *RULES)
    assert [task["data"]["text"].split()[0] for task in desk.tasks()] == ["Jordan", "Something"]
    (group,) = desk.tasks("group")
    assert len(group["data"]["options"]) == 3
    reviewer.answer(group, "keep")
    assert "asked again" not in desk.run("pull").stderr


def test_an_export_outlives_its_workspace_and_applies_the_fix_that_was_shown(desk, studio, reviewer):
    reviewer.answer(pushed(desk).task("Talks"), "accept")
    export = api(studio, "GET", f"/api/projects/{desk.project()}/export?exportType=JSON")
    (desk.folder / "export.json").write_text(json.dumps(export))
    desk.run("pull", "corpus.conll", "--export", "export.json", "--workspace", "new")
    desk.run("apply", "--workspace", "new")
    assert read_back(desk.folder / "corrected/corpus.conll") == (FIXED[0], *LINES[1:])
    desk.run("pull", "--workspace", "new")
    (row,) = json.loads(desk.run("log", "--json", "--workspace", "new").stdout)
    assert row["reviewer"] == reviewer.email
