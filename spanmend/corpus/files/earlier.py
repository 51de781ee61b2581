"""Reading files as they were read for a review or a patch that was stored before texts were cut into sentences.

Those count sentences as they were then: a record was one sentence, and the unannotated ones were there too. They do
not say which code page or column was taken, so each is tried against what they hold.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from spanmend.corpus.formats.input import Guesses
from spanmend.corpus.model import Corpus
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.text.sentences import Cutter, Extent
from spanmend.errors import CorpusError

_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949", "utf-8")
_LONGEST_WHOLE_TEXT = 10_000
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+(?=[^\sa-z])|(?<=[。！？])|\n")


class EarlierCutter(Cutter):
    def __init__(self) -> None:
        super().__init__(enabled=False)

    def cut_text(self, text: str, part: Extent, mentions: Sequence[Extent], document: int) -> list[Extent]:
        start, end = part
        gaps = list(_SENTENCE_END.finditer(text, start, end)) if end - start > _LONGEST_WHOLE_TEXT else []
        return list(zip([start, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), end], strict=True))


def earlier_readings(read: Callable[[ReadOptions, Guesses], Corpus], options: ReadOptions) -> Iterator[Corpus]:
    """Each way in which some files may have been read then, the likeliest first."""
    for offsets in [options.offsets] if options.offsets else [None, "code-points"]:
        given = replace(options, with_unannotated=True, offsets=offsets)
        for code_page in _CODE_PAGES:
            guesses = Guesses(code_page, as_before_documents=True)
            try:
                corpus = read(given, guesses)
            except CorpusError:
                continue
            yield corpus
            layouts = [file.layout for file in corpus.files]
            columns = dict.fromkeys(column for layout in layouts for column in layout.other_columns)
            for column in () if options.column else columns:
                with suppress(CorpusError):
                    yield read(replace(given, column=column), guesses)
            if not any(layout.inputs_of_guessed_encoding for layout in layouts):
                if not any(layout.offsets for layout in layouts):
                    return
                break
