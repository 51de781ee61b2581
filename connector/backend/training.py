"""From files and projects to what the backend knows."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from ml_backend.results import MODEL_VERSION
from ml_backend.suggestions import Knowledge
from spanmend.corpus.files.remote import as_address
from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.detect.options import DetectOptions
from spanmend.errors import NothingAnnotated
from spanmend.progress import Progress, silent


class TrainingJob(NamedTuple):
    files: Sequence[Path]
    """Files, folders and projects' addresses."""
    workspace: Path
    reading: ReadOptions = ReadOptions()
    detecting: DetectOptions = DetectOptions()

    @property
    def addresses(self) -> list[str]:
        return list(filter(None, map(as_address, (*self.files, *self.reading.split_paths))))


class Trained(NamedTuple):
    knowledge: Knowledge
    sentences: int


def train(job: TrainingJob, progress: Progress = silent, *, unless_version: str | None = None) -> Trained | None:
    """None if the outcome would have that version again: a project also changes when a task is added or skipped."""
    progress("Reading the corpus", 0)
    if (corpus := _read(job, progress)) is None:
        return None if unless_version == MODEL_VERSION else Trained(Knowledge(options=job.detecting), 0)
    version = _version_of(corpus) if job.addresses else MODEL_VERSION
    if version == unless_version:
        return None
    knowledge = Knowledge.from_corpus(corpus, job.detecting, progress)
    return Trained(replace(knowledge, version=version), len(corpus.sentences))


def _read(job: TrainingJob, progress: Progress) -> Corpus | None:
    """A project may be new. Until it has annotations, the files beside it are all there is to learn from."""
    try:
        return read_corpus(job.files, job.reading, exclude=[job.workspace], progress=progress)
    except NothingAnnotated:
        if not job.addresses:
            raise
    local_files = [path for path in job.files if not as_address(path)]
    return read_corpus(local_files, job.reading.without_splits, exclude=[job.workspace]) if local_files else None


def _version_of(corpus: Corpus) -> str:
    """Label Studio asks about a task again only under a new version. The same labels give the same one."""
    digest = blake2b(digest_size=4)
    for sentence in corpus.sentences:
        digest.update(ascii((sentence.tokens, sentence.spans)).encode())
    return f"{MODEL_VERSION}-{digest.hexdigest()}"
