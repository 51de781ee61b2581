"""Words such as "now" name no date or time (the paper, 4.2). As part of one they stay: [two years from now]."""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import phrase_set

_VAGUE = phrase_set("now|right now|just now|for now|then|nowadays|currently|recently|soon|light years")


@rule("now", only=("DATE", "TIME"))
def now(mention: Mention) -> Proposal | None:
    if mention.lowered not in _VAGUE:
        return None
    return Proposal((), "Unmark “now” and its like", f"“{phrase(mention.words)}” names no date or time", 0.85, "wrong")
