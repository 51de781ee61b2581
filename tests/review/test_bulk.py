"""`find` and `relabel`, and the commonest pairs in the stream."""

import json
import os
import pty
import subprocess

import pytest

import spanmend
from connector.planning import Planning
from connector.screens.tasks import screen
from spanmend import Query
from spanmend.corpus.text.display import phrase
from spanmend.review.planning.follow_ups import adjudications
from tests.review.support import answer, ask, now_reads, start, withdraw
from tests.support import PROGRAM, run, write_conll

LINES = (
    "[Ada]PERSON met [Bo]PERSON in New [York]GPE .",
    "[New York]LOC and [New York Times]ORG and New York .",
    "new york went in to US , not into us .",
    "[COVID - 19]ORG hit [Cy]PER .",
)


def found(path, **query):
    corpus = spanmend.read_corpus([path])
    return [
        (phrase(corpus.sentences[one.sentence].tokens[one.start : one.end]), one.label)
        for one in spanmend.find(corpus, Query(**query))
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"phrase": ("New York",)}, [("New York", one) for one in ("holds GPE", "LOC", "part of ORG", "no mention")]),
        ({"phrase": ("NEW  YORK",), "ignore_case": True, "type": ("loc",)}, [("New York", "LOC")]),
        ({"phrase": ("US", "into", "Yor")}, [("US", "no mention"), ("into", "no mention")]),
        ({"phrase": ("COVID-19",)}, [("COVID - 19", "ORG")]),
        ({"regex": r"Time|Times|[A-C]\w"}, [("Bo", "PERSON"), ("Times", "part of ORG"), ("Cy", "PER")]),
        ({"regex": "x*"}, []),
        ({"type": ("PER",)}, [("Cy", "PER")]),
    ],
)
def test_what_is_found(tmp_path, query, expected):
    assert found(write_conll(tmp_path / "a.conll", *LINES), **query) == expected


def test_a_phrase_is_found_in_unspaced_text_and_however_its_accents_are_encoded(tmp_path):
    path = write_conll(tmp_path / "a.conll", "我 在 [北 京]LOC 。", "[Malmo\u0308]LOC")
    assert [label for _, label in found(path, phrase=("北京", "Malmö"))] == ["LOC", "LOC"]
    assert found(path, regex="北.") == [("北京", "LOC")]


def test_find_prints_places_and_counts(tmp_path):
    write_conll(tmp_path / "a.conll", *LINES)
    done = run("find", "a.conll", "--phrase", "New York", "--limit", 1, cwd=tmp_path)
    assert done.stdout == "a.conll:1  holds GPE  [Ada]PERSON met [Bo]PERSON in New [York]GPE .\n"
    assert "4 places: holds GPE 1, LOC 1, part of ORG 1, no mention 1." in done.stderr
    (record,) = map(json.loads, run("find", "a.conll", "--type", "LOC", "--json", cwd=tmp_path).stdout.splitlines())
    assert (record["line"], record["text"], record["mentions"]) == (9, "New York", [[0, 2, "LOC"]])
    for flags, message in (((), "Say what to look for"), (("--regex", "("), "--regex"), (("--type", "X"), "no type")):
        assert message in run("find", "a.conll", *flags, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("query", "action", "number", "expected"),
    [
        (Query(type=("PERSON",)), {"to": "per"}, 0, "[Ada]PER met [Bo]PER in New [York]GPE ."),
        (Query(type=("LOC", "ORG")), {"to": "X"}, 1, "[New York]X and [New York Times]X and New York ."),
        (Query(type=("ORG",)), {"to": "org"}, 3, "[COVID - 19]org hit [Cy]PER ."),
        (Query(("New York",)), {"to": "GPE"}, 0, "[Ada]PERSON met [Bo]PERSON in [New York]GPE ."),
        (Query(("New York",)), {"to": "GPE"}, 1, "[New York]GPE and [New York Times]ORG and [New York]GPE ."),
        (Query(("New York",), type=("LOC",)), {"to": "GPE"}, 1, "[New York]GPE and [New York Times]ORG and New York ."),
        (Query(("New York",)), {"delete": True}, 0, LINES[0]),
        (Query(("New York",)), {"delete": True}, 1, "New York and [New York Times]ORG and New York ."),
    ],
)
def test_what_is_relabelled(tmp_path, query, action, number, expected):
    with start(tmp_path, *LINES) as review:
        spanmend.relabel(review, query, **action).record()
        assert now_reads(review, number) == expected


def test_a_rename_is_logged_written_patched_and_withdrawn(tmp_path):
    original = write_conll(tmp_path / "a.conll", *LINES).read_bytes()
    relabel = ("relabel", "a.conll", "--type", "PERSON", "--to", "PER")
    printed = run(*relabel, "--yes", cwd=tmp_path, env={"LOGNAME": "owner"}).stdout
    assert "PERSON → PER: 2 places in 1 sentence." in printed
    assert "nothing to change" in run(*relabel, "--yes", cwd=tmp_path).stdout
    assert run("find", "--type", "PER", cwd=tmp_path).stdout.count("\n") == 3
    first, _ = json.loads(run("log", "--json", cwd=tmp_path).stdout)
    assert (first["reviewer"], first["detector"], first["after"]) == ("owner", "relabel", "[Ada]PER")
    assert f"withdraw --task {first['task']}" in printed
    assert (tmp_path / "a.conll").read_bytes() == original

    run("patch", "make", "--output", "a.patch", cwd=tmp_path)
    run("patch", "apply", "a.conll", "a.patch", "--output", "patched.conll", cwd=tmp_path)
    run("apply", "--in-place", cwd=tmp_path)
    for name in ("a.conll", "patched.conll"):
        assert (tmp_path / name).read_bytes() == original.replace(b"PERSON", b"PER")
    assert (
        "would replace" in run("patch", "make", "--output", ".spanmend/workspace.sqlite", cwd=tmp_path, status=2).stderr
    )
    run("withdraw", "--task", first["task"], cwd=tmp_path)
    run("apply", "--in-place", cwd=tmp_path)
    assert (tmp_path / "a.conll").read_bytes() == original


@pytest.mark.parametrize(("typed", "verdicts"), [(b"y\n", 1), (b"\n", 0), (None, 0)])
def test_nothing_is_recorded_without_a_yes(tmp_path, typed, verdicts):
    write_conll(tmp_path / "a.conll", *LINES)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed or b"")
    command = [*PROGRAM, "relabel", "a.conll", "--phrase", "COVID-19", "--delete"]
    stdin, variables = terminal if typed else subprocess.DEVNULL, os.environ | {"SPANMEND_YES": "1"}
    done = subprocess.run(
        command, cwd=tmp_path, stdin=stdin, env=variables, capture_output=True, text=True, check=False
    )
    for end in (keyboard, terminal):
        os.close(end)
    assert "[COVID - 19]ORG hit" in done.stdout
    assert (done.returncode == 0) == bool(verdicts)
    assert json.loads(run("status", "--json", cwd=tmp_path).stdout)["verdicts"] == verdicts


@pytest.mark.parametrize(
    ("action", "message"),
    [({}, "either --to"), ({"to": "B-PER"}, "is a tag"), ({"to": "A B"}, "line 1"), ({"to": ""}, "cannot be the name")],
)
def test_what_the_file_could_not_hold_is_refused_whole(tmp_path, action, message):
    (tmp_path / "a.conll").write_text("Ada B-PERSON\nleft O\n")
    with spanmend.Review.open(tmp_path / "work", [tmp_path / "a.conll"]) as review:
        with pytest.raises(spanmend.SpanmendError, match=message):
            spanmend.relabel(review, Query(type=("PERSON",)), **action)
        assert not review.log.entries


def planner_of(review, **flags):
    flags = {"groups": True, "lists": False, "audit": 0} | flags
    return Planning(spanmend.DetectOptions(profile="conll"), spanmend.RankOptions(), **flags).planner(review)


def test_a_rename_builds_on_verdicts_and_leaves_its_sentences_to_be_reviewed(tmp_path):
    lines = [f"We met [Dr. {name}]PERSON on day {day} ." for day, name in enumerate(("Ada", "Bo", "Cy", "Di"))]
    with start(tmp_path, *lines) as review:
        answer(review, ask(review, 0, "We met Dr. [Ada]PERSON on day 0 ."), "accept")
        rename = spanmend.relabel(review, Query(type=("PERSON",)), to="PER").record()
        assert now_reads(review, 0) == "We met Dr. [Ada]PER on day 0 ."
        assert list(review.resolution.outcomes) == [0]
        planner = planner_of(review)
        (group,) = planner.groups(None)
        answer(review, group, "accept")
        assert now_reads(review, 3) == "We met Dr. [Di]PER on day 3 ."
        assert not review.resolution.conflicts
        assert withdraw(review, task=rename.key)


def test_a_queue_hears_of_a_rename_that_is_withdrawn_under_it(tmp_path):
    with start(tmp_path, "We met [Dr. Ada]PERSON .", "[Bo]PERSON left .") as review:
        rename = spanmend.relabel(review, Query(type=("PERSON",)), to="PER").record()
        planner = planner_of(review)
        assert review.types == {"PER"}
        withdraw(review, task=rename.key)
        assert review.types == {"PERSON"}
        items = [task.items[0] for task in planner.sentences(2)]
        assert len(items) == 2
        assert all(option.fix.fits(item.shown) for item in items for option in item.options)


def test_with_review_nothing_changes_until_the_groups_are_answered(tmp_path):
    with start(tmp_path, *(f"Day {day} with [COVID]ORG ." for day in range(40)), overlap=2) as review:
        change = spanmend.relabel(review, Query(("COVID",)), delete=True)
        first, second = change.send_to_review()
        assert (len(first.items), len(second.items), second.needed) == (30, 10, 2)
        assert change.send_to_review() == []
        for reviewer in ("first", "second"):
            assert not review.resolution.changes
            answer(review, second, "accept", ticked=range(1, 10), by=reviewer)
        assert sorted(review.resolution.changes) == list(range(31, 40))


@pytest.fixture
def always_wrong(tmp_path):
    lines = [f"On day [{day}]CARDINAL or [one]CARDINAL , [COVID]ORG hit [Oslo]LOC ." for day in range(200)]
    with start(tmp_path, *lines, *(f"[Ada]PER left at {hour} ." for hour in range(5)), "[Bo]PER left .") as review:
        yield review


def test_a_mistake_that_is_made_every_time_is_mended_in_six_screens(always_wrong):
    review, planner = always_wrong, planner_of(always_wrong)
    planner.spaced = True
    (listed,) = planner.lists(2)
    assert [(item.listed.type, item.count) for item in listed.items] == [("ORG", 200), ("LOC", 200), ("PER", 5)]
    assert planner.lists(2) == []
    answer(review, listed, "accept", ticked=[0])
    in_context = planner.picked(6)
    assert len(in_context) == 2
    for task in in_context:
        (delete,) = (box for box, one in enumerate(task.items[0].options) if one.fix == ((listed.items[0].listed,), ()))
        answer(review, task, "accept", ticked=[delete])
    for expected in (2, 1):
        assert planner.picked(6) == []
        groups = planner.groups(10)
        assert len(groups) == expected
        for group in groups:
            answer(review, group, "accept")
    assert "ORG" not in review.corrected().type_counts


def test_a_pair_that_was_ticked_by_mistake_is_asked_about_only_twice(always_wrong):
    planner = planner_of(always_wrong)
    answer(always_wrong, ask(always_wrong, 0), "keep")  # neither these nor other open tasks stand for an answer
    planner.sentences(5)
    answer(always_wrong, planner.lists(1)[0], "accept", ticked=[1])
    for task in planner.picked(6):
        answer(always_wrong, task, "keep")
    assert len(always_wrong.resolution.sentences) == 3
    assert planner_of(always_wrong, groups=False).picked(6) == []


def test_without_groups_there_is_no_list(always_wrong):
    assert planner_of(always_wrong, groups=False).lists(2) == []


def test_a_rename_reaches_nested_mentions(tmp_path):
    spans = [[0, 12, "PER"], [0, 3, "PER"], [17, 21, "LOC"]]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ann's mother saw Rome.", "label": spans}))
    printed = run("relabel", "a.jsonl", "--type", "PER", "--to", "PERSON", "--yes", cwd=tmp_path).stdout
    assert "2 places in 1 sentence" in printed
    run("apply", cwd=tmp_path)
    renamed = json.loads((tmp_path / "corrected/a.jsonl").read_text())["label"]
    assert renamed == [[0, 12, "PERSON"], [0, 3, "PERSON"], [17, 21, "LOC"]]


def test_a_file_that_is_put_back_is_not_corrected_again_in_silence(tmp_path):
    original = write_conll(tmp_path / "a.conll", *LINES).read_bytes()
    run("relabel", "a.conll", "--phrase", "US", "--to", "GPE", "--yes", cwd=tmp_path)
    assert "still count" not in run("apply", "--in-place", cwd=tmp_path).stderr
    (tmp_path / "a.conll").write_bytes(original)
    assert "its corrections still count" in run("apply", "--in-place", cwd=tmp_path).stderr


def test_a_late_answer_that_meets_a_rename_is_adjudicated_and_not_lost(tmp_path):
    with start(tmp_path, "We met [Dr. Ada]PERSON and [Bo]PERSON .") as review:
        task = ask(review, 0, "We met Dr. [Ada]PERSON and [Bo]PERSON .")
        spanmend.relabel(review, Query(type=("PERSON",)), to="PER").record("owner")
        answer(review, task, "accept")
        (final,) = review.add_tasks(list(adjudications(review, ())))
        assert {earlier.reviewer for earlier in final.earlier} == {"first", "owner"}
        assert "owner" in screen(review, final)["data"]["why_html"]
        answer(review, final, "edit", "We met Dr. [Ada]PER and [Bo]PER .")
        assert now_reads(review, 0) == "We met Dr. [Ada]PER and [Bo]PER ."
