"""The slow part of ranking, done once for a corpus: running the detectors, the tagger and any outside model."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.detect.options import DetectOptions
from spanmend.detect.run import detect
from spanmend.detect.selection import HARDEVAL, MENTION_LISTS
from spanmend.errors import SpanmendError
from spanmend.progress import Progress, silent
from spanmend.rank.arrays import Array
from spanmend.rank.cache import Arrays, cached, pack_findings, unpack_findings
from spanmend.rank.options import RankOptions
from spanmend.rank.reasons import LEARNED, TAGGER
from spanmend.rank.table import TokenTable


class Scan:
    """A corpus, its detectors' `findings`, and, if the tagger is wanted, its `views` and any `outside` opinion."""

    def __init__(
        self,
        corpus: Corpus,
        detecting: DetectOptions = DetectOptions(),
        ranking: RankOptions = RankOptions(),
        reading: ReadOptions = ReadOptions(),
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self.corpus, self.detecting, self.ranking = corpus, detecting, ranking
        self._reading = replace(reading.without_splits, exclude=())
        self.reference = read_corpus(ranking.reference, self._reading) if ranking.reference else None
        self._files = (*corpus.files, *(self.reference.files if self.reference else ()))
        names = {name.strip().lower() for given in detecting.detector for name in given.split(",")}
        self.learns_corrections = not names or LEARNED in names
        self._wants_tagger = not names or TAGGER in names
        self.advisory = frozenset(() if names else (*HARDEVAL, *MENTION_LISTS))
        """Detectors whose counts the model weighs for itself, so that they only explain."""
        if not self._wants_tagger and (ranking.predictions or ranking.encoder):
            raise SpanmendError(f"--predictions and --encoder inform the tagger. Add --detector {TAGGER}.")

        def compute() -> Arrays:
            self.findings = detect(corpus, detecting, self.reference, progress)
            opinions = self._opinions(cache, progress) if self._wants_tagger and self.table.types else {}
            return opinions | ({"findings": pack_findings(self.findings)} if cache else {})

        self.findings = []
        stored = cached(cache, "scan", self._inputs(), compute)
        if "findings" in stored and not self.findings:
            self.findings = unpack_findings(stored["findings"])
        self.views, self.outside = stored.get("views"), stored.get("outside")

    @cached_property
    def table(self) -> TokenTable:
        return TokenTable([file.sentences for file in self._files])

    @property
    def judge(self) -> str:
        """What to call the model that read the text, in a reason."""
        if self.ranking.predictions:
            return "The tagger with your model"
        return "The tagger with the encoder" if self.ranking.encoder else "The tagger"

    def _opinions(self, cache: Path | None, progress: Progress) -> Arrays:
        # Numba takes a moment to start, which the detectors alone should not wait for.
        from spanmend.rank.encoder import encoder_opinion
        from spanmend.rank.evidence import blend
        from spanmend.rank.predictions import read_predictions
        from spanmend.rank.tagger import out_of_fold

        table, reviewed = self.table, len(self.corpus.sentences)
        outside: list[Array] = []
        if self.ranking.predictions:
            progress("Reading predictions", 0)
            outside.append(read_predictions(self.ranking.predictions, self.corpus, table.types, self._reading))
        if self.ranking.encoder:
            outside.append(encoder_opinion(self.ranking.encoder, table, reviewed, cache, progress))
        opinions = {"views": out_of_fold(table, reviewed, progress)}
        if outside:
            opinions["outside"] = blend(outside[0], outside[1], table.labels) if len(outside) > 1 else outside[0]
        return opinions

    def _inputs(self) -> Iterator[str | bytes]:
        """All that a scan depends on, this program's own code included."""
        library = Path(__file__).parents[1]
        yield from (path.read_bytes() for part in ("detect", "rank") for path in sorted((library / part).rglob("*.py")))
        yield repr((replace(self.detecting, rules_file=None), self._reading, len(self.corpus.files)))
        if self.detecting.rules_file and self.detecting.rules_file.is_file():
            yield self.detecting.rules_file.read_bytes()
        for path in self.ranking.predictions:
            yield from (
                file.read_bytes() for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()
            )
        if self.ranking.encoder:
            from spanmend.rank.encoder import identity

            yield from identity(self.ranking.encoder)
        for file in self._files:
            yield "\n".join(["\0".join(sentence.tokens) for sentence in file.sentences])
            yield "\n".join([sentence.source.string for sentence in file.sentences if sentence.source])
            yield json.dumps([file.role, [(s.spans, s.document, s.malformed, s.versions) for s in file.sentences]])
