"""Tags that their scheme forbids where they stand."""

from collections.abc import Iterator

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus
from spanmend.detect.finding import Finding


def find_malformed(corpus: Corpus) -> Iterator[Finding]:
    """A finding for each such tag. Its fix keeps the spans as they were read, and writes them well-formed."""
    for number, sentence in enumerate(corpus.sentences):
        for tag in sentence.malformed_tags:
            holders = (span[:2] for span in sentence.spans if span.start <= tag.token < span.end)
            start, end = next(holders, (tag.token, tag.token + 1))
            yield Finding(number, start, end, "malformed", f"Malformed tag: {tag.problem}", Edit(), 0.95)
