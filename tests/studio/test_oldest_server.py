"""The oldest Label Studio that we support: a whole review, and each fact about its API that spanmend relies on."""

import json
from datetime import datetime

import pytest
import requests

from tests.studio.reviewing import FIXED, LINES, Desk, Reviewer, corrected, pushed
from tests.studio.screen import MENTION, STOCK_SUBMIT_KEY, Screen
from tests.studio_support import api
from tests.support import ROOT

pytestmark = pytest.mark.oldest

CONFIG = '<View><Text name="text" value="$text"/><Labels name="label" toName="text"><Label value="X"/></Labels></View>'


@pytest.fixture(scope="module")
def server(oldest_studio):
    return oldest_studio


@pytest.fixture(scope="module")
def ada(server):
    return Reviewer(server)


@pytest.fixture(scope="module")
def bob(server):
    return Reviewer(server)


def new_project(server):
    """A project's id, and the ids of its three tasks."""
    project = api(server, "POST", "/api/projects/", json={"title": "facts", "label_config": CONFIG})["id"]
    tasks = [{"text": text} for text in ("one", "two", "three")]
    return project, api(server, "POST", f"/api/projects/{project}/import?return_task_ids=true", json=tasks)["task_ids"]


def annotate(reviewer, task, **fields):
    return reviewer.call("POST", f"/api/tasks/{task}/annotations/", json={"result": [], **fields})


def user_id(reviewer):
    return reviewer.call("GET", "/api/current-user/whoami")["id"]


def list_tasks(server, project, *conditions, **parameters):
    """The tasks that meet every condition: a column, an operator, the column's type and a value."""
    items = [
        {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}
        for column, operator, kind, value in conditions
    ]
    query = json.dumps({"filters": {"conjunction": "and", "items": items}, "ordering": ["tasks:id"]})
    return api(server, "GET", "/api/tasks/", params={"project": project, "query": query, **parameters})["tasks"]


def task_ids(server, project, *conditions):
    return [task["id"] for task in list_tasks(server, project, *conditions)]


def test_the_manual_names_the_release_that_is_tested(server):
    release = requests.get(f"{server.url}/api/version/").json()["release"]
    assert f"Label Studio {release} to " in (ROOT / "docs/deployment.md").read_text()


@pytest.mark.browser
def test_a_review_from_push_through_the_browser_to_the_corrected_file(server, ada, browser, tmp_path):
    flights = [f"[Ada]PERSON flew to [the {place}]GPE ." for place in ("Gambia", "Congo", "Sudan", "Ukraine")]
    desk = pushed(Desk(tmp_path, server), "--groups", lines=[*flights, LINES[1], LINES[3]])
    screen = Screen(browser, desk.link(), ada, STOCK_SUBMIT_KEY)
    assert screen.ticks == [True] * 4
    screen.page.locator(".line", has_text="Gambia").click()
    screen.verdict("a")

    prefilled = {}
    for _ in range(2):
        first_word = screen.text.split()[0]
        prefilled[first_word] = screen.page.locator(MENTION).all_text_contents()
        if first_word == "Jordan":
            screen.relabel("Jordan", "GPE")
        screen.verdict("d" if first_word == "Jordan" else "a")
    assert prefilled == {"Ada": ["Ada 's", "Acme"], "Jordan": ["Jordan", "Chile"]}

    ticked = [line.replace("[the ", "the [") for line in flights[1:]]
    assert corrected(desk) == (flights[0], *ticked, FIXED[1], "[Jordan]GPE won in [Chile]GPE .")


def test_projects_are_listed_by_id_with_their_counts(server, ada):
    (busy, tasks), _, (idle, _) = (new_project(server) for _ in range(3))
    annotate(ada, tasks[0])
    annotate(ada, tasks[1])
    annotate(ada, tasks[2], was_cancelled=True)
    listed = api(server, "GET", f"/api/projects/?ids={busy},{idle}")["results"]
    names = ("task_number", "total_annotations_number", "skipped_annotations_number")
    counts = {project["id"]: [project[name] for name in names] for project in listed}
    assert counts == {busy: [3, 2, 1], idle: [3, 0, 0]}
    assert all(datetime.fromisoformat(project["created_at"]).tzinfo for project in listed)


def test_the_users_organization_has_a_date_of_creation(server):
    organization = api(server, "GET", "/api/current-user/whoami")["active_organization"]
    assert datetime.fromisoformat(api(server, "GET", f"/api/organizations/{organization}")["created_at"]).tzinfo


def test_tasks_are_filtered_and_cut_down_to_the_fields_asked_for(server, ada):
    project, (first, second, third) = new_project(server)
    imported_at = max(task["updated_at"] for task in list_tasks(server, project))
    annotation = annotate(ada, second)
    assert task_ids(server, project, ("id", "greater", "Number", first)) == [second, third]
    assert task_ids(server, project, ("updated_at", "greater", "Datetime", imported_at)) == [second]
    assert task_ids(server, project, ("updated_by", "empty", "List", False)) == [second]
    assert task_ids(server, project, ("updated_by", "empty", "List", True)) == [first, third]
    assert task_ids(server, project, ("total_annotations", "greater", "Number", 0)) == [second]
    assert list_tasks(server, project, include="id,data")[0] == {"id": first, "data": {"text": "one"}}
    with_annotations = list_tasks(server, project, fields="all", include="id,annotations,updated_by")[1]
    assert [(found["id"], found["updated_by"]) for found in with_annotations["annotations"]] == [
        (annotation["id"], user_id(ada))
    ]


def test_an_annotation_names_who_changed_it_last(server, ada, bob):
    project, (task, *_) = new_project(server)
    bob.call("PATCH", f"/api/annotations/{annotate(ada, task)['id']}/", json={"result": []})
    (annotation,) = list_tasks(server, project, fields="all")[0]["annotations"]
    assert (annotation["completed_by"], annotation["updated_by"]) == (user_id(ada), user_id(bob))


@pytest.mark.parametrize("how", ["singly", "by the action"])
def test_deleting_an_annotation_stamps_its_task(server, ada, bob, how):
    project, (task, *_) = new_project(server)
    annotation = annotate(ada, task)
    before = list_tasks(server, project, fields="all")[0]
    if how == "singly":
        bob.call("DELETE", f"/api/annotations/{annotation['id']}/")
    else:
        selection = {"selectedItems": {"all": False, "included": [task]}}
        bob.call("POST", f"/api/dm/actions/?id=delete_tasks_annotations&project={project}", json=selection)
    after = list_tasks(server, project, fields="all")[0]
    assert after["annotations"] == []
    assert datetime.fromisoformat(after["updated_at"]) > datetime.fromisoformat(before["updated_at"])
    assert (before["updated_by"], after["updated_by"]) == ([{"user_id": user_id(ada)}], [{"user_id": user_id(bob)}])


def test_a_skip_posted_in_a_reviewers_name_keeps_the_task_from_that_reviewer_alone(server, ada, bob):
    project, (first, second, _) = new_project(server)
    skip = {"result": [], "was_cancelled": True, "completed_by": user_id(ada)}
    api(server, "POST", f"/api/tasks/{first}/annotations/", json=skip)
    assert (ada.next(project)["id"], bob.next(project)["id"]) == (second, first)


def test_a_larger_overlap_returns_an_answered_task_to_the_stream(server, ada, bob):
    project, (first, *_) = new_project(server)
    annotate(ada, first)
    assert api(server, "GET", f"/api/tasks/{first}/")["is_labeled"]
    api(server, "PATCH", f"/api/tasks/{first}/", json={"overlap": 2, "is_labeled": False})
    reopened = api(server, "GET", f"/api/tasks/{first}/")
    assert (reopened["overlap"], reopened["is_labeled"]) == (2, False)
    assert bob.next(project)["id"] == first
