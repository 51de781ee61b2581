"""Which elements are mentions, and not structure or formatting. The evidence is where they stand."""

import re
from functools import lru_cache
from typing import NamedTuple

from spanmend.corpus.formats.standoff import xml_names
from spanmend.corpus.formats.standoff.xml_markup import OPAQUE, Element, Markup, attributes_of, key_of, value_of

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
def _tag_of(name: str, key: str, written_attributes: str, wanted: str) -> Tag:
    attributes = attributes_of(written_attributes)
    usual = () if key in xml_names.SELF_NAMED else xml_names.TYPE_ATTRIBUTES
    # In HTML, a span's class is its look.
    typing = (one for one in usual if one in attributes and (key, one) != ("span", "class"))
    if not (attribute := attributes.get(wanted) or attributes.get(next(typing, ""))):
        return Tag(name)
    offsets = (value_of(attributes[edge]) if edge in attributes else "" for edge in ("s_off", "e_off"))
    skipped_start, skipped_end = (int(offset) if _COUNT.fullmatch(offset) else 0 for offset in offsets)
    return Tag(value_of(attribute).strip(), attribute[1], skipped_start, skipped_end)


def _is_capital_letter(name: str) -> bool:
    return len(name) == 1 and name.isupper()


class Mentions:
    def __init__(self, markup: Markup, *, is_ontonotes: bool) -> None:
        self._markup = markup
        elements = markup.elements
        self.is_muc = is_ontonotes or not xml_names.MUC.isdisjoint({element.key for element in elements})
        """If so, other markup in the text is about something else, such as coreference."""
        self._prose_holders = {element.name for element in (markup.root, *elements) if element.has_text}
        wanted = (markup.source.options.column or "").lower()
        tags = {element: _tag_of(element.name, element.key, element.attributes, wanted) for element in elements}
        # Any other element with a type may be a section or a turn, so it is judged by where it stands.
        sure = {element for element, tag in tags.items() if tag.attribute and element.key in xml_names.GENERIC}
        self._inline_names = self._names_in_running_text([element for element in elements if element not in sure])
        self.tags: dict[Element, Tag] = {}
        """For each mention, in the order of the file."""
        for element, tag in tags.items():
            if element in sure or self._is_type(element) or self._is_nested(element):
                self.tags[element] = tag
        self.unread_attribute = "" if wanted else self._prefer_names()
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

    def check_type_attribute(self, wanted: str) -> None:
        """Every mention must have the attribute that --column names."""
        lacking = next((one for one, tag in self.tags.items() if tag.attribute.lower() != wanted.lower()), None)
        if lacking:
            own = ", ".join(found[1] for found in attributes_of(lacking.attributes).values())
            remedy = f"Give --column one of {own}, or leave it out." if own else "Leave out --column."
            problem = f"the mention <{lacking.name}> has no attribute {wanted!r}."
            raise self._markup.source.error(f"{problem} {remedy}", self._markup.line_at(lacking.open_start))

    def letters_taken_for_markup(self) -> frozenset[str]:
        """Beside types such as <O> and <L>, <P> and <B> in running text are types too, and not HTML."""
        if not any(_is_capital_letter(name) for name in self._inline_names):
            return frozenset()
        markup = self._markup
        return frozenset(
            element.name
            for element in markup.elements
            if _is_capital_letter(element.name)
            and element.key in xml_names.NEVER_TYPES
            and element.close_start < element.close_end
            and markup.is_inline(element.open_start, element.close_end)
        )

    def count_in_asides(self) -> int:
        names = {element.name for element in self.tags}
        inside = self._markup.names_in_asides.items()
        return sum(times for name, times in inside if name in names or key_of(name) in xml_names.TYPES)

    def may_name_element(self, name: str, key: str) -> bool:
        return key not in xml_names.NEVER_TYPES and name != OPAQUE and (not self.is_muc or key in xml_names.TYPES)

    def _prefer_names(self) -> str:
        """Beside <DISEASE>, <DRUG type="brand"> is a DRUG. Returns the attribute that is then not read."""
        known = xml_names.GENERIC | xml_names.SELF_NAMED
        unknown = [element for element in self.tags if element.key not in known]
        if len({element.name for element in unknown}) < 2:
            return ""
        attribute = max(self.tags[element].attribute for element in unknown)
        self.tags.update((element, Tag(element.name)) for element in unknown)
        return attribute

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

    def _is_nested(self, element: Element) -> bool:
        """A mention may have no words but those of the mentions in it, which then stand in no running text."""
        return element.parent in self.tags and element.is_closed and self.may_name_element(element.name, element.key)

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
