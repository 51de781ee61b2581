"""Mentions given as character offsets into raw text: from marks to spans, and from edits back to marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spanmend.corpus.formats.base import FileLayout, outermost
from spanmend.corpus.limits import MAX_SENTENCE_TOKENS
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.text import covering_tokens
from spanmend.corpus.tokenizing import sentence_at, tokenize

_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+(?=[^\sa-z])|(?<=[。！？])|\n")
_ATTACHED_PUNCTUATION = re.compile(r"(?<=[^\W\d])[,;!?)]|(?<=\w{4})\.(?!\S)|[\u3001-\u9fff]{5}")


class Mark(NamedTuple):
    """A mention as its file has it."""

    start: int
    end: int
    type: str
    key: int = -1
    """Its place among the file's, or the record's, annotations."""
    needed_by: str = ""
    """What would be left dangling without it."""


class Stretch(NamedTuple):
    """The part of a text that is one sentence."""

    start: int
    end: int
    line: int


Move = tuple[Mark | None, Mark | None]
"""A mark before and after an edit: None before if it is new, and None after if it goes."""


def stretches(text: str, start: int, end: int, line: int) -> Iterator[Stretch]:
    """A part of a text as one sentence or, if it is too long for that, as the sentences that it seems to hold."""
    if end - start > MAX_SENTENCE_TOKENS:
        for gap in _SENTENCE_END.finditer(text, start, end):
            yield Stretch(start, gap.start(), line)
            start = gap.end()
    yield Stretch(start, end, line)


class Standoff:
    """The sentences of a file's texts. How a text is cut into sentences never depends on its marks."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.offsets: list[int] = []
        self.marks: dict[int, dict[Span, list[Mark]]] = {}
        self.nested: dict[int, Spans] = {}
        self.untouched = 0

    def add(
        self,
        text: str,
        marks: Sequence[Mark],
        parts: Iterable[Stretch],
        tokens: Sequence[tuple[int, int]] | None = None,
    ) -> None:
        """Add a text's sentences. A mark that is not inside one of them stays untouched."""
        placed = sorted((edges, mark.key, mark) for mark in marks if (edges := _trimmed(text, mark)))
        self.untouched += len(marks)
        if tokens is None and _is_tokenised(text):
            tokens = [word.span() for word in re.finditer(r"\S+", text)]
        for start, end, line in parts:
            within = placed[bisect_left(placed, ((start,),)) : bisect_left(placed, ((end,),))]
            own = [((left - start, right - start), mark) for (left, right), _, mark in within if right <= end]
            cuts = [edge for edges, _ in own for edge in edges]
            if tokens is None:
                sentence = tokenize(text[start:end], cuts)
            else:
                known = tokens[bisect_left(tokens, (start,)) : bisect_right(tokens, (end,))]
                offsets = [(left - start, min(right, end) - start) for left, right in known]
                sentence = sentence_at(text[start:end], offsets, cuts)
            if sentence.tokens:
                spans = self._place_marks(sentence, own) if own else ()
                self.sentences.append(Sentence(sentence.tokens, spans, line, source=sentence.source))
                self.offsets.append(start)

    def _place_marks(self, sentence: Sentence, marks: list[tuple[tuple[int, int], Mark]]) -> Spans:
        assert sentence.source
        by_span: dict[Span, list[Mark]] = {}
        for edges, mark in marks:
            if covered := covering_tokens(sentence.source, *edges):
                by_span.setdefault(Span(*covered, mark.type), []).append(mark)
        spans, place = outermost(by_span), len(self.sentences)
        self.marks[place] = {span: by_span.pop(span) for span in spans}
        if by_span:
            self.nested[place] = tuple(by_span)
        self.untouched -= len(spans)
        return spans

    def lend_to(self, layout: FileLayout) -> None:
        layout.nested, layout.untouched = self.nested, self.untouched

    def moves(self, place: int, spans: Spans) -> list[Move]:
        """What an edit does to the marks. One that is retyped or redrawn stays the same mark, with all else it has."""
        sentence, marks = self.sentences[place], self.marks.get(place, {})
        removed = [span for span in sentence.spans if span not in spans]
        added = [span for span in spans if span not in marks and span not in self.nested.get(place, ())]
        moves: list[Move] = []
        for new in added:
            start, end = extent(sentence, new)
            drawn = Mark(start + self.offsets[place], end + self.offsets[place], new.type)
            if old := next(filter(new.overlaps, removed), None):
                removed.remove(old)
                moves += [(m, m._replace(type=new.type) if old[:2] == new[:2] else drawn) for m in marks[old]]
            else:
                moves.append((None, drawn))
        return moves + [(mark, None) for span in removed for mark in marks[span]]

    def objection(self, place: int, spans: Spans) -> str | None:
        sentence = self.sentences[place]
        for span in spans:
            words = sentence.words(span)
            if not words[0].strip() or not words[-1].strip():
                return f"the {span.type} mention starts or ends with white space"
        for old, new in self.moves(place, spans):
            if old and not new and old.needed_by:
                return f"the {old.type} mention cannot be deleted, since {old.needed_by} depends on it"
        return None


def extent(sentence: Sentence, span: Span) -> tuple[int, int]:
    assert sentence.source
    return sentence.source.offsets[span.start][0], sentence.source.offsets[span.end - 1][1]


def _is_tokenised(text: str) -> bool:
    """Whether spaces already set its punctuation apart, so that its own tokens should stand."""
    apart = text.count(" , ") + text.count(" .\n") + text.count(" .\r") + text.endswith(" .")
    return apart > 0 and apart > 10 * len(_ATTACHED_PUNCTUATION.findall(text))


def _trimmed(text: str, mark: Mark) -> tuple[int, int] | None:
    """Where the mark lies without white space at its ends; None if it covers no text."""
    covered = text[mark.start : mark.end] if 0 <= mark.start < mark.end <= len(text) else ""
    inner = covered.strip()
    start = mark.start + len(covered) - len(covered.lstrip())
    return (start, start + len(inner)) if inner else None
