"""Every place where a phrase, a pattern or a type stands, with its labels."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spanmend.corpus.model import Corpus, Sentence, Span, Spans
from spanmend.detect.search.wording import Wording
from spanmend.errors import SpanmendError


@dataclass(frozen=True)
class Query:
    """Words to look for, or types, or those words where they have those types. Each field is a flag."""

    phrase: tuple[str, ...] = ()
    regex: str | None = None
    """Python's syntax. It is matched against the sentence as it is shown, from one token's start to another's end."""
    type: tuple[str, ...] = ()
    ignore_case: bool = False

    def __post_init__(self) -> None:
        if any(isinstance(given, str) for given in (self.phrase, self.type)):
            raise SpanmendError('A query takes tuples of phrases and of types, such as phrase=("New York",).')
        if not (self.phrase or self.regex or self.type) or not all(text.strip() for text in self.phrase):
            raise SpanmendError("Say what to look for: give --phrase, --regex or --type.")

    @property
    def has_words(self) -> bool:
        return bool(self.phrase or self.regex)

    def wording(self) -> Wording:
        try:
            regex = re.compile(self.regex, re.IGNORECASE * self.ignore_case) if self.regex else None
        except re.error as error:
            raise SpanmendError(f"--regex {self.regex!r}: {error}. For plain words, give --phrase.") from error
        return Wording(self.phrase, regex, ignore_case=self.ignore_case)


class Occurrence(NamedTuple):
    sentence: int
    """Its number in the corpus."""
    start: int
    end: int
    mentions: Spans
    """The one that it is, or else those that it touches."""

    @property
    def type(self) -> str | None:
        """Its type, if it is exactly one mention."""
        is_one = len(self.mentions) == 1 and self.mentions[0][:2] == (self.start, self.end)
        return self.mentions[0].type if is_one else None

    @property
    def cuts_a_mention(self) -> bool:
        return any(span.start < self.start or span.end > self.end for span in self.mentions)

    @property
    def label(self) -> str:
        """How it is labelled, in a few words."""
        if self.type or not self.mentions:
            return self.type or "no mention"
        kinds = " + ".join(span.type for span in self.mentions)
        return f"part of {kinds}" if self.cuts_a_mention else f"holds {kinds}"


def find(corpus: Corpus, query: Query) -> list[Occurrence]:
    """In the corpus's order. With types, only what is exactly a mention of one of them."""
    return list(occurrences(corpus.sentences, query, named_types(query.type, corpus.type_counts)))


def occurrences(sentences: Sequence[Sentence], query: Query, types: Collection[str]) -> Iterator[Occurrence]:
    """`types` are the query's, as the sentences spell them."""
    if not query.has_words:
        for number, sentence in enumerate(sentences):
            for span in sentence.spans:
                if span.type in types:
                    yield Occurrence(number, span.start, span.end, (span,))
        return
    wording = query.wording()
    for number, sentence in enumerate(sentences):
        for start, end in wording.places(sentence):
            touched = tuple(filter(Span(start, end, "").overlaps, sentence.spans))
            exact: list[Spans] = [(span,) for span in touched if span.bounds == (start, end)]
            for found in (Occurrence(number, start, end, mentions) for mentions in exact or [touched]):
                if not types or found.type in types:
                    yield found


def named_types(given: Iterable[str], types: Collection[str]) -> list[str]:
    """As the corpus spells them. Only their case may differ, since a bulk change must not hit a type by a guess."""
    spellings = {name.casefold(): name for name in types}
    named = []
    for name in given:
        if name not in types and name.casefold() not in spellings:
            raise SpanmendError(f"The corpus has no type {name!r}. Choose from: {', '.join(sorted(types))}.")
        named.append(name if name in types else spellings[name.casefold()])
    return named
