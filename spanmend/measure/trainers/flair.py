"""Flair's BiLSTM-CRF over stacked embeddings."""

import zipfile
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from spanmend.corpus.model import Sentence, Span
from spanmend.measure.trainers.interface import Job, Predictions, Preset, Trainer

_GLOVE_ARCHIVE = "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip"


def _shape(token: str) -> str:
    kinds = (
        "X" if letter.isupper() else "x" if letter.isalpha() else "d" if letter.isdigit() else letter
        for letter in token
    )
    return "".join(kind for kind, _ in groupby(kinds))


# With nothing pretrained, each of these views of a token gets a learned embedding. Flair's own character
# embeddings run one sentence at a time, which is too slow for a quick preset.
_VIEWS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "prefix": lambda token: token[:3],
    "suffix": lambda token: token[-3:],
    "shape": _shape,
}


def train_and_predict(job: Job, folder: Path) -> Predictions:
    import flair
    from flair.data import Corpus
    from flair.models import SequenceTagger
    from flair.trainers import ModelTrainer

    flair.set_seed(job.seed)
    settings = dict(job.preset.settings)
    train, dev = ([_convert(sentence) for sentence in sentences] for sentences in (job.train, job.dev))
    corpus = Corpus(train, dev, sample_missing_splits=False)
    labels = corpus.make_label_dictionary("ner", add_unk=False)
    model = SequenceTagger(_embeddings(corpus, job.preset), labels, "ner", hidden_size=settings.pop("hidden_size"))
    if not job.preset.pretrained:
        from torch.optim import Adam

        settings["optimizer"] = Adam
    ModelTrainer(model, corpus).train(
        folder,
        max_epochs=job.preset.epochs,
        create_file_logs=False,
        create_loss_file=False,
        plugins=[_interrupt_plugin()],
        **settings,
    )
    if (best := folder / "best-model.pt").exists():
        # Only its weights: a loaded model stacks its embeddings in another order than it was trained with.
        model.load_state_dict(SequenceTagger.load(best).state_dict())
    test = [_convert(Sentence(tuple(tokens))) for tokens in job.test]
    model.predict(test)
    found = (sentence.get_spans("ner") for sentence in test)
    return {"flair": [tuple(sorted(Span(s[0].idx - 1, s[-1].idx, s.tag) for s in spans)) for spans in found]}


def _convert(sentence: Sentence) -> Any:
    """Built from our tokens: Flair's file reader takes `#` for a comment, and its tokeniser drops invisible ones."""
    from flair import data

    converted = data.Sentence(list(sentence.tokens))
    for token in converted:
        for name, view in _VIEWS.items():
            token.add_label(name, view(token.text))
    for start, end, kind in sentence.spans:
        converted[start:end].add_label("ner", kind)
    return converted


def _embeddings(corpus: Any, preset: Preset) -> Any:
    from flair.embeddings import FlairEmbeddings, OneHotEmbeddings, StackedEmbeddings

    if preset.pretrained:
        vectors, *language_models = preset.pretrained.split()
        return StackedEmbeddings([_glove(vectors), *map(FlairEmbeddings, language_models)])
    return StackedEmbeddings(
        [OneHotEmbeddings.from_corpus(corpus, view, min_freq=2, embedding_length=32) for view in _VIEWS]
    )


def _glove(name: str) -> Any:
    """From Stanford's own archive: Flair's copy of these vectors needs gensim, which has no build for our Python."""
    import torch
    from flair.embeddings import WordEmbeddings
    from flair.file_utils import cached_path

    with zipfile.ZipFile(cached_path(_GLOVE_ARCHIVE, "embeddings")) as archive:
        lines = archive.read(f"{name}.txt").splitlines()
    words, numbers = zip(*(line.decode().split(" ", 1) for line in lines), strict=True)
    vectors = np.loadtxt(numbers, np.float32)
    vocabulary = {word: row for row, word in enumerate(words)}
    embeddings = WordEmbeddings(None, vocab=vocabulary, embedding_length=vectors.shape[1], name=name)
    embeddings.embedding.weight[:-1] = torch.from_numpy(vectors)  # the last row is for unknown words
    return embeddings


def _interrupt_plugin() -> Any:
    """Flair ends quietly on Ctrl-C, and its half-trained model would then be cached as a finished run."""
    from flair.trainers.plugins import TrainerPlugin

    def training_interrupt(self: object) -> None:
        raise KeyboardInterrupt

    return type("Interrupt", (TrainerPlugin,), {"training_interrupt": TrainerPlugin.hook(training_interrupt)})()


TRAINER = Trainer(
    train_and_predict,
    {
        "quick": Preset(
            "a small Flair BiLSTM-CRF over words, affixes and shapes, from scratch",
            ("flair",),
            "flair",
            epochs=10,
            settings={
                "hidden_size": 64,
                "learning_rate": 0.01,
                "mini_batch_size": 16,
                "embeddings_storage_mode": "none",
            },
        ),
        "paper": Preset(
            "Flair with GloVe and its news embeddings",
            ("flair",),
            "flair",
            epochs=100,
            pretrained="glove.6B.100d news-forward news-backward",
            # As in Flair's own recipe for OntoNotes. By default it keeps the vector of every token in the corpus.
            settings={"hidden_size": 256, "embeddings_storage_mode": "none"},
        ),
    },
)
