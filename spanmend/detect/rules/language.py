"""The word "language" stays outside the name of one: the [English] language (guidelines, supplement A).

It stays in where the name needs it: American Sign Language.
"""

from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import DETERMINERS

_NEEDS_THE_WORD = DETERMINERS | {"sign", "programming", "markup", "query", "assembly"}


@rule("language", only=("LANGUAGE",))
def language(mention: Mention) -> Proposal | None:
    *name, last = mention.lowered
    if last not in ("language", "languages"):
        return None
    if name[-1:] == ["-"]:
        name.pop()
    if not name or name[-1] in _NEEDS_THE_WORD:
        return None
    spans = mention.trimmed(right=len(mention.words) - len(name))
    return Proposal(spans, "Leave “language” out of the name", f"“{mention.words[-1]}” is not part of the name", 0.92)
