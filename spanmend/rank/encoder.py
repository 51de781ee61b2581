"""A second opinion from a pretrained encoder: its frozen features under an out-of-fold linear head."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spanmend.corpus.text import printable
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.progress import Progress
from spanmend.rank.arrays import Array
from spanmend.rank.cache import cached
from spanmend.rank.crf import to_surprise
from spanmend.rank.table import TokenTable
from spanmend.rank.tagger import assign_folds

_FOLDS = 5
_DEPTH = 0.75  # the top layers serve the pretraining task, and say less about names
_LONGEST_WINDOW = 256
_SENTENCES_AT_ONCE = 16
_TOKENS_AT_ONCE = 512


def encoder_opinion(name: str, table: TokenTable, reviewed: int, cache: Path | None, progress: Progress) -> Array:
    """Each label's surprise at each token under review. The features depend on the text alone, and are cached by it."""
    try:
        import torch  # noqa: F401
        import transformers  # noqa: F401
    except ImportError:
        raise MissingExtra("encoder") from None
    text: list[str | bytes] = [
        *identity(name),
        "\0".join(table.vocabulary),
        table.words.tobytes(),
        table.starts.tobytes(),
    ]
    features = cached(cache, "encoder", text, lambda: {"features": _encode(name, table, progress)})["features"]
    folds = assign_folds(table, reviewed, _FOLDS)[table.sentence_of]
    return _out_of_fold(features, table.labels, folds, 2 * len(table.types) + 1, progress)[: table.starts[reviewed]]


def identity(name: str) -> Iterator[str]:
    """What tells one model from another: its name, and in a local folder each file's size and time."""
    yield name
    for path in sorted(Path(name).glob("*")) if Path(name).is_dir() else ():
        yield f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"


def _load(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        remedy = "Give the name of a Hugging Face model, such as FacebookAI/xlm-roberta-base, or a model's folder."
        raise SpanmendError(f"--encoder: {name!r} could not be loaded ({cause}). {remedy}") from error
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer, (model.get_encoder() if model.config.is_encoder_decoder else model).eval()


def _encode(name: str, table: TokenTable, progress: Progress) -> Array:
    """For each token, the state of its first piece. A long sentence is read in several windows."""
    import torch

    progress("Reading with the encoder", 0)
    tokenizer, model = _load(name)
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    window = min(_LONGEST_WINDOW, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2)
    features = np.zeros((table.size, model.config.hidden_size), np.float16)
    order, done = np.argsort(np.diff(table.starts), kind="stable").tolist(), 0
    for first in range(0, len(order), _SENTENCES_AT_ONCE):
        numbers: Sequence[int] = order[first : first + _SENTENCES_AT_ONCE]
        words = [[printable(token) for token in table.sentences[number].tokens] for number in numbers]
        batch = tokenizer(
            words,
            is_split_into_words=True,
            max_length=window,
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            inputs = {key: batch[key].to(model.device) for key in ("input_ids", "attention_mask")}
            layers = model(**inputs, output_hidden_states=True).hidden_states
            layer = layers[round(_DEPTH * (len(layers) - 1))].float()
            states = torch.nn.functional.layer_norm(layer, layer.shape[-1:]).cpu().numpy()
        for row, owner in reversed(list(enumerate(batch["overflow_to_sample_mapping"].tolist()))):
            pieces = {word: piece for piece, word in reversed(list(enumerate(batch.word_ids(row)))) if word is not None}
            features[table.starts[numbers[owner]] + np.array(list(pieces), int)] = states[row, list(pieces.values())]
        done += sum(map(len, words))
        progress("Reading with the encoder", done / table.size)
    return features


def _out_of_fold(features: Array, labels: Array, folds: Array, label_count: int, progress: Progress) -> Array:
    """Softmax heads for all the folds at once, each deaf to its own tokens."""
    import torch

    sample = features[:: 1 + len(features) // 50_000].astype(np.float32)
    centre, scale = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    weights = torch.zeros(features.shape[1], _FOLDS * label_count, requires_grad=True)
    frequencies = np.bincount(labels, minlength=label_count) + 1
    biases = torch.tensor(np.tile(np.log(frequencies), _FOLDS), dtype=torch.float32, requires_grad=True)

    def log_probabilities(rows: Array) -> Any:
        scores = torch.from_numpy((features[rows] - centre) / scale) @ weights + biases
        return scores.view(len(rows), _FOLDS, label_count).log_softmax(dim=2)

    steps = max(600, 3 * len(features) // _TOKENS_AT_ONCE)
    optimizer, random = torch.optim.AdamW([weights, biases], lr=0.004, weight_decay=0.1), np.random.default_rng(0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for step in range(steps):
        progress("Fitting the encoder's head", step / steps)
        rows = random.integers(len(features), size=_TOKENS_AT_ONCE)
        given = log_probabilities(rows)[np.arange(len(rows)), :, labels[rows].astype(np.int64)]
        optimizer.zero_grad()
        (-given * torch.from_numpy(folds[rows, None] != np.arange(_FOLDS))).mean().backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        parts = np.array_split(np.arange(len(features)), 1 + len(features) // 20_000)
        own = (log_probabilities(rows)[np.arange(len(rows)), folds[rows]].exp().numpy() for rows in parts)
        return np.concatenate([to_surprise(probabilities) for probabilities in own])
