"""Corrections in the user's own files are never lost, and what the user undoes stays undone."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from spanmend.corpus.options import ReadOptions
from spanmend.errors import SpanmendError
from spanmend.review.applying import apply_review
from spanmend.review.originals.reverting import reverted
from spanmend.review.session import Review
from tests.review.support import answer, append, ask, start, withdraw
from tests.support import run, write_conll

WRONG = [f"[the Isle{n}]GPE won" for n in range(3)]
RIGHT = [f"the [Isle{n}]GPE won" for n in range(3)]


def reopen(folder, **reading):
    return Review.open(folder / "work", reading=ReadOptions(**reading))


def correct_in_place(folder, *numbers):
    with reopen(folder) as review:
        for number in numbers:
            answer(review, ask(review, number, RIGHT[number]), "accept")
        apply_review(review, in_place=True)
        return review.resolution


def holds(folder, *lines):
    return (folder / "corpus.conll").read_bytes() == write_conll(folder / ".expected", *lines).read_bytes()


@pytest.fixture
def folder(tmp_path):
    with start(tmp_path, *WRONG):
        return tmp_path


@pytest.mark.parametrize(
    ("name", "text", "own", "other"),
    [
        ("c.conll", "Ada B-ORG B-X\nsat O O\n\nBo B-PER O\n", "2", "3"),
        (
            "c.jsonl",
            '{"tokens": ["Ada", "sat"], "ner": ["B-ORG", "O"], "alt": ["B-PER", "O"]}\n'
            '{"tokens": ["Bo"], "ner": ["B-LOC"], "alt": ["O"]}\n',
            "ner",
            "alt",
        ),
    ],
)
def test_a_workspace_with_verdicts_keeps_to_its_column(tmp_path, name, text, own, other):
    (corpus := tmp_path / name).write_text(text)
    with Review.open(tmp_path / "work", [corpus], ReadOptions(column=own)) as review:
        answer(review, ask(review, 0, "[Ada]PER sat"), "accept")
        apply_review(review, in_place=True)
    with pytest.raises(SpanmendError, match="another --workspace"):
        reopen(tmp_path, column=other)
    with Review.open(tmp_path / "second", [corpus], ReadOptions(column=other)) as review:
        answer(review, ask(review, 0, "Ada sat"), "accept")
        apply_review(review, in_place=True)
    both = corpus.read_text()
    with reopen(tmp_path, column=own) as review:
        apply_review(review, in_place=True)
        assert corpus.read_text() == both and "B-ORG" not in both
        withdraw(review, reviewer="first")
        apply_review(review, in_place=True)
    assert corpus.read_text() == text.replace("B-X", "O").replace('["B-PER"', '["O"')


def test_before_any_verdict_the_column_can_change_and_its_tasks_stay_with_it(tmp_path):
    (corpus := tmp_path / "c.conll").write_text("Ada O O\nsat O O\n\nBo B-PER B-X\n")
    with Review.open(tmp_path / "work", [corpus]) as review:
        task = ask(review, 0, "[Ada]X sat")
    for column, is_stale in (("2", False), ("3", True), ("2", False)):  # 2 is the one that was detected
        with reopen(tmp_path, column=column) as review:
            assert review.is_stale(task) == is_stale


def test_another_encoding_cannot_take_back_what_was_corrected_in_place(tmp_path):
    (corpus := tmp_path / "c.conll").write_text("Zoë B-ORG\nsat O\n\nBo B-PER\n", "utf-8")
    with Review.open(tmp_path / "work", [corpus]) as review:
        answer(review, ask(review, 0, "[Zoë]PER sat"), "accept")
        apply_review(review, in_place=True)
    with pytest.raises(SpanmendError, match="line 1: this sentence was corrected in place"):
        reopen(tmp_path, encoding="latin-1")
    with reopen(tmp_path, encoding="utf-8", scheme="BIO") as review:
        assert len(review.resolution.changes) == 1


def test_an_undo_by_hand_that_gives_an_earlier_form_stays_undone(folder):
    correct_in_place(folder, 0)
    both = correct_in_place(folder, 1) and (folder / "corpus.conll").read_bytes()
    write_conll(folder / "corpus.conll", RIGHT[0], *WRONG[1:])
    assert len(correct_in_place(folder).stale) == 1
    correct_in_place(folder, 2)
    assert holds(folder, RIGHT[0], WRONG[1], RIGHT[2])
    (folder / "corpus.conll").write_bytes(both)  # as a switch of branch would
    assert not correct_in_place(folder).stale


def test_going_back_by_hand_to_an_earlier_labelling_is_the_users_own_edit(folder):
    with reopen(folder) as review:
        task = ask(review, 0)
    correct_in_place(folder, 1)
    for drawn in (RIGHT[0], "the Isle0 won"):
        with reopen(folder) as review:
            answer(review, task, "edit", drawn)
            apply_review(review, in_place=True)
    write_conll(folder / "corpus.conll", *RIGHT[:2], WRONG[2])
    assert len(correct_in_place(folder).stale) == 1
    assert holds(folder, *RIGHT[:2], WRONG[2])


def test_a_files_only_correction_stays_undone_while_other_files_keep_theirs(tmp_path):
    files = [write_conll(tmp_path / "corpus" / f"{n}.conll", WRONG[n]) for n in range(2)]
    originals = [path.read_bytes() for path in files]
    Review.open(tmp_path / "work", [tmp_path / "corpus"]).workspace.close()
    correct_in_place(tmp_path, 0, 1)
    for path, data in zip(files, originals, strict=True):
        path.write_bytes(data)
    assert len(correct_in_place(tmp_path).changes) == 2  # the whole corpus was put back, so all apply again
    files[0].write_bytes(originals[0])
    assert list(correct_in_place(tmp_path).changes) == [1]
    assert files[0].read_bytes() == originals[0]


@pytest.mark.parametrize("moment", ["before the file is replaced", "after it"])
def test_a_crash_in_apply_is_not_taken_for_an_undo(folder, moment, monkeypatch):
    correct_in_place(folder, 0)
    replace = Path.replace

    def crash(draft, target):
        if moment == "after it":
            replace(draft, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", crash)
        correct_in_place(folder, 1)
    assert not correct_in_place(folder).stale
    assert holds(folder, *RIGHT[:2], WRONG[2])


@pytest.mark.parametrize("state", ["as it was", "corrected in place", "edited"])
@pytest.mark.parametrize("damage", ["lost", "cut short"])
def test_the_review_outlives_its_copy_of_the_original(folder, state, damage):
    with reopen(folder) as review:
        answer(review, ask(review, 0, RIGHT[0]), "accept")
        apply_review(review, folder / "out", in_place=state == "corrected in place")
    extra = ["more"] * (state == "edited")
    if extra:
        write_conll(folder / "corpus.conll", *WRONG, *extra)
    (copy,) = (folder / "work/originals").glob("*/*")
    shutil.rmtree(folder / "work/originals") if damage == "lost" else copy.write_bytes(copy.read_bytes()[:20])
    assert json.loads(run("status", "--json", "--workspace", folder / "work").stdout)["changed_sentences"] == 1
    correct_in_place(folder)
    assert holds(folder, RIGHT[0], *WRONG[1:], *extra)
    with reopen(folder) as review:
        withdraw(review, reviewer="first")
        apply_review(review, in_place=True)
    assert holds(folder, *WRONG, *extra)


def test_added_sentences_can_be_withdrawn_after_an_edit_elsewhere_and_stay_deleted(folder):
    with reopen(folder) as review:
        append(review, "[Bo]GPE ran")
        append(review, "[Cy]GPE sat", by="second")
        apply_review(review, in_place=True)
    write_conll(folder / "corpus.conll", "new", *WRONG, "[Bo]GPE ran", "[Cy]GPE sat")
    with reopen(folder) as review:
        withdraw(review, reviewer="first")
    correct_in_place(folder)
    assert holds(folder, "new", *WRONG, "[Cy]GPE sat")
    with reopen(folder) as review:
        answer(review, ask(review, 1, RIGHT[0]), "accept")
    correct_in_place(folder)
    write_conll(folder / "corpus.conll", "new", RIGHT[0], *WRONG[1:])
    correct_in_place(folder)
    assert holds(folder, "new", RIGHT[0], *WRONG[1:])


def test_reading_commands_write_nothing_even_after_the_corpus_has_changed(folder):
    correct_in_place(folder, 0, 1)
    write_conll(folder / "corpus.conll", "new", *RIGHT[:2], WRONG[2])
    for lock in (folder / "work").glob("*.lock"):
        lock.unlink()

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in (folder / "work", *(folder / "work").rglob("*"))}

    before = snapshot()
    for command in ("log", "log --verdicts", "stats", "status --json"):
        printed = run(*command.split(), "--workspace", folder / "work").stdout
    assert json.loads(printed)["changed_sentences"] == 2
    assert snapshot() == before


def test_copies_are_as_closed_as_the_corpus_and_in_place_keeps_its_owner(folder):
    corpus = folder / "corpus.conll"
    with reopen(folder) as review:
        (copy,) = apply_review(review, folder / "out").paths
        corpus.chmod(0o440)
        apply_review(review, folder / "out")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o440
    if os.geteuid() == 0:
        os.chown(corpus, 1234, 2345)
    before = corpus.stat()
    correct_in_place(folder, 0)
    after = corpus.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert holds(folder, RIGHT[0], *WRONG[1:])


@pytest.mark.parametrize("distinct", [2000, 3])
def test_indented_json_gets_its_very_bytes_back_around_the_users_edit(distinct):
    def text(deleted=(), retitled=None):
        records = [
            {
                "title": "edited" if n == retitled else f"record {n % distinct}",
                "spans": [] if n in deleted else [{"start": 0, "end": 2, "label": "PER", "kb_id": "Q1"}],
            }
            for n in range(2000)
        ]
        return json.dumps(records, indent=2).encode()

    deleted = range(0, 2000, 10)
    assert reverted(text(), text(deleted), text(deleted, retitled=1005)) == text(retitled=1005)


def test_a_deleted_line_comes_back_beside_whichever_neighbour_is_untouched():
    assert reverted(b"a\nb\nc\n", b"a\nc\n", b"A\nc\n") == b"A\nb\nc\n"
    assert reverted(b"a\nb\nc\n", b"a\nc\n", b"a\nC\n") == b"a\nb\nC\n"
    assert reverted(b"a\nb\n", b"a\n", b"A\n") == b"A\nb\n"


def test_corrections_undone_one_by_one_stay_undone_to_the_last(folder):
    correct_in_place(folder, 0, 1)
    for lines in ([RIGHT[0], *WRONG[1:]], WRONG):
        write_conll(folder / "corpus.conll", *lines)
        correct_in_place(folder)
        assert holds(folder, *lines)


def test_the_only_correction_stays_undone_in_a_file_that_was_edited_elsewhere_too(folder):
    correct_in_place(folder, 0)
    write_conll(folder / "corpus.conll", *WRONG, "more")
    correct_in_place(folder)
    assert holds(folder, *WRONG, "more")
