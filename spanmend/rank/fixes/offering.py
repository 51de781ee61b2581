"""From all the fixes that were proposed for a sentence to the few that a reviewer is shown, and one suggestion."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Spans
from spanmend.corpus.table.arrays import Probabilities
from spanmend.detect.finding import Finding
from spanmend.detect.selection import DISAGREES, LEARNED, TAGGER
from spanmend.rank.candidate import MOST_OPTIONS, Option
from spanmend.rank.settings import OPTIONS

_LEAST_UNCHANGED = 1e-4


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
    def is_owed(self) -> bool:
        """Whether it is shown whatever its chance: the user asked for each opinion, and should see what it says."""
        return self.firm or bool(self.finding.backers)

    @property
    def odds(self) -> float:
        return self.finding.confidence / max(self.unchanged, _LEAST_UNCHANGED)

    @property
    def is_plausible(self) -> bool:
        return self.finding.confidence >= OPTIONS.plausible_chance or 1 - self.unchanged >= OPTIONS.plausible_doubt


def least_chances(scores: Probabilities) -> Probabilities:
    """For each sentence, the least chance at which a guess might still be shown, should its kind prove trustworthy."""
    least: Probabilities = np.maximum(
        OPTIONS.calibration_headroom * OPTIONS.offered_chance * scores, OPTIONS.least_chance
    )
    return least


def pool(spans: Spans, offers: Iterable[Offer], *, nests: bool) -> list[Offer]:
    """One offer for each fix that fits. The first source to propose it gives the reason, and the surest the odds."""
    pooled: dict[Edit, Offer] = {}
    for offer in offers:
        if offer.finding.fix is None or not offer.fix.fits(spans, nests=nests):
            continue
        first = pooled.get(offer.fix, offer)
        confidence = max(first.finding.confidence, offer.finding.confidence)
        finding = first.finding._replace(confidence=confidence, backers=first.finding.backers or offer.finding.backers)
        pooled[offer.fix] = Offer(finding, min(first.unchanged, offer.unchanged), first.firm or offer.firm)
    return list(pooled.values())


def options(offers: Sequence[Offer], chances: Sequence[float], score: float, *, nests: bool) -> tuple[Option, ...]:
    """The offers that are worth reading, likeliest first. The sure ones come ticked, but never two rivals."""
    least = max(OPTIONS.offered_chance * score, OPTIONS.least_chance)
    worthy = [
        (offer, chance) for offer, chance in zip(offers, chances, strict=True) if offer.is_owed or chance >= least
    ]
    kept = sorted(_bundled(worthy), key=lambda pair: (not pair[0].firm, not pair[0].is_owed, -pair[1]))[:MOST_OPTIONS]
    ticked: list[Edit] = []
    shown = []
    for offer, chance in sorted(kept, key=lambda pair: -pair[1]):
        is_guess = offer.finding.detector in (TAGGER, LEARNED, DISAGREES)
        is_sure = round(chance, 2) >= (OPTIONS.ticked_guess if is_guess else OPTIONS.ticked_rule)
        is_sure = is_sure and not any(offer.fix.excludes(other, nests=nests) for other in ticked)
        if is_sure:
            ticked.append(offer.fix)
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


def suggest(spans: Spans, offers: Iterable[Offer], *, nests: bool) -> tuple[list[Finding], Spans | None]:
    """Each fix that is likelier than no change, or else the likeliest plausible one: their findings, and the result."""
    chosen: list[Offer] = []
    for offer in sorted(offers, key=lambda offer: (not offer.firm, -min(offer.odds, 1), -offer.finding.confidence)):
        # An opinion that is right in one place of a sentence is likely right in the others.
        backers = {name for other in chosen for name in other.finding.backers}
        goes_along = not chosen or not backers.isdisjoint(offer.finding.backers)
        wanted = offer.firm or offer.odds > 1 or (goes_along and offer.is_plausible)
        if wanted and not any(_compete(offer, other, nests=nests) for other in chosen):
            chosen.append(offer)
    findings = sorted((offer.finding for offer in chosen), key=lambda finding: (not finding.fix, -finding.confidence))
    return findings, Edit.union(offer.fix for offer in chosen).apply(spans) if chosen else None


def _compete(offer: Offer, other: Offer, *, nests: bool) -> bool:
    """Two parts of one mention make a split only where the model believes in both about alike."""
    is_split = (
        not (other.firm or other.finding.backers)
        and offer.finding.confidence > OPTIONS.split_share * other.finding.confidence
    )
    shares_mention = not set(offer.fix.removed).isdisjoint(other.fix.removed)
    only_add = not (offer.fix.removed or other.fix.removed)  # then two that overlap are guesses at one mention
    return offer.fix.excludes(other.fix, nests=nests and not only_add) or (shares_mention and not is_split)


def second_reason(findings: Sequence[Finding], advice: Iterable[Finding]) -> list[Finding]:
    """At most one more finding about the same places, which says something new and asks for no other fix."""
    places, reasons = [f.place for f in findings], {finding.reason for finding in findings}
    for finding in advice:
        agrees = finding.fix is None or any(finding.fix == other.fix for other in findings)
        if agrees and finding.reason not in reasons and any(map(finding.place.overlaps, places)):
            return [finding]
    return []
