"""What the names of elements and attributes usually mean, in MUC, OntoNotes, TEI, HTML and home-made markup."""

import re


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


MUC = _names("enamex timex numex")
MUC_ELEMENTS = {"DATE": "timex", "TIME": "timex", "DURATION": "timex", "MONEY": "numex", "PERCENT": "numex"}
GENERIC = MUC | _names(
    "timex3 ne ner entity ent namedentity named-entity named_entity name rs mention annotation tag mark span cons "
    "namex phi named-content"
)
"""Mentions, if one of the attributes below gives their type."""
TYPE_ATTRIBUTES = ("type", "label", "class", "category", "categ", "cat", "tag", "sem", "data-entity", "content-type")
TYPES = _names(
    "per pers person persname loc location placename geogname gpe org orgname organization organisation misc"
)

WORDS = _names("w pc tok token")
BREAKS = _names("br lb pb cb")
JOINS_WORD = re.compile(r"""break\s*=\s*["']no""")
FORMATTING = (
    WORDS
    | BREAKS
    | _names(
        "a b i u em strong span font small big tt sub sup img bold italic underline sc xref hi emph q quote said "
        "foreign ref ptr note c g gap add del choice sic corr orig reg abbr expan ex unclear supplied anchor "
        "milestone forename surname namelink"
    )
)

DOCUMENTS = _names("doc document article story record tei")
ID_ATTRIBUTES = ("docno", "docid", "doc_id", "id", "xml:id", "name")
ID_ELEMENTS = _names("docno docid doc_id id")
SENTENCES = _names("s sent sentence")
PARAGRAPHS = _names("p para paragraph ab seg segment head headline hl title h1 h2 h3 h4 h5 h6 li item td cell")
METADATA = ID_ELEMENTS | _names("teiheader standoff meta metadata doctype storyid url script style")
CONTAINERS = DOCUMENTS | _names("corpus subcorpus root data dataset docs documents sentences text txt body line")
FRAMES = CONTAINERS | SENTENCES | PARAGRAPHS | METADATA
STRUCTURE = FRAMES | _names(
    "html div section chapter abstract content author date dateline source header turn speaker l lg ul ol tr"
)
"""These may yet be types, as in <TITLE>Dr</TITLE>, where they stand in running text."""
NEVER_TYPES = FORMATTING | _names("s p div")

UNREAD = _names("b_enamex b_timex b_numex")
KNOWN = GENERIC | TYPES | NEVER_TYPES | UNREAD
SELF_NAMED = TYPES | STRUCTURE | _names("rolename addname measure num time money")
"""Their name is the type, and a type attribute only narrows it, as in <placeName type="city">."""
ANNOTATED_BY_NOTES = SENTENCES | PARAGRAPHS | TYPES | GENERIC | _names("l")
"""A <note> in one of these is a remark on its text. Elsewhere it may be the text itself."""
