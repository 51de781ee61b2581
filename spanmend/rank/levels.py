"""The flat labellings that the models work on.

A flat corpus is one level, and so is one with a tag for each token. A nested corpus has two: its outermost mentions,
and the insides of all mentions, each of which is read as a little sentence of its own. The same models rank each level.
A level numbers its own sentences, and translates verdicts and opinions one way, and findings and scores the other.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.corpus.nesting import outermost
from spanmend.corpus.table.arrays import Integers, Probabilities, ranges
from spanmend.corpus.table.tokens import TokenTable
from spanmend.detect.finding import Finding
from spanmend.opinions.opinion import Opinion, Version
from spanmend.rank.candidate import Outcome
from spanmend.rank.reviewed import Reviewed
from spanmend.rank.settings import TAGGING


class Level:
    """The corpus as it is."""

    scope = ""
    """What a reason adds to a count that was made on this level."""

    def __init__(self, table: TokenTable, sentence_of: Integers) -> None:
        self.table = table.with_common_types(TAGGING.most_types)
        self.sentence_of = sentence_of
        """For each of its sentences that are under review, the corpus's sentence. They are in order."""

    def rows(self, numbers: Iterable[int]) -> list[int]:
        """Its own sentences for some of the corpus's."""
        wanted = np.fromiter(numbers, np.int64)
        first, end = (np.searchsorted(self.sentence_of, wanted, side) for side in ("left", "right"))
        return list(ranges(first, end)[1].tolist())

    def by_sentence(self, scores: Probabilities, count: int) -> Probabilities:
        """For each of the corpus's sentences, the probability that any of its own is wrong."""
        return scores

    def reviewed(self, reviewed: Reviewed) -> Reviewed:
        return reviewed

    def opinions(self, opinions: Sequence[Opinion]) -> Sequence[Opinion]:
        return opinions

    def places(self, number: int, place: Span) -> Iterator[tuple[int, Span]]:
        """Where a place in the corpus lies on this level."""
        yield number, place

    def in_corpus(self, finding: Finding, reviewed: Reviewed) -> Finding | None:
        """A finding on this level as one in the corpus, if it makes sense there."""
        return finding


class OuterLevel(Level):
    """The outermost mentions."""

    def __init__(self, table: TokenTable, corpus: Corpus) -> None:
        super().__init__(table, np.arange(len(corpus.sentences)))
        self.scope = ", counting outermost mentions" if corpus.nests else ""
        self._nestings = {
            (inner.type, outer.type)
            for sentence in (corpus.sentences if corpus.nests else ())
            for outer in sentence.spans
            for inner in filter(outer.holds, sentence.spans)
        }

    def reviewed(self, reviewed: Reviewed) -> Reviewed:
        def outer(number: int, outcome: Outcome) -> Outcome:
            spans = outermost(outcome.spans)
            rejected = (edit for edit in outcome.rejected if edit.fits(spans))
            return Outcome(spans, outcome.whole, tuple(rejected))

        outcomes = {number: outer(number, outcome) for number, outcome in reviewed.outcomes.items()}
        return Reviewed(self.table.sentences[: len(self.sentence_of)], outcomes)

    def opinions(self, opinions: Sequence[Opinion]) -> Sequence[Opinion]:
        def outer(version: Version) -> Version:
            spans = outermost(version.spans)
            unjudged = (span for span in version.unjudged if not any(other.holds(span) for other in spans))
            return version._replace(spans=spans, unjudged=tuple(unjudged))

        return [one._replace(versions={n: outer(version) for n, version in one.versions.items()}) for one in opinions]

    def in_corpus(self, finding: Finding, reviewed: Reviewed) -> Finding | None:
        """A new mention takes the place of those inside it, unless their types are known to nest in its own."""
        removed, added = finding.fix or Edit()
        gone = (
            old
            for old in removed
            if not any(
                new.holds(old) and new.type != old.type and (old.type, new.type) in self._nestings for new in added
            )
        )
        return _allowed(finding, Edit(tuple(gone), added), reviewed)


class _Inside(NamedTuple):
    """A mention's tokens as a sentence. They stand between two tokens that name its type."""

    sentence: int
    mention: Span

    @property
    def offset(self) -> int:
        """What to add to a position here, to get that in the whole sentence."""
        return self.mention.start - 1

    def spans(self, spans: Iterable[Span]) -> Spans:
        return tuple(span.shifted(-self.offset) for span in outermost(filter(self.mention.holds, spans)))

    def as_sentence(self, whole: Sentence) -> Sentence:
        edge = f"⟨{self.mention.type}⟩"
        return Sentence((edge, *whole.words(self.mention), edge), self.spans(whole.spans), document=whole.document)


class InnerLevel(Level):
    """What lies directly inside each mention, at any depth."""

    scope = " inside mentions"

    def __init__(self, corpus: Corpus, reference: Corpus | None) -> None:
        self._insides = _insides(corpus.sentences)
        files = (*corpus.files, *(reference.files if reference else ()))
        sentences = [
            [one.as_sentence(file.sentences[one.sentence]) for one in _insides(file.sentences)] for file in files
        ]
        super().__init__(TokenTable(sentences), np.array([one.sentence for one in self._insides], np.int64))

    def by_sentence(self, scores: Probabilities, count: int) -> Probabilities:
        combined: Probabilities = -np.expm1(np.bincount(self.sentence_of, np.log1p(-np.minimum(scores, 0.999)), count))
        return combined

    def reviewed(self, reviewed: Reviewed) -> Reviewed:
        outcomes = {}
        for row in self.rows(reviewed.outcomes):
            inside = self._insides[row]
            spans, whole, rejected, _ = reviewed.outcomes[inside.sentence]
            # Once the mention itself has moved or gone, its tokens are no inside to learn from.
            if any(span.bounds == inside.mention.bounds for span in spans):
                own = (edit.shifted(-inside.offset) for edit in rejected if edit and inside.mention.holds(edit.extent))
                outcomes[row] = Outcome(inside.spans(spans), whole, tuple(own))
            else:
                outcomes[row] = Outcome(self.table.sentences[row].spans)
        return Reviewed(self.table.sentences[: len(self._insides)], outcomes)

    def opinions(self, opinions: Sequence[Opinion]) -> Sequence[Opinion]:
        def inner(opinion: Opinion) -> Iterator[tuple[int, Version]]:
            for row in self.rows(opinion.versions):
                inside = self._insides[row]
                version = opinion.versions[inside.sentence]
                if any(span.bounds == inside.mention.bounds for span in version.spans):
                    yield row, Version(inside.spans(version.spans), inside.spans(version.unjudged))

        return [opinion._replace(versions=dict(inner(opinion))) for opinion in opinions if opinion.nests]

    def places(self, number: int, place: Span) -> Iterator[tuple[int, Span]]:
        for row in self.rows([number]):
            if self._insides[row].mention.holds(place):
                yield row, place.shifted(-self._insides[row].offset)

    def in_corpus(self, finding: Finding, reviewed: Reviewed) -> Finding | None:
        inside = self._insides[finding.sentence]
        fix = (finding.fix or Edit()).shifted(inside.offset)
        if not all(map(inside.mention.holds, fix.added)):
            return None
        pattern = finding.pattern and f"{finding.pattern}, inside another mention"
        return _allowed(finding._replace(sentence=inside.sentence, pattern=pattern), fix, reviewed)


def levels_of(corpus: Corpus, reference: Corpus | None, table: TokenTable) -> list[Level]:
    """`table` holds the outermost mentions of the corpus and the reference."""
    if not (table.has_inner_mentions or corpus.nests):
        return [Level(table, np.arange(len(corpus.sentences)))]
    inner = [InnerLevel(corpus, reference)] if corpus.nests else []
    return [OuterLevel(table, corpus), *(level for level in inner if len(level.sentence_of) and level.table.types)]


def _insides(sentences: Sequence[Sentence]) -> list[_Inside]:
    return [
        _Inside(number, span)
        for number, sentence in enumerate(sentences)
        for span in {span.bounds: span for span in sentence.spans if span.end - span.start > 1}.values()
    ]


def _allowed(finding: Finding, fix: Edit, reviewed: Reviewed) -> Finding | None:
    """With this fix, less what the sentence has already."""
    spans = reviewed.spans(finding.sentence)
    fix = Edit(fix.removed, tuple(span for span in fix.added if span not in spans))
    if not fix or not reviewed.allows(finding.sentence, fix):
        return None
    return finding._replace(start=fix.extent.start, end=fix.extent.end, fix=fix)
