"""The records of a JSON file, be they lines, an array, or an array inside an object, and writing them back."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.records.containers.container import Container, Record
from spanmend.corpus.formats.records.containers.json_text import (
    Child,
    Style,
    between_items,
    children,
    margin_at,
    respell,
    skip_space,
    value_at,
)
from spanmend.corpus.formats.records.paths import Json
from spanmend.corpus.model import RecordId

_OPENING = re.compile(r'\s*+([\[{]\s*+|null,\s*+)++"(?:[^"\\\n]|\\.)*+"\s*+[:,]')
_ARRAY_OF_RECORDS = re.compile(r"\[\s*+([\[{\]]|null)")


def open_json(source: Input, is_record: Callable[[Json], bool]) -> Container | None:
    if source.suffix not in (".json", ".jsonl", ".ndjson") and not _OPENING.match(source.text):
        return None
    if (line := source.encoded.guessed_at) and not source.guesses.code_page:
        raise source.error(
            "JSON must be UTF-8, and this line is not. Mend it, or name the file's encoding with --encoding; "
            "--encoding utf-8 keeps a few stray bytes as they are.",
            line,
        )
    return JsonRecords(source, is_record)


class JsonRecords(Container):
    """Parsed one at a time, so that a large file is never in memory as objects. A key is where a record starts."""

    name = "JSON"

    def __init__(self, source: Input, is_record: Callable[[Json], bool]) -> None:
        super().__init__(source)
        self.is_record = is_record
        self.array: int | None = None
        """Where the last array of records opens."""
        self.last = 0
        self._document_id: RecordId | None = None

    def __iter__(self) -> Iterator[Record]:
        text, line, counted = self.source.text, 1, 0
        mark = "\n" if "\n" in text else "\r"
        try:
            for child in self._children(text):
                line, counted = line + text.count(mark, counted, child.start), child.start
                if child.value is not None:
                    self.last = child.start
                    yield Record(child.value, child.start, line, self.array, self._document_id)
        except json.JSONDecodeError as error:
            problem = f"the JSON is broken at column {error.colno}: {error.msg.removesuffix(' at')}."
            raise self.source.error(f"{problem} Mend it there, or export the file again.", error.lineno) from None
        except ValueError, RecursionError:
            raise self.source.error("the JSON is nested too deeply or has an absurd number. Mend it.", line) from None

    def _children(self, text: str) -> Iterator[Child]:
        at = skip_space(text, 0)
        while at < len(text):
            if _ARRAY_OF_RECORDS.match(text, at):
                self.array, end = at, at + 1
                for child in children(text, at):
                    end = child.end
                    yield child
                end = text.index("]", end) + 1
            else:
                value, end = value_at(text, at)
                is_whole_file = at == skip_space(text, 0) and skip_space(text, end) == len(text)
                wrapped = self._arrays_in(text, at) if self._is_wrapper(value, is_whole_file) else []
                self._document_id = Record(value, at, 0).id if wrapped and "sentences" in value else None
                for self.array in wrapped:
                    yield from children(text, self.array)
                if not wrapped:
                    self.array = None
                    yield Child(None, value, at, end)
            at = skip_space(text, end)

    def _is_wrapper(self, value: Json, is_whole_file: bool) -> bool:
        """Whether an object may hold the records: all of them, or a document's."""
        may_be = isinstance(value, dict) and (is_whole_file or "sentences" in value)
        return may_be and not self.is_record(value) and "tokens" not in value

    def _arrays_in(self, text: str, at: int) -> list[int]:
        members = (member for member in children(text, at) if isinstance(member.value, list))
        return [member.start for member in members if any(map(self.is_record, member.value[:5]))]

    def facts(self) -> dict[str, str | int]:
        container = "JSON lines" if self.array is None else "a JSON array"
        return {"records": container, "encoding": self.source.encoded.describe()}

    def value_at(self, key: int) -> Json:
        return value_at(self.source.text, key)[0]

    def rewrite(self, changed: Mapping[int, Json], added: Sequence[Json]) -> bytes:
        """Only the values that differ are spliced."""
        text, encoded = self.source.text, self.source.encoded
        style = Style.of(text, self.last, is_unicode=encoded.codec.startswith("utf"))
        splices: list[Splice] = []
        for start, new in changed.items():
            old, end = value_at(text, start)
            splices += respell(text, Child(None, old, start, end), new, style)
        if added:
            between = style.line_end
            if self.array is not None:
                between = between_items(text, self.array, list(islice(children(text, self.array), 2)), style)
            end, margin = value_at(text, self.last)[1], margin_at(text, self.last)
            splices.append(Splice(end, end, "".join(between + style.dump(record, margin) for record in added)))
        return encoded.splice(text, splices)
