"""Corrected files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Spans
from spanmend.files import write_atomically


def render(file: CorpusFile, changes: Mapping[int, Spans], appended: Sequence[Sentence] = ()) -> bytes:
    return file.layout.rewrite(changes, appended) if changes or appended else file.data


def write_corpus(corpus: Corpus, changes: Mapping[int, Spans], output: Path) -> list[Path]:
    for file, start in zip(corpus.files, corpus.starts):
        own = {n - start: spans for n, spans in changes.items() if 0 <= n - start < len(file.sentences)}
        write_atomically(output / file.name, render(file, own))
    return [output / file.name for file in corpus.files]
