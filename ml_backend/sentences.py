"""Where the sentences of a task's raw text begin."""

import re
from bisect import bisect_left
from itertools import pairwise

from spanmend.corpus.model import Sentence, Text

_GAP = re.compile(r"(?<=[.!?…؟।])[\"'”’»)\]]{0,3}\s+|(?<=[。！？])[”」』）]{0,3}\s*|\n\s*")
_ABBREVIATION = re.compile(r"\b(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Sen|Rep|Gov|Jr|Inc|Corp|Co|Ltd|No|vs)\.$")


def sentence_starts(string: str) -> list[int]:
    starts = [0]
    for gap in _GAP.finditer(string):
        goes_on = string[gap.end() : gap.end() + 1].islower() and gap[0].count("\n") < 2
        abbreviated = "\n" not in gap[0] and _ABBREVIATION.search(string, max(0, gap.start() - 6), gap.start())
        if gap.end() < len(string) and not goes_on and not abbreviated:
            starts.append(gap.end())
    return starts


def token_ranges(whole: Sentence) -> list[tuple[int, int]]:
    """The first token and the end token of each sentence in a tokenised text."""
    text = source_of(whole)
    cuts = {bisect_left(text.offsets, (start, 0)) for start in sentence_starts(text.string)}
    return list(pairwise(sorted(cuts | {len(whole.tokens)})))


def source_of(tokenised: Sentence) -> Text:
    assert tokenised.source is not None
    return tokenised.source
