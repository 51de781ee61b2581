"""Which tasks are made, and what the summary says of their answers."""

import pytest

from spanmend.detect.mentions import surprising_pairs
from spanmend.detect.options import DetectOptions
from spanmend.rank.queue import ReviewQueue
from spanmend.review.planning.grouping import SAMPLE_SIZE
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review
from spanmend.review.summary import summarize
from tests.review.support import answer, ask, now_reads, start
from tests.support import ROOT, SHARED, needs_shared

PLACES = [f"Land{letter}{number}" for letter in "ab" for number in range(20)]
WITH_DETERMINER = [f"We flew to [the {place} Islands]GPE on [Monday]DATE ." for place in PLACES]
CLEAN = [f"They left the [{place} Islands]GPE with [Ada]PERSON in [May]DATE ." for place in PLACES * 2]


def plan(review, detecting=DetectOptions(profile="ontonotes"), **how):
    return Planner(review, ReviewQueue.scan(review.original, detecting), **how)


def sentences_of(review, tasks):
    return [number for task in tasks for number in review.locate(task)]


def test_each_finding_goes_one_way(tmp_path):
    with start(tmp_path, *WITH_DETERMINER, *CLEAN) as review:
        planner = plan(review)
        singles = sentences_of(review, planner.sentences(20))
        groups = planner.groups(None)
        assert [len(task.items) for task in groups] == [30, 10]
        assert set(singles).isdisjoint(sentences_of(review, groups))
        assert not planner.groups(None)
        answer(review, groups[0], "accept", ticked=range(1, 30))
        assert len(review.resolution.changes) == 29
        assert not planner.groups(None)
        later = sentences_of(review, planner.sentences(None))
        assert sorted([*singles, *later, *sentences_of(review, groups[1:])]) == list(range(120))
        summary = summarize(review)
        assert set(summary.corrections.error_group) == {"guideline"}
        assert summary.detectors[["shown", "accepted"]].to_numpy().tolist() == [[30, 29]]
        assert summary.progress.errors_found.tolist() == [29]


def rule_on_trial(review):
    """A live review's planner, and the first screens of a rule that flags a hundred places."""
    planner = plan(review, spaced=True)
    screens = planner.groups(None)
    assert [len(task.items) for task in screens] == [30, 30]
    assert not planner.groups(None)
    return planner, screens


MANY_DETERMINERS = [f"We flew to [the Land{number} Islands]GPE on [Monday]DATE ." for number in range(100)]


@pytest.mark.parametrize(("unticked", "corrected"), [(None, 100), (3, 79), (SAMPLE_SIZE, 80)])
def test_after_two_clean_screens_the_rest_of_a_rule_is_offered_with_a_sample(tmp_path, unticked, corrected):
    with start(tmp_path, *MANY_DETERMINERS, *CLEAN * 3) as review:
        planner, screens = rule_on_trial(review)
        for task in screens:
            answer(review, task, "accept")
        (rest,) = planner.groups(None)
        assert (len(rest.items), rest.sampled) == (40, SAMPLE_SIZE)
        answer(review, rest, "accept", ticked=[box for box in range(SAMPLE_SIZE + 1) if box != unticked])
        assert len(review.resolution.changes) == corrected
        later = [(len(task.items), task.sampled) for task in planner.groups(None)]
        assert later == ([] if unticked is None else [(20, None)])


def test_a_rule_with_an_exception_goes_on_in_groups(tmp_path):
    with start(tmp_path, *MANY_DETERMINERS, *CLEAN * 3) as review:
        planner, (first, second) = rule_on_trial(review)
        answer(review, first, "accept", ticked=range(1, 30))
        answer(review, second, "accept")
        assert [(len(task.items), task.sampled) for task in planner.groups(None)] == [(30, None), (10, None)]


def test_a_correction_made_by_hand_becomes_a_group(tmp_path):
    wrong = [f"Shares of [Zorblat]PERSON rose on day {day} ." for day in range(12)]
    with start(tmp_path, *wrong, *CLEAN, "[Acme]ORG fell .") as review:
        planner = plan(review)
        assert not planner.groups(None)
        answer(review, ask(review, 0), "edit", wrong[0].replace("PERSON", "ORG"))
        (group,) = planner.groups(None)
        answer(review, group, "accept")
        assert [now_reads(review, number) for number in range(12)] == [line.replace("PERSON", "ORG") for line in wrong]


def test_a_share_of_tasks_overlaps_and_a_share_is_random(tmp_path):
    with start(tmp_path, *WITH_DETERMINER, *CLEAN, overlap=3, overlap_share=0.25) as review:
        planner = plan(review, grouped=False, audit=0.25)
        tasks = [task for _ in range(10) for task in planner.sentences(4)]
        assert [task.needed for task in tasks].count(3) == 10
        assert [task.population for task in tasks if task.population] == list(range(117, 80, -4))
        assert len(set(sentences_of(review, tasks))) == 40
        assert summarize(review).remaining is None
        for task in tasks:
            for reviewer in range(task.needed):
                answer(review, task, "accept", by=str(reviewer))
        remaining = summarize(review).remaining
        assert (remaining.sample, remaining.unseen) == (10, 80)
        assert 0 <= remaining.low <= remaining.estimate <= remaining.high <= 80
        assert 0 < summarize(review).next_hundred <= 80


def test_a_live_review_asks_one_of_several_equal_sentences_at_a_time(tmp_path):
    with start(tmp_path, *[WITH_DETERMINER[0]] * 3, *WITH_DETERMINER[1:4], *CLEAN) as review:
        planner = plan(review, grouped=False, spaced=True)
        first = sentences_of(review, planner.sentences(5) + planner.sentences(5))
        assert sum(number < 3 for number in first) == 1
        assert len(first + sentences_of(review, planner.sentences(None))) == len(review.original.sentences)


def test_the_doubtful_rows_of_a_group_come_first(tmp_path):
    with start(tmp_path, *WITH_DETERMINER[:5], "We flew to [the Zed Islands]GPE .", *CLEAN) as review:
        (group,) = plan(review).groups(None)
        assert "Zed" in group.items[0].text.string


def test_ticked_pairs_come_back_in_context(tmp_path):
    with Review.open(tmp_path / "work", [ROOT / "connector/sample"]) as review:
        paper = DetectOptions(detector=("paper",))
        pairs = surprising_pairs(review.original, paper)
        planner = plan(review, paper, grouped=False, pairs=pairs)
        first, second = planner.lists(1) + planner.lists(1)
        assert len(first.items) == 30
        assert not set(first.items) & set(second.items)
        answer(review, first, "accept", ticked=[25])
        wanted = list(dict.fromkeys(number for number, _ in pairs[25].occurrences))
        tasks = planner.picked(None)
        assert sentences_of(review, tasks) == wanted
        assert {task.asked_of for task in tasks} == {"first"}
        assert tasks[0].items[0].cues[0].detector == "list"
        assert review.resolution.changes == {}


@needs_shared
def test_a_long_misaligned_section_is_one_task(tmp_path):
    rows = [
        line.split("\t")
        for line in (SHARED / "corpora/pairs/noisebench-expert/corrected.conll").read_text().split("\n")
    ]
    right = "\n".join(map("\t".join, rows))
    slipped = [row for row in rows[20_000:25_000] if len(row) == 2 and row[0] != "-DOCSTART-"]
    for row, tag in zip(slipped, ["O", "O", *(row[1] for row in slipped)], strict=False):
        row[1] = tag
    (tmp_path / "slipped.conll").write_text("\n".join(map("\t".join, rows)))
    (tmp_path / "right.conll").write_text(right)
    with (
        Review.open(tmp_path / "work", [tmp_path / "slipped.conll"]) as review,
        Review.open(tmp_path / "truth", [tmp_path / "right.conll"]) as truth,
    ):

        def wrong():
            return sum(review.resolution.spans(n) != s.spans for n, s in enumerate(truth.original.sentences))

        planner, before = plan(review, DetectOptions()), wrong()
        (task,) = planner.groups(1)
        assert task.kind == "range"
        assert set(sentences_of(review, planner.sentences(50))).isdisjoint(review.locate(task))
        answer(review, task, "accept")
        assert before > 200
        assert wrong() <= 2


@needs_shared
def test_the_determiners_of_the_earnings_calls_take_at_most_twelve_screens(tmp_path):
    with Review.open(tmp_path / "work", [SHARED / "corpora/ontonotes-types/en-earnings21.conll"]) as review:
        groups = plan(review, DetectOptions()).groups(None)
        screens = [task for task in groups if "determiner" in task.title]
        assert len(screens) <= 12
        assert sum(len(task.items) for task in screens) > 200


def test_no_opinion_is_sought_on_a_sentence_whose_task_is_made(tmp_path):
    with start(tmp_path, *(f"Day {day} in [Oslo]LOC ." for day in range(6))) as review:
        planner = Planner(review, ReviewQueue.scan(review.original))
        asked = {number for task in planner.sentences(2) + planner.sentences(2) for number in review.locate(task)}
        assert set(planner.briefing().ranked.tolist()) == set(range(6)) - asked
