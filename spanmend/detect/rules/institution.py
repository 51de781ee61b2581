"""An institution and its country are two mentions: [Supreme Court] of the [United States] (the paper, 4.2).

Where the place is part of the name, nothing is split: Bank of America, University of California.
"""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import phrase_set

_IN_MANY_COUNTRIES = phrase_set(
    "supreme court|high court|constitutional court|national assembly|"
    "house of representatives|senate|congress|parliament"
)
_COUNTRIES = phrase_set("united states|united kingdom")


@rule("institution", only=("ORG",))
def institution(mention: Mention) -> Proposal | None:
    words = mention.lowered
    if "of" not in words[1:-1] or not mention.can_use("GPE"):
        return None
    cut = max(place for place, word in enumerate(words[:-1]) if word == "of")
    start = cut + 1 + (words[cut + 1] == "the")
    name, place = mention.words[:cut], mention.words[start:]
    if words[start:] not in _COUNTRIES and mention.usual_kind(place) != "GPE":
        return None
    if words[:cut] not in _IN_MANY_COUNTRIES and not (cut > 1 and words[0] != "the" and mention.corpus_prefers(name)):
        return None
    spans = (*mention.trimmed(right=len(words) - cut), mention.part(start, len(words), "GPE"))
    return Proposal(spans, "Split the institution from its country", f"“{phrase(place)}” is a mention of its own", 0.6)
