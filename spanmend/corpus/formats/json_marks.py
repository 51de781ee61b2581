"""Where Prodigy, doccano, Label Studio and spaCy's JSON keep a record's text and spans, and how they spell one."""

from collections.abc import Iterator
from typing import NamedTuple

from spanmend.corpus.formats.json_text import Json

Path = tuple[str | int, ...]
"""The way from a record down to a value."""

_TEXT_FIELDS = ("text", "data", "content", "sentence")
_SPAN_FIELDS = ("spans", "entities", "label", "labels", "annotations", "ner", "ents")
_ANSWER_FIELDS = ("annotations", "completions", "predictions")
_OFFSET_FIELDS = (("start", "end"), ("start_offset", "end_offset"), ("begin", "end"), ("start_char", "end_char"))
_TYPE_FIELDS = ("label", "labels", "type", "tag", "entity", "entity_type", "entity_group")
_QUOTE_FIELDS = ("text", "word", "mention", "value")


def get(value: Json, path: Path) -> Json:
    """The value at the end of a path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = value[step] if isinstance(value, list) and isinstance(step, int) and step < len(value) else None
    return value


def put(value: Json, path: Path, new: Json) -> Json:
    """A copy of `value` with `new` at the end of the path, which is made where it is missing."""
    if not path:
        return new
    step, inner = path[0], put(get(value, path[:1]), path[1:], new)
    if isinstance(step, str):
        return (value if isinstance(value, dict) else {}) | {step: inner}
    items = value if isinstance(value, list) else []
    return [*items[:step], inner, *items[step + 1 :]]


def text_of(record: Json) -> Path | None:
    """Where the record's text is, if it has one."""
    paths: list[Path] = [(0,)] if isinstance(record, list) else [(name,) for name in _TEXT_FIELDS]
    if isinstance(data := get(record, ("data",)), dict):
        longest_first = sorted(data, key=lambda name: -len(data[name]) if isinstance(data[name], str) else 0)
        paths += [("data", name) for name in (*_TEXT_FIELDS, *longest_first)]
    return next((path for path in paths if isinstance(get(record, path), str)), None)


def is_task(record: Json) -> bool:
    """Whether it is one of Label Studio's."""
    return isinstance(get(record, ("data",)), dict)


def answers_of(task: Json) -> Iterator[Path]:
    """The results of a task's annotations, the ground truth first; of its predictions, if it is not yet annotated."""
    for field in _ANSWER_FIELDS:
        answers = task.get(field) if isinstance(task.get(field), list) else []
        done = [at for at, one in enumerate(answers) if isinstance(one, dict) and not one.get("was_cancelled")]
        for at in sorted(done, key=lambda at: not answers[at].get("ground_truth")):
            yield field, at, "result"
        if done:
            return


def spans_of(record: Json) -> Path | None:
    """Where the record's spans are, if it has a list for them."""
    if isinstance(record, list):
        return (1,) if isinstance(get(record, (1,)), list) else (1, "entities")
    if is_task(record):
        return next(answers_of(record), None)
    lists = [name for name in (*_SPAN_FIELDS, *record) if isinstance(record.get(name), list)]
    filled = (name for name in lists if record[name] and Shape.of(record[name][0]))
    name = next(filled, None) or next((name for name in lists if name in _SPAN_FIELDS), None)
    return (name,) if name else None


class Shape(NamedTuple):
    """Where one span keeps its parts."""

    start: Path
    end: Path
    type: Path
    quote: Path | None = None

    @classmethod
    def of(cls, item: Json) -> "Shape | None":
        """None for anything that is not a typed span."""
        if isinstance(item, list):
            is_triple = len(item) > 2 and type(item[0]) is type(item[1]) is int and type(item[2]) in (str, int)
            return _TRIPLE if is_triple else None
        if not isinstance(item, dict):
            return None
        inside: Path = ("value",) if isinstance(item.get("value"), dict) and item.get("type") == "labels" else ()
        fields = get(item, inside)
        offsets = next((pair for pair in _OFFSET_FIELDS if all(type(fields.get(name)) is int for name in pair)), None)
        types: list[Path] = [(n, 0) if isinstance(fields[n], list) else (n,) for n in _TYPE_FIELDS if n in fields]
        kind = next((path for path in types if type(get(fields, path)) in (str, int)), None)
        if not offsets or not kind:
            return None
        quote = next(((*inside, name) for name in _QUOTE_FIELDS if isinstance(fields.get(name), str)), None)
        return cls((*inside, offsets[0]), (*inside, offsets[1]), (*inside, *kind), quote)


_TRIPLE = Shape((0,), (1,), (2,))


def usual_span(record: Json, path: Path) -> Json:
    """What a span looks like in a file that has none to copy."""
    if is_task(record):
        value = {"start": 0, "end": 0, "text": "", "labels": [""]}
        return {"id": "", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
    if path == ("spans",):
        by_token = {"token_start": 0, "token_end": 0} if isinstance(get(record, ("tokens", 0)), dict) else {}
        return {"start": 0, "end": 0, **by_token, "label": ""}
    if path == ("annotations",) or (path == ("entities",) and "relations" in record):
        return {"id": 0, "label": "", "start_offset": 0, "end_offset": 0}
    return [0, 0, ""]
