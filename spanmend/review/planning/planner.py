"""What to ask reviewers next. Each finding goes one way: in a group, in a range, or with its sentence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus
from spanmend.corpus.text.display import printable
from spanmend.detect.finding import Finding
from spanmend.detect.mentions import MentionPair
from spanmend.opinions.source import Briefing
from spanmend.rank.candidate import Candidate
from spanmend.review.planning.follow_ups import overtaken
from spanmend.review.planning.grouping import GROUP_SIZE, SAMPLE_SIZE, Group, doubtful_first, form_groups, sample_first
from spanmend.review.planning.lists import PairLists
from spanmend.review.planning.trials import TRIAL_SCREENS, trials
from spanmend.review.planning.workload import Workload, with_overlap
from spanmend.review.record.records import Cue, Task
from spanmend.review.session import Review

if TYPE_CHECKING:
    from spanmend.rank.queue import ReviewQueue

_MOST_REASONS = 4


@dataclass
class Planner:
    """Turns the queue into tasks, and stores them in the review."""

    review: Review
    queue: ReviewQueue
    grouped: bool = True
    pairs: Sequence[MentionPair] = ()
    """What to list out of context."""
    audit: float = 0.0
    """The share of sentence tasks that is drawn at random."""
    spaced: bool = False
    """Answers will come before the next call, so let them decide: ask one of equal sentences, and try a rule out."""
    _learned: int = field(default=-1, init=False)
    _proposals: list[Finding] = field(default_factory=list, init=False)
    _asked: frozenset[int] = field(default=frozenset(), init=False)

    @property
    def is_provisional(self) -> bool:
        """Whether its queue ranks only the beginning of the corpus, until the whole has been scanned."""
        return len(self.queue.corpus.sentences) < len(self.review.original.sentences)

    def sentences(self, limit: int | None, *, flagged_only: bool = False) -> list[Task]:
        """The best sentences that no other task takes care of, with a few random ones among them."""
        work = self._workload()
        exclude = self._taken(work)
        ranked = self._ranked(limit, exclude, flagged_only)
        if self.spaced:
            ranked = self._equals_last(ranked, work.busy)
        picked = (candidate for candidate, _ in self._picked(exclude))
        edited = [] if self.is_provisional else overtaken(self.review, work)
        ranked = chain(map(self.queue.candidate, edited), picked, ranked)
        drafts: dict[int, Task] = {}
        seed = self.review.workspace.identity
        made = sum(task.kind == "sentence" for task in self.review.tasks.values())
        while limit is None or len(drafts) < limit:
            position = made + len(drafts)
            population = None
            if int((position + 1) * self.audit) > int(position * self.audit):
                unseen = [
                    n for n in range(len(self.review.original.sentences)) if n not in work.seen and n not in drafts
                ]
                population = len(unseen) or None
            if population:
                number = Random(f"{seed}/{position}").choice(unseen)
                candidate: Candidate | None = self.queue.candidate(number)
            else:
                candidate = next((candidate for candidate in ranked if candidate.sentence not in drafts), None)
            if candidate is None:
                break
            drafts[candidate.sentence] = self._sentence_task(candidate).model_copy(update={"population": population})
        return self._add(drafts.values(), work)

    def picked(self, limit: int | None) -> list[Task]:
        """The occurrences of pairs that were ticked in a list, each for the reviewer who ticked it."""
        if not self.review.resolution.picked:
            return []
        work = self._workload()
        chosen = islice(self._picked(self._taken(work)), limit)
        tasks = (self._sentence_task(candidate).model_copy(update={"asked_of": picker}) for candidate, picker in chosen)
        return self._add(tasks, work)

    def unsent(self) -> tuple[int, int]:
        """How many sentences are neither read nor in an open task: the flagged ones, and all."""
        work = self._workload()
        return len(self._doubted(work)), len(self.review.original.sentences) - len(work.closed | work.busy)

    def groups(self, limit: int | None) -> list[Task]:
        """Misaligned ranges first, then the most fruitful groups."""
        work = self._workload()
        ranges = [self._range_task(finding) for finding in self._sections(work)[:limit]]
        groups = self._groups(work)
        tasks = self._tried_out(groups) if self.spaced else map(self._group_task, groups)
        return self._add(islice(chain(ranges, tasks), limit), work)

    def lists(self, limit: int | None) -> list[Task]:
        """The next <mention, type> pairs, out of context."""
        return self._add(islice(self._lists.screens(), limit), self._workload()) if self.pairs else []

    def learn(self) -> None:
        """Teach the queue the verdicts, if there are new ones."""
        if self._learned != len(self.review.log.entries):
            self._learned = len(self.review.log.entries)
            self.queue.learn(self.review.resolution.outcomes_for(self.queue.corpus))
            self._proposals = self.queue.proposals() if self.grouped else []

    def briefing(self) -> Briefing:
        """For slow sources, from any thread. An opinion would come too late for a sentence whose task is made."""
        briefing = self.queue.briefing()
        return briefing._replace(ranked=briefing.ranked[~np.isin(briefing.ranked, list(self._asked))])

    def _workload(self) -> Workload:
        self.learn()
        return Workload(self.review)

    def _taken(self, work: Workload) -> set[int]:
        """The sentences that other tasks take care of, or will."""
        taken = work.closed | work.busy
        taken.update(number for finding in self._sections(work) for number in _extent(finding))
        taken.update(finding.sentence for group in self._groups(work) for finding in group.findings)
        return taken

    def _doubted(self, work: Workload) -> set[int]:
        return set(self.queue.flagged.nonzero()[0].tolist()) - work.closed - work.busy

    def _tried_out(self, groups: Sequence[Group]) -> Iterator[Task]:
        """A few screens of each rule at a time, and all the rest in one once the first had no exception."""
        by_title = trials(self.review.resolution.ballots)
        for group in groups:
            trial = by_title[printable(group.title)]
            alike = (other for other in groups if other.title == group.title) if trial.is_passed else ()
            rest = [finding for other in alike for finding in other.findings]
            if len(rest) > GROUP_SIZE:
                whole = Group(group.title, rest)
                yield self._group_task(whole, sample_first).model_copy(update={"sampled": SAMPLE_SIZE})
                trial.was_offered_whole, trial.open = True, TRIAL_SCREENS
            elif trial.room or rest:
                yield self._group_task(group)
                trial.open += 1

    def _sections(self, work: Workload) -> list[Finding]:
        sections = (finding for finding in self._proposals if finding.section and self._shifts(finding))
        return [finding for finding in sections if work.ranged.isdisjoint(_extent(finding))]

    def _groups(self, work: Workload) -> list[Group]:
        in_range = {number for finding in self._sections(work) for number in _extent(finding)}
        free = (
            f for f in self._proposals if f.fix and f.sentence not in in_range and work.can_group(f.sentence, f.fix)
        )
        return form_groups(self.review.original, free)

    @property
    def _lists(self) -> PairLists:
        return PairLists(self.review, self.pairs)

    def _picked(self, exclude: set[int]) -> Iterator[tuple[Candidate, str]]:
        """The sentences with a mention that was ticked in a list, each with who ticked it."""
        for number, (findings, picker) in self._lists.picked(exclude).items():
            yield self._lists.with_options(self.queue.candidate(number), findings), picker

    def _ranked(self, limit: int | None, exclude: set[int], flagged_only: bool) -> Iterator[Candidate]:
        """The queue, less what the lists have cleared."""
        cleared = self._lists.cleared()
        while batch := self.queue.best(limit, exclude, flagged_only=flagged_only):
            exclude = exclude | {candidate.sentence for candidate in batch}
            yield from (candidate for candidate in batch if not (cleared and self._is_cleared(candidate, cleared)))

    def _equals_last(self, ranked: Iterator[Candidate], busy: set[int]) -> Iterator[Candidate]:
        sentences = self.review.original.sentences
        asked, equals = {sentences[number][:2] for number in busy}, []
        for candidate in ranked:
            if (content := sentences[candidate.sentence][:2]) in asked:
                equals.append(candidate)
            else:
                asked.add(content)
                yield candidate
        yield from equals

    def _is_cleared(self, candidate: Candidate, cleared: set[tuple[tuple[str, ...], str]]) -> bool:
        """Whether all that speaks against the sentence is a mention that a reviewer passed out of context."""
        sentence = self.queue.corpus.sentences[candidate.sentence]
        passed = [span for span in sentence.spans if (sentence.words(span), span.type) in cleared]
        return candidate.suggested is None and all(
            any(span.start <= finding.start and finding.end <= span.end for span in passed)
            for finding in candidate.findings
        )

    def _sentence_task(self, candidate: Candidate) -> Task:
        options = [Cue.of(option.finding, ticked=option.ticked) for option in candidate.options]
        offered = {(option.detector, option.fix) for option in options}
        others = (finding for finding in candidate.findings if (finding.detector, finding.fix) not in offered)
        item = self.review.item_with_options(candidate.sentence, options, map(Cue.of, islice(others, _MOST_REASONS)))
        return Task(kind="sentence", items=(item,), score=round(candidate.score, 4))

    def _group_task(self, group: Group, order: Callable[[Corpus, Group], list[Finding]] = doubtful_first) -> Task:
        items = tuple(self.review.item(f.sentence, f.fix, [Cue.of(f)]) for f in order(self.review.original, group))
        return Task(kind="group", title=printable(group.title), items=items, score=group.expected_fixes / len(items))

    def _range_task(self, finding: Finding) -> Task:
        items = tuple(
            self.review.item(
                number, fix, [Cue.of(finding._replace(start=fix.extent.start, end=fix.extent.end, fix=fix))]
            )
            for number, fix in self._shifts(finding)
        )
        return Task(kind="range", title=printable(finding.reason), items=items, score=finding.confidence)

    def _shifts(self, finding: Finding) -> list[tuple[int, Edit]]:
        fixes = sorted(finding.section.fixes.items()) if finding.section else []
        return [(number, fix) for number, fix in fixes if fix and fix.fits(self.review.resolution.spans(number))]

    def _add(self, drafts: Iterable[Task], work: Workload) -> list[Task]:
        doubted, tasks = self._doubted(work), []
        for draft in with_overlap(self.review, drafts):
            doubted.difference_update(self.review.locate(draft) if draft.kind != "list" else ())
            tasks.append(draft.model_copy(update={"doubted_left": None if self.is_provisional else len(doubted)}))
        stored = self.review.add_tasks(tasks)
        whole = (number for task in stored if task.kind == "sentence" for number in self.review.locate(task))
        self._asked = frozenset({*work.held_whole, *(number for number in whole if number is not None)})
        return stored


def _extent(finding: Finding) -> range:
    assert finding.section is not None
    return range(finding.section.first, finding.section.last + 1)
