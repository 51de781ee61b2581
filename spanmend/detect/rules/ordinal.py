"""An ordinal number is an ORDINAL, not a CARDINAL (guidelines, 2.13). Fractions stay cardinal: a [third] of it."""

import re

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.numbers import is_number, unhyphenated
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import word_set

_ORDINALS = word_set(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth "
    "ninetieth hundredth thousandth millionth firstly secondly thirdly"
)
_IN_DIGITS = re.compile(r"\d[\d,]*(st|nd|rd|th)")


@rule("ordinal", only=("CARDINAL",))
def ordinal(mention: Mention) -> Proposal | None:
    *tens, last = unhyphenated(mention.lowered) or ("",)
    if not (last in _ORDINALS or _IN_DIGITS.fullmatch(last)) or not mention.can_use("ORDINAL"):
        return None
    if not all(word.endswith("ty") and is_number(word) for word in tens) or _is_a_fraction(mention):
        return None
    reason = f"“{phrase(mention.words)}” is an ordinal number"
    return Proposal(mention.retyped("ORDINAL"), "Ordinal numbers: CARDINAL → ORDINAL", reason, 0.9, "wrong")


def _is_a_fraction(mention: Mention) -> bool:
    start, end, _ = mention.span
    before = unhyphenated(tuple(map(str.lower, mention.tokens[max(0, start - 2) : start])))[-1:]
    after = "".join(mention.tokens[end : end + 1]).lower()
    return before == ("one",) or (before in (("a",), ("an",)) and (after in ("of", "to") or not after.isalpha()))
