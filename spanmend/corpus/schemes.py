"""Tag schemes: which letter each token of a mention gets, and the way back from letters to spans."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from spanmend.corpus.model import Span, Spans
from spanmend.errors import SpanmendError

UNTAGGED = "_"
"""In a column with a tag for each token: this token has none."""
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


class Tag(NamedTuple):
    """The tag of a token inside a mention."""

    letter: str
    type: str


class Scheme(NamedTuple):
    name: str
    first: str
    middle: str
    last: str
    only: str
    adjoining: str = ""
    """The first letter of a mention that directly follows one of its type, if that differs."""

    def letters(self, length: int, adjoins: bool = False) -> str:
        letters = self.only if length == 1 else self.first + self.middle * (length - 2) + self.last
        return self.adjoining + letters[1:] if adjoins and self.adjoining else letters


# Where a file fits several equally well, the earlier is taken.
SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("BIO", *"BIIB"),
        Scheme("IO", *"IIII"),
        Scheme("IOB1", "I", "I", "I", "I", adjoining="B"),
        Scheme("BIOES", *"BIES"),
        Scheme("BILOU", *"BILU"),
        Scheme("BMES", *"BMES"),
        Scheme("BMEOW", *"BMEW"),
        Scheme("IOE2", *"IIEE"),
    )
}
_ALIASES = {"IOB2": "BIO", "IOBES": "BIOES", "BILUO": "BILOU", "BIOUL": "BILOU", "BMEOS": "BMES", "IOE": "IOE2"}


def scheme_named(name: str) -> Scheme:
    try:
        return SCHEMES[_ALIASES.get(name.upper(), name.upper())]
    except KeyError:
        raise SpanmendError(f"--scheme: {name!r} is not a tag scheme. Choose from {', '.join(SCHEMES)}.") from None


def spans_of(tags: Sequence[Tag | None]) -> Spans:
    """The mentions in any scheme, read as conlleval does: a tag that cannot go on with a mention starts one."""
    spans = []
    start = end = 0
    kind, closed = "", True
    for at, (letter, tag_kind) in zip(compress(count(), tags), filter(None, tags), strict=False):
        if closed or at != end or tag_kind != kind or letter in "BSUW":
            if end:
                spans.append(Span(start, end, kind))
            start, kind = at, tag_kind
        end, closed = at + 1, letter in "ELSUW"
    return (*spans, Span(start, end, kind)) if end else ()


def with_adjoining(spans: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """Each span, and whether it directly follows one of its own type."""
    end, kind = -1, ""
    for span in spans:
        yield span, span.start == end and span.type == kind
        _, end, kind = span


def to_bio(spans: Iterable[Span], length: int) -> list[str]:
    tags = ["O"] * length
    for start, end, kind in spans:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags


def tag_sets(spans: Iterable[Span], length: int) -> list[set[str]]:
    """For each token, the BIO tags of all the mentions that it is in."""
    tags: list[set[str]] = [set() for _ in range(length)]
    for start, end, kind in spans:
        for token in range(start, end):
            tags[token].add(f"{'B' if token == start else 'I'}-{kind}")
    return tags


def to_token_tags(spans: Iterable[Span], length: int) -> list[str]:
    tags = [UNTAGGED] * length
    for span in spans:
        tags[span.start] = span.type
    return tags


def whole_tag_set(used: Collection[str]) -> set[str]:
    """The tags, and the rest of the universal ones if they are most of those."""
    is_universal = _UNIVERSAL_TAGS.issuperset(used) and 2 * len(used) > len(_UNIVERSAL_TAGS)
    return set(_UNIVERSAL_TAGS if is_universal else used)


def token_by_token(spans: Iterable[Span]) -> Spans:
    """Each token of each span with that span's type, as a tag of its own."""
    return tuple(sorted({Span(token, token + 1, kind) for start, end, kind in spans for token in range(start, end)}))


def from_bio(tags: Sequence[str]) -> Spans:
    return spans_of([None if tag == "O" else Tag(tag[0], tag[2:]) for tag in tags])
