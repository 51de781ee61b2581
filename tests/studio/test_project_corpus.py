"""A project's address stands for a corpus, and corrections are written back into it."""

import json
import signal
import time

import pytest

import spanmend
from spanmend.errors import SpanmendError
from tests.corpus.exports import regions
from tests.studio.faults import Proxy, back_up, restore
from tests.studio.projects import CONFIG, Project, decide, retyped, sentences
from tests.studio.reviewing import LiveReview, eventually
from tests.studio_support import api

pytestmark = pytest.mark.studio
ARTICLE = "[Ada King]ORG left [Oslo]LOC. [Bo]PER came to Bergen."
FIXED = "[Ada King]PER left [Oslo]LOC. [Bo]PER came to Bergen."
ADA, BO = "[Ada King]PER left [Oslo]LOC", "[Bo]PER came to [Bergen]LOC"


@pytest.fixture(autouse=True)
def own_token(desk, monkeypatch):
    """Nothing but the address names the server."""
    del desk.env["LABEL_STUDIO_URL"]
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", desk.studio.token)


@pytest.fixture
def project(studio):
    return Project(studio)


@pytest.fixture
def proxy(studio):
    with Proxy(studio.url) as running:
        running.prefix = "/studio"
        yield running


def through(proxy, project):
    return f"{proxy.url}{proxy.prefix}/projects/{project.id}"


def test_the_address_works_wherever_a_corpus_does_and_changes_nothing(desk, project, proxy, reviewers):
    ada, bob, _ = reviewers
    first = project.add(ARTICLE, ada, (bob, FIXED))
    project.add("Nobody has read this.")
    address, before = through(proxy, project), project.export()
    methods = set()
    proxy.fault = lambda method, *_: methods.add(method)
    counts = json.loads(desk.run("check", address, "--json").stdout)
    assert (counts["sentences"], counts["unannotated_documents"]) == (2, 1)
    assert counts["annotators"] == sorted([ada.email, bob.email])
    found = json.loads(desk.run("scan", address, "--detector", "disagrees", "--json").stdout)
    assert (found["file"], found["record"]) == (address, first)
    assert "Ada King" in desk.run("mentions", address).stdout
    assert "unseen-I" in desk.run("hardeval", address, "--train", address).stdout
    decide(desk.folder, ADA, address=address)
    said = desk.run("apply").stdout
    assert f"Task {first}: [Ada King]ORG -> [Ada King]PER" in said and "1 task given a ground truth" in said
    export = f"corrected/project-{project.id}.json"
    assert json.loads(desk.run("stats", address, export, "--json").stdout)["type_changed"] == 1
    desk.run("report", address, export, "--no-impact")
    [task, _] = json.loads((desk.folder / export).read_text())
    assert [one["result"] for one in task["annotations"][:2]] == [one["result"] for one in before[first]["annotations"]]
    assert (methods, project.export()) == ({"GET"}, before)


def test_a_later_mirror_fetches_only_what_has_changed(project, proxy, reviewer):
    tasks = [project.add(f"[Ada]PER left {number}.", reviewer) for number in range(12)]
    address = through(proxy, project)
    assert len(spanmend.read_corpus(address).sentences) == 12
    project.edit(tasks[0], reviewer, retyped("Ada", "ORG"))
    api(project.studio, "DELETE", f"/api/tasks/{tasks[1]}/")
    reviewer.delete(project.annotations(tasks[2])[0])
    fetched = []

    def note(method, path, body, forward):
        if "fields=all" in path:
            fetched.extend(task["id"] for task in forward().json()["tasks"])

    proxy.fault = note
    assert sentences(spanmend.read_corpus(address))[:2] == ["[Ada]ORG left 0.", "[Ada]PER left 3."]
    assert fetched == [tasks[0], tasks[2]]


def test_a_tab_limits_the_corpus_and_a_reviewed_task_stays(desk, project, reviewer):
    kept, _ = project.add(ARTICLE, reviewer), project.add("[Cy]ORG sat.", reviewer)
    condition = {"filter": "filter:tasks:data.article", "operator": "contains", "type": "String", "value": "Oslo"}
    tab = {"project": project.id, "data": {"title": "Oslo", "filters": {"conjunction": "and", "items": [condition]}}}
    view = api(project.studio, "POST", "/api/dm/views/", json=tab)["id"]
    address = f"{project.address}?tab={view}&page=1"
    assert {sentence.record for sentence in spanmend.read_corpus(address).sentences} == {kept}
    decide(desk.folder, ADA, address=address)
    condition["value"] = "Cy"
    api(project.studio, "PATCH", f"/api/dm/views/{view}/", json=tab)
    desk.run("apply", "--in-place")
    assert project.reads(kept) == [FIXED]
    with pytest.raises(SpanmendError, match="has no tab 99999"):
        spanmend.read_corpus(f"{project.address}?tab=99999")


def test_of_several_controls_the_user_names_one(desk, studio, reviewer):
    second = '<Labels name="heads" toName="title"><Label value="KEY"/></Labels></View>'
    project = Project(studio, CONFIG.replace("</View>", second))
    task = project.add(ARTICLE, reviewer)
    project.edit(task, reviewer, lambda result: [*result, *regions("A [headline]KEY", "title", "heads")])
    assert "one of: heads (on $headline), ner (on $article)" in desk.run("check", project.address, status=2).stderr
    for name, types in (("ner", ["ORG", "LOC", "PER"]), ("title", ["KEY"])):
        assert list(json.loads(desk.run("check", project.address, "--column", name, "--json").stdout)["types"]) == types


def test_one_annotation_is_updated_and_can_be_restored(desk, project, reviewer):
    task, other = project.add(ARTICLE, reviewer), project.add("[Cy]PER sat.", reviewer)
    link = {"type": "relation", "from_id": "body0", "to_id": "body14", "direction": "right", "labels": ["left"]}
    sure = regions(ARTICLE)[2] | {
        "from_name": "sure",
        "type": "choices",
        "value": {"start": 20, "end": 22, "choices": ["yes"]},
    }
    project.edit(task, reviewer, lambda result: [*result, link, sure])
    before, untouched = project.contents(), project.export()[other]
    decide(desk.folder, "[Ada]PER King left [Oslo]LOC", "Bo came to [Bergen]EVENT", address=project.address)
    assert "1 task updated" in desk.run("apply", "--in-place").stdout
    assert project.reads(task) == ["[Ada]PER King left [Oslo]LOC. Bo came to [Bergen]EVENT."]
    [annotation] = project.annotations(task)
    assert (annotation["result"][0]["id"], link in annotation["result"], sure in annotation["result"]) == (
        "body0",
        True,
        False,
    )
    written = project.export()
    assert "nothing was written" in desk.run("apply", "--in-place").stdout
    assert (project.export(), written[other], desk.status()["changed_sentences"]) == (written, untouched, 2)
    desk.run("withdraw", "--reviewer", "Bo")
    desk.run("apply", "--in-place")
    assert project.reads(task) == ["[Ada]PER King left [Oslo]LOC. [Bo]PER came to Bergen."]
    desk.run("withdraw", "--reviewer", "Ada")
    assert "1 task restored" in desk.run("apply", "--in-place").stdout
    assert project.contents() == before


def test_several_annotators_get_one_ground_truth(desk, project, reviewers):
    ada, bob, _ = reviewers
    task = project.add(ARTICLE, ada, bob)
    before, theirs = project.contents(), project.export()[task]["annotations"]
    decide(desk.folder, ADA, address=project.address)
    desk.run("apply", "--in-place")
    made = project.annotations(task)[2]["id"]
    project.edit(task, ada, retyped("Bo", "ORG"))
    desk.run("apply", "--in-place")
    assert project.reads(task)[2] == "*" + FIXED.replace("[Bo]PER", "[Bo]ORG")
    project.edit(task, ada, retyped("Bo", "PER"))
    decide(desk.folder, BO)
    desk.run("apply", "--in-place")
    assert project.reads(task) == [ARTICLE, ARTICLE, f"*{ADA}. {BO}."]
    assert (project.annotations(task)[2]["id"], project.export()[task]["annotations"][1]) == (made, theirs[1])
    for name in ("Ada", "Bo"):
        desk.run("withdraw", "--reviewer", name)
    desk.run("apply", "--in-place")
    assert project.contents() == before


def test_a_ground_truth_is_updated_unless_an_import_flagged_them_all(desk, project, reviewers):
    ada, bob, _ = reviewers
    chosen = project.add(ARTICLE, ada)
    project.annotate(chosen, bob, ARTICLE, ground_truth=True)
    imported = {
        "data": {"headline": "", "article": "Cy sat."},
        "annotations": [{"result": regions("[Cy]ORG sat.")}] * 2,
    }
    path = f"/api/projects/{project.id}/import?return_task_ids=true"
    [flagged] = api(project.studio, "POST", path, json=[imported])["task_ids"]
    decide(desk.folder, ADA, "[Cy]PER sat", address=project.address)
    for _ in range(2):
        desk.run("apply", "--in-place")
        assert project.reads(chosen) == [ARTICLE, f"*{FIXED}"]
        assert project.reads(flagged) == ["[Cy]ORG sat.", "[Cy]ORG sat.", "*[Cy]PER sat."]


@pytest.mark.parametrize("moment", ["after the review", "just before the write"])
def test_a_newer_edit_is_merged_or_asked_about(desk, project, proxy, reviewer, moment):
    elsewhere, here = project.add(ARTICLE, reviewer), project.add("[Cy]ORG sat in [Peru]LOC.", reviewer)
    decide(desk.folder, ADA, "[Cy]PER sat in [Peru]LOC", address=through(proxy, project))
    edits = [(elsewhere, retyped("Bo", "ORG")), (here, retyped("Peru", "ORG"))]

    def edit_first(method="GET", path="/annotations", *_):
        while edits and "/annotations" in path.partition("?")[0]:
            task, change = edits.pop()
            project.edit(task, reviewer, change)

    proxy.fault = edit_first
    if moment == "after the review":
        edit_first()
    said = desk.run("apply", "--in-place").stderr
    assert f"task {here}" in said or f"record {here}: stale" in said
    assert project.reads(elsewhere) == [FIXED.replace("[Bo]PER", "[Bo]ORG")]
    assert project.reads(here) == ["[Cy]ORG sat in [Peru]ORG."]
    desk.run("push", "--detector", "malformed")
    assert [task["data"]["text"] for task in desk.tasks()] == ["Cy sat in Peru."]


@pytest.mark.parametrize("annotators", [1, 2])
def test_what_a_person_does_to_our_correction_stands(desk, project, reviewers, annotators):
    task, ours = project.add(ARTICLE, *reviewers[:annotators]), annotators - 1 and 2
    decide(desk.folder, ADA, BO, address=project.address)
    desk.run("apply", "--in-place")
    project.edit(task, reviewers[0], retyped("Ada King", "ORG"), ours)
    desk.run("apply", "--in-place")
    assert project.reads(task)[ours].lstrip("*") == f"[Ada King]ORG left [Oslo]LOC. {BO}."
    project.edit(task, reviewers[0], retyped("Oslo", "ORG"), ours)
    desk.run("withdraw", "--reviewer", "Bo")
    desk.run("apply", "--in-place")
    assert project.reads(task)[ours].lstrip("*") == "[Ada King]ORG left [Oslo]ORG. [Bo]PER came to Bergen."


def test_a_second_verdict_on_an_edited_sentence_can_be_withdrawn(desk, project, reviewer):
    task = project.add(ARTICLE, reviewer)
    decide(desk.folder, ADA, address=project.address)
    project.edit(task, reviewer, retyped("Oslo", "ORG"))
    decide(desk.folder, "[Ada]PER King left [Oslo]ORG")
    desk.run("apply", "--in-place")
    desk.run("withdraw", "--task", json.loads(desk.run("log", "--json").stdout)[0]["task"])
    desk.run("apply", "--in-place")
    assert project.reads(task) == [ARTICLE.replace("]LOC", "]ORG")]


def test_a_ground_truth_keeps_a_correction_whose_sentence_an_annotator_has_edited(desk, project, reviewers):
    task = project.add(ARTICLE, *reviewers[:2])
    decide(desk.folder, ADA, address=project.address)
    desk.run("apply", "--in-place")
    project.edit(task, reviewers[0], retyped("Oslo", "ORG"))
    assert "stale" in desk.run("apply", "--in-place").stderr
    assert project.reads(task) == [ARTICLE.replace("]LOC", "]ORG"), ARTICLE, f"*{FIXED}"]


def test_corrections_are_written_again_after_a_backup_is_restored(desk, fragile, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", fragile.token)
    desk.env["LABEL_STUDIO_API_KEY"], project = fragile.token, Project(fragile)
    one, several = project.add(ARTICLE, fragile.ada), project.add("[Cy]ORG sat.", fragile.ada, fragile.bob)
    decide(desk.folder, ADA, "[Cy]PER sat", address=project.address)
    time.sleep(1.1)
    backup = back_up(fragile)
    desk.run("apply", "--in-place")
    desk.run("apply")
    restore(fragile, backup)
    desk.run("apply", "--in-place")
    assert (project.reads(one), project.reads(several)[2:]) == ([FIXED], ["*[Cy]PER sat."])


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("method", ["PATCH", "POST"])
def test_a_kill_during_a_write_changes_nothing_twice(desk, project, proxy, reviewers, method, arrives):
    one, several = project.add(ARTICLE, reviewers[0]), project.add("[Cy]ORG sat.", *reviewers[:2])
    before = project.contents()
    decide(desk.folder, ADA, "[Cy]PER sat", address=through(proxy, project))
    writes = []

    def kill(verb, path, body, forward):
        writes.extend([verb] * (verb != "GET" and (arrives or verb != method or process.poll() is not None)))
        if verb == method and process.poll() is None:
            if arrives:
                forward()
            process.send_signal(signal.SIGKILL)
            process.wait()
            return "drop"

    proxy.fault = kill
    process = desk.start("apply", "--in-place")
    assert process.wait(60) == -signal.SIGKILL
    desk.run("apply", "--in-place")
    assert (project.reads(one), project.reads(several)[2:], writes) == ([FIXED], ["*[Cy]PER sat."], ["PATCH", "POST"])
    for name in ("Ada", "Cy"):
        desk.run("withdraw", "--reviewer", name)
    desk.run("apply", "--in-place")
    assert project.contents() == before


def test_a_lost_answer_is_not_sent_again_blindly(desk, project, proxy, reviewers):
    task = project.add(ARTICLE, *reviewers[:2])
    decide(desk.folder, ADA, address=through(proxy, project))
    proxy.fault = lambda method, path, body, forward: forward() and 502 if method == "POST" else None
    assert "1 task given a ground truth" in desk.run("apply", "--in-place").stdout
    assert project.reads(task) == [ARTICLE, ARTICLE, f"*{FIXED}"]


def test_what_was_written_is_read_back(desk, project, proxy, reviewer):
    task = project.add(ARTICLE, reviewer)
    decide(desk.folder, ADA, address=through(proxy, project))
    unsaved = project.annotations(task)[0]
    proxy.fault = lambda method, path, body, _: unsaved | json.loads(body) if method == "PATCH" else None
    assert f"task {task}" in desk.run("apply", "--in-place", status=2).stderr
    proxy.fault = lambda *_: None
    desk.run("apply", "--in-place")
    assert project.reads(task) == [FIXED]


def test_an_address_from_someone_elses_files_gets_no_token(desk, project, proxy, reviewer):
    project.add(ARTICLE, reviewer)
    decide(desk.folder, ADA, address=through(proxy, project))
    requests = []
    proxy.fault = lambda *request: requests.append(request)
    (desk.folder / ".spanmend").chmod(0o755)
    for command in ("withdraw --reviewer Ada", "push --url embedded", "apply --in-place"):
        desk.run(*command.split(), status=0 if "withdraw" in command else 2)
    (desk.folder / "spanmend.toml").write_text(f'reference = "{through(proxy, project)}"')
    assert "must not name a server" in desk.run("status", status=2).stderr
    assert requests == []


def test_work_that_arrives_during_a_review_joins_it(desk, project, reviewers):
    ada, bob, lead = reviewers
    first = project.add("[Cy]PER sat.", ada)
    with LiveReview(desk, "review", project.address, "--detector", "disagrees", "--no-browser"):
        lead.answer(eventually(lambda: lead.next(desk.project())), "edit", [(0, 2, "ORG")])
        new = project.add(ARTICLE, ada, (bob, FIXED))
        task = eventually(lambda: lead.next(desk.project()))
        assert task["data"]["text"] == "Ada King left Oslo."
        assert f'href="{project.address}?task={new}"' in task["data"]["why_html"]
        lead.answer(task, "accept", ticked=[0])
        eventually(lambda: desk.status()["verdicts"] == 2)
    assert project.reads(new) == [ARTICLE, FIXED]
    desk.run("apply", "--in-place")
    assert (project.reads(first), project.reads(new)[2]) == (["[Cy]ORG sat."], f"*{FIXED}")


def test_a_bulk_change_goes_into_the_project_if_its_config_has_the_type(desk, project, reviewers):
    task = project.add(FIXED, reviewers[0])
    rename = ("relabel", project.address, "--type", "PER", "--yes", "--to")
    assert "has no label PERSON" in desk.run(*rename, "PERSON", status=2).stderr
    config = CONFIG.replace('<Label value="ORG"/>', '<Label value="ORG"/><Label value="PERSON"/>')
    api(desk.studio, "PATCH", f"/api/projects/{project.id}", json={"label_config": config})
    desk.run(*rename, "PERSON")
    desk.run("apply", "--in-place")
    assert project.reads(task) == [FIXED.replace("]PER", "]PERSON")]
