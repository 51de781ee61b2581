"""From the original corpus, the tasks and the log to corrections and conflicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Spans
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.text.positions import visible
from spanmend.detect.finding import Finding
from spanmend.rank.candidate import Outcome
from spanmend.review.record.records import SET_ASIDE, WHOLE_SENTENCE_KINDS, Item, Task, Verdict
from spanmend.review.resolve.ballots import Ballot, count_ballots
from spanmend.review.resolve.merging import merge
from spanmend.review.resolve.placing import Stake, flat_stake, nested_stake
from spanmend.review.resolve.standing import Standing

Locate = Callable[[Task], Sequence[int | None]]
"""The sentence of each of a task's items; None for one that is stale. An addition's is the one that it follows."""


class Decision(NamedTuple):
    """A decided task's word on one of its items."""

    task: Task
    position: int
    votes: Sequence[Verdict]

    @property
    def item(self) -> Item:
        return self.task.items[self.position]

    @property
    def time(self) -> datetime:
        return max(vote.time for vote in self.votes)

    def edit_of(self, verdict: Verdict) -> Edit:
        return verdict.edit_on(self.position)


class DecidedEdit(NamedTuple):
    """An edit to one mention, or a few linked ones, and the decision behind it."""

    edit: Edit
    decision: Decision


class Addition(NamedTuple):
    """A new sentence for the end of a file."""

    sentence: Sentence
    decision: Decision


@dataclass
class SentenceState:
    """Where one sentence stands after all of its decisions."""

    spans: Spans
    changes: list[DecidedEdit] = field(default_factory=list)
    conflicts: list[DecidedEdit] = field(default_factory=list)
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
    additions: dict[str, Addition] = field(default_factory=dict)
    """By their visible text."""
    stale: list[Decision] = field(default_factory=list)
    picked: list[tuple[int, Item, str]] = field(default_factory=list)
    """Pairs that were ticked in a list, each with the sentence that it was taken from, and who ticked it."""
    cleared: list[tuple[int, Item]] = field(default_factory=list)

    def spans(self, number: int) -> Spans:
        state = self.sentences.get(number)
        return state.spans if state else self.corpus.sentences[number].spans

    @cached_property
    def reviewed(self) -> dict[int, SentenceState]:
        """The sentences that someone has looked at. A bulk change alone does not count."""
        return {n: state for n, state in self.sentences.items() if not all(one.task.is_bulk for one in state.decisions)}

    @property
    def changes(self) -> dict[int, Spans]:
        """The sentences to write anew."""
        originals = self.corpus.sentences
        return {
            n: state.spans for n, state in self.sentences.items() if state.spans != originals[n].spans or state.repaired
        }

    @cached_property
    def types(self) -> set[str]:
        """Those that the corrected corpus has."""
        counts = self.corpus.type_counts.copy()
        counts.subtract(Counter(span.type for n in self.sentences for span in self.corpus.sentences[n].spans))
        counts.update(span.type for state in self.sentences.values() for span in state.spans)
        return set(+counts)

    @property
    def trimmed(self) -> dict[int, Decision]:
        """The sentences whose accepted fix trims white space from mentions' offsets, and changes other things too."""
        return {
            number: state.repaired
            for number, state in self.sentences.items()
            if state.repaired and state.changes and not self.corpus.sentences[number].malformed_tags
        }

    def appended_to(self, file_name: str) -> list[Sentence]:
        return [new.sentence for new in self.additions.values() if new.decision.item.anchor.file == file_name]

    @property
    def conflicts(self) -> dict[int, list[DecidedEdit]]:
        return {number: state.conflicts for number, state in self.sentences.items() if state.conflicts}

    @property
    def outcomes(self) -> dict[int, Outcome]:
        """What the queue may learn from: not what is in dispute, nor what reviewers could not judge."""
        return {
            number: Outcome(state.spans, state.read_whole, tuple(state.rejected), _offered(number, state))
            for number, state in self.reviewed.items()
            if not state.conflicts and not state.set_aside
        }

    def outcomes_for(self, ranked: Corpus) -> dict[int, Outcome]:
        """The same for a queue over this corpus. It also hears of bulk changes made or withdrawn since its scan."""
        relabelled = (start + n for file, start in zip(ranked.files, ranked.starts, strict=False) for n in file.changes)
        count = len(ranked.sentences)  # it may be only the beginning
        unread = (number for number in sorted({*self.sentences, *relabelled} - self.reviewed.keys()) if number < count)
        news = {n: Outcome(self.spans(n), whole=False) for n in unread if self.spans(n) != ranked.sentences[n].spans}
        return news | {number: outcome for number, outcome in self.outcomes.items() if number < count}

    def baseline(self) -> Corpus:
        """The corpus with the bulk changes, and no other. They are no errors that a ranking should learn from."""
        edits = {
            number: made
            for number, state in self.sentences.items()
            if (made := [change.edit for change in state.changes if change.decision.task.is_bulk])
        }

        def changed(old: Sentence, made: Sequence[Edit]) -> Sentence:
            change = partial(_with_fitting, edits=made, nests=self.corpus.nests)
            versions = tuple(version._replace(spans=change(version.spans)) for version in old.versions)
            return old.with_spans(change(old.spans))._replace(versions=versions)

        return self.corpus.with_sentences({n: changed(self.corpus.sentences[n], made) for n, made in edits.items()})


def _with_fitting(spans: Spans, edits: Sequence[Edit], *, nests: bool) -> Spans:
    for edit in edits:
        spans = edit.apply(spans) if edit.fits(spans, nests=nests) else spans
    return spans


def _offered(number: int, state: SentenceState) -> tuple[Finding, ...]:
    """The queue's fixes that reviewers saw in a sentence."""
    return tuple(
        Finding(number, cue.start, cue.end, cue.detector, cue.reason, cue.fix, cue.confidence, cue.error_group)
        for decision in state.decisions
        for cue in (decision.item.cues if decision.task.kind == "group" else decision.item.options)
        if cue.confidence is not None and decision.task.kind != "adjudication"
    )


def resolve(corpus: Corpus, tasks: Mapping[str, Task], standing: Standing, locate: Locate, policy: str) -> Resolution:
    """Apply every decided task to the original spans, in the order in which the tasks were made."""
    resolution = Resolution(corpus, count_ballots(tasks, standing))
    decisions: dict[int, list[Decision]] = defaultdict(list)
    for ballot in resolution.ballots:
        for position, number in enumerate(locate(ballot.task)[: ballot.reach] if ballot.decided else ()):
            decision = Decision(ballot.task, position, ballot.votes)
            if number is None:
                resolution.stale.append(decision)
            elif ballot.task.kind == "addition":
                item, spans = decision.item, decision.edit_of(decision.votes[0]).added
                sentence = Sentence(item.tokens, spans, source=item.text)
                resolution.additions[visible(item.tokens)] = Addition(sentence, decision)
            elif ballot.task.kind == "list":
                # Looking at a pair in context harms nothing, so one tick is enough.
                pickers = (v.reviewer for v in decision.votes if position in v.edits or v.choice in SET_ASIDE)
                if picker := next(pickers, None):
                    resolution.picked.append((number, decision.item, picker))
                else:
                    resolution.cleared.append((number, decision.item))
            else:
                decisions[number].append(decision)
    withdrawn = _withdrawn_edits(tasks, standing, locate)
    for number in sorted(decisions, key=lambda number: max(decision.time for decision in decisions[number])):
        state = resolution.sentences[number] = SentenceState(corpus.sentences[number].spans)
        for decision in decisions[number]:
            if decision.task.kind == "adjudication":
                _start_from_what_was_shown(state, decision.task, corpus.sentences[number].spans, withdrawn[number])
            _decide(corpus, number, state, decision, policy)
    _close_needless_adjudications(resolution, locate)
    return resolution


def _close_needless_adjudications(resolution: Resolution, locate: Locate) -> None:
    """A sentence needs one adjudication, its latest, and only as long as it is in conflict."""
    in_conflict = set(resolution.conflicts)
    for ballot in reversed(resolution.ballots):
        if ballot.task.kind == "adjudication" and ballot.open and not ballot.decided:
            (number,) = locate(ballot.task)
            if number in in_conflict:
                in_conflict.remove(number)
            else:
                ballot.close()


def _decide(corpus: Corpus, number: int, state: SentenceState, decision: Decision, policy: str) -> None:
    item, votes = decision.item, decision.votes
    whole = decision.task.kind in WHOLE_SENTENCE_KINDS
    edits = [decision.edit_of(vote) for vote in votes]
    abstaining = all(vote.abstains for vote in votes)
    merged = merge(edits, item.fix, policy, abstaining=abstaining, nests=corpus.nests)
    state.decisions.append(decision)
    state.conflicts += [DecidedEdit(edit, decision) for edit in merged.disputed]
    before = state.spans
    changes = (DecidedEdit(edit, decision) for edit in merged.agreed)
    placed = [change.edit for change in changes if _place(state, change, _stake(corpus, number, state, change))]
    if state.spans != before and corpus.cannot_hold(number, state.spans):
        state.spans = before
        state.changes = [change for change in state.changes if change.decision is not decision]
        state.conflicts += [DecidedEdit(edit, decision) for edit in placed]
    unjudged = not merged.agreed and any(vote.choice in SET_ASIDE for vote in votes)
    if whole:
        # If a change that they saw has since been withdrawn, nobody has passed the sentence as it is now.
        state.read_whole, state.set_aside = state.read_whole or before == item.shown or unjudged, unjudged
    if not unjudged:
        fixes = (part for option in item.offered for part in (option.fix or Edit()).parts())
        state.rejected += [part for part in fixes if part not in merged.agreed]
    if whole and corpus.sentences[number].malformed and not merged.disputed:
        has_bad_tags = bool(corpus.sentences[number].malformed_tags)
        backers = sum(_backs_repair(decision, vote, has_bad_tags=has_bad_tags) for vote in votes)
        if backers == len(votes) or (policy == "majority" and 2 * backers > len(votes)):
            state.repaired = decision
        elif backers:
            state.conflicts.append(DecidedEdit(Edit(), decision))


def _backs_repair(decision: Decision, vote: Verdict, *, has_bad_tags: bool) -> bool:
    """Any edit writes its sentence's tags anew. Offsets stay exact unless the reviewer took the fix that trims them."""
    if decision.position not in vote.edits:
        return False
    trims = [box for box, option in enumerate(decision.item.offered) if option.fix == Edit()]
    is_ticked = any(vote.ticked is None or box in vote.ticked for box in trims)
    return has_bad_tags or not decision.edit_of(vote) or (is_ticked and vote.choice == "accept")


def _start_from_what_was_shown(
    state: SentenceState, task: Task, original: Spans, withdrawn: Mapping[str, Edit]
) -> None:
    """An adjudication is final, so later changes to earlier answers are dropped, and so are all conflicts.

    But a correction that it merely showed is not its own, and goes when the owner withdraws a verdict behind it.
    """
    (item,) = task.items
    still_there = Edit.between(original, state.spans).parts()
    unwanted = [part for verdict, edit in withdrawn.items() if verdict not in task.outlasts for part in edit.parts()]
    state.spans, state.conflicts = original, []
    for shown in Edit.between(item.original, item.shown).parts():
        is_withdrawn = any(part.added == shown.added and part.extent.overlaps(shown.extent) for part in unwanted)
        if shown in still_there or not is_withdrawn:
            state.spans = shown.apply(state.spans)
    kept = [part.extent for part in Edit.between(original, state.spans).parts()]
    state.changes = [change for change in state.changes if any(map(change.edit.extent.overlaps, kept))]


def _withdrawn_edits(
    tasks: Mapping[str, Task], standing: Standing, locate: Locate
) -> dict[int | None, dict[str, Edit]]:
    """By sentence and verdict."""
    edits: dict[int | None, dict[str, Edit]] = defaultdict(dict)
    for verdict in standing.with_status("withdrawn"):
        for position, edit in verdict.edits.items():
            edits[locate(tasks[verdict.task])[position]][verdict.id] = edit
    return edits


def _stake(corpus: Corpus, number: int, state: SentenceState, change: DecidedEdit) -> Stake:
    item, original = change.decision.item, corpus.sentences[number].spans
    earlier = [other.edit for other in state.changes if other.decision is not change.decision]
    if not (item.nests or corpus.nests or first_overlap(original)):
        return flat_stake(change.edit, state.spans, earlier)
    own_work = (span for other in state.changes if other.decision is change.decision for span in other.edit.added)
    never_shown = Edit.between(item.original, original).added
    return nested_stake(change.edit, state.spans, earlier, item, (*own_work, *never_shown))


def _place(state: SentenceState, change: DecidedEdit, stake: Stake) -> bool:
    """Put a change into the sentence, unless it clashes with one that its reviewers did not see."""
    edit = change.edit
    if any(held.edit and held.edit.extent.overlaps(edit.extent) for held in state.conflicts):
        state.conflicts.append(change)
        return False
    saw_what_is_there = stake.present == edit.removed and not change.decision.task.blind
    if stake.present != edit.added and not saw_what_is_there:
        rivals = [other for other in state.changes if other.edit in stake.rivals]
        for rival in reversed(rivals):
            state.changes.remove(rival)
            if (undo := Edit(rival.edit.added, rival.edit.removed)).fits(state.spans, nests=stake.nests):
                state.spans = undo.apply(state.spans)
        if rivals:
            state.conflicts += [*reversed(rivals), change]
            return False
        # With no rival, its reviewers' result stands, even if they saw a change that has since been withdrawn.
    state.spans = Edit(stake.present, edit.added).apply(state.spans)
    state.changes.append(change)
    return True
