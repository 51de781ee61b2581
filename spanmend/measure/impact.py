"""What the corrections were worth: models trained on each version of a corpus, and scored on each."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Literal

from spanmend.corpus.model import Corpus, Sentence, Spans
from spanmend.corpus.nesting import first_overlap, outermost
from spanmend.detect.kinds import VALUES, kind_of
from spanmend.errors import SpanmendError
from spanmend.measure.changes import group_of
from spanmend.measure.pairing import FilePair
from spanmend.measure.releases import Releases, align_releases
from spanmend.measure.studies.cache import Cache
from spanmend.measure.studies.effects import TypeSet, measure_effects
from spanmend.measure.studies.splits import Document, Split, TooLittleData, split_corpus
from spanmend.measure.studies.study import Result, Study
from spanmend.measure.studies.training import choose_preset, library_versions, run_all
from spanmend.measure.trainers.interface import Job
from spanmend.progress import Progress, silent

Breakdown = Literal["genre", "file"]
_MOST_FILES_UNASKED = 12


@dataclass(frozen=True)
class ImpactOptions:
    trainers: Sequence[str] = ("tagger",)
    preset: str = "quick"
    seeds: int = 3
    epochs: int | None = None
    """Overrides the preset of spaCy, Stanza and Flair."""
    by: Breakdown | None = None
    """The default is by genre where files have one, else by file where they are few."""
    workers: int | None = None
    scheduler: str | None = None
    """The address of a Dask scheduler."""


def measure_impact(
    original: Corpus,
    corrected: Corpus,
    options: ImpactOptions = ImpactOptions(),
    *,
    cache: Path | None = None,
    progress: Progress = silent,
) -> Study:
    """Train on both versions, with each trainer and seed. With a cache, runs are reused and the study is saved."""
    if options.seeds < 1 or not options.trainers:
        raise SpanmendError("A study needs at least one trainer and one seed.")
    has_tags = original.layer_kind == "tags"
    if has_tags and set(options.trainers) != {"tagger"}:
        raise SpanmendError("Only the built-in tagger learns a tag for each token. Leave out --trainer.")
    presets = {trainer: choose_preset(trainer, options.preset, options.epochs) for trainer in options.trainers}
    releases = align_releases(original, corrected)
    versions = _on_same_tokens(releases.pairs)
    split = split_corpus(versions[0])
    train, dev, test = ([number for document in part for number in document] for part in split[:3])
    data = [[[version.sentences[number] for number in part] for part in (train, dev, test)] for version in versions]
    for name, (training, _, _) in zip(("original", "corrected"), data, strict=True):
        if not any(sentence.spans for sentence in training):
            raise TooLittleData(f"The {name} training data has no mentions to learn from. Give a larger corpus.")
    tokens = [sentence.tokens for sentence in data[0][2]]
    plan = list(product(presets, range(options.seeds), range(len(versions))))
    jobs = [Job(trainer, presets[trainer], seed, data[side][0], data[side][1], tokens) for trainer, seed, side in plan]
    runs = run_all(jobs, Cache(cache), workers=options.workers, scheduler=options.scheduler, progress=progress)

    # Test sentences are looked up by their number in the corpus from here on.
    predicted: dict[str, list[list[dict[int, Spans]]]] = defaultdict(lambda: [[], []])
    for (_, _, side), predictions in zip(plan, runs, strict=True):
        for model, spans in predictions.items():
            predicted[model][side].append(dict(zip(test, spans, strict=True)))
    gold = [{number: version.sentences[number].spans for number in test} for version in versions]
    types = frozenset(versions[0].type_counts + versions[1].type_counts)
    tested = {span.type for labelling in gold for spans in labelling.values() for span in spans}
    parts = [
        (split.test, _type_columns(types, tested, has_tags=has_tags)),
        *_breakdown(versions[0], split, types, options.by),
    ]
    results: list[Result] = []
    for done, (model, (documents, columns)) in enumerate(product(predicted, parts)):
        progress("Resampling the test set", done / len(predicted) / len(parts))
        results += measure_effects(model, gold, predicted[model], documents, columns)
    study = Study(
        preset=options.preset,
        seeds=options.seeds,
        trainers={trainer: preset.describe() for trainer, preset in presets.items()},
        libraries={name: version for preset in presets.values() for name, version in library_versions(preset).items()},
        split=split.description,
        sentences={"train": len(train), "dev": len(dev), "test": len(test)},
        unshared_sentences=len(releases.unshared),
        results=results,
        layer_kind=original.layer_kind,
    )
    if cache:
        Cache(cache).save_study(_fingerprint(releases), study)
    return study


def saved_study(original: Corpus, corrected: Corpus, cache: Path) -> Study | None:
    """The last study that was made of exactly these two versions."""
    return Cache(cache).load_study(_fingerprint(align_releases(original, corrected)))


def _on_same_tokens(pairs: Sequence[FilePair]) -> tuple[Corpus, Corpus]:
    """With the outermost mentions only, since no trainer learns nested ones."""

    def flat(sentences: Sequence[Sentence]) -> list[Sentence]:
        return [one._replace(spans=outermost(one.spans)) if first_overlap(one.spans) else one for one in sentences]

    return (
        Corpus([replace(pair.file, sentences=flat(pair.first)) for pair in pairs]),
        Corpus([replace(pair.file, sentences=flat(pair.second)) for pair in pairs]),
    )


def _type_columns(types: Collection[str], tested: set[str], *, has_tags: bool) -> list[TypeSet]:
    """All types together; names and values, where the test data has both; then each type that it has."""
    kinds = {name: "values" if kind_of(name) in VALUES else "names" for name in sorted(types)}
    if has_tags:
        kinds = dict.fromkeys(kinds, "tags")
    groups = {group: frozenset(name for name in kinds if kinds[name] == group) for group in ("names", "values")}
    has_both = all(members & tested for members in groups.values())
    return [
        TypeSet("all", "all", frozenset(types)),
        *(TypeSet("kind", group, members) for group, members in groups.items() if has_both),
        *(TypeSet("type", name, frozenset([name]), group) for name, group in kinds.items() if name in tested),
    ]


def _breakdown(
    corpus: Corpus, split: Split, types: frozenset[str], by: Breakdown | None
) -> list[tuple[list[Document], list[TypeSet]]]:
    files = [corpus.locate(document[0])[0] for document in split.test]
    scope: Breakdown = by or ("genre" if len({file.genre for file in files}) > 1 else "file")
    parts: dict[str, list[Document]] = defaultdict(list)
    for file, document in zip(files, split.test, strict=True):
        parts[group_of(file, scope)].append(document)
    if not by and (len(parts) == 1 or (scope == "file" and len(parts) > _MOST_FILES_UNASKED)):
        return []
    return [(documents, [TypeSet(scope, name, types)]) for name, documents in sorted(parts.items())]


def _fingerprint(releases: Releases) -> str:
    digest = hashlib.sha256(b"-" * len(releases.unshared))  # a study states that count too
    for file, first, second, _ in releases.pairs:
        rows = [(one.tokens, one.spans, one.document, other.spans) for one, other in zip(first, second, strict=True)]
        digest.update(json.dumps([file.name, file.role, file.genre, rows]).encode())
    return digest.hexdigest()[:32]
