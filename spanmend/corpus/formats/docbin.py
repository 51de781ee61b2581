"""spaCy's DocBin. Only the entity columns of its token arrays change, so every other annotation survives."""

import zlib
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from spanmend.corpus.formats.input import Input
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.limits import MAX_FILE_BYTES
from spanmend.corpus.model import Sentence, Spans, Text
from spanmend.corpus.schemes import Tag, spans_of
from spanmend.corpus.text.sentences import Cutter
from spanmend.errors import MissingExtra

_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)


class _Origin(NamedTuple):
    doc: int
    start: int
    bridged: tuple[int, ...]
    """Tokens at which spaCy starts a sentence inside a mention, so that we could not."""


class DocBinLayout(Layout):
    def __init__(self, source: Input, sentences: list[Sentence], origins: list[_Origin]) -> None:
        super().__init__(source, sentences, {"format": "spaCy DocBin"})
        self.data, self.origins = source.data, origins

    def objection(self, sentence: int, spans: Spans) -> str | None:
        if not all(any(span.start < at < span.end for span in spans) for at in self.origins[sentence].bridged):
            return "a mention here crosses a sentence boundary, and the sentence would fall apart without it"
        odd = next((span.type for span in spans if not span.type.isprintable()), None)
        return odd and f"the type {odd!r} cannot be written in a DocBin"

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE
        from spacy.strings import get_string_id
        from spacy.tokens import DocBin

        docs = DocBin(store_user_data=True).from_bytes(self.data)
        iob, kind = docs.attrs.index(ENT_IOB), docs.attrs.index(ENT_TYPE)
        links = [docs.attrs.index(attribute) for attribute in (ENT_KB_ID, ENT_ID) if attribute in docs.attrs]
        changed = {place: spans for place, spans in changes.items() if spans != self.sentences[place].spans}
        for place, spans in changed.items():
            doc, offset, _ = self.origins[place]
            docs.tokens[doc] = docs.tokens[doc].copy()
            rows, old = docs.tokens[doc][offset:], self.sentences[place].spans
            links_of_removed = {span: rows[span.start, links] for span in old if span not in spans}
            for start, end, _ in links_of_removed:
                rows[start:end, iob], rows[start:end, [kind, *links]] = _OUTSIDE, 0
            for new in sorted(set(spans) - set(old)):
                start, end, name = new
                rows[start:end, iob], rows[start:end, kind] = _INSIDE, get_string_id(name)
                rows[start, iob] = _BEGIN
                docs.strings.add(name)
                # A mention that is retyped or redrawn is still about the same thing.
                forerunners = [span for span in links_of_removed if span.overlaps(new)]
                if forerunner := max(forerunners, key=lambda span: links_of_removed[span].any(), default=None):
                    rows[start:end, links] = links_of_removed.pop(forerunner)
        for sentence in appended:
            docs.add(_doc_of(sentence))
        return bytes(docs.to_bytes()) if changed or appended else self.data


def read(source: Input) -> Layout | None:
    if source.suffix != ".spacy":
        return None
    try:
        from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START
        from spacy.strings import StringStore
        from spacy.tokens import DocBin
    except ImportError:
        raise MissingExtra("spacy") from None
    sentences: list[Sentence] = []
    origins: list[_Origin] = []
    try:
        _check_size(source)
        docs = DocBin(store_user_data=True).from_bytes(source.data)
        if not all(isinstance(part, list) for part in (docs.cats, docs.flags, docs.span_groups, docs.user_data)):
            raise TypeError
        if not all(isinstance(string, str) for string in docs.strings):
            raise TypeError
        if not {ENT_IOB, ENT_TYPE} <= set(docs.attrs):
            raise source.error("this DocBin holds no entities. Save it with the attributes ENT_IOB and ENT_TYPE.")
        strings = StringStore(docs.strings)
        for number, (array, spaces) in enumerate(zip(docs.tokens, docs.spaces, strict=True)):
            column = dict(zip(docs.attrs, array.T.tolist(), strict=True))
            words, gaps = [strings[key] for key in column[ORTH]], spaces.ravel().tolist()
            pairs = zip(column[ENT_IOB], column[ENT_TYPE], strict=True)
            tags = [Tag("B" if iob == _BEGIN else "I", strings[kind]) if kind else None for iob, kind in pairs]
            flags = column.get(SENT_START, [])
            firsts = [at for at, flag in enumerate(flags) if flag == 1 and at]
            if source.cutter.enabled and words and not any(flags[1:]):
                firsts = _cut(source.cutter, _text(words, gaps), spans_of(tags), number)
            bridged = [at for at in firsts if (tag := tags[at]) and tag.letter == "I"]
            for start, end in pairwise(sorted({0, len(words), *firsts}.difference(bridged))):
                text = _text(words[start:end], gaps[start:end])
                spans = spans_of(tags[start:end])
                tokens, unannotated = tuple(words[start:end]), _MISSING in column[ENT_IOB][start:end]
                sentences.append(Sentence(tokens, spans, number + 1, number, source=text, unannotated=unannotated))
                origins.append(_Origin(number, start, tuple(at - start for at in bridged if start < at < end)))
    except ValueError, KeyError, TypeError, IndexError, AssertionError, zlib.error:
        raise source.error("this is not a sound spaCy DocBin. Save it again with DocBin.to_disk.") from None
    if len(sentences) == len(docs):  # a Doc for each sentence says nothing about documents
        sentences = [sentence._replace(document=0) for sentence in sentences]
    return DocBinLayout(source, sentences, origins)


def _cut(cutter: Cutter, text: Text, spans: Spans, document: int) -> list[int]:
    """The tokens at which sentences start, in a Doc that does not say."""
    mentions = [(text.offsets[span.start][0], text.offsets[span.end - 1][1]) for span in spans]
    starts = {start for start, _ in cutter.cut_text(text.string, (0, len(text.string)), mentions, document)}
    return [at for at, (start, _) in enumerate(text.offsets) if start in starts and at]


def _check_size(source: Input) -> None:
    unpacker, rest, size = zlib.decompressobj(), source.data, 0
    while rest and not unpacker.eof:
        size += len(unpacker.decompress(rest, 1 << 26))
        rest = unpacker.unconsumed_tail
        if size > MAX_FILE_BYTES:
            raise source.error(f"it unpacks to over {MAX_FILE_BYTES:,} bytes, the limit. Split it into several.")


def _text(words: list[str], gaps: list[bool]) -> Text:
    spaced = [word + " " * gap for word, gap in zip(words, gaps, strict=True)]
    starts = accumulate(map(len, spaced), initial=0)
    return Text("".join(spaced), tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False)))


def _doc_of(sentence: Sentence) -> Any:
    from spacy.tokens import Doc, Span
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), list(sentence.tokens))
    doc.set_ents([Span(doc, *span) for span in sentence.spans])
    return doc
