"""Files of records.

`containers/` give the records as plain data, and write changed ones back. In any of them, a record holds either
`tags/` for a list of tokens, or a text with `offsets/`. `spans` knows how one span is spelled.
"""

from itertools import islice

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.records.containers.csv_records import open_csv
from spanmend.corpus.formats.records.containers.json_records import open_json
from spanmend.corpus.formats.records.containers.parquet import open_parquet
from spanmend.corpus.formats.records.offsets.flat import span_fields, text_of
from spanmend.corpus.formats.records.offsets.layout import OffsetLayout
from spanmend.corpus.formats.records.offsets.tasks import is_task
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.tags import token_lists

_SAMPLE_RECORDS = 200


def read(source: Input) -> Layout | None:
    records = open_parquet(source) or open_json(source, _is_record) or open_csv(source)
    if records is None:
        return None
    sample = list(islice(records, _SAMPLE_RECORDS))
    if not sample:
        raise source.error("it holds no record. Give a file with annotated sentences.")
    values = [record.value for record in sample]
    if layout := token_lists.read(records, values):
        return layout
    first = values[0]
    is_export = isinstance(first, dict) and "annotation_id" in first
    if text_of(first) is None and not is_task(first) and not is_export and not any(map(span_fields, values)):
        fields = f"the fields {quoted(list(first))}" if isinstance(first, dict) else "no fields"
        raise source.error(
            f"a record has {fields}. It needs `tokens` with a list of tags beside it (name that with --column), "
            "or `text` with spans by character offsets.",
            sample[0].line,
        )
    return OffsetLayout(records)


def _is_record(value: Json) -> bool:
    return token_lists.token_field(value) is not None or text_of(value) is not None or is_task(value)
