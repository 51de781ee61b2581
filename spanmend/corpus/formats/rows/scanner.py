"""From lines to sentences: rows, comments, document markers and every kind of sentence break."""

import re
from collections.abc import Iterator, Sequence
from sys import intern

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.rows.cells import NumberCell
from spanmend.corpus.formats.rows.dialect import Dialect, lines_of
from spanmend.corpus.formats.tagged import Tagged, Words
from spanmend.corpus.limits import MAX_SENTENCE_TOKENS
from spanmend.corpus.tagging import is_tag

DOCUMENT_START = "-DOCSTART-"
REMARK_STARTS = ("#", "<", "%", "//", "--", "==", "**", "[", ";;")
_NAMES_DOCUMENT = re.compile(
    r"(?i)<(doc|text|article)\b|###\S|[^=]{0,30}?"
    r"(newdoc|doc(ument)?[ _.-]?(id|no|name|start)|(begin|start|new)[ _-]?(of )?doc|medline|pmid)|\W*doc(ument)?\b"
)
_ENDS_SENTENCE = re.compile(r"(?i)</?(s|p|doc|text|sentence)\b|#\s*(sent_id|end document)")
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")
_PIECE_LENGTH = 6_000
_LONGEST_UNBROKEN_FILE = 1_000


class _KnownTags(dict[str, str]):
    """The tag in each distinct cell. A doubtful cell is a KeyError until its line has been looked at."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def __missing__(self, cell: str) -> str:
        tag = self.dialect.tag_cell.tag_in(cell)
        if not (is_tag(tag) or (self.dialect.widths_vary and tag.startswith(("(", "*")))):
            raise KeyError(cell)
        return self.setdefault(cell, intern(tag))


class RowScanner:
    """Regular runs of rows are cut up in one go; anything else is looked at line by line."""

    def __init__(self, source: Input, dialect: Dialect) -> None:
        self.source, self.dialect, self.roles = source, dialect, dialect.roles
        self.tagged = Tagged()
        self.words = Words(dialect.token_in)
        self.known_tags = _KnownTags(dialect)
        self.has_breaks_in_cells = dialect.restarts_index or {
            self.roles.sentence,
            self.roles.document,
            dialect.flags,
        } != {None}
        self.tokens: list[str] = []
        self.tags: list[str] = []
        self.lines: Sequence[int] = ()
        self.document = 0
        self.last_marker = self.sentence_name = self.document_name = ""

    def scan(self) -> Tagged:
        number = 1
        for block in _BLANK_LINE.split(lines_of(self.source)):
            for piece in (block,) if len(block) <= _PIECE_LENGTH else _pieces(block):
                number = self._scan_piece(piece, number, alone=piece is block)
            number += 1
            if self.roles.sentence is None:
                self._end_sentence()
        self._end_sentence()
        if len(self.tagged.tokens) == 1 and len(self.tagged.tokens[0]) > _LONGEST_UNBROKEN_FILE:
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
        if may_have_remarks or number <= self.dialect.header_line or not self._scan_table(piece, number, count):
            for offset, line in enumerate(piece.split("\n")):
                self._scan_line(line, number + offset, alone=alone and count == 1)
        return number + count

    def _scan_table(self, piece: str, number: int, count: int) -> bool:
        roles, splitter = self.roles, self.dialect.splitter
        width = len(splitter.raw(piece.partition("\n")[0])) if self.dialect.widths_vary else roles.width
        cells = splitter.table(piece, count, width) if width > roles.tag else None
        step = width + 1
        if not cells or (roles.numbering is not None and not "".join(cells[roles.numbering :: step]).isdecimal()):
            return False
        try:
            tags = list(map(self.known_tags.__getitem__, cells[roles.tag :: step]))
        except KeyError:
            return False
        tokens = list(map(self.words.__getitem__, cells[roles.token :: step]))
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
            return self._end_sentence() if roles.sentence is None else None
        splitter, cells = dialect.split(line)
        if any(cell.lstrip().startswith(DOCUMENT_START) for cell in cells[: roles.token + 1]):
            return self._start_document()
        if cells[0].startswith("#") and self._is_comment(cells):
            return self._remark(line.strip('"'))
        if roles.names and tuple(filter(None, map(str.strip, cells))) == tuple(filter(None, roles.names)):
            return None  # the header again, where files were joined
        if roles.numbering is not None and re.fullmatch(
            r"\d+[-.]\d+", "".join(cells[roles.numbering : roles.numbering + 1])
        ):
            return None  # a multiword token or an empty node
        if (place := dialect.locate(line, splitter, cells)) is None:
            return self._not_a_row(line, number, alone=alone)
        token_cell, tag_cell = (splitter.separator.join(cells[part]) for part in place)
        tag = dialect.tag_cell.tag_in(tag_cell)
        if isinstance(dialect.tag_cell, NumberCell) and tag not in dialect.tag_cell.labels.numbers:
            raise self.source.error(dialect.tag_cell.labels.unknown(tag), number)
        if dialect.is_tag(tag) or dialect.widths_vary or isinstance(dialect.tag_cell, NumberCell):
            tag = self.known_tags.setdefault(tag_cell, tag)
        elif (line.startswith(REMARK_STARTS) and len(token_cell) > 1) or (alone and " " in token_cell):
            return self._not_a_row(line, number, alone=alone)
        cells += [""] * (roles.width - len(cells))
        return self._add_with_breaks([self.words[token_cell]], [tag], number, cells, len(cells))

    def _is_comment(self, cells: list[str]) -> bool:
        """A line that starts with # is a token's only if it is a whole row with a tag."""
        roles = self.roles
        if roles.token != 0 or len(cells) <= roles.tag:
            return True
        if len(cells) != roles.width and (self.dialect.splitter.separator == " " or " " in cells[0]):
            return True
        tag = self.dialect.tag_cell.tag_in(cells[roles.tag])
        is_hashtag = cells[0].strip("#") != "" and " " not in cells[0] and not _NAMES_DOCUMENT.match(cells[0])
        is_type = self.dialect.is_bare and (is_hashtag or tag.isupper() or tag in self.known_tags)
        return not (is_tag(tag) or is_type)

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
        if _NAMES_DOCUMENT.match(line):
            if line != self.last_marker or "=" not in line:  # some files name the document above every sentence
                self._start_document()
            self.last_marker = line
        elif _ENDS_SENTENCE.match(line):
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
            starts.update(at for at, cell in enumerate(cells[flags::step], 1) if "EndOfSentence" in cell)
        if self.dialect.restarts_index and roles.numbering is not None:
            for at, cell in enumerate(cells[roles.numbering :: step]):
                if cell == "0" or (cell == "1" and self.sentence_name != "0"):
                    starts.add(at)
                self.sentence_name = cell
        done = 0
        for at in sorted(starts | documents):
            self._add(tokens[done:at], tags[done:at], number + done)
            self._start_document() if at in documents else self._end_sentence()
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
        if len(self.tokens) > MAX_SENTENCE_TOKENS:
            raise self._too_long(self.lines[0])

    def _end_sentence(self) -> None:
        if self.tokens:
            self.tagged.add(self.tokens, self.tags, self.lines, self.document)
            self.tokens = []

    def _start_document(self) -> None:
        self._end_sentence()
        self.document += self.tagged.documents[-1:] == [self.document]

    def _too_long(self, line: int) -> Exception:
        return self.source.error(
            f"no sentence break follows, and a sentence may have {MAX_SENTENCE_TOKENS:,} tokens at most "
            f"({_LONGEST_UNBROKEN_FILE:,} if it is the whole file). Put a blank line after each sentence, "
            "or add a column named sentence_id.",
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
