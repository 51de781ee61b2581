"""A possessive marker stays outside the name: [Yasser Arafat] 's proposal.

The OntoNotes guidelines are silent; this is the paper's convention, and CoNLL's. Some names own theirs: Lloyd 's.
"""

from spanmend.detect.kinds import VALUES
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import POSSESSIVES, word_set

_NAMED_WITH_POSSESSIVE = word_set(
    "lloyd moody boatmen lord mcdonald macy wendy sotheby christie kellogg sainsbury denny arby domino kohl lowe "
    "hardee barron harper dillard bloomingdale levi reese hershey campbell papa applebee chili nando woolworth poor "
    "jerry joe dick alzheimer parkinson"
)
_PLURALS_THAT_CLASSIFY = word_set("children women men")


@rule("possessive", skip=VALUES - {"DATE", "TIME"})
def possessive(mention: Mention) -> Proposal | None:
    marker, bare = mention.lowered[-1], mention.words[:-1]
    if marker not in POSSESSIVES or not bare or _is_no_possessive(mention):
        return None
    if mention.lowered[-2] in _PLURALS_THAT_CLASSIFY:
        return None
    if mention.corpus_prefers(bare):
        confidence = 0.95
    elif _may_be_the_name(mention):
        return None
    else:
        confidence = 0.85 if mention.kind in ("PERSON", "GPE") or mention.seen(bare) else 0.6
    reason = f"The possessive “{mention.words[-1]}” is not part of the name"
    pattern = "Leave the possessive out of the name"
    return Proposal(mention.trimmed(right=1), pattern, reason, confidence, "inconsistent")


def _is_no_possessive(mention: Mention) -> bool:
    """A closing quote, a decade (the 1940 's) or a feast (New Year 's)."""
    *bare, marker = mention.lowered
    if len(marker) == 1 and (not bare[-1].endswith("s") or any(word in ("'", "‘", "`") for word in bare)):
        return True
    return mention.kind in VALUES and (bare[-1][-1:].isdigit() or bare[-2:] == ["new", "year"] or "valentine" in bare)


def _may_be_the_name(mention: Mention) -> bool:
    if mention.kind == "PERSON":
        return False
    if mention.lowered[-2] in _NAMED_WITH_POSSESSIVE or mention.lowered[0] in ("st", "st.", "saint"):
        return True
    if mention.kind == "WORK_OF_ART" or mention.seen(mention.words) > 2:
        return not mention.seen(mention.words[:-1])
    # Nothing follows that it could own, as in "lunch at Luigi 's ."
    owns_nothing = not any(map(str.isalnum, "".join(mention.tokens[mention.span.end : mention.span.end + 1])))
    is_a_business = mention.kind in ("ORG", "FAC", "PRODUCT") and len(mention.words) == 2
    return mention.habits.cautious or (is_a_business and owns_nothing and not mention.seen(mention.words[:-1]))
