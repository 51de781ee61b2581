"""From ballots to corrections. Everything here is computed anew from the log and the original corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Spans
from spanmend.rank.candidate import Outcome
from spanmend.review.ballots import Ballot
from spanmend.review.merging import merge
from spanmend.review.records import SET_ASIDE, WHOLE_SENTENCE_KINDS, Item, Task, Verdict

Locate = Callable[[Task], Sequence[int | None]]
"""The sentence of each of a task's items; None for one that is stale."""


class Decision(NamedTuple):
    """A decided task's word on one of its items."""

    task: Task
    position: int
    votes: Sequence[Verdict]

    @property
    def item(self) -> Item:
        return self.task.items[self.position]

    def edit_of(self, verdict: Verdict) -> Edit:
        return verdict.edits.get(self.position) or Edit()


class Change(NamedTuple):
    """An edit to one mention, or a few linked ones, and the decision behind it."""

    edit: Edit
    decision: Decision


@dataclass
class SentenceState:
    """Where one sentence stands after all of its decisions."""

    spans: Spans
    changes: list[Change] = field(default_factory=list)
    conflicts: list[Change] = field(default_factory=list)
    """Changes that are held back until someone adjudicates."""
    decisions: list[Decision] = field(default_factory=list)
    rejected: list[Edit] = field(default_factory=list)
    repaired: Decision | None = None
    read_whole: bool = False
    set_aside: bool = False


@dataclass
class Resolution:
    """The state of a review."""

    corpus: Corpus
    ballots: list[Ballot]
    sentences: dict[int, SentenceState] = field(default_factory=dict)
    """The sentences with a decision, in the order of their last."""
    stale: list[Decision] = field(default_factory=list)
    picked: list[tuple[int, Item]] = field(default_factory=list)
    """Pairs that a reviewer ticked in a list, each with the sentence that it was taken from."""
    cleared: list[tuple[int, Item]] = field(default_factory=list)

    def spans(self, number: int) -> Spans:
        state = self.sentences.get(number)
        return state.spans if state else self.corpus.sentences[number].spans

    @property
    def changes(self) -> dict[int, Spans]:
        """The sentences to write anew."""
        originals = self.corpus.sentences
        return {
            n: state.spans for n, state in self.sentences.items() if state.spans != originals[n].spans or state.repaired
        }

    @property
    def conflicts(self) -> dict[int, list[Change]]:
        return {number: state.conflicts for number, state in self.sentences.items() if state.conflicts}

    @property
    def outcomes(self) -> dict[int, Outcome]:
        """What the queue may learn from: not what is in dispute, nor what reviewers could not judge."""
        return {
            number: Outcome(state.spans, state.read_whole, tuple(state.rejected))
            for number, state in self.sentences.items()
            if not state.conflicts and not state.set_aside
        }


def resolve(corpus: Corpus, ballots: list[Ballot], locate: Locate, policy: str) -> Resolution:
    """Apply every decided task to the original spans, in the order in which the tasks were made."""
    resolution = Resolution(corpus, ballots)
    decisions: dict[int, list[Decision]] = defaultdict(list)
    for number, decision in _decisions(ballots, locate):
        if number is None:
            resolution.stale.append(decision)
        elif decision.task.kind == "list":
            # Looking at a pair in context harms nothing, so one tick is enough.
            ticked = any(decision.position in vote.edits or vote.choice in SET_ASIDE for vote in decision.votes)
            (resolution.picked if ticked else resolution.cleared).append((number, decision.item))
        else:
            decisions[number].append(decision)
    for number in sorted(decisions, key=lambda n: max(vote.time for each in decisions[n] for vote in each.votes)):
        state = resolution.sentences[number] = SentenceState(corpus.sentences[number].spans)
        for decision in decisions[number]:
            _decide(corpus, number, state, decision, policy)
    return resolution


def _decisions(ballots: list[Ballot], locate: Locate) -> Iterator[tuple[int | None, Decision]]:
    for ballot in ballots:
        if ballot.decided:
            for position, number in enumerate(locate(ballot.task)):
                yield number, Decision(ballot.task, position, ballot.votes)


def _decide(corpus: Corpus, number: int, state: SentenceState, decision: Decision, policy: str) -> None:
    item, votes = decision.item, decision.votes
    whole = decision.task.kind in WHOLE_SENTENCE_KINDS
    if decision.task.kind == "adjudication":  # final: it starts from what it showed, whatever came before
        state.spans, state.conflicts = item.shown, []
    merged = merge([decision.edit_of(vote) for vote in votes], item.fix, policy)
    state.decisions.append(decision)
    state.conflicts += [Change(edit, decision) for edit in merged.disputed]
    before = state.spans
    placed = [edit for edit in merged.agreed if _place(state, Change(edit, decision))]
    if state.spans != before and corpus.cannot_hold(number, state.spans):
        state.spans = before
        state.changes = [change for change in state.changes if change.decision is not decision]
        state.conflicts += [Change(edit, decision) for edit in placed]
    unjudged = not merged.agreed and any(vote.choice in SET_ASIDE for vote in votes)
    if whole:
        # If a change that they saw has since been withdrawn, nobody has passed the sentence as it is now.
        state.read_whole, state.set_aside = state.read_whole or before == item.shown or unjudged, unjudged
    if item.fix and not unjudged:
        state.rejected += [part for part in item.fix.parts() if part not in merged.agreed]
    if whole and corpus.sentences[number].malformed and not merged.disputed:
        backers = sum(decision.position in vote.edits for vote in votes)
        if backers == len(votes) or (policy == "majority" and 2 * backers > len(votes)):
            state.repaired = decision
        elif backers:
            state.conflicts.append(Change(Edit(), decision))


def _place(state: SentenceState, change: Change) -> bool:
    """Put a change into the sentence, unless it clashes with one that its reviewers did not see."""
    edit, place = change.edit, change.edit.extent
    present = tuple(filter(place.overlaps, state.spans))
    if any(held.edit and held.edit.extent.overlaps(place) for held in state.conflicts):
        state.conflicts.append(change)
        return False
    if present not in (edit.removed, edit.added):
        rivals = [other for other in state.changes if other.edit.extent.overlaps(place)]
        for rival in reversed(rivals):
            state.changes.remove(rival)
            if (undo := Edit(rival.edit.added, rival.edit.removed)).fits(state.spans):
                state.spans = undo.apply(state.spans)
        if rivals:
            state.conflicts += [*reversed(rivals), change]
            return False
        # No rival: the task showed a change that has since been withdrawn. Its reviewers' result stands all the same.
    state.spans = Edit(present, edit.added).apply(state.spans)
    state.changes.append(change)
    return True
