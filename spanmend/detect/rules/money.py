"""An amount of money includes its unit; a number without one is a CARDINAL (guidelines, 2.11)."""

import re
from unicodedata import category

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.numbers import SCALES, is_number, unhyphenated
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import word_set

_CODES = word_set("usd eur gbp jpy chf cny rmb cad aud nzd hkd sgd inr brl mxn rub sek nok dkk pln zar krw dm rs nt #")
_UNITS = word_set(
    "dollar cent penny pennies pence pound sterling euro yen yuan renminbi franc mark lira lire peso peseta rupee "
    "rupiah ruble rouble won baht ringgit dinar dirham riyal rial shekel shilling krona kronor krone kroner crown "
    "zloty forint guilder rand reais naira buck quid"
)
_ALSO_OTHER_WORDS = word_set("won mark marks crown")
_COUNTRIES = word_set("us u.s. hk nt american canadian australian british swiss french german japanese chinese")
_MODIFIERS = word_set(
    "a an about around approximately roughly nearly almost over under more less than at least most up to some just "
    "only between and or of several few point"
)
_SIGN_WITH_AMOUNT = re.compile(r"[^\W\d]{0,3}[^\w\s]\d[\d,.]*")


@rule("money", only=("MONEY",))
def money(mention: Mention) -> Proposal | None:
    if any(map(_names_a_currency, mention.lowered)):
        return _with_scale(mention)
    words = unhyphenated(mention.lowered)
    # Any other word may be a currency that is not listed here.
    if not any(map(is_number, words)) or not all(is_number(word) or word in _MODIFIERS for word in words):
        return None
    if left := _unit_before(mention):
        return _extension(mention, left, 0)
    if right := _unit_after(mention):
        return _extension(mention, 0, right)
    around = mention.tokens[max(0, mention.span.start - 1) : mention.span.end + 1]
    if not mention.can_use("CARDINAL") or any(_names_a_currency(word.lower()) for word in around):
        return None
    reason = f"“{phrase(mention.words)}” names no currency, so it is a plain number"
    return Proposal(mention.retyped("CARDINAL"), "Money without a unit: MONEY → CARDINAL", reason, 0.7)


def _names_a_currency(word: str) -> bool:
    letters = word.strip("0123456789.,")
    return _is_sign(word) or letters in _CODES or letters in _UNITS or letters.removesuffix("s") in _UNITS


def _is_sign(word: str) -> bool:
    return "$" in word if word.isascii() else any(category(character) == "Sc" for character in word)


def _unit_before(mention: Mention) -> int:
    """How many tokens back the unit starts: `$ [5]`, `US $ [5]`, `$ 5 [million]`, `$5 [million]`."""
    before = [word.lower() for word in mention.before(3)]
    count = 0
    if before and mention.lowered[0] in SCALES and is_number(before[-1]):
        before.pop()
        count = 1
    if not before or not (_is_sign(before[-1]) or before[-1] in _CODES):
        return 0
    if _SIGN_WITH_AMOUNT.fullmatch(before[-1]) and mention.lowered[0] not in SCALES:
        return 0  # another amount, complete in itself
    has_country = before[-1] == "$" and len(before) > 1 and before[-2] in _COUNTRIES
    return count + 2 if has_country and mention.before(count + 2)[0].isupper() else count + 1


def _unit_after(mention: Mention) -> int:
    """How many tokens on the unit ends: `[5] euros`, `[5] million U.S. dollars`."""
    after, end = [word.lower() for word in mention.after(5)], mention.span.end
    for count, word in enumerate(after, 1):
        if _names_a_currency(word) and not any(map(str.isdigit, word)):
            opens_next_amount = _is_sign(word) and any(map(is_number, mention.tokens[end + count : end + count + 1]))
            return 0 if opens_next_amount or word == "#" else count
        if word not in SCALES and word not in _COUNTRIES and word != "-":
            break
    return 0


def _extension(mention: Mention, left: int, right: int) -> Proposal:
    added = mention.before(left) if left else mention.after(right)
    confidence = 0.6 if added[-1] in _ALSO_OTHER_WORDS else 0.93
    reason = f"The unit “{phrase(added)}” belongs to the amount"
    return Proposal(mention.extended(left, right), "Take the currency into the amount", reason, confidence)


def _with_scale(mention: Mention) -> Proposal | None:
    """`[$ 5] million`, and `[$ 5] [million]`."""
    end = mention.span.end
    scale = "".join(mention.tokens[end : end + 1])
    if scale.lower() not in SCALES or not mention.words[-1][-1:].isdigit():
        return None
    absorbs = not mention.after()
    if absorbs and (mention.following is None or mention.following.end > end + 1):
        return None
    pattern = "Take “million” and its like into the amount"
    return Proposal(mention.extended(right=1), pattern, f"“{scale}” belongs to the amount", 0.93, "wrong", absorbs)
