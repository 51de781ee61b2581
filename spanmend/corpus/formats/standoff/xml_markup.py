"""XML or SGML as a text and the elements on it, each with the place of its tags in the file.

An XML parser would not do: these files often lack a root, leave tags open and have bare ampersands.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from spanmend.corpus.files.decoding import line_end_of
from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.standoff import xml_names
from spanmend.errors import CorpusError

NAME = r"[^\W\d][\w.:-]*+"
_VALUE = r""""[^"<]*+"|'[^'<]*+'|(?:[^\s<>"'/]|/(?!>))++"""
_LITERAL = r""""[^"]*+"|'[^']*+'"""
_REFERENCE = r"&(?P<reference>\#?[\w.-]{1,40}+);"
_MARKUP = re.compile(
    rf"""<(?:
        (?P<name>{NAME}) (?P<attributes>(?:\s++{NAME}\s*+=\s*+(?:{_VALUE}))*+) \s*+
            (?: (?P<empty>/>) | > (?: (?P<content>[^<&]*+) </(?P=name)> )? )
      | /(?P<closed>{NAME}) \s*+ >
      | !\[CDATA\[ (?P<cdata>.*?) \]\]>
      | !--.*?-->
      | \?[^<]*?\?>
      | !(?i:DOCTYPE) (?:[^\[>"']++|{_LITERAL})*+ (?:\[ (?:[^\]"'<]++|<!--(?:.*?-->|.*)|{_LITERAL}|<)*+ \] \s*+)? >
      | (?P<endless>!\[CDATA\[|!--|!(?i:DOCTYPE))
    ) | {_REFERENCE}""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s++({NAME})\s*+=\s*+({_VALUE})")
_CLOSING_TAG = re.compile(rf"</({NAME})")
_NUMBER = re.compile(r"#(?:([0-9]+)|[xX]([0-9a-fA-F]+))")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_TEXT_FOLLOWS = re.compile(r"[^\S\r\n]*+[^<\s]")
_TAG = re.compile(r"<[^<>]*+>")
_REACH = 200
"""How many characters beside a tag are looked at."""
OPAQUE = "#opaque"
"""The name of what is no element, and can have no tag put inside it: a CDATA section, or an unexpanded entity."""


@dataclass(eq=False, slots=True)
class Element:
    name: str
    key: str
    """Its name in lower case and without a namespace prefix."""
    attributes: str
    parent: Element | None
    """The nearest element around it that is not mere formatting."""
    open_start: int
    open_end: int
    close_start: int
    close_end: int
    """These four are places in the file. Without a closing tag, the last three are the same."""
    start: int
    end: int
    """These two are places in the text."""
    is_closed: bool = True
    has_text: bool = False
    children: int = 0


@lru_cache(maxsize=4096)
def attributes_of(written: str) -> dict[str, re.Match[str]]:
    """By name in lower case. In each match, group 1 is the name and group 2 the value with its quotation marks."""
    return {found[1].lower(): found for found in _ATTRIBUTE.finditer(written)}


def value_of(attribute: re.Match[str]) -> str:
    value = attribute[2][1:-1] if attribute[2][0] in "\"'" else attribute[2]
    return re.sub(_REFERENCE, lambda found: _expanded(found[1]) or found[0], value) if "&" in value else value


def _expanded(reference: str) -> str | None:
    """A document's own entities are never expanded."""
    if number := _NUMBER.fullmatch(reference):
        code_point = int(number[1]) if number[1] else int(number[2], 16)
        return chr(code_point) if 0 < code_point <= 0x10FFFF else None
    return _PREDEFINED.get(reference)


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    return name.rpartition(":")[2].lower()


class Markup:
    def __init__(self, source: Input, written: str, mention_names: frozenset[str] = frozenset()) -> None:
        self.source, self.written = source, written
        self.mention_names = mention_names
        """Names such as EM or B that mark mentions in this file, whatever they mean in others."""
        self.names_in_asides: Counter[str] = Counter()
        """The elements that are no part of the running text: notes, other readings, and all within them."""
        self.root = Element("", "", "", None, 0, 0, len(written), len(written), 0, 0)
        self.elements: list[Element] = []
        """In the order of their opening tags."""
        self._pieces: list[str] = []
        self._text_starts: list[int] = []
        self._file_starts: list[int] = []
        self._reference_ends: dict[int, int] = {}
        """By piece, for those that are longer in the file than in the text."""
        self._length = 0
        self._implied_space_end = -1
        self._open: list[Element] = []
        self._times_open: Counter[str] = Counter()
        self._holder = self.root
        self._line_end = line_end_of(written)[-1]
        self._counted = (0, 1)
        self._scan()
        self.text = "".join(self._pieces)
        self._pieces.clear()

    def key_of(self, name: str) -> str:
        return f"#{name}" if name in self.mention_names else key_of(name)

    def start_in_file(self, offset: int) -> int:
        """Where the character at an offset of the text begins."""
        piece = bisect_right(self._text_starts, offset) - 1
        return self._file_starts[piece] + offset - self._text_starts[piece]

    def end_in_file(self, offset: int) -> int:
        """Where the character before an offset of the text ends."""
        piece = bisect_left(self._text_starts, offset) - 1
        return self._reference_ends.get(piece, self._file_starts[piece] + offset - self._text_starts[piece])

    def line_at(self, position: int) -> int:
        """Quick if the positions in the file are asked for in order."""
        counted, line = self._counted if self._counted[0] <= position else (0, 1)
        self._counted = position, line + self.written.count(self._line_end, counted, position)
        return self._counted[1]

    def is_inline(self, start: int, end: int) -> bool:
        """Whether plain text stands right beside this stretch of the file, on the same line."""
        if _TEXT_FOLLOWS.match(self.written, end):
            return True
        return self.written[max(start - _REACH, 0) : start].rstrip(" \t")[-1:] not in ">\r\n"

    def text_before(self, element: Element) -> str:
        """The last of it, within the element's parent."""
        parent = element.parent or self.root
        return self.text[max(element.start - _REACH, parent.start) : element.start]

    def shares_its_line(self, element: Element) -> bool:
        """Whether its parent has more text on the same line, be it in other elements."""
        parent = element.parent or self.root
        parent_end = parent.end if parent.is_closed and parent is not self.root else len(self.text)
        before = self.text_before(element).rpartition(self._line_end)[2]
        after = self.text[element.end : min(element.end + _REACH, parent_end)].partition(self._line_end)[0]
        return (before + after).strip() != ""

    def never_closed(self, element: Element) -> CorpusError:
        tag = quoted(self.written[element.open_start : element.open_end])
        problem = f"{tag} is not closed, or not within the element around it."
        return self.source.error(
            f"{problem} Put </{element.name}> after the mention.", self.line_at(element.open_start)
        )

    def _scan(self) -> None:
        written, add_text = self.written, self._add_text
        key_of_name = self.key_of if self.mention_names else key_of
        closed_keys = set(map(key_of_name, set(_CLOSING_TAG.findall(written))))
        may_have_asides = not closed_keys.isdisjoint(("note", "choice"))
        done = 0
        matches = _MARKUP.finditer(written)
        for found in matches:
            start, end = found.span()
            name, attributes, empty, content, closed, cdata, endless, reference = found.groups()
            key = key_of_name(name) if name else ""
            if name and not (empty or attributes) and key not in closed_keys and self._is_word(key, start, end):
                continue
            if done < start:
                add_text(written[done:start], done)
            done = end
            if may_have_asides and key in closed_keys and not empty and self._is_aside(key):
                done = self._end_of_aside(found, matches)
            elif content is not None:
                self._add_leaf(name, key, attributes, content, start, end)
            elif name:
                self._open_element(name, key, attributes, start, end, is_empty=bool(empty), closes=key in closed_keys)
            elif closed:
                self._close(closed, start, end)
            elif reference and (character := _expanded(reference)):
                self._reference_ends[len(self._pieces)] = end
                add_text(character, start)
            elif reference or cdata:
                self._add_opaque(cdata or found[0], found.start("cdata") if cdata else start, start, end)
            elif endless:
                raise self.source.error(f"{quoted(found[0])} never ends. Close it, or remove it.", self.line_at(start))
        add_text(written[done:], done)
        for element in self._open:
            element.is_closed = False

    def _is_aside(self, key: str) -> bool:
        """Whether what opens here is a note on the text, or one of TEI's readings after the first in a <choice>."""
        if self._open and self._open[-1].key == "choice":
            return self.elements[-1] is not self._open[-1]
        return key == "note" and self._holder.key in xml_names.ANNOTATED_BY_NOTES

    def _end_of_aside(self, opening: re.Match[str], following: Iterator[re.Match[str]]) -> int:
        """Uses up the markup as far as the aside's closing tag."""
        name, depth = opening["name"], 0
        for found in chain([opening], following):
            if found["name"]:
                self.names_in_asides[found["name"]] += 1
            stays_open = found["name"] == name and found["content"] is None and not found["empty"]
            depth += stays_open - (found["closed"] == name)
            if not depth:
                return found.end()
        raise self.source.error(f"<{name}> is not closed. Put </{name}> after it.", self.line_at(opening.start()))

    def _is_word(self, key: str, start: int, end: int) -> bool:
        """Such as <unk> or <URL> in running text, which only look like tags."""
        if key in xml_names.KNOWN or key in xml_names.STRUCTURE:
            return False
        before = self.written[max(start - _REACH, 0) : start].rpartition(self._line_end)[2]
        after = self.written[end : end + _REACH].partition(self._line_end)[0]
        return _TAG.sub("", before + after).strip() != ""

    def _add_text(self, piece: str, position: int) -> None:
        if piece:
            self._pieces.append(piece)
            self._text_starts.append(self._length)
            self._file_starts.append(position)
            self._length += len(piece)
            if not self._holder.has_text and not piece.isspace():
                self._holder.has_text = True

    def _add_space(self, position: int) -> None:
        """One that the file implies, between two words or lines."""
        self._add_text(" ", position)
        self._implied_space_end = self._length

    def _add_element(self, name: str, key: str, attributes: str, start: int, end: int) -> Element:
        element = Element(name, key, attributes, self._holder, start, end, end, end, self._length, self._length)
        self.elements.append(element)
        if key not in xml_names.FORMATTING:
            self._holder.children += 1
        return element

    def _add_leaf(self, name: str, key: str, attributes: str, content: str, start: int, end: int) -> None:
        """An element with nothing but plain text in it, as most mentions are."""
        close_start = end - len(name) - len("</>")
        element = self._add_element(name, key, attributes, start, close_start - len(content))
        around = self._holder
        self._holder = around if key in xml_names.FORMATTING else element
        self._add_text(content, element.open_end)
        self._holder = around
        self._finish(element, close_start, end)

    def _add_opaque(self, content: str, content_start: int, start: int, end: int) -> None:
        element = Element(OPAQUE, OPAQUE, "", self._holder, start, start, end, end, self._length, self._length)
        self.elements.append(element)
        self._add_text(content, content_start)
        element.end = self._length

    def _open_element(
        self, name: str, key: str, attributes: str, start: int, end: int, *, is_empty: bool, closes: bool
    ) -> None:
        element = self._add_element(name, key, attributes, start, end)
        if is_empty or not closes:
            element.is_closed = is_empty
            if key in xml_names.BREAKS and not xml_names.JOINS_WORD.search(attributes):
                self._add_space(end)
            return
        self._open.append(element)
        self._times_open[key] += 1
        if key not in xml_names.FORMATTING:
            self._holder = element

    def _close(self, name: str, start: int, end: int) -> None:
        key = self.key_of(name)
        if not self._times_open[key]:
            if key in xml_names.FORMATTING or key in xml_names.STRUCTURE:
                return
            inner = next((one for one in reversed(self.elements) if one.key == key), None)
            if inner and not inner.is_closed:
                raise self.never_closed(inner)
            raise self.source.error(
                f"</{name}> closes nothing. Mend its opening tag, or remove it.", self.line_at(start)
            )
        while True:
            element = self._open.pop()
            self._times_open[element.key] -= 1
            if element.key == key:
                break
            element.is_closed = False
        self._holder = element.parent or self.root
        self._finish(element, start, end)

    def _finish(self, element: Element, close_start: int, close_end: int) -> None:
        element.close_start, element.close_end, element.end = close_start, close_end, self._length
        if element.start < element.end == self._implied_space_end:
            element.end -= 1
        if element.key in xml_names.WORDS and not self.written[close_end : close_end + 1].isspace():
            self._add_space(close_end)
