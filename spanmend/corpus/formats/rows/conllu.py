"""CoNLL-U: its parts of speech, or entity tags as an attribute in MISC.

Where those have a column of their own, as in CoNLL-U Plus, it is a column file.
"""

import re
from collections import Counter
from collections.abc import Sequence

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.rows import columns
from spanmend.corpus.formats.rows.cells import Spaces, Splitter, TagCell
from spanmend.corpus.formats.rows.column_roles import Content, Roles, content_of
from spanmend.corpus.formats.rows.dialect import Dialect, samples
from spanmend.corpus.formats.rows.headers import declared_names, says_gold, says_predicted
from spanmend.corpus.formats.tagging import lettered

_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_TOKEN_TAGS = ("UPOS", "XPOS", "DEPREL")
_USUAL_KEY = re.compile(r"(?i)ner?|name|named_?entity|ner?[-_]?tag|ent(ity)?")
_NOT_ENTITIES = ("chunk", "translit", "ltranslit", "gloss", "correct", "mseg", "orig")


class AttributeCell(TagCell):
    """A cell such as `SpaceAfter=No|NER=B-PER`."""

    def __init__(self, key: str, *, writes_outside: bool) -> None:
        self.prefix, self.writes_outside = f"{key}=", writes_outside

    def tag_in(self, cell: str) -> str:
        parts = cell.strip().split("|")
        return next((part.removeprefix(self.prefix) for part in parts if part.startswith(self.prefix)), "O")

    def further_tags(self, cell: str) -> list[str]:
        return []

    def with_tag(self, cell: str, tag: str) -> str:
        parts = [part for part in cell.strip().split("|") if part not in ("_", "")]
        at = next((at for at, part in enumerate(parts) if part.startswith(self.prefix)), len(parts))
        parts[at : at + 1] = [self.prefix + tag] if tag != "O" or self.writes_outside else []
        return cell.replace(cell.strip(), "|".join(parts) or "_", 1)


def read(source: Input) -> Layout | None:
    for lines in samples(source):
        names = tuple(declared_names(lines)) or _STANDARD
        written = [line for line in lines if line.strip() and line[0] != "#"]
        if not written or not written[0][0].isdecimal() or not {"FORM", "MISC"} <= set(names):
            return None
        splitter = Splitter("\t") if "\t" in written[0] else Spaces()
        rows = [row for row in map(splitter.cells, written) if row[0][:1].isdecimal() and len(row) >= len(names)]
        if 2 * len(rows) <= len(written):
            return None
        if (column := _token_tag_column(source, names, rows)) is not None:
            return _read_token_tags(source, names, splitter, column)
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
    tags_multiword_tokens = index == 0 and _tags_multiword_tokens(source, key)
    # Without its attribute, a multiword token would be read as its words.
    cell = AttributeCell(key, writes_outside="O" in tags or tags_multiword_tokens)
    dialect = Dialect(
        "CoNLL-U",
        splitter,
        roles,
        cell,
        column=f"{key}=",
        tags_multiword_tokens=tags_multiword_tokens,
        other_keys=tuple(other for other in _tag_keys(attributes) if other != key),
    )
    return columns.read_rows(source, dialect)


def _token_tag_column(source: Input, names: Sequence[str], rows: list[list[str]]) -> int | None:
    """The column that the user named, if CoNLL-U gives it a label for each token and this file has not reused it."""
    wanted = (source.options.column or "").upper()
    if (source.options.scheme or "").upper() == "IO" or source.guesses.as_before_documents:
        return None
    for at, name in enumerate(names):
        if name in _TOKEN_TAGS and wanted in (name, str(at + 1)):
            return at if content_of([row[at] for row in rows]) < Content.UNTYPED else None
    return None


def _read_token_tags(source: Input, names: tuple[str, ...], splitter: Splitter, column: int) -> Layout:
    index = names.index("ID") if "ID" in names else None
    roles = Roles(len(names), names.index("FORM"), column, Content.OTHER, index, names=names, has_token_tags=True)
    return columns.read_token_tags(source, Dialect("CoNLL-U", splitter, roles, column=names[column]))


def _tag_key(source: Input, attributes: Counter[str]) -> str | None:
    if (wanted := source.options.column) and wanted.upper() not in ("10", "MISC"):
        keys = (attribute.partition("=")[0] for attribute in attributes)
        key = next((key for key in keys if key.casefold() == wanted.rstrip("=").casefold()), None)
        if key:
            _refuse_unless_tags(source, key, attributes)
        return key
    key = next(iter(_tag_keys(attributes)), None)
    if key and says_predicted(key) and not source.options.with_unannotated:
        problem = f"its tags are in {key}=, and a prediction is no annotation."
        raise source.error(f"{problem} To read them all the same, give --column {key}.")
    return key


def _tag_keys(attributes: Counter[str]) -> list[str]:
    """The attributes that hold entity tags, the likeliest to be the annotation first."""
    pairs = [attribute.split("=", 1) for attribute in attributes]
    usual = [key for key, value in pairs if _USUAL_KEY.fullmatch(key) and (value == "O" or lettered(value))]
    others = [key for key, value in pairs if value.startswith("B-") and not key.lower().startswith(_NOT_ENTITIES)]
    bare = [key for key, _ in pairs if key.upper() in ("NE", "NER")]
    return sorted(dict.fromkeys(usual + bare + others), key=lambda key: (says_predicted(key), not says_gold(key)))


def _refuse_unless_tags(source: Input, key: str, attributes: Counter[str]) -> None:
    values = [attribute.partition("=")[2] for attribute in attributes if attribute.startswith(f"{key}=")]
    if all(value in ("Yes", "No") or not any(map(str.isalpha, value)) for value in values):
        others = ", ".join(_tag_keys(attributes))
        remedy = f"Tags are in {others}." if others else "Give --column the attribute that has them."
        raise source.error(f"{key}= holds no entity tags, but values such as {quoted(values[0])}. {remedy}")


def _tags_multiword_tokens(source: Input, key: str) -> bool:
    """Whether a multiword token's line has the attribute, while the line of its first word does not."""
    has_attribute = rf"[^\r\n]*[\t |]{re.escape(key)}="
    tagged_alone = rf"[0-9]+-[0-9]+[\t ]{has_attribute}[^\r\n]*+[\r\n]++(?!{has_attribute})"
    text = source.text
    line_end = "\n" if "\n" in text else "\r"
    found = re.match(tagged_alone, text) or re.search(line_end + tagged_alone, text)
    return found is not None and not source.guesses.as_before_documents
