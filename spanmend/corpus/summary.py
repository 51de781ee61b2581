"""How a corpus was understood, as plain data."""

from collections import Counter
from typing import TypedDict

from spanmend.corpus.model import Corpus, CorpusFile


class Problem(TypedDict):
    file: str
    line: int
    token: str
    problem: str


class Counts(TypedDict):
    documents: int
    sentences: int
    tokens: int
    mentions: int
    """Those that can be reviewed and those kept untouched, together."""
    untouched_mentions: int
    types: dict[str, int]
    """The mentions that can be reviewed, the commonest type first."""


class FileSummary(Counts):
    name: str
    path: str
    role: str
    genre: str | None
    layout: dict[str, str | int]


class CorpusSummary(Counts):
    files: list[FileSummary]
    malformed: list[Problem]


def summarize(corpus: Corpus) -> CorpusSummary:
    """Each file's layout and counts, their totals, and every malformed tag."""
    files = [_summarize_file(file) for file in corpus.files]
    return CorpusSummary(
        documents=sum(file["documents"] for file in files),
        sentences=sum(file["sentences"] for file in files),
        tokens=sum(file["tokens"] for file in files),
        mentions=sum(file["mentions"] for file in files),
        untouched_mentions=sum(file["untouched_mentions"] for file in files),
        types=dict(sum((Counter(file["types"]) for file in files), Counter[str]()).most_common()),
        files=files,
        malformed=[
            Problem(file=str(file.path), line=tag.line, token=sentence.tokens[tag.token], problem=tag.problem)
            for file in corpus.files
            for sentence in file.sentences
            for tag in sentence.malformed
        ],
    )


def _summarize_file(file: CorpusFile) -> FileSummary:
    types = Counter(span.type for sentence in file.sentences for span in sentence.spans)
    layout = file.layout.describe()
    untouched = int(layout.pop("untouched_mentions", 0))
    return FileSummary(
        name=file.name,
        path=str(file.path),
        role=file.role,
        genre=file.genre,
        layout=layout,
        documents=len({sentence.document for sentence in file.sentences}),
        sentences=len(file.sentences),
        tokens=sum(len(sentence.tokens) for sentence in file.sentences),
        mentions=types.total() + untouched,
        untouched_mentions=untouched,
        types=dict(types.most_common()),
    )
