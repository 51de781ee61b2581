"""spaCy's transition-based recogniser. A run gives two models: the best on the dev set, and the last."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.measure.trainers.interface import Job, Predictions, Preset, Trainer

_WORDS_IN_A_BATCH = 300


def train_and_predict(job: Job, folder: Path) -> Predictions:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train

    preset = job.preset
    config = init_config(lang="en" if preset.pretrained else "xx", pipeline=["ner"], gpu=bool(preset.pretrained))
    if preset.pretrained:
        config["components"]["transformer"]["model"]["name"] = preset.pretrained
    else:
        config["training"]["batcher"]["size"] = _WORDS_IN_A_BATCH
    if preset.epochs:
        # The best model is chosen only at evaluations, so a short run needs them more often than spaCy's default.
        steps = sum(len(sentence.tokens) for sentence in job.train) // config["training"]["batcher"]["size"]
        config["training"].update(max_epochs=preset.epochs, max_steps=0, patience=0, eval_frequency=max(steps, 1))
    config["system"]["seed"] = job.seed
    for role, sentences in (("train", job.train), ("dev", job.dev)):
        config["paths"][role] = str(folder / f"{role}.spacy")
        _write(sentences, folder / f"{role}.spacy")
    config.to_disk(folder / "config.cfg", interpolate=False)
    train(folder / "config.cfg", folder, use_gpu=0 if preset.pretrained and spacy.prefer_gpu() else -1)
    gc.collect()  # layers refer to each other, so a used RoBERTa would stay in memory beside the next ones
    predictions: Predictions = {}
    for model in ("best", "last"):
        predictions[f"spacy-{model}"] = _predict(spacy.load(folder / f"model-{model}"), job.test)
        gc.collect()
    return predictions


def _write(sentences: Sequence[Sentence], path: Path) -> None:
    from spacy import tokens, vocab

    vocabulary, documents = vocab.Vocab(), tokens.DocBin()
    for sentence in sentences:
        # With no `spaces` given, spaCy's reader keeps our tokens instead of cutting its own.
        document = tokens.Doc(vocabulary, words=list(sentence.tokens))
        document.ents = [tokens.Span(document, start, end, label=kind) for start, end, kind in sentence.spans]
        documents.add(document)
    documents.to_disk(path)


def _predict(model: Any, sentences: Sequence[Sequence[str]]) -> list[Spans]:
    from spacy.tokens import Doc

    documents = model.pipe(Doc(model.vocab, words=list(tokens)) for tokens in sentences)
    return [tuple(Span(found.start, found.end, found.label_) for found in document.ents) for document in documents]


TRAINER = Trainer(
    train_and_predict,
    {
        "quick": Preset("spaCy's small convolutional model, from scratch", ("spacy",), "spacy", epochs=10),
        "paper": Preset(
            "spaCy on RoBERTa-base, with its default settings",
            ("spacy", "spacy-transformers"),
            "spacy-transformers",
            pretrained="FacebookAI/roberta-base",
        ),
    },
)
