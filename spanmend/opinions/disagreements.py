"""Places where an opinion differs from the corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.corpus.nesting import extent_of, merged_extents
from spanmend.corpus.text.display import bracketed, display
from spanmend.detect.finding import Finding
from spanmend.detect.selection import DISAGREES
from spanmend.opinions.opinion import Opinion, Version
from spanmend.opinions.sources.annotators import UNNAMED

_IN_MAJORITY, _IN_A_TIE = 0.8, 0.55
_MINORITY_WEIGHT = 0.6
_SHARE_WRONG, _FEWEST_ERRORS = 0.03, 10


def find_disagreements(corpus: Corpus, opinions: Sequence[Opinion]) -> list[Finding]:
    """A finding for each version of a place that is not the corpus's. Its fix is that version.

    Its confidence comes from a plain count of heads. The ranking's model has a better one.
    """
    versions: dict[int, dict[str, Version]] = defaultdict(dict)
    for opinion in opinions:
        for number, version in opinion.versions.items():
            versions[number][opinion.name] = version
    findings = [
        finding
        for number, by_name in sorted(versions.items())
        for place in _disputed_places(corpus.sentences[number].spans, by_name)
        for finding in _findings(number, corpus.sentences[number], by_name, place)
    ]
    # Few mentions are wrong. Opinions that contradict the corpus far more often than that are mostly wrong themselves.
    likely_errors = max(_FEWEST_ERRORS, _SHARE_WRONG * corpus.type_counts.total())
    times = Counter(finding.backers for finding in findings)
    return [
        one._replace(confidence=round(one.confidence * min(1, likely_errors / times[one.backers]), 3))
        for one in findings
    ]


def _disputed_places(present: Spans, versions: dict[str, Version]) -> list[Span]:
    """The stretches of overlapping mentions that not everyone has."""
    disputed = {span for one in versions.values() if one.spans != present for span in {*one.spans} ^ {*present}}
    return merged_extents(disputed)


def _findings(number: int, sentence: Sentence, versions: dict[str, Version], place: Span) -> Iterator[Finding]:
    present = tuple(filter(place.overlaps, sentence.spans))
    backers: dict[Spans, list[str]] = defaultdict(list)
    if sentence.versions:
        backers[present].append(sentence.versions[0].annotator or UNNAMED)
    heads = 1
    for name, version in versions.items():
        spans = tuple(filter(place.overlaps, version.spans))
        if spans != present or not any(map(place.overlaps, version.unjudged)):
            backers[spans].append(name)
            heads += 1

    def says(spans: Spans) -> str:
        labelled = bracketed(display(sentence), spans, extent_of((place, *spans)))
        return f"{', '.join(backers[spans])}: {labelled if spans else f'“{labelled}” is no mention'}"

    for spans, names in backers.items():
        if spans != present:
            why = "".join(f" ({versions[name].reason})" for name in names if versions[name].reason)
            reason = " · ".join([says(spans) + why, *(says(other) for other in backers if other != spans)])
            fix, confidence = Edit.between(present, spans), _confidence(len(names), heads)
            yield Finding(
                number, place.start, place.end, DISAGREES, reason, fix, confidence, "inconsistent", backers=tuple(names)
            )


def _confidence(backers: int, heads: int) -> float:
    if 2 * backers < heads:
        return round(_MINORITY_WEIGHT * backers / heads, 3)
    return _IN_A_TIE if 2 * backers == heads else _IN_MAJORITY
