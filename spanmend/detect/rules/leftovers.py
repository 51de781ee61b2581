"""A trim is no fix if what it leaves is an ordinary word: [there 's] should not become [there] 's."""

from spanmend.detect.rules.rule import Mention, Proposal

_FEWEST_USES = 20
_MOST_SHARE_LABELLED = 0.01
_CONFIDENCE = 0.6


def without_leftover(mention: Mention, change: Proposal) -> Proposal:
    """The change, or in its place a deletion if the corpus has the one word left often, and never as such a mention."""
    if len(change.spans) != 1 or len(mention.words) == 1:
        return change
    ((start, end, kind),) = change.spans
    word = mention.tokens[start]
    uses = mention.habits.word_counts.get(word, 0)
    is_trim_to_a_word = end - start == 1 and kind == mention.span.type
    if not is_trim_to_a_word or uses < _FEWEST_USES or mention.seen((word,)) > _MOST_SHARE_LABELLED * uses:
        return change
    # A name that always has its article or its possessive is no ordinary word.
    if mention.seen(mention.words) > max(1, _MOST_SHARE_LABELLED * uses) or not word.islower():
        return change
    reason = f"{change.reason}, and “{word}” is hardly ever {kind} in its {uses:,} places"
    return Proposal((), "Delete mentions of an ordinary word", reason, _CONFIDENCE, "wrong")
