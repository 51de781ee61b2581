"""An owner and what they own are two mentions: [Guo Kai] 's [Economic Notes] (the paper, 4.2).

Many names hold a possessive of their own, so the owner must be known from elsewhere, or look like a person's full name.
"""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.rules.title import TITLES
from spanmend.detect.words import DETERMINERS, POSSESSIVES, Words, word_set

_OWNERS = {"WORK_OF_ART": ("PERSON", "ORG"), "PRODUCT": ("ORG",), "ORG": ("GPE", "ORG"), "FAC": ("GPE",)}
_NO_GIVEN_NAMES = DETERMINERS | TITLES | word_set("st saint new all my our no one lady lord king queen old little")


@rule("owner", only=tuple(_OWNERS))
def owner(mention: Mention) -> Proposal | None:
    if POSSESSIVES.isdisjoint(mention.lowered[1:-1]):
        return None
    cut = next(place for place, word in enumerate(mention.lowered) if place and word in POSSESSIVES)
    name, owned = mention.words[:cut], mention.words[cut + 1 :]
    if not owned[0][:1].isupper():
        return None
    kind, confidence = mention.usual_kind(name), 0.75 if mention.seen(owned) else 0.5
    if kind is None and mention.kind == "WORK_OF_ART" and _is_a_full_name(name):
        kind, confidence = "PERSON", 0.35
    # One word is seldom a name by itself: Gulliver 's Travels.
    if kind not in _OWNERS[mention.kind] or not mention.can_use(kind) or not (len(owned) > 1 or mention.seen(owned)):
        return None
    spans = (mention.part(0, cut, kind), *mention.trimmed(left=cut + 1))
    reason = f"“{phrase(name)}” is the owner, and a mention of its own"
    return Proposal(spans, "Split the owner from what they own", reason, confidence)


def _is_a_full_name(words: Words) -> bool:
    return len(words) == 2 and all(map(str.istitle, words)) and words[0].lower().rstrip(".") not in _NO_GIVEN_NAMES
