"""One file's way of writing a token on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.rows.cells import NumberCell, Spaces, Splitter, TagCell
from spanmend.corpus.formats.rows.column_roles import Content, Roles
from spanmend.corpus.formats.tagging import OUTSIDE, is_tag, lettered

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
    tags_multiword_tokens: bool = False
    """Whether a multiword token's line has the tag, as in Stanza's CoNLL-U, and the lines of its words have none."""
    other_keys: tuple[str, ...] = ()
    """In CoNLL-U, the other attributes that hold tags."""

    @cached_property
    def is_bare(self) -> bool:
        content = self.roles.content
        return content in (Content.BARE_TYPES, Content.ZEROS) or content <= Content.SPARSE_NAMES

    @cached_property
    def flags(self) -> int | None:
        """The column that can say EndOfSentence or PySBDSegment."""
        names = [name.upper() for name in self.roles.names]
        return names.index("MISC") if "MISC" in names and self.roles.numbering is None else None

    def is_tag(self, tag: str) -> bool:
        return is_tag(tag) or tag == self.roles.outside or (self.is_bare and bool(tag))

    def is_row_with_hash(self, token: str, tag: str) -> bool:
        """With a tag for each token: whether a line is a row although its first cell is #, as a comment's is."""
        if self.splitter.separator != " " or token == tag:
            return True
        return self.roles.token == 0 and (tag.isupper() or tag in self.roles.usual_tags)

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
        if not extra or self.widths_vary or (extra < 0 and (self.column or self.roles.types)):
            return in_place if tag < len(cells) else None
        is_last = tag == self.roles.width - 1
        is_tab_token = splitter.separator == "\t" and extra == 1 and cells[token] == cells[token + 1] == ""
        is_pushed_right = is_tab_token or (extra > 0 and not self._other_tags_are_in_place(cells))
        if is_last and not is_pushed_right and self.are_layers(cells[tag:]):
            return in_place
        is_blank_token = line.startswith((" ", "\t")) if token == 0 else " \t " in line
        if extra < 0 and is_blank_token and splitter.separator == " " and token < tag:
            shifted = slice(token, token), slice(tag + extra, tag + extra + 1)
        elif tag < token:
            shifted = slice(token, token + 1 + extra), in_place[1]
        else:
            shifted = slice(token, token + 1 + max(extra, 0)), slice(tag + extra, tag + extra + 1)
        choices = [in_place, shifted] if splitter.separator == "\t" and not is_pushed_right else [shifted, in_place]
        for tokens, tags in choices:
            apart = tags.start >= tokens.stop or tag < token
            if apart and tags.start < len(cells) and self.is_tag(found := self.tag_cell.tag_in(cells[tags.start])):
                is_outside = found in OUTSIDE or found == self.roles.outside
                spaced_type = is_last and splitter.separator == " " and not is_outside
                return tokens, slice(tags.start, len(cells)) if spaced_type else tags
        return None

    def tags_after(self, cells: list[str], tag: slice) -> list[str]:
        """The tags of nested mentions that go on from the last column. Anything else there is someone's note."""
        roles = self.roles
        if not roles.token < roles.tag == roles.width - 1 or roles.has_token_tags:
            return []
        if isinstance(self.tag_cell, NumberCell):
            return []
        further = list(takewhile(self._may_be_further_tag, map(str.strip, cells[tag.stop :])))
        while further and not further[-1]:
            further.pop()
        return further

    def _may_be_further_tag(self, cell: str) -> bool:
        if self.is_bare and " " not in cell:
            return True
        return is_tag(cell) or cell in ("", self.roles.outside)

    def _other_tags_are_in_place(self, cells: list[str]) -> bool:
        """They are not where a token that holds the separator has pushed them on."""
        return all(self.is_tag(cells[at].strip()) for at in self.roles.further_tags if at < self.roles.tag)

    def are_layers(self, cells: list[str]) -> bool:
        """Whether they are a token's tag and then those of nested mentions, and not the end of a token with spaces."""
        if len(cells) < 2:
            return False
        first = lettered(cells[0])
        is_new_tag = first is not None and first["letter"].isupper() and first["type"][0].isalpha()
        return (is_new_tag or cells[0] in self.roles.usual_tags) and all(map(self.is_tag, cells[1:]))
