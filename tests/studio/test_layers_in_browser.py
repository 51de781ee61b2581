"""Nested mentions and parts of speech at a real browser, against the real server."""

import pytest

from tests.layers.corpora import CLAUSES, JOBS, write_nested, write_treebank
from tests.studio.reviewing import corrected_file, read_back
from tests.studio.screen import Screen

pytestmark = [pytest.mark.studio, pytest.mark.browser]


def test_a_reviewer_ticks_retypes_and_draws_at_several_depths(desk, browser, reviewer):
    wrong = "The [envoy of Peru]JOB met the [Bank of [Oslo]JOB]GPE chief ."
    write_nested(desk.folder / "corpus.jsonl", wrong, *JOBS)
    desk.run("push", "corpus.jsonl", "--detector", "nesting", "--no-groups")
    screen = Screen(browser, desk.link(), reviewer)
    assert sorted(kind for _, kind in screen.mentions) == ["GPE", "JOB", "JOB"]
    screen.press("z")
    screen.relabel("Oslo", "GPE")
    screen.draw("Bank of Oslo chief", "JOB")
    screen.page.screenshot(path=desk.folder / "nested.png")
    screen.verdict("a")
    right = "The [envoy of [Peru]GPE]JOB met the [[Bank of [Oslo]GPE]GPE chief]JOB ."
    assert read_back(corrected_file(desk, "corpus.jsonl")) == (right, *JOBS)


def test_a_mention_under_a_dotted_line_can_be_clicked(desk, browser, reviewer):
    write_nested(desk.folder / "corpus.jsonl", "The [envoy of Peru]JOB spoke .", *JOBS)
    desk.run("push", "corpus.jsonl", "--detector", "nesting", "--no-groups")
    screen = Screen(browser, desk.link(), reviewer)
    takes_clicks = """() => {
        const doubted = document.querySelector('.sentence .htx-highlight[data-label$="(doubted)"]');
        const inner = doubted.appendChild(Object.assign(document.createElement("span"), {className: "htx-highlight"}));
        return [doubted, inner].map(one => getComputedStyle(one).pointerEvents);
    }"""
    assert screen.page.evaluate(takes_clicks) == ["none", "auto"]


def test_a_reviewer_takes_one_tag_and_gives_another_by_hand(desk, browser, reviewer):
    write_treebank(desk.folder / "corpus.conllu", "the/DET dog/VERB waits/VERB ./PUNCT", *CLAUSES)
    desk.run("push", "corpus.conllu", "--column", "UPOS", "--limit", 1, "--no-groups")
    screen = Screen(browser, desk.link(), reviewer)
    assert screen.mentions == [("dog", "VERB")]
    assert screen.page.locator(".tags small").all_text_contents() == ["DET", "VERB", "VERB", "PUNCT"]
    screen.press(*"z" * (not screen.ticks[0]), screen.key_of("NOUN"))
    screen.double_click("waits")
    screen.page.screenshot(path=desk.folder / "tags.png")
    screen.verdict("a")
    expected = write_treebank(desk.folder / "expected", "the/DET dog/NOUN waits/NOUN ./PUNCT", *CLAUSES)
    assert corrected_file(desk, "corpus.conllu").read_bytes() == expected.read_bytes()
