"""How far a corpus's annotators agree, where several of them labelled the same text."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import TypedDict

from spanmend.corpus.model import Sentence


class AnnotatorAgreement(TypedDict):
    """Each figure is a span F1 from 0 to 100, pooled over every pair of annotators of a sentence."""

    sentences: int
    """Those that have several annotators."""
    disputed_sentences: int
    f1: float | None
    """None if nobody marked a mention."""
    by_type: dict[str, float]
    by_annotator: dict[str, float | None]
    """Each against all the others."""


def annotator_agreement(sentences: Iterable[Sentence]) -> AnnotatorAgreement | None:
    labellings = Counter(sentence.versions for sentence in sentences if len(sentence.versions) > 1)
    if not labellings:
        return None
    by_type, by_annotator = _Tally(), _Tally()
    for versions, times in labellings.items():
        for first, second in combinations(versions, 2):
            shared = set(first.spans).intersection(second.spans)
            for span in (*first.spans, *second.spans):
                by_type.count(span.type, times * (span in shared), times)
            for name in (first.annotator, second.annotator):
                by_annotator.count(name, times * 2 * len(shared), times * (len(first.spans) + len(second.spans)))
    disputed = (times for versions, times in labellings.items() if len({one.spans for one in versions}) > 1)
    return AnnotatorAgreement(
        sentences=labellings.total(),
        disputed_sentences=sum(disputed),
        f1=_percent(by_type.matched.total(), by_type.marked.total()),
        by_type={kind: by_type.f1(kind) or 0 for kind, _ in by_type.marked.most_common()},
        by_annotator={name: by_annotator.f1(name) for name in sorted(by_annotator.marked)},
    )


class _Tally:
    """Mentions that one of a pair marked, and those among them that the other marked too."""

    def __init__(self) -> None:
        self.matched: Counter[str] = Counter()
        self.marked: Counter[str] = Counter()

    def count(self, name: str, matched: int, marked: int) -> None:
        self.matched[name] += matched
        self.marked[name] += marked

    def f1(self, name: str) -> float | None:
        return _percent(self.matched[name], self.marked[name])


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None
