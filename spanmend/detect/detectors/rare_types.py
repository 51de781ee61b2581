"""Every mention of the rarest types: annotators meet them too seldom to agree, and they are few enough to read."""

from collections.abc import Iterator

from spanmend.corpus.model import Corpus
from spanmend.detect.finding import Finding
from spanmend.detect.kinds import spelled_types
from spanmend.detect.options import DetectOptions

_RAREST = 4
_LARGE_TAG_SET = 10
_TINY_SHARE = 0.01


def rare_types(corpus: Corpus, options: DetectOptions) -> list[str]:
    """The types that the user named; else the four rarest of a large tag set, or the stragglers of a small one."""
    counts = corpus.type_counts
    if options.rare_type:
        return spelled_types(options.rare_type, counts)
    rarest = sorted(counts, key=lambda name: (counts[name], name))[:_RAREST]
    if len(counts) >= _LARGE_TAG_SET:
        return rarest
    stragglers = [name for name in rarest if counts[name] < _TINY_SHARE * counts.total()]
    return stragglers or (rarest[:1] if options.names("rare-type") else [])


def find_rare_types(corpus: Corpus, options: DetectOptions) -> Iterator[Finding]:
    counts = corpus.type_counts
    reasons = {
        name: f"{name} is a rare type: {counts[name]:,} of {counts.total():,} mentions"
        for name in rare_types(corpus, options)
    }
    for number, sentence in enumerate(corpus.sentences if reasons else ()):
        for span in sentence.spans:
            if span.type in reasons:
                yield Finding(number, span.start, span.end, "rare-type", reasons[span.type], confidence=0.1)
