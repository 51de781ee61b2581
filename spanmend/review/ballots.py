"""Which verdicts count, and which tasks still need answers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from spanmend.review.records import Entry, Retraction, Task, Verdict


@dataclass
class Standing:
    """The log, read to its end."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By origin, the last form of each annotation that still exists, oldest first. Skips are among them."""
    withdrawn: set[str] = field(default_factory=set)

    def read(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Verdict):
                self.verdicts.pop(entry.origin, None)
                self.verdicts[entry.origin] = entry
            elif isinstance(entry, Retraction):
                self.verdicts.pop(entry.origin, None)
            elif entry.undone:
                self.withdrawn.difference_update(entry.versions)
            else:
                self.withdrawn.update(entry.versions)

    def counts(self, verdict: Verdict) -> bool:
        return not verdict.skipped and not (self.withdrawn and verdict.version in self.withdrawn)


@dataclass
class Ballot:
    """A task, the tasks that asked it again, and the answers to all of them."""

    task: Task
    votes: list[Verdict] = field(default_factory=list)
    """Each reviewer's last usable answer."""
    unusable: list[Verdict] = field(default_factory=list)
    """Answers with a problem that have not been asked again yet."""
    wanted: dict[str, int] = field(default_factory=dict)
    """By task key, how many more reviewers should answer it."""

    @property
    def decided(self) -> bool:
        return len(self.votes) >= self.task.needed

    @property
    def open(self) -> bool:
        """Neither decided, nor given up because all of its answers were withdrawn."""
        return bool(self.wanted or self.unusable)


def count_ballots(tasks: Mapping[str, Task], standing: Standing) -> list[Ballot]:
    """A ballot for each first-hand task, in the order in which they were made."""
    chains: dict[str, list[Task]] = defaultdict(list)
    for task in tasks.values():
        chains[task.parent or task.key].append(task)
    answers: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in standing.verdicts.values():
        if not verdict.skipped:
            answers[tasks[verdict.task].parent or verdict.task].append(verdict)
    return [_ballot(chain, answers.get(key, ()), standing) for key, chain in chains.items()]


def _ballot(chain: Sequence[Task], answers: Sequence[Verdict], standing: Standing) -> Ballot:
    first, *repeats = chain
    if not answers and not repeats:
        return Ballot(first, wanted={} if first.source else {first.key: first.needed})
    counted = [verdict for verdict in answers if standing.counts(verdict)]
    latest = {(verdict.task, verdict.reviewer): verdict for verdict in counted}.values()
    votes = {verdict.reviewer: verdict for verdict in counted if verdict.problem is None}
    asked_again = {task.replaces for task in repeats}
    unusable = [verdict for verdict in latest if verdict.problem and verdict.version not in asked_again]
    # A repeat stays open while the answer that it replaces stands, even if others have decided the task meanwhile.
    unanswered = {verdict.version for verdict in latest if verdict.problem}
    answered = {verdict.task for verdict in answers}
    wanted = {task.key: 1 for task in repeats if task.key not in answered and task.replaces in unanswered}
    missing = first.needed - len(votes) - len(wanted) - len(unusable)
    given_up = not counted and len(answers) >= first.needed
    if missing > 0 and not given_up and not first.source:
        wanted[first.key] = missing
    return Ballot(first, list(votes.values()), unusable, wanted)
