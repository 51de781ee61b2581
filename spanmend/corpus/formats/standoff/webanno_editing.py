"""Moves as changes to the cells of a WebAnno TSV file, with an annotation's other features and its links in step."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice, line_end_of
from spanmend.corpus.formats.standoff.lines import line_extents
from spanmend.corpus.formats.standoff.marks import Mark, Move
from spanmend.corpus.formats.standoff.webanno_header import FIRST_FEATURE, Feature
from spanmend.corpus.formats.standoff.webanno_table import (
    ADDRESS,
    EMPTY,
    NO_VALUE,
    REFERENCE,
    Annotation,
    SubToken,
    Table,
    entries,
    escaped,
    utf16_length,
    value_and_id,
)
from spanmend.corpus.text.sentences import Extent

_IDS = re.compile(r"\[([0-9]{1,12})\]")


class _Plan(NamedTuple):
    """What an annotation becomes. One that is deleted has no rows."""

    type: str
    id: str
    rows: list[int]


class Editor:
    """Makes one set of moves. A mark's key is its annotation's place in the table."""

    def __init__(self, table: Table, types: Feature, written: str) -> None:
        self.table, self.types, self.written = table, types, written
        self.slot_targets = types.layer.slot_targets
        self.fresh_ids = count(max(map(int, _IDS.findall(written)), default=0) + 1)
        self.cells: dict[int, list[str]] = {}
        """The rows that were opened for editing. New ones are numbered on from the file's last line."""
        self.row_above: dict[int, int] = {}
        """For each new row, the old one that it follows."""

    def splices(self, moves: Sequence[Move]) -> Iterator[Splice]:
        annotations = self.table.annotations
        pairs = [(annotations[old.key] if old else Annotation("", "", 0, 0, [], 0), new) for old, new in moves]
        plans = self._with_ids({annotation: self._plan(annotation, new) for annotation, new in pairs})
        self._redirect_references(plans)
        values = {annotation: self._values(annotation, plan) for annotation, plan in plans.items()}
        for annotation, plan in plans.items():
            for row in set(annotation.rows) - set(plan.rows):
                self._take_off(annotation, row)
        arrivals = []
        for annotation, plan in plans.items():
            for row in plan.rows:
                if row in annotation.rows:
                    self._respell(annotation, row, values[annotation], plan.id)
                else:
                    arrivals.append((annotation, row))
        for annotation, plan in plans.items():
            annotation.id = plan.id
        for annotation, row in arrivals:
            self._put_on(annotation, row, values[annotation])
        extents, line_end = line_extents(self.written), line_end_of(self.written)
        for row, cells in self.cells.items():
            if row in self.row_above:
                end = extents[self.row_above[row]][1]
                yield Splice(end, end, line_end + "\t".join(cells))
            else:
                yield Splice(*extents[row], "\t".join(cells))

    def _row(self, row: int) -> list[str]:
        if row not in self.cells:
            self.cells[row] = self.table.cells(row)
        return self.cells[row]

    def _plan(self, annotation: Annotation, new: Mark | None) -> _Plan:
        if not new:
            return _Plan("", "", [])
        return _Plan(new.type, annotation.id, annotation.rows if new.key >= 0 else self._rows_under(new))

    def _with_ids(self, plans: dict[Annotation, _Plan]) -> dict[Annotation, _Plan]:
        """An annotation needs an id once it has several rows or shares one, even if it was not itself edited."""
        sharing: dict[int, list[Annotation]] = defaultdict(list)
        for annotation, plan in plans.items():
            for row in plan.rows:
                sharing[row].append(annotation)
        in_need = [annotation for annotation, plan in plans.items() if len(plan.rows) > 1]
        for row, planned in sharing.items():
            stack = planned + [other for other in self.table.stacks.get(row, ()) if other not in plans]
            if len(stack) > 1 and any(row not in annotation.rows for annotation in planned):
                in_need += stack
        numbered = dict(plans)
        for annotation in dict.fromkeys(in_need):
            if not annotation.id:
                plan = plans.get(annotation, _Plan(annotation.type, "", annotation.rows))
                numbered[annotation] = plan._replace(id=str(next(self.fresh_ids)))
        return numbered

    def _rows_under(self, mark: Mark) -> list[int]:
        tokens = self.table.tokens
        first = bisect_right(tokens, mark.start, key=lambda token: token[1])
        rows = []
        for number in range(first, bisect_left(tokens, (mark.end,))):
            start, end = tokens[number]
            covered = max(start, mark.start), min(end, mark.end)
            rows.append(self.table.token_rows[number] if covered == (start, end) else self._sub_token(number, covered))
        return rows

    def _sub_token(self, number: int, extent: Extent) -> int:
        """The row for a part of a token. A new one comes after the others, whose addresses thus stay."""
        table = self.table
        token_row, siblings = table.token_rows[number], table.sub_tokens.setdefault(number, [])
        if known := next((sibling for sibling in siblings if sibling.extent == extent), None):
            return known.row
        row, cells = len(table.lines) + len(self.row_above), table.cells(token_row)
        token_start = table.tokens[number][0]
        start, end = (table.offsets(token_row)[0] + utf16_length(table.text[token_start:edge]) for edge in extent)
        identity = [f"{cells[ADDRESS]}.{len(siblings) + 1}", f"{start}-{end}", escaped(table.text[slice(*extent)])]
        self.cells[row] = [*identity, *[EMPTY] * (table.header.width - FIRST_FEATURE), *cells[table.header.width :]]
        self.row_above[row] = self.row_above.get(siblings[-1].row, siblings[-1].row) if siblings else token_row
        siblings.append(SubToken(row, extent))
        return row

    def _redirect_references(self, plans: dict[Annotation, _Plan]) -> None:
        """A reference gives the first row of what it points to, and a relation stands in its target's first row."""
        moved = {old: plan for old, plan in plans.items() if plan.rows and (plan.id, plan.rows) != (old.id, old.rows)}
        layers = self.table.header.references()
        relocations = []
        for row, column in self.table.references if moved else ():
            cell = self.table.cells(row)[column]
            redirected = REFERENCE.sub(partial(self._redirected, row, column, moved), cell)
            if redirected != cell:
                self._row(row)[column] = redirected
            for place, reference in enumerate(REFERENCE.finditer(cell)):
                target = self.table.ends_of(reference, row, column)[1]
                if target in moved and (new_row := moved[target].rows[0]) != row:
                    relocations.append((place, row, new_row, list(layers[column].features)))
        arrivals = []
        for place, row, new_row, columns in reversed(relocations):  # from the back, so that the places stay right
            arrivals.append((new_row, {column: self._pop(row, column, place) for column in columns}))
        for row, relation in reversed(arrivals):
            for column, entry in relation.items():
                self._set(row, column, [*self._entries(row, column), entry or NO_VALUE])

    def _redirected(self, row: int, column: int, moved: dict[Annotation, _Plan], reference: re.Match[str]) -> str:
        address, own_id, target_id = reference.groups("")
        pointed_to, target = self.table.ends_of(reference, row, column)
        if pointed_to not in moved and target not in moved:
            return reference[0]
        if pointed_to in moved:
            address, own_id = self._row(moved[pointed_to].rows[0])[ADDRESS], moved[pointed_to].id
        if target in moved:
            target_id = moved[target].id
        if not own_id and not target_id:
            return address
        is_relation = target is not None or reference[3] is not None
        return f"{address}[{own_id or 0}_{target_id or 0}]" if is_relation else f"{address}[{own_id}]"

    def _values(self, annotation: Annotation, plan: _Plan) -> dict[int, str]:
        """By column, without the id. A feature that the file leaves out for this annotation stays out."""
        values = {}
        for column in self.types.layer.features:
            if not annotation.rows:
                values[column] = EMPTY if column + 1 in self.slot_targets else NO_VALUE
            elif (place := self._place(annotation, annotation.rows[0], column)) is not None:
                entry = self._entries(annotation.rows[0], column)[place]
                values[column] = entry if column in self.slot_targets else value_and_id(entry)[0]
        if plan.type != annotation.type:
            values[self.types.column] = escaped(plan.type)
        return values

    def _take_off(self, annotation: Annotation, row: int) -> None:
        for column in self.types.layer.features:
            if (place := self._place(annotation, row, column)) is not None:
                self._pop(row, column, place)
        self.table.stacks[row].remove(annotation)

    def _respell(self, annotation: Annotation, row: int, values: dict[int, str], own_id: str) -> None:
        for column, value in values.items():
            if (place := self._place(annotation, row, column)) is not None:
                stacked = self._entries(row, column)
                stacked[place] = self._entry(column, value, own_id)
                self._set(row, column, stacked)

    def _put_on(self, annotation: Annotation, row: int, values: dict[int, str]) -> None:
        """A cell's entries go with the row's annotations by their order, so one with no value holds its place."""
        stack = self.table.stacks.setdefault(row, [])
        for column in self.types.layer.features:
            stacked, blank = self._entries(row, column), self._blank(column)
            if column in values or (stacked and len(stacked) == len(stack)):
                stacked = stacked or [self._entry(column, blank, other.id) for other in stack]
                self._set(row, column, [*stacked, self._entry(column, values.get(column, blank), annotation.id)])
        stack.append(annotation)

    def _blank(self, column: int) -> str:
        """For a feature with no value. A slot has two columns."""
        return EMPTY if column in self.slot_targets or column + 1 in self.slot_targets else NO_VALUE

    def _entry(self, column: int, value: str, own_id: str) -> str:
        return f"{value}[{own_id}]" if own_id and column not in self.slot_targets else value

    def _place(self, annotation: Annotation, row: int, column: int) -> int | None:
        """Which of a cell's entries is the annotation's, if any is."""
        stack, stacked = self.table.stacks[row], self._entries(row, column)
        if len(stacked) == len(stack) and (column in self.slot_targets or not annotation.id):
            return stack.index(annotation)
        return next((place for place, entry in enumerate(stacked) if value_and_id(entry)[1] == annotation.id), None)

    def _entries(self, row: int, column: int) -> list[str]:
        return entries(self._row(row)[column])

    def _set(self, row: int, column: int, stacked: Sequence[str]) -> None:
        self._row(row)[column] = "|".join(stacked) or EMPTY

    def _pop(self, row: int, column: int, place: int) -> str:
        stacked = self._entries(row, column)
        self._set(row, column, stacked[:place] + stacked[place + 1 :])
        return "".join(stacked[place : place + 1])
