"""Tags or probabilities from the user's own model, as each label's probability at each token."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from spanmend.corpus.aligning import counterparts_in, may_be_cut_differently, projected
from spanmend.corpus.decoding import Encoded
from spanmend.corpus.formats.input import quoted
from spanmend.corpus.model import Corpus, Sentence
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.packing import unpacked
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.schemes import to_bio
from spanmend.errors import CorpusError, SpanmendError
from spanmend.rank.arrays import Array
from spanmend.rank.crf import to_surprise

_SHAPES = (
    'Give "probabilities" with an entry for each token: an object such as {"O": 0.1, "B-PER": 0.9}, '
    'or a list of numbers in the order of the line\'s "labels".'
)


class _Predicted(NamedTuple):
    """One sentence, with the probability of some tags at each token."""

    path: Path
    line: int
    tokens: Sequence[str] | None
    tags: list[dict[str, float]]


def read_predictions(paths: Sequence[Path], corpus: Corpus, types: Sequence[str], reading: ReadOptions) -> Array:
    """Each label's surprise at each token. The files together must hold the corpus's sentences, in its order."""
    columns = _Columns(types, set(corpus.type_counts))
    predicted = _read_all(paths, corpus, reading)
    rows, differs = [], False
    for number, (ours, theirs) in enumerate(zip(corpus.sentences, predicted, strict=False)):
        if difference := _difference(ours.tokens, theirs):
            problem = (
                f"the tokens differ from those at line {ours.line} of {corpus.locate(number)[0].path}: {difference}"
            )
            raise CorpusError(theirs.path, f"{problem}. Predict each sentence of the corpus, in order.", theirs.line)
        probabilities = np.zeros((len(ours.tokens), 2 * len(types) + 1), np.float32)
        for token, tags in enumerate(theirs.tags):
            for tag, probability in tags.items():
                probabilities[token, columns.of(tag, theirs)] += probability
        differs = differs or theirs.tags != [{tag: 1} for tag in to_bio(ours.spans, len(ours.tokens))]
        rows.append(to_surprise(probabilities))
    if (count := len(rows) + sum(1 for _ in predicted)) != len(corpus.sentences):
        counts = f"--predictions has {count:,} sentences and the corpus {len(corpus.sentences):,}"
        raise SpanmendError(f"{counts}. Give a prediction for each, with the files in the corpus's order.")
    if not differs:
        raise CorpusError(paths[0], "its tags are the corpus's own. Give a file whose only tag column is the model's.")
    return np.concatenate(rows)


def _difference(tokens: Sequence[str], predicted: _Predicted) -> str | None:
    for ours, theirs in zip(tokens, predicted.tokens or (), strict=False):
        if ours != theirs and normalize("NFC", ours) != normalize("NFC", str(theirs)):
            return f"{quoted(theirs)} in place of {quoted(ours)}"
    return None if len(predicted.tags) == len(tokens) else f"{len(predicted.tags)} in place of {len(tokens)}"


class _Columns:
    """Where a tag of any scheme counts among the labels."""

    def __init__(self, types: Sequence[str], known: set[str]) -> None:
        self._types, self._known, self._columns = types, known, {"O": 0}

    def of(self, tag: str, sentence: _Predicted) -> int:
        if tag not in self._columns:
            letter, _, kind = tag.partition("-")
            if letter not in list("BSUWIMEL") or kind not in self._known:
                examples = ", ".join(f"B-{name}" for name in self._types[:20])
                problem = f"{quoted(tag)} is not a tag of the corpus. Rename it to O or a tag such as {examples}."
                raise CorpusError(sentence.path, problem, sentence.line)
            index = self._types.index(kind) if kind in self._types else len(self._types) - 1
            self._columns[tag] = 1 + index + len(self._types) * (letter in "IMEL")
        return self._columns[tag]


def _read_all(paths: Sequence[Path], corpus: Corpus, reading: ReadOptions) -> Iterator[_Predicted]:
    texts = [_probabilities_in(path, reading) for path in paths]
    options = replace(reading, scheme=None, column=None, with_unannotated=True)
    tagged = {path: read_corpus([path], options) for path, text in zip(paths, texts, strict=True) if text is None}
    if len(tagged) == len(paths):
        theirs = Corpus([file for one in tagged.values() for file in one.files])
        sentences = counterparts_in(corpus, theirs)
        if may_be_cut_differently(*corpus.files, *theirs.files) or len(sentences) != len(theirs.sentences):
            spans = projected(corpus.sentences, sentences)
            if len(spans) == len(corpus.sentences):
                yield from (
                    _certain(paths[0], one._replace(spans=own))
                    for one, own in zip(corpus.sentences, spans, strict=True)
                )
                return
    for path, text in zip(paths, texts, strict=True):
        if text is None:
            yield from (_certain(file.path, sentence) for file in tagged[path].files for sentence in file.sentences)
        else:
            yield from _read_probabilities(path, text)


def _certain(path: Path, sentence: Sentence) -> _Predicted:
    tags: list[dict[str, float]] = [{tag: 1} for tag in to_bio(sentence.spans, len(sentence.tokens))]
    return _Predicted(path, sentence.line, sentence.tokens, tags)


def _probabilities_in(path: Path, reading: ReadOptions) -> str | None:
    """The file's text, if it holds probabilities and not a corpus."""
    data = unpacked(path, path.read_bytes()) if path.is_file() else b""
    text = Encoded.of(data, reading.encoding or "utf-8").decode()
    return text if re.match(r'\s*\[?\s*\{[^}]*"probabilities"\s*:', text) else None


def _read_probabilities(path: Path, text: str) -> Iterator[_Predicted]:
    for line, record in _records(path, text):
        try:
            rows = record["probabilities"]
            tags = [row if isinstance(row, dict) else dict(zip(record["labels"], row, strict=True)) for row in rows]
            odd = next((row for row in tags if min(row.values()) < 0 or not 0 < sum(row.values()) < 1.05), None)
            tokens = tuple(record.get("tokens") or ())
            if not all(isinstance(tag, str) for tag in record.get("labels", ())):
                raise TypeError
        except KeyError, TypeError, ValueError:
            raise CorpusError(path, f"this is not a sentence's probabilities. {_SHAPES}", line) from None
        if odd is not None:
            problem = f"{quoted(odd)} are not probabilities. Apply a softmax, so that each token's add up to 1."
            raise CorpusError(path, problem, line)
        yield _Predicted(path, line, tokens, tags)


def _records(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """Each object with its line, whether they stand one a line, over several, or in one array."""
    decoder, between, line, position = json.JSONDecoder(), re.compile(r"[\s\[\],]*"), 1, 0
    while (gap := between.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            record, position = decoder.raw_decode(text, start)
        except ValueError, RecursionError:
            raise CorpusError(path, "this is not valid JSON. Write one object for each sentence.", line) from None
        yield line, record
        line += text.count("\n", start, position)
