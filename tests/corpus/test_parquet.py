import datetime
import io
import json
import subprocess
import sys
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spanmend.corpus.formats.records.containers import parquet
from spanmend.corpus.writing import render
from spanmend.errors import CorpusError
from tests.corpus.cases import read, shown, spans
from tests.support import sentence

WAS, NOW = ["[Ada King]PER left Paris", "[Bo]PER ran", "Yes"], "[Bo]LOC ran"
TOKENS = [["Ada", "King", "left", "Paris"], ["Bo", "ran"], ["Yes"]]
NUMBERS = [[1, 2, 0, 0], [1, 0], [0]]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
TAGS = [[NAMES[number] for number in numbers] for numbers in NUMBERS]
CLASSES = {"names": NAMES, "_type": "ClassLabel"}


def packed(columns, features=None, **options):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else {"note": "kept"}
    pq.write_table(pa.table(columns, metadata=metadata), file := io.BytesIO(), **options)
    return file.getvalue()


def table_of(data):
    return pq.read_table(io.BytesIO(data))


def outline(data):
    """All but the values."""
    metadata = pq.read_metadata(io.BytesIO(data))
    groups = [metadata.row_group(at).to_dict() for at in range(metadata.num_row_groups)]
    columns = [
        [(one["path_in_schema"], one["physical_type"], one["compression"]) for one in g["columns"]] for g in groups
    ]
    return [group["num_rows"] for group in groups], columns, metadata.format_version, table_of(data).schema.metadata


@pytest.mark.parametrize(
    "feature", [{"feature": CLASSES, "_type": "Sequence"}, {"feature": CLASSES, "_type": "List"}, [CLASSES]]
)
def test_label_names_come_from_the_file(feature):
    file = read(packed({"id": ["a", "b", "c"], "tokens": TOKENS, "ner_tags": NUMBERS}, {"ner_tags": feature}))
    assert shown(file) == WAS
    assert [(one.line, one.record) for one in file.sentences] == [(1, "a"), (2, "b"), (3, "c")]
    assert "encoding" not in file.layout.describe()
    assert table_of(render(file, {1: spans(NOW)}))["ner_tags"].to_pylist() == [NUMBERS[0], [3, 0], [0]]
    assert "'B-ORG' has no number" in file.cannot_hold(1, spans("[Bo]ORG ran"))


def test_integers_with_no_names_need_a_label_list():
    data = packed({"tokens": TOKENS, "ner_tags": NUMBERS})
    with pytest.raises(CorpusError, match="need a label list"):
        read(data)
    assert shown(read(data, labels=",".join(NAMES))) == WAS


def test_the_names_show_which_field_has_the_entities():
    features = {"tags": [{"names": ["NNP", "VBD", "UH"]}], "second": [CLASSES]}
    data = packed({"tokens": TOKENS * 9, "tags": [[0, 0, 1, 0], [0, 1], [2]] * 9, "second": NUMBERS * 9}, features)
    assert shown(read(data)) == WAS * 9
    assert shown(read(data, column="tags"))[0] == "[Ada]NNP [King]NNP [left]VBD [Paris]NNP"


@pytest.mark.parametrize(
    "options",
    [
        {"row_group_size": 2, "compression": "zstd"},
        {"compression": "none", "version": "1.0", "use_compliant_nested_type": False},
        {"compression": {"image": "gzip", "score": "lz4"}, "use_deprecated_int96_timestamps": True},
        {"store_schema": False},
    ],
)
def test_an_edit_keeps_everything_else(options):
    columns = {
        "tokens": pa.array(TOKENS, pa.large_list(pa.large_string())),
        "ner_tags": pa.array(TAGS, pa.list_(pa.dictionary(pa.int32(), pa.string()))),
        "ner_ids": pa.array([[1, 2, 0, 0], [1, 0], None], pa.list_(pa.int8())),
        "image": [b"\xff", None, b""],
        "score": [0.1, None, 1e300],
        "made": [datetime.datetime(2020, 1, 2, 3)] * 3,
        "source": pa.array(["web", "web", "news"]).dictionary_encode(),
    }
    data = packed(columns, **options)
    file = read(data)
    assert render(file, {1: file.sentences[1].spans}) == data
    changed = render(file, {1: ()})
    expected = table_of(data).to_pylist()
    expected[1] |= {"ner_tags": ["O", "O"], "ner_ids": [0, 0]}
    assert table_of(changed).to_pylist() == expected
    assert table_of(changed).schema == table_of(data).schema
    assert outline(changed) == outline(data)


def test_rows_are_added_to_the_last_row_group():
    data = packed({"id": [1, 2, 3], "tokens": TOKENS, "tags": TAGS, "score": [0.5] * 3}, row_group_size=2)
    longer = render(read(data), {}, [sentence("[Cy]PER")])
    assert table_of(longer).to_pylist()[-1] == {"id": 4, "tokens": ["Cy"], "tags": ["B-PER"], "score": None}
    assert outline(longer)[0] == [2, 2]


def test_documents_that_hold_their_sentences():
    sentences = [
        {"part_id": 0, "words": words, "named_entities": tags} for words, tags in zip(TOKENS, NUMBERS, strict=True)
    ]
    features = {"sentences": [{"named_entities": {"feature": CLASSES, "_type": "Sequence"}}]}
    file = read(packed({"document_id": ["nw/a", "nw/b"], "sentences": [sentences[:2], sentences[2:]]}, features))
    assert [(one.line, one.document, one.record) for one in file.sentences] == [*[(1, 0, "nw/a")] * 2, (2, 1, "nw/b")]
    changed = render(file, {0: (), 1: spans(NOW)}, [sentence("[Cy]PER")])
    assert shown(read(changed)) == ["Ada King left Paris", NOW, "Yes", "[Cy]PER"]


@pytest.mark.parametrize(("person", "place"), [("PER", "LOC"), (0, 1)])
def test_text_with_a_list_of_spans(person, place):
    features = {"spans": {"feature": {"label": {"names": ["PER", "LOC"]}}, "_type": "List"}}
    found = [[{"start": 0, "end": 2, "label": person, "score": 0.5}], []]
    file = read(packed({"text": ["Bo ran", "To Oslo"], "spans": found}, features))
    assert shown(file) == ["[Bo]PER ran", "To Oslo"]
    changed = table_of(render(file, {1: spans("To [Oslo]LOC")}))
    assert changed["spans"].to_pylist() == [found[0], [{"start": 3, "end": 7, "label": place, "score": None}]]


@pytest.mark.parametrize("tokens", [["a"] * 5000, ["a" * 5000] * 5])
def test_the_size_limit_is_on_the_unpacked_values(monkeypatch, tokens):
    data = packed({"tokens": [tokens], "tags": [["O"] * len(tokens)]})
    monkeypatch.setattr(parquet, "MAX_FILE_BYTES", 10_000)
    assert len(data) < 10_000
    with pytest.raises(CorpusError, match="unpacks to over 10,000 bytes"):
        read(data)


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data[:5] + b"\xff" * 30 + data[35:]])
def test_a_damaged_file_gets_a_clear_error(damage):
    with pytest.raises(CorpusError, match="this Parquet file is damaged"):
        read(damage(packed({"tokens": TOKENS, "tags": TAGS})))


def test_no_damaged_byte_of_the_footer_ends_the_process():
    data = packed({"tokens": TOKENS, "tags": TAGS}, store_schema=False)
    footer_bytes = int.from_bytes(data[-8:-4], "little")
    for at in range(len(data) - 8 - footer_bytes, len(data) - 8):
        with suppress(CorpusError):
            read(data[:at] + b"\0" + data[at + 1 :])


def test_a_column_file_may_start_like_parquet():
    assert shown(read("PAR1 B-GENE\nbinds O\n")) == ["[PAR1]GENE binds"]


def test_other_formats_do_not_import_pyarrow():
    program = "import sys, spanmend.corpus.reading; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
