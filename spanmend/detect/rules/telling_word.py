"""Some words settle a type, however rare the mention: an airport is a FAC, a holiday a DATE (the paper, 4.2)."""

import re
from typing import NamedTuple

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule


class _Cue(NamedTuple):
    wrong: tuple[str, ...]
    right: str
    meaning: str
    words: re.Pattern[str]
    confidence: float


_HOLIDAYS = r"(christmas|easter|thanksgiving|halloween|new year ?['’]?s?)( eve| day)?"
_CUES = (
    _Cue(("ORG", "LOC", "GPE"), "FAC", "an airport", re.compile(".+ airport"), 0.6),
    _Cue(("ORG",), "FAC", "a church building", re.compile(".+ (cathedral|basilica|chapel)"), 0.55),
    _Cue(
        ("LOC",),
        "FAC",
        "a street or a park",
        re.compile("(?!wall |.*national ).+ (street|avenue|boulevard|road|park)"),
        0.65,
    ),
    _Cue(("ORG",), "DATE", "a dynasty", re.compile(".+ dynasty"), 0.7),
    _Cue(("GPE",), "LOC", "a continent", re.compile("africa|asia|antarctica|(north|south|latin) america"), 0.8),
    _Cue(("DATE",), "EVENT", "an attack named by its date", re.compile("9 ?/ ?11"), 0.6),
    _Cue(("EVENT",), "DATE", "a holiday", re.compile(_HOLIDAYS), 0.75),
    _Cue(
        ("DATE",),
        "TIME",
        "a time of day",
        re.compile("(earlier |later )?(tonight|this (morning|afternoon|evening))"),
        0.8,
    ),
)


@rule("telling-word", only={kind for cue in _CUES for kind in cue.wrong})
def telling_word(mention: Mention) -> Proposal | None:
    text = " ".join(mention.lowered)
    for wrong, right, meaning, words, confidence in _CUES:
        if mention.kind in wrong and words.fullmatch(text) and mention.can_use(right):
            pattern, reason = (
                f"{meaning.capitalize()}: {mention.span.type} → {right}",
                f"“{phrase(mention.words)}” is {meaning}, which makes it {right}",
            )
            return Proposal(mention.retyped(right), pattern, reason, confidence)
    return None
