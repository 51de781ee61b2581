"""The user's files change, move or are replaced while people review."""

import shutil
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanmend.corpus.model import Sentence
from spanmend.errors import SpanmendError
from spanmend.review.applying import apply_review
from spanmend.review.record.anchors import FileIndex
from spanmend.review.session import Review
from tests.review.support import answer, append, ask, retract, start, withdraw
from tests.support import run, write_conll

WRONG, RIGHT = "[the US]GPE won", "the [US]GPE won"
OTHER_WRONG, OTHER_RIGHT = "[the UK]GPE lost", "the [UK]GPE lost"


def apply(folder, **how):
    with Review.open(folder / "work") as review:
        return apply_review(review, folder / "out", **how), review.resolution


def holds(path, *lines):
    return path.read_bytes() == write_conll(path.parent / ".expected", *lines).read_bytes()


@pytest.fixture
def corpus(tmp_path):
    """Two equal wrong sentences, of which the second has been corrected, and another corrected one."""
    with start(tmp_path, "one", WRONG, "two", WRONG, "three", OTHER_WRONG) as review:
        answer(review, ask(review, 3, RIGHT), "accept")
        answer(review, ask(review, 5, OTHER_RIGHT), "accept")
    return tmp_path / "corpus.conll"


@pytest.mark.parametrize(
    ("edited", "expected", "stale"),
    [
        (["new", "one", WRONG, "two", WRONG, "three"], ["new", "one", WRONG, "two", RIGHT, "three"], 1),
        (["two", WRONG, "three", OTHER_WRONG], ["two", RIGHT, "three", OTHER_RIGHT], 0),
        ([OTHER_WRONG, "one", WRONG, "two", WRONG, "new"], [OTHER_RIGHT, "one", WRONG, "two", RIGHT, "new"], 0),
        (["one", WRONG, "two", "three", OTHER_WRONG], ["one", WRONG, "two", "three", OTHER_RIGHT], 1),
        (["one", WRONG, "two", "[the US]ORG won", "three"], ["one", WRONG, "two", "[the US]ORG won", "three"], 2),
        (["two", WRONG + " again", "three"], ["two", WRONG + " again", "three"], 2),
    ],
)
def test_verdicts_follow_their_sentences_or_are_stale(corpus, edited, expected, stale):
    write_conll(corpus, *edited)
    applied, resolution = apply(corpus.parent)
    assert holds(applied.paths[0], *expected)
    assert len(resolution.stale) == stale


def test_a_stale_verdict_applies_again_when_the_sentence_comes_back(corpus):
    original = corpus.read_bytes()
    write_conll(corpus, "[all]GPE gone")
    assert apply(corpus.parent)[1].changes == {}
    corpus.write_bytes(original)
    assert list(apply(corpus.parent)[1].changes) == [3, 5]


def test_in_place_twice_is_once_and_retracting_everything_restores_the_bytes(corpus):
    original = corpus.read_bytes()
    for _ in range(2):
        apply(corpus.parent, in_place=True)
        assert holds(corpus, "one", WRONG, "two", RIGHT, "three", OTHER_RIGHT)
    with Review.open(corpus.parent / "work") as review:
        assert review.original.files[0].data == original
        for verdict in review.standing.present:
            retract(review, verdict)
    apply(corpus.parent, in_place=True)
    assert corpus.read_bytes() == original


@pytest.mark.parametrize("in_place", [True, False])
def test_the_true_original_survives_edits_to_a_corrected_file(corpus, in_place):
    apply(corpus.parent, in_place=in_place)
    write_conll(corpus, "new", "one", WRONG, "two", RIGHT, "three", OTHER_RIGHT)
    with Review.open(corpus.parent / "work") as review:
        assert list(review.resolution.changes) == [4, 6]
        withdraw(review, reviewer="first")
    apply(corpus.parent, in_place=True)
    assert holds(corpus, "new", "one", WRONG, "two", WRONG, "three", OTHER_WRONG)


def test_a_correction_that_the_user_undid_by_hand_stays_undone(corpus):
    apply(corpus.parent, in_place=True)
    undone = write_conll(corpus, "one", WRONG, "two", RIGHT, "three", OTHER_WRONG).read_bytes()
    for _ in range(2):
        assert len(apply(corpus.parent, in_place=True)[1].stale) == 1
        assert corpus.read_bytes() == undone


def test_a_file_edited_after_it_was_opened_is_not_overwritten(corpus):
    with Review.open(corpus.parent / "work") as review:
        edited = write_conll(corpus, "[something]GPE else").read_bytes()
        with pytest.raises(SpanmendError, match="changed while"):
            apply_review(review, in_place=True)
    assert corpus.read_bytes() == edited


def test_a_copy_never_replaces_the_original_and_hand_edits_to_it_are_kept(corpus):
    with Review.open(corpus.parent / "work") as review, pytest.raises(SpanmendError, match="replace this original"):
        apply_review(review, corpus.parent)
    (copy,) = apply(corpus.parent)[0].paths
    assert not apply(corpus.parent)[0].rescued
    copy.write_text("my own work")
    assert apply(corpus.parent)[0].rescued[copy].read_text() == "my own work"


def test_a_review_outlives_a_deleted_renamed_or_moved_file(corpus, tmp_path_factory):
    renamed = corpus.rename(corpus.with_name("renamed.conll"))
    assert len(apply(corpus.parent)[1].changes) == 2
    with Review.open(corpus.parent / "work", [renamed]) as review:
        assert (len(review.original.files), len(review.resolution.changes)) == (1, 2)
    moved = shutil.copytree(corpus.parent, tmp_path_factory.mktemp("elsewhere") / "project")
    apply(moved, in_place=True)
    assert (moved / "renamed.conll").read_bytes() != renamed.read_bytes()


def test_another_corpus_needs_another_workspace_but_files_can_be_added(corpus):
    other = write_conll(corpus.with_name("test.conll"), WRONG)
    with pytest.raises(SpanmendError, match="another --workspace"):
        Review.open(corpus.parent / "work", [other])
    with Review.open(corpus.parent / "work", [other, corpus]) as review:
        assert [file.role for file in review.original.files] == ["train", "test"]
        assert len(review.resolution.changes) == 2


def test_a_workspace_ignores_itself_and_refuses_a_later_format(corpus):
    assert (corpus.parent / "work/.gitignore").read_text() == "*\n"
    with pytest.raises(SpanmendError, match="holds other files"):
        Review.open(corpus.parent, [corpus])
    sqlite3.connect(corpus.parent / "work/workspace.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(SpanmendError, match="Upgrade"):
        Review.open(corpus.parent / "work")


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=12), st.data())
def test_inserting_new_sentences_never_sends_a_verdict_to_the_wrong_place(words, data):
    old = [Sentence((word,), line=place) for place, word in enumerate(words)]
    new = list(old)
    for fresh in range(data.draw(st.integers(0, 3))):
        new.insert(data.draw(st.integers(0, len(new))), Sentence((f"new {fresh}",), line=-1))
    before, after = FileIndex("f", old), FileIndex("f", new)
    for place, word in enumerate(words):
        found = after.find(before.anchor(place))
        assert found is None or new[found].line == place
        assert found is not None or (len(new) > len(old) and words.count(word) > 1)


def test_switching_to_another_version_and_back_loses_nothing(corpus):
    apply(corpus.parent, in_place=True)
    ours = corpus.read_bytes()
    write_conll(corpus, "[another]GPE branch", OTHER_WRONG)
    assert len(apply(corpus.parent)[1].stale) == 1
    corpus.write_bytes(ours)
    assert list(apply(corpus.parent)[1].changes) == [3, 5]


def test_the_users_own_edit_stays_even_if_a_copy_had_the_same(corpus):
    apply(corpus.parent)
    own = write_conll(corpus, "one", WRONG, "two", WRONG, "three", OTHER_RIGHT).read_bytes()
    with Review.open(corpus.parent / "work") as review:
        withdraw(review, reviewer="first")
    apply(corpus.parent, in_place=True)
    assert corpus.read_bytes() == own


def test_a_vanished_file_is_not_brought_back_and_a_renamed_one_is_not_doubled(tmp_path):
    lines = [f"word{n} [the Isle{n}]GPE" for n in range(20)]
    first, second = (write_conll(tmp_path / "corpus" / name, *part) for name, part in (("a", lines), ("b", [WRONG])))
    with Review.open(tmp_path / "work", [tmp_path / "corpus"]) as review:
        answer(review, ask(review, 0, "word0 the [Isle0]GPE"), "accept")
    first.unlink()
    second.unlink()
    renamed = write_conll(tmp_path / "corpus/c", *lines, "more")
    with pytest.raises(SpanmendError, match="is gone"):
        apply(tmp_path, in_place=True)
    with Review.open(tmp_path / "work", [tmp_path / "corpus"]) as review:
        assert len(review.original.sentences) == 21
        assert apply_review(review, in_place=True).paths[0].resolve() == renamed
    assert [path.name for path in renamed.parent.iterdir()] == ["c"]
    assert holds(renamed, "word0 the [Isle0]GPE", *lines[1:], "more")


def test_an_appended_sentence_that_the_user_mends_is_not_appended_again(corpus):
    with Review.open(corpus.parent / "work") as review:
        append(review, "a tpyo")
        apply_review(review, in_place=True)
    mended = corpus.read_bytes().replace(b"tpyo", b"typo")
    corpus.write_bytes(mended)
    apply(corpus.parent, in_place=True)
    assert corpus.read_bytes() == mended


RECORD = '{"text": "The US-led talks", "spans": [{"start": 0, "end": 5, "label": "GPE", "kb_id": "Q30"}]}'
NEW_RECORD = '{"text": "Bo ran", "spans": [{"start": 0, "end": 2, "label": "GPE"}]}'


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("c.jsonl", f"{RECORD}\n", f"{NEW_RECORD}\n{RECORD}\n"),
        ("c.json", f"[{RECORD}, {NEW_RECORD}]", f"[{RECORD}, {NEW_RECORD.replace('ran', 'sat')}]"),
        *(
            ("c.ann", notes, notes + "T9\tGPE 17 19\tBo\n")
            for notes in ["T1\tGPE 0 6\tThe US\nT2\tGPE 4 6\tUS\n#1\tAnnotatorNotes T1\tsure\n"]
        ),
    ],
)
def test_a_deleted_mention_comes_back_whole_after_in_place_and_an_edit(tmp_path, name, before, after):
    (tmp_path / "c.txt").write_text("The US-led talks\nBo ran\n")
    (path := tmp_path / name).write_text(before)
    with Review.open(tmp_path / "work", [path]) as review:
        answer(review, ask(review, 0), "edit", "nothing")
        apply_review(review, in_place=True)
    corrected = path.read_text()
    assert "Q30" not in corrected and "sure" not in corrected
    path.write_text(corrected.replace("ran", "sat") if name == "c.json" else after.replace(before, corrected))
    with Review.open(tmp_path / "work") as review:
        assert len(review.resolution.changes) == 1
        withdraw(review, reviewer="first")
        apply_review(review, in_place=True)
    assert path.read_text() == after


def test_a_brat_relation_keeps_pointing_at_a_mention_that_we_added(tmp_path):
    (tmp_path / "a.txt").write_text("Ann met Bob .\nCy saw Dee .\n")
    annotations = tmp_path / "a.ann"
    annotations.write_text("T1\tPER 0 3\tAnn\n")

    def add(name):
        run("relabel", "a.ann", "--phrase", name, "--to", "PER", "--yes", cwd=tmp_path)
        run("apply", "--in-place", cwd=tmp_path)
        return sorted(annotations.read_text().splitlines())

    add("Dee")
    lines = add("Bob")
    assert lines == ["T1\tPER 0 3\tAnn", "T2\tPER 21 24\tDee", "T3\tPER 8 11\tBob"]
    linked = ["A1\tFamous T3", "R1\tKnows Arg1:T1 Arg2:T2"]
    annotations.write_text(annotations.read_text() + "\n".join(linked) + "\n")
    assert add("Cy") == [*linked, *lines, "T4\tPER 14 16\tCy"]
