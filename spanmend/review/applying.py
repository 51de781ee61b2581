"""Writing a review's corrections: into copies, or on request into the user's own files."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.model import CorpusFile, Sentence
from spanmend.corpus.positions import visible
from spanmend.corpus.writing import companion_copies, copy_paths, render
from spanmend.errors import SpanmendError
from spanmend.files import staged, write_atomically
from spanmend.review.session import Review
from spanmend.review.versions import fingerprint


class Applied(NamedTuple):
    paths: list[Path]
    rescued: dict[Path, Path]
    """Files that stood in the way and that we had not written, each with where it is kept."""


def apply_review(review: Review, output: Path | str = "corrected", *, in_place: bool = False) -> Applied:
    """Write the original with the corrections that stand now. No file is replaced until all are ready."""
    workspace, originals, corpus = review.workspace, review.originals, review.original
    changes = corpus.by_file(review.resolution.changes)
    applied = Applied([], {})
    with workspace.files_locked(), ExitStack() as drafts:
        originals.reload()

        def put(path: Path, data: bytes, *, ours: bool) -> None:
            present = path.read_bytes() if path.exists() else None
            if present is not None and present != data and not ours:
                applied.rescued[path] = workspace.folder / "replaced" / fingerprint(present) / path.name
                write_atomically(applied.rescued[path], present)
            if present != data:
                drafts.enter_context(staged(path, data))

        own = [originals.path(originals.tracked[file.name]) for file in corpus.files]
        for file, target in zip(corpus.files, own if in_place else copy_paths(corpus, output), strict=True):
            tracked = originals.tracked[file.name]
            if in_place and not target.exists():
                raise SpanmendError(
                    f"{target} is gone. Name the corpus as it is now: `spanmend apply FILE... --in-place`."
                )
            source = tracked.version_of(target.read_bytes()) if target.exists() else None
            if fingerprint(file.data) != tracked.version.original or (in_place and source is not tracked.version):
                raise SpanmendError(f"{file.path} changed while we were working. Nothing was written; apply again.")
            data = render(file, changes[file], tracked.version.appended)
            put(target, data, ours=source is not None)
            for copy, companion in companion_copies(file, target):
                put(copy, companion.read_bytes(), ours=False)
            tracked.version.note_written(data, changes[file], in_place=in_place)
            applied.paths.append(target)
        # Noted before any file is replaced: after a crash, what we wrote must not pass for the user's own edits.
        originals.save()
        if not in_place and not any(path.resolve().is_relative_to(Path(output).resolve()) for path in own):
            workspace.remember("outputs", sorted({*workspace.recall("outputs", []), originals.relative(Path(output))}))
    return applied


def append_sentences(review: Review, sentences: Sequence[Sentence]) -> CorpusFile:
    """Have `apply` add new sentences to the end of the last training file."""
    file = next((file for file in reversed(review.original.files) if file.role == "train"), review.original.files[-1])
    with review.workspace.files_locked():
        review.originals.reload()
        version = review.originals.tracked[file.name].version
        version.appended = list({visible(new.tokens): new for new in [*version.appended, *sentences]}.values())
        render(file, {}, version.appended)  # fails now, not at every later apply, if they don't fit
        review.originals.save()
    return file
