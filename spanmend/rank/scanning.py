"""The slow part of ranking, done once for a corpus: running the detectors and the tagger, and reading the opinions."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from spanmend.cache import Arrays, CacheEntry, packed, unpacked
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.table.tokens import TokenTable
from spanmend.detect.finding import Finding, Section
from spanmend.detect.guidelines import read_guidelines
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.detect.run import detect
from spanmend.detect.selection import DISAGREES, HARDEVAL, MENTION_LISTS, TAGGER, VARIATION
from spanmend.errors import SpanmendError
from spanmend.opinions.panel import Panel
from spanmend.opinions.source import Source
from spanmend.opinions.sources.annotators import other_annotators
from spanmend.opinions.sources.encoder import Encoder
from spanmend.opinions.sources.language_model import LanguageModel
from spanmend.opinions.sources.models import Model
from spanmend.opinions.sources.predictions import read_predictions
from spanmend.opinions.type_mapping import read_overrides
from spanmend.progress import Progress, silent
from spanmend.rank.levels import Level, levels_of
from spanmend.rank.options import RankOptions
from spanmend.rank.tagger.surprise import Surprises


class Scan:
    """A corpus, its detectors' `findings`, the `panel` of opinions and, if the tagger is wanted, its `views`."""

    def __init__(
        self,
        corpus: Corpus,
        detecting: DetectOptions = DetectOptions(),
        ranking: RankOptions = RankOptions(),
        reading: ReadOptions = ReadOptions(),
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self.corpus, self.detecting = corpus, detecting
        self._reading = replace(reading.without_splits, exclude=())
        self.reference = read_corpus(ranking.reference, self._reading) if ranking.reference else None
        self.advisory = frozenset(() if detecting.detector else (*HARDEVAL, *MENTION_LISTS, VARIATION))
        """Detectors whose counts the model weighs for itself, so that they only explain."""
        self.guidelines = read_guidelines(ranking.guidelines) if ranking.guidelines else ""
        overrides = read_overrides(ranking.map_type, corpus.type_counts)
        self.panel = Panel(corpus, self._sources(ranking, cache), overrides)  # first, so that a mistake shows at once

        entry = CacheEntry(cache, "scan", self._inputs())
        if (stored := entry.load()) is None:
            self.findings = detect(corpus, detecting, self.reference, progress, self._all_types, self.rules)
            stored = self._tagged(progress)
            if cache:
                entry.save(stored | {"findings": _packed(self.findings)})
        else:
            self.findings = _unpacked(stored["findings"])
        self.views: list[Surprises | None] = [stored.get(f"views_{n}") for n in range(len(self.levels))]
        """For each level."""

    @cached_property
    def rules(self) -> RuleSet:
        return RuleSet.for_corpus(self.corpus, self.detecting, self.reference)

    @cached_property
    def _all_types(self) -> TokenTable:
        return TokenTable.of(self.corpus, self.reference)

    @cached_property
    def levels(self) -> list[Level]:
        return levels_of(self.corpus, self.reference, self._all_types)

    @property
    def table(self) -> TokenTable:
        """That of the outermost mentions."""
        return self.levels[0].table

    def _sources(self, ranking: RankOptions, cache: Path | None) -> list[Source]:
        corpus, detecting = self.corpus, self.detecting
        if (ranking.predictions or ranking.has_slow_sources) and not (
            detecting.allows(TAGGER) or detecting.names(DISAGREES)
        ):
            raise SpanmendError(
                f"No detector that you named uses opinions. Add --detector {TAGGER}, or --detector {DISAGREES}."
            )
        if not ranking.ask and (ranking.ask_model or ranking.ask_limit is not None):
            raise SpanmendError("--ask-model and --ask-limit are about the server that --ask names. Give --ask URL.")
        if ranking.ask and corpus.layer_kind == "tags":
            raise SpanmendError("--ask puts questions about mentions. For tags, give --predictions or --model instead.")
        sources: list[Source] = [
            *(other_annotators(corpus) if detecting.allows(DISAGREES) else ()),
            *read_predictions(list(dict.fromkeys(ranking.predictions)), corpus, self._reading),
            *(Model(name, corpus, cache) for name in dict.fromkeys(ranking.model)),
        ]
        if ranking.encoder:
            sources.append(Encoder(ranking.encoder, self.table, len(corpus.sentences), cache))
        if ranking.ask:
            sources.append(
                LanguageModel(ranking.ask, ranking.ask_model, ranking.ask_limit, self.guidelines, corpus, cache)
            )
        return sources

    def _tagged(self, progress: Progress) -> Arrays:
        if not (self.detecting.allows(TAGGER) and self.table.types):
            return {}
        from spanmend.rank.tagger.folds import out_of_fold  # it starts Numba, which the detectors alone do not need

        return {
            f"views_{n}": out_of_fold(one.table, len(one.sentence_of), progress) for n, one in enumerate(self.levels)
        }

    def _inputs(self) -> Iterator[str | bytes]:
        """All that the findings and the views depend on, this program's own code included."""
        library = Path(__file__).parents[1]
        for part in ("corpus/table", "detect", "rank"):
            yield from (path.read_bytes() for path in sorted((library / part).rglob("*.py")))
        yield repr((replace(self.detecting, rules_file=None), self._reading, len(self.corpus.files)))
        if self.detecting.rules_file and self.detecting.rules_file.is_file():
            yield self.detecting.rules_file.read_bytes()
        for file in (*self.corpus.files, *(self.reference.files if self.reference else ())):
            yield "\n".join(["\0".join(sentence.tokens) for sentence in file.sentences])
            yield "\n".join([sentence.source.string for sentence in file.sentences if sentence.source])
            yield file.data if file.layout.layer_kind == "tags" else b""  # for its other columns
            yield json.dumps([file.role, [(s.spans, s.document, s.malformed) for s in file.sentences]])


def _packed(findings: list[Finding]) -> Any:
    def plain(finding: Finding) -> tuple[Any, ...]:
        section = finding.section
        return (*finding[:-1], section and (*section[:-1], list(section.fixes.items())))

    return packed([plain(finding) for finding in findings])


def _unpacked(stored: Any) -> list[Finding]:
    def edit(sides: list[list[Any]]) -> Edit:
        return Edit(*(tuple(map(Span._make, spans)) for spans in sides))

    findings = []
    for row in unpacked(stored):
        finding = Finding._make(row)
        fix, section = row[Finding._fields.index("fix")], row[-1]
        section = section and Section._make([*section[:-1], {number: edit(sides) for number, sides in section[-1]}])
        findings.append(finding._replace(fix=fix and edit(fix), backers=(), section=section))
    return findings
