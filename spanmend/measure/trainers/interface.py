"""What a trainer is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.model import Sentence, Spans

Predictions = dict[str, list[Spans]]
"""By the name of each model that a run gives, its mentions for every test sentence."""


class Preset(NamedTuple):
    """One way to train a library. Every field is part of a run's cache key."""

    description: str
    libraries: tuple[str, ...]
    """The distributions that it needs, beside spanmend."""
    extra: str = ""
    """The extra of spanmend that installs them."""
    epochs: int | None = None
    """None leaves it to the library when to stop."""
    pretrained: str | None = None
    settings: Mapping[str, object] = {}

    def describe(self) -> str:
        return f"{self.description} (epochs: {self.epochs})" if self.epochs else self.description


class Job(NamedTuple):
    """One training run. No token is empty or holds white space, and the types are named T0, T1 and so on."""

    trainer: str
    preset: Preset
    seed: int
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sequence[str]]


class Trainer(NamedTuple):
    train_and_predict: Callable[[Job, Path], Predictions]
    """Takes a job, and an empty folder that is removed afterwards."""
    presets: Mapping[str, Preset]
