"""English numbers, for the rules on amounts and durations."""

import re

from spanmend.detect.words import Words, word_set

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALES = word_set("hundred thousand million billion trillion mln bln bn")
_VAGUE = word_set("half quarter tens dozens hundreds thousands millions billions trillions")
_DIGITS = re.compile(r"\.?\d[\d,./]*")


def unhyphenated(words: Words) -> Words:
    """`twenty - four` and `twenty-four` as the same two words."""
    return tuple(" ".join(words).replace("-", " ").split())


def is_number(word: str) -> bool:
    return word in _VALUES or word in _MULTIPLIERS or word in SCALES or word in _VAGUE or bool(_DIGITS.fullmatch(word))


def final_number(words: Words) -> tuple[Words, float] | None:
    """The words before the number that ends a phrase, and that number's value."""
    if words and re.fullmatch(r"\d[\d,]*(\.\d+)?", words[-1]):
        return words[:-1], float(words[-1].replace(",", ""))
    start = len(words)
    while start and (words[start - 1] in _VALUES or words[start - 1] in _MULTIPLIERS):
        start -= 1
    value = 0
    for word in words[start:]:
        value = value + _VALUES[word] if word in _VALUES else max(value, 1) * _MULTIPLIERS[word]
    return (words[:start], value) if start < len(words) else None
