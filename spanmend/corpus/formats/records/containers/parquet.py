"""Parquet: a record on each row, or in each row's list of `sentences`. Hugging Face keeps its label names there too."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.containers.container import Container, Record
from spanmend.corpus.formats.records.paths import Json, get, put
from spanmend.corpus.limits import MAX_FILE_BYTES

_MAGIC = b"PAR1"
_NESTED = "sentences"
_TYPE_FIELDS = ("label", "type", "tag", "entity_type")


def open_parquet(source: Input) -> Container | None:
    # What follows the magic is binary. A column file may start with the protein PAR1.
    if source.data.startswith(_MAGIC) and (source.data.endswith(_MAGIC) or source.data[4:5] == b"\x15"):
        return ParquetRecords(source)
    return None


class ParquetRecords(Container):
    """A key is a record's number from 0, and its line is its row's number from 1."""

    name = "Parquet"

    def __init__(self, source: Input) -> None:
        from spanmend.corpus.formats.records.containers import arrow_tables

        super().__init__(source)
        with self._refusing("this Parquet file is damaged", "Get it again."):
            file = arrow_tables.opened(source.data)
            for size in arrow_tables.declared_sizes(file):
                self._check_size(size)
            self._columns = arrow_tables.columns_of_annotation(file.schema_arrow)
            self._is_nested = arrow_tables.is_list_of_records(file.schema_arrow, _NESTED)
            self._description = (file.schema_arrow.metadata or {}).get(b"huggingface", b"")

    @contextmanager
    def _refusing(self, problem: str, remedy: str) -> Iterator[None]:
        from pyarrow import ArrowException

        try:
            yield
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            detail = " ".join(str(error).split())[:150]
            raise self.source.error(f"{problem} ({detail!r}). {remedy}") from None

    def _check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise self.source.error(f"it unpacks to over {MAX_FILE_BYTES:,} bytes, the limit. Split it up.")

    def _read_rows(self) -> Iterator[dict[str, Json]]:
        from spanmend.corpus.formats.records.containers import arrow_tables

        size = 0
        with self._refusing("this Parquet file is damaged", "Get it again."):
            file = arrow_tables.opened(self.source.data)
            for batch in arrow_tables.batches(file, self._columns):
                size += batch.nbytes  # a long value that many rows repeat is declared only once
                self._check_size(size)
                yield from arrow_tables.rows_of(batch)

    def __iter__(self) -> Iterator[Record]:
        key = 0
        for number, row in enumerate(self._read_rows()):
            for value in self._records_in(row):
                yield Record(value, key, number + 1, number if self._is_nested else None)
                key += 1

    def _records_in(self, row: dict[str, Json]) -> list[Json]:
        if not self._is_nested:
            return [row]
        document_id = Record(row, 0, 0).id
        return [(sentence or {}) | {"id": document_id} for sentence in row[_NESTED] or ()]

    @cached_property
    def _rows(self) -> list[dict[str, Json]]:
        """Held only once an edit needs them."""
        return list(self._read_rows())

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """For each key: the row, and the place among that row's records."""
        return [(number, at) for number, row in enumerate(self._rows) for at in range(len(self._records_in(row)))]

    def facts(self) -> dict[str, str | int]:
        return {"records": f"the `{_NESTED}` of each row" if self._is_nested else "rows"}

    def value_at(self, key: int) -> Json:
        number, at = self._places[key]
        return self._records_in(self._rows[number])[at]

    def labels(self, field: str) -> Labels | None:
        with suppress(ValueError, RecursionError):
            features = get(json.loads(self._description), ("info", "features"))
            features = _item_of(get(features, (_NESTED,))) if self._is_nested else features
            item = _item_of(get(features, (field,)))
            for feature in (item, *(_item_of(get(item, (name,))) for name in _TYPE_FIELDS)):
                names = get(feature, ("names",))
                if names and isinstance(names, list) and all(isinstance(name, str) for name in names):
                    return Labels(dict(enumerate(names)), origin="the file's label names")
        return None

    def cannot_hold(self, kind: str) -> str | None:
        has_stray_bytes = kind.encode(errors="replace").decode() != kind
        return f"the type {kind!r} is not valid UTF-8, which Parquet needs" if has_stray_bytes else None

    def rewrite(self, changed: Mapping[int, Json], added: Sequence[Json]) -> bytes:
        from spanmend.corpus.formats.records.containers import arrow_tables

        rows: dict[int, Json] = {}
        for key, record in changed.items():
            number, at = self._places[key]
            old = self.value_at(key)
            row = rows.get(number, self._rows[number])
            for name in (name for name in record if record[name] != old.get(name)):
                row = rows[number] = put(row, (_NESTED, at, name) if self._is_nested else (name,), record[name])
        cells = {
            (name, number): value
            for number, row in rows.items()
            for name, value in row.items()
            if value != self._rows[number].get(name)
        }
        if not cells and not added:
            return self.source.data
        new_rows = [{_NESTED: list(added)}] if self._is_nested and added else added
        with self._refusing("its columns cannot hold the change", "Nothing was written. Convert it to JSON lines."):
            return arrow_tables.rewritten(self.source.data, cells, new_rows)


def _item_of(feature: Json) -> Json:
    """What a list holds. The datasets library writes one as a Sequence, as a List, or in plain brackets."""
    return get(feature, (0,)) or get(feature, ("feature",)) or feature
