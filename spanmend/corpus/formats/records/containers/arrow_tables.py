"""Between Parquet's columns and plain data. This imports pyarrow, so it is itself imported only for such a file."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from spanmend.corpus.formats.records.paths import Json

Cells = Mapping[tuple[str, int], Json]
"""Values by the name of their column and the number of their row."""

_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}
_BATCH_ROWS = 1024
_LEAST_VALUE_BYTES = 4
_STORED_SCHEMA = b"ARROW:schema"


def opened(data: bytes) -> Any:
    return pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)


def declared_sizes(file: Any) -> Iterator[int]:
    """Ever closer estimates of the unpacked size, each safe to take once the one before is known to be small."""
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    yield sum(group.total_byte_size for group in groups)
    file.scan_contents()  # holds no values, and raises for a damaged column, where `column` would abort the process
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    yield sum(max(chunk.total_uncompressed_size, _LEAST_VALUE_BYTES * chunk.num_values) for chunk in chunks)


def columns_of_annotation(schema: Any) -> list[str]:
    """Those that may hold text, tags, spans or ids. Images, sound, vectors and dates are never converted."""
    names = []
    for field in schema:
        leaves = list(_leaves(field.type))
        has_bytes = any(pa.types.is_binary(leaf) or pa.types.is_large_binary(leaf) for leaf in leaves)
        if not has_bytes and any(_is_string(leaf) or pa.types.is_integer(leaf) for leaf in leaves):
            names.append(field.name)
    return names


def _leaves(kind: Any) -> Iterator[Any]:
    if pa.types.is_dictionary(kind):
        yield kind.value_type
    elif not kind.num_fields:
        yield kind
    for at in range(kind.num_fields):
        yield from _leaves(kind.field(at).type)


def _is_string(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def is_list_of_records(schema: Any, name: str) -> bool:
    kind = schema.field(name).type if schema.names.count(name) == 1 else pa.null()
    return _is_list(kind) and pa.types.is_struct(kind.value_type) and name in columns_of_annotation(schema)


def batches(file: Any, columns: Sequence[str]) -> Iterator[Any]:
    """One row group at a time, since pyarrow cannot join lists whose items come from different dictionaries."""
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False)


def rows_of(batch: Any) -> Iterator[dict[str, Json]]:
    batch.validate(full=True)
    names = batch.schema.names
    for values in zip(*map(_plain, batch.columns), strict=True):
        yield dict(zip(names, values, strict=True))


def _plain(array: Any) -> list[Json]:
    """As `to_pylist` gives it, which takes several times as long since it makes an Arrow object for each value."""
    if array.null_count or not len(array):
        return list(array.to_pylist())
    if _is_list(array.type):
        offsets = array.offsets.to_pylist()
        first = offsets[0]
        items = _plain(array.values[first : offsets[-1]])
        return [items[start - first : end - first] for start, end in pairwise(offsets)]
    if _is_string(array.type) or pa.types.is_integer(array.type):
        return list(array.to_numpy(zero_copy_only=False).tolist())
    return list(array.to_pylist())


def rewritten(data: bytes, cells: Cells, new_rows: Sequence[Json]) -> bytes:
    """The file with other values in some cells, and more rows in its last row group."""
    file, sink = opened(data), pa.BufferOutputStream()
    schema, metadata = file.schema_arrow, file.metadata.metadata or {}
    if missing := {name for name, _ in cells} - set(schema.names):
        raise ValueError(f"there is no column {min(missing)}")
    with pq.ParquetWriter(sink, schema, **_options_like(file)) as writer:
        first_row = 0
        for group in range(file.num_row_groups):
            table = _with_cells(file.read_row_group(group), first_row, cells)
            first_row += table.num_rows
            if new_rows and group == file.num_row_groups - 1:
                table = pa.concat_tables([table, pa.Table.from_pylist(list(new_rows), schema)])
            writer.write_table(table, row_group_size=max(table.num_rows, 1))
        if further := {key: value for key, value in metadata.items() if key != _STORED_SCHEMA}:
            writer.add_key_value_metadata(further)
    written: bytes = sink.getvalue().to_pybytes()
    if not opened(written).schema_arrow.equals(schema):
        raise ValueError("the schema would change")
    return written


def _with_cells(table: Any, first_row: int, cells: Cells) -> Any:
    """The other values are never converted, so none of them can change."""
    for place, field in enumerate(table.schema):
        rows = sorted(row - first_row for name, row in cells if name == field.name)
        if rows := [row for row in rows if 0 <= row < table.num_rows]:
            column, chunks, copied = table.column(place), [], 0
            for row in rows:
                chunks += [*column[copied:row].chunks, pa.array([cells[field.name, first_row + row]], field.type)]
                copied = row + 1
            table = table.set_column(place, field, pa.chunked_array([*chunks, *column[copied:].chunks], field.type))
    return table


def _options_like(file: Any) -> dict[str, Any]:
    group = file.metadata.row_group(0)
    chunks = [group.column(at) for at in range(group.num_columns)]
    codecs = {chunk.path_in_schema: _CODECS.get(chunk.compression, chunk.compression) for chunk in chunks}
    return {
        "version": file.metadata.format_version,
        "compression": codecs if len(set(codecs.values())) > 1 else next(iter(codecs.values())),
        "use_compliant_nested_type": not any(".list.item" in path for path in codecs),
        "use_deprecated_int96_timestamps": any(chunk.physical_type == "INT96" for chunk in chunks),
        "write_page_index": any(chunk.has_offset_index for chunk in chunks),
        "store_schema": _STORED_SCHEMA in (file.metadata.metadata or {}),
    }
