"""Byte copies of the user's files as they were before any correction, kept in step as those files change."""

import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from spanmend.corpus.model import Corpus, CorpusFile, Role, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import Source, assemble, read_file, warn_of_omissions
from spanmend.corpus.sources import survey
from spanmend.corpus.writing import render
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.review.anchors import Anchor, FileIndex
from spanmend.review.workspace import Workspace

_PARSING = ("encoding", "scheme", "column", "labels")


def fingerprint(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


class Tracked(BaseModel):
    """One file under review."""

    name: str
    path: str
    """Relative to the workspace, so that the two can move together."""
    role: Role
    genre: str | None
    original: str = ""
    """The fingerprint of its byte copy."""
    written: list[str] = Field(default_factory=list)
    """Fingerprints of the original with our corrections in it. A file that matches one has not been edited."""
    applied: dict[int, list[Spans]] = Field(default_factory=dict)
    """By place in the original, every labelling that `apply` has written."""
    in_place: list[int] = Field(default_factory=list)
    """The places that `apply --in-place` last changed."""
    overruled: list[tuple[Anchor, int]] = Field(default_factory=list)
    """Sentences whose correction the user undid by hand, each with the number of tasks made until then."""


class Originals:
    """The files of a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.tracked = [Tracked.model_validate(stored) for stored in workspace.recall("files", [])]
        self.remarks: list[str] = []
        self._passed_over: list[Path] = []
        self._parsing: dict[str, Any] = workspace.recall("reading", {})

    @property
    def reading(self) -> ReadOptions:
        """How the files are parsed: the options given with them, now or earlier."""
        return ReadOptions(**self._parsing)

    def add(self, paths: Sequence[Path | str], options: ReadOptions) -> None:
        """Take the given files into the review, beside those that it already covers."""
        self._parsing |= {name: value for name in _PARSING if (value := getattr(options, name))}
        named = [*options.train, *options.dev, *options.test]
        if not paths and not named:
            return
        outputs = [self._workspace.folder / path for path in self._workspace.recall("outputs", [])]
        sources, self._passed_over = survey(paths, options, [self._workspace.folder, *outputs])
        by_path = {self.path(tracked): tracked for tracked in self.tracked}
        missing = [tracked for path, tracked in by_path.items() if not path.exists()]
        known = [by_path.get(source.path.resolve()) or _moved(source, missing) for source in sources]
        if self.tracked and not any(known):
            first = os.path.relpath(self.path(self.tracked[0]))
            raise SpanmendError(
                f"{self._workspace.folder} holds the review of {first}. For another corpus give another --workspace; "
                "to add files to this one, name them together with it."
            )
        for source, tracked in zip(sources, known, strict=True):
            if tracked is None:
                if any(other.name == source.name for other in self.tracked):
                    raise SpanmendError(
                        f"{source.path}: this review already has a file named {source.name}. Rename it."
                    )
                tracked = Tracked(name=source.name, path="", role=source.role, genre=source.genre)
                self.tracked.append(tracked)
            tracked.path = self.relative(source.path)
            if any(source.path.resolve().is_relative_to(path.resolve()) for path in named):
                tracked.role = source.role

    def load(self) -> Corpus:
        """The corpus without our corrections, with whatever the user has changed in it since."""
        if not self.tracked:
            raise SpanmendError(f"{self._workspace.folder} has no corpus yet. Name its files: `spanmend review FILE`.")
        corpus = assemble([self._load(tracked) for tracked in self.tracked])
        self.save()
        warn_of_omissions(corpus, self._passed_over)
        return corpus

    def note_written(self, tracked: Tracked, data: bytes, changes: Mapping[int, Spans], *, in_place: bool) -> None:
        if (written := fingerprint(data)) not in tracked.written:
            tracked.written.append(written)
        for place, spans in changes.items():
            if spans not in tracked.applied.setdefault(place, []):
                tracked.applied[place].append(spans)
        if in_place:
            tracked.in_place = list(changes)

    def save(self) -> None:
        with self._workspace.transaction():
            self._workspace.remember("files", [tracked.model_dump() for tracked in self.tracked])
            self._workspace.remember("reading", self._parsing)

    def path(self, tracked: Tracked) -> Path:
        return (self._workspace.folder.resolve() / tracked.path).resolve()

    def relative(self, path: Path) -> str:
        return os.path.relpath(path.resolve(), self._workspace.folder.resolve())

    def _load(self, tracked: Tracked) -> CorpusFile:
        path = Path(os.path.relpath(self.path(tracked)))
        if not path.exists():
            self.remarks.append(f"{path} is gone; using the workspace's copy. If it moved, name its new place.")
            return self._read(tracked, self._copy(tracked))
        data = path.read_bytes()
        if fingerprint(data) in (tracked.original, *tracked.written):
            return self._read(tracked, path, self._copy(tracked).read_bytes())
        file = self._read(tracked, path, data)
        if tracked.original:
            self.remarks.append(f"{path} has changed; verdicts follow their sentences.")
            file = self._without_corrections(tracked, file)
        tracked.original, tracked.written = fingerprint(file.data), [fingerprint(data)]
        write_atomically(self._copy(tracked), file.data)
        for companion in file.companions:
            write_atomically(self._copy(tracked).with_name(companion.name), companion.read_bytes())
        return file

    def _without_corrections(self, tracked: Tracked, edited: CorpusFile) -> CorpusFile:
        """An edited file with the labels that we wrote into it set back, so that it is still the true original."""
        if not tracked.applied:
            return edited
        old = self._read(tracked, self._copy(tracked)).sentences
        was, now = FileIndex(tracked.name, old), FileIndex(tracked.name, edited.sentences)
        moved = {place: new for place in tracked.applied if (new := now.find(was.anchor(place))) is not None}
        ours = {place: new for place, new in moved.items() if edited.sentences[new].spans in tracked.applied[place]}
        undo = {new: old[place].spans for place, new in ours.items() if edited.sentences[new].spans != old[place].spans}
        undo = {place: spans for place, spans in undo.items() if not edited.layout.cannot_hold(place, spans)}
        if undo:  # with none of ours left, the user went back to the uncorrected file, which overrules nothing
            self._note_overruled(tracked, now, (moved[p] for p in tracked.in_place if p in moved and p not in ours))
        tracked.applied = {new: tracked.applied[place] for place, new in ours.items()}
        tracked.in_place = [ours[place] for place in tracked.in_place if place in ours]
        return self._read(tracked, edited.path, render(edited, undo)) if undo else edited

    def _note_overruled(self, tracked: Tracked, index: FileIndex, places: Iterable[int]) -> None:
        ((tasks_so_far,),) = self._workspace.read("SELECT count(*) FROM tasks")
        tracked.overruled += [(index.anchor(place), tasks_so_far) for place in places]

    def _read(self, tracked: Tracked, path: Path, data: bytes | None = None) -> CorpusFile:
        return read_file(path, self.reading, name=tracked.name, role=tracked.role, genre=tracked.genre, data=data)

    def _copy(self, tracked: Tracked) -> Path:
        return self._workspace.folder / "originals" / tracked.original / Path(tracked.name).name


def _moved(source: Source, missing: list[Tracked]) -> Tracked | None:
    """The vanished file that this one is, by its bytes or its name."""
    if not missing:
        return None
    content = fingerprint(source.path.read_bytes())
    matches = [tracked for tracked in missing if content in (tracked.original, *tracked.written)]
    matches += [tracked for tracked in missing if tracked.name == source.name]
    if matches:
        missing.remove(matches[0])
    return next(iter(matches), None)
