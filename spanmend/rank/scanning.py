"""The slow part of ranking, done once for a corpus: running the detectors and the tagger."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.detect.finding import Finding
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from spanmend.detect.selection import HARDEVAL, ODD_PAIRS
from spanmend.progress import Progress, silent
from spanmend.rank.arrays import Array
from spanmend.rank.options import RankOptions
from spanmend.rank.reasons import LEARNED, TAGGER
from spanmend.rank.table import TokenTable


class Scan:
    """A corpus, its detectors' findings, and the tagger's two opinions of each token if the tagger is wanted."""

    def __init__(
        self,
        corpus: Corpus,
        detecting: DetectOptions = DetectOptions(),
        ranking: RankOptions = RankOptions(),
        reading: ReadOptions = ReadOptions(),
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self.corpus, self.ranking = corpus, ranking
        reading = replace(reading, train=(), dev=(), test=())
        self.reference = read_corpus(ranking.reference, reading) if ranking.reference else None
        names = [name.strip() for given in detecting.detector for name in given.split(",")]
        own = {name.lower() for name in names} & {TAGGER, LEARNED} if names else {TAGGER, LEARNED}
        self.learns_corrections = LEARNED in own
        self.advisory = frozenset(() if names else (*HARDEVAL, *ODD_PAIRS, "overlooked"))
        """Detectors whose counts the model weighs for itself, so that they only explain."""
        others = tuple(name for name in names if name.lower() not in own)
        self.findings: list[Finding] = []
        self.surprises: tuple[Array, Array] | None = None
        if others or not names:
            self.findings = detect(corpus, replace(detecting, detector=others), self.reference, progress)
        if TAGGER in own and self.table.types:
            from spanmend.rank.tagger import out_of_fold

            self.surprises = out_of_fold(self.table, len(corpus.sentences), progress)

    @cached_property
    def table(self) -> TokenTable:
        files = (*self.corpus.files, *(self.reference.files if self.reference else ()))
        return TokenTable([file.sentences for file in files])
