"""Replaying a review against a corrected copy, to measure the queue."""

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from spanmend.corpus.comparing.aligning import counterparts_in, may_be_cut_differently, projected
from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Span, Spans
from spanmend.errors import CorpusError, SpanmendError
from spanmend.rank.candidate import Candidate, Outcome
from spanmend.rank.queue import ReviewQueue

SMALLEST_BATCH = 25


class SimulatedReviewer:
    """Answers from the truth, except on a share `noise` of the sentences, which the seed alone decides.

    A mistake overlooks a wrong sentence; on a right one it accepts the suggestion, or else spoils one mention.
    """

    def __init__(self, corpus: Corpus, truth: Sequence[Spans], noise: float = 0, seed: int = 0) -> None:
        if not 0 <= noise <= 1:
            raise SpanmendError(f"--noise is a share from 0 to 1, such as 0.05, not {noise}.")
        self.corpus, self.truth = corpus, truth
        random = Random(seed)
        self._errs = [random.random() < noise for _ in truth]

    def is_wrong(self, number: int) -> bool:
        return self.truth[number] != self.corpus.sentences[number].spans

    def answer(self, candidate: Candidate) -> Spans:
        number = candidate.sentence
        spans = self.corpus.sentences[number].spans
        if not self._errs[number]:
            return self.truth[number]
        if self.is_wrong(number):
            return spans
        if candidate.suggested is not None and candidate.suggested != spans:
            return candidate.suggested
        return spans[1:] if spans else (Span(0, 1, min(self.corpus.type_counts, default="ENTITY")),)


class Figures(NamedTuple):
    """How good an order was. A review is wasted when the sentence needed no change."""

    sentences: int
    wrong: int
    average_precision: float
    wasted_to_50: int
    wasted_to_80: int
    exact_fixes: float
    """The share of exactly right suggestions, among the first half of the wrong sentences shown."""


class OptionFigures(NamedTuple):
    """How good the options were, until 80% of the wrong sentences had been shown."""

    no_drawing: float
    """The share of wrong sentences that the right options alone make exactly right."""
    options_a_screen: float
    ticked_right: float
    ticks_per_find: float


def read_truth(corpus: Corpus, corrected: Corpus) -> list[Spans]:
    """Each sentence's spans in a corrected copy, which must hold the same text."""
    sentences, answers = corpus.sentences, counterparts_in(corpus, corrected)
    if may_be_cut_differently(*corpus.files, *corrected.files):
        truth = projected(sentences, answers)
        if len(truth) == len(sentences):
            return truth
        raise CorpusError(
            corpus.locate(len(truth))[0].path,
            "from here on, the truth has another text. Give a copy of the same text.",
            sentences[len(truth)].line,
        )
    for number, (ours, theirs) in enumerate(zip(sentences, answers, strict=False)):
        if ours.tokens != theirs.tokens:
            problem = f"the tokens differ from those at line {ours.line} of {corpus.locate(number)[0].path}"
            path = corrected.locate(min(number, len(corrected.sentences) - 1))[0].path
            raise CorpusError(path, f"{problem}. Give a copy of the same text.", theirs.line)
    if len(sentences) != len(answers):
        counts = f"The truth has {len(answers):,} sentences and the corpus {len(sentences):,}"
        raise SpanmendError(f"{counts}. Give a copy of the same text.")
    return [sentence.spans for sentence in answers]


def batch_size(read: int, least: int = SMALLEST_BATCH) -> int:
    """Late in a long review, batches grow to a tenth of what has been read beyond the first 1,000 sentences."""
    return max(least, (read - 1000) // 10)


def replay(queue: ReviewQueue, reviewer: SimulatedReviewer, batch: int = SMALLEST_BATCH) -> Iterator[Candidate]:
    """Every sentence as the queue shows it. The queue hears the answers of a batch only after showing all of it."""
    if batch < SMALLEST_BATCH:
        raise SpanmendError(
            f"--batch must be at least {SMALLEST_BATCH}, not {batch}: a team has many tasks open at once."
        )
    outcomes: dict[int, Outcome] = {}
    while True:
        queue.learn(outcomes)
        shown = queue.best(batch_size(len(outcomes), batch))
        if not shown:
            return
        yield from shown
        for candidate in shown:
            offered = tuple(option.finding for option in candidate.options)
            outcomes[candidate.sentence] = Outcome(reviewer.answer(candidate), offered=offered)


def measure(shown: Iterable[Candidate], reviewer: SimulatedReviewer) -> Figures:
    """Score an order against the truth. It is read only as far as the last wrong sentence."""
    wrong = sum(map(reviewer.is_wrong, range(len(reviewer.truth))))
    if not wrong:
        return Figures(len(reviewer.truth), 0, 0, 0, 0, 0)
    wasted: list[int] = []
    exact: list[bool] = []
    for read, candidate in enumerate(shown):
        if reviewer.is_wrong(candidate.sentence):
            wasted.append(read - len(wasted))
            exact.append(candidate.suggested == reviewer.truth[candidate.sentence])
            if len(wasted) == wrong:
                break
    precision = sum(found / (found + waste) for found, waste in enumerate(wasted, 1)) / wrong
    half, most = math.ceil(0.5 * wrong), math.ceil(0.8 * wrong)
    shares = round(precision, 3), round(sum(exact[:half]) / half, 3)
    return Figures(len(reviewer.truth), wrong, shares[0], wasted[half - 1], wasted[most - 1], shares[1])


def measure_options(shown: Iterable[Candidate], reviewer: SimulatedReviewer) -> OptionFigures:
    """An option is right if the truth has all that it adds, and nothing that it removes."""
    most = math.ceil(0.8 * sum(map(reviewer.is_wrong, range(len(reviewer.truth)))))
    screens = options = found = mended = 0
    ticks: list[bool] = []
    for candidate in shown if most else ():
        truth, right = set(reviewer.truth[candidate.sentence]), []
        for option in candidate.options:
            fix = option.finding.fix or Edit()
            is_right = fix.is_made_in(reviewer.truth[candidate.sentence])
            if is_right:
                right.append(fix)
            if option.ticked:
                ticks.append(is_right)
        screens, options = screens + 1, options + len(candidate.options)
        if reviewer.is_wrong(candidate.sentence):
            mended += set(Edit.union(right).apply(reviewer.corpus.sentences[candidate.sentence].spans)) == truth
            if (found := found + 1) == most:
                break
    return OptionFigures(
        no_drawing=round(mended / max(most, 1), 3),
        options_a_screen=round(options / max(screens, 1), 2),
        ticked_right=round(sum(ticks) / max(len(ticks), 1), 3),
        ticks_per_find=round(len(ticks) / max(most, 1), 2),
    )
