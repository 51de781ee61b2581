"""What the names of columns say about them."""

import re
from collections.abc import Sequence

from spanmend.corpus.formats.rows.cells import Splitter
from spanmend.corpus.formats.tagging import is_tag

TOKEN_NAMES = (re.compile(r"(?i)(token|word|form|char(acter)?)s?|tok"), re.compile(r"(?i)text|term|surface"))
TAG_NAME = re.compile(r"(?i)(.*:)?((ner?|entity|bio|iob2?)([-_ :].*|tags?|labels?)?|tags?|labels?|entities|class)")
PART_OF_SPEECH_NAME = re.compile(r"(?i)[ux]?pos([-_ ]?tags?)?")
_NUMBERING = r"[ _.-]?(#|id|idx|no\.?|nr|num|number|index)?"
SENTENCE_NAME = re.compile(rf"(?i)sent(ence)?{_NUMBERING}|sid")
DOCUMENT_NAME = re.compile(rf"(?i)(doc(ument)?|article|file(_?name)?){_NUMBERING}")
SETTLED = r"adjudicat\w*|consensus|curat(ed|ion)|final|resolved|agreed"
"""Words for the version that several annotators ended with."""
_GOLD = re.compile(
    rf"gold.*|(ground)?truth|true(tags?|labels?)?|actual|ref|reference|correct|expected|manual|human|{SETTLED}"
)
_PREDICTED = re.compile(r"y?pred(?!icate).*|guess(ed)?|hyp(othesis)?|sys(tem)?|model|output|auto(matic)?|y?hat")
_WORD_IN_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DECLARED_NAMES = re.compile(r"#\s*global\.columns\s*=(.*)")


def says_gold(name: str) -> bool:
    return _has_word(name, _GOLD) and not says_predicted(name)


def says_predicted(name: str) -> bool:
    return _has_word(name, _PREDICTED)


def _has_word(name: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word.lower()) for word in _WORD_IN_NAME.findall(name))


def named(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(name)]


def declared_names(lines: list[str]) -> list[str]:
    """The names of the columns in CoNLL-U Plus."""
    return next((found[1].split() for found in map(_DECLARED_NAMES.match, lines[:5]) if found), [])


def find_header(lines: list[str], splitter: Splitter) -> tuple[int, list[str]]:
    """The number of the line that names the columns, and the names. Titles may stand above it, but no tags."""
    untagged: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines[:20], 1):
        cells = splitter.cells(line)
        if len(cells) > 1 and any(cells) and not cells[0].startswith(("# ", "##")):
            if is_header(cells) and not _ends_like_a_row(cells, lines[number:]):
                return number, cells
            if any(is_tag(cell.strip()) for cell in cells):
                break
            untagged.append((number, cells))
    # A CSV file may name its columns in any language. Bare types, unlike such names, are upper-case or recur.
    for number, cells in untagged if splitter.is_csv else ():
        is_words = all(any(map(str.isalpha, cell)) for cell in cells[1:]) and not cells[0].isdecimal()
        if is_words and not cells[-1].isupper() and not any(line.endswith(cells[-1]) for line in lines[number:]):
            return number, cells
    return 0, []


def is_header(cells: Sequence[str]) -> bool:
    names = [cell.strip() for cell in cells]
    has_token = any(named(pattern, names) for pattern in TOKEN_NAMES)
    has_tag = bool(named(TAG_NAME, names[1:]))
    has_gold, has_predicted = (any(map(says, names[1:])) for says in (says_gold, says_predicted))
    names_tags = has_tag or has_gold or has_predicted or TAG_NAME.fullmatch(names[0]) is not None
    names_tags = names_tags or bool(named(PART_OF_SPEECH_NAME, names))
    known = (has_token and (names_tags or len(names) > 2)) or (has_gold and has_predicted)
    return (known or (has_tag and names[-1].islower())) and not any(map(is_tag, names))


def _ends_like_a_row(cells: Sequence[str], below: Sequence[str]) -> bool:
    """As `word NN OTHER` does, where that is the tag for outside."""
    last = cells[-1].strip()
    alike = (line for line in below if line.rstrip().endswith(last) and cells[0] not in line)
    return len(last) > 1 and 4 * len(list(alike)) > len(below)
