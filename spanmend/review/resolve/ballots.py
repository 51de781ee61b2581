"""The verdicts that count, by task, and the answers that each task still needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spanmend.review.record.records import Task, Verdict
from spanmend.review.resolve.standing import Standing


@dataclass
class Ballot:
    """A task, the tasks that asked it again, and the answers to all of them."""

    task: Task
    needed: int
    votes: list[Verdict] = field(default_factory=list)
    """Each reviewer's last usable answer."""
    unusable: list[Verdict] = field(default_factory=list)
    """Answers with a problem that have not been asked again yet."""
    wanted: dict[str, int] = field(default_factory=dict)
    """By task key, how many more reviewers should answer it."""

    @property
    def decided(self) -> bool:
        return len(self.votes) >= self.needed

    @property
    def open(self) -> bool:
        """Whether it waits for an answer."""
        return bool(self.wanted or self.unusable)

    @property
    def reach(self) -> int:
        """How many of the task's items it decides. The rest of a rule stays open unless everyone accepted it."""
        task = self.task
        if task.sampled and self.decided and not all(task.sampled in vote.edits for vote in self.votes):
            return task.sampled
        return len(task.items)

    def close(self) -> None:
        self.wanted, self.unusable = {}, []


def count_ballots(tasks: Mapping[str, Task], standing: Standing) -> list[Ballot]:
    """A ballot for each first-hand task, in the order in which they were made."""
    repeats: dict[str, list[Task]] = defaultdict(list)
    for task in tasks.values():
        if task.parent:
            repeats[task.parent].append(task)
    answers: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in standing.with_status("counts", "withdrawn"):
        answers[tasks[verdict.task].question].append(verdict)
    ballots = []
    for order, task in enumerate(tasks.values()):
        if task.parent:
            continue
        ballot = Ballot(task, task.needed)
        for release in standing.releases:
            if order < release.tasks:
                ballot.needed = min(ballot.needed, release.needed)
        if task.key in answers or task.causes:
            _count(ballot, repeats.get(task.key, ()), answers.get(task.key, ()), standing)
        elif not task.source:
            ballot.wanted[task.key] = ballot.needed
        ballots.append(ballot)
    return ballots


def _count(ballot: Ballot, repeats: Sequence[Task], answers: Sequence[Verdict], standing: Standing) -> None:
    counted = list(filter(standing.counts, answers))
    ballot.votes = list({verdict.reviewer: verdict for verdict in counted if verdict.problem is None}.values())
    all_withdrawn = not counted and len(answers) >= ballot.needed  # its sentence goes back to the queue
    if all_withdrawn or any(standing.status[cause] != "counts" for cause in ballot.task.causes):
        return
    last_words = {verdict.reviewer: verdict for verdict in counted}.values()
    asked_again = {task.replaces: task.key for task in repeats}
    ballot.unusable = [verdict for verdict in last_words if verdict.problem and verdict.id not in asked_again]
    owed = [asked_again[verdict.id] for verdict in last_words if verdict.id in asked_again]
    answered = {verdict.task for verdict in counted}
    # A repeat gets one answer even if others have decided the task meanwhile.
    ballot.wanted = {key: 1 for key in owed if key not in answered}
    missing = ballot.needed - len(ballot.votes) - len(ballot.wanted) - len(ballot.unusable)
    # A repeat that a colleague took stays open: the server would not show its author the first task a second time.
    for key in owed:
        if key in answered and missing > 0:
            ballot.wanted[key] = 1
            missing -= 1
    if missing > 0 and not ballot.task.source:
        ballot.wanted[ballot.task.key] = missing
