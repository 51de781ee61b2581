"""A review's tasks, and the log of what became of them. Both only ever grow."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from pydantic import TypeAdapter

from spanmend.review.record.database import Database
from spanmend.review.record.records import ENTRIES, Entry, Task, Verdict, to_json

TABLES = (
    "CREATE TABLE tasks (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL)",
    "CREATE TABLE log (number INTEGER PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TRIGGER log_is_never_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END",
    "CREATE TRIGGER log_is_never_cut BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END",
)
_TASKS = TypeAdapter(Task)


def _parsed[Record](kind: TypeAdapter[Record], record: str) -> Record:
    """Pydantic's own parser is the faster, but refuses the lone surrogates that `to_json` may have written."""
    return kind.validate_python(json.loads(record)) if "\\ud" in record else kind.validate_json(record)


class Log:
    """The stored tasks and entries, held in memory too, oldest first."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.tasks: dict[str, Task] = {}
        self.entries: list[Entry] = []
        self._times_asked: Counter[str] = Counter()
        self.catch_up()

    def catch_up(self) -> None:
        """Read what other processes have stored since."""
        # The entries first: a verdict is then never newer than the tasks that we know.
        entries = self._database.read("SELECT record FROM log WHERE number > ? ORDER BY number", len(self.entries))
        tasks = self._database.read("SELECT record FROM tasks WHERE number > ? ORDER BY number", len(self.tasks))
        self._hold(_parsed(_TASKS, record) for (record,) in tasks)
        self.entries += (_parsed(ENTRIES, record) for (record,) in entries)

    def has_verdicts(self, layer: int) -> bool:
        return any(isinstance(entry, Verdict) and self.tasks[entry.task].layer == layer for entry in self.entries)

    def with_keys(self, drafts: Iterable[Task]) -> list[Task]:
        """New tasks with the keys that they will have if they are stored next. A key comes from the task's content."""
        drafted: Counter[str] = Counter()
        tasks = []
        for draft in drafts:
            content = json.dumps([draft.kind, [(item.anchor[:5], item.shown, item.fix) for item in draft.items]])
            stem = blake2b(content.encode(), digest_size=8).hexdigest()
            drafted[stem] += 1
            tasks.append(draft.model_copy(update={"key": f"{stem}-{self._times_asked[stem] + drafted[stem]}"}))
        return tasks

    def append(self, entries: Iterable[Entry] = (), tasks: Sequence[Task] = ()) -> None:
        """Store all of these, or none."""
        rows = [(to_json(entry),) for entry in entries]
        if rows or tasks:
            with self._database.transaction():
                self._database.write(
                    "INSERT INTO tasks (key, record) VALUES (?, ?)", ((t.key, to_json(t)) for t in tasks)
                )
                self._database.write("INSERT INTO log (record) VALUES (?)", rows)
            self._hold(tasks)
        self.catch_up()

    def _hold(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            stem, _, count = task.key.partition("-")
            self._times_asked[stem] = max(self._times_asked[stem], int(count))
            self.tasks[task.key] = task
