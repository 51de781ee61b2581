"""Carrying out the runs of a study: each once, and the same way whatever the library."""

import hashlib
import io
import json
import logging
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory

from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.text.display import printable
from spanmend.errors import MissingExtra, SpanmendError
from spanmend.measure.studies import parallel
from spanmend.measure.studies.cache import Cache
from spanmend.measure.trainers import TRAINERS
from spanmend.measure.trainers.interface import Job, Predictions, Preset
from spanmend.progress import Progress, silent

_SPACE = re.compile(r"\s")
# The libraries keep their random state and their logging per process, so the threads of a Dask worker take turns.
_ONE_RUN_AT_A_TIME = threading.Lock()


def choose_preset(trainer: str, preset: str, epochs: int | None = None) -> Preset:
    """A trainer's preset. Raises if there is no such thing, or if its libraries are not installed."""
    if trainer not in TRAINERS:
        raise SpanmendError(f"{trainer!r} is not a trainer. Choose from {', '.join(TRAINERS)}.")
    if preset not in (presets := TRAINERS[trainer].presets):
        raise SpanmendError(f"{preset!r} is not a preset. Choose from {', '.join(presets)}.")
    chosen = presets[preset]
    library_versions(chosen)
    return chosen._replace(epochs=epochs) if epochs and chosen.extra else chosen


def library_versions(preset: Preset) -> dict[str, str]:
    try:
        return {library: version(library) for library in ("spanmend", *preset.libraries)}
    except PackageNotFoundError as error:
        raise MissingExtra(preset.extra) from error


def run_all(
    jobs: Sequence[Job],
    cache: Cache,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[Predictions]:
    """Each job's predictions. A run is saved as soon as it ends, and one that is in the cache is not repeated."""
    keys = [_key(job) for job in jobs]
    done = {key: predictions for key in keys if (predictions := cache.load_run(key)) is not None}
    waiting = {key: job for key, job in zip(keys, jobs, strict=True) if key not in done}
    total = len(done) + len(waiting)

    def report() -> None:
        progress(f"Training {total} models", len(done) / total)

    if waiting:
        report()
        calls = [partial(_run_keyed, key, job) for key, job in waiting.items()]
        # A large model takes the whole GPU, and two first downloads would collide.
        workers = workers or (1 if any(job.preset.pretrained for job in waiting.values()) else None)
        finished = parallel.on_cluster(calls, scheduler) if scheduler else parallel.on_cores(calls, workers)
        for key, predictions in finished:
            cache.save_run(key, predictions)
            done[key] = predictions
            report()
    return [done[key] for key in keys]


def run(job: Job) -> Predictions:
    """Train and predict. It needs nothing but the job, so it can run on another machine."""
    library_versions(job.preset)
    # Each library has its own ideas about white space in tokens and dashes in types; none of them gets either.
    types = sorted({span.type for sentence in job.train for span in sentence.spans})
    aliases = {kind: f"T{number}" for number, kind in enumerate(types)}

    def plain(sentences: Sequence[Sentence]) -> list[Sentence]:
        """Less the dev set's mentions of types that the training data lacks, on which Flair would fail."""
        return [
            Sentence(_plain_tokens(tokens), tuple(s._replace(type=aliases[s.type]) for s in spans if s.type in aliases))
            for tokens, spans, *_ in sentences
            if tokens
        ]

    test = [_plain_tokens(tokens) for tokens in job.test if tokens]
    with _ONE_RUN_AT_A_TIME, _quiet(), TemporaryDirectory(prefix="spanmend-") as folder:
        try:
            found = TRAINERS[job.trainer].train_and_predict(
                job._replace(train=plain(job.train), dev=plain(job.dev), test=test), Path(folder)
            )
        except OSError as error:
            needs = " This preset downloads pretrained weights on first use." if job.preset.pretrained else ""
            raise SpanmendError(f"{job.trainer} could not train: {' '.join(str(error).split())}.{needs}") from error
    predictions: Predictions = {}
    for model, rows in found.items():
        restored = (tuple(Span(start, end, types[int(alias[1:])]) for start, end, alias in spans) for spans in rows)
        predictions[model] = [next(restored) if tokens else () for tokens in job.test]
    return predictions


def _run_keyed(key: str, job: Job) -> tuple[str, Predictions]:
    return key, run(job)


def _plain_tokens(tokens: Sequence[str]) -> tuple[str, ...]:
    return tuple(_SPACE.sub("␣", printable(token)) or "␣" for token in tokens)


def _key(job: Job) -> str:
    labelled = [[sentence[:2] for sentence in sentences] for sentences in (job.train, job.dev)]
    described = [job.trainer, job.preset, library_versions(job.preset), job.seed, labelled, job.test]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]


@contextmanager
def _quiet() -> Iterator[None]:
    """The libraries print to standard output, which is for results, and Flair logs the corpus's words."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
