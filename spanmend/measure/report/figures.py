"""The numbers behind the report's figures. The template draws them."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from spanmend.measure.changes import Change
from spanmend.measure.studies.study import Result, Study

_MOST_TYPES = 24
_MOST_POINTS = 300
_EFFECT_LABELS = {
    "training": "Training data, on the corrected test set",
    "training_on_original_test": "Training data, on the original test set",
    "test": "Test set alone",
    "both": "Both, as in the paper",
}


class Axis(NamedTuple):
    ticks: list[float]

    @classmethod
    def over(cls, values: Sequence[float], *, least_step: float) -> Axis:
        """About five round steps that take in zero and every value."""
        low, high = min(0, *values), max(least_step, *values)
        rough = max((high - low) / 5, least_step)
        power = 10.0 ** floor(log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        return cls([round(tick * step, 6) for tick in range(floor(low / step), ceil(high / step) + 1)])

    def share(self, value: float) -> float:
        """How far along the axis a value lies, in percent."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


class Curve(NamedTuple):
    across: Axis
    up: Axis
    points: list[tuple[int, int]]


class Intervals(NamedTuple):
    axis: Axis
    effects: dict[str, list[Result]]


class Transitions(NamedTuple):
    """How often a mention of one type became one of another. None stands for no mention."""

    types: list[str | None]
    counts: Counter[tuple[str | None, str | None]]
    types_left_out: int


def curve(reviews: Sequence[int], errors_found: Sequence[int]) -> Curve | None:
    points = list(zip(reviews, errors_found, strict=True))
    if not points:
        return None
    thinned = [(0, 0), *points[:: ceil(len(points) / _MOST_POINTS)], points[-1]]
    return Curve(Axis.over(reviews[-1:], least_step=1), Axis.over([max(errors_found)], least_step=1), thinned)


def intervals(study: Study) -> Intervals:
    results = [result for result in study.results if result.scope == "all"]
    ends = [end for result in results for end in (result.low, result.delta, result.high)]
    effects = {label: [r for r in results if r.effect == effect] for effect, label in _EFFECT_LABELS.items()}
    return Intervals(Axis.over(ends, least_step=0.1), effects)


def transitions(changes: Sequence[Change], *, has_tags: bool = False) -> Transitions:
    """Each old mention is counted against every new one that it overlaps."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for change in changes:
        removed, added = change.edit
        counts.update((old.type, new.type) for old in removed for new in added if old.overlaps(new))
        counts.update((old.type, None) for old in removed if not added)
        counts.update((None, new.type) for new in added if not removed)
    involved: Counter[str] = Counter()
    for pair, count in counts.items():
        involved.update({kind: count for kind in pair if kind is not None})
    shown = sorted(kind for kind, _ in involved.most_common(_MOST_TYPES))
    return Transitions([*shown] if has_tags else [*shown, None], counts, len(involved) - len(shown))
