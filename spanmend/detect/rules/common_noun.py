"""A common noun is no name: the Minister, mom, unions, territories (the paper, 4.2).

With a capital, the word for a body or a place may be short for its name, and stays: the Union, the States.
"""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.rules.title import QUALIFIERS, TITLES
from spanmend.detect.words import DETERMINERS, word_set

_ALSO_SURNAMES = word_set("judge mayor chancellor")
_PEOPLE = TITLES | word_set(
    "mom mum mommy mother dad daddy father brother sister wife husband son daughter man woman boy girl teacher"
)
_BODIES_AND_PLACES = word_set(
    "union unions government governments company companies police army military ministry committee bank banks party "
    "territory territories republic republics country countries nation state states city cities province provinces "
    "region county town village capital mainland world airport hospital school university"
)
_LEADING = DETERMINERS | word_set("my our your his her their")


@rule("common-noun", only=("PERSON", "ORG", "GPE", "LOC", "FAC"))
def common_noun(mention: Mention) -> Proposal | None:
    last = mention.lowered[-1]
    if last == "mafia" or (last in _BODIES_AND_PLACES and mention.words[-1].islower()):
        is_common = _LEADING.issuperset(mention.lowered[:-1])
    else:
        is_common = mention.kind == "PERSON" and last in _PEOPLE and _is_only_a_role(mention)
    if not is_common:
        return None
    return Proposal((), "Unmark common nouns", f"“{phrase(mention.words)}” is a common noun, not a name", 0.8, "wrong")


def _is_only_a_role(mention: Mention) -> bool:
    *leading, last = (word.rstrip(".") for word in mention.lowered)
    if (
        mention.words[-1].istitle()
        and _LEADING.isdisjoint(leading)
        and (last in _ALSO_SURNAMES or last in ("man", "son"))
    ):
        return False
    return all(not word or word in _LEADING or word in QUALIFIERS or word in TITLES for word in leading)
