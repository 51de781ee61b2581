"""Corpora before and after people corrected them, as the benchmarks use them.

A folder of pairs holds a folder for each, with `original.conll`, `corrected.conll` and perhaps `reference.conll`.
Several tag columns are nested mentions. Two files that end in `.conllu` are compared by their parts of speech.
"""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spanmend.corpus.model import Corpus, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.rank.options import RankOptions
from spanmend.rank.scanning import Scan
from spanmend.rank.simulation import SimulatedReviewer, read_truth

CACHE = Path(tempfile.gettempdir()) / "spanmend-benchmarks"
_SHARED_TEXT = 0.05


@dataclass(eq=False)
class Pair:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def _read(self, version: str) -> Corpus:
        (path,) = self.folder.glob(f"{version}.conll*")
        return read_corpus([path], ReadOptions(column="UPOS" if path.suffix == ".conllu" else "all"))

    @cached_property
    def corpus(self) -> Corpus:
        return self._read("original")

    @cached_property
    def truth(self) -> list[Spans]:
        return read_truth(self.corpus, self._read("corrected"))

    @property
    def ranking(self) -> RankOptions:
        return RankOptions(reference=tuple(self.folder.glob("reference.conll")))

    @cached_property
    def scan(self) -> Scan:
        return Scan(self.corpus, ranking=self.ranking, cache=CACHE / self.name)

    def reviewer(self, noise: float = 0, seed: int = 0) -> SimulatedReviewer:
        return SimulatedReviewer(self.corpus, self.truth, noise, seed)

    @cached_property
    def _text(self) -> set[tuple[str, ...]]:
        return {sentence.tokens for sentence in self.scan.table.sentences}

    def is_related(self, other: Pair) -> bool:
        """Whether the two share text, references included, so that neither may be fitted on to score the other."""
        return len(self._text & other._text) > _SHARED_TEXT * min(len(self._text), len(other._text))


def load_pairs(*folders: Path) -> list[Pair]:
    pairs = [Pair(path.parent) for folder in folders for path in sorted(folder.glob("*/original.conll*"))]
    if not pairs:
        raise SystemExit("No pair was found: each is a folder with original.conll and corrected.conll.")
    return pairs
