"""The names of integer tags."""

import json
import os
import re
from pathlib import Path

from spanmend.corpus.files.decoding import Encoded
from spanmend.corpus.formats.input import Input, quoted
from spanmend.errors import SpanmendError


class Labels:
    """Tags by their numbers, and back."""

    def __init__(self, names: dict[int, str], origin: str = "--labels") -> None:
        self.names, self.origin = names, origin
        self.numbers = {name: number for number, name in reversed(names.items())}

    @classmethod
    def given(cls, source: Input, line: int | None = None) -> Labels:
        written = source.options.labels
        if not written:
            raise source.error(
                "the tags are integers, and need a label list. Give their names in order, "
                "as in --labels O,B-PER,I-PER, or the path of a file that lists them.",
                line,
            )
        if os.path.isfile(written):  # noqa: PTH113 (a long list is not a possible path, and pathlib would raise)
            written = Encoded.of(Path(written).read_bytes()).decode()
        elif "," not in written:
            raise SpanmendError(f"--labels: {quoted(written)} is neither a file nor a list such as O,B-PER,I-PER.")
        names = _from_json(written) if written.lstrip().startswith(("{", '["', "[\n", "[\r")) else _from_list(written)
        if not names:
            raise SpanmendError("--labels: no label list found. Write one name a line, or a JSON list of the names.")
        return cls(names)

    def unknown(self, number: object) -> str:
        problem = f"the tag {quoted(number)} is not among the {len(self.names)} in {self.origin}."
        return f"{problem} Give the whole list with --labels, in order."

    def cannot_hold(self, tags: list[str]) -> str | None:
        missing = next((tag for tag in tags if tag not in self.numbers), None)
        return missing and f"the tag {missing!r} has no number; give a label list that has it with --labels"


def _from_list(written: str) -> dict[int, str]:
    names = (name.strip(" \t'\"[]") for name in re.split(r"[,\r\n]+", written))
    return dict(enumerate(filter(None, names)))


def _from_json(written: str) -> dict[int, str]:
    try:
        return _names_in(json.loads(written))
    except ValueError, RecursionError:
        return {}


def _names_in(value: object) -> dict[int, str]:
    """A list, a map in either direction, or one of these inside a model's config or a data set's description."""
    if isinstance(value, list):
        return dict(enumerate(value)) if all(isinstance(name, str) for name in value) else {}
    if not isinstance(value, dict):
        return {}
    if all(type(number) is int for number in value.values()):
        return {number: name for name, number in value.items()}
    if all(number.isdecimal() and isinstance(name, str) for number, name in value.items()):
        return {int(number): name for number, name in value.items()}
    inner = ("id2label", "features", "ner_tags", "tags", "feature", "names", "labels")
    return next((_names_in(value[key]) for key in inner if key in value), {})
