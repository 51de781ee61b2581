"""Mentions in raw text whose offsets cut a word, or take in white space."""

from collections.abc import Iterator

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Corpus, Sentence, Span
from spanmend.corpus.text.display import bracketed, display
from spanmend.corpus.text.tokenizing import cuts_a_word
from spanmend.detect.finding import Finding

EDGES = "edges"
_AS_A_SLIP, _AS_A_HABIT = 0.9, 0.15
_FEWEST_FOR_A_HABIT, _SHARE_FOR_A_HABIT = 20, 0.02


def find_bad_edges(corpus: Corpus) -> Iterator[Finding]:
    """What is frequent is a tool's habit or the corpus's own way, such as leaving out case endings, and can wait."""
    raw = [(number, one) for number, one in enumerate(corpus.sentences) if one.source and one.spans]
    most_slips = max(_FEWEST_FOR_A_HABIT, _SHARE_FOR_A_HABIT * sum(len(sentence.spans) for _, sentence in raw))
    for find in (_cut_words, _padding):
        findings = [finding for number, sentence in raw for finding in find(number, sentence)]
        confidence = _AS_A_HABIT if len(findings) > most_slips else _AS_A_SLIP
        yield from (finding._replace(confidence=confidence) for finding in findings)


def _cut_words(number: int, sentence: Sentence) -> Iterator[Finding]:
    assert sentence.source
    string, offsets = sentence.source

    def is_inside_word(token: int) -> bool:
        """Whether the gap before this token is."""
        return 0 < token < len(offsets) and cuts_a_word(string, offsets[token][0])

    for span in sentence.spans:
        start, end = span.start, span.end
        while is_inside_word(start):
            start -= 1
        while is_inside_word(end):
            end += 1
        if (whole := Span(start, end, span.type)) != span:
            fix = Edit((span,), (whole,))
            reason = f"{bracketed(display(sentence), [span], whole)} takes only a part of a word"
            yield Finding(number, start, end, EDGES, reason, fix if fix.fits(sentence.spans) else None)


def _padding(number: int, sentence: Sentence) -> Iterator[Finding]:
    """The fix keeps the spans, which never hold the white space, and writes their offsets anew."""
    for flaw in sentence.malformed:
        for span in sentence.spans if flaw.is_padding else ():
            if span.start == flaw.token:
                mention = bracketed(display(sentence), [span], span)
                reason = f"The offsets of {mention} take in white space at an edge; the fix trims it"
                yield Finding(number, span.start, span.end, EDGES, reason, Edit())
