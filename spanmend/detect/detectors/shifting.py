"""Moving a run of labels along the tokens, across the ends of sentences."""

from bisect import bisect_right
from collections import defaultdict

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.corpus.table.tokens import TokenTable


def shifted_labels(table: TokenTable, mentions: range, shift: int, sentences: range) -> dict[int, Edit]:
    """The edits that move these mentions `shift` tokens later, by sentence. Only `sentences` may change."""
    starts, ends = table.mentions.start[mentions], table.mentions.end[mentions]
    leaving: dict[int, set[Span]] = defaultdict(set)
    moved: list[Span] = []
    for (number, first, end), position, label in zip(
        table.places(starts, ends), starts.tolist(), table.mentions.type[mentions].tolist(), strict=True
    ):
        if number not in sentences:
            continue
        leaving[number].add(Span(first, end, table.types[label]))
        span = Span(position + shift, position + shift + end - first, table.types[label])
        # A mention that slid over the end of a sentence was read as two.
        if first == 0 and moved and (moved[-1].end, moved[-1].type) == (span.start, span.type):
            span = span._replace(start=moved.pop().start)
        moved.append(span)

    arriving: dict[int, list[Span]] = defaultdict(list)
    for start, end, type_name in moved:
        number = bisect_right(table.starts, (start + end - 1) // 2) - 1
        if number in sentences:
            base, limit = table.starts[number : number + 2].tolist()
            arriving[number].append(Span(max(start, base) - base, min(end, limit) - base, type_name))

    edits = {}
    for number in sorted(leaving.keys() | arriving.keys()):
        spans = table.sentences[number].spans
        staying = [span for span in spans if span not in leaving[number]]
        taken = {token for span in staying for token in range(span.start, span.end)}
        fitting = [span for span in arriving[number] if taken.isdisjoint(range(span.start, span.end))]
        edits[number] = Edit.between(spans, [*staying, *fitting])
    return {number: edit for number, edit in edits.items() if edit}
