"""A file of tags or probabilities from the user's own model."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from spanmend.corpus.files.decoding import Encoded
from spanmend.corpus.files.packing import unpacked
from spanmend.corpus.formats.input import quoted
from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.errors import CorpusError, SpanmendError
from spanmend.opinions.source import Source, Statement

_SHAPES = (
    'Give "probabilities" with an entry for each token: an object such as {"O": 0.1, "B-PER": 0.9}, '
    'or a list of numbers in the order of the line\'s "labels".'
)
_GREATEST_SUM = 1.05


@dataclass
class Predictions(Source):
    name: str
    path: Path
    statements: list[Statement]

    def at_hand(self) -> list[Statement]:
        return self.statements


def read_predictions(paths: Sequence[Path], corpus: Corpus, reading: ReadOptions) -> list[Predictions]:
    """A source for each path. Probabilities without tokens must follow the corpus, and may go on from file to file."""
    column = reading.column if corpus.layer_kind == "tags" or reading.has_all_columns else None
    options = replace(reading, scheme=None, column=column, with_unannotated=True)
    names = [path.name for path in paths]
    sources, passed, without_tokens = [], 0, False
    for path in paths:
        if (text := _probabilities_in(path, reading)) is None:
            statements = [Statement(one.tokens, one.spans) for one in read_corpus([path], options).sentences]
        else:
            statements = list(_read_probabilities(path, text, corpus, passed))
            without_tokens = without_tokens or any(one.sentence is not None for one in statements)
        passed += len(statements)
        sources.append(Predictions(path.name if names.count(path.name) == 1 else str(path), path, statements))
        if passed == len(corpus.sentences):
            passed, without_tokens = 0, False
    if without_tokens:
        counts = f"--predictions has {passed:,} sentences and the corpus {len(corpus.sentences):,}"
        raise SpanmendError(f'{counts}. Give each line its "tokens", or give a line for each sentence, in order.')
    return sources


def _probabilities_in(path: Path, reading: ReadOptions) -> str | None:
    """The file's text, if it holds probabilities and not a corpus."""
    data = unpacked(path, path.read_bytes()) if path.is_file() else b""
    text = Encoded.of(data, reading.encoding or "utf-8").decode()
    return text if re.match(r'\s*\[?\s*\{[^}]*"probabilities"\s*:', text) else None


def _read_probabilities(path: Path, text: str, corpus: Corpus, passed: int) -> Iterator[Statement]:
    if '"O"' not in text and corpus.layer_kind != "tags":
        raise CorpusError(
            path, 'no token has a probability for "O". Name the tags as O, B-PER and I-PER, not by number.'
        )
    for position, (line, record) in enumerate(_records(path, text), passed):
        try:
            given = record["probabilities"]
            rows = [row if isinstance(row, dict) else dict(zip(record["labels"], row, strict=True)) for row in given]
            odd = next(
                (row for row in rows if min(row.values()) < 0 or not 0 < sum(row.values()) < _GREATEST_SUM), None
            )
            tags, tokens = sorted({tag for row in rows for tag in row}), tuple(record.get("tokens") or ())
            if not all(isinstance(string, str) and string for string in tags) or isinstance(record.get("tokens"), str):
                raise TypeError
        except KeyError, TypeError, ValueError:
            raise CorpusError(path, f"this is not a sentence's probabilities. {_SHAPES}", line) from None
        if odd is not None:
            problem = f"{quoted(odd)} are not probabilities. Apply a softmax, so that each token's add up to 1."
            raise CorpusError(path, problem, line)
        number = None if tokens else position % len(corpus.sentences)
        tokens = tuple(map(str, tokens)) if number is None else corpus.sentences[number].tokens
        if len(rows) != len(tokens):
            whose = (
                "this line" if number is None else f"the sentence at line {corpus.sentences[number].line} of the corpus"
            )
            problem = f"there are {len(rows)} probabilities for the {len(tokens)} tokens of {whose}."
            raise CorpusError(path, f'{problem} Give each line its "tokens", and an entry for each.', line)
        values = np.array([[row.get(tag, 0) for tag in tags] for row in rows], np.float32)
        yield Statement.of_tags(tokens, tags, values)._replace(sentence=number)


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
