"""A team's guidelines, the commonest mentions and bulk changes, in a real review."""

import pytest

from tests.studio.reviewing import Desk, LiveReview, eventually
from tests.studio.screen import Screen
from tests.studio_support import api
from tests.support import write_conll

pytestmark = pytest.mark.studio
GUIDELINES = """\
# House rules
Diseases are **no** names: <img src=x onerror=alert(1)> ![map](http://127.0.0.1:9/map.png)

| Type | Example |
|---|---|
| WORK_OF_ART | [Hamlet]WORK_OF_ART costs $5 |
"""
LINES = [f"On day {day} [COVID]ORG hit [Oslo]LOC , said [Ada]PERSON ." for day in range(45)]


@pytest.mark.browser
def test_reviewers_read_the_guidelines_and_mend_a_common_mistake(quiet, browser, tmp_path):
    desk, reviewer = Desk(tmp_path, quiet), quiet.reviewer
    write_conll(desk.folder / "corpus.conll", *LINES)
    (desk.folder / "house.md").write_text(GUIDELINES)
    desk.run("relabel", "corpus.conll", "--type", "PERSON", "--to", "PER", "--yes")
    with LiveReview(desk, "review", "corpus.conll", "--guidelines", "house.md", "--audit", 0) as live:
        screen = Screen(browser, live.links["review"], reviewer)
        page = screen.page
        shown = page.locator(".spanmend-guidelines")
        shown.wait_for()
        page.screenshot(path=tmp_path / "guidelines.png")
        assert "Diseases are no names: <img src=x onerror=alert(1)>" in shown.inner_text()
        assert "[Hamlet]WORK_OF_ART costs $5" in shown.locator("table").inner_text()
        assert not shown.locator("img").count()
        screen.press("Escape")
        shown.wait_for(state="hidden")

        assert page.locator("h3.checklist").inner_text() == "The commonest mentions"
        assert "PERSON" not in page.locator(".boxes").inner_text()
        page.locator(".boxes .line", has_text="COVID").click()
        page.screenshot(path=tmp_path / "commonest.png")
        screen.verdict("a")
        eventually(lambda: any("Ticked out of context" in task["data"]["why_html"] for task in desk.tasks()))
        while "Ticked out of context" not in page.locator(".head").first.inner_text():
            screen.verdict("f")
        assert not shown.is_visible()
        page.locator(".option", has_text="COVID").filter(has_text="no mention").click()
        page.screenshot(path=tmp_path / "in-context.png")
        screen.verdict("a")
    status = desk.status()
    assert (status["changed_sentences"], status["missing"], status["conflicts"]) == (45, [], [])
    corrected = (desk.folder / "corrected/corpus.conll").read_text()
    assert (corrected.count("COVID\tO"), corrected.count("Ada\tB-PER\n")) == (1, 45)


def test_bulk_groups_are_pushed_and_instructions_follow_the_guidelines(desk, reviewer):
    write_conll(desk.folder / "corpus.conll", *LINES)
    desk.run("relabel", "corpus.conll", "--phrase", "COVID", "--to", "DISEASE", "--review")
    desk.run("push", "--limit", 0)
    for task in desk.tasks("group"):
        reviewer.answer(task, "accept")
    project = f"/api/projects/{desk.status()['projects']['sentences']}"
    api(desk.studio, "PATCH", project, json={"expert_instruction": "<p>Ask the lead.</p>"})
    for text in ("First draft", "Second draft"):
        (desk.folder / "house.md").write_text(text)
        desk.run("push", "--limit", 0, "--guidelines", "house.md")
    instructions = api(desk.studio, "GET", project)["expert_instruction"]
    assert instructions.startswith("<p>Ask the lead.</p>")
    assert ("First" in instructions, "Second" in instructions) == (False, True)
    desk.run("push", "corpus.conll", "--limit", 0)
    assert api(desk.studio, "GET", project)["expert_instruction"] == "<p>Ask the lead.</p>"
    desk.run("apply")
    assert (desk.folder / "corrected/corpus.conll").read_text().count("COVID\tB-DISEASE") == 45
