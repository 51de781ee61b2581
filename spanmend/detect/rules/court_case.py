"""A court case is one LAW, not its two parties: [Roe v. Wade] (the paper, 4.2). A match, with "v" or "vs.", is not."""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule

_PARTIES = ("PERSON", "ORG", "GPE")


@rule("court-case", only=_PARTIES)
def court_case(mention: Mention) -> Proposal | None:
    near = mention.neighbour(*_PARTIES)
    if not near or "".join(near[0]) != "v." or not mention.can_use("LAW"):
        return None
    words = mention.tokens[mention.span.start : near[1].end]
    if words[len(mention.words)].startswith("V") and not words[0].isupper():  # a middle initial
        return None
    spans, reason = (mention.part(0, len(words), "LAW"),), f"“{phrase(words)}” names a court case"
    return Proposal(spans, "Join the parties of a court case into one LAW", reason, 0.75, "wrong", absorbs=True)
