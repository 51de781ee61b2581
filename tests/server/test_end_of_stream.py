"""What a reviewer meets on our own server when no task is free, or when theirs is deleted."""

import pytest

from tests.server.stream import add_task, answers, await_task, make_review, open_stream, press, submit
from tests.server.stream import page as page
from tests.studio_support import api

pytestmark = pytest.mark.studio

_WATCH_FOR_A_FALSE_END = """
  window.falseEnds = [];
  (function look() {
    falseEnds.push(...(document.body?.innerText.match(/No more.*|All tasks.*completed/gi) ?? []));
    requestAnimationFrame(look);
  })();
"""


def describe(studio, review, news):
    api(studio, "PATCH", f"/api/projects/{review.id}/", json={"description": f"{news} {review.mark}"})


def await_news(page, news):
    page.locator(".spanmend-waiting").get_by_text(news, exact=True).wait_for()


@pytest.mark.browser
def test_the_page_says_what_is_left_and_goes_on_by_itself(studio, page):
    review = make_review(studio, 1, news="More tasks are on their way.")
    page.add_init_script(_WATCH_FOR_A_FALSE_END)
    open_stream(page, review)
    submit(page, "a")
    await_news(page, "More tasks are on their way.")
    press(page, "s", "Enter")  # by one who has not looked up: it must not change the last answer
    describe(studio, review, markup := "Not sent: <img src=x> <b>2</b> sentences.")
    await_news(page, markup)
    add_task(studio, review.id, 2)
    await_task(page, 2)
    submit(page, "s")
    await_news(page, markup)
    assert [answer["verdict"] for answer in answers(studio, review.id)] == [["accept"], ["keep"]]
    assert page.evaluate("falseEnds") == []
    page.get_by_role("button", name="Previous task").click()
    assert await_task(page) == 2 and page.locator(".spanmend-waiting").count() == 0


@pytest.mark.browser
def test_a_page_that_began_with_no_task_outlasts_the_server_and_the_project(studio, page):
    review = make_review(studio, 1)
    (only,) = api(studio, "GET", f"/api/tasks/?project={review.id}")["tasks"]
    api(studio, "POST", f"/api/tasks/{only['id']}/annotations/", json={"result": []})
    page.goto(review.stream, wait_until="commit")
    await_news(page, "Some are left.")
    page.context.set_offline(True)
    await_news(page, "The review's server does not answer. It runs only while spanmend does.")
    api(studio, "DELETE", f"/api/projects/{review.id}/")
    page.context.set_offline(False)
    await_news(page, "This project was deleted.")
    successor = make_review(studio, 1, workspace=review.workspace)
    await_task(page, 1)
    assert f"/projects/{successor.id}/" in page.url


@pytest.mark.browser
def test_a_page_that_shows_a_deleted_task_saves_nothing_into_another_and_goes_on(studio, page):
    review = make_review(studio, 1)
    open_stream(page, review)
    api(studio, "DELETE", f"/api/projects/{review.id}/")
    successor = make_review(studio, 0, workspace=review.workspace)
    add_task(studio, successor.id, 2)
    with page.expect_response(lambda answer: "/drafts" in answer.url) as saving:
        press(page, "z")
    assert saving.value.status == 404
    submit(page, "a")
    await_task(page, 2)
    assert page.locator(".lsf-choice :checked").count() == 0
    (new,) = api(studio, "GET", f"/api/tasks/?project={successor.id}&fields=all")["tasks"]
    assert new["drafts"] == new["annotations"] == []


def test_the_id_of_a_deleted_task_is_not_given_out_again(studio):
    review = make_review(studio, 0)
    api(studio, "DELETE", f"/api/tasks/{(deleted := add_task(studio, review.id, 1))}/")
    new = add_task(studio, review.id, 2)
    assert new > deleted
    assert len(api(studio, "GET", f"/api/tasks/{new}/")["predictions"]) == 1
