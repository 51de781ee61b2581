"""Nested mentions in a file of rows: several tags for each token, one for each depth.

They stand in columns of their own, or follow the first tag on the lines that need them: `I-ORG B-LOC`, `I-ORG|B-LOC`.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from spanmend.corpus.decoding import Splice
from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.nesting import Order, depths, first_overlap, inner_first, outer_first
from spanmend.corpus.tagging import Reading


def read_stacked(scanner: RowScanner, usual_scheme: str) -> StackedLayout:
    """All depths are read in one go, so that they agree on a scheme."""
    tagged, outside = scanner.tagged, scanner.roles.outside
    owners: list[int] = []
    further: list[Sequence[str]] = []
    for place, lines in enumerate(tagged.lines):
        rows = [scanner.further_tags.get(line, ()) for line in lines]
        for tags in zip_longest(*rows, fillvalue=outside):
            owners.append(place)
            further.append([tag.strip() or outside for tag in tags])
    every = tagged.read(scanner.source, usual_scheme, further)

    count = len(tagged.lines)
    stacks = [[spans] for spans in every.spans[:count]]
    problems = {place: found for place, found in every.problems.items() if place < count}
    for row, place in enumerate(owners, count):
        stacks[place].append(every.spans[row])
        if row in every.problems:
            problems[place] = sorted([*problems.get(place, ()), *every.problems[row]])
    spans = [tuple(sorted(set(chain.from_iterable(stack)))) for stack in stacks]
    unannotated = [place for place in every.unannotated if place < count]
    return StackedLayout(scanner, Reading(every.notation, spans, problems, unannotated), stacks)


class StackedLayout(RowLayout):
    """An edit keeps the file's own order of depths, and moves no mention that it does not have to."""

    def __init__(self, scanner: RowScanner, reading: Reading, block_stacks: Sequence[list[Spans]]) -> None:
        super().__init__(scanner, reading)
        self.can_nest, self._columns = True, self.dialect.roles.depths
        self._has_bars = bool(scanner.known_tags.layers)
        self._stacks = _stacks_by_sentence(self.sentences, scanner.tagged.tokens, block_stacks)
        self.inner = {
            place: inner
            for place, stack in enumerate(self._stacks)
            if (inner := tuple(span for span in self.sentences[place].spans if span not in stack[0]))
        }
        if self._columns:
            self.layer_kind, self.depth, self.other_columns = "nested", 1 + len(self._columns), ()
            names = map(self.dialect.roles.name, (self.dialect.roles.tag, *self._columns))
            self.facts = {**self.facts, "tag_column": ", ".join(names), "other_tag_columns": ""}

    @cached_property
    def _order(self) -> Order:
        """Whether the first tag is mostly the outermost mention's, or the innermost's."""
        nested = [_trimmed(self._stacks[place]) for place in self.inner]
        return max(
            (outer_first, inner_first),
            key=lambda order: sum(depths(chain(*stack), order) == stack for stack in nested),
        )

    def _stack(self, sentence: int, spans: Spans) -> list[Spans]:
        old = _trimmed(self._stacks[sentence])
        kept = [tuple(span for span in layer if span in spans) for layer in old]
        staying = list(chain(*kept))
        new = [span for span in spans if span not in staying]
        follows_order = depths(chain(*old), self._order) == old
        stack = depths(staying + new, self._order) if follows_order else _trimmed(depths(new, self._order, kept))
        # The outermost first never takes more columns than it has to.
        return depths(spans) if self._columns and len(stack) > self.depth else stack

    def objection(self, sentence: int, spans: Spans) -> str | None:
        stack = self._stack(sentence, spans)
        if self._columns and len(stack) > self.depth:
            return f"the mentions nest {len(stack)} deep, and this file has {self.depth} tag columns"
        if self.dialect.roles.types and len(stack) > 1:
            return "the mentions overlap, which this file cannot store"
        objections = (self._objection(layer, self.tags(sentence, layer)) for layer in stack)
        return next(filter(None, objections), None) or self._clash_at_cuts(sentence, {sentence: spans})

    def _splices_by_line(self, text: str, changes: Mapping[int, Spans]) -> list[Splice]:
        wanted: dict[int, Sequence[str]] = {}
        for place, spans in changes.items():
            tags = [self.tags(place, layer) for layer in self._stack(place, spans) or [()]]
            wanted.update(zip(self.lines[place], zip(*tags, strict=True), strict=True))
        restack = self._in_columns if self._columns else self._after_first_tag
        return self._in_file(text, wanted, restack)

    def _in_columns(self, line: str, tags: Sequence[str]) -> list[Splice]:
        splitter, cells, first = self._cells(line)
        splices = []
        for column, tag in zip_longest((self.dialect.roles.tag, *self._columns), tags, fillvalue=self.outside):
            at = int(column) + first.start - self.dialect.roles.tag
            if at < len(cells):
                splices += self._retag_cell(line, splitter, cells, slice(at, at + 1), tag)
            elif at < first.start + len(tags):  # a row that was cut short after its last mention
                splices.append(Splice(len(line), len(line), splitter.separator + splitter.written(tag)))
        return splices

    def _after_first_tag(self, line: str, tags: Sequence[str]) -> list[Splice]:
        splitter, cells, place = self._cells(line)
        if not self._has_bars:
            place = slice(place.start, len(cells))
        old = [tag.strip() for cell in cells[place] for tag in cell.split("|")]
        new = self._without_outside(tags)
        if self._without_outside(old) == new:
            return []
        start, end = splitter.extent(line, place)
        written = ["|".join(new)] if self._has_bars else new
        return [Splice(start, end, splitter.separator.join(map(splitter.written, written)))]

    def _without_outside(self, tags: Sequence[str]) -> list[str]:
        """Less those at the end that say nothing."""
        kept = list(tags)
        while len(kept) > 1 and kept[-1] in (self.outside, ""):
            kept.pop()
        return kept

    def _more_rows(self, text: str, sentences: Sequence[Sentence]) -> str:
        if any(first_overlap(sentence.spans) for sentence in sentences):
            raise self.cannot_append("one of them has nested mentions")
        return super()._more_rows(text, sentences)


def _trimmed(stack: Sequence[Spans]) -> list[Spans]:
    """Without the empty depths at its end."""
    last = max((depth for depth, spans in enumerate(stack, 1) if spans), default=0)
    return list(stack[:last])


def _stacks_by_sentence(
    sentences: Sequence[Sentence], blocks: Sequence[Sequence[str]], stacks: Sequence[list[Spans]]
) -> Sequence[list[Spans]]:
    """A block of rows may have been cut into several sentences."""
    if len(sentences) == len(blocks):
        return stacks
    cut, following = [], iter(sentences)
    for tokens, stack in zip(blocks, stacks, strict=True):
        layers, start = list(map(set, stack)), 0
        while start < len(tokens):
            sentence = next(following)
            cut.append([tuple(span for span in sentence.spans if span.shifted(start) in layer) for layer in layers])
            start += len(sentence.tokens)
    return cut
