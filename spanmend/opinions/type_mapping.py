"""Which of the corpus's types each of a source's types stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from spanmend.corpus.model import Spans
from spanmend.detect.kinds import kind_of, spelled_types
from spanmend.errors import SpanmendError

type TypeMapping = Mapping[str, Sequence[str]]
"""For each of their types: ours that it agrees with, the one to suggest first. With none, it is no evidence."""

_FEWEST_MEETINGS = 3
_LEAST_SHARE = 0.4


def map_types(
    labellings: Iterable[tuple[Spans, Spans]], our_types: Collection[str], overrides: TypeMapping
) -> TypeMapping:
    """From our spans and theirs in each sentence that they labelled.

    Types with the same name or meaning belong together, unless the spans say otherwise. Any other type goes with the
    one that it mostly falls on: so their LOC can stand for our GPE and LOC, and their GPE and LOC for our LOC.
    """
    meetings: Counter[tuple[str, str]] = Counter()
    our_counts: Counter[str] = Counter()
    their_counts: Counter[str] = Counter()
    for ours, theirs in labellings:
        our_counts.update(span.type for span in ours)
        their_counts.update(span.type for span in theirs)
        meetings.update(_meetings(ours, theirs))

    def is_usual(pair: tuple[str, str], total: int) -> bool:
        return meetings[pair] >= max(_FEWEST_MEETINGS, _LEAST_SHARE * total)

    found: dict[str, set[str]] = defaultdict(set)
    for their in their_counts:
        namesakes = [our for our in our_types if our == their] or [
            our for our in our_types if kind_of(our) == kind_of(their)
        ]
        usual = [our for our in our_types if is_usual((their, our), their_counts[their])]
        met = [our for our in namesakes if meetings[their, our]]
        found[their].update(met or usual or namesakes)
    for our in set(our_types).difference(*found.values()):
        their = max(their_counts, key=lambda name: meetings[name, our], default="")
        if is_usual((their, our), our_counts[our]):
            found[their].add(our)
    mapping = {their: sorted(ours, key=lambda our: (-meetings[their, our], our)) for their, ours in found.items()}
    return {their: overrides.get(their, mapping[their]) for their in sorted(mapping)}


def _meetings(ours: Spans, theirs: Spans) -> Iterable[tuple[str, str]]:
    """Their type and ours, for each two spans that overlap."""
    first = 0
    for span in theirs:
        while first < len(ours) and ours[first].end <= span.start:
            first += 1
        position = first
        while position < len(ours) and ours[position].start < span.end:
            yield span.type, ours[position].type
            position += 1


def read_overrides(given: Iterable[str], our_types: Collection[str]) -> TypeMapping:
    """From `THEIRS=OURS`, `THEIRS=OURS,OTHER` and `THEIRS=`."""
    overrides = {}
    for one in given:
        their, equals, ours = (part.strip() for part in one.partition("="))
        if not (their and equals):
            raise SpanmendError(f"--map-type {one!r} is not of the form THEIRS=OURS. To ignore a type, give THEIRS=.")
        names = [ours] if ours in our_types else [name.strip() for name in ours.split(",") if name.strip()]
        overrides[their] = spelled_types(names, our_types)
    return overrides


def describe_mapping(mapping: TypeMapping) -> str:
    """In the form that --map-type takes."""
    known = [f"{their}={','.join(ours)}" for their, ours in mapping.items() if ours]
    ignored = [their for their, ours in mapping.items() if not ours]
    return "; ".join(filter(None, [" ".join(known), (ignored and f"no evidence from {', '.join(ignored)}") or ""]))
