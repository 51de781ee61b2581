"""A pretrained encoder that knows no types: its frozen features, under a linear head that is trained out of fold."""

from collections.abc import Generator, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from spanmend.cache import CacheEntry
from spanmend.corpus.table.arrays import Integers, Matrix
from spanmend.corpus.table.tokens import RARE_TYPES, TokenTable
from spanmend.opinions.source import Briefing, Source, Statement
from spanmend.opinions.sources import hugging_face

_FOLDS = 5
_DEPTH = 0.75  # the top layers serve the pretraining task, and say less about names
_SENTENCES_AT_ONCE = 64
_TOKENS_AT_ONCE, _TOKENS_TO_TAG_AT_ONCE, _TOKENS_FOR_SCALE = 512, 20_000, 50_000
_EPOCHS, _FEWEST_STEPS = 3, 600
_LEARNING_RATE, _WEIGHT_DECAY, _LEAST_DEVIATION = 0.004, 0.1, 1e-3


class Encoder(Source):
    """Its head needs every sentence, so it says nothing until it has read them all."""

    in_corpus_types = is_slow = True

    def __init__(self, name: str, table: TokenTable, reviewed: int, cache: Path | None) -> None:
        hugging_face.require_libraries()
        self.name, self._table, self._reviewed, self._cache = name, table, reviewed, cache
        self._steps = self._work()

    def at_hand(self) -> list[Statement]:
        return []

    def consult(self, briefing: Briefing) -> list[Statement] | None:
        return next(self._steps, None)

    def _work(self) -> Iterator[list[Statement]]:
        """In short steps, between which it can be stopped. The features are cached by the text alone."""
        table = self._table
        text = "\0".join(table.vocabulary), table.words.tobytes(), table.starts.tobytes()
        entry = CacheEntry(self._cache, "encoder", (*hugging_face.identity(self.name), *text))
        if (stored := entry.load()) is None:
            stored = {"features": (yield from _encode(self.name, table))}
            entry.save(stored)
        folds = table.folds(self._reviewed, _FOLDS)[table.sentence_of]
        probabilities = yield from _out_of_fold(stored["features"], table.labels, folds, table.label_count)
        names = [name if name != RARE_TYPES else "(a rare type)" for name in table.types]
        tags = ["O", *(f"{letter}-{name}" for letter in "BI" for name in names)]
        by_sentence = zip(table.sentences[: self._reviewed], np.split(probabilities, table.starts[1:]), strict=False)
        yield [
            Statement.of_tags(sentence.tokens, tags, rows)._replace(sentence=number)
            for number, (sentence, rows) in enumerate(by_sentence)
        ]


def _encode(name: str, table: TokenTable) -> Generator[list[Statement], None, Matrix]:
    """For each token, the state of its first piece."""
    import torch

    transformer = hugging_face.Transformer(
        name, "AutoModel", "--encoder", "a model such as FacebookAI/xlm-roberta-base"
    )

    def states(inputs: dict[str, Any]) -> Any:
        layers = transformer.model(**inputs, output_hidden_states=True).hidden_states
        layer = layers[round(_DEPTH * (len(layers) - 1))].float()
        return torch.nn.functional.layer_norm(layer, layer.shape[-1:])

    features = np.zeros((table.size, transformer.model.config.hidden_size), np.float16)
    by_length = np.argsort(np.diff(table.starts), kind="stable").tolist()
    for numbers in batched(by_length, _SENTENCES_AT_ONCE, strict=False):
        read = transformer.read([table.sentences[number].tokens for number in numbers], states)
        for number, rows in zip(numbers, read, strict=True):
            features[table.starts[number] : table.starts[number + 1]] = rows
        yield []
    return features


def _out_of_fold(
    features: Matrix, labels: Integers, folds: Integers, label_count: int
) -> Generator[list[Statement], None, Matrix]:
    """Softmax heads for all the folds at once, each deaf to its own tokens."""
    import torch

    sample = features[:: 1 + len(features) // _TOKENS_FOR_SCALE].astype(np.float32)
    centre, scale = sample.mean(axis=0), sample.std(axis=0) + _LEAST_DEVIATION
    weights = torch.zeros(features.shape[1], _FOLDS * label_count, requires_grad=True)
    frequencies = np.bincount(labels, minlength=label_count) + 1
    biases = torch.tensor(np.tile(np.log(frequencies), _FOLDS), dtype=torch.float32, requires_grad=True)

    def log_probabilities(rows: Integers) -> Any:
        scores = torch.from_numpy((features[rows] - centre) / scale) @ weights + biases
        return scores.view(len(rows), _FOLDS, label_count).log_softmax(dim=2)

    steps = max(_FEWEST_STEPS, _EPOCHS * len(features) // _TOKENS_AT_ONCE)
    optimizer = torch.optim.AdamW([weights, biases], lr=_LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule, random = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps), np.random.default_rng(0)
    for _ in range(steps):
        rows = random.integers(len(features), size=_TOKENS_AT_ONCE)
        given = log_probabilities(rows)[np.arange(len(rows)), :, labels[rows].astype(np.int64)]
        optimizer.zero_grad()
        (-given * torch.from_numpy(folds[rows, None] != np.arange(_FOLDS))).mean().backward()
        optimizer.step()
        schedule.step()
        yield []
    with torch.no_grad():
        parts = np.array_split(np.arange(len(features)), 1 + len(features) // _TOKENS_TO_TAG_AT_ONCE)
        return np.concatenate(
            [log_probabilities(rows)[np.arange(len(rows)), folds[rows]].exp().numpy() for rows in parts]
        )
