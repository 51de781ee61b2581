"""Spans as Label Studio results, and results as spans. Offsets are code points, both ways."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from spanmend.corpus.formats.records.offsets.regions import BadRegion, in_quotes, read_region
from spanmend.corpus.model import Span, Spans, Text
from spanmend.corpus.nesting import first_overlap
from spanmend.corpus.text.display import covering_tokens

MODEL_VERSION = "spanmend"
"""One for a review's whole life: Label Studio shows only the predictions of the version that the project names.

A model that is retrained adds a hyphen and a digest.
"""

DOUBT = "(doubted)"
"""The label of a doubted place, which is only marked."""

Result = dict[str, Any]
Mark = Sequence[Any]
"""A mention as task data holds it: its first character, the character after its last, and its type."""


class ReadSpans(NamedTuple):
    """What an answer's regions say. With a problem there are no spans: nothing is guessed."""

    spans: Spans
    adjustments: list[str]
    problem: str | None


def to_marks(spans: Iterable[Span], text: Text) -> list[Mark]:
    return [[text.offsets[start][0], text.offsets[end - 1][1], kind] for start, end, kind in spans]


def to_regions(marks: Iterable[Mark], string: str, from_name: str, to_name: str, id_prefix: str) -> list[Result]:
    return [
        {
            "id": f"{id_prefix}{number}",
            "from_name": from_name,
            "to_name": to_name,
            "type": "labels",
            "value": {"start": start, "end": end, "text": string[start:end], "labels": [kind]},
        }
        for number, (start, end, kind) in enumerate(marks)
    ]


def to_prediction(result: list[Result], score: float | None, version: str = MODEL_VERSION) -> dict[str, Any]:
    return {"model_version": version, "score": score, "result": result}


def review_prediction(data: Mapping[str, Any], score: float) -> dict[str, Any]:
    """A review task's one prediction: the spans to edit, the doubted places, the ticks, and the task's key.

    The key stays in a draft, and so shows in the answer that this prediction is what the editor opened with.
    """
    spans = data["spans"] if data.get("drawn") is None else data["drawn"]
    doubts = to_regions(data.get("doubts") or (), data["text"], "doubt", "text", "f")
    result = [region | {"readonly": True} for region in doubts] + to_regions(spans, data["text"], "label", "text", "o")
    if ticked := data.get("ticked"):
        result.append(_on_the_text("ticked", "choices", {"choices": list(map(str, ticked))}))
    if key := data.get("key"):
        result.append(_on_the_text("task", "textarea", {"text": [key]}))
    return to_prediction(result, score)


def _on_the_text(control: str, kind: str, value: Result) -> Result:
    return {"id": control, "from_name": control, "to_name": "text", "type": kind, "value": value}


def read_spans(results: Iterable[Mapping[str, Any]], from_name: str, text: Text) -> ReadSpans:
    """The regions of one control, on the tokens of `text`. They may overlap."""
    regions = [
        result for result in results or () if isinstance(result, Mapping) and result.get("from_name") == from_name
    ]
    marks, problem = read_marks(regions, text.string)
    return ReadSpans((), [], problem) if problem else _on_tokens(marks, text)


def read_marks(regions: Iterable[Mapping[str, Any]], string: str) -> tuple[list[Mark], str | None]:
    """Where the regions lie in a text, with their types; or no marks, and what is wrong with the first bad region."""
    try:
        return [read_region(region, string) for region in regions], None
    except BadRegion as problem:
        return [], str(problem)


def place_marks(marks: Iterable[Mark], text: Text, *, nests: bool = False) -> ReadSpans:
    """Marks as spans of whole tokens, which may overlap only if `nests`."""
    placed = _on_tokens(marks, text)
    if not nests and (overlap := first_overlap(placed.spans)):
        left, right = (f"{in_quotes(_covered(text, *span[:2]))} ({span.type})" for span in overlap)
        return ReadSpans((), [], f"{left} and {right} overlap, and a word can be in only one mention.")
    return placed


def _on_tokens(marks: Iterable[Mark], text: Text) -> ReadSpans:
    spans, adjustments = set(), []
    for start, end, kind in marks:
        if (tokens := _find_tokens(text, start, end)) is None:
            before = text.string[max(0, start - 20) : start]
            return ReadSpans((), [], f"A {kind} mention covers no word, only the space after {in_quotes(before)}.")
        selected, covered = text.string[start:end], _covered(text, *tokens)
        if covered.strip() != selected.strip():
            adjustments.append(f"{in_quotes(selected)} was widened to whole tokens: {in_quotes(covered)}.")
        spans.add(Span(*tokens, kind))
    return ReadSpans(tuple(sorted(spans)), adjustments, None)


def _find_tokens(text: Text, start: int, end: int) -> tuple[int, int] | None:
    """The tokens of a selection. One that fits tokens exactly is not trimmed, since a token may itself be blank."""
    first, last = bisect_left(text.offsets, start, key=itemgetter(0)), bisect_left(text.offsets, end, key=itemgetter(1))
    exact = first <= last < len(text.offsets) and (text.offsets[first][0], text.offsets[last][1]) == (start, end)
    return (first, last + 1) if exact else covering_tokens(text, start, end)


def _covered(text: Text, first: int, end: int) -> str:
    return text.string[text.offsets[first][0] : text.offsets[end - 1][1]]
