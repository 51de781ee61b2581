"""A maker and its product are two mentions: [Ford] [Mustang] (guidelines, supplement A).

The maker must be an ORG elsewhere in the corpus.
"""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule


@rule("maker", only=("PRODUCT",))
def maker(mention: Mention) -> Proposal | None:
    for cut in range(min(len(mention.words) - 1, 3), 0, -1):
        name, model = mention.words[:cut], mention.words[cut:]
        if (
            mention.usual_kind(name) == "ORG"
            and name[-1][:1].isupper()
            and model[0][:1].isalnum()
            and not model[0].islower()
        ):
            spans = (mention.part(0, cut, "ORG"), *mention.trimmed(left=cut))
            reason = f"“{phrase(name)}” is the maker, and an ORG elsewhere"
            return Proposal(spans, "Split the maker from its product", reason, 0.8 if mention.seen(model) else 0.55)
    return None
