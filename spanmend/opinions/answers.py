"""What slow sources have said, kept so that no sentence is worked on, or paid for, twice."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.table.arrays import Integers
from spanmend.errors import SpanmendError
from spanmend.files import make_private_folder
from spanmend.opinions.source import Statement, TypeProbabilities

FILE = "opinions.sqlite"
_FORMAT = 1
_TABLE = f"answers_{_FORMAT}"


class Answers:
    """One source's answers, by the tokens of their sentences. Without a `folder`, they last for this run."""

    def __init__(self, folder: Path | None, identity: Sequence[str], sentences: Sequence[Sentence]) -> None:
        self._source, self._sentences, self._path = _digest(identity), sentences, folder and folder / FILE
        self._copies: dict[bytes, list[int]] = defaultdict(list)
        for number, sentence in enumerate(sentences):
            self._copies[_digest(sentence.tokens)].append(number)
        self._is_seen = np.zeros(len(sentences), bool)
        with self._explained():
            if folder:
                make_private_folder(folder)
            self._database = sqlite3.connect(self._path or ":memory:", timeout=30, check_same_thread=False)
            self._database.execute(
                f"CREATE TABLE IF NOT EXISTS {_TABLE}"
                " (source BLOB, sentence BLOB, statement TEXT, probabilities BLOB, PRIMARY KEY (source, sentence))"
            )

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()

    def stored(self) -> list[Statement]:
        """Those about the present corpus."""
        query = f"SELECT sentence, statement, probabilities FROM {_TABLE} WHERE source = ?"
        statements = []
        with self._explained():
            for key, statement, probabilities in self._database.execute(query, [self._source]):
                self._is_seen[self._copies.get(key, [])] = True
                if statement is not None and key in self._copies:
                    statements.append(_unpacked(statement, probabilities))
        return statements

    def count(self) -> int:
        """How many sentences were ever claimed, whatever came of it."""
        with self._explained():
            return int(
                self._database.execute(f"SELECT count(*) FROM {_TABLE} WHERE source = ?", [self._source]).fetchone()[0]
            )

    def unseen(self, ranked: Integers, most: int) -> list[int]:
        """The first few sentences that have no answer, no two of them equal."""
        first: list[int] = ranked[~self._is_seen[ranked]][:most].tolist()
        return list({self._sentences[number].tokens: number for number in reversed(first)}.values())[::-1]

    def claim(self, number: int) -> bool:
        """Note that a sentence is being paid for. False if another process has done so meanwhile."""
        key = self._seen(number, True)
        with self._explained(), self._database:
            insert = f"INSERT OR IGNORE INTO {_TABLE} (source, sentence) VALUES (?, ?)"
            return self._database.execute(insert, [self._source, key]).rowcount > 0

    def release(self, number: int) -> None:
        """Take a claim back, where nothing can have been paid."""
        with self._explained(), self._database:
            delete = f"DELETE FROM {_TABLE} WHERE source = ? AND sentence = ?"
            self._database.execute(delete, [self._source, self._seen(number, False)])

    def keep(self, numbers: Sequence[int], statements: Sequence[Statement]) -> None:
        rows = [(self._source, self._seen(n, True), *_packed(one)) for n, one in zip(numbers, statements, strict=True)]
        with self._explained(), self._database:
            self._database.executemany(f"INSERT OR REPLACE INTO {_TABLE} VALUES (?, ?, ?, ?)", rows)

    def _seen(self, number: int, is_seen: bool) -> bytes:
        key = _digest(self._sentences[number].tokens)
        self._is_seen[self._copies[key]] = is_seen
        return key

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            remedy = "If it is damaged, delete it: its sentences are then asked about again."
            raise SpanmendError(f"{self._path} cannot be used ({error}). {remedy}") from error


def _digest(strings: Sequence[str]) -> bytes:
    return hashlib.blake2b("\0".join(strings).encode(errors="surrogatepass"), digest_size=16).digest()


def _packed(statement: Statement) -> tuple[str, bytes | None]:
    tokens, spans, probabilities, reason, _ = statement
    text = json.dumps([tokens, spans, reason, probabilities and probabilities.types])
    return text, probabilities and probabilities.values.astype(np.float32).tobytes()


def _unpacked(text: str, values: bytes | None) -> Statement:
    tokens, spans, reason, types = json.loads(text)
    rows = None if values is None else np.frombuffer(values, np.float32).reshape(len(tokens), 1 + len(types))
    probabilities = None if rows is None else TypeProbabilities(types, rows)
    return Statement(tuple(tokens), tuple(map(Span._make, spans)), probabilities, reason)
