"""Tasks that answers call for: an unusable answer is asked again, and a conflict goes to adjudication."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from spanmend.corpus.edits import Edit
from spanmend.rank.candidate import MOST_OPTIONS
from spanmend.review.planning.workload import Workload
from spanmend.review.record.records import Cue, EarlierAnswer, Task, Verdict
from spanmend.review.resolve.resolution import DecidedEdit, Decision
from spanmend.review.session import Review

_KEPT_FOR_A_REPEAT = ("reviewer", "choice", "note", "problem", "drawn", "ticked")


def repeats(review: Review) -> Iterator[Task]:
    """Each shows what the first task showed, so that the answers to both can be counted together."""
    for ballot in review.resolution.ballots:
        first = ballot.task
        for verdict in ballot.unusable:
            if not review.is_stale(first):
                link = {"parent": first.key, "replaces": verdict.id, "causes": (*first.causes, verdict.id)}
                own = {"earlier": (*first.earlier, _unusable_answer(verdict)), "asked_of": verdict.reviewer}
                yield first.model_copy(update=link | own | {"needed": 1, "population": None, "doubted_left": None})


def _unusable_answer(verdict: Verdict) -> EarlierAnswer:
    return EarlierAnswer(**{name: getattr(verdict, name) for name in _KEPT_FOR_A_REPEAT})


def adjudications(review: Review, busy: Collection[int]) -> Iterator[Task]:
    """An adjudication is final, so it waits until no other task about its sentence is open."""
    for number, conflicts in review.resolution.conflicts.items():
        if number not in busy:
            yield _adjudication(review, number, conflicts)


def _adjudication(review: Review, number: int, conflicts: list[DecidedEdit]) -> Task:
    decisions = {(decision.task.key, decision.position): decision for _, decision in conflicts}.values()
    votes = [(vote, decision) for decision in decisions for vote in decision.votes]
    earlier = [EarlierAnswer.of(vote, decision.position) for vote, decision in votes]
    cues: dict[Cue, None] = dict.fromkeys(cue for decision in decisions for cue in decision.item.findings)
    item = review.item_with_options(number, _versions(review, number, conflicts, votes), cues)
    causes = tuple(dict.fromkeys(vote.id for vote, _ in votes))
    return Task(kind="adjudication", items=(item,), causes=causes, earlier=tuple(earlier), score=1.0)


def _versions(
    review: Review, number: int, conflicts: list[DecidedEdit], votes: list[tuple[Verdict, Decision]]
) -> list[Cue]:
    """An option for each change that someone made at a disputed place. The leading ones come ticked."""
    shown = leading = review.resolution.spans(number)
    backers: dict[Edit, list[str]] = defaultdict(list)
    for vote, decision in votes:
        for part in decision.edit_of(vote).parts():
            backers[part].append(vote.reviewer)
    places = [edit.extent for edit, _ in conflicts if edit]
    changes = [*(edit for edit, _ in conflicts), *(part for part in backers if any(map(part.extent.overlaps, places)))]
    options = []
    for edit in dict.fromkeys(changes + [Edit()] * bool(review.original.sentences[number].malformed)):
        if edit.fits(shown, nests=review.original.nests):
            has_room = edit.fits(leading, nests=review.original.nests)
            leads = has_room and not review.objection(number, edit.apply(leading))
            leading = edit.apply(leading) if leads else leading
            reason = f"Chosen by {', '.join(dict.fromkeys(backers[edit]))}" if backers.get(edit) else ""
            options.append(Cue.offering(edit, reason, ticked=leads))
    return sorted(options, key=lambda option: not option.ticked)[:MOST_OPTIONS]


def overtaken(review: Review, work: Workload) -> list[int]:
    """A project's sentences that someone has edited since reviewers corrected them, and that lack that correction."""
    numbers: dict[int, None] = {}
    for decision in review.resolution.stale:
        number = review.locator.find(decision.item.anchor)
        if number is not None and number not in work.seen and review.original.locate(number)[0].address:
            present = review.original.sentences[number].spans
            edits = (part for vote in decision.votes for part in decision.edit_of(vote).parts())
            if not all(edit.stands_in(present, nests=review.original.nests) for edit in edits):
                numbers[number] = None
    return list(numbers)
