"""From documents with marks to sentences with spans, and from edits back to marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.model import AnnotatorVersion, MalformedTag, RecordId, Sentence, Span, Spans, Text
from spanmend.corpus.nesting import outermost
from spanmend.corpus.text.sentences import Extent
from spanmend.corpus.text.tokenizing import find_tokens, is_tokenised, split_at, tokens_at

_LONGEST_LINE_WORDS = 200
"""In a tokenised text, a longer line is a paragraph and not a sentence."""
_INNER_STOPS_A_LINE = 0.2
"""With more full stops inside its lines, those are paragraphs too."""
_INNER_STOP = re.compile(r" \. \w")
_LINE = re.compile(r"[^\r\n]+")


class Mark(NamedTuple):
    """A mention as its file has it, in code points of its document's text."""

    start: int
    end: int
    type: str
    key: int = -1
    """What the format knows it by, such as its line. A mark that an edit has drawn has none."""
    needed_by: str = ""
    """What would be left dangling without it."""


class Part(NamedTuple):
    """A stretch of a text that the file itself sets apart: a line, a paragraph, a title, a sentence."""

    start: int
    end: int
    line: int
    is_sentence: bool = False
    """If so, it is not cut further."""


class Document(NamedTuple):
    text: str
    marks: Sequence[Mark]
    parts: Sequence[Part]
    """In order. No sentence runs from one into the next, and a mark that does stays untouched."""
    record: RecordId | None = None
    tokens: Sequence[Extent] | None = None
    """The file's own tokens, if it has any."""
    annotator: str = ""
    others: Sequence[tuple[str, Sequence[Mark]]] = ()
    """The marks of further annotators, by name."""
    unannotated: bool = False


class Move(NamedTuple):
    """A mark before and after an edit. One that is only retyped keeps its key and its offsets."""

    old: Mark | None
    """None if it is new."""
    new: Mark | None
    """None if it goes."""


class _Placed(NamedTuple):
    """A mark's extent without white space at its edges."""

    start: int
    end: int
    mark: Mark


class _Origin(NamedTuple):
    document: int
    offset: int
    marks: Mapping[Span, Sequence[Mark]]


class StandoffLayout(Layout):
    """A subclass writes the `moves` into its file. Documents are numbered from 0, in the order given."""

    def __init__(self, source: Input, documents: Iterable[Document], facts: Mapping[str, str | int]) -> None:
        super().__init__(source, [], facts)
        self.can_nest = True
        self._origins: list[_Origin] = []
        for number, document in enumerate(documents):
            self._add(document, number)

    def document_of(self, place: int) -> int:
        return self._origins[place].document

    def extent_of(self, place: int) -> Extent:
        """Where a sentence's tokens lie in its document's text."""
        start, end, *_ = self._drawn(place, Span(0, len(self.sentences[place].tokens), ""))
        return start, end

    def moves(self, place: int, spans: Spans) -> list[Move]:
        """What an edit does to the marks. One that is retyped or redrawn stays the same mark, with all else it has.

        With the spans that the sentence already has, the edit trims white space from the marks' edges.
        """
        sentence, marks = self.sentences[place], self._origins[place].marks
        if spans == sentence.spans:
            redrawn = (Move(mark, self._drawn(place, span)) for span in spans for mark in marks[span])
            return [move for move in redrawn if move.old and move.new and move.old[:2] != move.new[:2]]
        moves: list[Move] = []
        deletions: list[Move] = []
        for part in Edit.between(sentence.spans, spans).parts():
            # Where two mentions become one, it goes on as the one that something depends on.
            removed = sorted(part.removed, key=lambda span: not any(mark.needed_by for mark in marks[span]))
            for new in part.added:
                if old := next(filter(new.overlaps, removed), None):
                    removed.remove(old)
                    drawn = None if old.bounds == new.bounds else self._drawn(place, new)
                    moves += (Move(mark, drawn or mark._replace(type=new.type)) for mark in marks[old])
                else:
                    moves.append(Move(None, self._drawn(place, new)))
            deletions += (Move(mark, None) for span in removed for mark in marks[span])
        return moves + deletions

    def moves_by_document(self, changes: Mapping[int, Spans]) -> dict[int, list[Move]]:
        found: dict[int, list[Move]] = {}
        for place, spans in sorted(changes.items()):
            if moves := self.moves(place, spans):
                found.setdefault(self.document_of(place), []).extend(moves)
        return found

    def objection(self, sentence: int, spans: Spans) -> str | None:
        for span in spans:
            words = self.sentences[sentence].words(span)
            if not words[0].strip() or not words[-1].strip():
                return f"the {span.type} mention starts or ends with white space"
        for old, new in self.moves(sentence, spans):
            if old and not new and old.needed_by:
                return f"the {old.type} mention cannot be deleted, since {old.needed_by} depends on it"
        return None

    def _drawn(self, place: int, span: Span) -> Mark:
        start, end = extent(self.sentences[place], span)
        offset = self._origins[place].offset
        return Mark(offset + start, offset + end, span.type)

    def _add(self, document: Document, number: int) -> None:
        text, record = document.text, document.record
        own = everyones = _placed(text, document.marks) if document.marks else []
        others = [(name, _placed(text, marks)) for name, marks in document.others]
        if others:
            everyones = sorted(chain(own, *(marks for _, marks in others)))
        self.untouched += len(document.marks)
        has_words = document.tokens is None and is_tokenised(text)
        names_annotator = document.annotator not in ("", "unnamed") and not document.unannotated
        for start, end, line in self._sentences(document, number, everyones, has_words=has_words):
            within = _within(everyones, start, end) if everyones else everyones
            tokens, source = _tokenised(document, start, end, within, has_words=has_words)
            if not tokens:
                continue
            marks: dict[Span, list[Mark]] = {}
            spans: Spans = ()
            padded: tuple[MalformedTag, ...] = ()
            if within:
                marks = _by_span(_within(own, start, end) if others else within, start, source.offsets)
                spans = self._reviewed(marks)
                padded = _padded(marks, start, source.offsets, line)
            versions: tuple[AnnotatorVersion, ...] = ()
            if others:
                theirs = (
                    (name, _by_span(_within(placed, start, end), start, source.offsets)) for name, placed in others
                )
                versions = (
                    AnnotatorVersion(document.annotator, spans),
                    *(AnnotatorVersion(name, tuple(sorted(found))) for name, found in theirs),
                )
            elif names_annotator:
                versions = (AnnotatorVersion(document.annotator, spans),)
            self.sentences.append(
                Sentence(tokens, spans, line, number, padded, source, record, versions, document.unannotated)
            )
            self._origins.append(_Origin(number, start, marks))

    def _sentences(
        self, document: Document, number: int, marks: Sequence[_Placed], *, has_words: bool
    ) -> Iterator[tuple[int, int, int]]:
        """The start, end and line of each."""
        text, cutter = document.text, self.source.cutter
        has_lines = has_words and cutter.enabled and "\n" in text.strip()
        lines_are_sentences = has_lines and len(_INNER_STOP.findall(text)) <= _INNER_STOPS_A_LINE * text.count("\n")
        for start, end, line, is_sentence in document.parts:
            if is_sentence or (not has_lines and cutter.leaves_whole(text, start, end)):
                yield start, end, line
                continue
            own = [mark[:2] for mark in _within(marks, start, end)] if marks else []
            stretches = [(start, end)]
            if has_lines:
                line_starts = [found.start() for found in _LINE.finditer(text, start, end)]
                stretches = cutter.cut_at(line_starts, (start, end), own, number)
            for stretch in stretches:
                is_whole = lines_are_sentences and text.count(" ", *stretch) <= _LONGEST_LINE_WORDS
                for first, last in [stretch] if is_whole else cutter.cut_text(text, stretch, own, number):
                    if last < end and cutter.enabled:
                        last = first + len(text[first:last].rstrip())
                    yield first, last, line

    def _reviewed(self, marks: dict[Span, list[Mark]]) -> Spans:
        """The spans of the sentence that is added next."""
        self.untouched -= len(marks)
        if len(marks) > 1 and len(outer := outermost(marks)) < len(marks):
            self.inner[len(self.sentences)] = tuple(span for span in marks if span not in outer)
        return tuple(sorted(marks))


def extent(sentence: Sentence, span: Span) -> Extent:
    assert sentence.source
    return sentence.source.offsets[span.start][0], sentence.source.offsets[span.end - 1][1]


def _tokenised(
    document: Document, start: int, end: int, marks: Sequence[_Placed], *, has_words: bool
) -> tuple[tuple[str, ...], Text]:
    """One sentence's tokens and text. No token straddles the edge of a mark."""
    string, tokens = document.text[start:end], None
    if (known := document.tokens) is None:
        tokens, offsets = find_tokens(string, has_words=has_words)
    elif len(string) == len(document.text):
        offsets = known
    else:
        own = known[bisect_left(known, (start,)) : bisect_left(known, (end,))]
        offsets = [(left - start, min(right, end) - start) for left, right in own]
    finer = split_at(offsets, [edge - start for mark in marks for edge in mark[:2]]) if marks else offsets
    text = Text(string, tuple(finer))
    return tokens if tokens is not None and finer is offsets else tokens_at(text), text


def _placed(text: str, marks: Iterable[Mark]) -> list[_Placed]:
    """The marks that cover some text, in order."""
    placed = []
    for mark in marks:
        covered = text[mark.start : mark.end] if 0 <= mark.start < mark.end <= len(text) else ""
        if inner := covered.strip():
            start = mark.start + len(covered) - len(covered.lstrip())
            placed.append(_Placed(start, start + len(inner), mark))
    return sorted(placed, key=lambda one: (one.start, one.end, one.mark.key)) if len(placed) > 1 else placed


def _within(placed: Sequence[_Placed], start: int, end: int) -> list[_Placed]:
    return [one for one in placed[bisect_left(placed, (start,)) : bisect_left(placed, (end,))] if one.end <= end]


def _by_span(placed: Iterable[_Placed], offset: int, tokens: Sequence[Extent]) -> dict[Span, list[Mark]]:
    marks: dict[Span, list[Mark]] = {}
    for start, end, mark in placed:
        first, last = bisect_left(tokens, (start - offset,)), bisect_right(tokens, (end - offset,))
        if first < last:
            marks.setdefault(Span(first, last, mark.type), []).append(mark)
    return marks


def _padded(
    marks: Mapping[Span, Sequence[Mark]], offset: int, tokens: Sequence[Extent], line: int
) -> tuple[MalformedTag, ...]:
    return tuple(
        MalformedTag(start, line, f"the {kind} mention has white space at an edge", is_padding=True)
        for (start, end, kind), (mark, *_) in marks.items()
        if mark.start != offset + tokens[start][0] or mark.end != offset + tokens[end - 1][1]
    )
