"""Moving a run of labels along the tokens, across the ends of sentences."""

from bisect import bisect_right
from collections import defaultdict

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.flat import FlatText


def shifted_labels(flat: FlatText, mentions: range, shift: int, sentences: range) -> dict[int, Edit]:
    """The edits that move these mentions `shift` tokens later, by sentence. Only `sentences` may change."""
    starts, ends = flat.mention_starts[mentions], flat.mention_ends[mentions]
    leaving: dict[int, set[Span]] = defaultdict(set)
    moved: list[Span] = []
    for (number, first, end), position, label in zip(
        flat.places(starts, ends), starts.tolist(), flat.mention_types[mentions].tolist(), strict=True
    ):
        if number not in sentences:
            continue
        leaving[number].add(Span(first, end, flat.types[label]))
        span = Span(position + shift, position + shift + end - first, flat.types[label])
        # A mention that slid over the end of a sentence was read as two.
        if first == 0 and moved and (moved[-1].end, moved[-1].type) == (span.start, span.type):
            span = span._replace(start=moved.pop().start)
        moved.append(span)

    arriving: dict[int, list[Span]] = defaultdict(list)
    for start, end, type_name in moved:
        number = bisect_right(flat.offsets, (start + end - 1) // 2) - 1
        if number in sentences:
            base, limit = flat.offsets[number : number + 2].tolist()
            arriving[number].append(Span(max(start, base) - base, min(end, limit) - base, type_name))

    edits = {}
    for number in sorted(leaving.keys() | arriving.keys()):
        spans = flat.sentences[number].spans
        staying = [span for span in spans if span not in leaving[number]]
        taken = {token for span in staying for token in range(span.start, span.end)}
        fitting = [span for span in arriving[number] if taken.isdisjoint(range(span.start, span.end))]
        edits[number] = Edit.between(spans, [*staying, *fitting])
    return {number: edit for number, edit in edits.items() if edit}
