"""How one file spells its tags, learnt from the tags themselves."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Protocol

from spanmend.corpus.model import Spans
from spanmend.corpus.schemes import SCHEMES, Scheme, Tag, spans_of, with_adjoining

OUTSIDE = ("O", "0", "o", "_", "-")
NOT_ANNOTATED = "-"
"""spaCy's tag for a token that nobody has looked at, in a file that has another tag for outside."""
UNTYPED = "ENTITY"
"""The type of mentions whose tags are only B and I."""
LETTERS = frozenset("BIESLUMW")

# A joint other than - or _ needs more around it, since "U.S.", "w/o" and "a.m" are words.
_PREFIXED = re.compile(
    r"(?P<letter>[BIESLUMWbieslumw])(?P<joint>[-_] ?| [-_] |[.:/=+~|](?=[A-Z]$|[^\W\d_].*[^.]$))(?P<type>\S.*)"
)
_SUFFIXED = re.compile(r"(?P<type>.*\S)(?P<joint>[-_]| [-_] |[.:/=+~|](?=[A-Z]))(?P<letter>[BIESLUMWbieslumw])")
_MEANS_OUTSIDE = re.compile(
    r"(?i)|oth|others?|out|outside|none|null|nil|nan|n/?a|o-o|(no|non|not|not[-_ ]?an?)[-_ ]?(ne|ent|entity|name|tag)"
)
_SAMPLE_SENTENCES = 2_000
_BARE, _LETTER_ONLY, _NO_JOINT = "{type}", "{letter}", "{letter}{type}"


@lru_cache(maxsize=10_000)
def lettered(tag: str) -> re.Match[str] | None:
    """The parts of a tag such as B-PER or PER-B."""
    return _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)


def is_tag(cell: str) -> bool:
    """Whether a cell is a tag beyond doubt, which a bare type name is not."""
    return cell in OUTSIDE or cell in LETTERS or lettered(cell) is not None


def outside_among(counts: Counter[str]) -> str:
    """The tag that means outside: O or the like, or else a word such as OTHER that stands in its place."""
    usual = max(OUTSIDE, key=counts.__getitem__)
    if usual == NOT_ANNOTATED and counts["O"]:
        usual = "O"
    words = [tag for tag, times in counts.most_common() if times > counts[usual] and not is_tag(tag)]
    if not words:
        return usual
    known = next(filter(_MEANS_OUTSIDE.fullmatch, words), None)
    word = words[0] if known is None else known
    others = [tag for tag in counts if tag and tag != word and tag not in OUTSIDE]
    beside_letters = bool(others) and not are_bare(others)
    crowds_out_usual = counts[word] > 5 * counts[usual]
    if known is not None:  # among bare types, `other` may be one of them
        return word if beside_letters or crowds_out_usual else usual
    if not (beside_letters and crowds_out_usual and counts[word] > 2):
        return usual
    return usual if any(parts["type"] == word for parts in map(lettered, others) if parts) else word


class Notation(Protocol):
    """A way of writing mentions as one string for each token."""

    @property
    def name(self) -> str: ...

    def write(self, spans: Spans, length: int) -> list[str]: ...

    def cannot_hold(self, spans: Spans) -> str | None: ...


@dataclass(frozen=True)
class Tagging:
    """A scheme and its spelling."""

    scheme: Scheme = SCHEMES["BIO"]
    template: str = "{letter}-{type}"
    lower_case: bool = False
    outside: str = "O"
    rivals: frozenset[Scheme] = field(default=frozenset(SCHEMES.values()))
    """The schemes that fit the file as well as any does."""
    has_type_o: bool = False
    """Whether B-O starts a mention, as where every type is one letter. Elsewhere it is a slip for outside."""

    @property
    def name(self) -> str:
        return self.scheme.name

    def spell(self, letter: str, kind: str) -> str:
        return self.template.format(letter=letter.lower() if self.lower_case else letter, type=kind)

    def parse(self, tag: str) -> Tag | None:
        if not tag or tag in OUTSIDE or tag == self.outside or self.is_lettered_outside(tag):
            return None
        if self.template == _BARE:
            return Tag("I", tag)
        if self.template == _LETTER_ONLY:
            return Tag(tag, UNTYPED) if tag in LETTERS else None
        if self.template == _NO_JOINT:
            return Tag(tag[0], tag[1:]) if tag[0] in LETTERS and tag[1:] else None
        parts = (self.template.endswith("{letter}") and _SUFFIXED.fullmatch(tag)) or lettered(tag)
        return Tag(parts["letter"].upper(), parts["type"]) if parts else None

    def is_lettered_outside(self, tag: str) -> bool:
        """Whether it is a slip such as I-O."""
        parts = None if self.has_type_o else lettered(tag)
        return parts is not None and parts["type"] in ("O", self.outside)

    def write(self, spans: Spans, length: int) -> list[str]:
        tags = [self.outside] * length
        for (start, end, kind), adjoins in with_adjoining(spans):
            tags[start:end] = [self.spell(letter, kind) for letter in self.scheme.letters(end - start, adjoins)]
        return tags

    def cannot_hold(self, spans: Spans) -> str | None:
        for span, adjoins in with_adjoining(spans):
            if adjoins and self.name == "IO":
                return f"the IO scheme cannot tell two adjacent {span.type} mentions from one"
            tag = self.spell("I", span.type)
            is_mistakable = self.template == _BARE and (is_tag(tag) or not any(map(str.isalpha, tag)))
            if is_mistakable or self.parse(tag) != ("I", span.type):
                return f"the type {span.type!r} cannot be written in tags such as {self.spell('B', 'PER')!r}"
        return None


class TagReading(NamedTuple):
    """The mentions in a file's tags."""

    notation: Notation
    spans: list[Spans]
    problems: dict[int, list[tuple[int, str]]]
    """For each sentence that has malformed tags: their tokens, and what is wrong."""
    unannotated: Collection[int] = ()
    """The sentences that are not annotated, or not all through."""


def read_tags(
    sentences: Sequence[Sequence[str]], scheme: Scheme | None, usual: Tagging, *, dash_is_unannotated: bool = True
) -> TagReading:
    """Read every sentence's tags. What they leave open is taken from `usual`."""
    counts = Counter(chain.from_iterable(sentences[:: len(sentences) // _SAMPLE_SENTENCES + 1]))
    counts.update(sorted(set(chain.from_iterable(sentences))))
    tagging = _spelling(counts, usual)
    unannotated: set[int] = set()
    if not dash_is_unannotated and max(OUTSIDE, key=counts.__getitem__) == NOT_ANNOTATED:
        tagging = replace(tagging, outside=NOT_ANNOTATED)
    elif dash_is_unannotated and NOT_ANNOTATED in counts and tagging.outside != NOT_ANNOTATED:
        unannotated = {place for place, tags in enumerate(sentences) if NOT_ANNOTATED in tags}
        sentences = [[tagging.outside if tag == NOT_ANNOTATED else tag for tag in tags] for tags in sentences]
        del counts[NOT_ANNOTATED]
    table = {tag: tagging.parse(tag) for tag in counts}
    table |= _with_a_letter_too_many(table) if tagging.template == _BARE else _with_no_letter(tagging, table, counts)
    outside, look_up = tagging.outside, table.__getitem__
    spans = [() if tags.count(outside) == len(tags) else spans_of(list(map(look_up, tags))) for tags in sentences]
    mentions = Counter(
        (tuple(tags[span.start : span.end]), adjoins)
        for tags, found in zip(sentences, spans, strict=True)
        if found
        for span, adjoins in with_adjoining(found)
    )
    tagging, clean = _with_scheme(tagging, scheme, mentions, table)
    clean = clean and all(parsed and tagging.spell(*parsed) == tag for tag, parsed in table.items() if tag != outside)
    suspects = () if clean else enumerate(zip(sentences, spans, strict=True))
    problems = {place: found for place, sentence in suspects if (found := _problems(tagging, *sentence))}
    return TagReading(tagging, spans, problems, unannotated)


def _with_no_letter(tagging: Tagging, table: dict[str, Tag | None], counts: Counter[str]) -> dict[str, Tag | None]:
    """Words that are a type whose letter was forgotten. A stray I-X is too little to show that X is a type."""
    evidence: Counter[str] = Counter()
    for tag, parsed in table.items():
        if parsed:
            evidence[parsed.type] += counts[tag] + (parsed.letter != "I")
    words = (tag for tag, parsed in table.items() if not parsed and tag != tagging.outside and tag not in OUTSIDE)
    return {word: Tag("I", word) for word in words if counts[word] < evidence[word]}


def _with_a_letter_too_many(table: dict[str, Tag | None]) -> dict[str, Tag | None]:
    """Among bare types, B-PER is a slip for PER."""
    slips = filter(None, map(_PREFIXED.fullmatch, table))
    return {parts.string: table[parts["type"]] for parts in slips if parts["type"] in table}


def _spelling(counts: Counter[str], usual: Tagging) -> Tagging:
    tagging = Tagging(usual.scheme, outside=outside_among(counts), has_type_o=usual.has_type_o or _has_type_o(counts))
    inside = [tag for tag in counts if tag not in ("", tagging.outside, *OUTSIDE)]
    inside = [tag for tag in inside if not tagging.is_lettered_outside(tag)]
    styles: Counter[tuple[str, bool]] = Counter()
    for tag in inside:
        if parts := _PREFIXED.fullmatch(tag):
            styles["{letter}" + parts["joint"] + "{type}", parts["letter"].islower()] += counts[tag]
        elif parts := _SUFFIXED.fullmatch(tag):
            styles["{type}" + parts["joint"] + "{letter}", parts["letter"].islower()] += counts[tag]
        else:
            styles[_LETTER_ONLY if tag in LETTERS else _BARE, False] += counts[tag]
    if styles[_BARE, False] and not are_bare(inside):
        del styles[_BARE, False]
    template, lower_case = styles.most_common(1)[0][0] if inside else (usual.template, usual.lower_case)
    if template == _BARE and _have_no_joint(inside):
        template = _NO_JOINT
    return replace(tagging, template=template, lower_case=lower_case)


def _has_type_o(counts: Counter[str]) -> bool:
    types = {parts["type"] for parts in map(_PREFIXED.fullmatch, counts) if parts}
    return counts["B-O"] > 2 and len(types) > 2 and all(len(kind) == 1 for kind in types)


def _have_no_joint(tags: Collection[str]) -> bool:
    """Whether what look like bare types are BPER and IPER."""
    has_pair = any(len(tag) > 2 and tag[0] == "B" and f"I{tag[1:]}" in tags for tag in tags)
    return has_pair and all(tag[0] in LETTERS for tag in tags)


def are_bare(tags: Collection[str]) -> bool:
    """Whether these distinct tags of mentions are mostly type names with no letter."""
    return 2 * sum(map(is_tag, tags)) < len(tags)


def _with_scheme(
    tagging: Tagging,
    given: Scheme | None,
    mentions: Counter[tuple[tuple[str, ...], bool]],
    table: dict[str, Tag | None],
) -> tuple[Tagging, bool]:
    """The tagging with the scheme that the fewest mentions break, and whether none breaks it."""
    shapes: Counter[tuple[str, bool]] = Counter()
    for (tags, adjoins), times in mentions.items():
        shapes["".join(tag.letter for tag in map(table.get, tags) if tag), adjoins] += times
    if tagging.template == _BARE:
        choices = [SCHEMES["IO"]]
    elif given:
        choices = [given]
    else:
        has_letter_b = any("B" in letters for letters, _ in shapes)
        choices = [
            scheme for scheme in (tagging.scheme, *SCHEMES.values()) if not (has_letter_b and scheme.name == "IO")
        ]
    broken = {
        scheme: sum(n for (letters, adjoins), n in shapes.items() if letters != scheme.letters(len(letters), adjoins))
        for scheme in choices
    }
    best = min(broken, key=broken.__getitem__)
    rivals = frozenset(scheme for scheme in broken if broken[scheme] == broken[best])
    return replace(tagging, scheme=best, rivals=rivals), not broken[best]


def _problems(tagging: Tagging, tags: Sequence[str], spans: Spans) -> list[tuple[int, str]]:
    """Where the tags differ from what the scheme would write: once for a mention, at its first wrong tag."""
    expected = tagging.write(spans, len(tags))
    if expected == tags:
        return []
    starts = {at: span.start for span in spans for at in range(span.start, span.end)}
    found: dict[int, tuple[int, str]] = {}
    for at, (tag, right) in enumerate(zip(tags, expected, strict=True)):
        if tag != right:
            after = f"after {tags[at - 1]!r}" if at else "at the start of a sentence"
            problem = f"{tag!r} {after}, where {tagging.name} has {right!r}" if tag else "the tag is missing"
            found.setdefault(starts.get(at, at), (at, problem))
    return list(found.values())
