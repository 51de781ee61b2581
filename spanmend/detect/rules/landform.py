"""A name and the landform after it are one place, not two: [Atlantic coast] (the paper, 4.2)."""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import word_set

_LANDFORMS = word_set(
    "coast ocean sea river valley basin delta gulf bay strait peninsula island islands "
    "mountains desert plateau seaboard"
)


@rule("landform", only=("LOC", "GPE"))
def landform(mention: Mention) -> Proposal | None:
    near = mention.neighbour("LOC")
    if (
        not near
        or near[0]
        or near[1].end - near[1].start > 1
        or mention.tokens[near[1].start].lower() not in _LANDFORMS
    ):
        return None
    words = mention.tokens[mention.span.start : near[1].end]
    spans, reason = (mention.part(0, len(words), "LOC"),), f"“{phrase(words)}” is one place"
    return Proposal(spans, "Join the name and its landform into one LOC", reason, 0.8, "wrong", absorbs=True)
