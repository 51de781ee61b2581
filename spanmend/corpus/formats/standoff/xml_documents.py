"""Documents, paragraphs and sentences, from the elements that are neither mentions nor formatting."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter

from spanmend.corpus.formats.standoff import xml_names
from spanmend.corpus.formats.standoff.marks import Document, Mark, Part
from spanmend.corpus.formats.standoff.xml_markup import OPAQUE, Element, Markup, attributes_of, value_of
from spanmend.corpus.formats.standoff.xml_mentions import Mentions

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_PARAGRAPH = re.compile(r"\S(?:[^\r\n]*\S)?(?:[^\S\r\n]*+(?:\r?\n|\r)[^\S\r\n]*+\S(?:[^\r\n]*\S)?)*+")
_WHOLE = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_WORD = re.compile(r"\S+")
_WIDEST_WRAP = 100


@dataclass
class Stretch:
    """A document, as a stretch of the whole file's text."""

    start: int
    record: str | None = None
    parts: list[Part] = field(default_factory=list)
    """Counted from its start."""


def stretches(markup: Markup, mentions: Mentions, *, is_ontonotes: bool) -> list[Stretch]:
    found = [Stretch(0)]
    text, done = markup.text, 0
    around = [markup.root]
    holder = markup.root
    for element, opens in _boundaries(markup, mentions):
        offset = element.start if opens else element.end
        stretch = found[-1]
        if holder.key in xml_names.METADATA and holder.is_closed:
            if holder.key in xml_names.ID_ELEMENTS and not stretch.record:
                stretch.record = text[done:offset].strip() or None
        elif done < offset:
            stretch.parts += _parts(markup, holder, done, offset, stretch.start, is_ontonotes=is_ontonotes)
        done = offset
        if _is_document(element):
            found.append(Stretch(offset, _id_of(element) if opens else None))
        if not opens:
            around.pop()
        elif element.close_start < element.close_end:
            around.append(element)
        is_mark_of_start = opens and not element.is_closed  # as SGML's <p>
        holder = element if is_mark_of_start else around[-1]
    return [stretch for stretch in found if stretch.parts]


def documents(markup: Markup, marks: list[Mark], found: list[Stretch], *, has_words: bool) -> Iterator[Document]:
    """Each with the marks that start in it."""
    marks = sorted(marks)
    for stretch in found:
        start, end = stretch.start, stretch.start + stretch.parts[-1].end
        text = markup.text[start:end]
        inside = marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))]
        own = [
            Mark(left - start, _clipped(markup, right, end) - start, kind, key) for left, right, kind, key, _ in inside
        ]
        tokens = [word.span() for word in _WORD.finditer(text)] if has_words else None
        yield Document(text, own, stretch.parts, stretch.record, tokens)


def _clipped(markup: Markup, mark_end: int, document_end: int) -> int:
    return document_end if mark_end > document_end and markup.text[document_end:mark_end].isspace() else mark_end


def _boundaries(markup: Markup, mentions: Mentions) -> list[tuple[Element, bool]]:
    """The tags that part the text, in order, and whether each opens. The file's end is the last."""
    tags = []
    uncut_until = 0
    for element in markup.elements:
        if element in mentions.tags or element.key in xml_names.FORMATTING or element.key == OPAQUE:
            continue
        if element.open_start < uncut_until:
            continue
        is_whole = element.key in xml_names.SENTENCES or element.key in xml_names.METADATA
        is_in_prose = element.parent is not None and element.parent.has_text
        if (
            is_in_prose
            and element.key not in xml_names.STRUCTURE
            and markup.is_inline(element.open_start, element.close_end)
        ):
            continue
        tags.append((element.open_start, element, True))
        if element.close_start < element.close_end:
            tags.append((element.close_start, element, False))
        uncut_until = element.close_end if is_whole else uncut_until
    tags.sort(key=itemgetter(0))
    end = Element("", "", "", None, 0, 0, 0, 0, len(markup.text), len(markup.text))
    return [*((element, opens) for _, element, opens in tags), (end, True)]


def _is_document(element: Element) -> bool:
    return element.key in xml_names.DOCUMENTS or (element.key == "text" and _id_of(element) is not None)


def _id_of(element: Element) -> str | None:
    attributes = attributes_of(element.attributes)
    return next((value_of(attributes[name]) for name in xml_names.ID_ATTRIBUTES if name in attributes), None)


def _parts(markup: Markup, holder: Element, start: int, end: int, origin: int, *, is_ontonotes: bool) -> Iterator[Part]:
    """The text between two tags: a sentence, paragraphs, or lines."""
    is_sentence = holder.key in xml_names.SENTENCES
    if is_sentence:
        pattern = _WHOLE
    elif is_ontonotes or holder is markup.root:
        pattern = _LINE
    else:
        pattern = _PARAGRAPH if holder.key in xml_names.PARAGRAPHS or _is_wrapped(markup.text[start:end]) else _LINE
    for found in pattern.finditer(markup.text, start, end):
        line = markup.line_at(markup.start_in_file(found.start()))
        yield Part(found.start() - origin, found.end() - origin, line, is_sentence or is_ontonotes)


def _is_wrapped(text: str) -> bool:
    """Whether its lines end where the page did, and not where the sentences do."""
    lines = _LINE.findall(text)
    if len(lines) < 2 or text.islower() or max(map(len, lines)) > _WIDEST_WRAP:
        return False
    continued = sum(line[0].islower() and above[-1] not in ".!?" for above, line in pairwise(lines))
    return 4 * continued >= len(lines)
