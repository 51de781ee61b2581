"""Telling which kind of corpus a JSON file holds."""

import re
from itertools import islice

from spanmend.corpus.formats import json_offsets, json_tokens
from spanmend.corpus.formats.base import FileLayout, Input, quoted
from spanmend.corpus.formats.json_marks import text_of
from spanmend.corpus.formats.json_records import Records
from spanmend.corpus.formats.json_text import Json

_OPENING = re.compile(r'\s*+([\[{]\s*+|null,\s*+)++"(?:[^"\\\n]|\\.)*+"\s*+[:,]')
_SAMPLE_RECORDS = 200


def read(source: Input) -> FileLayout | None:
    is_named = source.path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    if not is_named and not _OPENING.match(source.text):
        return None
    records = Records(source, _is_record)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if not sample:
        raise source.error("it holds no record. Give a file with annotated sentences.")
    layout = json_tokens.read(records, [record.value for record in sample])
    if layout is None and text_of(sample[0].value) is None:
        fields = f"the fields {quoted(list(sample[0].value))}" if isinstance(sample[0].value, dict) else "no fields"
        raise source.error(
            f"a record has {fields}. It needs `tokens` with a list of tags beside it (name that with --column), "
            "or `text` with spans by character offsets.",
            sample[0].line,
        )
    return layout or json_offsets.read(records)


def _is_record(value: Json) -> bool:
    return json_tokens.token_field(value) is not None or text_of(value) is not None
