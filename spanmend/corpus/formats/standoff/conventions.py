"""How a file's offsets count, checked against its own evidence: quoted texts, word edges and repeated mentions."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import accumulate, cycle, product
from typing import NamedTuple

from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.text.sentences import Extent
from spanmend.corpus.text.tokenizing import cuts_a_word
from spanmend.errors import SpanmendError

_UNITS = {"code-points": "code points", "utf-16": "UTF-16 units", "bytes": "UTF-8 bytes", "tokens": "tokens"}
_LINE_BREAKS = {"": "", "crlf-as-one": "CRLF as one", "lf-as-two": "LF as two"}
_ENDS = {"exclusive": "", "inclusive": "the end included", "from-one": "from 1, with the end included"}
_SAMPLE_CLAIMS = 1_000
"""Of each kind of text. More would only cost time."""
_FEW_CLAIMS = 3
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Claim(NamedTuple):
    """What a file says of one mention, in its own way of counting."""

    start: int
    end: int
    quote: str | None = None


class Sample(NamedTuple):
    """A text and the claims about it."""

    text: str
    claims: Sequence[Claim]
    lines: Sequence[int]
    """The line of each claim, or one for all."""


class Convention(NamedTuple):
    unit: str = "code-points"
    line_break: str = ""
    """How a line break counts, if not as it is written."""
    end: str = "exclusive"

    @classmethod
    def named(cls, names: str) -> Convention:
        """From the value of --offsets."""
        given = {name.strip().lower() for name in names.split(",")}
        choices = [[name for name in known if name and name in given] for known in (_UNITS, _LINE_BREAKS, _ENDS)]
        if sum(map(len, choices)) < len(given) or any(len(chosen) > 1 for chosen in choices):
            raise SpanmendError(
                f"--offsets: {names!r} is not a way to count. Give one of {', '.join(_UNITS)}, and add "
                "crlf-as-one, lf-as-two, inclusive or from-one after a comma where they apply."
            )
        return cls(*(chosen[0] if chosen else usual for chosen, usual in zip(choices, cls(), strict=True)))

    @property
    def name(self) -> str:
        """As --offsets takes it."""
        return ",".join([self.unit, *(part for part, usual in zip(self[1:], PLAIN[1:], strict=True) if part != usual)])

    @property
    def shifts(self) -> Extent:
        """What to add to a start and to an end, for a slice of Python's."""
        return -(self.end == "from-one"), int(self.end == "inclusive")

    def describe(self) -> str:
        return ", ".join(filter(None, (_UNITS[self.unit], _LINE_BREAKS[self.line_break], _ENDS[self.end])))


PLAIN = Convention()


class Ruler:
    """Between a convention's offsets into one text, and its code points."""

    def __init__(self, text: str, convention: Convention, *, heeds_quotes: bool = True) -> None:
        self.text, self.convention, self._heeds_quotes = text, convention, heeds_quotes
        self._earlier, self._beyond = convention.shifts
        self._offsets = None if convention[:2] == PLAIN[:2] else _offsets(text, convention)

    def extent(self, claim: Claim) -> Extent | None:
        """Where the claim lies; None if that is outside the text, or inside a character."""
        start, end = claim.start + self._earlier, claim.end + self._beyond
        if offsets := self._offsets:
            wanted = start, end
            start, end = bisect_left(offsets, start), bisect_left(offsets, end)
            if end >= len(offsets) or start >= end or (offsets[start], offsets[end]) != wanted:
                return None
        return (start, end) if 0 <= start < end <= len(self.text) else None

    def locate(self, claim: Claim) -> Extent | None:
        """The same, and None too where the claim quotes something else."""
        found = self.extent(claim)
        if found and claim.quote and self._heeds_quotes and not is_like(claim.quote, self.text[found[0] : found[1]]):
            return None
        return found

    def measure(self, start: int, end: int) -> Extent:
        """The offsets to write for a stretch of the text."""
        if self._offsets:
            start, end = self._offsets[start], self._offsets[end]
        return start - self._earlier, end - self._beyond


def _offsets(text: str, convention: Convention) -> list[int] | None:
    """The offset of each code point, and of the end. None where they are the code points' own."""
    widths: list[int] | None = None
    if convention.unit == "utf-16" and _has_astral(text):
        widths = [1 + (character > "\uffff") for character in text]
    elif convention.unit == "bytes" and not text.isascii():
        widths = [len(character.encode("utf-8", "replace")) for character in text]
    if convention.line_break:
        pattern, width = ("(?<=\r)\n", 0) if convention.line_break == "crlf-as-one" else ("(?<!\r)\n", 2)
        for found in re.finditer(pattern, text):
            widths = widths or [1] * len(text)
            # In CRLF the CR counts as nothing, so that a mention neither ends after it nor starts before the LF.
            widths[found.start() - (width == 0)] = width
    return widths and list(accumulate(widths, initial=0))


def _has_astral(text: str) -> bool:
    return not text.isascii() and _ASTRAL.search(text) is not None


def is_like(quote: str, covered: str) -> bool:
    """Tools lower-case a quotation, space it by tokens, or write its line breaks as a backslash and a letter."""
    return quote == covered or _squeezed(quote) == _squeezed(covered)


def _squeezed(string: str) -> str:
    return "".join(string.replace("\\n", "").replace("\\r", "").split()).casefold()


class _Fit(IntEnum):
    """How well a claim fits where a convention puts it."""

    NONE = 0
    ROUGH = 1
    """But for white space at its edges."""
    GOOD = 3
    FAMILIAR = 4
    """It has no quotation, and is a mention that the file has elsewhere."""


class _Trial(NamedTuple):
    """One convention, tried on every claim of a sample."""

    convention: Convention
    extents: list[Extent | None]
    fits: list[_Fit]

    @property
    def score(self) -> int:
        return sum(self.fits)


def settle(source: Input, samples: Iterable[Sample], usual: Convention = PLAIN) -> Convention:
    """The convention that the evidence shows, or `usual` where it shows none. Raises if none fits, or two do."""
    if source.options.offsets:
        return Convention.named(source.options.offsets)
    if source.guesses.offsets:
        usual = Convention.named(source.guesses.offsets)
    telling = _telling(samples)
    best, *others = _trials(telling, usual)
    if best.fits:
        _refuse_misfit(source, telling, best)
    if not source.guesses.offsets:
        for rival in others:
            if rival.score == best.score and (best.convention != usual or not _is_rare(rival.convention, usual)):
                _refuse_tie(source, telling, best, rival)
    return best.convention


def fit_of(samples: Iterable[Sample]) -> int:
    """How well claims fit their texts at best, by which the annotated one of several texts can be told."""
    return _trials(_telling(samples), PLAIN)[0].score


def ruler_for(source: Input, sample: Sample, convention: Convention) -> Ruler:
    """For one text. Files get merged, so where its quotations all fit another convention, that one holds."""
    ruler = Ruler(sample.text, convention)
    quoting = [claim for claim in sample.claims if claim.quote]
    if not quoting or all(map(ruler.locate, quoting)):
        return ruler
    if source.options.offsets:
        return Ruler(sample.text, convention, heeds_quotes=False)
    rulers = (Ruler(sample.text, other) for other in _candidates([sample], convention))
    return next((other for other in rulers if all(map(other.locate, quoting))), ruler)


def _telling(samples: Iterable[Sample]) -> list[Sample]:
    """The first texts of each kind that conventions count differently."""
    taken: Counter[tuple[bool, ...]] = Counter()
    chosen = []
    for sample in samples:
        if not sample.claims:
            continue
        text = sample.text
        kind = (text.isascii(), _has_astral(text), "\r\n" in text, "\n" in text)
        if taken[kind] < _SAMPLE_CLAIMS:
            step = len(sample.claims) // _SAMPLE_CLAIMS + 1
            chosen.append(Sample(text, sample.claims[::step], sample.lines[::step]))
            taken[kind] += len(chosen[-1].claims)
    return chosen


def _candidates(samples: Sequence[Sample], usual: Convention) -> list[Convention]:
    """The usual one, and all that differ from it on these texts."""
    texts = [sample.text for sample in samples]
    applies = {
        "tokens": False,
        "utf-16": any(map(_has_astral, texts)),
        "bytes": not all(map(str.isascii, texts)),
        "crlf-as-one": any("\r\n" in text for text in texts),
        "lf-as-two": any(text.count("\n") > text.count("\r\n") for text in texts),
    }
    every = map(Convention._make, product(_UNITS, _LINE_BREAKS, _ENDS))
    return list(dict.fromkeys([usual, *(one for one in every if all(applies.get(part, True) for part in one))]))


def _trials(samples: Sequence[Sample], usual: Convention) -> list[_Trial]:
    """The best first, and of equals the most usual."""
    claims = [(sample.text, claim) for sample in samples for claim in sample.claims]
    extents = {
        convention: [
            extent for sample in samples for extent in map(Ruler(sample.text, convention).locate, sample.claims)
        ]
        for convention in _candidates(samples, usual)
    }
    trials = []
    for convention, found in extents.items():
        covered = [text[slice(*extent)] if extent else "" for (text, _), extent in zip(claims, found, strict=True)]
        times = Counter(covered)
        fits = [
            _fit(text, claim, extent, is_repeated=times[mention] > 1)
            for (text, claim), extent, mention in zip(claims, found, covered, strict=True)
        ]
        trials.append(_Trial(convention, found, fits))
    return sorted((trial for trial in trials if _is_credible(trial, trials[0], claims)), key=lambda one: -one.score)


def _fit(text: str, claim: Claim, extent: Extent | None, *, is_repeated: bool) -> _Fit:
    if extent is None:
        return _Fit.NONE
    start, end = extent
    is_padded = text[start].isspace() or text[end - 1].isspace()
    if claim.quote:
        return _Fit.GOOD if claim.quote == text[start:end] or not is_padded else _Fit.ROUGH
    if cuts_a_word(text, start) or cuts_a_word(text, end):
        return _Fit.NONE
    return _Fit.ROUGH if is_padded else _Fit.FAMILIAR if is_repeated else _Fit.GOOD


def _is_rare(convention: Convention, usual: Convention) -> bool:
    """With no word edges to go by, as in Chinese, such a one often fits by chance. It needs evidence of its own."""
    is_other = convention != usual
    return is_other and (
        convention.end != usual.end or convention.unit == "bytes" or convention.line_break == "lf-as-two"
    )


def _is_credible(trial: _Trial, usual: _Trial, claims: Sequence[tuple[str, Claim]]) -> bool:
    """Without quotations, a rare convention must mend several mentions. A few may be slips of the hand."""
    if not _is_rare(trial.convention, usual.convention) or any(claim.quote for _, claim in claims):
        return True
    gains = sum(bool(ours) - bool(theirs) for ours, theirs in zip(trial.fits, usual.fits, strict=True))
    if trial.convention.end == usual.convention.end:
        return (gains > 0 and all(trial.fits)) or gains >= _FEW_CLAIMS
    return gains >= _FEW_CLAIMS


def _refuse_misfit(source: Input, samples: Sequence[Sample], best: _Trial) -> None:
    """Some corpora label parts of words, but then their mentions keep either the word's start or its end."""
    claims = [(sample, claim) for sample in samples for claim in sample.claims]
    placed = [
        (sample.text, claim, extent) for (sample, claim), extent in zip(claims, best.extents, strict=True) if extent
    ]
    sound_edges = max(
        sum(bool(claim.quote) or not cuts_a_word(text, extent[side]) for text, claim, extent in placed)
        for side in (0, 1)
    )
    has_wrong_edges = len(claims) > _FEW_CLAIMS and 3 * sound_edges < 2 * len(claims)
    if 2 * len(placed) >= len(claims) and not has_wrong_edges:
        return
    worst = best.fits.index(min(best.fits))
    sample, claim = claims[worst]
    said = f"quotes {quoted(claim.quote)}, but the text has" if claim.quote else "would be"
    raise source.error(
        f"the offsets do not fit the text, whether they count code points, UTF-16 units or bytes: the span from "
        f"{claim.start} to {claim.end} {said} {quoted(sample.text[claim.start : claim.end])}. "
        "Give the text that was annotated, unchanged. If the offsets are right, say how they count with --offsets.",
        _lines(samples)[worst],
    )


def _lines(samples: Sequence[Sample]) -> list[int]:
    """The line of every claim."""
    return [line for sample in samples for line, _ in zip(cycle(sample.lines), sample.claims, strict=False)]


def _refuse_tie(source: Input, samples: Sequence[Sample], best: _Trial, rival: _Trial) -> None:
    owners = (sample for sample in samples for _ in sample.claims)
    for sample, line, ours, theirs, fit in zip(
        owners, _lines(samples), best.extents, rival.extents, best.fits, strict=True
    ):
        if ours and theirs and fit and ours != theirs:
            one, other = (sample.text[start:end].strip() for start, end in (ours, theirs))
            if one != other:
                raise source.error(
                    f"a span is {quoted(one)} if offsets count {best.convention.describe()}, and {quoted(other)} if "
                    f"they count {rival.convention.describe()}. Nothing in the file tells which. "
                    f"Give --offsets {best.convention.name} or --offsets {rival.convention.name}.",
                    line,
                )
