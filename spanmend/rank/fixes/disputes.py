"""Opinions' versions of a place, as offers beside the model's own guesses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span
from spanmend.detect.finding import Finding
from spanmend.rank.fixes.offering import Offer
from spanmend.rank.models.exactness import Exactness


def with_disputes(
    guesses: Iterable[Offer], disagreements: Sequence[Finding], doubts: Sequence[float], exactness: Exactness
) -> Iterator[Offer]:
    """For one sentence. `doubts` has the probability that each disagreement's place is wrong.

    Given that it is wrong, the opinions' versions take their share by their exactness, and the guesses get the rest.
    """
    odds = [(share := exactness.of(finding.backers)) / (1 - share) for finding in disagreements]
    total_odds: dict[Span, float] = defaultdict(lambda: 1.0)
    for finding, own in zip(disagreements, odds, strict=True):
        total_odds[finding.place] += own
    lessened: dict[Edit, Offer] = {}
    for guess in guesses:
        divisor = max((total for place, total in total_odds.items() if place.overlaps(guess.finding.place)), default=1)
        finding = guess.finding._replace(confidence=round(guess.finding.confidence / divisor, 4))
        lessened.setdefault(guess.fix, guess._replace(finding=finding))
    for finding, doubt, own in zip(disagreements, doubts, odds, strict=True):
        same = lessened.pop(finding.fix or Edit(), None)
        chance = min(doubt * own / total_odds[finding.place] + (same.finding.confidence if same else 0), doubt)
        yield Offer(finding._replace(confidence=round(chance, 4)), 1 - doubt)
    yield from lessened.values()
