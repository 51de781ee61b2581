"""A review of texts that we cut into sentences ourselves."""

import gzip

import pytest

from connector.screens.tasks import screen
from spanmend.corpus.edits import Edit
from spanmend.corpus.options import ReadOptions
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from spanmend.errors import SpanmendError
from spanmend.rank.queue import ReviewQueue
from spanmend.review.applying import apply_review
from spanmend.review.record.records import Cue, Task
from spanmend.review.session import Review
from spanmend.review.summary import summarize
from tests.corpus.exports import lines, record, task, write_export
from tests.review.support import answer, ask, now_reads, withdraw
from tests.support import sentence, write_conll


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_sentences_stay_put_when_the_mention_that_joined_them_is_gone(tmp_path, pack):
    def written(first, last):
        return lines(record(first), record("Hi."), record(last)).encode()

    def contents():
        return corpus.read_bytes() if pack is bytes else gzip.decompress(corpus.read_bytes())

    corpus, was = tmp_path / "a.jsonl", "See [Oslo. Bo]LOC came. [Cy]ORG sat."
    corpus.write_bytes(pack(written(was, "Teh end.")))
    with Review.open(tmp_path / "work", [corpus]) as review:
        answer(review, ask(review, 0, "See [Oslo]LOC"), "accept")
        answer(review, ask(review, 1, "[Cy]PER"), "accept")
        apply_review(review, in_place=True)
    corpus.write_bytes(pack(contents().replace(b"Teh", b"The")))
    with Review.open(tmp_path / "work") as review:
        assert [now_reads(review, number) for number in (0, 1)] == ["See [Oslo]LOC . Bo came .", "[Cy]PER sat ."]
        withdraw(review, reviewer="first")
        apply_review(review, in_place=True)
    assert contents() == written(was, "The end.")


def test_a_screen_and_the_log_name_the_task_and_keep_to_its_text(tmp_path):
    tasks = task(3, "First."), task(4, body="Unread."), task(9, "[Ada]ORG left. Bo came.", "[Ada]PER left. Bo came.")
    with Review.open(tmp_path / "work", [write_export(tmp_path / "a.json", *tasks)], ReadOptions()) as review:
        [finding] = ReviewQueue.scan(review.original, DetectOptions(detector=("disagrees",))).candidate(1).findings
        [asked] = review.add_tasks([Task(kind="sentence", items=(review.item(1, finding.fix, [Cue.of(finding)]),))])
        data = screen(review, asked)["data"]
        assert (data["before"], data["text"], data["after"]) == ("", "Ada left.", "Bo came.")
        assert "a.json, line 1, record 9" in data["why_html"]
        assert "user 2" in data["options"][0]["html"]
        answer(review, asked, "accept")
        assert summarize(review).corrections["record"].tolist() == summarize(review).verdicts["record"].tolist() == [9]


@pytest.mark.parametrize(("choice", "result"), [("accept", "[Acme]ORG in"), ("edit", "[Acme ]ORGin")])
def test_white_space_is_trimmed_only_by_accepting_that(tmp_path, choice, result):
    corpus, fixed = tmp_path / "a.jsonl", "[Acme]ORG in [Oslo]ORG"
    corpus.write_text(lines(record("[Acme ]ORGin Oslo")))
    with Review.open(tmp_path / "work", [corpus]) as review:
        cues = map(Cue.of, detect(review.original, DetectOptions(detector=("edges",))))
        item = review.item(0, Edit(added=sentence(fixed).spans[1:]), cues)
        answer(review, review.add_tasks([Task(kind="sentence", items=(item,))])[0], choice, fixed)
        assert apply_review(review, tmp_path / "out").paths[0].read_text() == lines(record(f"{result} [Oslo]ORG"))


def test_an_answered_review_keeps_its_sentences(tmp_path):
    corpus = write_export(tmp_path / "a.json", task(1, "[Ada]PER left. Bo came."))
    with Review.open(tmp_path / "work", [corpus]) as review:
        answer(review, ask(review, 1), "keep")
    with pytest.raises(SpanmendError, match="has 1 sentences, and the verdicts"):
        Review.open(tmp_path / "work", [corpus], ReadOptions(whole_records=True))


def test_what_is_excluded_stays_out(tmp_path):
    for name in "ab":
        write_conll(tmp_path / f"all/{name}.conll", "[Ada]PER left")
    for reading, files in ((ReadOptions(), 2), (ReadOptions(exclude=("b.*",)), 1), (ReadOptions(), 1)):
        with Review.open(tmp_path / "work", [tmp_path / "all"], reading) as review:
            assert len(review.original.files) == files
