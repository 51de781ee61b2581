"""Byte copies of the user's files as they were before any correction, kept in step as those files change."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from spanmend.corpus.files.folders import is_excluded
from spanmend.corpus.files.remarks import warn_of_omissions
from spanmend.corpus.files.sources import survey
from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import Corpus, CorpusFile
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import FoundFile, assemble, read_file, trial_reading
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError, SpanmendError
from spanmend.files import write_atomically
from spanmend.review.originals.earlier import reading_to_keep
from spanmend.review.originals.mirrors import Mirrors
from spanmend.review.originals.parsing import Parsing, layer_of
from spanmend.review.originals.rebasing import Rebase
from spanmend.review.originals.versions import Files, FileVersion, Tracked, fingerprint
from spanmend.review.record.records import Item, Task
from spanmend.review.record.workspace import Workspace

_SAME_FILE = 0.7  # the share of lines that a renamed and edited file has in common with its copy


class Originals:
    """The files of a workspace. Hold `files_locked` from `reload` to `save`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.remarks: list[str] = []
        self._passed_over: list[Path] = []
        self._loaded: dict[str, str] = {}
        self.reload()

    def reload(self) -> None:
        self.files = self._workspace.database.recall(Files)
        self.tracked = {tracked.name: tracked for tracked in self.files.tracked}

    def save(self) -> None:
        self.files.tracked = list(self.tracked.values())
        self._workspace.database.remember(self.files)

    @property
    def reading(self) -> ReadOptions:
        """How the files are parsed: the options given with them, now or earlier."""
        return self.files.parsing.options

    @property
    def addresses(self) -> list[str]:
        """Of the projects under review."""
        return [one.project.address for one in self.tracked.values() if one.project and not one.retired]

    def settle_earlier_readings(self, tasks: Collection[Task]) -> None:
        """After an upgrade, keep reading each file in the way that its tasks need."""
        items: dict[str, list[Item]] = defaultdict(list)
        for task in tasks if self.files.unsettled else ():
            for item in task.items if task.layer == self.files.layer and task.kind != "addition" else ():
                items[item.anchor.file].append(item)
        for tracked in (self.tracked[name] for name in self.files.unsettled if name in items):
            copy = self._sound_copy(tracked) if tracked.versions else None
            read = partial(self._read_as, tracked, self.path(tracked) if copy is None else self._copy(tracked), copy)
            if file := reading_to_keep(read, self.reading, items[tracked.name]):
                tracked.earlier_parsing = Parsing().updated(file.layout.options)
                for version in tracked.versions:
                    version.guesses = file.layout.guesses
        self.files.unsettled = []
        for tracked in map(self.tracked.__getitem__, self.files.written_without_inner):
            for version in (version for version in tracked.versions if version.applied):
                copy_path, options = self._copy(tracked, version), tracked.options(self.files.parsing)
                with suppress(CorpusError):
                    source = copy_path if copy_path.exists() else self.path(tracked)
                    version.add_inner_mentions(self._read_as(tracked, source, None, options, version.guesses))
        self.files.written_without_inner = []

    def read_with(self, options: ReadOptions, *, answered: bool) -> None:
        """Parse the files this way from now on, unless that would part corrections from their verdicts."""
        parsing = self.files.parsing.updated(options)
        if parsing == self.files.parsing:
            return
        for tracked in self.tracked.values():
            source = self._copy(tracked) if self._copy(tracked).exists() else self.path(tracked)
            try:
                old, new = (
                    self._read_as(tracked, source, None, tracked.options(way), tracked.version.guesses)
                    for way in (self.files.parsing, parsing)
                )
            except CorpusError:  # the options are meant for the file as it is now, which is read next
                continue
            if answered and len(old.sentences) != len(new.sentences):
                raise SpanmendError(
                    f"With these options {tracked.name} has {len(new.sentences):,} sentences, and the verdicts in "
                    f"{self._workspace.folder} are about its {len(old.sentences):,}. Give another --workspace."
                )
            if layer_of(old) != layer_of(new) and not tracked.project:
                if answered:
                    raise SpanmendError(
                        f"{self._workspace.folder} holds the review of {tracked.name}, {layer_of(old)}. "
                        f"To review {layer_of(new)}, give another --workspace."
                    )
                self.files.change_layer(layer_of(old), layer_of(new))
            for place in tracked.version.in_place.spans if tracked.version.in_place else ():
                if place >= len(new.sentences) or new.sentences[place][:2] != old.sentences[place][:2]:
                    raise CorpusError(
                        self.path(tracked),
                        "this sentence was corrected in place, and would read differently with these options. "
                        "Leave them out, or review the corrected file in another --workspace.",
                        old.sentences[place].line,
                    )
        self.files.parsing = parsing

    def add(self, paths: Sequence[Path | str], options: ReadOptions, mirrors: Mirrors) -> None:
        """Take the given files into the review, beside those that it already covers."""
        named = options.split_paths
        if not paths and not named:
            return
        reading = replace(self.reading, train=options.train, dev=options.dev, test=options.test)
        outputs = [self._workspace.folder / path for path in self.files.outputs]
        sources, self._passed_over = survey(
            paths, reading, [self._workspace.folder, *outputs], trial_reading, partial(mirrors.fetch, options=reading)
        )
        by_path = {self.path(tracked).resolve(): tracked for tracked in self.tracked.values()}
        missing = [tracked for path, tracked in by_path.items() if not path.exists() and not tracked.project]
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
            if any(source.path.resolve().is_relative_to(path.resolve()) for path in named) or (named and source.mirror):
                tracked.role = source.role
        for tracked in missing:
            if not tracked.retired:
                self.remarks.append(f"{self.path(tracked)} is gone, and leaves the review. Its verdicts are kept.")
                tracked.retired = True

    def load(self, tasks_made: int) -> Corpus:
        """The corpus without our corrections, with whatever the user has changed in it since."""
        if not self.tracked:
            raise SpanmendError(f"{self._workspace.folder} has no corpus yet. Name its files: `spanmend review FILE`.")
        paths = {name: self.path(tracked) for name, tracked in self.tracked.items() if not tracked.retired}
        paths = {name: path for name, path in paths.items() if not is_excluded(path, name, self.reading.exclude)}
        if not paths:
            raise SpanmendError(f"--exclude {' '.join(self.reading.exclude)} leaves no file. Give a narrower pattern.")
        contents = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
        prints = {name: fingerprint(data) for name, data in contents.items()}
        self._loaded = prints
        corrected = {name for name in prints if self.tracked[name].holds_corrections(prints[name])}
        files = []
        for name in paths:
            tracked = self.tracked[name]
            if tracked.project:
                files.append(self._mirrored(tracked, tracked.project.address, contents.pop(name, None)))
            elif name in contents:
                others_are_corrected = len(corrected) > (name in corrected)
                files.append(self._follow(tracked, contents.pop(name), prints[name], tasks_made, others_are_corrected))
            else:
                files.append(self._stand_in(tracked))
        corpus = assemble(files)
        self.save()
        warn_of_omissions(corpus, self._passed_over)
        return corpus

    def is_as_loaded(self) -> bool:
        """Whether the user's files, and the workspace's list of them, are as `load` found them."""
        paths = {name: self.path(self.tracked[name]) for name in self._loaded}
        prints = {name: fingerprint(path.read_bytes()) for name, path in paths.items() if path.exists()}
        return prints == self._loaded and self._workspace.database.recall(Files) == self.files

    def path(self, tracked: Tracked) -> Path:
        return Path(_from(Path.cwd(), self._workspace.folder.resolve() / tracked.path))

    def relative(self, path: Path) -> str:
        """A link keeps its own name, since brat's text is found by it."""
        return _from(self._workspace.folder.resolve(), path.parent.resolve() / path.name)

    def _follow(
        self, tracked: Tracked, data: bytes, data_print: str, tasks_made: int, others_are_corrected: bool
    ) -> CorpusFile:
        """The original of the user's file, whose version becomes the present one."""
        path = self.path(tracked)
        if known := tracked.version_of(data_print):
            tracked.go_on_with(known)
        elif tracked.versions:
            self.remarks.append(f"{path} has changed; verdicts follow their sentences.")
        copy = self._sound_copy(tracked) if tracked.versions else None
        version = tracked.version if tracked.versions else FileVersion(original=data_print)
        if copy is not None and version.is_as_we_left_it(data_print):
            file = self._read(tracked, path, copy)
            version.guesses = file.layout.guesses
            return file
        # Only where our corrections may have removed a mention do the sentences that it joined stay joined.
        guesses = replace(version.guesses, joins=frozenset()) if version.is_untouched else version.guesses
        read = partial(self._read_as, tracked, path, options=tracked.options(self.files.parsing), guesses=guesses)
        file = read(data)
        if version.is_untouched:
            version = known or FileVersion(original=data_print)
        elif old := self._rebuilt(tracked, file) if copy is None else self._read(tracked, self._copy(tracked), copy):
            was_put_back = version.in_place is not None and data_print == version.original
            version, file = Rebase(version, old, file, read, tasks_made, others_are_corrected).result()
            if was_put_back and not version.overruled:
                self.remarks.append(
                    f"{path} is as it was before `apply --in-place`, and its corrections still count. "
                    "To be rid of them, run `spanmend withdraw`."
                )
        else:
            self.remarks.append(f"The workspace has lost its copy of {path}, which now counts as the original.")
            version = FileVersion(original=data_print, overruled=version.overruled, taken_over=version.taken_over)
        version.guesses = file.layout.guesses
        tracked.go_on_with(version)
        if not self._workspace.read_only:
            self._keep_copy(tracked, file)
        return file

    def _mirrored(self, tracked: Tracked, address: str, data: bytes | None) -> CorpusFile:
        if data is None:
            raise SpanmendError(f"The workspace has lost its mirror of {address}. `spanmend apply` fetches it again.")
        return replace(self._read(tracked, self.path(tracked), data), address=address)

    def _keep_copy(self, tracked: Tracked, file: CorpusFile) -> None:
        copy = self._copy(tracked)
        write_atomically(copy, file.data, private=True)
        for companion in file.companions:
            write_atomically(copy.with_suffix(companion.suffix), companion.read_bytes(), private=True)

    def _rebuilt(self, tracked: Tracked, file: CorpusFile) -> CorpusFile | None:
        """In place of a lost copy: the user's file with the original spans, if it is one that we wrote."""
        version = tracked.version
        if fingerprint(file.data) == version.original:
            return file
        if version.covers(fingerprint(file.data)) and version.before.keys() == version.applied.keys():
            undo = {place: spans for place, spans in version.before.items() if file.sentences[place].spans != spans}
            with suppress(CorpusError):
                rebuilt = self._read(tracked, file.path, render(file, undo))
                if fingerprint(rebuilt.data) != version.original:
                    self.remarks.append(
                        f"The workspace has lost its copy of {file.path}. The original labels are known, but a mention "
                        "that comes back will lack its ids and notes, and appended sentences count as the file's own."
                    )
                return rebuilt
        return None

    def _stand_in(self, tracked: Tracked) -> CorpusFile:
        if (copy := self._sound_copy(tracked)) is None:
            raise CorpusError(
                self.path(tracked), "it is gone, and so is the workspace's copy. Put it back, or name the corpus anew."
            )
        self.remarks.append(
            f"{self.path(tracked)} is gone; using the workspace's copy. If it moved, name its new place."
        )
        return self._read(tracked, self._copy(tracked), copy)

    def _moved(self, source: FoundFile, missing: list[Tracked]) -> Tracked | None:
        """The vanished file that this one is: by its bytes, its name, or most of its lines."""
        if not missing or source.mirror:
            return None
        data = source.path.read_bytes()
        data_print = fingerprint(data)

        def resembles(tracked: Tracked) -> bool:
            old, new = set((self._sound_copy(tracked) or b"").splitlines()), set(data.splitlines())
            return len(old & new) > _SAME_FILE * len(old | new)

        tests = (lambda tracked: tracked.version_of(data_print), lambda tracked: tracked.name == source.name, resembles)
        for test in tests:
            if found := next(filter(test, missing), None):
                missing.remove(found)
                return found
        return None

    def _read(self, tracked: Tracked, path: Path, data: bytes) -> CorpusFile:
        """As the present version is read."""
        return self._read_as(tracked, path, data, tracked.options(self.files.parsing), tracked.version.guesses)

    def _read_as(
        self, tracked: Tracked, path: Path, data: bytes | None, options: ReadOptions, guesses: Guesses
    ) -> CorpusFile:
        return read_file(
            path, options, name=tracked.name, role=tracked.role, genre=tracked.genre, data=data, guesses=guesses
        )

    def _sound_copy(self, tracked: Tracked) -> bytes | None:
        """The present version's bytes, unless the copy is lost or damaged."""
        copy = self._copy(tracked)
        data = copy.read_bytes() if copy.exists() else None
        return data if data is not None and fingerprint(data) == tracked.version.original else None

    def _copy(self, tracked: Tracked, version: FileVersion | None = None) -> Path:
        return self._workspace.folder / "originals" / (version or tracked.version).original / tracked.name


def _from(folder: Path, path: Path) -> str:
    """The way to a path. On Windows, none leads from one drive to another."""
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)
