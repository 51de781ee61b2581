import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqscore.scoring import score_label_sequences

from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus, read_file
from spanmend.measure.scoring import score
from tests.measure.support import corpus
from tests.support import SHARED, needs_shared, run, write_conll

REPAIRS = {"conlleval": "conlleval", "strict": "discard"}


def columns(rows):
    return "".join("".join(f"word\t{tag}\n" for tag in row) + "\n" for row in rows).encode()


def assert_agrees_with_seqscore(result, gold, predicted):
    theirs, _ = score_label_sequences(predicted, gold, "BIO", repair=REPAIRS[result.mode])
    assert result.overall == (theirs.total_ref, theirs.total_pos, theirs.true_pos)
    figures = result.to_dict()
    assert [figures[name] / 100 for name in ("precision", "recall", "f1")] == pytest.approx(
        [theirs.precision, theirs.recall, theirs.f1]
    )
    assert {kind: matches.f1 / 100 for kind, matches in result.types.items()} == pytest.approx(
        {kind: scores.f1 for kind, scores in theirs.type_scores.items()}
    )


TAGS = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])


@pytest.mark.parametrize("mode", REPAIRS)
@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=10), min_size=1, max_size=6))
def test_any_tags_score_as_in_seqscore(mode, rows):
    tags = [[[pair[side] for pair in row] for row in rows] for side in (0, 1)]
    reading = ReadOptions(scheme="BIO")
    gold, predicted = (Corpus([read_file("tags.conll", reading, data=columns(side))]) for side in tags)
    assert_agrees_with_seqscore(score(gold, predicted, mode=mode), *tags)


@needs_shared
@pytest.mark.parametrize("name", ["conllpp-test", "id-news", "de-hipe-sonar", "noisebench-llm"])
def test_real_files_score_as_in_seqscore(name):
    paths = [SHARED / "corpora/pairs" / name / f"{version}.conll" for version in ("corrected", "original")]
    blocks = ([block for block in path.read_text("utf-8").split("\n\n") if block.strip()] for path in paths)
    tags = [[[line.rpartition("\t")[2] for line in block.split("\n") if line] for block in file] for file in blocks]
    assert_agrees_with_seqscore(score(*(read_corpus([path]) for path in paths)), *tags)


@pytest.mark.parametrize(("mode", "f1"), [("conlleval", 100), ("strict", 0)])
def test_the_mode_decides_a_mention_that_opens_with_i_and_is_stated(tmp_path, mode, f1):
    """chakki-works/seqeval#23, #57 and #71: the same tags score differently by mode."""
    (tmp_path / "gold.conll").write_bytes(columns([["B-PER", "I-PER"]]))
    (tmp_path / "predicted.conll").write_bytes(columns([["I-PER", "I-PER"]]))
    command = ("score", "gold.conll", "predicted.conll", "--mode", mode)
    result = json.loads(run(*command, "--json", cwd=tmp_path).stdout)
    assert (result["f1"], result["mode"], result["malformed"]) == (f1, mode, 1)
    assert f"Mode: {mode}." in run(*command, cwd=tmp_path).stdout


def test_strict_mode_drops_an_unclosed_bioes_mention_and_keeps_its_neighbours():
    gold = [["S-PER", "B-LOC", "E-LOC", "S-PER", "B-LOC", "E-LOC", "O"]]
    predicted = [["S-PER", "B-LOC", "I-LOC", "S-PER", "B-LOC", "I-LOC", "O"]]
    reading = ReadOptions(scheme="BIOES")
    versions = [Corpus([read_file("tags.conll", reading, data=columns(tags))]) for tags in (gold, predicted)]
    assert score(*versions, mode="strict").overall == (4, 2, 2)
    assert score(*versions).overall == (4, 4, 4)


def test_error_rates_on_the_hardeval_subsets(tmp_path):
    write_conll(tmp_path / "train.conll", "[Paris]LOC is big", "[Rome]LOC may fall", "[Jordan]LOC is big")
    write_conll(tmp_path / "gold.conll", "[Paris Hilton]PER met [may]PER", "Rome is [Jordan]PER")
    write_conll(tmp_path / "guess.conll", "[Paris]PER Hilton met [may]PER", "[Rome]LOC is [Jordan]PER")
    output = run("score", "gold.conll", "guess.conll", "--train", "train.conll", "--json", cwd=tmp_path).stdout
    assert {name: (rates["tokens"], rates["error_rate"]) for name, rates in json.loads(output)["hardeval"].items()} == {
        "unseen-I": (1, 100),
        "unseen-O": (1, 0),
        "diff-I": (1, 0),
        "diff-O": (1, 100),
        "diff-etype": (2, 50),  # Paris has the right type, but its mention ends too soon
        "all": (7, pytest.approx(300 / 7)),
    }


def test_gold_and_predictions_in_one_file(tmp_path):
    (tmp_path / "both.txt").write_text("Ada B-PER B-PER\nmet O O\nPeru B-LOC O\n")
    flags = ("--column", 2, "--predicted-column", 3, "--format", "csv")
    assert "all,all,100.0,50.0," in run("score", "both.txt", "both.txt", *flags, cwd=tmp_path).stdout


def test_predicting_nothing_scores_zero(tmp_path):
    result = score(corpus(tmp_path / "a.conll", "[Ada]PER left"), corpus(tmp_path / "b.conll", "Ada left")).to_dict()
    assert (result["precision"], result["recall"], result["f1"]) == (0, 0, 0)
