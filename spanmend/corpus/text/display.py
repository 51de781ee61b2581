"""A sentence as people read it, and the way from character offsets back to tokens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter

from spanmend.corpus.model import Corpus, RecordId, Sentence, Span, Text
from spanmend.corpus.nesting import clusters, extent_of

# Scripts written without spaces: Thai and Lao, CJK punctuation, kana, Han, full-width forms.
UNSPACED = re.compile("[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
# What a database or a browser would refuse, drop or merge. Each is replaced by one character, so offsets hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAKS = re.compile("[\t\n\x0b\x0c\r\x85\u2028\u2029]")


def printable(string: str) -> str:
    """The string with the same length, on one line, and safe to encode."""
    return string if string.isprintable() else _LINE_BREAKS.sub(" ", _UNPRINTABLE.sub("\ufffd", string))


def location(file: object, line: int, record: RecordId | None, *, short: bool = False) -> str:
    """Where a sentence stands: `a.json, line 1, record 7`, or for short `a.json:1 (record 7)`."""
    if record is None:
        return f"{file}:{line}" if short else f"{file}, line {line}"
    name = printable(str(record))
    return f"{file}:{line} (record {name})" if short else f"{file}, line {line}, record {name}"


def place_of(corpus: Corpus, number: int) -> str:
    """A sentence's file and line, in the form that editors and terminals can open."""
    file, place = corpus.locate(number)
    sentence = file.sentences[place]
    return location(file.name if file.address else file.path, sentence.line, sentence.record, short=True)


def place_record(corpus: Corpus, number: int) -> dict[str, object]:
    """The same for programs. Its `sentence` counts from 0 in its file."""
    file, place = corpus.locate(number)
    sentence = file.sentences[place]
    record = {} if sentence.record is None else {"record": sentence.record}
    return {"file": str(file.address or file.path), "line": sentence.line, **record, "sentence": place}


def display(sentence: Sentence) -> Text:
    """The text to show for a sentence: its own where it has one, else its tokens joined."""
    if sentence.source is None:
        return join_tokens(sentence.tokens)
    return Text(printable(sentence.source.string), sentence.source.offsets)


def display_string(sentence: Sentence) -> str:
    """The same without its offsets, which take far longer."""
    return printable(sentence.source.string) if sentence.source else phrase(sentence.tokens)


def join_tokens(tokens: Sequence[str]) -> Text:
    """Tokens with a space between them, except in scripts that use none and where spaces are tokens themselves."""
    if (spaced := _spaced(tokens)) is not None:
        starts = list(accumulate([len(token) + 1 for token in tokens], initial=0))
        return Text(spaced, tuple([(start, end - 1) for start, end in pairwise(starts)]))
    by_character = all(len(token) == 1 for token in tokens)
    glued = by_character and (" " in tokens or any(UNSPACED.match(token) for token in tokens))
    pieces: list[str] = []
    offsets: list[tuple[int, int]] = []
    length = 0
    for token in tokens:
        if pieces and not glued and not (UNSPACED.match(pieces[-1][-1:]) and UNSPACED.match(token)):
            pieces.append(" ")
            length += 1
        pieces.append(token)
        offsets.append((length, length + len(token)))
        length += len(token)
    return Text(printable("".join(pieces)), tuple(offsets))


def _spaced(tokens: Sequence[str]) -> str | None:
    """The tokens with a space between each two, if that is how they are shown."""
    spaced = " ".join(tokens)
    return printable(spaced) if " " not in tokens and (spaced.isascii() or not UNSPACED.search(spaced)) else None


def is_unspaced(sentences: Iterable[Sentence]) -> bool:
    """Whether most tokens are shown with no space before them, as in Chinese or in Korean by characters."""
    glued = [left[1] == right[0] for sentence in sentences for left, right in pairwise(display(sentence).offsets)]
    return 2 * sum(glued) > len(glued)


def direction(string: str) -> str:
    """`rtl` or `ltr`, by most of its letters. Browsers go by the first, which may belong to a foreign name."""
    kinds = Counter(() if string.isascii() else map(unicodedata.bidirectional, string))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def phrase(tokens: Sequence[str]) -> str:
    """A few tokens as they are quoted in a message."""
    return _spaced(tokens) or join_tokens(tokens).string


def out_of(count: int, total: int) -> str:
    """How a reason says that so many of a phrase's other places are labelled in some way."""
    return "the one other place" if count == total == 1 else f"{count:,} of {total:,} other place{'s' * (total != 1)}"


def neighbour(corpus: Corpus, number: int, step: int) -> str:
    """The text of the sentence so many before or after, if that is in the same document."""
    file, place = corpus.locate(number)
    if (
        0 <= place + step < len(file.sentences)
        and file.sentences[place + step].document == file.sentences[place].document
    ):
        return display(file.sentences[place + step]).string
    return ""


def covering_tokens(text: Text, start: int, end: int) -> tuple[int, int] | None:
    """The first token and the end token that a selection touches, less its outer spaces; None if it touches none."""
    selected = text.string[start:end]
    if selected.strip() and (start, end) not in text.offsets:
        start, end = start + len(selected) - len(selected.lstrip()), start + len(selected.rstrip())
    first = bisect_right(text.offsets, start, key=lambda offset: offset[1])
    last = bisect_left(text.offsets, end, key=lambda offset: offset[0])
    return (first, last) if first < last else None


def cut_at_spans(text: Text, spans: Iterable[Span], stretch: Span | None = None) -> Iterator[tuple[str, str | None]]:
    """A sentence, or a stretch of it, in pieces: each flat mention with its type, and what lies between with None."""
    position, stop = _characters(text, stretch)
    for span in spans:
        start, end = _characters(text, span)
        yield text.string[position:start], None
        yield text.string[start:end], span.type
        position = end
    yield text.string[position:stop], None


def marked_up(
    text: Text,
    spans: Iterable[Span],
    stretch: Span | None,
    opening: str,
    closing: Callable[[str], str],
    escape: Callable[[str], str] = str,
) -> str:
    """A sentence, or a stretch of it, with a mark before each mention and another, made from its type, after it."""
    latest_first = sorted(_uncrossed(spans), key=lambda span: -span.start)
    marks = [(_characters(text, span)[1], closing(span.type)) for span in latest_first]
    marks += [(_characters(text, span)[0], opening) for span in latest_first]
    position, stop = _characters(text, stretch)
    pieces: list[str] = []
    for offset, mark in sorted(marks, key=itemgetter(0)):
        pieces += escape(text.string[position:offset]), mark
        position = offset
    return "".join(pieces) + escape(text.string[position:stop])


def _uncrossed(spans: Iterable[Span]) -> Iterator[Span]:
    """Marks cannot cross, so a mention that runs out of another comes in pieces. `ORG…` says that one goes on."""
    for linked in clusters(spans):
        for start, end, kind in linked:
            cuts = sorted({other.end for other in linked if other.start < start < other.end < end})
            for left, right in pairwise([start, *cuts, end]):
                yield Span(left, right, f"{kind}…" if kind and right < end else kind)


def _characters(text: Text, stretch: Span | None) -> tuple[int, int]:
    return (text.offsets[stretch.start][0], text.offsets[stretch.end - 1][1]) if stretch else (0, len(text.string))


def bracketed(text: Text, spans: Iterable[Span], stretch: Span | None = None) -> str:
    """For the terminal and for tables: `the [Bank of [Peru]GPE]ORG office`."""
    return marked_up(text, spans, stretch, "[", "]{}".format)


def excerpt(sentence: Sentence, spans: Iterable[Span], place: Span, *, context: int = 6, ellipsis: str = "…") -> str:
    """A place with so many tokens on either side, in brackets, and widened to hold whole mentions."""
    window = Span(max(place.start - context, 0), min(place.end + context, len(sentence.tokens)), "")
    touched = tuple(span for linked in clusters(spans) if any(map(window.overlaps, linked)) for span in linked)
    start, end, _ = window = extent_of((window, *touched))
    words = bracketed(display(sentence), touched, window)
    return " ".join(filter(None, [ellipsis * (start > 0), words, ellipsis * (end < len(sentence.tokens))]))
