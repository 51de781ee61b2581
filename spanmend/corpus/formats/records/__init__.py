"""Files of records.

A `container` gives the records as plain data and writes changed ones back: `json_records`, `csv_records`, `parquet`.
In any container, a record holds either `token_lists` with a tag for each token, or a text with `offsets`. For the
latter, `annotations` finds each document's text and spans (`studio` in Label Studio's tasks), `spans` knows how one
span is spelled, and `editing` changes a list of them together with all that refers to them.
"""

from itertools import islice

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.records import offsets, token_lists
from spanmend.corpus.formats.records.annotations import text_of
from spanmend.corpus.formats.records.csv_records import open_csv
from spanmend.corpus.formats.records.json_records import open_json
from spanmend.corpus.formats.records.parquet import open_parquet
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.formats.records.studio import is_task

_SAMPLE_RECORDS = 200


def read(source: Input) -> Layout | None:
    records = open_parquet(source) or open_json(source, _is_record) or open_csv(source)
    if records is None:
        return None
    sample = list(islice(records, _SAMPLE_RECORDS))
    if not sample:
        raise source.error("it holds no record. Give a file with annotated sentences.")
    first = sample[0].value
    layout = token_lists.read(records, [record.value for record in sample])
    if layout is None and text_of(first) is None and not is_task(first):
        fields = f"the fields {quoted(list(first))}" if isinstance(first, dict) else "no fields"
        if not offsets.has_spans(first):
            raise source.error(
                f"a record has {fields}. It needs `tokens` with a list of tags beside it (name that with --column), "
                "or `text` with spans by character offsets.",
                sample[0].line,
            )
    return layout or offsets.read(records)


def _is_record(value: Json) -> bool:
    return token_lists.token_field(value) is not None or text_of(value) is not None or is_task(value)
