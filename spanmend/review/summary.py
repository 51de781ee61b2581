"""A review in tables: its corrections, its reviewers and annotators, its detectors, and what is left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import get_args

import pandas as pd

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import RecordId, Sentence
from spanmend.corpus.text.display import bracketed, display
from spanmend.frames import data_frame
from spanmend.review.agreement import Agreement, measure_agreement
from spanmend.review.annotators import AnnotatorRow, measure_annotators
from spanmend.review.record.records import BULK, SET_ASIDE, Choice, Verdict
from spanmend.review.resolve.resolution import DecidedEdit, SentenceState
from spanmend.review.session import Review
from spanmend.review.stopping import Remaining, estimate_remaining, forecast

_PLACE = ("file", "line", "sentence")
_PROVENANCE = ("reviewer", "time", "task", "task_id", "detector", "reason", "error_group", "note")
_VERDICT_COLUMNS = (
    *("time", "reviewer", "task", "task_id", "kind", "file", "line", "verdict", "seconds"),
    *("status", "withdrawn", "missing", "problem", "note", "record"),
)


@dataclass
class Summary:
    """Each table is made when it is first read."""

    review: Review

    @cached_property
    def corrections(self) -> pd.DataFrame:
        """A row for each corrected mention and each added sentence: who changed it, when, and on which finding."""
        resolution = self.review.resolution
        rows = [
            (*self._place(number), *self._before_and_after(number, edit), *_provenance(change), self._record(number))
            for number, state in sorted(resolution.sentences.items())
            for edit, change in _net_changes(self.review.original.sentences[number], state)
        ]
        for sentence, decision in resolution.additions.values():
            place = (decision.item.anchor.file, None, None, 0, len(sentence.tokens))
            change = ("(new sentence)", bracketed(display(sentence), sentence.spans))
            rows.append((*place, *change, *_provenance(DecidedEdit(Edit(), decision)), None))
        table = data_frame(rows, (*_PLACE, "start", "end", "before", "after", *_PROVENANCE, "record"))
        return table.astype({"line": "Int64", "sentence": "Int64"}) if resolution.additions else table

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each person's last form of each annotation. `status` says whether it counts, and why not."""
        standing = self.review.standing
        rows = [
            (
                *(verdict.time, verdict.reviewer, task.key, _task_id([verdict]), task.kind),
                *(task.items[0].anchor.file, task.items[0].line),
                *("skip" if verdict.skipped else verdict.choice, verdict.seconds, standing.status[verdict.id]),
                *(verdict.id in standing.withdrawn, verdict.id in standing.lost, verdict.problem, verdict.note),
                task.items[0].record,
            )
            for verdict in standing.verdicts.values()
            if verdict.id not in standing.updated
            for task in [self.review.tasks[verdict.task]]
        ]
        return data_frame(rows, _VERDICT_COLUMNS)

    @cached_property
    def missing(self) -> pd.DataFrame:
        """Verdicts that have vanished from the server, and not by their author's hand. They still count."""
        rows = [
            (item.anchor.file, item.line, verdict.task, _task_id([verdict]), verdict.reviewer, item.record)
            for verdict in self.review.standing.missing
            for item in self.review.tasks[verdict.task].items[:1]
        ]
        return data_frame(rows, ("file", "line", "task", "task_id", "reviewer", "record"))

    @cached_property
    def progress(self) -> pd.DataFrame:
        """After each decided task, the tasks so far and the wrong sentences that they found."""
        resolution = self.review.resolution
        finders = Counter(
            state.changes[0].decision.task.key if state.changes else state.decisions[-1].task.key
            for state in map(resolution.sentences.__getitem__, resolution.changes)
        )
        decided = sorted((b for b in resolution.ballots if b.decided), key=lambda b: max(vote.time for vote in b.votes))
        found = pd.Series([finders[ballot.task.key] for ballot in decided], dtype=int).cumsum()
        return pd.DataFrame({"reviews": range(1, len(decided) + 1), "errors_found": found})

    @cached_property
    def detectors(self) -> pd.DataFrame:
        """How many of each detector's findings reviewers judged, and the share that they acted on, from 0 to 1."""
        shown: Counter[str] = Counter()
        accepted: Counter[str] = Counter()
        for state in self.review.resolution.sentences.values():
            for decision in state.decisions:
                if decision.task.kind != "adjudication" and not state.conflicts:
                    made = Edit.between(decision.item.shown, state.spans).parts() + [Edit()] * bool(state.repaired)
                    for cue in decision.item.findings:
                        shown[cue.detector] += 1
                        accepted[cue.detector] += any(map(cue.is_borne_out_by, made))
        rows = [(name, count, accepted[name], accepted[name] / count) for name, count in shown.most_common()]
        return data_frame(rows, ("detector", "shown", "accepted", "acceptance"))

    @cached_property
    def opinions(self) -> pd.DataFrame:
        """How many of each opinion's fixes reviewers judged, and the share that they made, from 0 to 1."""
        shown: Counter[str] = Counter()
        right: Counter[str] = Counter()
        for state in self.review.resolution.sentences.values():
            if not state.conflicts and not state.set_aside:
                cues = (cue for decision in state.decisions for cue in decision.item.findings)
                for name, fix in {(name, cue.fix) for cue in cues for name in cue.backers if cue.fix}:
                    shown[name] += 1
                    right[name] += fix.is_made_in(state.spans)
        rows = [(name, shown[name], right[name], right[name] / shown[name]) for name in sorted(shown)]
        return data_frame(rows, ("opinion", "disagreed", "right", "share_right"))

    @cached_property
    def reviewers(self) -> pd.DataFrame:
        standing = self.review.standing
        by_reviewer = defaultdict(list)
        for verdict in standing.present:
            by_reviewer[verdict.reviewer].append(verdict)
        rows = []
        for reviewer, answers in sorted(by_reviewer.items()):
            counted = [verdict for verdict in answers if standing.counts(verdict)]
            choices, skips = Counter(verdict.choice for verdict in counted), sum(verdict.skipped for verdict in answers)
            times = [verdict.seconds for verdict in answers if verdict.seconds is not None]
            withdrawn = sum(standing.status[verdict.id] == "withdrawn" for verdict in answers)
            tallies = (*(choices[choice] for choice in get_args(Choice)), skips, withdrawn)
            rows.append((reviewer, len(counted), *tallies, round(sum(times)), median(times) if times else None))
        columns = ("reviewer", "verdicts", *get_args(Choice), "skipped", "withdrawn", "seconds", "median_seconds")
        return data_frame(rows, columns)

    @cached_property
    def annotators(self) -> pd.DataFrame:
        """For each of the corpus's own annotators, a row with no `type` for all types, and a row for each type.

        The reviewed sentences are no random sample, so `changed_share` is not an annotator's error rate.
        """
        figures = ("f1", "f1_low", "f1_high", "changed_share", "changed_low", "changed_high")
        return data_frame(self.annotator_rows, AnnotatorRow._fields).astype(dict.fromkeys(figures, float))

    @cached_property
    def annotator_rows(self) -> list[AnnotatorRow]:
        return measure_annotators(self.review.resolution)

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        """The sentences that reviewers called ambiguous or broken, and that were left as they are."""
        rows = [
            (
                *self._place(number),
                vote.choice,
                vote.reviewer,
                vote.note,
                display(self.review.original.sentences[number]).string,
            )
            for number, state in sorted(self.review.resolution.sentences.items())
            for vote in state.decisions[-1].votes
            if vote.choice in SET_ASIDE and not state.conflicts
        ]
        return data_frame(rows, (*_PLACE, "verdict", "reviewer", "note", "text"))

    @cached_property
    def conflicts(self) -> pd.DataFrame:
        rows = [
            (
                *self._place(number),
                _names(vote for _, decision in held for vote in decision.votes),
                self._record(number),
            )
            for number, held in sorted(self.review.resolution.conflicts.items())
        ]
        return data_frame(rows, (*_PLACE, "reviewers", "record"))

    @cached_property
    def stale(self) -> pd.DataFrame:
        """Decisions that do not apply, because their sentence has changed. The line is where it stood then."""
        rows = [
            (
                decision.item.anchor.file,
                decision.item.line,
                decision.task.key,
                _names(decision.votes),
                decision.item.record,
            )
            for decision in self.review.resolution.stale
        ]
        return data_frame(rows, ("file", "line", "task", "reviewers", "record"))

    @cached_property
    def agreement(self) -> Agreement | None:
        return measure_agreement(self.review.resolution.ballots)

    @cached_property
    def remaining(self) -> Remaining | None:
        return estimate_remaining(self.review)

    @cached_property
    def next_hundred(self) -> int | None:
        return forecast(self.review)

    def _place(self, number: int) -> tuple[str, int, int]:
        corpus = self.review.original
        return corpus.locate(number)[0].name, corpus.sentences[number].line, number

    def _record(self, number: int) -> RecordId | None:
        return self.review.original.sentences[number].record

    def _before_and_after(self, number: int, edit: Edit) -> tuple[object, ...]:
        if not edit:
            has_bad_tags = self.review.original.sentences[number].malformed_tags
            return (0, 0, "(malformed tags)", "(repaired)") if has_bad_tags else (0, 0, "(white space)", "(trimmed)")
        text = display(self.review.original.sentences[number])
        return *edit.extent[:2], *(bracketed(text, spans, edit.extent) for spans in edit)


def summarize(review: Review) -> Summary:
    """Progress, reviewers, detectors, annotators, agreement, and what remains: all that `status` shows."""
    return Summary(review)


def _net_changes(original: Sentence, state: SentenceState) -> Iterator[tuple[Edit, DecidedEdit]]:
    """Each difference from the original, with the last change that had a hand in it."""
    for edit in Edit.between(original.spans, state.spans).parts():
        behind = (change for change in reversed(state.changes) if change.edit.extent.overlaps(edit.extent))
        yield edit, next(behind, DecidedEdit(edit, state.decisions[-1]))
    if state.repaired:
        yield Edit(), DecidedEdit(Edit(), state.repaired)


def _provenance(change: DecidedEdit) -> tuple[object, ...]:
    decision = change.decision
    backers = [vote for vote in decision.votes if change.edit in decision.edit_of(vote).parts()] or decision.votes
    agreeing = [cue for cue in decision.item.findings if cue.is_borne_out_by(change.edit)]
    cue = min(agreeing, key=lambda cue: cue.fix is None, default=None)
    finding = (cue.detector, cue.reason, cue.error_group) if cue else ("", "", "wrong")
    if decision.task.is_bulk:
        finding = BULK, decision.task.title, "guideline"
    notes = " ".join(vote.note for vote in backers if vote.note)
    return _names(backers), max(vote.time for vote in backers), decision.task.key, _task_id(backers), *finding, notes


def _names(verdicts: Iterable[Verdict]) -> str:
    return ", ".join(dict.fromkeys(verdict.reviewer for verdict in verdicts))


def _task_id(verdicts: Sequence[Verdict]) -> str:
    """The id on the server of the task that was answered last."""
    return verdicts[-1].task_id if verdicts[-1].task_id.isdecimal() else ""
