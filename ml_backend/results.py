"""Spans as Label Studio results, and results as spans. Offsets are code points, both ways."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from spanmend.corpus.edits import first_overlap
from spanmend.corpus.model import Span, Spans, Text
from spanmend.corpus.text import covering_tokens

MODEL_VERSION = "spanmend"
"""One for a project's whole life: Label Studio shows only the predictions of the version that the project names."""

Result = dict[str, Any]
Mark = Sequence[Any]
"""A mention as task data holds it: its first character, the character after its last, and its type."""


class ReadSpans(NamedTuple):
    """What an answer's regions say. With a problem there are no spans: nothing is guessed."""

    spans: Spans
    adjustments: list[str]
    problem: str | None


class _Unreadable(Exception):
    """A region that cannot be put on tokens. The message is for the reviewer who drew it."""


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


def to_prediction(result: list[Result], score: float | None) -> dict[str, Any]:
    return {"model_version": MODEL_VERSION, "score": score, "result": result}


def review_prediction(data: Mapping[str, Any], score: float) -> dict[str, Any]:
    """A sentence task's one prediction: its spans to edit, and the fix, read-only, on the second copy of the text."""
    original = to_regions(data["spans"], data["text"], "label", "text", "o")
    fix = to_regions(data.get("fix") or (), data["text"], "fix", "fix_text", "f")
    return to_prediction(original + [region | {"readonly": True} for region in fix], score)


def read_spans(results: Iterable[Mapping[str, Any]], from_name: str, text: Text) -> ReadSpans:
    """The regions of one control, on the tokens of `text`."""
    regions = [
        result for result in results or () if isinstance(result, Mapping) and result.get("from_name") == from_name
    ]
    marks, problem = read_marks(regions, text.string)
    return ReadSpans((), [], problem) if problem else place_marks(marks, text)


def read_marks(regions: Iterable[Mapping[str, Any]], string: str) -> tuple[list[Mark], str | None]:
    """Where the regions lie in a text, with their types; or no marks, and what is wrong with the first bad region."""
    try:
        return [_read_mark(region, string) for region in regions], None
    except _Unreadable as problem:
        return [], str(problem)


def place_marks(marks: Iterable[Mark], text: Text) -> ReadSpans:
    """Marks as spans of whole tokens."""
    spans, adjustments = set(), []
    for start, end, kind in marks:
        if (tokens := _find_tokens(text, start, end)) is None:
            before = text.string[max(0, start - 20) : start]
            return ReadSpans((), [], f"A {kind} mention covers no word, only the space after {_quote(before)}.")
        selected, covered = text.string[start:end], _covered(text, *tokens)
        if covered.strip() != selected.strip():
            adjustments.append(f"{_quote(selected)} was widened to whole tokens: {_quote(covered)}.")
        spans.add(Span(*tokens, kind))
    if overlap := first_overlap(spans):
        left, right = (f"{_quote(_covered(text, *span[:2]))} ({span.type})" for span in overlap)
        return ReadSpans((), [], f"{left} and {right} overlap, and a word can be in only one mention.")
    return ReadSpans(tuple(sorted(spans)), adjustments, None)


def _find_tokens(text: Text, start: int, end: int) -> tuple[int, int] | None:
    """The tokens of a selection. One that fits tokens exactly is not trimmed, since a token may itself be blank."""
    first, last = bisect_left(text.offsets, start, key=itemgetter(0)), bisect_left(text.offsets, end, key=itemgetter(1))
    exact = first <= last < len(text.offsets) and (text.offsets[first][0], text.offsets[last][1]) == (start, end)
    return (first, last + 1) if exact else covering_tokens(text, start, end)


def _read_mark(region: Mapping[str, Any], string: str) -> Mark:
    value = region.get("value")
    if not isinstance(value, Mapping) or not (_is_offset(value.get("start")) and _is_offset(value.get("end"))):
        raise _Unreadable("A mention does not say where in the text it lies.")
    start, end = _locate(int(value["start"]), int(value["end"]), value.get("text"), string)
    labels = value.get("labels")
    if not labels or not isinstance(labels, list) or not all(label and isinstance(label, str) for label in labels):
        raise _Unreadable(f"{_quote(string[start:end])} is marked but has no type.")
    if len(set(labels)) > 1:
        raise _Unreadable(f"{_quote(string[start:end])} has several types ({', '.join(labels)}); it can have only one.")
    return start, end, labels[0]


def _is_offset(value: object) -> bool:
    return type(value) is int or (isinstance(value, float) and value.is_integer())


def _locate(start: int, end: int, claimed: object, string: str) -> tuple[int, int]:
    """The region in code points. Some editors count UTF-16 units, which the region's own text gives away."""
    if not isinstance(claimed, str) or not claimed:
        if not 0 <= start < end <= len(string):
            raise _Unreadable(f"A mention lies at characters {start} to {end}, but the text has {len(string)}.")
        return start, end
    for form in (_as_quoted, _as_rendered):
        for first, last in _readings(start, end, string):
            if form(string[first:last]) == form(claimed):
                return first, last
    raise _Unreadable(f"The mention {_quote(claimed)} is not at characters {start} to {end} of this text.")


def _readings(start: int, end: int, string: str) -> Iterator[tuple[int, int]]:
    """Where the offsets lie if they count code points, and then if they count UTF-16 units."""
    if 0 <= start < end <= len(string):
        yield start, end
    units = string.encode("utf-16-le", "surrogatepass")
    if 0 <= start < end <= len(units) // 2:
        before, within = (
            part.decode("utf-16-le", "surrogatepass") for part in (units[: 2 * start], units[2 * start : 2 * end])
        )
        yield len(before), len(before) + len(within)


def _as_quoted(selection: str) -> str:
    """Label Studio writes a line break in a region's text as a backslash and an n."""
    return selection.replace("\r", "\n").replace("\n", "\\n")


def _as_rendered(selection: str) -> list[str]:
    """A browser collapses white space in the text that it quotes, and some tools trim it. The offsets count it all."""
    return selection.replace("\\n", " ").split()


def _covered(text: Text, first: int, end: int) -> str:
    return text.string[text.offsets[first][0] : text.offsets[end - 1][1]]


def _quote(words: str) -> str:
    return f'"{words}"' if len(words) <= 80 else f'"{words[:77]}..."'
