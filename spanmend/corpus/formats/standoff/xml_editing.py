"""Moves as tags that are put in, taken out or respelled, so that the markup stays as well-formed as it was."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.input import quoted
from spanmend.corpus.formats.standoff import xml_names
from spanmend.corpus.formats.standoff.marks import Mark, Move
from spanmend.corpus.formats.standoff.xml_markup import NAME, OPAQUE, Element, Markup, attributes_of, key_of
from spanmend.corpus.formats.standoff.xml_mentions import Mentions
from spanmend.corpus.text.sentences import Extent

_REST_OF_WORD = re.compile(r"\S*")
_UNWRITABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Spelling(NamedTuple):
    element: str
    attribute: str
    """The one that gives the type. Empty where the element's name does."""


class Editor:
    """A mark's key is its element's place among the mentions."""

    def __init__(self, markup: Markup, mentions: Mentions, *, is_ontonotes: bool) -> None:
        self.markup, self.mentions, self.is_ontonotes = markup, mentions, is_ontonotes
        self.elements = list(mentions.tags)
        uses = Counter((tag.type, _Spelling(element.name, tag.attribute)) for element, tag in mentions.tags.items())
        self._spellings = {kind: spelling for (kind, spelling), _ in reversed(uses.most_common())}
        in_use = [spelling for (_, spelling), _ in uses.most_common()]
        self._muc_names = {key_of(one.element): one.element for one in in_use if key_of(one.element) in xml_names.MUC}
        self._generic = next((one for one in in_use if one.attribute), None)
        if not self._generic and (mentions.is_muc or not in_use):
            self._generic = _Spelling("ENAMEX", "TYPE")
        self._quote = self._usual_quote()
        self._by_end = sorted(markup.elements, key=attrgetter("end"))

    def objection(self, moves: Sequence[Move]) -> str | None:
        """To moves whose marks count in the whole file's text."""
        leaving = self._leaving(moves)
        for left, right in combinations([new for _, new in moves if new and new.key < 0], 2):
            (start, end), (later_start, later_end) = sorted(map(self._tagged_extent, (left, right)))
            if later_start < end and (left.end <= right.start or right.end <= left.start):
                return "two mentions would share a token, and OntoNotes tags whole tokens"
            if start < later_start < end < later_end:
                return f"the {left.type} and {right.type} mentions cross, which tags cannot show"
        for old, new in moves:
            if not new:
                continue
            spelling = self._spelling(new.type, self.elements[old.key] if old else None)
            key = self.markup.key_of(new.type)
            is_name = re.fullmatch(NAME, new.type) and self.mentions.may_name_element(new.type, key)
            if _UNWRITABLE.search(new.type) or not (spelling.attribute or is_name):
                return f"the type {quoted(new.type)} cannot be the name of a mention's tag"
            if new.key < 0 and (crossed := self._crossed(self._tagged_extent(new), leaving)):
                what = "a CDATA section or an entity" if crossed.key == OPAQUE else f"a <{crossed.name}> element"
                return f"the {new.type} mention would start or end inside {what}"
        return None

    def splices(self, moves: Sequence[Move]) -> list[Splice]:
        leaving = self._leaving(moves)
        of_old_tags: list[Splice] = []
        drawn: list[tuple[Extent, str, str]] = []
        for old, new in moves:
            element = self.elements[old.key] if old else None
            opening, closing = self._tags(element, new) if new else ("", "")
            if element:
                stays = element not in leaving
                of_old_tags.append(Splice(element.open_start, element.open_end, opening if stays else ""))
                of_old_tags.append(Splice(element.close_start, element.close_end, closing if stays else ""))
            if new and new.key < 0:
                drawn.append((self._places(self._tagged_extent(new), leaving), opening, closing))
        # Splices at one place keep their order: the inner closes first, and then the outer of the next opens.
        drawn.sort(key=lambda one: (one[0][0], -one[0][1]))
        closing_tags = [Splice(end, end, closing) for (_, end), _, closing in reversed(drawn)]
        opening_tags = [Splice(start, start, opening) for (start, _), opening, _ in drawn]
        return [*closing_tags, *opening_tags, *of_old_tags]

    def emptied(self, old: Mark) -> Splice:
        """The mention's element with nothing in it, in the place of its opening tag."""
        element, written = self.elements[old.key], self.markup.written
        return Splice(
            element.open_start, element.open_end, f"{written[element.open_start : element.open_end]}</{element.name}>"
        )

    def _leaving(self, moves: Sequence[Move]) -> set[Element]:
        return {self.elements[old.key] for old, new in moves if old and (not new or new.key < 0)}

    def _tagged_extent(self, mark: Mark) -> Extent:
        """What its tags enclose."""
        start, end, text = mark.start, mark.end, self.markup.text
        if self.is_ontonotes:
            while start and not text[start - 1].isspace():
                start -= 1
            end = _REST_OF_WORD.match(text, end).end()  # type: ignore[union-attr]
        return start, end

    def _touched(self, extent: Extent, leaving: set[Element]) -> Iterator[Element]:
        """The elements that have text, and start or end within the extent."""
        start, end = extent
        by_start, by_end = self.markup.elements, self._by_end
        starting = slice(*(bisect_left(by_start, edge, key=attrgetter("start")) for edge in (start, end)))
        ending = slice(*(bisect_left(by_end, edge + 1, key=attrgetter("end")) for edge in (start, end)))
        return (one for one in (*by_start[starting], *by_end[ending]) if one.start < one.end and one not in leaving)

    def _crossed(self, extent: Extent, leaving: set[Element]) -> Element | None:
        start, end = extent
        elements = self.markup.elements
        # Nothing opens inside what is opaque, so only the last element to start before the end can be that.
        last = bisect_left(elements, end, key=attrgetter("start"))
        for one in (*self._touched(extent, leaving), *elements[max(last - 1, 0) : last]):
            is_apart = one.end <= start or one in leaving
            is_inside = start <= one.start and one.end <= end
            is_around = one.start <= start and end <= one.end and one.key != OPAQUE
            if not (is_apart or is_inside or is_around):
                return one
        return None

    def _places(self, extent: Extent, leaving: set[Element]) -> Extent:
        """Where the tags go in the file: close to the words, but around the elements that they hold."""
        start, end = self.markup.start_in_file(extent[0]), self.markup.end_in_file(extent[1])
        for one in self._touched(extent, leaving):
            is_inside = extent[0] <= one.start and one.end <= extent[1]
            if is_inside and ((one.start, one.end) != extent or one.key in xml_names.WORDS or one.key == OPAQUE):
                start, end = min(start, one.open_start), max(end, one.close_end)
        return start, end

    def _spelling(self, kind: str, old: Element | None) -> _Spelling:
        known = self._spellings.get(kind)
        if old and (attribute := self.mentions.tags[old].attribute):
            spelling = _Spelling(old.name, attribute)
            if kind == self.mentions.tags[old].type:
                return spelling
        elif known or not self._generic:
            return known or _Spelling(kind, "")
        else:
            spelling = self._generic
        if key_of(spelling.element) not in xml_names.MUC:
            return spelling
        if known and key_of(known.element) in xml_names.MUC:
            return spelling._replace(element=known.element)
        usual = xml_names.MUC_ELEMENTS.get(kind.upper(), "enamex")
        enamex = self._muc_names.get("enamex", "ENAMEX" if spelling.element.isupper() else "enamex")
        return spelling._replace(element=self._muc_names.get(usual, enamex))

    def _tags(self, old: Element | None, mark: Mark) -> tuple[str, str]:
        """The opening and the closing one, with all else that the old ones had."""
        name, type_attribute = self._spelling(mark.type, old)
        attributes = old.attributes if old else ""
        if type_attribute and not (old and self.mentions.tags[old][:2] == (mark.type, type_attribute)):
            attributes = self._with(attributes, type_attribute, mark.type)
        if mark.key < 0 and type_attribute:
            start, end = self._tagged_extent(mark)
            for attribute, skipped in (("S_OFF", mark.start - start), ("E_OFF", end - mark.end)):
                attributes = self._with(attributes, attribute, str(skipped or ""))
        if not old:
            return f"<{name}{attributes}>", f"</{name}>"
        written = self.markup.written
        after_attributes = written[old.open_start + len(f"<{old.name}{old.attributes}") : old.open_end]
        closing = written[old.close_start : old.close_end] if name == old.name else f"</{name}>"
        return f"<{name}{attributes}{after_attributes}", closing

    def _with(self, attributes: str, name: str, value: str) -> str:
        """The attributes with one set, or removed if the value is empty."""
        found = attributes_of(attributes).get(name.lower())
        if not value:
            return attributes[: found.start()] + attributes[found.end() :] if found else attributes
        quote = _quote_of(found) if found else self._quote
        quote = quote or ("" if re.fullmatch(r"[\w.-]+", value) else '"')
        literal = (
            quote + escape(value, quote=False).replace(quote or '"', "&apos;" if quote == "'" else "&quot;") + quote
        )
        if found:
            return attributes[: found.start(2)] + literal + attributes[found.end(2) :]
        return f"{attributes} {name}={literal}"

    def _usual_quote(self) -> str:
        for element, tag in self.mentions.tags.items():
            if tag.attribute:
                return _quote_of(attributes_of(element.attributes)[tag.attribute.lower()])
        return '"'


def _quote_of(attribute: re.Match[str]) -> str:
    return attribute[2][0] if attribute[2][0] in "\"'" else ""
