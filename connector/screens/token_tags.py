"""A sentence in which every token has a tag. The editor holds only the doubted ones, and a line above it shows all."""

from connector.screens.markup import escape, paragraph, words
from spanmend.corpus.model import Spans
from spanmend.corpus.text.display import direction
from spanmend.review.record.records import Item


def doubted_tags(item: Item, spans: Spans) -> Spans:
    """Those of the spans whose token a finding is about, or that differ from what the item has."""
    places = {cue.place.bounds for cue in item.findings}
    return tuple(span for span in spans if span.bounds in places or span not in item.shown)


def all_tags(item: Item) -> str:
    """Each word with its tag below it."""
    text, tags = item.text, {span.start: span.type for span in item.shown}
    doubted = {span.start for span in doubted_tags(item, item.shown)}
    cells = (
        f'<span class="{"doubted" * (token in doubted)}">{words(text, token, token + 1)}'
        f"<small>{escape(tags.get(token, '_'))}</small></span>"
        for token in range(len(text.offsets))
    )
    return paragraph(f'<bdi dir="{direction(text.string)}">{"".join(cells)}</bdi>', "tags")
