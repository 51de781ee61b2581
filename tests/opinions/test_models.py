"""`--encoder` and `--model`, on small local models and on a real one."""

import json
import sys

import numpy as np
import pytest

from spanmend.detect.options import DetectOptions
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.rank.options import RankOptions
from tests.rank.support import NAMES, clean_lines, order, queue_of, suggestion
from tests.support import run, sentence, write_conll

LINES = ["it rained for 900 hours in [Gotham]LOC .", *clean_lines(120)]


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
    lines = ["it rained for 9 hours in [Oslo]PER .", *LINES[1:]]
    queue = queue_of(tmp_path, lines, DetectOptions(), tiny_model, cache=tmp_path / "cache")
    assert order(queue, 1) == [0] and suggestion(queue, 0) == lines[0].replace("PER", "LOC")
    assert np.concatenate([one.doubts < 0.5 for one in queue.panel.opinions[0].versions.values()]).mean() > 0.95
    (stored,) = (tmp_path / "cache").glob("encoder-*")
    assert np.load(stored)["features"].any(axis=1).all()
    monkeypatch.delattr("spanmend.opinions.sources.encoder._encode")
    relabelled = [lines[0].replace("PER", "LOC"), *lines[1:]]
    assert not queue_of(tmp_path, relabelled, DetectOptions(), tiny_model, cache=tmp_path / "cache").flagged[0]


@pytest.mark.extras
def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(SpanmendError, match="could not be loaded"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(encoder=str(tmp_path)))


@pytest.mark.extras
def test_an_encoder_needs_no_fast_tokenizer(tmp_path):
    from transformers import ByT5Tokenizer, T5Config, T5Model

    T5Model(T5Config(vocab_size=384, d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2)).save_pretrained(
        tmp_path / "bytes"
    )
    ByT5Tokenizer().save_pretrained(tmp_path / "bytes")
    queue = queue_of(tmp_path, LINES[:30], DetectOptions(), RankOptions(encoder=str(tmp_path / "bytes")))
    assert len(queue.panel.opinions[0].versions) == 30


@pytest.mark.extras
def test_an_encoder_is_refused_as_a_model(tmp_path, tiny_model):
    with pytest.raises(SpanmendError, match="Give it as --encoder"):
        queue_of(tmp_path, LINES, DetectOptions(), RankOptions(model=(tiny_model.encoder,)))


@pytest.mark.extras
def test_a_spacy_pipeline_reads_each_sentence_once(tmp_path, monkeypatch):
    import spacy

    theirs = {"PER": "PERSON", "LOC": "GPE", "ORG": "ORG"}
    patterns = [{"label": theirs[kind], "pattern": name} for kind, names in NAMES.items() for name in names]
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([*patterns, {"label": "ORG", "pattern": "Gotham"}])
    pipeline.to_disk(tmp_path / "pipeline")
    ranking = RankOptions(model=(str(tmp_path / "pipeline"),))
    for _ in range(2):
        queue = queue_of(tmp_path, LINES, DetectOptions(), ranking, cache=tmp_path / "cache")
        assert queue.panel.opinions[0].mapping == {"GPE": ["LOC"], "ORG": ["ORG"], "PERSON": ["PER"]}
        assert order(queue, 1) == [0] and suggestion(queue, 0) == LINES[0].replace("LOC", "ORG")
        monkeypatch.delattr("spacy.load", raising=False)


@pytest.mark.extras
def test_a_real_token_classifier_knows_what_the_corpus_does_not(tmp_path):
    wrong = "a lawyer for [Angela Merkel]ORG met [Jane Eyre]PERSON 900 times ."
    corpus = write_conll(
        tmp_path / "train.conll", wrong, *(line.replace("]PER", "]PERSON") for line in clean_lines(80))
    )
    done = run("scan", corpus, "--model", "dslim/bert-base-NER", "--detector", "disagrees", "--json", cwd=tmp_path)
    assert "Opinion of dslim/bert-base-NER: 81 sentences" in done.stderr and "PER=PERSON" in done.stderr
    (found,) = (line for line in map(json.loads, done.stdout.splitlines()) if line["sentence"] == 0)
    assert found["options"][0]["reason"] == "dslim/bert-base-NER: [Angela Merkel]PERSON"
