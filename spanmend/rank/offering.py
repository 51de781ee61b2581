"""From all the fixes that were proposed for a sentence to the few that a reviewer is shown, and one suggestion."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Span, Spans
from spanmend.detect.finding import Finding
from spanmend.rank.arrays import Array
from spanmend.rank.candidate import MOST_OPTIONS, Option
from spanmend.rank.reasons import LEARNED, TAGGER

_LEAST_CHANCE = 0.003
_TICKED_GUESS, _TICKED_RULE = 0.85, 0.8
_OFFERED_CHANCE = 0.038  # given that the sentence is wrong
_PLAUSIBLE_CHANCE, _PLAUSIBLE_DOUBT = 0.05, 0.1  # below both, a suggestion would only mislead


class Offer(NamedTuple):
    """A finding with a fix, from any source."""

    finding: Finding
    unchanged: float
    """The probability that its place is right as it is."""
    firm: bool = False
    """A rule or a reviewer's correction is always shown, and is suggested ahead of the model's guesses."""

    @property
    def fix(self) -> Edit:
        return self.finding.fix or Edit()

    @property
    def odds(self) -> float:
        return self.finding.confidence / max(self.unchanged, 1e-4)

    @property
    def is_plausible(self) -> bool:
        return self.finding.confidence >= _PLAUSIBLE_CHANCE or 1 - self.unchanged >= _PLAUSIBLE_DOUBT


def least_chances(scores: Array) -> Array:
    """For each sentence, the least chance at which a guess might still be shown, should its kind prove trustworthy."""
    least: Array = np.maximum(0.6 * _OFFERED_CHANCE * scores, _LEAST_CHANCE)
    return least


def pool(spans: Spans, offers: Iterable[Offer]) -> list[Offer]:
    """One offer for each fix that fits. The first source to propose it gives the reason, and the surest the odds."""
    pooled: dict[Edit, Offer] = {}
    for offer in offers:
        if offer.finding.fix is None or not offer.fix.fits(spans):
            continue
        first = pooled.get(offer.fix, offer)
        finding = first.finding._replace(confidence=max(first.finding.confidence, offer.finding.confidence))
        pooled[offer.fix] = Offer(finding, min(first.unchanged, offer.unchanged), first.firm or offer.firm)
    return list(pooled.values())


def options(offers: Sequence[Offer], chances: Sequence[float], score: float) -> tuple[Option, ...]:
    """The offers that are worth reading, likeliest first. The sure ones come ticked, but never two rivals."""
    least = max(_OFFERED_CHANCE * score, _LEAST_CHANCE)
    worthy = [(offer, chance) for offer, chance in zip(offers, chances, strict=True) if offer.firm or chance >= least]
    kept = sorted(_bundled(worthy), key=lambda pair: (not pair[0].firm, -pair[1]))[:MOST_OPTIONS]
    ticked: list[Edit] = []
    shown = []
    for offer, chance in sorted(kept, key=lambda pair: -pair[1]):
        is_guess = offer.finding.detector in (TAGGER, LEARNED)
        is_sure = round(chance, 2) >= (_TICKED_GUESS if is_guess else _TICKED_RULE)
        is_sure = is_sure and not any(map(offer.fix.excludes, ticked))
        ticked += [offer.fix] * is_sure
        shown.append(Option(offer.finding, is_sure, round(chance, 3)))
    return tuple(shown)


def _bundled(worthy: list[tuple[Offer, float]]) -> list[tuple[Offer, float]]:
    """Where rules have more fixes than there are keys, the last ones share an option, so that none is left out."""
    firm: list[tuple[Offer, float]] = []
    for offer, chance in sorted(worthy, key=lambda pair: -pair[1]):
        if offer.firm and offer.fix and not any(offer.fix.excludes(other.fix) for other, _ in firm):
            firm.append((offer, chance))
    if len(firm) <= MOST_OPTIONS:
        return worthy
    firm.sort(key=lambda pair: pair[0].finding.start)
    rest, chances = zip(*firm[MOST_OPTIONS - 1 :], strict=True)
    fix = Edit.union(offer.fix for offer in rest)
    reason = f"{len(rest)} fixes in one. The first: {rest[0].finding.reason}"
    finding = rest[0].finding._replace(start=fix.extent.start, end=fix.extent.end, reason=reason, fix=fix)
    return [*firm[: MOST_OPTIONS - 1], (rest[0]._replace(finding=finding), min(chances))]


def suggest(spans: Spans, offers: Iterable[Offer]) -> tuple[list[Finding], Spans | None]:
    """Each fix that is likelier than no change, or else the likeliest plausible one: their findings, and the result."""
    chosen: list[Offer] = []
    for offer in sorted(offers, key=lambda offer: (not offer.firm, -min(offer.odds, 1), -offer.finding.confidence)):
        wanted = offer.firm or offer.odds > 1 or (not chosen and offer.is_plausible)
        if wanted and not any(_compete(offer, other) for other in chosen):
            chosen.append(offer)
    findings = sorted((offer.finding for offer in chosen), key=lambda finding: (not finding.fix, -finding.confidence))
    return findings, Edit.union(offer.fix for offer in chosen).apply(spans) if chosen else None


def _compete(offer: Offer, other: Offer) -> bool:
    """Two parts of one mention make a split only where the model believes in both about alike."""
    is_split = not other.firm and offer.finding.confidence > 0.4 * other.finding.confidence
    shares_mention = not set(offer.fix.removed).isdisjoint(other.fix.removed)
    return offer.fix.excludes(other.fix) or (shares_mention and not is_split)


def second_reason(findings: Sequence[Finding], advice: Iterable[Finding]) -> list[Finding]:
    """At most one more finding about the same places, which says something new and asks for no other fix."""
    places, reasons = [Span(f.start, f.end, "") for f in findings], {finding.reason for finding in findings}
    for finding in advice:
        agrees = finding.fix is None or any(finding.fix == other.fix for other in findings)
        if agrees and finding.reason not in reasons and any(map(Span(finding.start, finding.end, "").overlaps, places)):
            return [finding]
    return []
