"""Telling a table's tokens from its ids, its parts of speech and its names of sentences."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from string import digits

from spanmend.corpus.formats.rows.headers import TOKEN_NAMES, named

Column = Sequence[str]

_ROWS_LOOKED_AT = 1_000
_NUMBER = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")
_ID = re.compile(r"(?=\D*+\d)[!-~]++")
_PART_OF_SPEECH = re.compile(  # Universal Dependencies, Penn and STTS
    r"ADJ[AD]?|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|"
    r"CC|CD|DT|IN|JJ[RS]?|MD|NNP?S?|POS|PRP\$?|RB[RS]?|RP|TO|VB[DGNPZ]?|WDT|WP|WRB|"
    r"APPR(ART)?|ART|CARD|KON|KOUS|NE|PPER|V[AMV](FIN|INF|PP)"
)


def find_token_column(columns: Sequence[Column], names: Sequence[str], tag: int, not_tokens: Collection[int]) -> int:
    """The column that is named so, or else the first that holds words."""
    columns = [column[:_ROWS_LOOKED_AT] for column in columns]
    others = [at for at in range(len(columns)) if at != tag]
    wordy = [at for at in others if not are_numbers(columns[at])]
    varied = [at for at in wordy if not has_runs(columns[at]) and not _are_ids(columns[at])]
    by_name = [at for pattern in TOKEN_NAMES for at in named(pattern, names) if at != tag]
    if by_name:  # `token` may be the token's number, beside `word`
        return next((at for at in by_name if at in varied), by_name[0])
    vocabulary = max((len(set(columns[at])) for at in varied), default=0)
    unlabelled = [at for at in wordy if at not in not_tokens and not _are_labels(columns[at], vocabulary)]
    words = [at for at in varied if at in unlabelled]
    changing = [at for at in words if len(set(columns[at])) > 1]
    usual_places = range(tag) if tag else others
    for choices in (changing, unlabelled, wordy):
        placed = [at for at in choices if at in usual_places] or (changing if choices is changing else [])
        if placed:
            return placed[0]
    return usual_places[-1]


def are_numbers(column: Column) -> bool:
    return all(_NUMBER.fullmatch(cell.strip()) for cell in column)


def _are_ids(column: Column) -> bool:
    """As s1_w2 or 4:17. The rows of an added sentence have an underscore."""
    cells = [cell.strip() for cell in column if cell != "_"]
    return sum(_ID.fullmatch(cell) is not None for cell in cells) >= 0.75 * len(cells)


def _are_labels(column: Column, vocabulary: int) -> bool:
    """Parts of speech and the like: of a well-known set, or of a set far smaller than the file's words."""
    cells = [cell.strip() for cell in column if any(map(str.isalpha, cell))]
    if 3 * sum(_PART_OF_SPEECH.fullmatch(cell) is not None for cell in cells) > 2 * len(cells):
        return True
    are_characters = all(len(cell) == 1 for cell in cells)
    return 3 * len(set(column)) < vocabulary and not are_characters


def has_runs(column: Column) -> bool:
    """Whether a value mostly lasts for several rows, as a sentence's or a document's name does."""
    return sum(not cell or cell == above for above, cell in pairwise(column)) > max(2, 0.55 * len(column))


def counts_tokens(column: Column) -> bool:
    """Whether it numbers each sentence's tokens. A few rows may be multiword tokens, as 3-4."""
    if not are_numbers(column):
        return False
    numbers = [int(cell) for cell in column if cell.strip().isdecimal()]
    rising = all(number in (0, 1, above + 1) for above, number in pairwise(numbers[:20]))
    return rising and 2 * len(numbers) > len(column)


def sentence_in_id(cell: str) -> str:
    return cell.strip().rstrip(digits)


def counts_sentences_and_tokens(column: Column) -> bool:
    """Whether its ids are as 1-1, 1-2, 2-1: a sentence's name, and then the token's number in it."""
    ids = [cell.strip() for cell in column[:_ROWS_LOOKED_AT] if cell != "_"]
    pairs = [(stem := sentence_in_id(cell), cell[len(stem) :]) for cell in ids]
    if not pairs or not all(stem and 0 < len(number) < 9 for stem, number in pairs):
        return False
    return all(
        int(number) == int(previous) + 1 if stem == stem_above else int(number) <= 1
        for (stem_above, previous), (stem, number) in pairwise(pairs)
    )
