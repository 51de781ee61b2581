"""The names of the detectors, and which of them a user's choice stands for."""

from collections.abc import Collection

from spanmend.detect.options import DetectOptions, plain
from spanmend.detect.profiles import ALL_RULES, PAPER_RULES, Profile
from spanmend.errors import SpanmendError

SURPRISES = ("unseen-I", "diff-I", "diff-etype")
"""The HardEval subsets inside mentions, which the paper reads."""
HARDEVAL = (*SURPRISES, "unseen-O", "diff-O")
ODD_PAIRS = ("odd-type", "odd-span", "odd-mention")
MENTION_LISTS = (*ODD_PAIRS, "overlooked")
_BY_DEFAULT = ("malformed", "misaligned", "edges", *MENTION_LISTS, "rare-type", *SURPRISES)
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
