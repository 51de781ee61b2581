"""What the keys do in a review's project on our own server."""

import pytest

from tests.server.stream import CONFIG, SENTENCE, answers, await_task, make_review, open_stream, press, submit, task
from tests.server.stream import page as page
from tests.server.support import make_project

pytestmark = [pytest.mark.studio, pytest.mark.browser]
PERSON, ORG, GPE = "1", "2", "Shift+3"

_PLACE_OF_WORD = """(sentence, word) => {
  const texts = document.createTreeWalker(sentence, NodeFilter.SHOW_TEXT), range = document.createRange();
  while (texts.nextNode() && !texts.currentNode.data.includes(word));
  const start = texts.currentNode.data.indexOf(word);
  range.setStart(texts.currentNode, start);
  range.setEnd(texts.currentNode, start + word.length);
  return range.getBoundingClientRect().toJSON();
}"""


def select(page, word):
    page.locator(f"{SENTENCE} .htx-highlight", has_text=word).click()
    page.wait_for_function("() => Htx.annotationStore.selected.selectionSize")


def drag_over(page, word):
    place = page.locator(SENTENCE).evaluate(_PLACE_OF_WORD, word)
    middle = place["top"] + place["height"] / 2
    page.mouse.move(place["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(place["right"] - 1, middle, steps=3)
    page.mouse.up()
    page.locator(f"{SENTENCE} .htx-highlight", has_text=word).wait_for()


def focused_row(page):
    return page.evaluate("document.activeElement.closest('.lsf-choice')?.textContent.split('[')[0]")


@pytest.fixture(scope="module")
def review(studio, page):
    """One stream for the module. Each test answers the task that it finds there."""
    review = make_review(studio, 12)
    open_stream(page, review)
    return review


@pytest.fixture
def answer(studio, page, review):
    """Gives the one answer that the test has submitted."""
    before = len(answers(studio, review.id))
    page.locator(SENTENCE, has_text=f"day {before + 1}").wait_for()
    await_task(page)

    def submitted():
        (new,) = answers(studio, review.id)[before:]
        return new

    yield submitted
    if len(answers(studio, review.id)) == before:  # it failed midway, and the next test needs a clean page
        page.reload()


@pytest.mark.parametrize("keys", [[ORG], [GPE, ORG], [ORG, ORG]], ids=["once", "wrongly at first", "to the same type"])
def test_a_retyped_mention_keeps_its_type_when_another_is_drawn(page, answer, keys):
    for key in keys:
        select(page, "Ada")
        press(page, key)
    press(page, GPE)
    drag_over(page, "Oslo")
    submit(page, "a")
    assert answer()["label"] == [("Ada", "ORG"), ("Oslo", "GPE")]


def test_retyping_with_the_mouse_lets_go_of_the_mention_too(page, answer):
    select(page, "Ada")
    for kind in ("ORG", "GPE"):
        page.locator(".lsf-label", has_text=kind).click()
    drag_over(page, "Oslo")
    submit(page, "a")
    assert answer()["label"] == [("Ada", "ORG"), ("Oslo", "GPE")]


def test_enter_with_no_verdict_gives_one_hint_and_no_dialog(page, answer):
    press(page, "Enter", "Enter", "Enter")
    hint = page.get_by_text("Choose a verdict first: a or s.")
    hint.wait_for()
    assert hint.count() == 1 and page.get_by_role("dialog").count() == 0
    press(page, "s")
    hint.wait_for(state="hidden")
    submit(page)
    assert answer()["verdict"] == ["keep"]


def test_no_key_acts_behind_a_dialog(page, answer):
    page.get_by_role("button", name="Submit").first.click()
    dialog = page.get_by_role("dialog")
    page.wait_for_function("() => document.activeElement.closest('[role=dialog]')")
    press(page, "z", "a", "Enter")  # which presses the dialog's OK
    dialog.wait_for(state="hidden")
    assert page.locator(".lsf-choice :checked").count() == 0
    submit(page, "s")
    assert answer() == {"label": [("Ada", "PERSON")], "verdict": ["keep"]}


def test_the_keyboard_works_down_a_list_and_the_verdict_follows_from_inside_it(page, answer):
    visited = []
    for key in ("Tab", "Space", "ArrowDown", "Tab", "Space", "ArrowDown", "ArrowDown", "v", "ArrowUp", "a"):
        press(page, key)
        visited.append(focused_row(page))
    assert visited == [f"Fix {key}" for key in "zzxccvvvcc"]
    submit(page)
    assert answer() == {"label": [("Ada", "PERSON")], "ticked": ["fix-z", "fix-c", "fix-v"], "verdict": ["accept"]}


def test_the_keyboard_goes_on_from_a_box_that_was_clicked(page, answer):
    page.get_by_text("Fix x").click()
    submit(page, "ArrowDown", "Space", "a")
    assert answer()["ticked"] == ["fix-x", "fix-c"]


def test_typing_in_the_note_stays_typing(page, answer):
    select(page, "Ada")
    page.get_by_placeholder("Note").click()
    page.keyboard.type("as 2 z")
    press(page, "ArrowDown", "Enter")
    page.get_by_placeholder("Note").wait_for(state="hidden")
    submit(page, "s")
    assert answer() == {"label": [("Ada", "PERSON")], "note": ["as 2 z"], "verdict": ["keep"]}


def test_in_somebody_elses_project_the_editor_is_as_label_studio_made_it(studio, page):
    project = make_project(studio, CONFIG, [task(1)], description="Not a review")
    with page.context.new_page() as theirs:
        theirs.goto(f"/projects/{project}/data?labeling=1", wait_until="commit")
        await_task(theirs)
        select(theirs, "Ada")
        press(theirs, ORG, GPE, "Enter")
        theirs.get_by_role("dialog").wait_for()
        submit(theirs, "a")
        theirs.get_by_text("All tasks in the queue have been completed").wait_for()
    assert answers(studio, project)[0]["label"] == [("Ada", "GPE")]
