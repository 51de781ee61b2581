"""A place in its sentence, for one line of a terminal."""

from spanmend.corpus.model import Corpus, Span, Spans
from spanmend.corpus.text.display import excerpt


def in_context(corpus: Corpus, number: int, spans: Spans, place: Span) -> str:
    """Where every token has a tag, only the place shows its own: brackets around each word would hide it."""
    shown = filter(place.overlaps, spans) if corpus.layer_kind == "tags" else spans
    return excerpt(corpus.sentences[number], tuple(shown), place)
