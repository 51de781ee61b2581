"""How a line is cut into cells, and how a cell holds a tag."""

import csv
import re
from functools import lru_cache
from itertools import chain

from spanmend.corpus.formats.labels import Labels
from spanmend.corpus.formats.tagging import is_tag, lettered
from spanmend.corpus.schemes import UNTAGGED

_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon", "|": "bar"}
_FURTHER_LAYERS = re.compile(r"\|(O(?![^|])|[BIESLUMW][-_.:]).*")
_BETWEEN_TAGS = re.compile(r"[\s,;+]+")


class Splitter:
    """Cells with one separator between them. A cell may be empty or hold spaces."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.name = _NAMES[separator]
        self.is_csv = separator in ",;|"

    def raw(self, line: str) -> list[str]:
        """The cells as they are written."""
        return line.split(self.separator)

    def cells(self, line: str) -> list[str]:
        return self.raw(line)

    def extent(self, line: str, cells: slice) -> tuple[int, int]:
        """Where a run of cells starts and ends in the line."""
        raw = self.raw(line)
        start = sum(map(len, raw[: cells.start])) + cells.start
        return start, start + len(self.separator.join(raw[cells]))

    def table(self, lines: str, count: int, width: int) -> list[str] | None:
        """The cells of many lines in one list, with a filler after each row; None unless all rows have that width."""
        cells = self._flat(lines)
        regular = len(cells) == count * (width + 1) - 1 and cells[width :: width + 1].count("\n") == count - 1
        return cells if regular else None

    def _flat(self, lines: str) -> list[str]:
        return lines.replace("\n", f"{self.separator}\n{self.separator}").split(self.separator)

    def written(self, value: str, old: str = "") -> str:
        """A value as the cell that takes the place of `old`."""
        return value

    def can_hold(self, value: str) -> bool:
        return self.separator not in value


class Spaces(Splitter):
    """Cells with any run of spaces and tabs between them. Other white space belongs to tokens."""

    def __init__(self) -> None:
        super().__init__(" ")

    def raw(self, line: str) -> list[str]:
        return list(filter(None, line.replace("\t", " ").split(" ")))

    def extent(self, line: str, cells: slice) -> tuple[int, int]:
        found = list(re.finditer(r"[^ \t]+", line))[cells]
        return found[0].start(), found[-1].end()

    def _flat(self, lines: str) -> list[str]:
        return self.raw(lines.replace("\n", " \n "))

    def can_hold(self, value: str) -> bool:
        return " " not in value and "\t" not in value


class Quoted(Splitter):
    """Cells as spreadsheets write them. A quotation mark that is not closed in its line is just a token."""

    def __init__(self, separator: str) -> None:
        super().__init__(separator)
        edge = f"[^{separator}]"
        self._cell = re.compile(rf'(?<!{edge})(?: *+"(?:[^"]++|"")*+" *+(?!{edge})|{edge}*+)')

    def raw(self, line: str) -> list[str]:
        return self._cell.findall(line) if '"' in line else line.split(self.separator)

    def cells(self, line: str) -> list[str]:
        return [cell.strip()[1:-1].replace('""', '"') if _is_quoted(cell) else cell for cell in self.raw(line)]

    def _flat(self, lines: str) -> list[str]:
        if '"' not in lines:
            return super()._flat(lines)
        if f'{self.separator} "' in lines:
            return []
        try:
            rows = csv.reader(lines.split("\n"), delimiter=self.separator, strict=True)
            return list(chain.from_iterable([*row, "\n"] for row in rows))[:-1]
        except csv.Error:
            return []

    def written(self, value: str, old: str = "") -> str:
        needs_quotes = _is_quoted(old) or self.separator in value or '"' in value
        return '"' + value.replace('"', '""') + '"' if needs_quotes else value

    def can_hold(self, value: str) -> bool:
        return True


def _is_quoted(cell: str) -> bool:
    return '"' in cell and re.fullmatch(r' *+"(?:[^"]++|"")*+" *+', cell) is not None


@lru_cache(maxsize=10_000)
def holds_several_tags(cell: str) -> bool:
    """As `B-PER O` does, and a type such as `Job Title` does not."""
    words = _BETWEEN_TAGS.split(cell)
    goes_on_with_a_tag = any(word == "O" or (word[:2] in ("B-", "I-") and lettered(word)) for word in words[1:])
    return goes_on_with_a_tag or (len(words) > 1 and all(map(is_tag, words)))


class TagCell:
    """A cell that is a tag. Padding stays as it is. In B-ORG|B-LOC, the tag is the first."""

    def tag_in(self, cell: str) -> str:
        return (_FURTHER_LAYERS.sub("", cell) if "|" in cell else cell).strip()

    def further_tags(self, cell: str) -> list[str]:
        layers = _FURTHER_LAYERS.search(cell)
        return layers[0].strip().split("|")[1:] if layers else []

    def with_tag(self, cell: str, tag: str) -> str:
        return cell.replace(TagCell.tag_in(self, cell), tag, 1)

    def cannot_hold(self, tags: list[str]) -> str | None:
        distinct = dict.fromkeys(tags)
        garbled = (tag for tag in distinct if self.tag_in(self.with_tag("_", tag)) != tag or holds_several_tags(tag))
        odd = next(garbled, None)
        return odd and f"the tag {odd!r} cannot be written in this file"


class WholeCell(TagCell):
    """A cell that is a token's own tag, whatever signs it has in it."""

    def tag_in(self, cell: str) -> str:
        return cell.strip() or UNTAGGED

    def further_tags(self, cell: str) -> list[str]:
        return []

    def with_tag(self, cell: str, tag: str) -> str:
        return cell.replace(cell.strip(), tag, 1)

    def cannot_hold(self, tags: list[str]) -> str | None:
        return None


class NumberCell(TagCell):
    """A cell that is the number of a tag."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self._names = {str(number): name for number, name in labels.names.items()}

    def tag_in(self, cell: str) -> str:
        """The tag's name; an unknown number comes back as it is."""
        return self._names.get(cell.strip(), cell.strip())

    def with_tag(self, cell: str, tag: str) -> str:
        return super().with_tag(cell, str(self.labels.numbers[tag]))

    def cannot_hold(self, tags: list[str]) -> str | None:
        return self.labels.cannot_hold(tags)
