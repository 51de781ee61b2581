"""A file's lines. Unlike `str.splitlines`, these end only at CR and LF: any other character may be in a text."""

import re

from spanmend.corpus.text.sentences import Extent

_LINE_END = re.compile(r"\r{0,2}\n|\r")


def with_line_feeds(written: str) -> str:
    """The same lines, each ended by a line feed alone."""
    return written.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in written else written


def split_lines(written: str) -> list[str]:
    return with_line_feeds(written).split("\n")


def line_extents(written: str) -> list[Extent]:
    """Where each of those lines starts and ends, without its line end."""
    line_ends = [found.span() for found in _LINE_END.finditer(written)]
    starts = [0, *(after for _, after in line_ends)]
    ends = [*(before for before, _ in line_ends), len(written)]
    return list(zip(starts, ends, strict=True))
