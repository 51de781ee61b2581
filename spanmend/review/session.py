"""An open review: the original corpus, the tasks and the log, and what follows from them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import Self

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Spans
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text import display
from spanmend.errors import SpanmendError
from spanmend.progress import Progress, silent
from spanmend.review.anchors import CorpusIndex
from spanmend.review.ballots import Standing, count_ballots
from spanmend.review.options import ReviewOptions
from spanmend.review.originals import Originals
from spanmend.review.records import ENTRIES, Cue, Entry, Item, Task, Verdict, Withdrawal
from spanmend.review.resolution import Resolution, resolve
from spanmend.review.workspace import Workspace


class Review:
    """A workspace with its corpus loaded. Use `Review.open` in a `with` block."""

    def __init__(self, workspace: Workspace, originals: Originals, original: Corpus) -> None:
        self.workspace, self.originals, self.original = workspace, originals, original
        self.options = ReviewOptions(**workspace.recall("options", {}))
        self.tasks: dict[str, Task] = {}
        self.standing = Standing()
        self.log_length = 0
        self._index = CorpusIndex(original)
        self._located: dict[str, list[int | None]] = {}
        self._order: dict[str, int] = {}
        self._asked: Counter[str] = Counter()
        self._types = {*original.type_counts, *self.options.extra_type}
        overruled = (entry for tracked in originals.tracked.values() for entry in tracked.version.overruled)
        self._overruled = {self._index.find(anchor): tasks for anchor, tasks in overruled}
        self.names: dict[str, str] = workspace.recall("names", {})
        """Reviewers' addresses, by what an export calls them."""
        self._resolution: Resolution | None = None
        self.catch_up()

    @classmethod
    def open(
        cls,
        folder: Path | str = ".spanmend",
        files: Sequence[Path | str] = (),
        reading: ReadOptions = ReadOptions(),
        options: ReviewOptions = ReviewOptions(),
        progress: Progress = silent,
    ) -> Self:
        """Open the review in a folder. With files, start it or add them to it."""
        progress("Opening the review", 0)
        workspace = Workspace(folder, create=bool(files or reading.train or reading.dev or reading.test))
        try:
            with workspace.files_locked():
                originals = Originals(workspace)
                originals.add(files, reading)
                original = originals.load()
                given = {name: value for name, value in asdict(options).items() if value not in (None, ())}
                workspace.remember("options", workspace.recall("options", {}) | given)
            return cls(workspace, originals, original)
        except BaseException:
            workspace.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.workspace.close()

    @property
    def resolution(self) -> Resolution:
        if self._resolution is None:
            ballots = count_ballots(self.tasks, self.standing)
            self._resolution = resolve(self.original, ballots, self.locate, self.options.policy or "unanimous")
        return self._resolution

    @property
    def types(self) -> set[str]:
        """The types that reviewers can choose from."""
        return set(self._types)

    @property
    def verdict_count(self) -> int:
        return sum(map(self.standing.counts, self.standing.verdicts.values()))

    def corrected(self) -> Corpus:
        return self.original.relabelled(self.resolution.changes)

    def item(self, number: int, fix: Edit | None = None, cues: Iterable[Cue] = ()) -> Item:
        """A sentence as it stands now, for a new task."""
        sentence = self.original.sentences[number]
        return Item(
            anchor=self._index.anchor(number),
            line=sentence.line,
            text=display(sentence),
            original=sentence.spans,
            shown=self.resolution.spans(number),
            fix=fix,
            cues=tuple(cues),
        )

    def locate(self, task: Task) -> list[int | None]:
        """The sentence of each item, or None where its tokens or labels have changed since the task was made."""
        if task.key not in self._located:
            order = self._order[task.parent or task.key]
            self._located[task.key] = [self._find(item, order) for item in task.items]
        return self._located[task.key]

    def is_stale(self, task: Task) -> bool:
        return all(number is None for number in self.locate(task))

    def objection(self, number: int | None, spans: Spans) -> str | None:
        """Why a sentence could not take these spans."""
        for kind in sorted({span.type for span in spans} - self._types):
            return f"The corpus has no type {kind}. To allow it, give --extra-type."
        return None if number is None else self.original.cannot_hold(number, spans)

    def add_tasks(self, drafts: Iterable[Task]) -> list[Task]:
        """Give new tasks their keys, which come from their content, and store them."""
        tasks = []
        for draft in drafts:
            content = json.dumps([draft.kind, [(item.anchor[:5], item.shown, item.fix) for item in draft.items]])
            stem = blake2b(content.encode(), digest_size=8).hexdigest()
            self._asked[stem] += 1
            tasks.append(draft.model_copy(update={"key": f"{stem}-{self._asked[stem]}"}))
        rows = [(task.key, task.model_dump_json(exclude_defaults=True)) for task in tasks]
        self.workspace.write("INSERT INTO tasks (key, record) VALUES (?, ?)", rows)
        for task in tasks:
            self._take_in(task)
        return tasks

    def record(self, entries: Iterable[Entry]) -> None:
        """Append to the log."""
        self.workspace.write("INSERT INTO log (record) VALUES (?)", ([entry.model_dump_json()] for entry in entries))
        self.catch_up()

    def catch_up(self) -> None:
        """Read what has been stored since, by this process or another."""
        # The log first: a verdict is then never newer than the tasks that we know.
        log = self.workspace.read("SELECT record FROM log WHERE number > ? ORDER BY number", self.log_length)
        for (record,) in self.workspace.read(
            "SELECT record FROM tasks WHERE number > ? ORDER BY number", len(self.tasks)
        ):
            self._take_in(Task.model_validate_json(record))
        if log:
            self.standing.read(ENTRIES.validate_json(record) for (record,) in log)
            self.log_length += len(log)
            self._rename()

    def learn_names(self, names: Mapping[str, str]) -> None:
        if not names.items() <= self.names.items():
            self.names |= names
            self.workspace.remember("names", self.names)
            self._rename()

    def withdraw(self, *, reviewer: str | None = None, task: str | None = None, undo: bool = False) -> list[Verdict]:
        """Take one reviewer's verdicts, or one task's, out of the reckoning; with `undo`, put them back."""
        if reviewer is None and task is None:
            raise SpanmendError("Say whose verdicts to withdraw: give --reviewer, --task or both.")
        given = [verdict for verdict in self.standing.verdicts.values() if not verdict.skipped]
        chosen = [
            verdict
            for verdict in given
            if (reviewer is None or verdict.reviewer.casefold() == reviewer.casefold())
            and task in (None, verdict.task, self.tasks[verdict.task].parent, verdict.task_copy.partition("@")[0])
        ]
        if not chosen:
            reviewers = ", ".join(sorted({verdict.reviewer for verdict in given})) or "nobody yet"
            raise SpanmendError(f"No verdict matches. Reviewers: {reviewers}. `spanmend log --json` names the tasks.")
        chosen = [verdict for verdict in chosen if self.standing.counts(verdict) != undo]
        self.record([Withdrawal(versions=tuple(v.version for v in chosen), time=datetime.now(UTC), undone=undo)])
        return chosen

    def _rename(self) -> None:
        """One person is one reviewer, whether their verdicts came from an export or from the server."""
        for origin, verdict in self.standing.verdicts.items():
            if verdict.reviewer in self.names:
                self.standing.verdicts[origin] = verdict.model_copy(update={"reviewer": self.names[verdict.reviewer]})
        self._resolution = None

    def _take_in(self, task: Task) -> None:
        stem, _, count = task.key.partition("-")
        self._asked[stem] = max(self._asked[stem], int(count))
        self._order[task.key] = len(self.tasks)
        self.tasks[task.key] = task
        for item in task.items:
            self._types.update(span.type for span in item.shown + (item.fix.added if item.fix else ()))
        self._resolution = None

    def _find(self, item: Item, order: int) -> int | None:
        number = self._index.find(item.anchor)
        if number is None or self.original.sentences[number].spans != item.original:
            return None
        return None if order < self._overruled.get(number, 0) else number
