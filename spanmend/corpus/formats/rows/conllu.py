"""CoNLL-U with the tag as an attribute in MISC. With a column of its own, as in CoNLL-U Plus, it is a column file."""

import re
from collections import Counter

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows import columns
from spanmend.corpus.formats.rows.cells import Spaces, Splitter, TagCell
from spanmend.corpus.formats.rows.column_roles import Content, Roles
from spanmend.corpus.formats.rows.dialect import Dialect, samples
from spanmend.corpus.tagging import lettered

_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_USUAL_KEY = re.compile(r"(?i)ner?|name|named_?entity|ner?[-_]?tag|ent(ity)?")
_NOT_ENTITIES = ("chunk", "translit", "ltranslit", "gloss", "correct", "mseg", "orig")


class AttributeCell(TagCell):
    """A cell such as `SpaceAfter=No|NER=B-PER`."""

    def __init__(self, key: str, *, writes_outside: bool) -> None:
        self.prefix, self.writes_outside = f"{key}=", writes_outside

    def tag_in(self, cell: str) -> str:
        parts = cell.strip().split("|")
        return next((part.removeprefix(self.prefix) for part in parts if part.startswith(self.prefix)), "O")

    def with_tag(self, cell: str, tag: str) -> str:
        parts = [part for part in cell.strip().split("|") if part not in ("_", "")]
        at = next((at for at, part in enumerate(parts) if part.startswith(self.prefix)), len(parts))
        parts[at : at + 1] = [self.prefix + tag] if tag != "O" or self.writes_outside else []
        return cell.replace(cell.strip(), "|".join(parts) or "_", 1)


def read(source: Input) -> Layout | None:
    for lines in samples(source):
        names = tuple(columns.declared_names(lines)) or _STANDARD
        written = [line for line in lines if line.strip() and line[0] != "#"]
        if not written or not written[0][0].isdecimal() or not {"FORM", "MISC"} <= set(names):
            return None
        splitter = Splitter("\t") if "\t" in written[0] else Spaces()
        rows = [row for row in map(splitter.cells, written) if row[0][:1].isdecimal() and len(row) >= len(names)]
        if 2 * len(rows) <= len(written):
            return None
        misc = names.index("MISC")
        attributes = Counter(part for row in rows for part in row[misc].strip().split("|") if "=" in part)
        if key := _tag_key(source, attributes):
            break
    if not key:
        generic = columns.find_dialect(source)
        if source.options.column or (generic and generic.roles.content >= Content.NO_MENTIONS):
            return None
        if any(attribute.startswith("Entity=(") for attribute in attributes):
            raise source.error("its Entity=(...) brackets are not read. Export the entities as tags, as in NER=B-PER.")
        key = source.like.column.removesuffix("=") if source.like and source.like.column.endswith("=") else "NER"
    tags = {part.partition("=")[2] for part in attributes if part.startswith(f"{key}=")}
    content = Content.TAGS if not tags - {"O"} or any(map(lettered, tags)) else Content.BARE_TYPES
    index = names.index("ID") if "ID" in names else None
    roles = Roles(len(rows[0]), names.index("FORM"), misc, content, index, names=names)
    cell = AttributeCell(key, writes_outside="O" in tags)
    return columns.read_rows(source, Dialect("CoNLL-U", splitter, roles, cell, column=f"{key}="))


def _tag_key(source: Input, attributes: Counter[str]) -> str | None:
    pairs = [attribute.split("=", 1) for attribute in attributes]
    if (wanted := source.options.column) and wanted.upper() not in ("10", "MISC"):
        return next((key for key, _ in pairs if key.casefold() == wanted.rstrip("=").casefold()), None)
    usual = [key for key, value in pairs if _USUAL_KEY.fullmatch(key) and (value == "O" or lettered(value))]
    others = [key for key, value in pairs if value.startswith("B-") and not key.lower().startswith(_NOT_ENTITIES)]
    bare = [key for key, _ in pairs if key.upper() in ("NE", "NER")]
    return next(iter(usual or bare or others), None)
