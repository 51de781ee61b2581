"""From lines to sentences: rows, comments, document markers and every kind of sentence break."""

import re
from collections.abc import Iterator, Sequence
from sys import intern

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.rows.cells import NumberCell, Splitter, holds_several_tags
from spanmend.corpus.formats.rows.dialect import Dialect, lines_of
from spanmend.corpus.formats.rows.markers import (
    DOCUMENT_START,
    ENDS_SENTENCE,
    NAMES_DOCUMENT,
    REMARK_STARTS,
    id_after_document_start,
    id_in_marker,
)
from spanmend.corpus.formats.rows.token_column import sentence_in_id
from spanmend.corpus.formats.rows.type_column import joined
from spanmend.corpus.formats.tagged import Tagged, Words
from spanmend.corpus.formats.tagging import is_tag
from spanmend.corpus.limits import MAX_SENTENCE_TOKENS

_NOT_A_WORD = re.compile(r"\d{1,9}(?:-(?P<last_word>\d{1,9})|\.\d+)")  # a multiword token or an empty node
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")
_ELEMENT_WITH_ATTRIBUTES = re.compile(r"<\w+ [^<>\t=]+=[^<>\t]*>\s*")  # it would pass for a token and a bare tag
_PIECE_LENGTH = 6_000
_LONGEST_UNBROKEN_FILE = 1_000


class _KnownTags(dict[str, str]):
    """The tag in each distinct cell. A doubtful cell is a KeyError until its line has been looked at."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.layers: dict[str, list[str]] = {}
        """The further tags in each cell such as B-ORG|B-LOC."""

    def __missing__(self, cell: str) -> str:
        dialect = self.dialect
        tag = dialect.tag_cell.tag_in(cell)
        is_sure = is_tag(tag) or tag == dialect.roles.outside or (dialect.widths_vary and tag.startswith(("(", "*")))
        if not dialect.roles.has_token_tags and (not is_sure or holds_several_tags(tag)):
            raise KeyError(cell)
        return self.learn(cell, tag)

    def learn(self, cell: str, tag: str) -> str:
        if further := self.dialect.tag_cell.further_tags(cell):
            self.layers[cell] = further
        return self.setdefault(cell, intern(tag))


class RowScanner:
    """Regular runs of rows are cut up in one go; anything else is looked at line by line."""

    def __init__(self, source: Input, dialect: Dialect) -> None:
        self.source, self.dialect, self.roles = source, dialect, dialect.roles
        self.tagged = Tagged()
        self.words = Words(dialect.token_in)
        self.known_tags = _KnownTags(dialect)
        breaking_columns = {self.roles.sentence, self.roles.document, self.roles.ids, dialect.flags}
        self.has_breaks_in_cells = dialect.restarts_index or breaking_columns != {None}
        self.further_tags: dict[int, Sequence[str]] = {}
        """By line, the tags of nested mentions that follow the token's own."""
        self.marked_lines: list[int] = []
        """Where a sentence starts according to a mark that, unlike a break, may lie inside a mention."""
        self.has_sentence_flags = False
        self.words_to_pass = 0
        """Up to this number, words belong to a multiword token that has been taken whole."""
        self.tokens: list[str] = []
        self.tags: list[str] = []
        self.lines: Sequence[int] = ()
        self.document = 0
        self.last_marker = self.sentence_name = self.document_name = self.id_stem = ""

    @property
    def marks(self) -> Sequence[int]:
        """The marked lines, unless the file has better marks."""
        return () if self.has_sentence_flags else self.marked_lines

    def scan(self) -> Tagged:
        number = 1
        for block in _BLANK_LINE.split(lines_of(self.source)):
            for piece in (block,) if len(block) <= _PIECE_LENGTH else _pieces(block):
                number = self._scan_piece(piece, number, alone=piece is block)
            number += 1
            if self.roles.sentence is None:
                self._end_sentence()
        self._end_sentence()
        is_unbroken = len(self.tagged.tokens) == 1 and len(self.tagged.tokens[0]) > _LONGEST_UNBROKEN_FILE
        if is_unbroken and not self.source.cutter.enabled:
            raise self._too_long(self.tagged.lines[0][0])
        return self.tagged

    def _scan_piece(self, piece: str, number: int, *, alone: bool) -> int:
        """Take some whole lines, and return the number of the next."""
        while (piece.startswith(("#", "\n")) or number <= self.dialect.header_line) and "\n" in piece:
            line, piece = piece.split("\n", 1)
            self._scan_line(line, number)
            number, alone = number + 1, False
        count = piece.count("\n") + 1
        may_have_remarks = DOCUMENT_START in piece or "\n# " in piece or piece.startswith("#")
        may_have_remarks |= self.roles.has_token_tags and "<" in piece
        if may_have_remarks or number <= self.dialect.header_line or not self._scan_table(piece, number, count):
            for offset, line in enumerate(piece.split("\n")):
                self._scan_line(line, number + offset, alone=alone and count == 1)
        return number + count

    def _scan_table(self, piece: str, number: int, count: int) -> bool:
        roles, splitter = self.roles, self.dialect.splitter
        width = len(splitter.raw(piece.partition("\n")[0])) if self.dialect.widths_vary else roles.width
        cells = splitter.table(piece, count, width) if width > roles.tag and not self.words_to_pass else None
        step = width + 1
        if not cells or (roles.numbering is not None and not "".join(cells[roles.numbering :: step]).isdecimal()):
            return False
        tag_cells = cells[roles.tag :: step]
        if roles.types:
            tag_cells = list(map(joined, tag_cells, cells[roles.types.type :: step]))
        try:
            tags = list(map(self.known_tags.__getitem__, tag_cells))
        except KeyError:
            return False
        tokens = list(map(self.words.__getitem__, cells[roles.token :: step]))
        if (roles.types or not roles.outside or roles.has_token_tags) and " " in tokens:
            return False  # an empty row, perhaps, since an empty cell is a tag here
        if layers := self.known_tags.layers:
            self.further_tags |= {line: layers[cell] for line, cell in enumerate(tag_cells, number) if cell in layers}
        if roles.depths:
            blank = (roles.outside,) * len(roles.depths)
            rows = enumerate(zip(*(cells[at::step] for at in roles.depths), strict=True), number)
            self.further_tags |= {line: row for line, row in rows if row != blank}
        if self.has_breaks_in_cells:
            self._add_with_breaks(tokens, tags, number, cells, step)
        else:
            self._add(tokens, tags, number)
        return True

    def _scan_line(self, line: str, number: int, *, alone: bool = False) -> None:
        dialect, roles = self.dialect, self.roles
        if number <= dialect.header_line:
            return
        line = line.rstrip("\r").removeprefix("\ufeff" if line.startswith(("\ufeff#", "\ufeff-")) else "")
        if not line.replace(dialect.splitter.separator, "").strip().strip("\x1a\ufeff"):
            return self._empty_row()
        splitter, cells = dialect.split(line)
        if self._looks_empty(cells):
            return self._empty_row()
        if any(cell.lstrip().startswith(DOCUMENT_START) for cell in cells[: roles.token + 1]):
            return self._start_document(id_after_document_start(cells))
        if cells[0].startswith("#") and self._is_comment(cells):
            return self._remark(line.strip('"'))
        if roles.has_token_tags and _ELEMENT_WITH_ATTRIBUTES.fullmatch(line):
            return self._remark(line)
        if roles.names and tuple(filter(None, map(str.strip, cells))) == tuple(filter(None, roles.names)):
            return None  # the header again, where files were joined
        if roles.numbering is not None and self._is_passed_over(cells, roles.numbering, number):
            return None
        return self._scan_row(line, number, splitter, cells, alone=alone)

    def _looks_empty(self, cells: list[str]) -> bool:
        """An empty row may have been saved with quotation marks, or with its number."""
        lacks_both = len(cells) == self.roles.width and not cells[self.roles.token] and not cells[self.roles.tag]
        is_empty = not any(cells) or (lacks_both and not cells[0].startswith("#"))
        return is_empty and not self.source.guesses.as_before_documents

    def _empty_row(self) -> None:
        if self.roles.sentence is None:
            self._end_sentence()

    def _is_passed_over(self, cells: list[str], numbering: int, number: int) -> bool:
        """Of a multiword token and its words, only one side is read: the one that has the tags."""
        index = cells[numbering] if numbering < len(cells) else ""
        if special := _NOT_A_WORD.fullmatch(index):
            is_taken = self.dialect.tags_multiword_tokens and special["last_word"] is not None
            if is_taken:
                self.words_to_pass = int(special["last_word"])
            return not is_taken
        if not self.words_to_pass:
            return False
        if (tag := self.dialect.tag_cell.tag_in(cells[min(self.roles.tag, len(cells) - 1)])) != "O":
            problem = f"this word has the tag {quoted(tag)}, while multiword tokens have theirs on their own lines."
            raise self.source.error(f"{problem} Move it to the line of its multiword token.", number)
        if index == str(self.words_to_pass):
            self.words_to_pass = 0
        return True

    def _scan_row(self, line: str, number: int, splitter: Splitter, cells: list[str], *, alone: bool) -> None:
        dialect, roles = self.dialect, self.roles
        if (place := dialect.locate(line, splitter, cells)) is None:
            return self._not_a_row(line, number, alone=alone)
        if roles.types and len(cells) > roles.width:
            problem = f"{quoted(line)} has more than {roles.width} cells, so its letter and type cannot be found."
            raise self.source.error(f"{problem} Quote the token, or separate the columns with tabs.", number)
        token_cell, tag_cell = (splitter.separator.join(cells[part]) for part in place)
        if roles.types:
            tag_cell = roles.types.tag_in(cells)
        if not token_cell and splitter.separator == " " and (line.startswith("\t") or " \t " in line):
            token_cell = "\t"
        tag = self.known_tags.get(tag_cell)
        if tag is None:
            tag = dialect.tag_cell.tag_in(tag_cell)
            is_remark = (line.startswith(REMARK_STARTS) and len(token_cell) > 1) or (alone and " " in token_cell)
            if not self._learn(tag_cell, tag, number) and is_remark:
                return self._not_a_row(line, number, alone=alone)
            if holds_several_tags(tag) and not roles.has_token_tags:
                raise several_tags_error(self.source, tag, number)
        if any(further := self.known_tags.layers.get(tag_cell, []) + self._further_cells(cells, place[1])):
            self.further_tags[number] = further
        cells += [""] * (roles.width - len(cells))
        return self._add_with_breaks([self.words[token_cell]], [tag], number, cells, len(cells))

    def _further_cells(self, cells: list[str], tag: slice) -> list[str]:
        """Those that hold the tags of nested mentions."""
        roles = self.roles
        if roles.depths:
            pushed_by = tag.start - roles.tag
            return [cells[at + pushed_by] for at in roles.depths if at + pushed_by < len(cells)]
        return self.dialect.tags_after(cells, tag) if tag.stop < len(cells) else []

    def _learn(self, cell: str, tag: str, number: int) -> bool:
        """Whether the cell holds a tag. If so, no other row with such a cell has to be looked at by itself."""
        dialect = self.dialect
        is_number = isinstance(dialect.tag_cell, NumberCell)
        if isinstance(dialect.tag_cell, NumberCell) and tag not in dialect.tag_cell.labels.numbers:
            raise self.source.error(dialect.tag_cell.labels.unknown(tag), number)
        if is_a_tag := dialect.is_tag(tag) or dialect.widths_vary or is_number:
            self.known_tags.learn(cell, tag)
        return is_a_tag

    def _is_comment(self, cells: list[str]) -> bool:
        """A line that starts with # is a token's only if it is a whole row with a tag."""
        roles = self.roles
        is_sign = roles.has_token_tags and cells[0] == "#" and len(cells) == roles.width
        if is_sign and 0 in (roles.token, roles.tag):
            return not self.dialect.is_row_with_hash(cells[roles.token], cells[roles.tag])
        if roles.token != 0 or len(cells) <= roles.tag:
            return True
        if len(cells) != roles.width and (self.dialect.splitter.separator == " " or " " in cells[0]):
            return True
        tag = self.dialect.tag_cell.tag_in(cells[roles.tag])
        is_hashtag = cells[0].strip("#") != "" and " " not in cells[0] and not NAMES_DOCUMENT.match(cells[0])
        is_type = self.dialect.is_bare and (is_hashtag or tag.isupper() or tag in self.known_tags)
        return not (is_tag(tag) or is_type or (tag and tag == roles.outside))

    def _not_a_row(self, line: str, number: int, *, alone: bool) -> None:
        if line.startswith(REMARK_STARTS):
            self._remark(line)
        elif alone:
            self._start_document()  # a title or an identifier, between blank lines
            self.tagged.titles.append(number)
        else:
            column = self.dialect.column or f"column {self.roles.name(self.roles.tag)}"
            remedy = "Keep each quoted cell on one line." if line.count('"') % 2 else "Add the tag, or remove the line."
            raise self.source.error(f"{quoted(line)} has no tag in {column}. {remedy}", number)

    def _remark(self, line: str) -> None:
        if NAMES_DOCUMENT.match(line):
            if line != self.last_marker or "=" not in line:  # some files name the document above every sentence
                self._start_document(id_in_marker(line))
            self.last_marker = line
        elif ENDS_SENTENCE.match(line):
            self._end_sentence()

    def _add_with_breaks(self, tokens: list[str], tags: list[str], number: int, cells: list[str], step: int) -> None:
        """Add rows whose own cells may say that a sentence or a document starts."""
        roles, flags = self.roles, self.dialect.flags
        starts: set[int] = set()
        documents: set[int] = set()
        if roles.sentence is not None:
            starts, self.sentence_name = _changes(cells[roles.sentence :: step], self.sentence_name)
        if roles.document is not None:
            documents, self.document_name = _changes(cells[roles.document :: step], self.document_name)
        if flags is not None:
            ends = [at for at, cell in enumerate(cells[flags::step], 1) if "EndOfSentence" in cell]
            starts.update(ends)
            self.has_sentence_flags |= bool(ends)
            self.marked_lines += (n for n, cell in enumerate(cells[flags::step], number + 1) if "PySBDSegment" in cell)
        elif roles.ids is not None:
            new_stems, self.id_stem = _changes(list(map(sentence_in_id, cells[roles.ids :: step])), self.id_stem)
            self.marked_lines += sorted(number + at for at in new_stems if at or self.tokens)
        if self.dialect.restarts_index and roles.numbering is not None:
            for at, cell in enumerate(cells[roles.numbering :: step]):
                if cell == "0" or (cell == "1" and self.sentence_name != "0"):
                    starts.add(at)
                self.sentence_name = cell
        done = 0
        for at in sorted(starts | documents):
            self._add(tokens[done:at], tags[done:at], number + done)
            if roles.document is not None and at in documents:
                self._start_document(cells[at * step + roles.document].strip())
            self._end_sentence()
            done = at
        self._add(tokens[done:], tags[done:], number + done)

    def _add(self, tokens: list[str], tags: list[str], number: int) -> None:
        end = number + len(tokens)
        if not self.tokens:
            self.tokens, self.tags, self.lines = tokens, tags, range(number, end)
        else:
            self.tokens += tokens
            self.tags += tags
            if isinstance(self.lines, list):
                self.lines += range(number, end)
            elif self.lines[-1] + 1 == number:
                self.lines = range(self.lines[0], end)
            else:
                self.lines = [*self.lines, *range(number, end)]
        if len(self.tokens) > MAX_SENTENCE_TOKENS and not self.source.cutter.enabled:
            raise self._too_long(self.lines[0])

    def _end_sentence(self) -> None:
        self.words_to_pass = 0
        if self.tokens:
            self.tagged.add(self.tokens, self.tags, self.lines, self.document)
            self.tokens = []

    def _start_document(self, name: str | None = None) -> None:
        self._end_sentence()
        self.document += self.tagged.documents[-1:] == [self.document]
        if name:
            self.tagged.records[self.document] = name

    def _too_long(self, line: int) -> Exception:
        return self.source.error(
            f"no sentence break follows, and a sentence may have {MAX_SENTENCE_TOKENS:,} tokens at most "
            f"({_LONGEST_UNBROKEN_FILE:,} if it is the whole file). Put a blank line after each sentence, "
            "add a column named sentence_id, or leave out --whole-records.",
            line,
        )


def several_tags_error(source: Input, cell: str, line: int) -> Exception:
    return source.error(
        f"the cell {quoted(cell)} holds several tags. A column file has one token and its tag on each line; "
        "the tag of a nested mention goes in a further column, or after a bar as in B-ORG|B-LOC.",
        line,
    )


def _pieces(block: str) -> Iterator[str]:
    start = 0
    while (end := block.find("\n", start + _PIECE_LENGTH)) >= 0:
        yield block[start:end]
        start = end + 1
    yield block[start:]


def _changes(names: list[str], current: str) -> tuple[set[int], str]:
    """The rows at which a column of names takes a new value, and its last value. An empty cell repeats."""
    changes = set()
    for at, name in enumerate(names):
        if name and name != current and name.strip() not in ("", current):
            changes.add(at)
            current = name.strip()
    return changes, current
