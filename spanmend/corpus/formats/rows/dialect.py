"""One file's way of writing a token on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.rows.cells import Spaces, Splitter, TagCell
from spanmend.corpus.formats.rows.column_roles import Content, Roles
from spanmend.corpus.tagging import OUTSIDE, is_tag

_SAMPLE_LINES = (1_000, 200_000)


def lines_of(source: Input) -> str:
    """The file's text with every kind of line end as a line feed."""
    text = source.text
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def samples(source: Input) -> Iterator[list[str]]:
    """The file's first lines, and then many more for a reader that found no mention in those."""
    for size in _SAMPLE_LINES:
        head = source.text[: size * 400]
        lines = [line.rstrip("\r") for line in head.split("\n" if "\n" in head else "\r", size)]
        whole = len(lines) <= size and len(head) == len(source.text)
        yield lines if whole else lines[:-1]
        if whole:
            return


@dataclass(frozen=True)
class Dialect:
    format: str
    splitter: Splitter
    roles: Roles
    tag_cell: TagCell = field(default_factory=TagCell)
    column: str = ""
    """What the tag's place is called, if not by its column."""
    header_line: int = 0
    """Rows start after this line."""
    widths_vary: bool = False
    """Whether each sentence has its own number of columns after the tag."""
    restarts_index: bool = False
    """Whether nothing but the numbering of tokens shows where a sentence starts."""
    prefix: str = ""
    """Before every token, as WikiANN's `en:`."""
    numbered_characters: bool = False
    """Whether each token is a character and then its place in its word."""

    @cached_property
    def is_bare(self) -> bool:
        return self.roles.content in (Content.BARE_TYPES, Content.ZEROS, Content.OTHER)

    @cached_property
    def flags(self) -> int | None:
        """The column that can say EndOfSentence."""
        names = [name.upper() for name in self.roles.names]
        return names.index("MISC") if "MISC" in names and self.roles.numbering is None else None

    def is_tag(self, tag: str) -> bool:
        return is_tag(tag) or (self.is_bare and bool(tag))

    def token_in(self, cell: str) -> str:
        token = (cell.strip(" \r") or cell).removeprefix(self.prefix)
        return re.sub(r"(?<=.)[0-9]{1,2}$", "", token) if self.numbered_characters else token

    def token_cell(self, token: str) -> str:
        return self.prefix + token + "0" * self.numbered_characters

    def split(self, line: str) -> tuple[Splitter, list[str]]:
        """The line's cells, and what cut them: rows typed by hand into a file of tabs often have spaces."""
        splitter = Spaces() if self.splitter.separator == "\t" and "\t" not in line else self.splitter
        return splitter, splitter.cells(line)

    def locate(self, line: str, splitter: Splitter, cells: list[str]) -> tuple[slice, slice] | None:
        """The cells of the token and of the tag, even in a row with too many or too few; None if it has no tag."""
        token, tag = self.roles.token, self.roles.tag
        extra = len(cells) - self.roles.width
        in_place = slice(token, token + 1), slice(tag, tag + 1)
        if not extra or self.widths_vary or (extra < 0 and self.column):
            return in_place if tag < len(cells) else None
        is_last = tag == self.roles.width - 1
        if extra < 0 and token == 0 and line.startswith(" ") and splitter.separator == " ":
            shifted = slice(0, 0), slice(tag + extra, tag + extra + 1)  # the token is a space
        elif tag < token:
            shifted = slice(token, token + 1 + extra), in_place[1]
        else:
            shifted = slice(token, token + 1 + max(extra, 0)), slice(tag + extra, tag + extra + 1)
        choices = [in_place, shifted] if splitter.separator == "\t" else [shifted, in_place]
        for tokens, tags in choices:
            apart = tags.start >= tokens.stop or tag < token
            if apart and tags.start < len(cells) and self.is_tag(found := self.tag_cell.tag_in(cells[tags.start])):
                spaced_type = is_last and splitter.separator == " " and found not in OUTSIDE
                return tokens, slice(tags.start, len(cells)) if spaced_type else tags
        return None
