"""What the types of a corpus stand for, whatever it calls them. A kind is the OntoNotes name for a type."""

from collections.abc import Collection
from functools import cache

from spanmend.errors import SpanmendError

VALUES = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "ORDINAL", "CARDINAL"})
NAMES = frozenset({"PERSON", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"})
ONTONOTES = NAMES | VALUES

_OTHER_NAMES = {
    "PERSON": "PER PERS",
    "ORG": "ORGANIZATION ORGANISATION CORPORATION COMPANY",
    "LOC": "LOCATION PLACE",
    "FAC": "FACILITY",
    "PRODUCT": "PROD",
    "EVENT": "EVT",
    "WORK_OF_ART": "WORK ART CREATIVE_WORK TITLE SONG MOVIE BOOK",
    "LANGUAGE": "LANG",
    "DATE": "DAT DATETIME WHEN DURATION PERIOD AGE YEAR",
    "TIME": "TIM TIMEX",
    "MONEY": "MON",
    "PERCENT": "PERCENTAGE",
    "QUANTITY": "QUANT MEASURE AMOUNT",
    "CARDINAL": "NUMBER NUM NUMERIC",
}
_KINDS = {name: kind for kind, names in _OTHER_NAMES.items() for name in names.split()}


@cache
def kind_of(type_name: str) -> str:
    """PERSON for `PER` or `person`; a type that OntoNotes lacks keeps its own name, in capitals."""
    name = type_name.upper().replace("-", "_").replace(" ", "_")
    return _KINDS.get(name, name)


def spelled_types(given: Collection[str], types: Collection[str]) -> list[str]:
    """Types that a user named, as the corpus spells them."""
    spellings = {kind_of(name): name for name in types} | {name: name for name in types}
    for name in given:
        if name not in spellings and kind_of(name) not in spellings:
            raise SpanmendError(f"The corpus has no type {name!r}. Choose from: {', '.join(sorted(types))}.")
    return [spellings.get(name) or spellings[kind_of(name)] for name in given]
