"""Cutting text into sentences. Every format, and the ML backend, does it here."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from spanmend.corpus.model import Text
from spanmend.corpus.text.display import join_tokens

Extent = tuple[int, int]
"""A start and an end, in code points or in tokens."""

_LONG_WORDS = 30
"""A longer piece may be a quotation of several sentences. One of twice the length is rather a list or a table."""
_LONG_CHARACTERS = 300
_WINDOW_CHARACTERS = 4_000
_MAY_END_INSIDE = re.compile(r"[^\w ,:'$%&()/-]\W{0,50}+.")
"""Most records are a single sentence, which this shows faster than the library."""
_SURROGATES = re.compile("[\ud800-\udfff]")
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_QUOTES_AND_BRACKETS = re.compile(r"[\"'“”‘’«»„‹›「」『』()\[\]（）]")
_ORDINAL = re.compile(r"(?:^|\s)[0-9]{1,2}\.\s*$")  # as in German "3. Mai"
_VISIBLE = re.compile(r"\S")
# Where a run with no sentence end is best cut, from the best to the worst.
_WEAK_ENDS = tuple(
    re.compile(pattern)
    for pattern in (r"\n\s*", r"[;；]\s*", r"(?<=[\d)])\s+(?=[^\W\da-z])", r"[,:]\s+|[，、]", r"\s+", r"(?<=.)(?=\w)")
)


def sentence_starts(text: str) -> list[int]:
    """Where each sentence but the first begins."""
    starts = list(_library_starts(text)) if _MAY_END_INSIDE.search(text) else []
    if _is_long(text, 0, len(text)):
        for start, end in pairwise([0, *starts, len(text)]):
            if _is_long(text, start, end):
                starts += (start + inner for inner in _starts_in_long_run(text[start:end]))
    return sorted(starts)


def first_tokens(text: Text) -> list[int]:
    """The same in tokens."""
    ends = [end for _, end in text.offsets]
    return sorted({bisect_right(ends, start) for start in sentence_starts(text.string)} - {0, len(ends)})


def _library_starts(text: str) -> Iterator[int]:
    """The library's time grows with the square of a text's quotations, so it gets a long one in windows."""
    if not text.isascii():
        text = _WIDE_SPACE.sub(" ", _SURROGATES.sub("x", text))  # the library panics on either
    previous = window = 0
    while True:
        is_last = window + _WINDOW_CHARACTERS >= len(text)
        # The English rules cover every script's punctuation, and a corpus does not say what language it is in.
        pieces = get_sentence_boundaries("en", text[window : window + _WINDOW_CHARACTERS])
        for piece in pieces[1:] if is_last else pieces[1:-1] or pieces[1:]:
            after_space = _VISIBLE.search(text, window + piece["start_index"])
            if after_space and previous < after_space.start() and not _goes_on(text, previous, after_space.start()):
                yield (previous := after_space.start())
        if is_last:
            return
        window = previous if previous > window else window + _WINDOW_CHARACTERS // 2


def _goes_on(text: str, previous: int, start: int) -> bool:
    """Whether the full stop before `start` is more likely an abbreviation's or an ordinal's, in any language."""
    ending = text[max(previous, start - 8) : start]
    if "\n" in ending or not ending.rstrip().endswith(".") or ending.rstrip().endswith(" ."):
        return False
    return _ORDINAL.search(ending) is not None or (text[start].islower() and not text[previous:start].islower())


def _is_long(text: str, start: int, end: int) -> bool:
    return end - start > _LONG_CHARACTERS or text.count(" ", start, end) > _LONG_WORDS


def _starts_in_long_run(text: str) -> Iterator[int]:
    """The library never cuts inside quotation marks or brackets, and one that is never closed holds on to a lot."""
    unquoted, marks = _QUOTES_AND_BRACKETS.subn(" ", text)
    is_worth_trying = marks and _MAY_END_INSIDE.search(unquoted)
    starts = [_with_opening_marks(text, start) for start in _library_starts(unquoted)] if is_worth_trying else []
    for start, end in pairwise([0, *starts, len(text)]):
        yield from [start] * (start > 0)
        yield from _weak_starts(text, start, end)


def _with_opening_marks(text: str, start: int) -> int:
    """An opening mark that was hidden from the library belongs to the sentence that it opens."""
    while start and _QUOTES_AND_BRACKETS.match(text, start - 1):
        start -= 1
    return start


def _weak_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Cuts in what is twice as long as a long sentence, each at the best place in a window."""
    while end - start > 2 * _LONG_CHARACTERS or text.count(" ", start, end) > 2 * _LONG_WORDS:
        window = text[start : start + _LONG_CHARACTERS]
        reach = start + len(" ".join(window.split(" ")[:_LONG_WORDS]))
        gaps = (gap for pattern in _WEAK_ENDS if (gap := pattern.search(text, (start + reach) // 2, reach)))
        start = max(next((gap.end() for gap in gaps), reach), start + 1)
        yield start


class Join(NamedTuple):
    """A sentence end that a mention runs across, so that it is not cut there."""

    document: int
    offset: int


class Cutter:
    """Cuts the texts of one file, never inside a mention.

    `joins` gathers where a mention kept two sentences together. Given to the cutter of a corrected version of the
    file, they keep its sentences the same although those mentions may be gone.
    """

    def __init__(self, joins: Iterable[Join] = (), *, enabled: bool = True) -> None:
        self.joins = set(joins)
        self.enabled = enabled
        self.was_used = False
        """If so, the file's sentences are our guess, and another version of its text may have others."""

    def leaves_whole(self, text: str, start: int, end: int) -> bool:
        """A quick answer for the many parts that are plainly one sentence. Of the others, `cut_text` must tell."""
        self.was_used = self.enabled
        return not _is_long(text, start, end) and not _MAY_END_INSIDE.search(text, start, end)

    def cut_text(self, text: str, part: Extent, mentions: Sequence[Extent], document: int) -> list[Extent]:
        """The sentences in a part of a document's text."""
        start, end = part
        self.was_used = self.enabled
        starts = [start + inner for inner in sentence_starts(text[start:end])] if self.enabled else []
        return self.cut_at(starts, part, mentions, document) if starts else [part]

    def cut_tokens(self, tokens: Sequence[str], mentions: Sequence[Extent], document: int) -> list[Extent]:
        """The same in tokens, for a file that has no sentence breaks."""
        starts = first_tokens(join_tokens(tokens)) if self.enabled else []
        return self.cut_at(starts, (0, len(tokens)), mentions, document)

    def cut_at(self, starts: Iterable[int], part: Extent, mentions: Sequence[Extent], document: int) -> list[Extent]:
        """The same where the starts are known, as in a file that marks them. `mentions` are in order."""
        self.was_used = self.enabled
        kept = []
        passed = reach = 0
        for start in starts if self.enabled else ():
            while passed < len(mentions) and mentions[passed][0] < start:
                reach = max(reach, mentions[passed][1])
                passed += 1
            if reach > start:
                self.joins.add(Join(document, start))
            elif part[0] < start < part[1] and (document, start) not in self.joins:
                kept.append(start)
        return list(pairwise([part[0], *kept, part[1]]))
