"""The records of a JSON file, be they lines, an array, or an array inside an object, and writing them back."""

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from spanmend.corpus.decoding import Splice
from spanmend.corpus.formats.base import FileLayout, Input
from spanmend.corpus.formats.json_text import (
    Child,
    Json,
    Style,
    between_items,
    children,
    margin_at,
    respell,
    skip_space,
    value_at,
)
from spanmend.corpus.model import Sentence, Spans

_ARRAY_OF_RECORDS = re.compile(r"\[\s*+([\[{\]]|null)")


class Record(NamedTuple):
    value: Json
    start: int
    line: int


class Records:
    """Parsed one at a time, so that a large file is never in memory as objects."""

    def __init__(self, source: Input, is_record: Callable[[Json], bool]) -> None:
        self.source, self.is_record = source, is_record
        self.array: int | None = None
        """Where the last array of records opens."""
        self.last = 0

    def __iter__(self) -> Iterator[Record]:
        text, line, counted = self.source.text, 1, 0
        mark = "\n" if "\n" in text else "\r"
        try:
            for child in self._children(text):
                line, counted = line + text.count(mark, counted, child.start), child.start
                if child.value is not None:
                    self.last = child.start
                    yield Record(child.value, child.start, line)
        except json.JSONDecodeError as error:
            problem = f"the JSON is broken at column {error.colno}: {error.msg.removesuffix(' at')}."
            raise self.source.error(f"{problem} Mend it there, or export the file again.", error.lineno) from None
        except (ValueError, RecursionError):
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
                for self.array in wrapped:
                    yield from children(text, self.array)
                if not wrapped:
                    self.array = None
                    yield Child(None, value, at, end)
            at = skip_space(text, end)

    def _is_wrapper(self, value: Json, is_whole_file: bool) -> bool:
        """Whether an object may hold the records: all of them, or a document's."""
        is_other = isinstance(value, dict) and not self.is_record(value) and "tokens" not in value
        return is_other and (is_whole_file or "sentences" in value)

    def _arrays_in(self, text: str, at: int) -> list[int]:
        members = (member for member in children(text, at) if isinstance(member.value, list))
        return [member.start for member in members if any(map(self.is_record, member.value[:5]))]


class JsonLayout(FileLayout):
    """A format says what a record should become; only the values that differ are spliced."""

    def __init__(
        self, records: Records, sentences: list[Sentence], starts: list[int], facts: Mapping[str, str | int]
    ) -> None:
        source = records.source
        container = "JSON lines" if records.array is None else "a JSON array"
        super().__init__(source, sentences, {**facts, "records": container, "encoding": source.encoded.describe()})
        self.encoded, self.array, self.last = source.encoded, records.array, records.last
        self.starts = starts
        """For each sentence, where its record starts."""

    @abstractmethod
    def relabelled(self, record: Json, changes: Mapping[int, Spans]) -> Json:
        """A copy of the record with the changes to its sentences."""

    @abstractmethod
    def new_record(self, sentence: Sentence, last: Json) -> Json:
        """A record like the file's last for a new sentence."""

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        text = self.encoded.decode()
        style = Style.of(text, self.last, is_unicode=self.encoded.codec.startswith("utf"))
        by_record: dict[int, dict[int, Spans]] = {}
        for place, spans in sorted(changes.items()):
            by_record.setdefault(self.starts[place], {})[place] = spans
        splices: list[Splice] = []
        for start, own in by_record.items():
            record, end = value_at(text, start)
            splices += respell(text, Child(None, record, start, end), self.relabelled(record, own), style)
        if appended:
            splices.append(self._more_records(text, appended, style))
        return self.encoded.splice(text, splices)

    def _more_records(self, text: str, sentences: Sequence[Sentence], style: Style) -> Splice:
        record, end = value_at(text, self.last)
        between = style.line_end
        if self.array is not None:
            between = between_items(text, self.array, list(islice(children(text, self.array), 2)), style)
        written: list[str] = []
        for sentence in sentences:
            record = with_next_id(self.new_record(sentence, record), record, len(self.starts) + len(written))
            written.append(between + style.dump(record, margin_at(text, self.last)))
        return Splice(end, end, "".join(written))


def with_next_id(record: Json, previous: Json, count: int) -> Json:
    """The record with an id after the previous one's, in files whose records have ids."""
    if not isinstance(previous, dict) or "id" not in previous:
        return record
    last = previous["id"]
    if isinstance(last, int):
        return {"id": last + 1} | record
    return {"id": str(int(last) + 1) if re.fullmatch(r"[0-9]{1,15}", str(last)) else f"added-{count}"} | record
