"""Sentences in a file whose breaks are only between documents, or that has none.

Tags are read over each whole block of rows, and the block is cut afterwards, so that no cut falls inside a mention.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.formats.tagging import NOT_ANNOTATED, TagReading
from spanmend.corpus.model import Sentence, Span
from spanmend.corpus.text.sentences import Cutter, Extent

_FULL_STOPS = frozenset(".!?。！？।؟።")
_SHORTEST_DOCUMENT = 60
"""In tokens, for a block that also has several full stops."""
_LONGER_THAN_SENTENCES = 200
"""In tokens, for the average block, whatever its punctuation."""


class Rows(NamedTuple):
    """A file's sentences, and where they stand."""

    sentences: list[Sentence]
    lines: list[Sequence[int]]
    """For each sentence, the line of each token."""
    after_cuts: frozenset[int] = frozenset()
    """The sentences that nothing in the file separates from the one before."""


def sentences_of(scanner: RowScanner, reading: TagReading) -> Rows:
    """The blocks that were scanned, cut further if they are not sentences already."""
    tagged, cutter = scanner.tagged, scanner.source.cutter
    blocks = Rows(tagged.sentences(reading), tagged.lines)
    has_parse_trees = scanner.dialect.format.startswith("CoNLL")
    if not cutter.enabled or has_parse_trees:
        return blocks
    if not (scanner.marks or _has_no_break(scanner) or _are_documents(blocks.sentences)):
        return blocks
    unannotated_lines = [
        line
        for place in sorted(reading.unannotated)
        for line, tag in zip(tagged.lines[place], tagged.tags[place], strict=True)
        if tag == NOT_ANNOTATED
    ]
    return _cut(blocks, cutter, scanner.marks, unannotated_lines)


def _has_no_break(scanner: RowScanner) -> bool:
    """Whether the file is one block, with nothing to say that this is one sentence."""
    ids_number_sentences = any(map(str.isdecimal, scanner.id_stem))
    names_sentences = scanner.roles.sentence is not None or ids_number_sentences or scanner.has_sentence_flags
    if len(scanner.tagged.tokens) != 1 or names_sentences:
        return False
    closing = scanner.source.text[-10:].replace("\r\n", "\n")
    return not closing.endswith(("\n\n", "\r\r"))


def _are_documents(blocks: Sequence[Sentence]) -> bool:
    """Whether most of the text lies in blocks that are plainly more than a sentence."""
    lengths = [len(block.tokens) for block in blocks]
    if sum(lengths) > _LONGER_THAN_SENTENCES * len(blocks):
        return True
    long_blocks = [block.tokens for block in blocks if len(block.tokens) >= _SHORTEST_DOCUMENT]
    return 2 * sum(len(tokens) for tokens in long_blocks if _has_several_sentences(tokens)) > sum(lengths)


def _has_several_sentences(tokens: Sequence[str]) -> bool:
    are_characters = max(map(len, tokens)) == 1
    if are_characters and len(tokens) < 2 * _SHORTEST_DOCUMENT:
        return False
    return sum(token in _FULL_STOPS and following not in _FULL_STOPS for token, following in pairwise(tokens)) > 2


def _cut(blocks: Rows, cutter: Cutter, marked_lines: Sequence[int], unannotated_lines: Sequence[int]) -> Rows:
    """Cut before each of the marked lines, or by the text if there are none."""
    sentences: list[Sentence] = []
    all_lines: list[Sequence[int]] = []
    after_cuts: set[int] = set()
    for number, (block, lines) in enumerate(zip(blocks.sentences, blocks.lines, strict=True)):
        mentions = [(span.start, span.end) for span in block.spans]
        if marked_lines:
            starts = [bisect_left(lines, line) for line in _among(marked_lines, lines)]
            extents = cutter.cut_at(starts, (0, len(lines)), mentions, number)
        else:
            extents = cutter.cut_tokens(block.tokens, mentions, number)
        after_cuts.update(range(len(sentences) + 1, len(sentences) + len(extents)))
        sentences += _parts(block, lines, extents, unannotated_lines)
        all_lines += [lines[start:end] for start, end in extents]
    return Rows(sentences, all_lines, frozenset(after_cuts))


def _among(numbers: Sequence[int], lines: Sequence[int]) -> Sequence[int]:
    return numbers[bisect_left(numbers, lines[0]) : bisect_right(numbers, lines[-1])]


def _parts(
    block: Sentence, lines: Sequence[int], extents: Sequence[Extent], unannotated_lines: Sequence[int]
) -> Iterator[Sentence]:
    span_starts = [span.start for span in block.spans]
    malformed_tokens = [tag.token for tag in block.malformed]
    for start, end in extents:
        spans = block.spans[bisect_left(span_starts, start) : bisect_left(span_starts, end)]
        malformed = block.malformed[bisect_left(malformed_tokens, start) : bisect_left(malformed_tokens, end)]
        yield Sentence(
            block.tokens[start:end],
            tuple([Span(span.start - start, span.end - start, span.type) for span in spans]),
            lines[start],
            block.document,
            tuple([tag._replace(token=tag.token - start) for tag in malformed]),
            record=block.record,
            unannotated=block.unannotated and bool(_among(unannotated_lines, lines[start:end])),
        )
