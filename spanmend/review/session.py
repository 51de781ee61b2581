"""An open review: the log and the original corpus together, and what follows from them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Self

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.schemes import whole_tag_set
from spanmend.corpus.text.display import display
from spanmend.progress import Progress, silent
from spanmend.review.options import ReviewOptions
from spanmend.review.originals.locating import Locator
from spanmend.review.originals.mirrors import Mirrors
from spanmend.review.originals.store import Originals
from spanmend.review.record.database import Remembered
from spanmend.review.record.log import Log
from spanmend.review.record.records import Cue, Entry, Item, Release, Task
from spanmend.review.record.workspace import Workspace
from spanmend.review.resolve.ballots import count_ballots
from spanmend.review.resolve.resolution import Resolution, resolve
from spanmend.review.resolve.standing import Standing

_QUESTIONS_REMEMBERED = 200_000


class Team(Remembered):
    stored_as = "team"
    options: ReviewOptions = ReviewOptions()


class Review:
    """A workspace with its corpus loaded. Use `Review.open` in a `with` block."""

    def __init__(self, workspace: Workspace, log: Log, originals: Originals, original: Corpus) -> None:
        self.workspace, self.log, self.originals = workspace, log, originals
        self.options = workspace.database.recall(Team).options
        self.tasks = log.tasks
        self._standing: tuple[int, Standing] | None = None
        self._use(original)

    def _use(self, original: Corpus) -> None:
        self.original = original
        self.locator = Locator(original, self.originals, self.tasks)
        self.locate = self.locator.locate
        self.cannot_hold = lru_cache(_QUESTIONS_REMEMBERED)(original.cannot_hold)
        """Each round of planning asks this about every fix that could go into a group."""
        projects = (tracked.project for tracked in self.originals.tracked.values() if tracked.project)
        self._configured_types = {kind for project in projects for kind in project.types}
        self._types = {*self.options.extra_type, *self._configured_types}
        if original.layer_kind == "tags":
            self._types |= whole_tag_set(original.type_counts)
        self._tasks_typed, self._has_bulk_changes = 0, False
        self._resolution: tuple[tuple[int, int], Resolution] | None = None

    @classmethod
    def open(
        cls,
        folder: Path | str = ".spanmend",
        files: Sequence[Path | str] = (),
        reading: ReadOptions = ReadOptions(),
        options: ReviewOptions = ReviewOptions(),
        progress: Progress = silent,
        *,
        read_only: bool = False,
        refresh: bool = False,
    ) -> Self:
        """Open the review in a folder. With files, start it or add them to it. With `read_only`, write nothing.

        A project is fetched if its address is among the files, or with `refresh`. Otherwise it is as it was last time.
        """
        progress("Opening the review", 0)
        named = bool(files or reading.split_paths)
        workspace = Workspace(folder, create=named, read_only=read_only)
        try:
            with workspace.files_locked():
                log, originals = Log(workspace.database), Originals(workspace)
                originals.settle_earlier_readings(log.tasks.values())
                answered = log.has_verdicts(originals.files.layer)
                originals.read_with(reading, answered=answered)
                mirrors = Mirrors(workspace, log.tasks.values(), progress)
                originals.add(files, reading, mirrors)
                for tracked in originals.tracked.values() if refresh else ():
                    mirrors.fetch_remembered(tracked, originals.reading)
                mirrors.keep(originals.tracked, answered=answered)
                original = originals.load(len(log.tasks))
                team = Team(options=workspace.database.recall(Team).options.updated(options))
                workspace.database.remember(team)
            review = cls(workspace, log, originals, original)
            review._release_surplus_overlap()
        except BaseException:
            workspace.close()
            raise
        return review

    def has_corpus_of(self, other: Review) -> bool:
        """Whether another opening of this review found the same sentences, labels and types."""
        ours, theirs = (
            [(one.name, one.overruled) for one in review.originals.tracked.values()] for review in (self, other)
        )
        return (
            ours == theirs
            and self._configured_types == other._configured_types
            and self.original.sentences == other.original.sentences
        )

    def take_corpus_of(self, other: Review) -> None:
        """Go on with the corpus as a later opening found it."""
        self.originals.files, self.originals.tracked = other.originals.files, other.originals.tracked
        self._use(other.original)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.workspace.close()

    @property
    def standing(self) -> Standing:
        length = len(self.log.entries)
        if self._standing is None or self._standing[0] != length:
            self._standing = length, Standing(self.tasks, self.log.entries)
        return self._standing[1]

    @property
    def resolution(self) -> Resolution:
        lengths = len(self.tasks), len(self.log.entries)
        if self._resolution is None or self._resolution[0] != lengths:
            self._resolution = lengths, self._resolve(self.standing)
        return self._resolution[1]

    def resolution_with(self, entries: Iterable[Entry]) -> Resolution:
        """How things would stand with these in the log too."""
        return self._resolve(Standing(self.tasks, [*self.log.entries, *entries]))

    @property
    def types(self) -> set[str]:
        """The types that reviewers can choose from."""
        for task in islice(self.tasks.values(), self._tasks_typed, None):
            self._has_bulk_changes |= task.is_bulk
            for item in () if task.is_bulk else task.items:
                fixes = filter(None, (item.fix, *(option.fix for option in item.options)))
                self._types.update(span.type for span in chain(item.shown, *(fix.added for fix in fixes)))
        self._tasks_typed = len(self.tasks)
        return self._types | (self.resolution.types if self._has_bulk_changes else self.original.type_counts.keys())

    @property
    def verdict_count(self) -> int:
        """On the corpus's own sentences; added ones are counted apart."""
        return sum(self.tasks[verdict.task].kind != "addition" for verdict in self.standing.with_status("counts"))

    def corrected(self) -> Corpus:
        files = self.original.relabelled(self.resolution.changes).files
        return Corpus([replace(file, appended=self.resolution.appended_to(file.name)) for file in files])

    def item(self, number: int, fix: Edit | None = None, cues: Iterable[Cue] = ()) -> Item:
        """A sentence as it stands now, for a new task."""
        sentence, spans = self.original.sentences[number], self.resolution.spans(number)
        return Item(
            anchor=self.locator.anchor(number),
            line=sentence.line,
            text=display(sentence),
            original=sentence.spans,
            shown=spans,
            fix=fix,
            cues=tuple(cues),
            record=sentence.record,
            layer_kind="nested" if first_overlap(spans) else self.original.layer_kind,
        )

    def item_with_options(self, number: int, options: Iterable[Cue], cues: Iterable[Cue] = ()) -> Item:
        """The same for a screen that offers fixes one by one. Those that its file could not hold are left out."""
        spans = self.resolution.spans(number)
        possible = tuple(
            option
            for option in options
            if not option.fix or not self.original.cannot_hold(number, option.fix.apply(spans))
        )
        ticked = [option.fix or Edit() for option in possible if option.ticked]
        return self.item(number, Edit.union(ticked) if ticked else None, cues).model_copy(update={"options": possible})

    def is_stale(self, task: Task) -> bool:
        return all(number is None for number in self.locate(task))

    def objection(self, number: int | None, spans: Spans) -> str | None:
        """Why a sentence could not take these spans."""
        for kind in sorted({span.type for span in spans} - self.types):
            return f"The corpus has no type {kind}. To allow it, give --extra-type."
        return None if number is None else self.original.cannot_hold(number, spans)

    def draft(self, tasks: Iterable[Task]) -> list[Task]:
        """New tasks as they will be once they are stored: with their keys, and about the layer under review."""
        layer = self.originals.files.layer
        return self.log.with_keys(task.model_copy(update={"layer": layer}) for task in tasks)

    def add_tasks(self, drafts: Iterable[Task]) -> list[Task]:
        self.log.append(tasks=(tasks := self.draft(drafts)))
        return tasks

    def record(self, entries: Iterable[Entry]) -> None:
        self.log.append(entries)

    def _resolve(self, standing: Standing) -> Resolution:
        return resolve(self.original, self.tasks, standing, self.locate, self.options.policy or "unanimous")

    def _release_surplus_overlap(self) -> None:
        """Once the overlap is lowered, tasks that were made before stop waiting for more answers."""
        most = self.options.most_needed
        if most and any(task.needed > most for task in self.tasks.values()):
            ballots = count_ballots(self.tasks, self.standing)
            if any(ballot.needed > most for ballot in ballots):
                self.record([Release(tasks=len(self.tasks), needed=most)])
