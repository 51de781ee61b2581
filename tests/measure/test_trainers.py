import json
import os
import socket
import sys

import pytest

from spanmend.corpus.model import Sentence, Span
from spanmend.errors import SpanmendError
from spanmend.measure import training
from spanmend.measure.impact import ImpactOptions, measure_impact
from spanmend.measure.trainers import TRAINERS
from spanmend.measure.trainers.interface import Job
from tests.measure.support import read_both, stories, write_versions
from tests.support import run, sentence

EVERY_TRAINER = [pytest.param(name, marks=[] if name == "tagger" else [pytest.mark.extras]) for name in TRAINERS]
ODD_TYPE = "!B-<odd> type"
ODD = Sentence(
    ("#", "\u200b", "#Paris", " ", "", "New York", "\udcff", "-DOCSTART-", "don't", "Peru", "\t"),
    (Span(2, 3, ODD_TYPE), Span(5, 6, "GPE"), Span(9, 10, "GPE")),
)
PLAIN = [sentence(line) for line in stories(48, flawed=False) if line]


def job(name, epochs, seed=0):
    test = [ODD.tokens, (), *(plain.tokens for plain in PLAIN[:8])]
    preset = training.choose_preset(name, "quick", epochs)
    return Job(name, preset, seed, [*PLAIN, *[ODD] * 16], [*PLAIN[:8], ODD], test)


@pytest.mark.parametrize("name", EVERY_TRAINER)
def test_it_learns_on_our_tokens_however_odd_and_prints_nothing(name, capfd):
    """flairNLP/flair#940: `#` lines vanish as comments, and dropped tokens shift the labels."""
    predictions = training.run(job(name, epochs=25))
    assert list(predictions) == (["spacy-best", "spacy-last"] if name == "spacy" else [name])
    for spans in predictions.values():
        assert spans[:2] == [ODD.spans, ()]
        assert sum(found == plain.spans for found, plain in zip(spans[2:], PLAIN, strict=False)) >= 6
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", EVERY_TRAINER)
def test_a_seed_repeats_its_run(name):
    assert training.run(job(name, epochs=1, seed=3)) == training.run(job(name, epochs=1, seed=3))


@pytest.mark.parametrize("name", EVERY_TRAINER)
def test_the_dev_set_may_lack_mentions_or_hold_a_new_type(name):
    for dev in ("nothing here", "[Apollo]PRODUCT flew"):
        predictions = training.run(job(name, epochs=1)._replace(dev=[sentence(dev)]))
        assert {len(spans) for spans in predictions.values()} == {10}


@pytest.mark.extras
def test_ctrl_c_does_not_leave_flair_a_half_trained_result(monkeypatch):
    from flair.models import SequenceTagger

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(SequenceTagger, "forward_loss", interrupt)
    with pytest.raises(KeyboardInterrupt):
        training.run(job("flair", epochs=1))


def write_stand_in_weights(folder):
    """Small random weights, where Stanza and Flair keep the ones that they download."""
    import numpy as np
    import torch
    from flair.data import Dictionary
    from flair.models import LanguageModel
    from gensim.models import KeyedVectors
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.resources.default_packages import default_pretrains

    words = ["went", "to", "in", "peru"]
    vectors = np.random.default_rng(0).random((8, 6), np.float32)
    for path in ("en/pretrain", "embeddings"):
        (folder / path).mkdir(parents=True)
    stanza_vectors = Pretrain(vocab=PretrainedWordVocab(words), emb=torch.tensor(vectors))
    stanza_vectors.save(str(folder / f"en/pretrain/{default_pretrains['en']}.pt"))
    glove = KeyedVectors(6)
    glove.add_vectors(words, vectors[:4])
    glove.save(str(folder / "embeddings/glove.gensim"), separately=["vectors"])
    for direction in ("forward", "backward"):
        model = LanguageModel(Dictionary(), direction == "forward", hidden_size=8, nlayers=1)
        model.save(folder / f"embeddings/news-{direction}-0.4.1.pt")


@pytest.mark.extras
def test_the_paper_presets_of_stanza_and_flair_run_on_stand_in_weights(tmp_path):
    write_stand_in_weights(tmp_path / "weights")
    caches = dict.fromkeys(("STANZA_RESOURCES_DIR", "FLAIR_CACHE_ROOT"), str(tmp_path / "weights"))
    flags = ("--trainer", "stanza,flair", "--preset", "paper", "--epochs", 1, "--seeds", 1, "--json")
    study = json.loads(run("impact", *write_versions(tmp_path, 50), *flags, cwd=tmp_path, env=caches).stdout)
    assert {result["model"] for result in study["results"]} == {"stanza", "flair"}
    assert "GloVe" in study["trainers"]["flair"]


@pytest.mark.extras
def test_a_cluster_whose_workers_cannot_see_our_folder(tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    def isolate(own, forbidden):
        def refuse(event, arguments):
            if event in ("open", "os.mkdir") and str(arguments[0]).startswith(forbidden):
                raise PermissionError(arguments[0])

        os.chdir(own)
        sys.addaudithook(refuse)

    ours, theirs = tmp_path / "client", tmp_path / "workers"
    theirs.mkdir()
    versions = read_both(write_versions(ours))
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=2, local_directory=theirs, **loopback) as cluster:
        with Client(cluster) as client:
            client.run(isolate, str(theirs), str(ours))
        with monkeypatch.context() as patch:
            cannot_train_here = TRAINERS["tagger"]._replace(train_and_predict=None)
            patch.setitem(TRAINERS, "tagger", cannot_train_here)
            options = ImpactOptions(scheduler=cluster.scheduler_address)
            study = measure_impact(*versions, options, cache=ours / "cache")
    assert study == measure_impact(*versions, ImpactOptions(workers=1))
    assert len(list((ours / "cache").glob("run-*"))) == 6


@pytest.mark.extras
def test_an_absent_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        options = ImpactOptions(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(SpanmendError, match="No Dask scheduler answers"):
            measure_impact(*read_both(write_versions(tmp_path)), options)
