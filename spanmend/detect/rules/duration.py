"""A duration of 24 hours or more is a DATE, not a TIME (guidelines, 2.9)."""

from spanmend.corpus.text.display import phrase
from spanmend.detect.rules.numbers import final_number, unhyphenated
from spanmend.detect.rules.rule import Mention, Proposal, rule
from spanmend.detect.words import word_set

_HOURS = {"minute": 1 / 60, "hour": 1, "hr": 1, "day": 24, "week": 168, "month": 720, "year": 8760}
_BELOW = word_set("less fewer under within nearly almost")


@rule("duration", only=("TIME",))
def duration(mention: Mention) -> Proposal | None:
    words = unhyphenated(mention.lowered)
    if words[-1:] in (("ago",), ("later",), ("earlier",)):
        words = words[:-1]
    unit = _HOURS.get(words[-1].removesuffix("s")) if words else None
    if not unit or not (counted := final_number(words[:-1])) or not mention.can_use("DATE"):
        return None
    modifiers, hours = counted[0], counted[1] * unit
    is_clock_time = unit == 1 and len(words[-2]) == 4 and words[-2].isdigit()  # 1400 hours
    around = [word.lower() for word in (*mention.before(), *modifiers)]
    is_within_a_day = not _BELOW.isdisjoint(around) or mention.tokens[mention.span.end : mention.span.end + 2] == (
        "a",
        "day",
    )
    if hours < 24 or is_clock_time or (hours == 24 and is_within_a_day):
        return None
    if any(word.removesuffix("s") in _HOURS for word in modifiers):  # a rate, such as two hours every 3 days
        return None
    reason = f"“{phrase(mention.words)}” is a day or more, which makes it a date"
    return Proposal(mention.retyped("DATE"), "A day or more: TIME → DATE", reason, 0.85 if hours > 24 else 0.7)
