"""Prepositions stay outside dates and times: since [1990], for [two days] (guidelines, 2.8).

A range keeps its "from", and a number its "at least".
"""

from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import phrase_set, word_set

_PREPOSITIONS = word_set("since for in during on at until till")
_IDIOMS = phrase_set("at least|at most|in excess|on average|on or|in or|for ever|since then|until then|on time")


@rule("preposition", only=("DATE", "TIME"))
def preposition(mention: Mention) -> Proposal | None:
    words = mention.lowered
    if words[0] not in _PREPOSITIONS or len(words) == 1 or words[:2] in _IDIOMS or not any(map(str.isalnum, words[1])):
        return None
    pattern = "Leave the preposition out of the date or time"
    confidence = 0.9 if words[0] in ("since", "for") else 0.75
    return Proposal(
        mention.trimmed(left=1), pattern, f"“{mention.words[0]}” is not part of the {mention.kind.lower()}", confidence
    )
