"""How a workspace reads its files, and which of their layers that gives."""

import os
from pathlib import Path

from spanmend.corpus.model import CorpusFile
from spanmend.corpus.options import ReadOptions
from spanmend.review.record.records import Record

_LAYER_FACTS = {"tag_column": "column", "tag_field": "field", "span_field": "field"}


class Parsing(Record):
    """The options for reading that the user has given, now or earlier."""

    encoding: str | None = None
    scheme: str | None = None
    column: str | None = None
    labels: str | None = None
    offsets: str | None = None
    whole_records: bool = False
    with_unannotated: bool = False
    exclude: tuple[str, ...] = ()

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump())

    def updated(self, options: ReadOptions) -> Parsing:
        given = {name: value for name in Parsing.model_fields if (value := getattr(options, name))}
        if options.labels and os.path.isfile(options.labels):  # noqa: PTH113 (a long list of names is no valid path)
            given["labels"] = str(Path(options.labels).resolve())
        return Parsing(**self.model_dump() | given)


def layer_of(file: CorpusFile) -> str:
    """Where the file's labels were read from, such as "column 2", whether that was named or detected."""
    facts = file.layout.describe()
    return next((f"{noun} {facts[name]}" for name, noun in _LAYER_FACTS.items() if name in facts), "")
