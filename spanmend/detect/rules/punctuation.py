"""Stray punctuation at either end stays outside a mention, and so do the quotes around a title (guidelines, 2.16).

Marks that belong to it stay: an abbreviation's dot, a bracket or quote whose partner is inside, a sign, Yahoo !.
"""

import re

from spanmend.detect.kinds import VALUES
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import Words, word_set

_SEPARATORS = word_set(", ; : / ... … ， ； ： 、 ، ؛ ।")
_DASHES = word_set("- -- – —")
_STOPS = word_set(". /. 。")
_EXCLAMATIONS = word_set("! ? /? ！ ？")
_QUOTES = word_set("\" '' `` ` ' “ ” „ ‘ ’ « » ‹ ›")
_OPENING = word_set("( [ { -lrb- -lsb- -lcb- （ 【 《 「 『")
_CLOSING = word_set(") ] } -rrb- -rsb- -rcb- ） 】 》 」 』")
_MARKS = _SEPARATORS | _DASHES | _STOPS | _EXCLAMATIONS | _QUOTES | _OPENING | _CLOSING
_ABBREVIATIONS = word_set(
    "inc corp co cos ltd bros plc jr sr st mt ft ave blvd rd dept univ assn calif colo conn fla mass mich minn okla "
    "tenn tex wash wis ill ind kan ky md miss mo mont neb nev ore pa va vt ala ariz ark del ga la jan feb mar apr aug "
    "sep sept oct nov dec etc no vol lb lbs oz sq mln bln"
)
_NAMED_WITH_A_MARK = word_set("yahoo jeopardy wham yum oklahoma mia airplane")
_INITIALS = re.compile(r"[^\W\d]|.*\.[^\W\d]+")


@rule("punctuation")
def punctuation(mention: Mention) -> Proposal | None:
    words = mention.lowered
    if (words[0] not in _MARKS and words[-1] not in _MARKS) or not any(map(str.isalnum, "".join(_unmarked(words)))):
        return None
    for left, right, confidence in ((1, 1, _enclosing(mention)), (0, 1, _trailing(mention)), (1, 0, _leading(mention))):
        bare = mention.words[left : len(words) - right]
        if confidence and mention.corpus_prefers(bare):
            confidence = max(confidence, 0.9)
        # What the corpus does again and again is its custom, unless it does the opposite too.
        elif mention.habits.cautious and (confidence < 0.8 or mention.seen(mention.words) > 2):
            continue
        if confidence:
            marks = " ".join(mention.words[:left] + mention.words[len(words) - right :])
            pattern = "Leave the stray punctuation out of the mention"
            return Proposal(mention.trimmed(left, right), pattern, f"“{marks}” is not part of the mention", confidence)
    return None


def _unmarked(words: Words) -> list[str]:
    return [word for word in words if word not in _MARKS]


def _enclosing(mention: Mention) -> float:
    """Quotes or round brackets around the whole. Chinese title marks are kept, as the guidelines keep them."""
    first, *inner, last = mention.lowered
    if first in _QUOTES and last in _QUOTES and _QUOTES.isdisjoint(inner):
        return 0.75
    bracketed = first in _OPENING and last in _CLOSING and first.isascii() and _CLOSING.isdisjoint(inner)
    return 0.75 if bracketed and mention.kind not in VALUES else 0


def _trailing(mention: Mention) -> float:
    *rest, mark = mention.lowered
    if mark in _STOPS:
        return _final_dot(mention)
    if mark in _EXCLAMATIONS:
        return 0 if mention.kind == "WORK_OF_ART" or rest[-1] in _NAMED_WITH_A_MARK else 0.6
    if mark in _QUOTES:
        # After an s it is a possessive, and after a number it means feet or inches.
        is_no_quote = (mark in "'’" and rest[-1].endswith("s")) or rest[-1][-1:].isdigit()
        return 0 if is_no_quote or not _QUOTES.isdisjoint(rest) else 0.7
    if mark in _CLOSING:
        return 0.7 if _OPENING.isdisjoint(rest) and "(" not in "".join(rest) else 0
    if mark in _DASHES:
        return 0.6
    return 0.9 if mark in _SEPARATORS or mark in _OPENING else 0


def _final_dot(mention: Mention) -> float:
    word = mention.lowered[-2]
    if mention.lowered[-1] != ".":
        return 0.9
    if word in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        return 0
    # Inside a sentence, a dot can only be an abbreviation's or an ordinal's.
    ends_sentence = not any(token[:1].isalnum() for token in mention.tokens[mention.span.end : mention.span.end + 2])
    return 0.75 if ends_sentence else 0


def _leading(mention: Mention) -> float:
    mark, *rest = mention.lowered
    starts_a_number = rest[0][:1].isdigit() or mention.kind in VALUES
    if mark in _QUOTES:
        is_an_apostrophe = mark in "'’‘" and (starts_a_number or rest[0] in ("s", "t", "n"))
        return 0 if is_an_apostrophe or not _QUOTES.isdisjoint(rest) else 0.7
    if mark in _OPENING:
        return 0.7 if _CLOSING.isdisjoint(rest) and ")" not in "".join(rest) else 0
    if mark in _DASHES or mark == ".":
        is_a_sign = starts_a_number and mention.kind not in ("DATE", "TIME")
        return 0 if is_a_sign or (mark == "." and rest[0] in ("net", "com")) else 0.7
    return 0.9 if mark in _MARKS else 0
