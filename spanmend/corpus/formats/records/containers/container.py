"""A file as a run of records, whatever they are stored in."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.records.paths import Json, get
from spanmend.corpus.model import RecordId, Sentence

_ID_PATHS = (
    *(("id",), ("doc_id",), ("document_id",), ("doc_key",), ("orig_id",), ("curid",), ("uid",), ("_id",)),
    *(("meta", "id"), ("_task_hash",)),
)


class Record(NamedTuple):
    value: Json
    key: int
    """What its container finds it by."""
    line: int
    group: int | None = None
    """Shared by the records that the file holds together, as it may those of one document."""
    group_id: RecordId | None = None

    @property
    def id(self) -> RecordId | None:
        if self.group_id is not None:
            return self.group_id
        if isinstance(self.value, dict):
            for path in _ID_PATHS:
                if path[0] in self.value and type(name := get(self.value, path)) in (str, int) and name != "":
                    return name  # type: ignore[no-any-return]
        return None


class Container(ABC):
    """Records as plain lists and dictionaries. What they mean is up to `token_lists` and `offsets`."""

    name: str
    """Such as "JSON" or "Parquet"."""

    def __init__(self, source: Input) -> None:
        self.source = source

    @abstractmethod
    def __iter__(self) -> Iterator[Record]: ...

    @abstractmethod
    def facts(self) -> dict[str, str | int]:
        """For `check`, once all records have been read."""

    @abstractmethod
    def value_at(self, key: int) -> Json: ...

    @abstractmethod
    def rewrite(self, changed: Mapping[int, Json], added: Sequence[Json]) -> bytes:
        """The file with new values for the records with these keys, and with more records at its end."""

    def labels(self, field: str) -> Labels | None:
        """The names of a field's integer tags, if the file itself has them."""
        return None

    def cannot_hold(self, kind: str) -> str | None:
        """Why a type could not be written in this file."""
        return None


def new_records(sentences: Sequence[Sentence], last: Json, count: int, make: Callable[[Sentence], Json]) -> list[Json]:
    """A record for each sentence, to follow `last`, which is the last of `count`. Ids go on from that one's."""
    records: list[Json] = []
    for sentence in sentences:
        last = _with_next_id(make(sentence), last, count + len(records))
        records.append(last)
    return records


def _with_next_id(record: Json, previous: Json, count: int) -> Json:
    if not isinstance(previous, dict) or "id" not in previous:
        return record
    last = previous["id"]
    if isinstance(last, int):
        return {"id": last + 1} | record
    return {"id": str(int(last) + 1) if re.fullmatch(r"[0-9]{1,15}", str(last)) else f"added-{count}"} | record
