"""A time with its day is one TIME: [Sunday evening], [9 a.m. Monday] (guidelines, 2.9)."""

import re

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.rule import Mention, Proposal, rule

_DAY = re.compile(
    r"(\w+ )?((mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|tomorrow)|[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?"
)
_TIME = re.compile(
    r"(\w+ )?(morning|afternoon|evening|night|noon|midnight)|.*\d ?[ap]\.?m\.?|\d\d?:\d\d|.* o ?' ?clock"
)
_LEFT_TO_TRIM = re.compile("( [,.;]| 's)+$")


@rule("day-and-time", only=("DATE", "TIME"))
def day_and_time(mention: Mention) -> Proposal | None:
    near = mention.neighbour("TIME" if mention.kind == "DATE" else "DATE")
    if not near or near[0]:
        return None
    words = mention.tokens[mention.span.start : near[1].end]
    own, other = " ".join(mention.lowered), _LEFT_TO_TRIM.sub("", " ".join(words[len(mention.words) :]).lower())
    day, time = (own, other) if mention.kind == "DATE" else (other, own)
    if not (_DAY.fullmatch(day) and _TIME.fullmatch(time)):
        return None
    spans, reason = (mention.part(0, len(words), "TIME"),), f"“{phrase(words)}” is one time"
    return Proposal(spans, "Join the day and its time into one TIME", reason, 0.88, absorbs=True)
