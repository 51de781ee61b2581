"""Labels that belong to single tokens, such as parts of speech, whether they stand in rows or in records."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from spanmend.corpus.formats.tagging import TagReading
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.schemes import UNTAGGED, to_token_tags


class TokenTags:
    name = "a tag for each token"

    def write(self, spans: Spans, length: int) -> list[str]:
        return to_token_tags(spans, length)

    def cannot_hold(self, spans: Spans) -> str | None:
        if any(span.end - span.start > 1 for span in spans):
            return "a tag belongs to one token, and cannot cover several"
        if spaced := next((span.type for span in spans if len(span.type.split()) > 1), None):
            return f"a token's tag cannot have a space in it, as {spaced!r} has"
        return next((f"{UNTAGGED!r} means that a token has no tag" for span in spans if span.type == UNTAGGED), None)


def as_token_spans(sentences: Sequence[Sequence[str]]) -> TagReading:
    span_at = cache(lambda token, tag: Span(token, token + 1, tag))  # a few thousand objects, and not millions
    spans = [tuple(map(span_at, count(), tags)) for tags in sentences]
    for place, tags in enumerate(sentences):
        if UNTAGGED in tags:
            spans[place] = tuple(span for span in spans[place] if span.type != UNTAGGED)
    return TagReading(TokenTags(), spans, {})


def with_untagged_marked(sentences: Sequence[Sentence]) -> list[Sentence]:
    """A sentence with no tag at all is not annotated."""
    return [one if one.spans else one._replace(unannotated=True) for one in sentences]


def left_untagged(old: Sentence, spans: Spans) -> str | None:
    lost = {span.start for span in old.spans} - {span.start for span in spans}
    return f"{old.tokens[min(lost)]!r} would be left with no tag" if lost else None
