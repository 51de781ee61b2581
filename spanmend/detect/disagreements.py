"""Places where the corpus's annotators differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.corpus.text import bracketed, display
from spanmend.detect.finding import Finding

DISAGREES = "disagrees"
_IN_MAJORITY, _IN_A_TIE = 0.8, 0.55
_MINORITY_WEIGHT = 0.6
_SHARE_WRONG, _FEWEST_ERRORS = 0.03, 10


def find_disagreements(corpus: Corpus) -> Iterator[Finding]:
    """A finding for each version of a place that is not the corpus's. Its fix is that version."""
    backed = [
        finding
        for number, sentence in enumerate(corpus.sentences)
        if len(sentence.versions) > 1 and any(version.spans != sentence.spans for version in sentence.versions)
        for place in _disputed_places(sentence)
        for finding in _findings(number, sentence, place)
    ]
    # Few mentions are wrong. Annotators who contradict the corpus far more often than that are mostly wrong themselves.
    likely_errors = max(_FEWEST_ERRORS, _SHARE_WRONG * corpus.type_counts.total())
    times = Counter(backers for backers, _ in backed)
    for backers, finding in backed:
        yield finding._replace(confidence=round(finding.confidence * min(1, likely_errors / times[backers]), 3))


def _disputed_places(sentence: Sentence) -> list[Span]:
    """The stretches of overlapping mentions that not everyone has."""
    labellings = [{*sentence.spans}, *({*version.spans} for version in sentence.versions)]
    disputed = set.union(*labellings) - set.intersection(*labellings)
    return [cluster.extent for cluster in Edit(added=tuple(disputed)).parts()]


def _findings(number: int, sentence: Sentence, place: Span) -> Iterator[tuple[tuple[str, ...], Finding]]:
    """Each with the annotators who back it."""
    backers: dict[Spans, list[str]] = defaultdict(list)
    for annotator, spans in sentence.versions:
        backers[tuple(filter(place.overlaps, spans))].append(annotator or "unnamed")
    present = tuple(filter(place.overlaps, sentence.spans))

    def says(spans: Spans) -> str:
        labelled = bracketed(display(sentence), spans, place)
        return f"{', '.join(backers[spans])}: {labelled if spans else f'“{labelled}” is no mention'}"

    for spans, names in backers.items():
        if spans != present:
            reason = " · ".join(map(says, sorted(backers, key=lambda other: other != spans)))
            confidence = _confidence(len(names), len(sentence.versions))
            fix = Edit.between(present, spans)
            finding = Finding(number, place.start, place.end, DISAGREES, reason, fix, confidence, "inconsistent")
            witness = repr((names, *([span.type for span in side] for side in fix)))
            yield tuple(names), finding._replace(witness=witness)


def _confidence(backers: int, annotators: int) -> float:
    if 2 * backers < annotators:
        return round(_MINORITY_WEIGHT * backers / annotators, 3)
    return _IN_A_TIE if 2 * backers == annotators else _IN_MAJORITY
