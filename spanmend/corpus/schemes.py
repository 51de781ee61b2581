"""Tag schemes: from tags to spans and back."""

from collections.abc import Iterable, Sequence

from spanmend.corpus.model import Span, Spans


def to_bio(spans: Iterable[Span], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, kind in spans:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags


def from_bio(tags: Sequence[str]) -> Spans:
    spans: list[Span] = []
    for at, tag in enumerate(tags):
        if tag != "O":
            if tag[0] == "I" and spans and spans[-1].end == at and spans[-1].type == tag[2:]:
                spans[-1] = Span(spans[-1].start, at + 1, tag[2:])
            else:
                spans.append(Span(at, at + 1, tag[2:]))
    return tuple(spans)
