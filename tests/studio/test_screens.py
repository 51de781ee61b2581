"""Each kind of screen in a real browser: what it shows, and what its keys do to the corpus."""

import io

import pytest
from PIL import Image

from tests.review.support import answer, ask, offer
from tests.studio.reviewing import Desk, corrected
from tests.studio.screen import MENTION, SENTENCE, STOCK_SUBMIT_KEY, Screen
from tests.studio.staging import ask_list, ask_rows, staged
from tests.studio_support import api

pytestmark = [pytest.mark.studio, pytest.mark.browser]
TALKS = "[the US]GPE met [Acme]PERSON on Monday at [noon]TIME with [Initech]ORG in [May]DATE ."
FLIGHTS = [f"We flew to [the Isle{number}]GPE ." for number in range(8)]


def trimmed(line):
    return line.replace("[the ", "the [")


def offer_fixes_for_talks(review, number=0):
    unticked = [TALKS.replace("Acme]PERSON", "Acme]ORG"), TALKS.replace("Monday", "[Monday]DATE")]
    offer(review, number, ticked=[trimmed(TALKS), TALKS.replace("[Acme]PERSON", "Acme")], unticked=unticked)


def test_every_kind_of_screen_in_one_stream_on_a_stock_server(stock, browser, tmp_path):
    desk, jordan = Desk(tmp_path, stock), "[Jordan]ORG won ."
    with staged(desk, *FLIGHTS, TALKS, jordan) as review:
        offer_fixes_for_talks(review, 8)
        ask_rows(review, "group", "Articles", {n: trimmed(FLIGHTS[n]) for n in range(5)}, sampled=2)
        ask_rows(review, "range", "The labels slipped", {n: trimmed(FLIGHTS[n]) for n in range(5, 8)})
        ask_list(review, 8, 9)
        disputed = ask(review, 9)
        for name, kind in (("ada", "PERSON"), ("bob", "GPE")):
            answer(review, disputed, "edit", jordan.replace("ORG", kind), by=name)
    screen = Screen(browser, desk.link(), stock, STOCK_SUBMIT_KEY)
    head, boxes = screen.page.locator(".head"), screen.page.locator(".boxes")

    assert head.inner_text().startswith("Task 1")
    assert screen.page.locator(f"{SENTENCE} [data-label$='(doubted)']").all_text_contents() == [
        "the US",
        "Acme",
        "Monday",
    ]
    assert screen.ticks == [True, True, False, False]
    screen.press("c", "v")
    assert screen.ticks == [True, True, True, True]
    screen.verdict("a")

    assert "this sample, and 3 more places" in boxes.inner_text()
    assert screen.ticks == [True] * 3
    assert screen.page.locator(SENTENCE).is_hidden()
    screen.verdict("a")

    assert head.inner_text().count("FIXED") == 3
    assert screen.ticks == [True]
    screen.verdict("a")

    assert screen.ticks == [False, False]
    box, row = (boxes.locator(part).last.bounding_box() for part in ("input", ".line"))
    assert abs(box["y"] + box["height"] / 2 - row["y"] - row["height"] / 2) < 3
    screen.page.locator(".line", has_text="Jordan").click()
    screen.verdict("a")

    assert "Chosen by bob" in boxes.inner_text()
    screen.press("x")
    assert not screen.verdict("a")
    mended = trimmed(TALKS).replace("Acme]PERSON", "Acme]ORG").replace("Monday", "[Monday]DATE")
    assert corrected(desk) == (*map(trimmed, FLIGHTS), mended, "[Jordan]GPE won .")

    screen.page.goto(desk.link())
    for tab, count in (("Kept", 0), ("Accepted", 5)):
        screen.page.get_by_text(tab, exact=True).click()
        screen.page.get_by_text(f"Tasks: {count} / 5").wait_for()


ARABIC = "زار [محمد سلمان]PERSON [القاهرة]ORG [وفد IBM]ORG عام 2019 أمس"
HEBREW = "[דוד גוריון]PERSON [בחיפה]ORG ביקר בשנת 1950 אתמול"
THAI = "[สมชาย]PERSON ไป [เชียงใหม่]ORG วันนี้"
HINDI = "[नरेंद्र मोदी]PERSON ने [दिल्ली]ORG में भाषण दिया"
LONG_ROW = "بداية " + "كلمات كثيرة " * 25 + "قبل [مدينة القاهرة]GPE بعد " + "كلمات كثيرة " * 25


def test_each_script_is_shown_in_its_own_word_order(desk, browser, reviewer):
    lines = [ARABIC, HEBREW, THAI, HINDI]
    with staged(desk, *lines, LONG_ROW.strip()) as review:
        for number, line in enumerate(lines):
            offer(review, number, ticked=[line.replace("ORG", "GPE", 1)])
        ask_rows(review, "group", "Titles", {4: LONG_ROW.strip().replace("[مدينة ", "مدينة [")})
        tokens = [found.tokens for found in review.original.sentences]
    screen = Screen(browser, desk.link(), reviewer)
    for words, is_right_to_left in zip(tokens, (True, True, False, False), strict=False):
        edges = [screen.place_of(word)[0]["left"] for word in words]
        assert edges == sorted(edges, reverse=is_right_to_left)
        # A tag is drawn inside its mention's box, so it is beside the right words if that box is in one piece.
        assert {
            mention.evaluate("node => node.getClientRects().length") for mention in screen.page.locator(MENTION).all()
        } == {1}
        old, new = (screen.page.locator(f".option {tag}").bounding_box()["x"] for tag in ("del", "ins"))
        assert old < new
        screen.verdict("a")
    before, lost, kept, after = (
        screen.place_of(word, ".line")[0]["left"] for word in ("قبل", "مدينة", "القاهرة", "بعد")
    )
    assert 1280 > before > lost > kept > after > 0
    screen.verdict("a")
    assert corrected(desk)[:4] == tuple(line.replace("ORG", "GPE", 1) for line in lines)


def test_an_update_to_keep_undoes_an_edit_and_a_partly_ticked_group(desk, browser, reviewer):
    with staged(desk, TALKS, *FLIGHTS[:3]) as review:
        offer_fixes_for_talks(review)
        ask_rows(review, "group", "Articles", {n + 1: trimmed(FLIGHTS[n]) for n in range(3)})
    link = desk.link()
    screen = Screen(browser, link, reviewer)
    screen.relabel("Acme", "ORG")
    screen.verdict("d")
    screen.page.locator(".line", has_text="Isle0").click()
    screen.verdict("a")
    assert corrected(desk) == (TALKS.replace("PERSON", "ORG"), FLIGHTS[0], *map(trimmed, FLIGHTS[1:3]))
    for task in desk.listing(desk.project()):
        screen.page.goto(f"{link}?task={task['id']}")
        screen.page.get_by_text("Keep as it was").click()
        with screen.page.expect_response(
            lambda response: response.request.method == "PATCH" and "/annotations/" in response.url
        ):
            screen.page.get_by_text("Update", exact=True).click()
    assert corrected(desk) == (TALKS, *FLIGHTS[:3])
    assert desk.status()["open_tasks"] == {}
    screen.page.goto(link)
    screen.page.locator(".lsf-table__cell").get_by_text("keep", exact=True).nth(1).wait_for()


def test_edits_survive_a_reload_and_a_refusal_which_is_not_called_saved(desk, browser, reviewer):
    lines = "[Nothing]ORG happened .", "She met [Ada]PERSON Lovelace .", "[Jordan]ORG won ."
    with staged(desk, *lines) as review:
        for number in range(3):
            ask(review, number)
    screen = Screen(browser, desk.link(), reviewer)
    with screen.page.expect_response(lambda response: "draft" in response.url):
        screen.delete("Nothing")
    screen.page.reload()
    screen.await_task()
    assert (screen.text, screen.mentions) == ("Nothing happened .", [])
    screen.verdict("d")
    screen.draw("Ada Lovelace", "PERSON")
    screen.verdict("d")
    screen.relabel("Jordan", "PERSON")
    screen.verdict("s")
    screen.page.get_by_text("saved successfully").first.wait_for(state="attached")
    assert not screen.page.get_by_text("saved successfully").filter(visible=True).count()
    assert corrected(desk) == ("Nothing happened .", "She met [Ada Lovelace]PERSON .", lines[2])

    screen.await_task()
    assert "the verdict was to keep" in screen.page.locator(".head .problem").inner_text()
    assert screen.mentions == [("Jordan", "PERSON")]
    screen.verdict("d")
    assert corrected(desk)[2] == "[Jordan]PERSON won ."


def test_a_draft_from_a_deleted_project_changes_no_other_sentence_on_a_stock_server(stock, browser, tmp_path):
    lines = "[Jordan]ORG won .", "[Alaska]GPE froze ."
    desks = [Desk(tmp_path / name, stock) for name in ("deleted", "later")]

    def push(desk, line):
        desk.folder.mkdir()
        with staged(desk, line) as review:
            ask(review, 0)

    push(desks[0], lines[0])
    screen = Screen(browser, desks[0].link(), stock, STOCK_SUBMIT_KEY)
    api(stock, "DELETE", f"/api/projects/{desks[0].project()}/")
    push(desks[1], lines[1])  # under the deleted task's id, which the page still holds
    with screen.page.expect_response(lambda response: "draft" in response.url):
        screen.press("f")
    screen.open(desks[1].link())
    screen.page.locator(".ant-radio-checked").wait_for()  # the draft's
    screen.page.wait_for_timeout(500)
    screen.verdict("d")
    assert corrected(desks[1]) == (lines[1],)
    screen.page.reload()
    screen.await_task()
    assert "a draft of another task" in screen.page.locator(".head .problem").inner_text()
    assert screen.mentions == [("Alaska", "GPE")]


def contrast(picture):
    """Between the lightest and the darkest part of a screenshot, as the accessibility guidelines define it."""
    darkest, lightest = ((level / 255) ** 2.2 for level in Image.open(io.BytesIO(picture)).convert("L").getextrema())
    return (lightest + 0.05) / (darkest + 0.05)


def test_a_small_dark_screen_keeps_the_verdicts_and_the_types_in_sight(desk, browser, reviewer):
    long = TALKS.removesuffix(".") + "and so the talks went on , " * 40 + "."
    with staged(desk, long, *FLIGHTS) as review:
        offer(review, 0, ticked=[trimmed(long)])
        ask_rows(review, "group", "Articles", {n + 1: trimmed(line) for n, line in enumerate(FLIGHTS)})
    screen = Screen(browser, desk.link(), reviewer, color_scheme="dark")
    page = screen.page
    page.evaluate("document.documentElement.setAttribute('data-color-scheme', 'dark')")

    def is_in_sight(locator):
        return locator.evaluate(
            "node => { const box = node.getBoundingClientRect();"
            "  return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) }"
        )

    assert screen.text.count("went on") == 40
    assert is_in_sight(page.get_by_text("Keep as it was"))
    assert page.get_by_text("Initech").filter(visible=True).count() == 1
    assert contrast(page.locator(MENTION, has_text="noon").screenshot()) > 4.5
    assert contrast(page.locator(".lsf-label__text", has_text="TIME").screenshot()) > 4.5
    screen.verdict("a")
    assert is_in_sight(page.locator(".line .change", has_text="GPE").first)
