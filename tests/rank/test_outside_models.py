import json
import sys

import pytest

from spanmend.corpus.schemes import to_bio
from spanmend.detect.options import DetectOptions
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.rank.options import RankOptions
from tests.rank.support import clean_lines, order, queue_of, suggestion
from tests.support import sentence, write_conll

# Nothing in the corpus speaks against the first line; only the user's model knows better.
LINES = ["it rained for 900 hours in [Gotham]LOC .", *clean_lines(120)]
PREDICTED = [LINES[0].replace("LOC", "ORG"), *LINES[1:]]
LABELS = ["O", *(f"{letter}-{kind}" for letter in "BI" for kind in ("PER", "LOC", "ORG"))]


def records(shape):
    for tokens, spans, *_ in map(sentence, PREDICTED):
        tags = to_bio(spans, len(tokens))
        rows = [[0.994 if label == tag else 0.001 for label in LABELS] for tag in tags]
        if shape == "lists":
            yield {"tokens": tokens, "labels": LABELS, "probabilities": rows}
        else:
            yield {"probabilities": [dict(zip(LABELS, row, strict=True)) for row in rows]}


def predict(folder, text):
    (folder / "model.jsonl").write_bytes(text.encode())
    return queue_of(folder, LINES, DetectOptions(), RankOptions(predictions=(folder / "model.jsonl",)))


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_tags_in_a_corpus_file_add_evidence(tmp_path):
    assert not queue_of(tmp_path, LINES).flagged[0]
    parts = write_conll(tmp_path / "a.conll", *PREDICTED[:50]), write_conll(tmp_path / "b.conll", *PREDICTED[50:])
    queue = queue_of(tmp_path, LINES, DetectOptions(), RankOptions(predictions=parts))
    assert order(queue, 1, flagged_only=True) == [0] and suggestion(queue, 0) == PREDICTED[0]
    assert "your model" in queue.candidate(0).findings[0].reason


@pytest.mark.parametrize(
    "text",
    [
        as_lines(records("lists")),
        as_lines(records("objects")),
        "\ufeff" + as_lines(records("lists")).replace("\n", "\r\n\r\n"),
        json.dumps(list(records("objects")), indent=1),
        as_lines(records("objects")).replace('"B-', '"S-'),
    ],
    ids=["lists", "objects", "windows", "array", "bioes"],
)
def test_probabilities_add_evidence(tmp_path, text):
    queue = predict(tmp_path, text)
    assert order(queue, 1) == [0] and suggestion(queue, 0) == PREDICTED[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (as_lines(list(records("lists"))[:-1]), "has 120 sentences and the corpus 121"),
        (as_lines(records("lists")) * 2, "has 242 sentences and the corpus 121"),
        (as_lines(list(records("lists"))[1:]), "line 1: the tokens differ .* in place of"),
        (as_lines(records("lists")).replace("B-ORG", "B-COMPANY"), "'B-COMPANY' is not a tag of the corpus"),
        (as_lines(records("lists")).replace("0.994", "7.5"), "Apply a softmax"),
        (as_lines(records("lists")).replace("0.994", "NaN"), "Apply a softmax"),
        (as_lines(records("lists")).replace("0.994", '"high"'), "not a sentence's probabilities"),
        (as_lines(records("lists")).replace('"labels"', '"names"'), "not a sentence's probabilities"),
        (as_lines(records("lists"))[:-20], "line 121: this is not valid JSON"),
    ],
    ids=["short", "long", "shifted", "type", "logits", "nan", "text", "no labels", "cut"],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, text, message):
    with pytest.raises(SpanmendError, match=message):
        predict(tmp_path, text)


def test_the_corpus_is_no_prediction_of_itself(tmp_path):
    with pytest.raises(SpanmendError, match="its tags are the corpus's own"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(predictions=(tmp_path / "train.conll",)))


def test_outside_models_need_the_tagger(tmp_path):
    with pytest.raises(SpanmendError, match="Add --detector tagger"):
        queue_of(tmp_path, LINES, DetectOptions(detector=("rules",)), RankOptions(encoder="any"))


def test_the_encoder_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtra, match="encoder"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(encoder="any"))


@pytest.fixture
def tiny_model(tmp_path):
    """A local folder with a small random BERT, whose short window makes long sentences overflow."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    words = sorted({token.lower() for line in LINES for token in sentence(line).tokens})
    vocabulary = {word: index for index, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 64, "max_position_embeddings": 12}
    BertModel(BertConfig(vocab_size=len(vocabulary), num_hidden_layers=2, **sizes)).save_pretrained(tmp_path / "model")
    (tmp_path / "model" / "vocab.txt").write_text("\n".join(vocabulary))
    BertTokenizerFast.from_pretrained(tmp_path / "model").save_pretrained(tmp_path / "model")
    return RankOptions(encoder=str(tmp_path / "model"))


@pytest.mark.extras
def test_an_encoder_reads_every_token_and_its_features_outlast_a_relabelling(tmp_path, tiny_model, monkeypatch):
    import numpy as np

    lines = ["it rained for 9 hours in [Oslo]PER .", *LINES[1:]]
    queue = queue_of(tmp_path, lines, DetectOptions(), tiny_model, cache=tmp_path / "cache")
    assert order(queue, 1) == [0] and suggestion(queue, 0) == lines[0].replace("PER", "LOC")
    assert (queue._scan.outside.argmin(axis=1) == queue._scan.table.labels).mean() > 0.95
    (stored,) = (tmp_path / "cache").glob("encoder-*")
    assert np.load(stored)["features"].any(axis=1).all()
    monkeypatch.delattr("spanmend.rank.encoder._encode")
    relabelled = [lines[0].replace("PER", "LOC"), *lines[1:]]
    assert not queue_of(tmp_path, relabelled, DetectOptions(), tiny_model, cache=tmp_path / "cache").flagged[0]


@pytest.mark.extras
def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(SpanmendError, match="could not be loaded"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(encoder=str(tmp_path)))
