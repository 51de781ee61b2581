"""Writing a review's corrections: into copies, or on request into the user's own files."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from spanmend.corpus.model import CorpusFile, Sentence, Spans
from spanmend.corpus.writing import render
from spanmend.errors import SpanmendError
from spanmend.files import staged, write_atomically
from spanmend.review.originals import Originals, Tracked, fingerprint
from spanmend.review.session import Review

_APPENDED = TypeAdapter(dict[str, list[Sentence]])


class Applied(NamedTuple):
    paths: list[Path]
    rescued: dict[Path, Path]
    """Files that stood in the way and that we had not written, each with where it is kept."""


def apply_review(review: Review, output: Path | str = "corrected", *, in_place: bool = False) -> Applied:
    """Write the original with the corrections that stand now. No file is replaced until all are ready."""
    if not in_place:
        check_output(review, Path(output))
    workspace, corpus = review.workspace, review.original
    changes: dict[str, dict[int, Spans]] = {file.name: {} for file in corpus.files}
    for number, spans in review.resolution.changes.items():
        file, place = corpus.locate(number)
        changes[file.name][place] = spans
    appended = _APPENDED.validate_python(workspace.recall("appended", {}))
    copies = workspace.recall("copies", {})
    applied = Applied([], {})
    with workspace.files_locked(), ExitStack() as drafts:
        originals = Originals(workspace)
        for file, tracked in zip(corpus.files, originals.tracked, strict=False):
            target = originals.path(tracked) if in_place else Path(output) / file.name
            data = render(file, changes[file.name], _new_in(file, appended.get(file.name, [])))
            present = target.read_bytes() if target.exists() else None
            if fingerprint(file.data) != tracked.original or (
                in_place and present != data and _foreign(present, tracked)
            ):
                raise SpanmendError(f"{file.path} changed while we were working. Nothing was written; apply again.")
            if present is not None and present != data and _foreign(present, tracked, copies):
                applied.rescued[target] = workspace.folder / "replaced" / fingerprint(present) / target.name
                write_atomically(applied.rescued[target], present)
            originals.note_written(tracked, data, changes[file.name], in_place=in_place)
            if present != data:
                drafts.enter_context(staged(target, data))
            for companion in () if in_place else file.companions:
                drafts.enter_context(staged(target.with_name(companion.name), companion.read_bytes()))
            applied.paths.append(target)
        # Noted before any file is replaced: after a crash, what we wrote must not pass for the user's own edits.
        originals.save()
        if not in_place:
            _note_copies(review, originals, Path(output))
    return applied


def check_output(review: Review, output: Path) -> None:
    """Refuse a folder in which a corrected copy would replace one of the user's own files."""
    own = {review.originals.path(tracked) for tracked in review.originals.tracked}
    for file in review.original.files:
        if (output / file.name).resolve() in own:
            raise SpanmendError(f"{output / file.name} is the original. Choose another --output, or apply --in-place.")


def append_sentences(review: Review, sentences: Sequence[Sentence]) -> CorpusFile:
    """Have `apply` add new sentences to the end of the last training file."""
    file = next((file for file in reversed(review.original.files) if file.role == "train"), review.original.files[-1])
    appended = _APPENDED.validate_python(review.workspace.recall("appended", {}))
    appended[file.name] = list({new.tokens: new for new in [*appended.get(file.name, []), *sentences]}.values())
    render(file, {}, _new_in(file, appended[file.name]))  # fails now, not at every later apply, if they don't fit
    review.workspace.remember("appended", _APPENDED.dump_python(appended))
    return file


def _new_in(file: CorpusFile, sentences: Sequence[Sentence]) -> list[Sentence]:
    present = {sentence.tokens for sentence in file.sentences} if sentences else set()
    return [sentence for sentence in sentences if sentence.tokens not in present]


def _foreign(data: bytes | None, tracked: Tracked, copies: Mapping[str, list[str]] | None = None) -> bool:
    ours = (tracked.original, *tracked.written, *(copies or {}).get(tracked.name, ()))
    return data is not None and fingerprint(data) not in ours


def _note_copies(review: Review, originals: Originals, output: Path) -> None:
    """Remember the copies past the next change of the original, and keep their folder out of scans."""
    workspace = review.workspace
    workspace.remember("copies", {tracked.name: tracked.written for tracked in originals.tracked})
    if not any(originals.path(tracked).is_relative_to(output.resolve()) for tracked in originals.tracked):
        workspace.remember("outputs", sorted({*workspace.recall("outputs", []), originals.relative(output)}))
