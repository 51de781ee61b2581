"""Writing a review's corrections: into copies, or on request into the user's own files."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.model import CorpusFile, Spans
from spanmend.corpus.writing import companion_copies, copy_paths, render
from spanmend.errors import SpanmendError
from spanmend.files import staged, write_atomically
from spanmend.progress import Progress, silent
from spanmend.review.originals.projects import Corrections, ProjectChanges, TrackedProject, projects
from spanmend.review.originals.versions import FileVersion, InPlace, fingerprint
from spanmend.review.session import Review


class Applied(NamedTuple):
    paths: list[Path]
    rescued: dict[Path, Path]
    """Files that stood in the way and that we had not written, each with where it is kept."""
    projects: Sequence[ProjectChanges] = ()
    """What was written into each project or, unless that was asked for, what would be."""


def apply_review(
    review: Review, output: Path | str = "corrected", *, in_place: bool = False, progress: Progress = silent
) -> Applied:
    """Write the original with the corrections that stand now. No file is replaced until all are ready."""
    workspace, originals, corpus = review.workspace, review.originals, review.original
    if workspace.read_only:
        raise SpanmendError("This review was opened read-only. Open it without `read_only` to apply it.")
    changes = corpus.by_file(review.resolution.changes)
    trimmed = corpus.by_file(review.resolution.trimmed)
    projects_changes: list[ProjectChanges] = []
    applied = Applied([], {}, projects_changes)
    to_write_back: list[Corrections] = []
    replaced: list[tuple[FileVersion, InPlace]] = []

    def put(path: Path, data: bytes, source: Path, *, ours: bool) -> None:
        present = path.read_bytes() if path.exists() else None
        if present is not None and present != data and not ours:
            applied.rescued[path] = workspace.folder / "replaced" / fingerprint(present) / path.name
            write_atomically(applied.rescued[path], present, private=True)
        if present != data or (source.exists() and _access(path) != _access(source)):
            drafts.enter_context(staged(path, data, like=None if in_place else source))

    with workspace.files_locked():
        with ExitStack() as drafts:
            originals.reload()
            own = [originals.path(originals.tracked[file.name]) for file in corpus.files]
            for file, source, target in zip(
                corpus.files, own, own if in_place else copy_paths(corpus, output), strict=True
            ):
                tracked = originals.tracked[file.name]
                version = tracked.version
                if tracked.project:
                    corrections = _corrections(review, file, tracked.project, changes[file], trimmed[file])
                    if in_place:
                        to_write_back.append(corrections)
                    else:
                        export, would_change = projects().corrected_export(workspace, corrections)
                        put(target, export, source, ours=_is_ours(target, tracked.project))
                        tracked.project.exported = fingerprint(export)
                        projects_changes.append(would_change)
                        applied.paths.append(target)
                    continue
                if in_place and not target.exists():
                    raise SpanmendError(
                        f"{target} is gone. Name the corpus as it is now: `spanmend apply FILE... --in-place`."
                    )
                present = target.read_bytes() if target.exists() else None
                found = "" if present is None else fingerprint(present)
                if fingerprint(file.data) != version.original or (in_place and not version.is_as_we_left_it(found)):
                    raise SpanmendError(f"{file.path} changed while we were working. Nothing was written; apply again.")
                appended = review.resolution.appended_to(file.name)
                data = render(file, changes[file], appended, trimmed[file], replacing=present if in_place else None)
                put(target, data, source, ours=tracked.version_of(found) is not None)
                for copy, companion in companion_copies(file, target):
                    put(copy, companion.read_bytes(), companion, ours=False)
                version.note_written(file, data, changes[file], appended)
                if in_place:
                    coming = InPlace(fingerprint=fingerprint(data), spans=changes[file], appended=appended)
                    version.in_place = coming.shared_with(version.in_place or InPlace(fingerprint=found))
                    replaced.append((version, coming))
                applied.paths.append(target)
            if not in_place and not any(path.resolve().is_relative_to(Path(output).resolve()) for path in own):
                originals.files.outputs = sorted({*originals.files.outputs, originals.relative(Path(output))})
            # Noted before any file is replaced: after a crash, neither form may pass for the user's own edits.
            originals.save()
        for version, coming in replaced:
            version.in_place = coming
        originals.save()
        projects_changes += (projects().write_back(workspace, corrections, progress) for corrections in to_write_back)
    return applied


def _corrections(
    review: Review, file: CorpusFile, project: TrackedProject, changes: Mapping[int, Spans], trimmed: Collection[int]
) -> Corrections:
    first = review.original.starts[list(review.original.files).index(file)]
    anchors = {place: review.locator.anchor(first + place) for place in changes}
    stale = {
        decision.item.anchor.words: review.locator.find(decision.item.anchor) for decision in review.resolution.stale
    }
    rewritten = {words for words, number in stale.items() if number is None}
    relabelled = {words for words, number in stale.items() if number not in review.resolution.sentences} - rewritten
    return Corrections(file, project, changes, anchors, trimmed, relabelled, rewritten, len(review.tasks))


def _is_ours(export: Path, project: TrackedProject) -> bool:
    return export.exists() and fingerprint(export.read_bytes()) == project.exported


def _access(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_mode, found.st_gid
