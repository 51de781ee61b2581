"""A firm named after its partners is one ORG: [Deloitte , Haskins & Sells] (the paper, 4.2).

A person followed by their employer is two mentions, and so are the firms of a list.
"""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule


@rule("firm-name", only=("PERSON",))
def firm_name(mention: Mention) -> Proposal | None:
    near = mention.neighbour("ORG")
    if not near or near[0] != (",",) or len(mention.words) > 1:
        return None
    firm = near[1]
    if "&" not in mention.tokens[firm.start + 1 : firm.end - 1]:
        return None
    words = mention.tokens[mention.span.start : firm.end]
    known = mention.usual_kind(words) == "ORG"
    # In "Smith , Haskins & Sells 's chairman", the firm only says who the person is.
    if not known and (mention.seen(mention.words) > 1 or mention.tokens[firm.end : firm.end + 1] in (("'s",), ("'",))):
        return None
    spans, reason = (mention.part(0, len(words), "ORG"),), f"“{phrase(words)}” is the name of one firm"
    return Proposal(
        spans, "Join the partners' names into one ORG", reason, 0.9 if known else 0.55, "wrong", absorbs=True
    )
