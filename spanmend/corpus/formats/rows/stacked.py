"""Nested mentions in a file of rows: several tags for each token, one for each depth.

They stand in columns of their own, or follow the first tag on the lines that need them: `I-ORG B-LOC`, `I-ORG|B-LOC`.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from spanmend.corpus.edits import Edit
from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.input import quoted
from spanmend.corpus.formats.rows.layout import RowLayout
from spanmend.corpus.formats.rows.scanner import RowScanner
from spanmend.corpus.formats.tagging import TagReading
from spanmend.corpus.model import Sentence, Span, Spans
from spanmend.corpus.nesting import Order, depths, inner_first, outer_first


def read_stacked(scanner: RowScanner, usual_scheme: str) -> StackedLayout:
    """All depths are read in one go, so that they agree on a scheme."""
    tagged, outside = scanner.tagged, scanner.roles.outside
    if scanner.roles.depths and (cell := _cell_with_bars(scanner)):
        problem = f"the cell {quoted(cell)} holds several tags, and --column all reads one from each column."
        raise scanner.source.error(f"{problem} Give each tag a column, or name one column.")
    owners: list[int] = []
    further: list[Sequence[str]] = []
    for place, lines in enumerate(tagged.lines):
        if scanner.further_tags.keys().isdisjoint(lines):
            continue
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
    return StackedLayout(scanner, TagReading(every.notation, spans, problems, unannotated), stacks)


def _cell_with_bars(scanner: RowScanner) -> str | None:
    cells = {*scanner.known_tags.layers, *chain.from_iterable(scanner.further_tags.values())}
    return min(filter(scanner.dialect.tag_cell.further_tags, cells), default=None)


class StackedLayout(RowLayout):
    """An edit keeps the file's own order of depths, and moves no mention that it does not have to."""

    def __init__(self, scanner: RowScanner, reading: TagReading, block_stacks: Sequence[list[Spans]]) -> None:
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

    def _in_tag_column(self, sentence: int) -> Spans:
        return self._stacks[sentence][0]

    def _stack(self, sentence: int, spans: Spans) -> list[Spans]:
        """The spans at each depth. There is at least one depth."""
        old, old_spans = _trimmed(self._stacks[sentence]), self.sentences[sentence].spans
        retyped = _retyped(old_spans, spans)
        kept = [tuple(span for span in map(retyped.get, layer, layer) if span in spans) for layer in old]
        staying = list(chain(*kept))
        new = [span for span in spans if span not in staying]
        # Columns that label the same words may be layers, such as coarse and fine types, and not depths.
        are_layers = self._columns and len({span.bounds for span in chain(*old)}) < sum(map(len, old))
        if are_layers or depths(chain(*old), self._order) != old:
            stack = _trimmed(depths(new, self._order, kept))
        else:
            stack = depths(staying + new, self._order)
        return self._within_depth(stack, spans)

    def _within_depth(self, stack: list[Spans], spans: Spans) -> list[Spans]:
        """The outermost first never takes more columns than it has to."""
        return depths(spans) if self._columns and len(stack) > self.depth else stack or [()]

    def objection(self, sentence: int, spans: Spans) -> str | None:
        stack = self._stack(sentence, spans)
        tokens = self.sentences[sentence].tokens
        at_cuts = (self._clash_at_cuts(sentence, layers) for layers in self._by_depth({sentence: stack}))
        objection = self._objection_to_stack(tokens, stack) or self._objection_of_twins(stack[0], len(tokens))
        return objection or next(filter(None, at_cuts), None)

    def _objection_to_stack(self, tokens: Sequence[str], stack: Sequence[Spans]) -> str | None:
        if self._columns and len(stack) > self.depth:
            return f"the mentions nest {len(stack)} deep, and this file has {self.depth} tag columns"
        tags = [self.notation.write(layer, len(tokens)) for layer in stack]
        if objection := next(filter(None, map(self._objection, stack, tags)), None):
            return objection
        for token, *own in () if self._columns else zip(tokens, *tags, strict=True):
            if len(own := self._without_outside(own)) > 1 and not self._can_follow(token, own):
                return f"the tags {', '.join(own)} would not be told apart on the line of {quoted(token)}"
        return None

    def _can_follow(self, token: str, tags: list[str]) -> bool:
        """Whether a line with all these tags after its token would be read so."""
        dialect = self.dialect
        if self._has_bars:
            return dialect.tag_cell.further_tags("|".join(tags)) == tags[1:]
        return all(map(dialect.splitter.can_hold, (token, *tags))) and dialect.are_layers(tags)

    def _by_depth(self, stacks: Mapping[int, Sequence[Spans]]) -> list[dict[int, Spans]]:
        """For each depth, the spans of these sentences and of their neighbours, whose tags may depend on them."""
        beside = {at for place in stacks for at in (place - 1, place + 1) if 0 <= at < len(self.sentences)}
        every = {place: self._stacks[place] for place in beside} | dict(stacks)
        layers = zip_longest(*every.values(), fillvalue=())
        return [dict(zip(every, layer, strict=True)) for layer in layers]

    def _splices_by_line(self, text: str, changes: Mapping[int, Spans]) -> list[Splice]:
        stacks = {place: self._stack(place, spans) for place, spans in changes.items()}
        by_depth = self._by_depth(stacks)
        as_read = self._by_depth({place: self._stacks[place] for place in changes})

        def rows(place: int, by_depth: Sequence[Mapping[int, Spans]]) -> list[list[str]]:
            tags = (self._tags_in_place(place, layers) for layers in by_depth)
            return list(map(self._without_outside, zip(*tags, strict=True)))

        wanted: dict[int, list[str]] = {}
        for place in changes:
            for layers in by_depth:
                self._refuse_clash_at_cuts(place, layers)
            wanted.update(zip(self.lines[place], rows(place, by_depth), strict=True))
            if place + 1 in self.after_cuts and (first := rows(place + 1, by_depth)[0]) != rows(place + 1, as_read)[0]:
                wanted[self.lines[place + 1][0]] = first
        of_twins = self._twin_splices(text, {place: stack[0] for place, stack in stacks.items()})
        return self._in_file(text, wanted, self._restack) + of_twins

    def _restack(self, line: str, tags: list[str]) -> list[Splice]:
        return self._in_columns(line, tags) if self._columns else self._after_first_tag(line, tags)

    def _in_columns(self, line: str, tags: list[str]) -> list[Splice]:
        splitter, cells, first = self._cells(line)
        columns = [column + first.start - self.dialect.roles.tag for column in (self.dialect.roles.tag, *self._columns)]
        wanted = dict.fromkeys(columns, self.outside) | dict(zip(columns, tags, strict=False))
        splices = []
        for at in (at for at in columns if at < len(cells)):
            splices += self._retag_cell(line, splitter, cells, slice(at, at + 1), wanted[at])
        for at in range(len(cells), columns[len(tags) - 1] + 1):  # a row that was cut short after its last mention
            splices.append(Splice(len(line), len(line), splitter.separator + splitter.written(wanted.get(at, "_"))))
        return splices

    def _after_first_tag(self, line: str, tags: list[str]) -> list[Splice]:
        splitter, cells, first = self._cells(line)
        tag_cell, cell = self.dialect.tag_cell, splitter.separator.join(cells[first])
        following = self.dialect.tags_after(cells, first)
        old = self._without_outside([tag_cell.tag_in(cell), *tag_cell.further_tags(cell), *following])
        if len(old) == len(tags) and all(map(self.is_same, (tag or self.outside for tag in old), tags)):
            return []
        start, end = splitter.extent(line, slice(first.start, first.stop + len(following)))
        old_first = line[slice(*splitter.extent(line, first))]
        if self._has_bars:
            return [Splice(start, end, splitter.written(cell.replace(cell.strip(), "|".join(tags), 1), old_first))]
        # Where any white space separates cells, the new ones are set off as the first tag is.
        gap = line[start - 1] if splitter.separator == " " else splitter.separator
        new_cells = [tag_cell.with_tag(cell, tags[0]), *tags[1:]]
        return [Splice(start, end, gap.join(splitter.written(new, old_first) for new in new_cells))]

    def _without_outside(self, tags: Sequence[str]) -> list[str]:
        """Less those at the end that say nothing."""
        kept = list(tags)
        while len(kept) > 1 and kept[-1] in (self.outside, ""):
            kept.pop()
        return kept

    def _rows(self, sentence: Sentence, blank: list[str], name: str) -> Iterator[str]:
        stack = self._within_depth(depths(sentence.spans, self._order), sentence.spans)
        if objection := self._objection_to_stack(sentence.tokens, stack):
            raise self.cannot_append(objection)
        tags = (self.notation.write(layer, len(sentence.tokens)) for layer in stack)
        for line, *own in zip(super()._rows(sentence._replace(spans=stack[0]), blank, name), *tags, strict=True):
            for start, end, new in reversed(self._restack(line, self._without_outside(own))):
                line = line[:start] + new + line[end:]
            yield line


def _retyped(old: Spans, new: Spans) -> dict[Span, Span]:
    """What each mention becomes that only changes its type."""
    pairs = ((*part.removed, *part.added) for part in Edit.between(old, new).parts())
    return {pair[0]: pair[1] for pair in pairs if len(pair) == 2 and pair[0].bounds == pair[1].bounds}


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
