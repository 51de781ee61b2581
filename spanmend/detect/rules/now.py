"""Words such as "now" name no date or time (the paper, 4.2). As part of one they stay: [two years from now]."""

from spanmend.corpus.text import phrase
from spanmend.detect.rules.rule import Change, Mention, rule
from spanmend.detect.words import phrase_set

_VAGUE = phrase_set("now|right now|just now|for now|then|nowadays|currently|recently|soon|light years")


@rule("now", only=("DATE", "TIME"))
def now(mention: Mention) -> Change | None:
    if mention.lowered not in _VAGUE:
        return None
    return Change((), "Unmark “now” and its like", f"“{phrase(mention.words)}” names no date or time", 0.85, "wrong")
