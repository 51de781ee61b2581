"""Articles and demonstratives stay outside names: the [White House] (OntoNotes guidelines, supplement A).

Dates, times and amounts keep theirs, and so do names and titles that begin with one.
"""

from spanmend.detect.kinds import VALUES
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import DETERMINERS, phrase_set

_ALWAYS_NAMED_WITH_THE = phrase_set("hague")
_OFTEN_NAMED_WITH_THE = phrase_set(
    "netherlands|gambia|bahamas|bronx|oval|times|sun|guardian|independent|economist|observer|who|beatles|wash"
)


@rule("determiner", skip=VALUES)
def determiner(mention: Mention) -> Proposal | None:
    if mention.lowered[0] not in DETERMINERS or not any(map(str.isalnum, "".join(mention.words[1:2]))):
        return None
    # Guidelines that mark common nouns, as in [the company], mostly take the whole phrase.
    if mention.lowered[1:] in _ALWAYS_NAMED_WITH_THE or (mention.habits.cautious and mention.words[1].islower()):
        return None
    first = mention.words[0]
    confidence = _in_lower_case(mention) if first.islower() else _capitalised(mention)
    if not confidence:
        return None
    pattern = "Leave the leading determiner out of the name"
    return Proposal(mention.trimmed(left=1), pattern, f"“{first}” is not part of the name", confidence)


def _in_lower_case(mention: Mention) -> float:
    bare = mention.words[1:]
    is_one_word_place = mention.kind == "LOC" and len(bare) == 1 and not bare[0].isupper()
    if mention.habits.cautious and is_one_word_place and not mention.corpus_prefers(bare):
        return 0  # Universal NER has [the Netherlands] and [the Rhine]
    if mention.seen(bare):
        return 0.97
    if mention.kind == "WORK_OF_ART":
        return 0.55 if bare[0][:1].isupper() else 0
    return 0.9 if bare[0][:1].isupper() else 0.7


def _capitalised(mention: Mention) -> float:
    """A capital may be the sentence's or the name's own: The Hague, An Lushan, A & P."""
    bare, start = mention.words[1:], mention.span.start
    if mention.kind in ("WORK_OF_ART", "PERSON") or mention.lowered[1:] in _OFTEN_NAMED_WITH_THE:
        return 0
    opens_sentence = not any(token[-1:].isalnum() for token in mention.tokens[max(0, start - 2) : start])
    if mention.corpus_prefers(bare):
        return 0.85 if opens_sentence else 0.5
    if mention.habits.cautious or mention.lowered[0] != "the":
        return 0
    if opens_sentence:
        return 0.75
    return 0.4 if len(bare) > 1 or mention.seen(bare) else 0
