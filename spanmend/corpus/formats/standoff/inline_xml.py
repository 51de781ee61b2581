"""Mentions as tags in the text: `<ENAMEX TYPE="PER">Ada</ENAMEX>` as in OntoNotes and MUC, or `<PER>Ada</PER>`."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from spanmend.corpus.files.decoding import Encoded
from spanmend.corpus.formats.input import Input, quoted
from spanmend.corpus.formats.layout import Layout
from spanmend.corpus.formats.standoff import xml_names
from spanmend.corpus.formats.standoff.lines import split_lines
from spanmend.corpus.formats.standoff.marks import Mark, Move, StandoffLayout
from spanmend.corpus.formats.standoff.xml_documents import documents, stretches
from spanmend.corpus.formats.standoff.xml_editing import Editor
from spanmend.corpus.formats.standoff.xml_markup import NAME, Markup
from spanmend.corpus.formats.standoff.xml_mentions import Mentions
from spanmend.corpus.model import Sentence, Spans
from spanmend.errors import SpanmendError

_HEAD = 16_384
_ONTONOTES = re.compile(r"\s*<DOC DOCNO=")
_STARTS_WITH_MARKUP = re.compile(rf"\s*<(?:[?!]|{NAME}[\s>/])")
_STARTS_AS_JSON = re.compile(r'\s*(?:\[\s*)*+[{\[]\s*"')
_ELEMENT = re.compile(rf"<({NAME})[^<>]*+>[^<]*+</\1>|<(?i:enamex)\s")
_MARKUP_LINE = re.compile(r"(?:<[^<>]*+> *+)++")
_ROW = re.compile(r'[\t ,;|]"?(?:O|[BIES][-_][^\s<>]++)"?$|^(?:O|[BI]-\S++)\s++\S++$|^\S++ ++[0-9]{1,2}$')
_TAG_BESIDE_TAB = re.compile(r"\t(?:O|[BIES][-_][^\t]++)\t|\t[BIES][-_][^\t]++$")
_LAST_TAG = re.compile(r'[ ,;|]"?[BIES][-_]\S++$')
_CLOSED_NAME = re.compile(rf"</({NAME})>")
_OPENNLP = re.compile(r"(?<!\S)<START(?::[^\s<>]++)?> [^<\r\n]++<END>")
_HAREM_MENTION = re.compile(r"<(EM|em)\s[^<>]*?\b(?i:categ)\s*+=")
_OTHER_TAGS = re.compile(r"[ ,;|](?:O|[BI]-\w++)[ ,;|]")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^<>]{1,80}?encoding\s*=\s*["']([\w.-]{1,40})""")
_LABELS_ELSEWHERE = re.compile(
    r"""(?i:\s(?:start|begin|offset|charoffset|spans|startnode)\s*+=\s*+["']?[0-9]|offset(?:begin)?>)|=["'][BI]-\w"""
)
_MOST_COLUMNS = 6


class InlineLayout(StandoffLayout):
    def __init__(self, source: Input, encoded: Encoded, markup: Markup, mentions: Mentions, is_ontonotes: bool) -> None:
        self._encoded, self._markup, self._mentions, self._is_ontonotes = encoded, markup, mentions, is_ontonotes
        marks = [
            Mark(element.start + tag.skipped_start, element.end - tag.skipped_end, tag.type, key)
            for key, (element, tag) in enumerate(mentions.tags.items())
            if element.start < element.end
        ]
        found = stretches(markup, mentions, is_ontonotes=is_ontonotes)
        self._document_starts = [stretch.start for stretch in found]
        facts = {"format": "OntoNotes names" if is_ontonotes else "inline XML", "encoding": encoded.describe()}
        facts["type_attribute"] = ", ".join(sorted({tag.attribute for tag in mentions.tags.values()} - {""}))
        super().__init__(source, documents(markup, marks, found, has_words=is_ontonotes), facts)
        self.untouched = len(marks) - sum(len(sentence.spans) for sentence in self.sentences)
        self.untouched += mentions.count_in_asides()
        if attribute := mentions.unread_attribute:
            self.remarks.append(
                f"elements' names are read as the types. For their attribute, give --column {attribute}."
            )
        if markup.names_in_asides:
            self.remarks.append("notes within the text, and each <choice>'s later readings, are kept and not read.")
        if encoded is not source.encoded:
            self.texts = []  # whatever was guessed, the declaration holds

    @cached_property
    def _editor(self) -> Editor:
        return Editor(self._markup, self._mentions, is_ontonotes=self._is_ontonotes)

    def objection(self, sentence: int, spans: Spans) -> str | None:
        moves = self._moves_in_file(sentence, spans)
        for _, new in moves:
            if new and not self._encoded.can_encode(new.type):
                return f"the type {quoted(new.type)} cannot be written in {self._encoded.codec}, this file's encoding"
        return super().objection(sentence, spans) or self._editor.objection(moves)

    def rewrite(self, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
        if appended:
            raise self.cannot_append("only tags are ever changed in a file with inline markup")
        moves = [move for change in sorted(changes.items()) for move in self._moves_in_file(*change)]
        splices = self._editor.splices(moves)
        deletes_all = len(moves) == len(self._mentions.tags) and not any(new for _, new in moves)
        if deletes_all and moves and moves[0].old and not self._is_ontonotes and not _is_corpus_anyway(self._markup):
            # With no tag left, nothing would tell it from any other text.
            trace = self._editor.emptied(moves[0].old)
            splices = [trace if splice[:2] == trace[:2] else splice for splice in splices]
        return self._encoded.splice(self._markup.written, splices)

    def _moves_in_file(self, place: int, spans: Spans) -> list[Move]:
        """With offsets into the whole file's text."""
        origin = self._document_starts[self.document_of(place)]
        return [
            Move(old, new and new._replace(start=origin + new.start, end=origin + new.end))
            for old, new in self.moves(place, spans)
        ]


def read(source: Input) -> Layout | None:
    head = source.text[:_HEAD]
    if opennlp := _OPENNLP.search(head):
        raise source.error(
            f"this is OpenNLP's markup, as in {quoted(opennlp[0])}. "
            "Convert it to tags such as <person>Ada</person>, or to columns.",
            head.count("\n", 0, opennlp.start()) + 1,
        )
    is_ontonotes = _ONTONOTES.match(head) is not None or (source.suffix == ".name" and "<DOC" in head)
    is_markup = _STARTS_WITH_MARKUP.match(head) is not None
    if not is_markup and ("</" not in source.text or _STARTS_AS_JSON.match(head)):
        return None
    if _has_columns(head) or not (is_markup or _ELEMENT.search(source.text)):
        return None
    encoded, written = _as_declared(source)
    markup, mentions = _parsed(source, written, is_ontonotes=is_ontonotes)
    if is_ontonotes or mentions.stand_in_text() or _is_corpus_anyway(markup, mentions):
        if source.options.column:
            mentions.check_type_attribute(source.options.column)
        return InlineLayout(source, encoded, markup, mentions, is_ontonotes)
    if not is_markup or "</" not in written:
        return None
    raise source.error(
        'this markup has no mention as a tag in running text, such as <PER>Ada</PER> or <ENAMEX TYPE="PER">Ada'
        "</ENAMEX>. If it gives its mentions by offsets or in attributes, convert it to brat or to columns."
    )


def _parsed(source: Input, written: str, *, is_ontonotes: bool) -> tuple[Markup, Mentions]:
    harem = _HAREM_MENTION.search(written)
    markup = Markup(source, written, frozenset([harem[1]] if harem else []))
    mentions = Mentions(markup, is_ontonotes=is_ontonotes)
    if letters := mentions.letters_taken_for_markup():
        markup = Markup(source, written, markup.mention_names | letters)
        mentions = Mentions(markup, is_ontonotes=is_ontonotes)
    return markup, mentions


def _has_columns(head: str) -> bool:
    """Column files have markup too, on lines of its own, and now and then a token that looks like a tag."""
    lines = [line for line in map(str.strip, split_lines(head)) if line and not _MARKUP_LINE.fullmatch(line)]
    return 2 * sum(map(_is_row, lines)) > len(lines)


def _is_row(line: str) -> bool:
    if _ROW.search(line) or _TAG_BESIDE_TAB.search(line) or _ends_in_tag_with_markup(line):
        return True
    return "</" not in line and ("\t" in line or (line.count(" ") < _MOST_COLUMNS and bool(_OTHER_TAGS.search(line))))


def _ends_in_tag_with_markup(line: str) -> bool:
    """As `Ada B-<b>X</b>` does. In `<s>Plan B-52</s>`, the last word closes what was opened before it."""
    tag = _LAST_TAG.search(line) if line.count(" ") < _MOST_COLUMNS else None
    if tag is None:
        return False
    before = line[: tag.start()]
    return not any(f"<{name}" in before and f"<{name}" not in tag[0] for name in _CLOSED_NAME.findall(tag[0]))


def _is_corpus_anyway(markup: Markup, mentions: Mentions | None = None) -> bool:
    """Whether it has the structure of a corpus, and no sign of labels in some form that is not read."""
    if mentions and mentions.tags:
        return False
    keys = {element.key for element in markup.elements if element.close_start < element.close_end}
    has_structure = not keys.isdisjoint(xml_names.CONTAINERS | xml_names.SENTENCES | {"p"}) and "html" not in keys
    first = markup.elements[0] if markup.elements else markup.root
    is_enclosed = not markup.text[: first.start].strip() and not markup.root.has_text
    return has_structure and is_enclosed and not _LABELS_ELSEWHERE.search(markup.written)


def _as_declared(source: Input) -> tuple[Encoded, str]:
    """The file's encoding and text. A declaration yields to --encoding and to a byte-order mark."""
    found = None if source.options.encoding else _DECLARED_ENCODING.match(source.data)
    # Where UTF-8 is declared, a stray byte is announced as in any file. Where UTF-16 is, the file was saved again.
    if not found or found[1].lower().startswith(b"utf"):
        return source.encoded, source.text
    try:
        encoded = Encoded.of(source.data, found[1].decode())
        return encoded, encoded.decode()
    except SpanmendError, UnicodeError:
        raise source.error(f"it cannot be read as {found[1].decode()}, as it declares. Give --encoding.", 1) from None
