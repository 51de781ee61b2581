"""Sentences as files with a token on each line."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence

from spanmend.corpus.formats.rows.conll2012 import Brackets
from spanmend.corpus.model import Sentence
from spanmend.corpus.schemes import to_bio


def _rows(sentence: Sentence) -> Iterator[tuple[str, str]]:
    return zip(sentence.tokens, to_bio(sentence.spans, len(sentence.tokens)), strict=True)


def _block(sentence: Sentence) -> str:
    return "".join(f"{word}\t{tag}\n" for word, tag in _rows(sentence))


def as_columns(sentences: Sequence[Sentence]) -> bytes:
    return "".join(f"{_block(sentence)}\n" for sentence in sentences).encode()


def as_unbroken_columns(sentences: Sequence[Sentence]) -> bytes:
    return "".join(map(_block, sentences)).encode()


def as_csv(sentences: Sequence[Sentence]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("Sentence #", "Word", "Tag"))
    writer.writerows((number, *row) for number, sentence in enumerate(sentences) for row in _rows(sentence))
    return text.getvalue().encode()


def as_conllu(sentences: Sequence[Sentence]) -> bytes:
    lines = []
    for number, sentence in enumerate(sentences):
        lines.append(f"# sent_id = {number}\n")
        for at, (word, tag) in enumerate(_rows(sentence), 1):
            lines.append(f"{at}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNER={tag}\n")
        lines.append("\n")
    return "".join(lines).encode()


def as_conll_2012(sentences: Sequence[Sentence]) -> bytes:
    lines = []
    for sentence in sentences:
        cells = Brackets().write(sentence.spans, len(sentence.tokens))
        for at, (word, cell) in enumerate(zip(sentence.tokens, cells, strict=True)):
            lines.append(f"nw/a  0 {at:3} {word:>12}  NN  *  -  -  -  - {cell:>10}  -\n")
        lines.append("\n")
    return "".join(lines).encode()


WRITERS: dict[str, tuple[str, Callable[[Sequence[Sentence]], bytes]]] = {
    "columns": ("corpus.conll", as_columns),
    "columns with no sentence breaks": ("corpus.conll", as_unbroken_columns),
    "CSV": ("corpus.csv", as_csv),
    "CoNLL-U": ("corpus.conllu", as_conllu),
    "CoNLL-2012": ("corpus.gold_conll", as_conll_2012),
}
