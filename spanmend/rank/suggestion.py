"""From a sentence's findings to the one labelling that is most likely to be exactly right."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spanmend.corpus.model import Span, Spans
from spanmend.detect.finding import Finding

_LEAST_CONFIDENCE, _LEAST_DOUBT = 0.05, 0.1  # below both, a suggestion would only mislead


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

    @property
    def is_plausible(self) -> bool:
        return self.finding.confidence >= _LEAST_CONFIDENCE or 1 - self.unchanged >= _LEAST_DOUBT


def suggest(spans: Spans, offers: Iterable[Offer]) -> tuple[list[Finding], Spans | None]:
    """Each fix that is likelier than no change, or else the likeliest plausible one: their findings, and the result."""
    chosen: list[Finding] = []
    for offer in sorted(offers, key=lambda offer: (not offer.firm, -min(offer.odds, 1), -offer.finding.confidence)):
        fix = offer.finding.fix
        wanted = offer.firm or offer.odds > 1 or (not chosen and offer.is_plausible)
        if fix is None or not wanted or not fix.fits(spans):
            continue
        if not any(fix and other.fix and fix.extent.overlaps(other.fix.extent) for other in chosen):
            chosen.append(offer.finding)
            spans = fix.apply(spans)
    chosen.sort(key=lambda finding: (not finding.fix, -finding.confidence))
    return chosen, spans if chosen else None


def second_reason(findings: Sequence[Finding], advice: Iterable[Finding]) -> list[Finding]:
    """At most one more finding about the same places, which says something new and asks for no other fix."""
    places, reasons = [Span(f.start, f.end, "") for f in findings], {finding.reason for finding in findings}
    for finding in advice:
        agrees = finding.fix is None or any(finding.fix == other.fix for other in findings)
        if agrees and finding.reason not in reasons and any(map(Span(finding.start, finding.end, "").overlaps, places)):
            return [finding]
    return []
