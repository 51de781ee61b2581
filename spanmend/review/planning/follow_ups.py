"""Tasks that answers call for: an unusable answer is asked again, and a conflict goes to adjudication."""

from collections.abc import Collection, Iterator

from spanmend.corpus.edits import Edit
from spanmend.review.planning.workload import Workload
from spanmend.review.record.records import Cue, EarlierAnswer, Task, Verdict
from spanmend.review.resolve.resolution import Change
from spanmend.review.session import Review


def repeats(review: Review) -> Iterator[Task]:
    """Each shows what the first task showed, so that the answers to both can be counted together."""
    for ballot in review.resolution.ballots:
        first = ballot.task
        for verdict in ballot.unusable:
            if not review.is_stale(first):
                link = {"parent": first.key, "replaces": verdict.id, "causes": (*first.causes, verdict.id)}
                earlier = (*first.earlier, _unusable_answer(verdict, first))
                yield first.model_copy(update=link | {"earlier": earlier, "needed": 1, "population": None})


def _unusable_answer(verdict: Verdict, task: Task) -> EarlierAnswer:
    drawn = None if verdict.drawn is None else Edit.between(task.items[0].shown, verdict.drawn)
    return EarlierAnswer(
        reviewer=verdict.reviewer, choice=verdict.choice, edit=drawn, note=verdict.note, problem=verdict.problem
    )


def adjudications(review: Review, busy: Collection[int]) -> Iterator[Task]:
    """An adjudication is final, so it waits until no other task about its sentence is open."""
    for number, conflicts in review.resolution.conflicts.items():
        if number not in busy:
            yield _adjudication(review, number, conflicts)


def _adjudication(review: Review, number: int, conflicts: list[Change]) -> Task:
    shown = suggested = review.resolution.spans(number)
    for edit, _ in conflicts:
        if edit.fits(shown) and edit.fits(suggested) and not review.objection(number, edit.apply(suggested)):
            suggested = edit.apply(suggested)
    decisions = {(decision.task.key, decision.position): decision for _, decision in conflicts}.values()
    votes = [(vote, decision) for decision in decisions for vote in decision.votes]
    earlier = [EarlierAnswer.of(vote, decision.position) for vote, decision in votes]
    cues: dict[Cue, None] = dict.fromkeys(cue for decision in decisions for cue in decision.item.cues)
    fix = Edit.between(shown, suggested)
    item = review.item(number, fix if fix or review.original.sentences[number].malformed else None, cues)
    causes = tuple(dict.fromkeys(vote.id for vote, _ in votes))
    return Task(kind="adjudication", items=(item,), causes=causes, earlier=tuple(earlier), score=1.0)


def overtaken(review: Review, work: Workload) -> list[int]:
    """A project's sentences that someone has edited since reviewers corrected them, and that lack that correction."""
    numbers: dict[int, None] = {}
    for decision in review.resolution.stale:
        number = review.locator.find(decision.item.anchor)
        if number is not None and number not in work.seen and review.original.locate(number)[0].address:
            present = review.original.sentences[number].spans
            edits = (part for vote in decision.votes for part in decision.edit_of(vote).parts())
            if any(tuple(filter(edit.extent.overlaps, present)) != edit.added for edit in edits):
                numbers[number] = None
    return list(numbers)
