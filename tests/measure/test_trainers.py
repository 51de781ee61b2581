import gc
import json
import zipfile
from functools import partial

import pytest

from spanmend.corpus.model import Sentence, Span
from spanmend.measure.studies import training
from spanmend.measure.trainers import TRAINERS
from spanmend.measure.trainers.interface import Job
from tests.measure.support import stories, write_versions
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
        assert spans == [ODD.spans, (), *(plain.spans for plain in PLAIN[:8])]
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


@pytest.mark.extras
def test_spacy_leaves_no_model_in_memory(request):
    from thinc.api import Model

    def count_layers():
        return sum(issubclass(type(thing), Model) for thing in gc.get_objects())

    gc.collect()
    before = count_layers()
    request.addfinalizer(gc.enable)
    gc.disable()  # the command line makes collections rare
    training.run(job("spacy", epochs=1))
    assert count_layers() == before


def write_stand_in_weights(folder):
    """Small random weights, where Stanza and Flair keep the ones that they download."""
    import numpy as np
    import torch
    from flair.data import Dictionary
    from flair.models import LanguageModel
    from stanza.models.common.char_model import CharacterLanguageModel
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.common.vocab import CharVocab

    words = ["went", "to", "in", "peru"]
    vectors = np.random.default_rng(0).random((8, 6), np.float32)
    for path in ("en/pretrain", "embeddings"):
        (folder / path).mkdir(parents=True)
    stanza_vectors = Pretrain(vocab=PretrainedWordVocab(words), emb=torch.tensor(vectors))
    stanza_vectors.save(str(folder / "en/pretrain/fasttextcrawl.pt"))
    with zipfile.ZipFile(folder / "embeddings/glove.6B.zip", "w") as archive:
        rows = zip(words, vectors, strict=False)
        archive.writestr("glove.6B.100d.txt", "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    for direction in ("forward", "backward"):
        model = LanguageModel(Dictionary(), direction == "forward", hidden_size=8, nlayers=1)
        model.save(folder / f"embeddings/news-{direction}-0.4.1.pt")
        sizes = {"char_emb_dim": 4, "char_hidden_dim": 8, "char_num_layers": 1}
        settings = {**sizes, "char_dropout": 0, "char_rec_dropout": 0}
        model = CharacterLanguageModel(settings, {"char": CharVocab(words)}, is_forward_lm=direction == "forward")
        model.save(str(folder / f"en/{direction}_charlm/1billion.pt"))


@pytest.mark.extras
def test_flairs_paper_preset_keeps_no_embeddings_in_memory(tmp_path, monkeypatch):
    from flair.trainers import ModelTrainer

    train, kept = ModelTrainer.train, []

    def train_and_look(trainer, *arguments, **settings):
        train(trainer, *arguments, **settings)
        sentences = [*trainer.corpus.train, *trainer.corpus.dev]
        kept.append(sum(len(token.embedding) for converted in sentences for token in converted))

    write_stand_in_weights(tmp_path)
    monkeypatch.setattr("flair.cache_root", tmp_path)
    monkeypatch.setattr(ModelTrainer, "train", train_and_look)
    training.run(job("flair", epochs=1)._replace(preset=training.choose_preset("flair", "paper", 1)))
    assert kept == [0]


@pytest.mark.extras
def test_stanzas_paper_preset_trains_on_the_character_language_models(tmp_path, monkeypatch):
    from stanza.models import ner_tagger
    from stanza.utils.training import run_ner

    train, models = ner_tagger.train, []
    write_stand_in_weights(tmp_path)
    monkeypatch.setattr(run_ner, "build_pretrain_args", partial(run_ner.build_pretrain_args, model_dir=tmp_path))
    monkeypatch.setattr(ner_tagger, "train", lambda arguments: models.append(train(arguments).model))
    predictions = training.run(job("stanza", epochs=1)._replace(preset=training.choose_preset("stanza", "paper", 1)))
    [model] = models
    assert (model.charmodel_forward.is_forward_lm, model.charmodel_backward.is_forward_lm) == (True, False)
    assert len(predictions["stanza"]) == 10


@pytest.mark.extras
def test_the_paper_presets_of_stanza_and_flair_run_on_stand_in_weights(tmp_path):
    write_stand_in_weights(tmp_path / "weights")
    caches = dict.fromkeys(("STANZA_RESOURCES_DIR", "FLAIR_CACHE_ROOT"), str(tmp_path / "weights"))
    flags = ("--trainer", "stanza,flair", "--preset", "paper", "--epochs", 1, "--seeds", 1, "--json")
    study = json.loads(run("impact", *write_versions(tmp_path, 50), *flags, cwd=tmp_path, env=caches).stdout)
    assert {result["model"] for result in study["results"]} == {"stanza", "flair"}
    assert "GloVe" in study["trainers"]["flair"]
