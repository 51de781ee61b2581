"""WebAnno TSV 3, as INCEpTION exports it: one document, with a row for each token and a column for each feature."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spanmend.corpus.formats.input import Guesses, Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.standoff.marks import Document, Mark, Move, Part, StandoffLayout
from spanmend.corpus.formats.standoff.webanno_editing import Editor
from spanmend.corpus.formats.standoff.webanno_table import Table
from spanmend.corpus.model import Sentence, Spans

_HEAD = 4096
_SIGN = re.compile(r'(?:\A|[\r\n])"?#FORMAT=(WebAnno TSV 3(?:\.[0-9]{1,2})?)')


class WebAnnoLayout(StandoffLayout):
    """To spare memory, each sentence is handed over as a document, with tokens that count from its own start."""

    def __init__(self, source: Input, version: str) -> None:
        table = Table(source, source.text)
        self._types = types = table.header.types
        has_no_types = table.annotations and not any(one.type for one in table.annotations)
        if types and has_no_types and not types.is_named_as_type:
            raise source.error(
                f"no annotation has a value for {types.name}. Name the feature that holds the types with --column.",
                table.annotations[0].rows[0] + 1,
            )
        facts = {"format": version, "encoding": source.encoded.describe(), "tag_column": types.name if types else ""}
        super().__init__(source, _sentences(table), facts)
        self.sentences = [sentence._replace(document=0) for sentence in self.sentences]
        self.untouched = len(table.annotations) - sum(len(sentence.spans) for sentence in self.sentences)
        self.other_columns = tuple(feature.name for feature in table.header.features if feature != types)
        if types and (empty := table.header.empty_layer):
            self.remarks.append(f"{empty.short_name} is empty, so {types.name} is read. To choose, give --column.")

    @property
    def guesses(self) -> Guesses:
        """With the layer, which stays the same when an edit has emptied it."""
        return replace(super().guesses, control=self._types.name if self._types else None)

    def objection(self, sentence: int, spans: Spans) -> str | None:
        encoded = self.source.encoded
        for span in spans:
            if not self._types:
                return "the file declares no layer for mentions"
            if not encoded.can_encode(span.type):
                return f"the type {quoted(span.type)} cannot be written in {encoded.codec}, this file's encoding"
        return super().objection(sentence, spans)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        if appended:
            raise self.cannot_append("a WebAnno TSV file is one document, whose text INCEpTION keeps")
        moves_by_sentence = self.moves_by_document(changes)
        if not moves_by_sentence or not self._types:
            return self.source.data
        written = self.source.encoded.decode()
        table = Table(self.source, written)
        moves = []
        for number, own in moves_by_sentence.items():
            origin = table.parts[number].start
            moves += [
                Move(old, new and new._replace(start=origin + new.start, end=origin + new.end)) for old, new in own
            ]
        return self.source.encoded.splice(written, Editor(table, self._types, written).splices(moves))


def read(source: Input) -> Layout | None:
    found = _SIGN.search(source.text, 0, _HEAD)
    return WebAnnoLayout(source, found[1]) if found else None


def _sentences(table: Table) -> Iterator[Document]:
    needed, starts = table.needed(), [part.start for part in table.parts]
    marks: dict[int, list[Mark]] = {}
    for key, one in enumerate(table.annotations):
        if one.type and one.is_continuous:
            origin = starts[bisect_right(starts, one.start) - 1]
            needed_by = "a relation or slot" if one in needed else ""
            marks.setdefault(origin, []).append(Mark(one.start - origin, one.end - origin, one.type, key, needed_by))
    unannotated = table.header.types is None
    for (start, end, line, _), tokens in zip(table.parts, table.tokens_by_sentence, strict=True):
        whole = Part(0, end - start, line, is_sentence=True)
        yield Document(table.text[start:end], marks.get(start, ()), [whole], tokens=tokens, unannotated=unannotated)
