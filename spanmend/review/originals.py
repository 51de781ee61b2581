"""Byte copies of the user's files as they were before any correction, kept in step as those files change."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spanmend.corpus.model import Corpus, CorpusFile
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import Source, assemble, read_file, warn_of_omissions
from spanmend.corpus.sources import survey
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.review.rebasing import rebase
from spanmend.review.versions import Tracked, Version, fingerprint
from spanmend.review.workspace import Workspace

_PARSING = ("encoding", "scheme", "column", "labels")
_SAME_FILE = 0.7  # the share of lines that a renamed and edited file has in common with its copy


class Originals:
    """The files of a workspace. Hold `files_locked` from `reload` to `save`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.remarks: list[str] = []
        self._passed_over: list[Path] = []
        self.reload()

    def reload(self) -> None:
        self.tracked = {
            stored["name"]: Tracked.model_validate(stored) for stored in self._workspace.recall("files", [])
        }
        self._parsing: dict[str, Any] = self._workspace.recall("reading", {})

    def save(self) -> None:
        with self._workspace.transaction():
            self._workspace.remember("files", [tracked.model_dump() for tracked in self.tracked.values()])
            self._workspace.remember("reading", self._parsing)

    @property
    def reading(self) -> ReadOptions:
        """How the files are parsed: the options given with them, now or earlier."""
        return ReadOptions(**self._parsing)

    def add(self, paths: Sequence[Path | str], options: ReadOptions) -> None:
        """Take the given files into the review, beside those that it already covers."""
        self._parsing |= {name: value for name in _PARSING if (value := getattr(options, name))}
        if options.labels and os.path.isfile(options.labels):  # noqa: PTH113 (a long list of names is no valid path)
            self._parsing["labels"] = str(Path(options.labels).resolve())
        named = [*options.train, *options.dev, *options.test]
        if not paths and not named:
            return
        outputs = [self._workspace.folder / path for path in self._workspace.recall("outputs", [])]
        sources, self._passed_over = survey(paths, options, [self._workspace.folder, *outputs])
        by_path = {self.path(tracked).resolve(): tracked for tracked in self.tracked.values()}
        missing = [tracked for path, tracked in by_path.items() if not path.exists()]
        known = [by_path.get(source.path.resolve()) or self._moved(source, missing) for source in sources]
        if self.tracked and not any(known):
            raise SpanmendError(
                f"{self._workspace.folder} holds the review of {next(iter(self.tracked))}. For another corpus give "
                "another --workspace; to add files to this one, name them together with it."
            )
        for source, tracked in zip(sources, known, strict=True):
            if tracked is None:
                if source.name in self.tracked:
                    raise SpanmendError(
                        f"{source.path}: this review already has a file named {source.name}. Rename it."
                    )
                tracked = self.tracked[source.name] = Tracked(
                    name=source.name, path="", role=source.role, genre=source.genre
                )
            tracked.path, tracked.retired = self.relative(source.path), False
            if any(source.path.resolve().is_relative_to(path.resolve()) for path in named):
                tracked.role = source.role
        for tracked in missing:
            if not tracked.retired:
                self.remarks.append(f"{self.path(tracked)} is gone, and leaves the review. Its verdicts are kept.")
                tracked.retired = True

    def load(self) -> Corpus:
        """The corpus without our corrections, with whatever the user has changed in it since."""
        if not self.tracked:
            raise SpanmendError(f"{self._workspace.folder} has no corpus yet. Name its files: `spanmend review FILE`.")
        corpus = assemble([self._load(tracked) for tracked in self.tracked.values() if not tracked.retired])
        self.save()
        warn_of_omissions(corpus, self._passed_over)
        return corpus

    def path(self, tracked: Tracked) -> Path:
        return Path(os.path.relpath(self._workspace.folder.resolve() / tracked.path))

    def relative(self, path: Path) -> str:
        """A link keeps its own name, since brat's text is found by it."""
        return os.path.relpath(path.parent.resolve() / path.name, self._workspace.folder.resolve())

    def _load(self, tracked: Tracked) -> CorpusFile:
        path = self.path(tracked)
        if not path.exists():
            self.remarks.append(f"{path} is gone; using the workspace's copy. If it moved, name its new place.")
            return self._read(tracked, self._copy(tracked))
        data = path.read_bytes()
        if version := tracked.version_of(data):
            tracked.versions = [*(other for other in tracked.versions if other is not version), version]
            if version.in_place is None and fingerprint(data) != version.original:  # a copy has taken the file's place
                version.in_place = list(version.applied)
            return self._read(tracked, path, self._copy(tracked).read_bytes())
        file, version = self._read(tracked, path, data), Version(original=fingerprint(data))
        if tracked.versions:
            self.remarks.append(f"{path} has changed; verdicts follow their sentences.")
            if tracked.version.applied or tracked.version.appended or tracked.version.overruled:
                ((tasks,),) = self._workspace.read("SELECT count(*) FROM tasks")
                old = self._read(tracked, self._copy(tracked))
                version, file = rebase(tracked.version, old, file, partial(self._read, tracked, path), tasks)
        tracked.versions.append(version)
        write_atomically(self._copy(tracked), file.data)
        for companion in file.companions:
            write_atomically(self._copy(tracked).with_suffix(companion.suffix), companion.read_bytes())
        return file

    def _moved(self, source: Source, missing: list[Tracked]) -> Tracked | None:
        """The vanished file that this one is: by its bytes, its name, or most of its lines."""
        if not missing:
            return None
        data = source.path.read_bytes()

        def resembles(tracked: Tracked) -> bool:
            old, new = set(self._copy(tracked).read_bytes().splitlines()), set(data.splitlines())
            return len(old & new) > _SAME_FILE * len(old | new)

        for test in (lambda tracked: tracked.version_of(data), lambda tracked: tracked.name == source.name, resembles):
            if found := next(filter(test, missing), None):
                missing.remove(found)
                return found
        return None

    def _read(self, tracked: Tracked, path: Path, data: bytes | None = None) -> CorpusFile:
        return read_file(path, self.reading, name=tracked.name, role=tracked.role, genre=tracked.genre, data=data)

    def _copy(self, tracked: Tracked) -> Path:
        return self._workspace.folder / "originals" / tracked.version.original / tracked.name
