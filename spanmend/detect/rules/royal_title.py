"""Royal and religious titles stay outside a name too: Queen [Victoria] (Universal NER guidelines).

OntoNotes does not discuss them, and CoNLL-03 has them inside.
"""

from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.rules.title import without_titles
from spanmend.detect.words import word_set

_TITLES = word_set(
    "king queen prince princess emperor empress tsar czar sultan lord lady count countess baron baroness "
    "pope cardinal archbishop bishop reverend rev father mother brother sister rabbi imam ayatollah sheikh"
)


@rule("royal-title", only=("PERSON",))
def royal_title(mention: Mention) -> Proposal | None:
    if all(word.strip("IVX") == "" for word in mention.words[1:]):  # King III is a surname and its numeral
        return None
    return without_titles(mention, _TITLES, "Leave the royal or religious title out of the person's name")
