"""Loading a Hugging Face model, and running it on sentences that are already cut into tokens."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from spanmend.corpus.table.arrays import Matrix
from spanmend.corpus.text.display import printable
from spanmend.errors import MissingExtra, SpanmendError

SENTENCES_AT_ONCE = 16
_LONGEST_WINDOW = 256
_SPECIAL_PIECES = 2


def require_libraries() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise MissingExtra("encoder")


def identity(name: str) -> Iterator[str]:
    """What tells one model from another: its name, and in a local folder each file's size and time."""
    yield name
    for path in sorted(Path(name).rglob("*")) if Path(name).is_dir() else ():
        yield f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"


class Transformer:
    """Code that comes with a model is never run."""

    def __init__(self, name: str, auto_class: str, flag: str, example: str) -> None:
        import torch
        import transformers
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, trust_remote_code=False
            )
            loader = getattr(transformers, auto_class)
            model, loading = loader.from_pretrained(name, trust_remote_code=False, output_loading_info=True)
        except (OSError, ValueError, ImportError, TypeError) as error:
            cause = str(error).strip().splitlines()[0]
            raise SpanmendError(
                f"{flag}: {name!r} could not be loaded ({cause}). Give {example}, or a model's folder."
            ) from error
        self.untrained: list[str] = list(loading["missing_keys"])
        """The weights that the model's files lack."""
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).eval()
        self.model.to("cuda" if torch.cuda.is_available() else "cpu")
        positions = (
            getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW + _SPECIAL_PIECES) - _SPECIAL_PIECES
        )
        self._window = min(_LONGEST_WINDOW, self._tokenizer.model_max_length, positions) - _SPECIAL_PIECES
        self._pieces: dict[str, list[int]] = {}

    def read(self, sentences: Sequence[Sequence[str]], run: Callable[[dict[str, Any]], Any]) -> list[Matrix]:
        """For each sentence, a row for each token: what `run` makes of the model's inputs at its first piece.

        Words are cut into pieces one by one, which works with any tokenizer. A long sentence is read in windows.
        """
        import torch

        windows = [(owner, *window) for owner, tokens in enumerate(sentences) for window in self._windows(tokens)]
        rows: list[list[Matrix]] = [[] for _ in sentences]
        for first in range(0, len(windows), SENTENCES_AT_ONCE):
            batch = windows[first : first + SENTENCES_AT_ONCE]
            longest = max(len(pieces) for _, pieces, _ in batch)
            padding = self._tokenizer.pad_token_id or 0
            ids = [[*pieces, *[padding] * (longest - len(pieces))] for _, pieces, _ in batch]
            mask = [[int(place < len(pieces)) for place in range(longest)] for _, pieces, _ in batch]
            inputs = {"input_ids": ids, "attention_mask": mask}
            with torch.inference_mode():
                output = run({key: torch.tensor(value, device=self.model.device) for key, value in inputs.items()})
            for (owner, _, first_pieces), states in zip(batch, output.float().cpu().numpy(), strict=True):
                rows[owner].append(states[first_pieces])
        return [np.concatenate(parts) for parts in rows]

    def _windows(self, tokens: Sequence[str]) -> Iterator[tuple[list[int], list[int]]]:
        """The pieces of each window, the special ones too, and where each token's first stands among them."""
        opening, closing = self._special_pieces
        pieces: list[int] = []
        firsts: list[int] = []
        for token in tokens:
            own = self._cut(token)
            if len(pieces) + len(own) > self._window:
                yield [*opening, *pieces, *closing], firsts
                pieces, firsts = [], []
            firsts.append(len(opening) + len(pieces))
            pieces += own
        yield [*opening, *pieces, *closing], firsts

    def _cut(self, token: str) -> list[int]:
        if token not in self._pieces:
            found = self._tokenizer([printable(token)], is_split_into_words=True, add_special_tokens=False)["input_ids"]
            self._pieces[token] = found[: self._window] or [self._tokenizer.unk_token_id or 0]
        return self._pieces[token]

    @cached_property
    def _special_pieces(self) -> tuple[list[int], list[int]]:
        """What the model expects before a text, and after it."""
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        pieces, is_special = framed["input_ids"], framed["special_tokens_mask"]
        return pieces[: is_special.index(0)], pieces[len(pieces) - is_special[::-1].index(0) :]
