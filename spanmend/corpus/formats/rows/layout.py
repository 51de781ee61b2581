"""Writing back a file that has a token on each line."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, islice

from spanmend.corpus.files.decoding import Splice, line_end_of
from spanmend.corpus.formats.input import RowShape, TagHabits
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows.cells import Splitter
from spanmend.corpus.formats.rows.dialect import Dialect
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.formats.rows.twins import Rows, TwinColumn, find_twins
from spanmend.corpus.formats.rows.type_column import joined
from spanmend.corpus.formats.rows.unbroken import sentences_of
from spanmend.corpus.formats.tagging import NOT_ANNOTATED, OUTSIDE, Tagging, TagReading
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.errors import CorpusError


class RowLayout(Layout):
    """Only each token's line is remembered; its tag's cell is looked for when it has to change."""

    def __init__(self, scanner: RowScanner, reading: TagReading) -> None:
        source, dialect, titles = scanner.source, scanner.dialect, scanner.tagged.titles
        roles, notation = dialect.roles, reading.notation
        sentences, self.lines, self.after_cuts = sentences_of(scanner, reading)
        column = dialect.column or roles.name(roles.tag)
        other_columns = dialect.other_keys or tuple(map(roles.name, roles.further_tags))
        self.outside = notation.outside if isinstance(notation, Tagging) else "O"
        facts = {
            "format": dialect.format,
            "encoding": source.encoded.describe(),
            "scheme": notation.name,
            "outside_tag": "" if self.outside in OUTSIDE else self.outside or "an empty cell",
            "separator": dialect.splitter.name,
            "token_column": roles.name(roles.token),
            "tag_column": column,
            "type_column": roles.name(roles.types.type) if roles.types else "",
            "sentence_column": "" if roles.sentence is None else roles.name(roles.sentence),
            "other_tag_columns": ", ".join(other_columns),
            "lines_taken_as_titles": ", ".join(map(str, titles[:5])) + " and more" * (len(titles) > 5),
            "sentences_cut": "" if not self.after_cuts else "at its marks" if scanner.marks else "by their text",
        }
        super().__init__(source, sentences, facts)
        self.encoded, self.dialect, self.notation = source.encoded, dialect, notation
        self.other_columns = other_columns
        if isinstance(notation, Tagging):
            self.habits = TagHabits(notation, column, any(reading.spans), _table_of(dialect))
        self._spaced_types = {span.type for spans in reading.spans if spans for span in spans if " " in span.type}

    @cached_property
    def _twins(self) -> list[TwinColumn]:
        """Found only when an edit needs them, as that takes a second pass over the rows."""
        if self.dialect.roles.width < 3:
            return []
        text = self.encoded.decode()
        return find_twins(self.source, self.dialect, self.notation, lambda: self._well_formed_rows(text))

    def _well_formed_rows(self, text: str) -> Rows:
        for place, (sentence, rows) in enumerate(self._rows_by_sentence(text)):
            if not sentence.malformed and not sentence.unannotated:
                yield sentence._replace(spans=self._in_tag_column(place)), rows

    def _in_tag_column(self, sentence: int) -> Spans:
        return self.sentences[sentence].spans

    def _rows_by_sentence(self, text: str) -> Rows:
        lines = _lines_numbered(text, chain.from_iterable(self.lines))
        for sentence, numbers in zip(self.sentences, self.lines, strict=True):
            yield sentence, [self.dialect.split(line)[1] for *_, line in islice(lines, len(numbers))]

    def tags(self, sentence: int, spans: Spans) -> list[str]:
        return self.notation.write(spans, len(self.sentences[sentence].tokens))

    def is_same(self, old: str, new: str) -> bool:
        stays_unannotated = old == NOT_ANNOTATED and new == self.outside
        return old == new or (stays_unannotated and not self.source.guesses.as_before_documents)

    def objection(self, sentence: int, spans: Spans) -> str | None:
        tags = self.tags(sentence, spans)
        objection = self._objection(spans, tags) or self._objection_of_twins(spans, len(tags))
        return objection or self._clash_at_cuts(sentence, {sentence: spans})

    def _type_across_cut(self, sentence: int, changes: Mapping[int, Spans]) -> str | None:
        """The type of the mention that opens a sentence, if one of that type stands in the row above it."""
        if sentence not in self.after_cuts:
            return None
        above, below = (changes.get(at, self.sentences[at].spans) for at in (sentence - 1, sentence))
        touch = above and below and above[-1].end == len(self.lines[sentence - 1]) and below[0].start == 0
        return below[0].type if touch and above[-1].type == below[0].type else None

    def _clash_at_cuts(self, sentence: int, changes: Mapping[int, Spans]) -> str | None:
        for kind in filter(None, (self._type_across_cut(at, changes) for at in (sentence, sentence + 1))):
            if reason := self.notation.cannot_hold((Span(0, 1, kind), Span(1, 2, kind))):
                return f"{reason}, and the file has no break between this sentence and its neighbour"
        return None

    def _refuse_clash_at_cuts(self, sentence: int, changes: Mapping[int, Spans]) -> None:
        """Edits of two neighbours may clash, though each could be made alone."""
        if reason := self._clash_at_cuts(sentence, changes):
            raise CorpusError(self.path, f"{reason}. Nothing was written.", self.sentences[sentence].line)

    def _tags_in_place(self, sentence: int, changes: Mapping[int, Spans]) -> list[str]:
        """In IOB1, the first tag after a cut depends on the mention before it."""
        spans = changes.get(sentence, self.sentences[sentence].spans)
        tags = self.tags(sentence, spans)
        if kind := self._type_across_cut(sentence, changes):
            end = spans[0].end + 1
            tags[0] = self.notation.write((Span(0, 1, kind), Span(1, end, kind)), end)[1]
        return tags

    def _tags_by_line(self, changes: Mapping[int, Spans]) -> dict[int, str]:
        wanted: dict[int, str] = {}
        for place in changes:
            self._refuse_clash_at_cuts(place, changes)
            wanted.update(zip(self.lines[place], self._tags_in_place(place, changes), strict=True))
            if self._type_across_cut(place + 1, changes) != self._type_across_cut(place + 1, {}):
                wanted[self.lines[place + 1][0]] = self._tags_in_place(place + 1, changes)[0]
        return wanted

    def _objection(self, spans: Spans, tags: list[str]) -> str | None:
        splitter = self.dialect.splitter
        for kind in sorted({span.type for span in spans} - self._spaced_types):
            if not splitter.can_hold(kind):
                return f"the type {kind!r} has a {splitter.name} in it, which separates this file's columns"
            if not self.encoded.can_encode(kind):
                return f"the type {kind!r} cannot be written in {self.encoded.codec}, this file's encoding"
            if self.dialect.roles.types and joined("B", kind) != f"B-{kind}":
                return f"the type {kind!r} means no type in this file"
        return self.notation.cannot_hold(spans) or self.dialect.tag_cell.cannot_hold(tags)

    def _objection_of_twins(self, spans: Spans, length: int) -> str | None:
        return next(filter(None, (twin.objection(spans, length) for twin in self._twins)), None)

    def _twin_cells_by_line(self, changes: Mapping[int, Spans]) -> dict[int, list[tuple[TwinColumn, str]]]:
        wanted: dict[int, list[tuple[TwinColumn, str]]] = defaultdict(list)
        for twin in self._twins:
            for place, spans in changes.items():
                lines = self.lines[place]
                for line, value in zip(lines, twin.cells(spans, len(lines)), strict=True):
                    wanted[line].append((twin, value))
        return wanted

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        text = self.encoded.decode()
        splices = self._splices_by_line(text, changes)
        if appended:
            splices.append(Splice(len(text), len(text), self._more_rows(text, appended)))
        return self.encoded.splice(text, splices)

    def _splices_by_line(self, text: str, changes: Mapping[int, Spans]) -> list[Splice]:
        return self._in_file(text, self._tags_by_line(changes), self._retag) + self._twin_splices(text, changes)

    def _twin_splices(self, text: str, changes: Mapping[int, Spans]) -> list[Splice]:
        def retwin(line: str, cells: Sequence[tuple[TwinColumn, str]]) -> list[Splice]:
            return [splice for twin, value in cells for splice in twin.splices(self.dialect, line, value)]

        return self._in_file(text, self._twin_cells_by_line(changes), retwin)

    def _in_file[Wanted](
        self, text: str, by_line: Mapping[int, Wanted], rewrite: Callable[[str, Wanted], list[Splice]]
    ) -> list[Splice]:
        """What gives each numbered line what is wanted of it, with offsets into the whole text."""
        return [
            Splice(start + splice.start, start + splice.end, splice.text)
            for number, start, line in _lines_numbered(text, sorted(by_line))
            for splice in rewrite(line, by_line[number])
        ]

    def _retag(self, line: str, tag: str) -> list[Splice]:
        if types := self.dialect.roles.types:
            splitter, cells = self.dialect.split(line)
            return [] if self.is_same(types.tag_in(cells), tag) else types.splices(line, splitter, tag)
        return self._retag_cell(line, *self._cells(line), tag)

    def _cells(self, line: str) -> tuple[Splitter, list[str], slice]:
        """A row's cells, what cut them, and which of them hold its tag."""
        splitter, cells = self.dialect.split(line)
        place = self.dialect.locate(line, splitter, cells)
        assert place, "the line was read as a row"
        return splitter, cells, place[1]

    def _retag_cell(self, line: str, splitter: Splitter, cells: list[str], place: slice, tag: str) -> list[Splice]:
        cell = splitter.separator.join(cells[place])
        if self.is_same(self.dialect.tag_cell.tag_in(cell), tag):
            return []
        start, end = splitter.extent(line, place)
        return [Splice(start, end, splitter.written(self.dialect.tag_cell.with_tag(cell, tag), line[start:end]))]

    def _more_rows(self, text: str, sentences: Sequence[Sentence]) -> str:
        """New sentences, with the line ends and the closing blank line that the file has."""
        line_end = line_end_of(text)
        rows = [line for *_, line in _lines_numbered(text, [n for lines in self.lines[:20] for n in lines])]
        blank = self._blank_row([self.dialect.split(row)[1] for row in rows])
        names = self._sentence_names(text)
        blocks = [line_end.join(self._rows(sentence, blank, next(names))) + line_end for sentence in sentences]
        closing = text[len(text.rstrip("\r\n \t")) :].count(line_end[-1])
        if self.dialect.roles.sentence is not None or self.dialect.restarts_index:
            return line_end * (not text.endswith(("\n", "\r"))) + "".join(blocks)
        opening = line_end * max(2 - closing, 0 if text.endswith(("\n", "\r")) else 1)
        return opening + line_end.join(blocks) + line_end * (closing >= 2)

    def _blank_row(self, rows: list[list[str]]) -> list[str]:
        """What a new row has in the columns that we know nothing about: their one value, or an underscore."""
        roles = self.dialect.roles
        values = [{row[at] for row in rows if at < len(row)} for at in range(roles.width)]
        blank = [held.pop() if len(held) == 1 and (len(rows) > 5 or held == {""}) else "_" for held in values]
        blank[roles.tag] = "_"
        if roles.numbering is not None:
            blank[roles.numbering] = "0" if "0" in values[roles.numbering] else "1"
        return [self.outside if at in (*roles.further_tags, *roles.depths) else cell for at, cell in enumerate(blank)]

    def _sentence_names(self, text: str) -> Iterator[str]:
        """Names that go on from the file's last: `Sentence: 201` after `Sentence: 200`."""
        column, name = self.dialect.roles.sentence, ""
        if column is not None:
            name = "".join(self.dialect.split(next(_lines_numbered(text, self.lines[-1][:1]))[2])[1][column:][:1])
        numbered = re.fullmatch(r"(.*?)([0-9]{1,15})(?:\.0)?", name.strip())
        stem, last = (numbered[1], int(numbered[2])) if numbered else (f"{name}-", 0)
        return (f"{stem}{number}" for number in count(last + 1))

    def _rows(self, sentence: Sentence, blank: list[str], name: str) -> Iterator[str]:
        dialect, roles = self.dialect, self.dialect.roles
        tags = self.notation.write(sentence.spans, len(sentence.tokens))
        if objection := self._objection(sentence.spans, tags) or self._objection_of_twins(sentence.spans, len(tags)):
            raise self.cannot_append(objection)
        first = 1 if roles.numbering is None else int(blank[roles.numbering])
        twin_cells = {twin.column: twin.cells(sentence.spans, len(tags)) for twin in self._twins}
        for number, (token, tag) in enumerate(zip(sentence.tokens, tags, strict=True), first):
            if not self.encoded.can_encode(token):
                raise self.cannot_append(f"{token!r} cannot be written in {self.encoded.codec}")
            cells: dict[int | None, str | None] = {roles.numbering: str(number), roles.sentence: name}
            cells[roles.token] = dialect.token_cell(token)
            cells[roles.tag] = dialect.tag_cell.with_tag(blank[roles.tag], tag)
            if roles.types:
                cells[roles.tag], cells[roles.types.type] = roles.types.cells(tag)
            cells.update((column, values[number - first]) for column, values in twin_cells.items())
            row = (cells.get(at, cell) for at, cell in enumerate(blank))
            yield dialect.splitter.separator.join(dialect.splitter.written(cell) for cell in row if cell is not None)


def _table_of(dialect: Dialect) -> RowShape | None:
    roles = dialect.roles
    if dialect.column:
        return None
    layers = frozenset((roles.tag, *roles.further_tags, *roles.blank))
    return RowShape(
        roles.width, roles.names, roles.tag, roles.content, layers, roles.types.letter if roles.types else None
    )


def _lines_numbered(text: str, numbers: Iterable[int]) -> Iterator[tuple[int, int, str]]:
    """For each of some rising line numbers: the number, where the line starts, and the line without its end."""
    mark = "\n" if "\n" in text else "\r"
    number, start = 1, 0
    for wanted in numbers:
        while wanted - number > 20:  # leap, by fewer characters than there are lines to pass
            leap = start + wanted - number - 1
            number += text.count(mark, start, leap) + 1
            start = text.index(mark, leap) + 1
        for _ in range(wanted - number):
            start = text.index(mark, start) + 1
        number, end = wanted, text.find(mark, start)
        yield number, start, text[start : end if end >= 0 else None].rstrip("\r")
