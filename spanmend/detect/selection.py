"""The names of the detectors, and which of them a user's choice stands for."""

from collections.abc import Collection
from difflib import get_close_matches
from itertools import chain

from spanmend.detect.kinds import kind_of
from spanmend.detect.options import DetectOptions, plain
from spanmend.detect.profiles import ALL_RULES, PAPER_RULES, Profile
from spanmend.errors import SpanmendError

SURPRISES = ("unseen-I", "diff-I", "diff-etype")
"""The HardEval subsets inside mentions, which the paper reads."""
HARDEVAL = (*SURPRISES, "unseen-O", "diff-O")
ODD_PAIRS = ("odd-type", "odd-span", "odd-mention")
MENTION_LISTS = (*ODD_PAIRS, "overlooked")
FRAGMENTS, NESTING, VARIATION = "fragments", "nesting", "variation"
_BY_DEFAULT = (
    "malformed",
    "misaligned",
    "edges",
    FRAGMENTS,
    NESTING,
    VARIATION,
    *MENTION_LISTS,
    "rare-type",
    *SURPRISES,
)
_OF_THE_QUEUE = TAGGER, LEARNED, DISAGREES = "tagger", "learned", "disagrees"
"""Named like detectors, but run by the review queue."""


def select(options: DetectOptions, profile: Profile, own: Collection[str]) -> set[str]:
    """The detectors and rules to run, given the names of the user's own rules."""
    if not options.detector:
        return {*_BY_DEFAULT, *profile.rules, *own}
    meanings = _meanings(profile.rules, own)
    by_spelling = {plain(name): meaning for name, meaning in meanings.items()}
    chosen: set[str] = set()
    for name, typed in options.named(whole=by_spelling).items():
        if name not in by_spelling:
            raise SpanmendError(f"There is no detector {typed!r}. Choose from: {', '.join(meanings)}.")
        chosen.update(by_spelling[name])
    return chosen


def switched_off(options: DetectOptions, own: Collection[str], types: Collection[str]) -> set[tuple[str, str | None]]:
    """What `--skip-rule` names: each rule or detector with a type of the corpus's, or with None for all types."""
    names = {plain(name): name for name in (*ALL_RULES, *own, *_BY_DEFAULT)}
    off: set[tuple[str, str | None]] = set()
    listed = ([one] if ":" in one or plain(one) in names else one.split(",") for one in options.skip_rule)
    for given in chain.from_iterable(listed):
        typed, _, kind = (given, "", "") if plain(given) in names else given.partition(":")
        if not (name := names.get(plain(typed))):
            raise SpanmendError(f"--skip-rule: there is no rule {typed!r}. Choose from: {', '.join(names.values())}.")
        if not (kinds := [one.strip() for one in kind.split(",") if one.strip()]):
            off.add((name, None))
        elif name in _BY_DEFAULT:
            raise SpanmendError(f"--skip-rule: {name} is a detector, which covers all types. Leave out “:{kind}”.")
        for one in kinds:
            meant = [one] if one in types else [known for known in types if kind_of(known) == kind_of(one)]
            # A type that is simply absent is no mistake, since files differ.
            if not meant and (near := get_close_matches(one.upper(), types, 1, cutoff=0.8)):
                raise SpanmendError(f"--skip-rule {given}: the corpus has no type {one!r}. Is it {near[0]!r}?")
            off.update((name, known) for known in meant)
    return off


def is_built_in(name: str) -> bool:
    return plain(name) in map(plain, _meanings((), ()))


def _meanings(rules: Collection[str], own: Collection[str]) -> dict[str, tuple[str, ...]]:
    return {
        "rules": (*rules, *own),
        "paper": ("rare-type", *SURPRISES, *ODD_PAIRS, *(name for name in PAPER_RULES if name in rules)),
        "hardeval": HARDEVAL,
        "mentions": MENTION_LISTS,
        **{name: (name,) for name in (*_BY_DEFAULT, *HARDEVAL, *_OF_THE_QUEUE, *ALL_RULES, *own)},
    }
