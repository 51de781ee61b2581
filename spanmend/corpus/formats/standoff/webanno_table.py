"""The rows of a WebAnno TSV file: its text and tokens, the annotations of one layer, and what refers to them."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from operator import add, itemgetter
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.standoff.lines import with_line_feeds
from spanmend.corpus.formats.standoff.marks import Part
from spanmend.corpus.formats.standoff.webanno_header import Header
from spanmend.corpus.text.sentences import Extent
from spanmend.errors import CorpusError

EMPTY, NO_VALUE = "_", "*"
ADDRESS, OFFSETS, WORD = range(3)
REFERENCE = re.compile(r"(?<![0-9])([0-9]++-[0-9]++(?:\.[0-9]++)?)(?:\[([0-9]++)(?:_([0-9]++))?\])?")
"""An address and the id of what is there. A relation adds the id of its target, which is in the relation's own row."""
_TEXT = "#Text="
_LINE_THAT_IS_NO_ROW = re.compile(r"\n(?![0-9])([^\n]*+)")
_ENTRY = re.compile(r"(?:[^\\|]++|\\.?)++")
_ID = re.compile(r"(?<!\[)\[([0-9]{1,12})\]\Z")
_OFFSETS = re.compile(r"([0-9]{1,12})-([0-9]{1,12})")
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnrfb\x00-\x1f]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


def escaped(value: str) -> str:
    return _RESERVED.sub(r"\\\g<0>", value).replace("\t", "\\t")


def unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), value) if "\\" in value else value


def entries(cell: str) -> list[str]:
    """What a cell says of each annotation that is stacked on its row."""
    return [] if cell.strip() in (EMPTY, "") else _ENTRY.findall(cell)


def value_and_id(entry: str) -> tuple[str, str]:
    """The id is empty where there is none. The value stays escaped."""
    found = _ID.search(entry)
    return (entry[: found.start()], found[1]) if found else (entry, "")


@lru_cache(maxsize=4096)
def _type_of(value: str) -> str:
    return "" if value in (NO_VALUE, EMPTY) else unescaped(value)


def utf16_length(string: str) -> int:
    return len(string.encode("utf-16-le", "surrogatepass")) // 2


@dataclass(eq=False, slots=True)
class Annotation:
    type: str
    """Empty if the annotator chose none."""
    id: str
    start: int
    end: int
    rows: list[int]
    """Here and below, a row is known by its index among the file's lines."""
    last_token: int
    is_continuous: bool = True


class SubToken(NamedTuple):
    row: int
    extent: Extent


class Table:
    """Its `text` is that of the sentences, each on a line. The file's own offsets matter only to sub-tokens."""

    def __init__(self, source: Input, written: str) -> None:
        self.source, self._written = source, with_line_feeds(written)
        self.header = Header(source, self._written)
        self.parts: list[Part] = []
        self.tokens_by_sentence: list[tuple[Extent, ...]] = []
        """Counted from each sentence's start."""
        self.token_rows = array("q")
        self.sub_tokens: dict[int, list[SubToken]] = {}
        """By the number of their token."""
        self.annotations: list[Annotation] = []
        self.stacks: dict[int, list[Annotation]] = {}
        """By row, in the order of its cells."""
        self.references: list[tuple[int, int]] = []
        """The row and column of each cell that may refer to an annotation."""
        self._by_id: dict[str, Annotation] = {}
        self._referring_columns = list(self.header.references())
        texts = []
        for text, rows, stretches in self._sentences():
            self._add_sentence(text, rows, self._columns(rows, "\n".join(stretches)))
            texts.append(text)
        self.text = "\n".join(texts)

    @cached_property
    def lines(self) -> list[str]:
        return self._written.split("\n")

    @cached_property
    def tokens(self) -> list[Extent]:
        sentences = zip(self.parts, self.tokens_by_sentence, strict=True)
        return [(part.start + start, part.start + end) for part, tokens in sentences for start, end in tokens]

    def cells(self, row: int) -> list[str]:
        return self.lines[row].split("\t")

    def ends_of(self, reference: re.Match[str], row: int, column: int) -> tuple[Annotation | None, Annotation | None]:
        """What a reference points to, and for a relation its target."""
        address, own_id, target_id = reference.groups("0")
        is_relation = self._is_relation[column]
        return self._at(self._rows_by_address.get(address), own_id), self._at(row, target_id) if is_relation else None

    def needed(self) -> set[Annotation | None]:
        """The annotations at the ends of relations and slots."""
        return {
            annotation
            for row, column in self.references
            for reference in REFERENCE.finditer(self.cells(row)[column])
            for annotation in self.ends_of(reference, row, column)
        }

    @cached_property
    def _is_relation(self) -> dict[int, bool]:
        return {column: layer.kind == "RL" for column, layer in self.header.references().items()}

    @cached_property
    def _rows_by_address(self) -> dict[str, int]:
        return {self.lines[row].partition("\t")[0]: row for row in self.stacks}

    @cached_property
    def _by_row_and_id(self) -> dict[tuple[int | None, str], Annotation]:
        """A reference gives 0 for no id."""
        return {(row, one.id or "0"): one for row, stack in self.stacks.items() for one in reversed(stack)}

    def _at(self, row: int | None, wanted: str) -> Annotation | None:
        if found := self._by_row_and_id.get((row, wanted)):
            return found
        if wanted != "0":
            return self._by_id.get(wanted)
        return next(iter(self.stacks.get(row, ())), None) if row is not None else None

    def _sentences(self) -> Iterator[tuple[str, list[int], list[str]]]:
        """For each: its text, its rows, and the stretches of the file that hold them."""
        written = self._written
        texts: list[str] = []
        rows: list[int] = []
        stretches: list[str] = []
        done, at = written.find("\n"), 0
        others = ((*found.span(), found[1]) for found in _LINE_THAT_IS_NO_ROW.finditer(written))
        for start, end, line in chain(others, [(len(written), len(written), "")]):
            if 0 <= done < start:
                stretches.append(written[done + 1 : start])
                rows += range(at + 1, at + stretches[-1].count("\n") + 2)
                at = rows[-1]
            done, at = end, at + 1
            if line.startswith(_TEXT):
                if rows:
                    yield "\n".join(texts), rows, stretches
                    texts, rows, stretches = [], [], []
                texts.append(unescaped(line[len(_TEXT) :].rstrip("\t")))
            elif line.startswith("#FORMAT=") and texts:
                raise self.source.error("a second export starts here. Keep each in a file of its own.", at + 1)
            elif line.strip() and not line.startswith("#"):
                raise self._unsound_row(at)
        if rows:
            yield "\n".join(texts), rows, stretches

    def _columns(self, rows: Sequence[int], lines: str) -> Sequence[Sequence[str]]:
        width = self.header.width
        # Where all rows are as wide, one split will do. Each line end becomes a cell, which shows whether they are.
        cells = f"{lines}\n".replace("\n", "\t\n\t").split("\t")[:-1]
        step = cells.index("\n") + 1
        *columns, line_ends = (cells[column::step] for column in range(step))
        if line_ends == ["\n"] * len(rows) and len(columns) >= width and not any(map(any, columns[width:])):
            return columns
        table = [line.split("\t") for line in lines.split("\n")]
        for row, cells in zip(rows, table, strict=True):
            if len(cells) < width or "".join(cells[width:]).strip(f" {EMPTY}"):
                raise self._unsound_row(row)
        return list(zip(*table, strict=False))

    def _add_sentence(self, text: str, rows: list[int], columns: Sequence[Sequence[str]]) -> None:
        start = self.parts[-1].end + 1 if self.parts else 0
        self.parts.append(Part(start, start + len(text), rows[0] + 1, is_sentence=True))
        first = len(self.token_rows)
        numbers: Sequence[int]
        extents: Sequence[Extent]
        if "." in "".join(columns[ADDRESS]):
            numbers, extents = self._add_with_sub_tokens(text, rows, columns)
        else:
            extents = self._add_tokens(text, rows, columns[WORD])
            numbers = range(first, len(self.token_rows))
        if types := self.header.types:
            for at, cell in enumerate(columns[types.column]):
                if cell != EMPTY:
                    self._add_stack(cell, rows[at], numbers[at], (start + extents[at][0], start + extents[at][1]))
        for column in self._referring_columns:
            self.references += [(row, column) for row, cell in zip(rows, columns[column], strict=True) if cell != EMPTY]

    def _add_tokens(self, text: str, rows: list[int], words: Sequence[str]) -> tuple[Extent, ...]:
        if " ".join(words) == text and all(words):
            lengths = list(map(len, words))
            starts = list(accumulate([length + 1 for length in lengths], initial=0))
            extents = tuple(zip(starts, map(add, starts, lengths), strict=False))
        else:
            extents = tuple(self._found_in(text, rows, words))
        self.tokens_by_sentence.append(extents)
        self.token_rows.fromlist(rows)
        return extents

    def _found_in(self, text: str, rows: Sequence[int], words: Sequence[str]) -> Iterator[Extent]:
        end = 0
        for row, word in zip(rows, words, strict=True):
            # Some versions escape a token's text, and others do not.
            spellings = (unescaped(word), word) if "\\" in word else (word,)
            places = [(text.find(one, end, end + 2 * len(one) + 1000), len(one)) for one in spellings if one]
            start, length = min((place for place in places if place[0] >= 0), key=itemgetter(0), default=(-1, 0))
            if start < 0:
                problem = f"the token {quoted(word)} is not in its sentence's #Text line, where {quoted(text[end:])}"
                raise self.source.error(f"{problem} comes next. Make the two agree.", row + 1)
            end = start + length
            yield start, end

    def _add_with_sub_tokens(
        self, text: str, rows: Sequence[int], columns: Sequence[Sequence[str]]
    ) -> tuple[list[int], list[Extent]]:
        """For each row: the number of the token that it is or lies in, and its extent in the sentence."""
        number = len(self.token_rows) - 1
        whole = [at for at, address in enumerate(columns[ADDRESS]) if "." not in address or at == 0]
        found = self._add_tokens(text, [rows[at] for at in whole], [columns[WORD][at] for at in whole])
        tokens = dict(zip(whole, found, strict=True))
        numbers, extents, token = [], [], found[0]
        for at, row in enumerate(rows):
            if at in tokens:
                number, token = number + 1, tokens[at]
            numbers.append(number)
            extents.append(token if at in tokens else self._add_sub_token(text, row, number, token))
        return numbers, extents

    def _add_sub_token(self, text: str, row: int, number: int, token: Extent) -> Extent:
        start, end = token
        word = text[start:end]
        token_start, token_end = self.offsets(self.token_rows[number])
        left, right = (offset - token_start for offset in self.offsets(row))
        if not 0 <= left <= right <= token_end - token_start:
            problem = f"the sub-token at {quoted(self.cells(row)[OFFSETS])} lies outside its token, {quoted(word)}."
            raise self.source.error(f"{problem} Mend its offsets.", row + 1)
        if token_end - token_start > len(word):  # offsets count UTF-16 units
            units = word.encode("utf-16-le", "surrogatepass")
            left, right = (len(units[: 2 * edge].decode("utf-16-le", "surrogatepass")) for edge in (left, right))
        start, end, origin = min(start + left, end), min(start + right, end), self.parts[-1].start
        self.sub_tokens.setdefault(number, []).append(SubToken(row, (origin + start, origin + end)))
        return start, end

    def offsets(self, row: int) -> Extent:
        """As the file gives them."""
        if found := _OFFSETS.fullmatch(self.cells(row)[OFFSETS]):
            return int(found[1]), int(found[2])
        raise self._unsound_row(row)

    def _add_stack(self, cell: str, row: int, token: int, extent: Extent) -> None:
        stack = self.stacks[row] = []
        for entry in entries(cell) if "|" in cell or len(cell) < 2 else (cell,):
            value, own_id = value_and_id(entry.strip())
            kind = _type_of(value)
            known = self._by_id.get(own_id)
            has_gap = known is not None and token > known.last_token + 1
            # Some converters number the annotations of each sentence anew.
            is_new_use = known is not None and known.end < self.parts[-1].start and (has_gap or known.type != kind)
            if known is None or is_new_use:
                known = Annotation(kind, own_id, extent[0], extent[1], [row], token)
                self.annotations.append(known)
                if own_id:
                    self._by_id[own_id] = known
            elif known.type != kind:
                problem = f"annotation [{own_id}] is {quoted(kind)} here, and {quoted(known.type)} above."
                raise self.source.error(f"{problem} Give it one type, or give each its own number.", row + 1)
            elif known.rows[-1] != row:
                known.rows.append(row)
                known.end, known.last_token = max(known.end, extent[1]), token
                known.is_continuous &= not has_gap
            stack.append(known)

    def _unsound_row(self, row: int) -> CorpusError:
        return self.source.error(
            f"{quoted(self.lines[row])} is not a row of the {self.header.width} cells that the header declares, "
            "such as '1-1<tab>0-3<tab>Ada<tab>PER'. Mend the line, or export the file again.",
            row + 1,
        )
