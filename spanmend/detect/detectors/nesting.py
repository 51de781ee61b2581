"""What usually nests in what: a country inside a job title is labelled, and a number inside a date is not.

Every phrase that is mostly a mention of one type is looked up inside all mentions. For each pair of that type and the
type around it, the corpus shows how often the phrase is labelled there. A place that goes against a clear habit is
flagged, and so are mentions that cross, or that overlap in a corpus that is otherwise flat.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span
from spanmend.corpus.nesting import extent_of
from spanmend.corpus.text.display import out_of, phrase
from spanmend.detect.finding import Finding
from spanmend.detect.selection import NESTING
from spanmend.detect.words import Words

_LONGEST_INNER = 6
_WEIGHT_OF_THE_TYPES = 2
"""What the habit of a pair of types counts for, in places of the very same words."""
_FEWEST_PLACES = 5
_CLEAR_HABIT = 0.85
_BEST_CONFIDENCE = 0.6
_AS_A_SLIP, _AS_A_HABIT = 0.6, 0.1
_FEWEST_FOR_A_HABIT = 20


class _Place(NamedTuple):
    """Words inside a mention that are a mention elsewhere, or here."""

    sentence: int
    inner: Span
    outer: Span
    words: Words
    is_labelled: bool

    @property
    def types(self) -> tuple[str, str]:
        return self.inner.type, self.outer.type


def find_odd_nesting(corpus: Corpus) -> Iterator[Finding]:
    if corpus.nests:
        yield from _against_habit(corpus)
    yield from _odd_overlaps(corpus)


def _against_habit(corpus: Corpus) -> Iterator[Finding]:
    usual_types = {words: kind for (words, kind), _ in reversed(corpus.mention_counts.most_common())}
    places = [place for number, one in enumerate(corpus.sentences) for place in _places(number, one, usual_types)]
    by_types = Counter((place.types, place.is_labelled) for place in places)
    by_words = Counter((place.words, place.types, place.is_labelled) for place in places)

    for place in places:
        number, inner, outer, words, is_labelled = place
        types_against, types_for = by_types[place.types, not is_labelled], by_types[place.types, is_labelled] - 1
        against, alike = by_words[words, place.types, not is_labelled], by_words[words, place.types, is_labelled] - 1
        habit = types_against / (types_against + types_for + 1)
        share = (against + _WEIGHT_OF_THE_TYPES * habit) / (against + alike + _WEIGHT_OF_THE_TYPES)
        if share < _CLEAR_HABIT or types_against < _FEWEST_PLACES:
            continue
        state = "left unlabelled" if is_labelled else "labelled"
        if against > alike:
            reason = f"“{phrase(words)}” is {state} in {out_of(against, against + alike)}"
        else:
            reason = f"words of type {inner.type} are {state} in {out_of(types_against, types_against + types_for)}"
        yield Finding(
            *(number, inner.start, inner.end, NESTING, f"Inside {outer.type}, {reason}"),
            fix=Edit(removed=(inner,)) if is_labelled else Edit(added=(inner,)),
            confidence=round(_BEST_CONFIDENCE * share * (against + 1) / (against + 2), 3),
            error_group="inconsistent",
            pattern=f"{'Remove' if is_labelled else 'Add'} {inner.type} inside {outer.type}",
        )


def _places(number: int, sentence: Sentence, usual_types: dict[Words, str]) -> Iterator[_Place]:
    """Each with the shortest mention around it. Of unlabelled phrases that overlap, only the first and longest."""
    for outer in sentence.spans:
        if outer.end - outer.start < 2:
            continue
        within = list(filter(outer.holds, sentence.spans))
        children = [span for span in within if not any(other.holds(span) for other in within)]
        yield from (_Place(number, child, outer, sentence.words(child), True) for child in children)
        free_from = outer.start
        for start in range(outer.start, outer.end):
            for end in range(min(start + _LONGEST_INNER, outer.end), start, -1) if start >= free_from else ():
                inner = Span(start, end, usual_types.get(sentence.tokens[start:end], ""))
                if inner.type and outer.holds(inner) and not any(map(inner.overlaps, children)):
                    yield _Place(number, inner, outer, sentence.words(inner), False)
                    free_from = end
                    break


def _odd_overlaps(corpus: Corpus) -> Iterator[Finding]:
    is_odd = Span.clashes if corpus.nests else Span.overlaps
    pairs = [
        (number, pair)
        for number, sentence in _in_files_with_overlaps(corpus)
        for pair in combinations(sentence.spans, 2)
        if is_odd(*pair)
    ]
    confidence = _AS_A_HABIT if len(pairs) > _FEWEST_FOR_A_HABIT else _AS_A_SLIP
    for number, pair in pairs:
        left, right = (f"“{phrase(corpus.sentences[number].words(span))}” {span.type}" for span in pair)
        how = "overlap, and neither lies inside the other" if corpus.nests else "overlap, in a corpus that is flat"
        start, end, _ = extent_of(pair)
        yield Finding(number, start, end, NESTING, f"{left} and {right} {how}", None, confidence)


def _in_files_with_overlaps(corpus: Corpus) -> Iterator[tuple[int, Sentence]]:
    for file, start in zip(corpus.files, corpus.starts, strict=False):
        if file.layout.inner:
            yield from enumerate(file.sentences, start)
