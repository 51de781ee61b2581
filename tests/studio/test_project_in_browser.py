"""The whole job on a stock `label-studio start`: from a team's project, through a browser, back into that project."""

import copy

import pytest

from tests.corpus.exports import regions, unbracketed
from tests.studio.projects import TOPIC, Project
from tests.studio.reviewing import Desk, LiveReview, Reviewer, eventually
from tests.studio.screen import STOCK_SUBMIT_KEY, Screen
from tests.studio_support import api

pytestmark = [pytest.mark.studio, pytest.mark.browser]
ALONE = "[Ada King]PER left [Oslo]ORG. [Sus]PERanna came too."
FIRST, SECOND = "It rained. [Bergen]ORG was wet.", "It rained. [Bergen]LOC was wet."


def imported(project, users):
    """Two text fields, a relation, a per-region answer, a Choices control, and two annotators."""

    def task(*versions, more=()):
        annotations = [
            {"completed_by": user, "ground_truth": False, "result": [*regions(version), *more, TOPIC]}
            for user, version in zip(users, versions, strict=False)
        ]
        text = unbracketed(versions[0])[0]
        return {
            "data": {"headline": f"A long headline about this: {text}", "article": text},
            "annotations": annotations,
        }

    place = {"start": 20, "end": 23, "text": "Sus"}
    sure = {
        "id": "body20",
        "from_name": "sure",
        "to_name": "body",
        "type": "choices",
        "value": place | {"choices": ["yes"]},
    }
    link = {"type": "relation", "from_id": "body20", "to_id": "body14", "direction": "right", "labels": ["left"]}
    tasks = [task(ALONE, more=[sure, link]), task(FIRST, SECOND), task(*["[Cy]PER sat."] * 2)]
    return api(project.studio, "POST", f"/api/projects/{project.id}/import?return_task_ids=true", json=tasks)[
        "task_ids"
    ]


def test_review_a_project_and_write_the_fixes_back(stock, browser, tmp_path):
    annotators = Reviewer(stock), Reviewer(stock)
    project, desk = Project(stock), Desk(tmp_path, stock)
    del desk.env["LABEL_STUDIO_URL"]
    alone, disputed, _ = imported(project, [one.call("GET", "/api/current-user/whoami")["id"] for one in annotators])
    before = project.export()
    expected = copy.deepcopy(project.contents())

    flags = "--detector", "edges,disagrees", "--audit", 0, "--no-browser"
    with LiveReview(desk, "review", project.address, *flags) as live:
        screen = Screen(browser, live.links["review"], stock, STOCK_SUBMIT_KEY)
        assert screen.text == "Susanna came too."
        screen.verdict("a")
        assert screen.text == "Bergen was wet."
        screen.page.screenshot(path=tmp_path / "disputed.png")
        with screen.page.context.expect_page() as opened:
            screen.page.get_by_role("link", name=f"task {disputed}").click()
        opened.value.get_by_text("A long headline about this: It rained").first.wait_for()
        assert f"task={disputed}" in opened.value.url
        opened.value.close()
        assert screen.ticks == [False]  # one annotator against one
        screen.press("z")
        screen.verdict("a")
        assert screen.text == "Ada King left Oslo."
        screen.relabel("Oslo", "LOC")
        screen.verdict("d")
        eventually(lambda: desk.status()["verdicts"] == 3)
    assert project.export() == before

    desk.run("apply", "--in-place")
    _, oslo, susanna, sure, *_ = expected[alone][1][0]["result"]
    oslo["value"]["labels"] = ["LOC"]
    for part in (susanna, sure):
        part["value"] |= {"end": 27, "text": "Susanna"}
    found = project.contents()
    made = found[disputed][1].pop()
    assert found == expected
    assert (made["ground_truth"], made["result"]) == (True, [*regions(SECOND), TOPIC])
    assert project.export()[disputed]["annotations"][:2] == before[disputed]["annotations"]
