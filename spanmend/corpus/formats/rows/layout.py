"""Writing back a file that has a token on each line."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from spanmend.corpus.decoding import Splice, line_end_of
from spanmend.corpus.formats.input import Habits, Input
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows.dialect import Dialect
from spanmend.corpus.formats.tagged import Tagged
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.tagging import Reading, Tagging


class RowLayout(Layout):
    """Only each token's line is remembered; its tag's cell is looked for when it has to change."""

    def __init__(self, source: Input, dialect: Dialect, tagged: Tagged, reading: Reading) -> None:
        roles = dialect.roles
        column = dialect.column or roles.name(roles.tag)
        facts = {
            "format": dialect.format,
            "encoding": source.encoded.describe(),
            "scheme": reading.notation.name,
            "separator": dialect.splitter.name,
            "token_column": roles.name(roles.token),
            "tag_column": column,
            "sentence_column": "" if roles.sentence is None else roles.name(roles.sentence),
            "other_tag_columns": ", ".join(map(roles.name, roles.further_tags)),
            "lines_taken_as_titles": ", ".join(map(str, tagged.titles[:5])) + " and more" * (len(tagged.titles) > 5),
        }
        super().__init__(source, tagged.sentences(reading), facts)
        self.encoded, self.dialect, self.notation, self.lines = source.encoded, dialect, reading.notation, tagged.lines
        if isinstance(reading.notation, Tagging):
            self.habits = Habits(reading.notation, column, any(reading.spans))
        self._spaced_types = {span.type for spans in reading.spans if spans for span in spans if " " in span.type}

    def tags(self, sentence: int, spans: Spans) -> list[str]:
        return self.notation.write(spans, len(self.sentences[sentence].tokens))

    def is_same(self, old: str, new: str) -> bool:
        return old == new

    def objection(self, sentence: int, spans: Spans) -> str | None:
        return self._objection(spans, self.tags(sentence, spans))

    def _objection(self, spans: Spans, tags: list[str]) -> str | None:
        splitter = self.dialect.splitter
        for kind in sorted({span.type for span in spans} - self._spaced_types):
            if not splitter.can_hold(kind):
                return f"the type {kind!r} has a {splitter.name} in it, which separates this file's columns"
            if not self.encoded.can_encode(kind):
                return f"the type {kind!r} cannot be written in {self.encoded.codec}, this file's encoding"
        return self.notation.cannot_hold(spans) or self.dialect.tag_cell.cannot_hold(tags)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        text = self.encoded.decode()
        wanted = {
            number: tag
            for place, spans in changes.items()
            for number, tag in zip(self.lines[place], self.tags(place, spans), strict=True)
        }
        splices = []
        for number, start, line in _lines_numbered(text, sorted(wanted)):
            if splice := self._retag(line, wanted[number]):
                splices.append(Splice(start + splice.start, start + splice.end, splice.text))
        if appended:
            splices.append(Splice(len(text), len(text), self._more_rows(text, appended)))
        return self.encoded.splice(text, splices)

    def _retag(self, line: str, tag: str) -> Splice | None:
        splitter, cells = self.dialect.split(line)
        place = self.dialect.locate(line, splitter, cells)
        assert place, "the line was read as a row"
        cell = splitter.separator.join(cells[place[1]])
        if self.is_same(self.dialect.tag_cell.tag_in(cell), tag):
            return None
        start, end = splitter.extent(line, place[1])
        return Splice(start, end, splitter.written(self.dialect.tag_cell.with_tag(cell, tag), line[start:end]))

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
        return ["O" if at in roles.further_tags else cell for at, cell in enumerate(blank)]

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
        if objection := self._objection(sentence.spans, tags):
            raise self.cannot_append(objection)
        first = 1 if roles.numbering is None else int(blank[roles.numbering])
        for number, (token, tag) in enumerate(zip(sentence.tokens, tags, strict=True), first):
            if not self.encoded.can_encode(token):
                raise self.cannot_append(f"{token!r} cannot be written in {self.encoded.codec}")
            cells = {roles.numbering: str(number), roles.sentence: name, roles.token: dialect.token_cell(token)}
            cells[roles.tag] = dialect.tag_cell.with_tag(blank[roles.tag], tag)
            row = (dialect.splitter.written(cells.get(at, cell)) for at, cell in enumerate(blank))
            yield dialect.splitter.separator.join(row)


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
