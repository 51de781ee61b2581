"""Which elements are mentions, and not structure or formatting. The evidence is where they stand."""

import re
from functools import lru_cache
from typing import NamedTuple

from spanmend.corpus.formats.standoff import xml_names
from spanmend.corpus.formats.standoff.xml_markup import OPAQUE, Element, Markup, attributes_of, value_of

_COUNT = re.compile(r"[0-9]{1,6}")


class Tag(NamedTuple):
    """What an opening tag would say of a mention."""

    type: str
    attribute: str = ""
    """The name of the one that gives the type, unless the element's name does."""
    skipped_start: int = 0
    skipped_end: int = 0
    """OntoNotes tags whole tokens, and says with S_OFF and E_OFF how many characters at each edge are not meant."""


@lru_cache(maxsize=4096)
def _tag_of(name: str, key: str, written_attributes: str) -> Tag:
    attributes = attributes_of(written_attributes) if key in xml_names.GENERIC else {}
    # In HTML, a span's class is its look.
    typing = (one for one in xml_names.TYPE_ATTRIBUTES if one in attributes and (key, one) != ("span", "class"))
    if not (attribute := attributes.get(next(typing, ""))):
        return Tag(name)
    offsets = (value_of(attributes[edge]) if edge in attributes else "" for edge in ("s_off", "e_off"))
    skipped_start, skipped_end = (int(offset) if _COUNT.fullmatch(offset) else 0 for offset in offsets)
    return Tag(value_of(attribute).strip(), attribute[1], skipped_start, skipped_end)


class Mentions:
    def __init__(self, markup: Markup, *, is_ontonotes: bool) -> None:
        self._markup = markup
        elements = markup.elements
        self.is_muc = is_ontonotes or not xml_names.MUC.isdisjoint({element.key for element in elements})
        """If so, other markup in the text is about something else, such as coreference."""
        self._prose_holders = {element.name for element in (markup.root, *elements) if element.has_text}
        tags = [_tag_of(element.name, element.key, element.attributes) for element in elements]
        self._inline_names = self._names_in_running_text(
            [element for element, tag in zip(elements, tags, strict=True) if not tag.attribute]
        )
        self.tags = {
            element: tag for element, tag in zip(elements, tags, strict=True) if tag.attribute or self._is_type(element)
        }
        """For each mention, in the order of the file."""
        for element in elements:
            if not element.is_closed:
                self._check_unclosed(element)

    def stand_in_text(self) -> bool:
        """Whether any does, and they are not just listed beside it."""
        holders = (element.parent for element in self.tags if element.parent)
        return any(
            holder.name in self._prose_holders or holder.key in xml_names.SENTENCES or holder is self._markup.root
            for holder in holders
        )

    def may_name_element(self, name: str, key: str) -> bool:
        return key not in xml_names.NEVER_TYPES and name != OPAQUE and (not self.is_muc or key in xml_names.TYPES)

    def _names_in_running_text(self, elements: list[Element]) -> set[str]:
        names: set[str] = set()
        for element in elements:
            if element.name not in names and element.is_closed and self._is_in_running_text(element):
                names.add(element.name)
        return names

    def _is_in_running_text(self, element: Element) -> bool:
        markup, parent = self._markup, element.parent or self._markup.root
        if not self.may_name_element(element.name, element.key):
            return False
        if element.key in xml_names.STRUCTURE and parent.key in xml_names.DOCUMENTS:
            # It may be a heading, or one of several on a line.
            is_first = not markup.text_before(element).strip()
            return not is_first and markup.is_inline(element.open_start, element.close_end)
        return parent.name in self._prose_holders and markup.shares_its_line(element)

    def _is_type(self, element: Element) -> bool:
        root = self._markup.root
        parent = element.parent or root
        is_in_prose = parent.name in self._prose_holders
        is_in_sentence = parent.key in xml_names.SENTENCES
        if element.name in self._inline_names:
            return is_in_prose or is_in_sentence or (parent.children == 1 and parent is not root)
        # It is always alone on its line. That is so with a heading, but may be so with a mention too.
        if not element.is_closed or not self.may_name_element(element.name, element.key):
            return False
        if element.key in xml_names.FRAMES:
            return is_in_prose and is_in_sentence and element.key not in xml_names.CONTAINERS
        is_spelled_as_type = element.key in xml_names.TYPES or (element.name.isupper() and not parent.name.isupper())
        if is_in_sentence or parent.key in xml_names.PARAGRAPHS:
            return is_spelled_as_type or (is_in_prose and not element.children)
        if element.children or self._markup.text.find("\n", element.start, element.end) >= 0:
            return False
        return is_spelled_as_type and (is_in_prose or (parent is root and element.key in xml_names.TYPES))

    def _check_unclosed(self, element: Element) -> None:
        markup = self._markup
        if element.key in xml_names.UNREAD:
            raise markup.source.error(
                f"<{element.name}> is IE-ER's markup. Replace it with <ENAMEX>, and each <e_...> with </ENAMEX>.",
                markup.line_at(element.open_start),
            )
        if element in self.tags or element.key in xml_names.TYPES or element.key in xml_names.MUC:
            raise markup.never_closed(element)
