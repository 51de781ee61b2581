"""People at real browsers, against the real server."""

import pytest

from connector.embedded import running_server
from tests.studio.reviewing import FIXED, LINES, RULES, Desk, LiveReview, Reviewer, corrected, eventually, pushed
from tests.studio.screen import Screen
from tests.support import write_conll

pytestmark = [pytest.mark.studio, pytest.mark.browser]


def test_one_reviewer_from_the_printed_link_to_corrected_file(tmp_path, browser):
    original = write_conll(tmp_path / "corpus.conll", *LINES[:4], "She met [Ada]PERSON Lovelace .").read_bytes()
    with LiveReview(Desk(tmp_path), "review", "corpus.conll", *RULES, "--audit", 0) as live:
        screen = Screen(browser, live.links["review"])
        for _ in LINES:
            key = {"Talks": "a", "Ada": "s", "Nothing": "a", "Jordan": "f", "She": "d"}[screen.text.split()[0]]
            if key == "d":
                screen.draw("Ada Lovelace", "PERSON")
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
        first, second = (Screen(browser, live.links["project"], Reviewer(server)) for _ in range(2))
        for screen in (first, second):
            assert screen.ticks == [True] * 4
            screen.press(*"1234zx")  # stray keys
            screen.page.locator(".line", has_text="Gambia").click()
            screen.verdict("a")
        for screen, opinion in ((first, "PERSON"), (second, "GPE")):
            for _ in range(2):
                if screen.text.startswith("Jordan"):
                    screen.relabel("Jordan", opinion)
                screen.verdict("d" if screen.text.startswith("Jordan") else "a")
            screen.page.close()
        eventually(lambda: desk.status()["open_tasks"].get("adjudication"))
        third = Screen(browser, live.links["project"], Reviewer(server))
        while not third.text.startswith("Jordan"):
            third.verdict("s")
        assert third.page.locator(".head").inner_text().count("edited") == 2
        assert third.ticks == [True, False]
        third.press("x")
        third.verdict("a")
    decided = [flights[0], *(line.replace("[the ", "the [") for line in flights[1:]), "[Jordan]GPE won in [Chile]GPE ."]
    expected = write_conll(tmp_path / "expected", *decided, FIXED[1])
    assert (tmp_path / "corrected/corpus.conll").read_bytes() == expected.read_bytes()
    status = desk.status()
    assert (len(status["reviewers"]), status["conflicts"], status["agreement"]["items"]) == (3, [], 6)


def test_hostile_text_and_types_stay_text_and_highlights_follow_emoji(desk, browser, reviewer):
    image, firefighter = "<img/src=x/onerror=alert(1)>", "\U0001f469\u200d\U0001f692"
    lines = [f"{firefighter} [the {image}{n}]GPE paid $5 to [$text]$text and [=1+1]<b>&" for n in range(4)]
    pushed(desk, "--groups", lines=[*lines, f"{firefighter} [Ada]$text left {image} [$why_html]<b>&"])
    screen = Screen(browser, desk.link(), reviewer)
    assert f"{image}0 paid $5 to $text and =1+1" in screen.page.locator(".boxes").text_content()
    assert screen.page.locator(".spanmend img").count() == 0
    screen.verdict("a")
    assert screen.text == f"{firefighter} Ada left {image} $why_html"
    assert screen.mentions == [("Ada", "＄text"), ("$why_html", "<b>&")]
    assert [label.rstrip("123") for label in screen.page.locator(".lsf-label:visible").all_text_contents()] == [
        *("GPE", "＄text", "<b>&")
    ]
    assert screen.page.locator(".spanmend img").count() == 0
    screen.relabel("$why_html", "＄text")
    screen.verdict("d")
    assert corrected(desk) == (
        *(line.replace("[the ", "the [") for line in lines),
        f"{firefighter} [Ada]$text left {image} [$why_html]$text",
    )
