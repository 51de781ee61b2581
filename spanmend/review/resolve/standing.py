"""The log read to its end: every verdict that was ever given, and which of them count."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import chain
from typing import Literal

from spanmend.review.record.records import Entry, Loss, Naming, Release, Retraction, Task, Verdict, Withdrawal

Status = Literal["counts", "skipped", "replaced", "retracted", "withdrawn", "obsolete"]
"""Replaced: its author answered the task again. Obsolete: what had called for the task was gone by then."""


class Standing:
    def __init__(self, tasks: Mapping[str, Task], entries: Iterable[Entry]) -> None:
        self.verdicts: dict[str, Verdict] = {}
        """By id, oldest first."""
        self.revisions: set[tuple[str, str]] = set()
        """Every form of an annotation that the log has taken in, as its origin and revision."""
        self.updated: dict[str, datetime] = {}
        """By verdict, when it gave way to an update."""
        self.retracted: dict[str, datetime] = {}
        """By verdict, when its author took it back."""
        self.withdrawn: dict[str, datetime] = {}
        """By verdict, when the owner took it out."""
        self.lost: dict[str, Loss] = {}
        self.releases: list[Release] = []
        for entry in entries:
            self._read(entry)
        self.status = self._judge(tasks)

    def counts(self, verdict: Verdict) -> bool:
        return self.status[verdict.id] == "counts"

    def with_status(self, *wanted: Status) -> list[Verdict]:
        return [verdict for verdict in self.verdicts.values() if self.status[verdict.id] in wanted]

    @property
    def present(self) -> list[Verdict]:
        """Each person's last form of each annotation, unless they took it back. Skips are among them."""
        return [v for v in self.verdicts.values() if v.id not in self.updated and v.id not in self.retracted]

    @property
    def missing(self) -> list[Verdict]:
        """Verdicts that count although they have vanished from where they were given."""
        return [self.verdicts[lost] for lost in self.lost if self.status[lost] == "counts"]

    def _read(self, entry: Entry) -> None:
        match entry:
            case Verdict():
                self.revisions.add((entry.origin, entry.revision))
                self.verdicts[entry.id] = entry
                if entry.replaces:
                    self.updated.setdefault(entry.replaces, entry.time)
            case Naming():
                named = {"reviewer": entry.reviewer, "provisional": False}
                self.verdicts[entry.verdict] = self.verdicts[entry.verdict].model_copy(update=named)
            case Release():
                self.releases.append(entry)
            case Loss():
                for verdict in entry.verdicts:
                    self.lost[verdict] = entry
                    if entry.undone:
                        del self.lost[verdict]
            case Retraction() | Withdrawal():
                marked = self.retracted if isinstance(entry, Retraction) else self.withdrawn
                for verdict in entry.verdicts:
                    if entry.undone:
                        marked.pop(verdict, None)
                    else:
                        marked.setdefault(verdict, entry.time)

    def _judge(self, tasks: Mapping[str, Task]) -> dict[str, Status]:
        status: dict[str, Status] = {}
        ended = self.withdrawn | self.retracted | self.updated
        first_saved: dict[str, datetime] = {}
        last_words: dict[tuple[str, str], list[Verdict]] = {}
        for verdict in self.verdicts.values():
            first_saved.setdefault(verdict.origin, verdict.time)
            status[verdict.id] = self._own_status(verdict)
            if status[verdict.id] == "counts":
                kept = []
                for earlier in last_words.get((verdict.task, verdict.reviewer), ()):
                    if verdict.problem and not earlier.problem:  # a slip in a second annotation undoes nothing
                        kept.append(earlier)
                    else:
                        status[earlier.id], ended[earlier.id] = "replaced", verdict.time
                last_words[verdict.task, verdict.reviewer] = [*kept, verdict]
        for verdict in chain.from_iterable(last_words.values()):
            causes_ended = (ended[cause] for cause in tasks[verdict.task].causes if cause in ended)
            if any(time < first_saved[verdict.origin] for time in causes_ended):
                status[verdict.id] = "obsolete"
        return status

    def _own_status(self, verdict: Verdict) -> Status:
        if verdict.id in self.updated:
            return "replaced"
        if verdict.id in self.retracted:
            return "retracted"
        if verdict.skipped:
            return "skipped"
        return "withdrawn" if verdict.id in self.withdrawn else "counts"
