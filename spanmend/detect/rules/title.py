"""Titles, honorifics and kin words stay outside a person's name: Dr. [Watson] (guidelines, 2.1).

Stage names and personifications keep theirs, and so do firms mistaken for people: Dr. Seuss, General Motors.
"""

from collections.abc import Set

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import POSSESSIVES, phrase_set, word_set

TITLES = word_set(
    "mr mrs ms miss mister madam madame messrs sir dame dr doctor prof professor president minister premier chancellor "
    "secretary senator sen congressman congresswoman representative rep governor gov mayor ambassador commissioner "
    "chairman chairwoman director ceo spokesman spokeswoman judge inspector detective officer coach comrade general "
    "gen colonel col captain capt lieutenant lt sergeant sgt admiral adm commander maj "
    "uncle aunt auntie grandma grandpa grandmother grandfather granny cousin"
)
QUALIFIERS = word_set("prime vice deputy foreign finance defense defence chief attorney former acting -")
_NAMED_WITH_A_TITLE = phrase_set(
    "dr seuss|dr dre|dr who|doctor who|dr pepper|dr no|doctor strange|uncle sam|aunt jemima|mr bean|mr t|mr right|"
    "captain america|captain marvel|grandma moses|judge dredd|miss piggy|miss america|miss world|miss universe|"
    "lady gaga|queen latifah|father christmas|mother nature|mother goose|king kong|prince charming|"
    "general electric|general motors|general mills|general dynamics"
)


@rule("title", only=("PERSON",))
def title(mention: Mention) -> Proposal | None:
    return without_titles(mention, TITLES, "Leave the title out of the person's name")


def without_titles(mention: Mention, titles: Set[str], pattern: str) -> Proposal | None:
    """The mention less its leading titles, if a name is left."""
    count = 0
    for place, word in enumerate(mention.lowered):
        if word.rstrip(".") in titles or (word == "." and place == count > 0):
            count = place + 1
        elif word not in QUALIFIERS:
            break
    name = mention.words[count:]
    if not count or not name or not name[0][:1].isalpha() or name[0] in POSSESSIVES:
        return None
    if name[0].lower() in ("and", "of", "for", "jr", "jr.", "sr", "sr."):
        return None
    spelled = tuple(word.rstrip(".") for word in mention.lowered if word != "." and word not in POSSESSIVES)
    if spelled in _NAMED_WITH_A_TITLE or spelled[:2] in _NAMED_WITH_A_TITLE:
        return None
    reason = f"“{phrase(mention.words[:count])}” is a title, not part of the name"
    return Proposal(mention.trimmed(left=count), pattern, reason, 0.93 if mention.seen(name) else 0.8)
