import re
from dataclasses import replace

import pytest

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus
from spanmend.measure.changes import compare
from spanmend.measure.impact import ImpactOptions, measure_impact
from spanmend.measure.report import figures
from spanmend.measure.report.page import render_report
from spanmend.review.record.records import Cue, Task
from tests.measure.support import corpus, read_both, stories, write_versions
from tests.review.support import answer, ask, start
from tests.support import run, sentence, write_conll

HOSTILE = "</script><img/src=x/onerror=document.title=1>"
HOSTILE_TYPE = "<b>{{7*7}}</b>"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """A review in which every token, reason and note holds `zq`, and each reviewer's name `xj`."""
    folder = tmp_path_factory.mktemp("review")
    lines = ["[zqthe zqNile]LOC zqflows", "zqAda zqleft", "[zqMonica]PER zqagain", "[zqOslo]LOC zqwon"]
    with start(folder, *lines, *(f"[zqname{number}]PER zqspoke" for number in range(20))) as review:
        fix = Edit.between(sentence(lines[0]).spans, sentence("zqthe [zqNile]LOC").spans)
        cue = Cue(start=0, end=2, detector="determiner", reason="zqreason", fix=fix, error_group="guideline")
        (shared,) = review.add_tasks([Task(kind="sentence", items=(review.item(0, fix, [cue]),), needed=2)])
        answer(review, shared, "accept", by="xjone")
        answer(review, shared, "accept", by="xjtwo")
        edit = answer(review, ask(review, 1), "edit", "[zqAda]PER zqleft", by="xjone")
        doubt = answer(review, ask(review, 2), "ambiguous", by="xjone")
        review.record([verdict.model_copy(update={"note": "zqnote"}) for verdict in (edit, doubt)])
        for number in range(3, 15):
            (drawn,) = review.add_tasks([Task(kind="sentence", items=(review.item(number),), population=24 - number)])
            answer(review, drawn, "keep", by="xjtwo")
    return folder / "work"


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and afterwards checks that it fetched nothing and raised no error."""
    page, problems = browser.new_page(), []
    page.on("request", lambda request: request.url.endswith("/shown.html") or problems.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))

    def open_page(html):
        (tmp_path / "shown.html").write_text(html, "utf-8")
        page.goto((tmp_path / "shown.html").as_uri())
        return page

    yield open_page
    page.close()
    assert not problems


def report(folder, *arguments):
    run("report", *arguments, cwd=folder)
    return (folder / "report.html").read_text("utf-8")


def words(locator):
    return " ".join(locator.inner_text().split())


def test_stats_reads_the_workspace(workspace):
    assert '"changed_sentences": 2,' in run("stats", "--workspace", workspace, "--json").stdout


@pytest.mark.browser
def test_a_review_is_reported_whole(workspace, tmp_path, show):
    html = report(tmp_path, "--workspace", workspace, "--no-impact")
    assert "xj" not in html
    page = show(html)
    review = words(page.locator("#review"))
    for fact in ("2 reviewers 15 reviews", "from 12 drawn at random", "100.0 span F1", "determiner 1 1 100%"):
        assert fact in review
    assert re.search(r"0 to \d+ wrong sentences remain", review)
    assert "ambiguous zqMonica zqagain zqnote" in review
    assert page.locator("svg").get_attribute("aria-label") == "2 errors found in 15 reviews"
    trimmed, added = page.locator("#list li").all()
    assert trimmed.locator("del, ins").all_text_contents() == ["zqthe zqNileLOC", "zqNileLOC"]
    assert re.search("Guideline deviation determiner .* zqreason", words(trimmed))
    assert "Note: zqnote" in words(added)


def test_no_text_leaks_no_token_reason_or_note(workspace, tmp_path):
    html = report(tmp_path, "--workspace", workspace, "--no-text")
    assert "zq" not in re.sub("sha256-[^']*", "", html).lower()
    for fact in ("tokens 1–2", "ambiguous", "Table 4"):
        assert fact in html


@pytest.mark.browser
def test_hostile_text_types_and_names_stay_text(tmp_path, show):
    lines = [f"[{HOSTILE} <!-- x]{HOSTILE_TYPE} [y]__proto__", f"{HOSTILE} <!-- [x]{HOSTILE_TYPE} y"]
    old, new = (corpus(tmp_path / side / "<i>.conll", *[line] * 12) for side, line in zip("ab", lines, strict=True))
    study = measure_impact(old, new, ImpactOptions(seeds=1, workers=1))
    page = show(render_report(old, new, study=study, title=HOSTILE))
    assert page.title() == HOSTILE
    assert page.locator("img, td b, th b, li b, th i").count() == 0
    assert page.locator("#list del").first.text_content() == f"{HOSTILE} <!-- x{HOSTILE_TYPE}"
    for section in ("#corrections", "#impact"):
        assert HOSTILE_TYPE in words(page.locator(section))
    page.select_option("#type", "__proto__")
    assert words(page.locator("#count")) == "1 to 12 of 12"


@pytest.mark.browser
def test_ten_thousand_changes_are_searched_and_drawn_a_page_at_a_time(tmp_path, show):
    old = corpus(tmp_path / "a.conll", *(f"😀 [the Town{number}x]LOC grew" for number in range(9_999)), "Ada left")
    new = corpus(tmp_path / "b.conll", *(f"😀 the [Town{number}x]LOC grew" for number in range(9_999)), "[Ada]PER left")
    page = show(render_report(old, new))
    assert page.locator("#list li").count() == 50
    page.click("#next")
    assert words(page.locator("#count")) == "51 to 100 of 10,000"
    page.fill("#search", "town9876X loc")
    assert page.locator("#list ins").all_text_contents() == ["Town9876xLOC"]
    page.fill("#search", "")
    page.select_option("#kind", "added")
    assert page.locator("#list ins").all_text_contents() == ["AdaPER"]
    page.select_option("#type", "LOC")
    assert words(page.locator("#count")) == "No changes"


def test_without_a_review_the_detectors_give_the_error_groups(tmp_path):
    rest = [line for line in stories(40, flawed=False) if line]
    old = corpus(tmp_path / "a.conll", "He saw [the United States]GPE .", *rest)
    new = corpus(tmp_path / "b.conll", "He saw the [United States]GPE .", *rest)
    assert '"group":"guideline","detector":"determiner"' in render_report(old, new)


def test_changes_are_shown_by_genre(tmp_path):
    old, new = (
        Corpus([replace(file, genre="broadcast") for file in version.files])
        for version in read_both(write_versions(tmp_path, 10))
    )
    assert re.search("Changes by genre.*<td>broadcast</td>", render_report(old, new), re.DOTALL)


def test_which_types_became_which(tmp_path):
    old = corpus(tmp_path / "a.conll", "[Lada Niva]PRODUCT and [mom]PER and Ada")
    new = corpus(tmp_path / "b.conll", "[Lada]ORG [Niva]PRODUCT and mom and [Ada]PER")
    pairs = [("PRODUCT", "ORG"), ("PRODUCT", "PRODUCT"), ("PER", None), (None, "PER")]
    assert figures.transitions(compare(old, new).changes).counts == dict.fromkeys(pairs, 1)


def test_the_saved_study_of_the_same_data_is_used(tmp_path):
    versions = write_versions(tmp_path)
    run("impact", *versions, "--seeds", 1, "--jobs", 1, cwd=tmp_path)
    assert "Seeds: 1." in report(tmp_path, *versions)


def test_a_corpus_too_small_to_train_on_and_with_no_changes_still_gets_a_report(tmp_path):
    path = write_conll(tmp_path / "a.conll", "[Ada]PER left")
    html = report(tmp_path, path, path)
    assert "Table 1" in html
    assert "Table 3" not in html


def test_the_report_never_replaces_a_corpus(tmp_path):
    old, new = write_versions(tmp_path, 10)
    before = new.read_bytes()
    assert "not an HTML page" in run("report", old, new, "--output", new, cwd=tmp_path, status=2).stderr
    assert new.read_bytes() == before


@pytest.mark.browser
def test_right_to_left_text_keeps_its_order_though_it_opens_with_a_foreign_name(tmp_path, show):
    line = "IBM اشترت [Acme]PER [Globex]PER في مدينة القاهرة"
    old, new = (
        corpus(tmp_path / "a.conll", line),
        corpus(tmp_path / "b.conll", "IBM اشترت [Acme Globex]ORG في مدينة القاهرة"),
    )
    before = show(render_report(old, new)).locator("#list .version p").first
    assert before.get_attribute("dir") == "rtl"
    first, second = (mention.bounding_box()["x"] for mention in before.locator("del").all())
    assert first > second
