"""Tasks that answers call for: an unusable answer is asked again, and a conflict goes to adjudication."""

from collections.abc import Collection, Iterator

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.review.records import Cue, EarlierAnswer, Task, Verdict
from spanmend.review.resolution import Change
from spanmend.review.session import Review


def repeats(review: Review) -> Iterator[Task]:
    """Each shows what the first task showed, so that the answers to both can be counted together."""
    for ballot in review.resolution.ballots:
        for verdict in ballot.unusable:
            if not review.is_stale(ballot.task):
                link = {"parent": ballot.task.key, "replaces": verdict.version, "needed": 1, "population": None}
                yield ballot.task.model_copy(update=link | {"earlier": (_quoted(verdict, verdict.drawn),)})


def adjudications(review: Review, busy: Collection[int]) -> Iterator[Task]:
    """An adjudication is final, so it waits until no other task about its sentence is open."""
    for number, conflicts in review.resolution.conflicts.items():
        if number not in busy:
            yield _adjudication(review, number, conflicts)


def _adjudication(review: Review, number: int, conflicts: list[Change]) -> Task:
    shown = suggested = review.resolution.spans(number)
    for edit, _ in conflicts:
        if edit.fits(suggested) and not review.objection(number, edit.apply(suggested)):
            suggested = edit.apply(suggested)
    decisions = {(decision.task.key, decision.position): decision for _, decision in conflicts}.values()
    earlier = [
        _quoted(vote, decision.edit_of(vote).apply(decision.item.shown))
        for decision in decisions
        for vote in decision.votes
    ]
    cues: dict[Cue, None] = dict.fromkeys(cue for decision in decisions for cue in decision.item.cues)
    fix = Edit.between(shown, suggested)
    item = review.item(number, fix if fix or review.original.sentences[number].malformed else None, cues)
    return Task(kind="adjudication", items=(item,), earlier=tuple(earlier), score=1.0)


def _quoted(verdict: Verdict, spans: Spans | None) -> EarlierAnswer:
    return EarlierAnswer(
        reviewer=verdict.reviewer, choice=verdict.choice, spans=spans, note=verdict.note, problem=verdict.problem
    )
