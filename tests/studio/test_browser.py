"""People at real browsers, against the real server."""

import pytest

from connector.embedded import running_server
from tests.studio.reviewing import FIXED, LINES, RULES, Desk, LiveReview, Reviewer, corrected, eventually, pushed
from tests.studio.screen import SENTENCE, Screen
from tests.support import write_conll

pytestmark = [pytest.mark.studio, pytest.mark.browser]
PERSON, ORG, GPE = "123"  # the keys of the types that these corpora have


def test_one_reviewer_from_login_to_corrected_file(tmp_path, browser):
    original = write_conll(tmp_path / "corpus.conll", *LINES[:4], "She met [Ada]PERSON Lovelace .").read_bytes()
    with LiveReview(Desk(tmp_path), "review", "corpus.conll", *RULES, "--audit", 0) as live:
        screen = Screen(browser, live.links["sentences"], live.login).stream(live.links["sentences"])
        for _ in LINES:
            key = {"Talks": "a", "Ada": "s", "Nothing": "a", "Jordan": "f", "She": "d"}[screen.text.split()[0]]
            if key == "d":
                screen.redraw("Ada", "Ada Lovelace", PERSON)
            screen.verdict(key)
    expected = original.replace(b"the\tB-GPE\nUnited\tI-", b"the\tO\nUnited\tB-").replace(b"lace\tO", b"lace\tI-PERSON")
    assert (tmp_path / "corrected/corpus.conll").read_bytes() == expected
    assert (tmp_path / "corpus.conll").read_bytes() == original
    assert screen.hosts == {"127.0.0.1"}
    (reviewer,) = Desk(tmp_path).status()["reviewers"]
    assert [reviewer[verdict] for verdict in ("accept", "keep", "edit", "ambiguous")] == [2, 1, 1, 1]


def test_three_reviewers_with_groups_overlap_and_an_adjudication(tmp_path, browser):
    places = ["Gambia", "Congo", "Sudan", "Ukraine"]
    flights = [f"[Ada]PERSON flew to [the {place}]GPE ." for place in places]
    write_conll(tmp_path / "corpus.conll", *flights, LINES[3], LINES[1])
    desk = Desk(tmp_path)
    with LiveReview(desk, "review", "corpus.conll", *RULES, "--audit", 0, "--overlap", 2) as live:
        server = running_server(tmp_path / ".spanmend/server")
        first, second, third = (Screen(browser, live.links["sentences"], Reviewer(server)) for _ in range(3))
        first.stream(live.links["sentences"])
        assert server.url + first.page.locator(".panel a").get_attribute("href") == live.links["groups"]
        second.stream(live.links["groups"])
        third.stream(live.links["groups"])
        for screen in (second, third):
            assert screen.page.locator(".rows input:checked").count() == 4
            for stray_key in "d1234g":
                screen.page.keyboard.press(stray_key)
            screen.page.locator(".line", has_text="Gambia").click()
            screen.verdict("a")
        second.stream(live.links["sentences"])
        for screen, opinion in ((first, PERSON), (second, GPE)):
            for _ in range(2):
                if screen.text.startswith("Jordan"):
                    screen.relabel("Jordan", opinion)
                screen.verdict("d" if screen.text.startswith("Jordan") else "a")
        project = eventually(lambda: desk.status()["projects"].get("adjudication"))
        eventually(lambda: "Adjudication" in live.err.read_text())
        third.stream(f"{server.url}/projects/{project}/data")
        assert third.page.locator(".panel").inner_text().count("edited") == 2
        third.relabel("Jordan", GPE)
        third.verdict("d")
    decided = [flights[0], *(line.replace("[the ", "the [") for line in flights[1:]), "[Jordan]GPE won in [Chile]GPE ."]
    expected = write_conll(tmp_path / "expected", *decided, FIXED[1])
    assert (tmp_path / "corrected/corpus.conll").read_bytes() == expected.read_bytes()
    status = desk.status()
    assert (len(status["reviewers"]), status["conflicts"], status["agreement"]["items"]) == (3, [], 6)


def test_hostile_text_and_types_stay_text_and_highlights_follow_emoji(desk, browser, reviewer):
    image, firefighter = "<img/src=x/onerror=alert(1)>", "\U0001f469\u200d\U0001f692"
    lines = [f"{firefighter} [the {image}{n}]GPE paid $5 to [$text]$text and [=1+1]<b>&" for n in range(4)]
    pushed(desk, "--groups", lines=[*lines, f"{firefighter} [Ada]$text left {image} [$why_html]<b>&"])
    links = {name: f"{desk.studio.url}/projects/{number}/data" for name, number in desk.status()["projects"].items()}
    screen = Screen(browser, links["groups"], reviewer).stream(links["groups"])
    assert f"{image}0 paid $5 to $text and =1+1" in screen.page.locator(".rows").inner_text()
    assert screen.page.locator(".rows img, .title img").count() == 0
    screen.verdict("a")
    screen.stream(links["sentences"])
    assert screen.text == f"{firefighter} Ada left {image} $why_html"
    assert screen.page.locator(f"{SENTENCE} .htx-highlight").all_text_contents() == ["Ada", "$why_html"]
    assert [label.rstrip("123") for label in screen.page.locator(".lsf-label:visible").all_text_contents()] == [
        *("GPE", "＄text", "<b>&")
    ]
    assert screen.page.locator(".panel img, .sentence img, .context img").count() == 0
    screen.relabel("$why_html", "2")
    screen.verdict("d")
    assert corrected(desk) == (
        *(line.replace("[the ", "the [") for line in lines),
        f"{firefighter} [Ada]$text left {image} [$why_html]$text",
    )
