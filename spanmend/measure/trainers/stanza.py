"""Stanza's BiLSTM-CRF over words and characters, through its own training script."""

import json
from collections.abc import Iterable
from math import ceil
from pathlib import Path

from spanmend.corpus.model import Sentence
from spanmend.corpus.schemes import from_bio, to_bio
from spanmend.measure.trainers.interface import Job, Predictions, Preset, Trainer

_AS_BIO = {"S": "B", "E": "I"}


def train_and_predict(job: Job, folder: Path) -> Predictions:
    from stanza.models import ner_tagger
    from stanza.models.common.doc import Document
    from stanza.models.ner.data import DataLoader

    preset = job.preset
    settings = {
        **preset.settings,
        "seed": job.seed,
        "shorthand": "xx_corpus",
        "save_dir": folder,
        "save_name": "ner.pt",
    }
    if preset.epochs:
        steps = ceil(len(job.train) / int(str(settings["batch_size"])))
        settings |= {"max_steps": steps * preset.epochs, "max_steps_no_improve": steps * preset.epochs}
        settings |= {"eval_interval": steps}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    flags += _pretrained_flags(preset.pretrained) if preset.pretrained else ["--no_pretrain", "--cpu"]
    for flag, sentences in (("train_file", job.train), ("eval_file", job.dev)):
        path = folder / f"{flag}.json"
        path.write_text(json.dumps(_rows(sentences)), "ascii")  # Stanza opens it in the locale's encoding
        flags.append(f"--{flag}={path}")
    ner_tagger.main(flags)
    # The script's own predict mode scores as it goes, and fails on text without labels.
    arguments, model, vocabulary = ner_tagger.load_model(ner_tagger.parse_args(flags), str(folder / "ner.pt"))
    test = Document(_rows(Sentence(tuple(tokens)) for tokens in job.test))
    batches = DataLoader(test, arguments["batch_size"], arguments, vocab=vocabulary, evaluation=True)
    tags = (row for batch in batches for row in model.predict(batch))
    return {"stanza": [from_bio([_AS_BIO.get(tag[0], tag[0]) + tag[1:] for tag in row]) for row in tags]}


def _pretrained_flags(dataset: str) -> list[str]:
    """The word vectors and character language models that Stanza's script picks for it, downloaded on first use."""
    from stanza.utils.training.run_ner import build_pretrain_args

    language, name = dataset.split("_")
    return list(build_pretrain_args(language, name, extra_args=[]))


def _rows(sentences: Iterable[Sentence]) -> list[list[dict[str, str]]]:
    return [
        [{"text": token, "ner": tag} for token, tag in zip(tokens, to_bio(spans, len(tokens)), strict=True)]
        for tokens, spans, *_ in sentences
    ]


TRAINER = Trainer(
    train_and_predict,
    {
        "quick": Preset(
            "a small Stanza BiLSTM-CRF over words and characters, from scratch",
            ("stanza",),
            "stanza",
            epochs=10,
            settings={
                **{"batch_size": 32, "optim": "adam", "lr": 0.005, "word_dropout": 0.1, "dropout": 0.3},
                **{"hidden_dim": 64, "word_emb_dim": 50, "char_hidden_dim": 32, "char_emb_dim": 24},
            },
        ),
        "paper": Preset(
            "Stanza with its English vectors and character language models, by default for 20,000 steps",
            ("stanza",),
            "stanza",
            pretrained="en_ontonotes",
            # The paper trained for 20,000 steps. Left alone, Stanza stops after 2,500 without a gain.
            settings={"batch_size": 32, "max_steps": 20_000, "max_steps_no_improve": 20_000},
        ),
    },
)
