"""Reading a file as it was read for a stored review or patch from before documents were cut into sentences.

Workspaces up to format 2, and patches up to format 2, count sentences as they were then: a record was one sentence,
and unannotated ones were there too. They do not say which code page or column was taken, so each is tried.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import CorpusFile
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.sentences import Cutter, Extent
from spanmend.errors import CorpusError

_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949", "utf-8")
_LONGEST_WHOLE_TEXT = 10_000
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+(?=[^\sa-z])|(?<=[。！？])|\n")

Read = Callable[[ReadOptions, Guesses], CorpusFile]


class EarlierCutter(Cutter):
    def __init__(self) -> None:
        super().__init__(enabled=False)

    def cut_text(self, text: str, part: Extent, mentions: Sequence[Extent], document: int) -> list[Extent]:
        start, end = part
        gaps = list(_SENTENCE_END.finditer(text, start, end)) if end - start > _LONGEST_WHOLE_TEXT else []
        return list(zip([start, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), end], strict=True))


def earlier_readings(read: Read, options: ReadOptions) -> Iterator[CorpusFile]:
    """Each way in which a file may have been read then, the likeliest first."""
    for offsets in dict.fromkeys([options.offsets, options.offsets or "code-points"]):
        for code_page in _CODE_PAGES:
            guesses = Guesses(code_page, as_before_documents=True)
            given = replace(options, with_unannotated=True, offsets=offsets)
            try:
                file = read(given, guesses)
            except CorpusError:
                continue
            yield file
            for column in () if options.column else file.layout.other_columns:
                with suppress(CorpusError):
                    yield read(replace(given, column=column), guesses)
            if not file.layout.inputs_of_guessed_encoding:
                break
