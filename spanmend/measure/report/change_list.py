"""The report's list of every change: why each was made, and how its place reads before and after."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spanmend.corpus.model import Corpus, Spans
from spanmend.corpus.text.display import cut_at_spans, direction, display
from spanmend.detect.run import detect
from spanmend.measure.changes import Change
from spanmend.progress import Progress
from spanmend.review.summary import Summary

Piece = tuple[str, str | None]
"""A stretch of text, and its type if it is a mention."""

_CONTEXT_TOKENS = 14


class Cause(NamedTuple):
    error_group: str = "wrong"
    detector: str = ""
    reason: str = ""
    note: str = ""


def recorded_causes(changes: Sequence[Change], summary: Summary) -> list[Cause]:
    """What the review's log says about each change."""
    columns = summary.corrections[["sentence", "start", "end", *Cause._fields]]
    logged = {row[:3]: Cause(*row[3:]) for row in columns.itertuples(index=False, name=None)}
    return [logged.get((change.sentence, *change.edit.extent[:2]), Cause()) for change in changes]


def inferred_causes(changes: Sequence[Change], original: Corpus, progress: Progress) -> list[Cause]:
    """With no log, a change takes the error group of the most confident finding that suggests it."""
    changed = {change.sentence for change in changes}
    suggested = {
        (finding.sentence, part): Cause(finding.error_group, finding.detector)
        for finding in reversed(detect(original, progress=progress) if changes else [])
        if finding.fix and finding.sentence in changed
        for part in finding.fix.parts()
    }
    return [suggested.get((change.sentence, change.edit), Cause()) for change in changes]


def listed(changes: Sequence[Change], causes: Iterable[Cause], *, with_text: bool) -> list[dict[str, object]]:
    """The rows that the page's script searches and shows. Reasons and notes quote the corpus, so they count as text."""
    return [
        {
            "file": change.file.name,
            "line": change.original.line,
            # Some corpora name a document by its title, which is text.
            "record": change.original.record if with_text else None,
            "kind": change.kind,
            "group": cause.error_group,
            "detector": cause.detector,
            **(_in_context(change) | {"reason": cause.reason, "note": cause.note} if with_text else _positions(change)),
        }
        for change, cause in zip(changes, causes, strict=True)
    ]


def _in_context(change: Change) -> dict[str, object]:
    text, (start, end, _) = display(change.original), change.edit.extent
    first, last = max(start - _CONTEXT_TOKENS, 0), min(end + _CONTEXT_TOKENS, len(text.offsets))
    opening, closing = text.offsets[start][0], text.offsets[end - 1][1]
    return {
        "direction": direction(text.string),
        "left": "… " * (first > 0) + text.string[text.offsets[first][0] : opening],
        "right": text.string[closing : text.offsets[last - 1][1]] + " …" * (last < len(text.offsets)),
        "before": [piece for piece in cut_at_spans(text, change.edit.removed, change.edit.extent) if any(piece)],
        "after": [piece for piece in cut_at_spans(text, change.edit.added, change.edit.extent) if any(piece)],
    }


def _positions(change: Change) -> dict[str, object]:
    def pieces(spans: Spans) -> list[Piece]:
        places = [
            (f"token {end}" if end == start + 1 else f"tokens {start + 1}–{end}", kind) for start, end, kind in spans
        ]
        return [*places] or [("no mention", None)]

    return {"before": pieces(change.edit.removed), "after": pieces(change.edit.added)}
