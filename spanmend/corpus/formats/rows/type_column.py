"""Tags in two columns, as spaCy's `ent_iob_` and `ent_type_`: the letter in one, and the type in the other."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from spanmend.corpus.files.decoding import Splice
from spanmend.corpus.formats.rows.cells import Splitter
from spanmend.corpus.formats.tagging import LETTERS, NOT_ANNOTATED, is_tag

_LETTER_NAME = re.compile(r"(?i)(.*[_ ])?(iob2?|bio|biluo|prefix)_?")
_TYPE_NAME = re.compile(r"(?i)(ent(ity)?|ner?)[_ ]?type_?")
_NO_TYPE = ("", "O", "_", "-", "None", "nan")
_NO_LETTER = ("O", "", NOT_ANNOTATED)


class TypeColumn(NamedTuple):
    letter: int
    type: int
    filler: str | None
    """What stands for the type outside mentions; None where such rows end before that cell."""

    def tag_in(self, cells: Sequence[str]) -> str:
        return joined(cells[self.letter], cells[self.type] if self.type < len(cells) else "")

    def cells(self, tag: str) -> tuple[str, str | None]:
        letter, _, kind = tag.partition("-")
        return letter, kind or self.filler

    def splices(self, line: str, splitter: Splitter, tag: str) -> list[Splice]:
        """What gives a row this tag."""
        cells = splitter.cells(line)
        letter, kind = self.cells(tag)
        splices = [_replaced(line, splitter, self.letter, letter)]
        if self.type < len(cells) and kind is not None:
            splices.append(_replaced(line, splitter, self.type, kind))
        elif self.type < len(cells) or kind is not None:
            kept = splitter.extent(line, slice(0, self.type))[1]
            end = splitter.extent(line, slice(0, len(cells)))[1]
            splices.append(Splice(kept, end, "" if kind is None else splitter.separator + splitter.written(kind)))
        return sorted(splices)


def joined(letter: str, kind: str) -> str:
    """The two cells as one tag. spaCy leaves both empty for a token that has no entity information."""
    letter, kind = letter.strip(), kind.strip()
    return (letter or NOT_ANNOTATED) if kind in _NO_TYPE else f"{letter}-{kind}"


def _replaced(line: str, splitter: Splitter, column: int, value: str) -> Splice:
    start, end = splitter.extent(line, slice(column, column + 1))
    old = splitter.cells(line)[column]
    return Splice(start, end, splitter.written(old.replace(old.strip(), value, 1), line[start:end]))


def find_type_column(rows: Sequence[Sequence[str]], names: Sequence[str], expected: int | None) -> TypeColumn | None:
    """The first such pair. With no mention to show it, it takes a header, or that the letter's column is `expected`."""
    width = max(Counter(map(len, rows)).most_common(1)[0][0], 1)
    by_name = [at for at, name in enumerate(names) if _TYPE_NAME.fullmatch(name)]
    rows = [row for row in rows if width - 1 <= len(row) <= width + 1]
    for at in range(width):
        if not all(row[at].strip() in (*LETTERS, *_NO_LETTER) for row in rows[:5] if at < len(row)):
            continue
        is_named = bool(by_name) and at < len(names) and _LETTER_NAME.fullmatch(names[at]) is not None
        columns = list(zip_longest(*rows))
        for beside in (*by_name, at + 1, at - 1):
            is_placed = beside != at and 0 <= beside < len(columns) and len(columns) > 2
            if is_placed and _go_together(columns[at], columns[beside], is_expected=is_named or at == expected):
                pairs = zip(columns[at], columns[beside], strict=True)
                fillers = Counter(kind and kind.strip() for letter, kind in pairs if (letter or "").strip() == "O")
                usual = next((kind for kind, _ in fillers.most_common() if kind is None or kind in _NO_TYPE), "_")
                return TypeColumn(at, beside, None if usual is None and beside > at else usual or "")
    return None


def _go_together(letters: Sequence[str | None], types: Sequence[str | None], *, is_expected: bool) -> bool:
    """Whether there is a type where there is a letter and nowhere else, but for a few slips."""
    typed = untyped = slips = 0
    for (letter_cell, type_cell), times in Counter(zip(letters, types, strict=True)).items():
        letter, kind = (letter_cell or "").strip(), (type_cell or "").strip()
        if letter in LETTERS and any(map(str.isalpha, kind)) and kind not in _NO_TYPE and not is_tag(kind):
            typed += times
        elif letter in _NO_LETTER and kind in _NO_TYPE:
            untyped += times * (letter == "O")
        else:
            slips += times
    is_shown = typed > slips and untyped > slips and slips <= max(1, 0.2 * typed)
    return is_shown or (is_expected and slips <= 0.1 * len(letters))
