"""From a sentence's findings to the one labelling that is most likely to be exactly right."""

from collections.abc import Iterable
from typing import NamedTuple

from spanmend.corpus.model import Spans
from spanmend.detect.finding import Finding

_LEAST_CONFIDENCE = 0.002


class Offer(NamedTuple):
    """A finding whose fix might go into the suggestion."""

    finding: Finding
    unchanged: float
    """The probability that its place is right as it is."""
    firm: bool = False
    """A rule or a reviewer's correction is applied whatever its odds, and ahead of the model's guesses."""

    @property
    def odds(self) -> float:
        return self.finding.confidence / max(self.unchanged, 1e-4)


def suggest(spans: Spans, offers: Iterable[Offer]) -> tuple[list[Finding], Spans | None]:
    """Each fix that is likelier than no change, or else the likeliest one; with the findings that they come from."""
    chosen: list[Finding] = []
    for offer in sorted(offers, key=lambda offer: (not offer.firm, -offer.odds)):
        fix = offer.finding.fix
        wanted = offer.firm or offer.odds > 1 or (not chosen and offer.finding.confidence >= _LEAST_CONFIDENCE)
        if fix is None or not wanted or not fix.fits(spans):
            continue
        if not any(fix and other.fix and fix.extent.overlaps(other.fix.extent) for other in chosen):
            chosen.append(offer.finding)
            spans = fix.apply(spans)
    chosen.sort(key=lambda finding: (not finding.fix, -finding.confidence))
    return chosen, spans if chosen else None
