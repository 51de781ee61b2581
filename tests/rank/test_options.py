import json

import pytest

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.nesting import first_overlap
from spanmend.detect.finding import Finding
from spanmend.detect.options import DetectOptions
from spanmend.rank.candidate import MOST_OPTIONS, Outcome
from spanmend.rank.fixes.offering import Offer, options, pool
from spanmend.rank.models.option_calibration import OptionCalibration
from spanmend.rank.reviewed import Reviewed
from tests.rank.support import clean_lines, corrected, queue_of
from tests.support import bracketed, run, sentence, write_conll

LISBON = Span(0, 1, "ORG")


def guess(kind, confidence, number=0, detector="tagger"):
    fix = Edit((LISBON,), (LISBON._replace(type=kind),))
    return Offer(Finding(number, 0, 1, detector, detector, fix, confidence), 1 - confidence, detector != "tagger")


def shown(*offers, score=1.0):
    found = options(offers, [offer.finding.confidence for offer in offers], score, nests=False)
    return [(option.finding.fix.added[0].type, option.ticked) for option in found]


def test_only_a_sure_fix_comes_ticked_and_never_with_its_rival():
    assert shown(guess("PER", 0.6), guess("LOC", 0.3)) == [("PER", False), ("LOC", False)]
    assert shown(guess("PER", 0.9), guess("LOC", 0.95)) == [("LOC", True), ("PER", False)]
    assert shown(guess("LOC", 0.8, detector="house rule")) == [("LOC", True)]


def test_a_weak_guess_is_shown_only_where_nothing_explains_the_doubt_better():
    assert shown(guess("PER", 0.02)) == []
    assert shown(guess("PER", 0.02), score=0.1) == [("PER", False)]


def test_a_rules_fix_is_not_crowded_out():
    found = shown(*(guess(f"T{n}", 0.1) for n in range(20)), guess("LOC", 0.01, detector="house rule"))
    assert len(found) == MOST_OPTIONS and found[-1] == ("LOC", False)


def test_a_fix_from_two_sources_is_one_option():
    (offer,) = pool((LISBON,), [guess("LOC", 0.6, detector="house rule"), guess("LOC", 0.9)], nests=False)
    assert (offer.finding.reason, offer.finding.confidence, offer.firm) == ("house rule", 0.9, True)


def test_each_option_that_is_taken_or_left_moves_the_next_of_its_kind():
    def chances(count):
        offered = ((guess("LOC", 0.5, n).finding, guess("PER", 0.5, n).finding) for n in range(count))
        outcomes = {n: corrected("[Lisbon]LOC", offered=both) for n, both in enumerate(offered)}
        trust = OptionCalibration(Reviewed([sentence("[Lisbon]ORG")] * 99, outcomes))
        return trust.chances([guess("LOC", 0.5).finding, guess("PER", 0.5).finding])

    (taken, left), (after_one, left_once), (after_many, left_often) = map(chances, (0, 1, 99))
    assert left_often < left_once < left == pytest.approx(0.5) == taken < after_one < after_many
    assert left_often < 0.25 and after_many > 0.75


def test_two_errors_are_two_options_and_the_ticked_ones_fit_together(tmp_path):
    line = "shares of [Globex]PER rose 950 points in [the Peru]LOC ."
    queue = queue_of(tmp_path, [line, *clean_lines()], DetectOptions(profile="ontonotes"))
    tokens, spans = sentence(line)[:2]
    results = [bracketed(tokens, option.finding.fix.apply(spans)) for option in queue.candidate(0).options]
    assert {line.replace("PER", "ORG"), line.replace("[the ", "the [")} <= set(results)
    for candidate in queue.best(None):
        spans = queue.corpus.sentences[candidate.sentence].spans
        assert all(option.finding.fix.fits(spans) for option in candidate.options)
        ticked = Edit.union(option.finding.fix for option in candidate.options if option.ticked)
        assert first_overlap(ticked.apply(spans)) is None


def test_no_rules_fix_is_left_out_for_want_of_keys(tmp_path):
    line = " and ".join(f"[the Isle{n}]GPE" for n in range(MOST_OPTIONS + 4))
    (candidate,) = queue_of(tmp_path, [line], DetectOptions(profile="ontonotes", detector=("rules",))).best(1)
    assert len(candidate.options) == MOST_OPTIONS
    ticked = Edit.union(option.finding.fix for option in candidate.options if option.ticked)
    assert ticked.apply(sentence(line).spans) == sentence(line.replace("[the ", "the [")).spans


def test_in_unspaced_text_a_bound_moves_by_a_whole_word_and_takes_the_type_that_reviewers_add(tmp_path):
    def name(number):
        return " ".join(chr(0x30A2 + (7 * number + 3 * place) % 80) for place in range(14))

    right = [f"彼 は [{name(n)}]ORG で 働 く" for n in range(40)] + [f"[東 京]LOC に 行 く {n}" for n in range(40)]
    wrong = [f"私 が [{name(n)[:3]}]LOC{name(n)[3:]} を 買 う" for n in range(50, 58)] + ["[机]ITEM が あ る"]
    queue = queue_of(tmp_path, [*wrong, *right])
    mended = (Span(2, 16, "ITEM"),)
    queue.learn({number: Outcome(mended) for number in range(5)})
    assert queue.candidate(6).options[0].finding.fix.added == mended


def test_scan_and_simulate_give_the_options(tmp_path):
    wrong, right = (f"it rained for 900 hours in [Lisbon]{kind} ." for kind in ("ORG", "LOC"))
    noisy, truth = (write_conll(tmp_path / f"{n}.conll", line, *clean_lines()) for n, line in enumerate((wrong, right)))
    first = json.loads(run("scan", noisy, "--json", "--limit", 1).stdout)["options"][0]
    assert (first["removed"], first["added"]) == ([[6, 7, "ORG"]], [[6, 7, "LOC"]])
    assert first["reason"].startswith("“Lisbon” is LOC in") and 0.5 < first["chance"] <= 1
    figures = json.loads(run("simulate", noisy, "--truth", truth, "--log", tmp_path / "log", "--json").stdout)
    assert json.loads((tmp_path / "log").read_text().splitlines()[0])["options"][0] == first
    assert figures["no_drawing"] == 1 and figures["ticks_per_find"] == first["ticked"]
