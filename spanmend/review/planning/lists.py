"""<mention, type> pairs out of context: which to list next, and which of a ticked pair's places to ask about."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.detect.mentions import MentionPair, other_types
from spanmend.detect.words import Words
from spanmend.rank.candidate import MOST_OPTIONS, Candidate, Option
from spanmend.review.planning.grouping import GROUP_SIZE
from spanmend.review.record.records import FREQUENT, LISTED, Cue, Item, Task
from spanmend.review.session import Review

_WORTH_A_FIRST_SCREEN, _WORTH_ANOTHER_SCREEN = 50, 1000  # mentions
_MOST_SCREENS_UNASKED = 3
_FEW_PLACES = 5
_PLACES_AT_ONCE = 2
"""Of a pair with many places. Two corrections are enough for the queue to offer the rest in groups."""
_MOST_OTHER_TYPES = 2

type _Key = tuple[Words, str]
type _Place = tuple[int, Span]


class PairLists:
    def __init__(self, review: Review, pairs: Sequence[MentionPair]) -> None:
        self._review, self._pairs = review, pairs

    def screens(self) -> Iterator[Task]:
        """A screen of the commonest pairs if one is due, and then all the surprising ones."""
        review = self._review
        listed = {
            self._key(number, item)
            for task in review.tasks.values()
            if task.kind == "list"
            for number, item in zip(review.locate(task), task.items, strict=True)
            if number is not None
        }
        fresh = [pair for pair in self._pairs if pair.key not in listed]
        frequent = [pair for pair in fresh if pair.is_frequent and self._standing(pair)][:GROUP_SIZE]
        if frequent and self._is_due(frequent):
            yield Task(kind="list", title="The commonest mentions", items=tuple(map(self._item, frequent)))
            listed.update(pair.key for pair in frequent)
        surprising = (
            pair for pair in fresh if not pair.is_frequent and pair.key not in listed and self._standing(pair)
        )
        for screen in batched(surprising, GROUP_SIZE, strict=False):
            yield Task(kind="list", items=tuple(map(self._item, screen)))

    def cleared(self) -> set[_Key]:
        """The surprising pairs that reviewers have passed. A common one may be right, and yet wrong in some place."""
        passed = self._review.resolution.cleared
        return {self._key(number, item) for number, item in passed if item.cues[0].detector == LISTED}

    def picked(self, exclude: set[int]) -> dict[int, tuple[list[Finding], str]]:
        """By sentence: its mentions that were ticked in a list and are to be asked about now, and who ticked one."""
        resolution = self._review.resolution
        if not resolution.picked:
            return {}
        by_key, asked = {pair.key: pair for pair in self._pairs}, self._asked_in_context()
        found: dict[int, tuple[list[Finding], str]] = {}
        for listed_in, item, picker in reversed(resolution.picked):  # the latest is still in the reviewer's mind
            if pair := by_key.get(self._key(listed_in, item)):
                reason = f"Ticked out of context. {pair.reason}".strip()
                for number, span in self._places_to_ask(pair, asked, exclude):
                    findings, _ = found.setdefault(number, ([], picker))
                    findings.append(Finding(number, span.start, span.end, LISTED, reason))
        return found

    def with_options(self, candidate: Candidate, ticked: Sequence[Finding]) -> Candidate:
        """The queue knows no fix for a mistake that the corpus always makes, so the obvious ones are offered."""
        number, corpus = candidate.sentence, self._review.original
        places = {finding.place[:2] for finding in ticked}
        offered = {option.finding.fix for option in candidate.options}
        options: list[Option] = []
        for span in (span for span in self._review.resolution.spans(number) if span[:2] in places):
            others = other_types(corpus, corpus.sentences[number].words(span), span.type)
            retyped = [(span._replace(type=kind),) for kind, _ in others.most_common(_MOST_OTHER_TYPES)]
            fixes = (Edit((span,), added) for added in ((), *retyped))
            options += (
                Option(Finding(number, *span[:2], LISTED, "", fix), False) for fix in fixes if fix not in offered
            )
        room = max(MOST_OPTIONS - len(options), MOST_OPTIONS // 2)
        every = (*candidate.options[:room], *options)[:MOST_OPTIONS]
        return candidate._replace(findings=(*ticked, *candidate.findings), options=every)

    def _is_due(self, pairs: Sequence[MentionPair]) -> bool:
        """One screen at a time, for as long as they find something or judge very many mentions."""
        ballots = [one for one in self._review.resolution.ballots if one.task.lists_frequent_pairs]
        mentions = sum(len(pair.occurrences) for pair in pairs)
        if not ballots:
            return mentions >= _WORTH_A_FIRST_SCREEN
        if ballots[-1].open and not self._review.is_stale(ballots[-1].task):
            return False
        has_found = any(vote.edits for vote in ballots[-1].votes)
        return has_found or (mentions >= _WORTH_ANOTHER_SCREEN and len(ballots) < _MOST_SCREENS_UNASKED)

    def _places_to_ask(self, pair: MentionPair, asked: Mapping[_Place, bool], exclude: set[int]) -> list[_Place]:
        """All of a few places. Of many, two at a time, unless reviewers keep it as often as they change it."""
        spans = self._review.resolution.spans
        free = [(number, span) for number, span in pair.occurrences if number not in exclude and span in spans(number)]
        if len(pair.occurrences) <= _FEW_PLACES:
            return free
        own = [place for place in pair.occurrences if place in asked]
        answers = [span in spans(number) for number, span in own if asked[number, span]]
        kept, changed, waiting = answers.count(True), answers.count(False), len(own) - len(answers)
        return free[: max(0, _PLACES_AT_ONCE - waiting - (kept if kept >= changed else 0))]

    def _asked_in_context(self) -> dict[_Place, bool]:
        """The ticked mentions that a sentence task has pointed at, each with whether that is decided."""
        review = self._review
        return {
            (number, span): ballot.decided
            for ballot in review.resolution.ballots
            if ballot.task.kind == "sentence" and (ballot.decided or ballot.open)
            for number, item in zip(review.locate(ballot.task), ballot.task.items, strict=True)
            for cue in item.cues
            for span in (item.shown if cue.detector == LISTED else ())
            if number is not None and span.start == cue.start
        }

    def _standing(self, pair: MentionPair) -> _Place | None:
        """Its first place that no correction has changed."""
        spans = self._review.resolution.spans
        return next(((number, span) for number, span in pair.occurrences if span in spans(number)), None)

    def _key(self, number: int, item: Item) -> _Key:
        return self._review.original.sentences[number].words(item.listed), item.listed.type

    def _item(self, pair: MentionPair) -> Item:
        number, span = self._standing(pair) or pair.occurrences[0]
        finding = Finding(number, span.start, span.end, FREQUENT if pair.is_frequent else LISTED, pair.reason)
        item = self._review.item(number, None, [Cue.of(finding)])
        return item.model_copy(update={"count": len(pair.occurrences), "marked": tuple(pair.marked)})
