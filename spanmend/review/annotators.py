"""The corpus's own annotators: how far each agrees with the others, and what review made of their mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.review.resolve.resolution import Resolution, SentenceState

_UPPER_QUANTILE = 0.975
_Z = NormalDist().inv_cdf(_UPPER_QUANTILE)
_FEWEST_DOCUMENTS = 5
"""Fewer say too little about how documents vary, so their sentences stand in for them."""

_Key = tuple[str, str | None]
"""An annotator and a type, or None for all types."""


class AnnotatorRow(NamedTuple):
    """F1 runs from 0 to 100 and shares from 0 to 1. Each `low` and `high` are the ends of a 95% interval."""

    annotator: str
    type: str | None
    """None for all types together."""
    mentions: int
    f1: float | None
    f1_low: float | None
    f1_high: float | None
    judged: int
    changed: int
    """Judged mentions that the corrected corpus does not have in this form."""
    changed_share: float | None
    changed_low: float | None
    changed_high: float | None
    missed: int
    """Mentions of the corrected corpus, in judged places, of which they had marked no word."""


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Comparison(NamedTuple):
    """One annotator's mentions in a sentence against those of each other annotator, summed over the others."""

    document: int
    by_both: int
    by_either: int
    distinct: int
    """The mentions behind these sums. Each counts once, whoever marked it and however often its document has it."""


@dataclass
class _Counts:
    mentions: int = 0
    judged: int = 0
    changed: int = 0
    missed: int = 0


def measure_annotators(resolution: Resolution) -> list[AnnotatorRow]:
    """By name, a row for all types and then one for each type. There are none if the corpus names nobody."""
    counts: dict[_Key, _Counts] = defaultdict(_Counts)
    comparisons: dict[_Key, list[Comparison]] = defaultdict(list)
    for document, sentences in enumerate(_documents_with_annotators(resolution.corpus)):
        for annotator, spans in (version for sentence in sentences for version in sentence.versions):
            counts[annotator, None].mentions += len(spans)
            for span in spans:
                counts[annotator, span.type].mentions += 1
        for key, comparison in _compare(sentences, document):
            comparisons[key].append(comparison)
    for number, state in resolution.sentences.items():
        sentence = resolution.corpus.sentences[number]
        if sentence.versions and not state.conflicts and not state.set_aside:
            _count_judgements(sentence, state, counts)
    keys = sorted(counts.keys() | comparisons.keys(), key=lambda key: (key[0], key[1] is not None, key[1]))
    return [_row(key, counts[key], comparisons[key]) for key in keys]


def span_f1(comparisons: Sequence[Comparison]) -> Estimate:
    """F1 follows from the share of mentions that both of a pair marked, and so do the ends of its interval."""
    if not comparisons:
        return Estimate()
    share = sum(one.by_both for one in comparisons) / sum(one.by_either for one in comparisons)
    low, high = _wilson(share, _effective_size(comparisons, share))
    return Estimate(*(round(100 * 2 * value / (1 + value), 2) for value in (share, low, high)))


def _effective_size(comparisons: Sequence[Comparison], share: float) -> float:
    """How many independent mentions would pin the share down as well as these do (Korn and Graubard's method).

    Pairs with an annotator in common err together, and so do a document's mentions. So the variance is taken
    between documents, and the size is never more than the distinct mentions.
    """
    from scipy.special import stdtrit

    residuals = [one.by_both - share * one.by_either for one in comparisons]
    by_document: dict[int, float] = defaultdict(float)
    for comparison, residual in zip(comparisons, residuals, strict=True):
        by_document[comparison.document] += residual
    if len(by_document) >= _FEWEST_DOCUMENTS:
        residuals = list(by_document.values())
    units, distinct = len(residuals), sum(one.distinct for one in comparisons)
    if units == 1:
        return 1
    total = sum(one.by_either for one in comparisons)
    variance = units / (units - 1) * sum(residual**2 for residual in residuals) / total**2
    if not variance:
        return distinct
    # A variance from few units is itself uncertain, by as much as Student's quantile exceeds the normal one.
    discount = (_Z / float(stdtrit(units - 1, _UPPER_QUANTILE))) ** 2
    return max(1, min(distinct, discount * share * (1 - share) / variance))


def _wilson(share: float, size: float) -> tuple[float, float]:
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def _documents_with_annotators(corpus: Corpus) -> Iterator[list[Sentence]]:
    for file in corpus.files:
        named = (sentence for sentence in file.sentences if sentence.versions)
        yield from (list(sentences) for _, sentences in groupby(named, key=lambda sentence: sentence.document))


def _compare(sentences: Sequence[Sentence], document: int) -> Iterator[tuple[_Key, Comparison]]:
    seen: set[tuple[tuple[str, ...], str]] = set()
    for sentence in sentences:
        if not (other_annotators := len(sentence.versions) - 1):
            continue
        backers = Counter(span for version in sentence.versions for span in version.spans)
        by_type: dict[str | None, list[Span]] = defaultdict(list)
        distinct: Counter[str | None] = Counter()
        for span in backers:
            mention = sentence.words(span), span.type
            for kind in (None, span.type):
                by_type[kind].append(span)
                distinct[kind] += mention not in seen
            seen.add(mention)
        for annotator, own in sentence.versions:
            for kind, marked in by_type.items():
                by_both = sum(backers[span] - 1 for span in marked if span in own)
                by_either = sum(other_annotators if span in own else backers[span] for span in marked)
                yield (annotator, kind), Comparison(document, by_both, by_either, distinct[kind])


def _count_judgements(sentence: Sentence, state: SentenceState, counts: Mapping[_Key, _Counts]) -> None:
    places = _judged_places(sentence, state)
    upheld = _overlapping(state.spans, places)
    for annotator, spans in sentence.versions:
        # That "York" is no mention says nothing about someone's "New York Times", but a mention "York" rules it out.
        judged = [span for span in spans if _is_inside(span, places) or any(map(span.overlaps, upheld))]
        missed = [span for span in upheld if not any(map(span.overlaps, spans))]
        for span in judged:
            for kind in (None, span.type):
                counts[annotator, kind].judged += 1
                counts[annotator, kind].changed += span not in upheld
        for span in missed:
            for kind in (None, span.type):
                counts[annotator, kind].missed += 1


def _judged_places(sentence: Sentence, state: SentenceState) -> list[Span]:
    if state.read_whole:
        return [Span(0, len(sentence.tokens), "")]
    decided = [*state.rejected, *(change.edit for change in state.changes)]
    return [edit.extent for edit in decided if edit]


def _overlapping(spans: Spans, places: Sequence[Span]) -> list[Span]:
    return [span for span in spans if any(map(span.overlaps, places))]


def _is_inside(span: Span, places: Sequence[Span]) -> bool:
    return any(place.start <= span.start and span.end <= place.end for place in places)


def _row(key: _Key, counts: _Counts, comparisons: Sequence[Comparison]) -> AnnotatorRow:
    changed = Estimate()
    if counts.judged:
        share = counts.changed / counts.judged
        changed = Estimate(*(round(value, 4) for value in (share, *_wilson(share, counts.judged))))
    agreement = span_f1(comparisons)
    return AnnotatorRow(*key, counts.mentions, *agreement, counts.judged, counts.changed, *changed, counts.missed)
