"""The names of the detectors, and which of them a user's choice stands for."""

from collections.abc import Collection

from spanmend.detect.options import DetectOptions
from spanmend.detect.profiles import PAPER_RULES, PROFILES, Profile
from spanmend.errors import SpanmendError

SURPRISES = ("unseen-I", "diff-I", "diff-etype")
"""The HardEval subsets inside mentions, which the paper reads."""
HARDEVAL = (*SURPRISES, "unseen-O", "diff-O")
ODD_PAIRS = ("odd-type", "odd-span", "odd-mention")
_ALWAYS = ("malformed", "misaligned", "overlooked", *ODD_PAIRS, "rare-type", *SURPRISES)


def select(options: DetectOptions, profile: Profile, built_in: Collection[str], own: Collection[str]) -> set[str]:
    """The detectors and rules to run, given the names of the built-in rules and of the user's own."""
    rules = (*own, *profile.rules)
    if not options.detector:
        return {*_ALWAYS, *rules}
    if profile.name == "general" and options.profile is None:
        # Asked for by name, the English rules may be tried on any text: they are cautious, and know only English words.
        rules = (*own, *PROFILES["english"].rules)
    meanings = {
        "rules": rules,
        "paper": ("rare-type", *SURPRISES, *ODD_PAIRS, *(name for name in PAPER_RULES if name in rules)),
        "hardeval": HARDEVAL,
        "mentions": (*ODD_PAIRS, "overlooked"),
        **{name: (name,) for name in (*_ALWAYS, *HARDEVAL, *built_in, *own)},
    }
    by_spelling = {_plain(name): meaning for name, meaning in meanings.items()}
    chosen: set[str] = set()
    for given in options.detector:
        for name in [given] if _plain(given) in by_spelling else given.split(","):
            if _plain(name) not in by_spelling:
                raise SpanmendError(f"There is no detector {name.strip()!r}. Choose from: {', '.join(meanings)}.")
            chosen.update(by_spelling[_plain(name)])
    return chosen


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "-")
