"""OntoNotes as CoNLL-2012 files, where mentions are bracketed: `(ORG*`, `*`, `*)`."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows.cells import Spaces, Splitter
from spanmend.corpus.formats.rows.column_roles import Content, Roles
from spanmend.corpus.formats.rows.dialect import Dialect, samples
from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.formats.tagged import Tagged
from spanmend.corpus.formats.tagging import NOT_ANNOTATED, TagReading
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.nesting import outermost

_WORD, _ENTITIES = 3, 10
_CELL = re.compile(r"((?:\([^()*]++)*+)\*?(\)*+)")


class Brackets:
    name = "brackets"

    def write(self, spans: Spans, length: int) -> list[str]:
        opened, closed = [""] * length, [""] * length
        for start, end, kind in sorted(spans, key=lambda span: -span.end):
            opened[start] += f"({kind}"
            closed[end - 1] += ")"
        pairs = zip(opened, closed, strict=True)
        return [left + ("" if left.count("(") == len(right) == 1 else "*") + right for left, right in pairs]

    def cannot_hold(self, spans: Spans) -> str | None:
        for left, right in combinations(spans, 2):
            if left.clashes(right) and left.bounds != right.bounds:
                return f"the {left.type} and {right.type} mentions cross, which brackets cannot show"
        odd = next((span.type for span in spans if set(span.type) & set("()* ")), None)
        return odd and f"the type {odd!r} cannot be written between brackets"


class BracketLayout(RowLayout):
    def __init__(self, scanner: RowScanner) -> None:
        tagged = scanner.tagged
        reading = TagReading(Brackets(), [], {}, _without_entity_layer(tagged))
        self._as_written: dict[int, list[Span]] = {}
        """Where mentions overlap, their order in the file, which says which of two equal ones is outside."""
        inner: dict[int, Spans] = {}
        for place, cells in enumerate(tagged.tags):
            written, problems = _mentions(cells)
            spans = outer = outermost(written)
            if len(outer) < len(written):
                self._as_written[place], spans = written, tuple(sorted(set(written)))
            if len(outer) < len(spans):
                inner[place] = tuple(span for span in spans if span not in outer)
            reading.spans.append(spans)
            if problems:
                reading.problems[place] = sorted(problems)
        super().__init__(scanner, reading)
        self.can_nest, self.inner = True, inner

    def tags(self, sentence: int, spans: Spans) -> list[str]:
        staying = [span for span in self._as_written.get(sentence, ()) if span in spans]
        return super().tags(sentence, (*staying, *(span for span in spans if span not in staying)))

    def is_same(self, old: str, new: str) -> bool:
        return _parts(old) == _parts(new)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        if appended:
            raise self.cannot_append("CoNLL-2012 rows need a document, a parse and other layers")
        return super().rewrite(changes)


def read(source: Input) -> Layout | None:
    written = [line for line in next(samples(source))[:200] if line.strip() and line[0] != "#"]
    only_tabs = all(line.count("\t") >= _ENTITIES for line in written)
    splitter = Splitter("\t") if only_tabs else Spaces()
    rows = [row for row in map(splitter.cells, written) if len(row) > _ENTITIES]
    is_marked = source.text.startswith("#begin document")
    bracketed = [row for row in rows if row[_ENTITIES][:1] in "(*" or (is_marked and row[_ENTITIES] == "-")]
    if 2 * len(bracketed) <= len(written) or not any(row[2].isdecimal() for row in bracketed):
        return None
    if all(row[_WORD] == "[WORD]" for row in rows):
        raise source.error("this skeleton has [WORD] in place of its words. Make *_conll files with skeleton2conll.sh.")
    if source.options.column not in (None, str(_ENTITIES + 1)):
        raise source.error(f"in CoNLL-2012 only column {_ENTITIES + 1} holds entities. Leave out --column.")
    roles = Roles(_ENTITIES + 2, _WORD, _ENTITIES, Content.TAGS)
    dialect = Dialect("CoNLL-2012", splitter, roles, widths_vary=True)
    scanner = RowScanner(source, dialect)
    scanner.scan()
    return BracketLayout(scanner)


def _without_entity_layer(tagged: Tagged) -> list[int]:
    """The sentences of the documents that have a dash in every row."""
    pairs = zip(tagged.documents, tagged.tags, strict=True)
    annotated = {document for document, cells in pairs if cells.count(NOT_ANNOTATED) < len(cells)}
    return [place for place, document in enumerate(tagged.documents) if document not in annotated]


def _parts(cell: str) -> tuple[list[str], int] | None:
    """The types that a cell opens and how many mentions it closes; None if it is not made of brackets."""
    found = _CELL.fullmatch("*" if cell == "-" else cell)
    return (found[1].split("(")[1:], len(found[2])) if found and cell else None


def _mentions(cells: list[str]) -> tuple[list[Span], list[tuple[int, str]]]:
    """Every mention, each before those inside it, and the malformed cells."""
    spans: list[Span] = []
    unclosed: list[int] = []
    problems = []
    for at, cell in enumerate(cells):
        if cell == "*":
            continue
        if (parts := _parts(cell)) is None:
            problems.append((at, f"{cell!r} is not a bracket such as (ORG*, * or *)"))
            continue
        for kind in parts[0]:
            unclosed.append(len(spans))
            spans.append(Span(at, at + 1, kind))
        if parts[1] > len(unclosed):
            problems.append((at, f"{cell!r} closes a mention that was never opened"))
        for _ in range(min(parts[1], len(unclosed))):
            opened = unclosed.pop()
            spans[opened] = spans[opened]._replace(end=at + 1)
    problems += [(spans[at].start, f"the {spans[at].type} mention is never closed") for at in unclosed]
    return spans, problems
