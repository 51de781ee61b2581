"""What the backend knows: the rules, and a tagger where it was given a corpus. All projects share it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

from ml_backend.fields import match_types
from ml_backend.results import MODEL_VERSION, Mark, place_marks, to_marks
from spanmend.corpus.model import Corpus, Sentence, Span, Text
from spanmend.corpus.nesting import outermost
from spanmend.corpus.text.display import display
from spanmend.corpus.text.sentences import first_tokens
from spanmend.corpus.text.tokenizing import tokenize
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.progress import Progress, silent

if TYPE_CHECKING:
    from spanmend.rank.tagger.model import Tagger


@dataclass(frozen=True)
class Knowledge:
    """With no rules given, each project gets those that `options` choose for its own types."""

    rules: RuleSet | None = None
    tagger: Tagger | None = None
    options: DetectOptions = field(default_factory=DetectOptions)
    version: str = MODEL_VERSION

    @classmethod
    def from_corpus(cls, corpus: Corpus, options: DetectOptions = DetectOptions(), progress: Progress = silent) -> Self:
        from spanmend.rank.tagger.model import Tagger

        progress("Choosing the rules", 0)
        rules = RuleSet.for_corpus(corpus, options)
        progress("Training a tagger", 0.2)
        tagger = Tagger.train(map(_cut_as_raw_text, corpus.sentences))
        compile_tagger()
        return cls(rules, tagger, options)


def compile_tagger() -> None:
    """The first prediction in a process takes seconds, which no annotator should wait for."""
    from spanmend.rank.tagger.model import Tagger

    Tagger.train([]).predict([["."]])


class Fix(NamedTuple):
    marks: list[Mark]
    """All of the text's mentions once the rules have had their way."""
    confidence: float


class Suggester:
    """Suggestions in one project's types."""

    def __init__(self, knowledge: Knowledge, types: Iterable[str]) -> None:
        self._types = set(types)
        self._rules = knowledge.rules or RuleSet.for_types(sorted(self._types), knowledge.options)
        self._tagger = knowledge.tagger
        self._to_project = match_types(self._tagger.types if self._tagger else (), self._types)
        self._to_corpus = {theirs: ours for ours, theirs in self._to_project.items()}

    def fix(self, sentence: Sentence) -> Fix | None:
        """What the rules make of a sentence with a `source`, or None if they leave it alone."""
        spans = {span._replace(type=self._to_corpus.get(span.type, span.type)) for span in sentence.spans}
        confidences = []
        for finding in self._rules.check(sentence._replace(spans=tuple(sorted(spans)))):
            if finding.fix and all(self._in_project(span).type in self._types for span in finding.fix.added):
                spans.difference_update(finding.fix.removed)
                spans.update(finding.fix.added)
                confidences.append(finding.confidence)
        if not confidences:
            return None
        return Fix(to_marks(map(self._in_project, sorted(spans)), source_of(sentence)), min(confidences))

    def tag(self, strings: Sequence[str]) -> list[list[Mark]] | None:
        """The mentions in each raw text, or None with no tagger."""
        if self._tagger is None:
            return None
        wholes = [tokenize(string) for string in strings]
        pieces = [(place, *tokens) for place, whole in enumerate(wholes) for tokens in _sentences(whole)]
        predicted = self._tagger.predict(wholes[place].tokens[first:end] for place, first, end in pieces)
        found: list[list[Span]] = [[] for _ in wholes]
        for (place, first, _), spans in zip(pieces, predicted, strict=True):
            found[place] += (
                Span(first + start, first + end, self._to_project[kind])
                for start, end, kind in spans
                if kind in self._to_project
            )
        return [to_marks(spans, source_of(whole)) for spans, whole in zip(found, wholes, strict=True)]

    def _in_project(self, span: Span) -> Span:
        return span._replace(type=self._to_project.get(span.type, span.type))


def source_of(tokenised: Sentence) -> Text:
    assert tokenised.source is not None
    return tokenised.source


def _cut_as_raw_text(sentence: Sentence) -> Sentence:
    """The tagger must learn from the tokens that it will be given, and those are ours, whatever the corpus's are."""
    text = display(sentence)
    return as_sentence(text.string, to_marks(outermost(sentence.spans), text)) or sentence


def _sentences(whole: Sentence) -> Iterable[tuple[int, int]]:
    """The first token and the end token of each."""
    return pairwise([0, *first_tokens(source_of(whole)), len(whole.tokens)]) if whole.tokens else ()


def as_sentence(
    string: str, marks: Sequence[Mark], offsets: Sequence[tuple[int, int]] | None = None
) -> Sentence | None:
    """A text and its mentions on the given tokens, or on our own; None where the mentions overlap or cover nothing."""
    if offsets is None:
        sentence = tokenize(string, [offset for mark in marks for offset in mark[:2]])
    else:
        sentence = Sentence(tuple(string[start:end] for start, end in offsets), source=Text(string, tuple(offsets)))
    spans, _, problem = place_marks(marks, source_of(sentence))
    return None if problem else sentence._replace(spans=spans)
