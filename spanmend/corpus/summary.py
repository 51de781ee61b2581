"""How a corpus was understood, as plain data."""

from collections import Counter
from typing import TypedDict

from spanmend.corpus.comparing.agreement import AnnotatorAgreement, annotator_agreement
from spanmend.corpus.comparing.repeats import Repeats, find_repeats
from spanmend.corpus.files.unannotated import count_unannotated
from spanmend.corpus.model import Corpus, CorpusFile, LayerKind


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
    nested_mentions: int
    """Those that lie inside or across another."""
    untouched_mentions: int
    unannotated_documents: int
    """Those that are left out whole."""
    unannotated_sentences: int
    """They are left out, and are in none of the other counts."""
    types: dict[str, int]
    """The mentions that can be reviewed, the commonest type first."""


class FileSummary(Counts):
    name: str
    path: str
    role: str
    genre: str | None
    layout: dict[str, str | int]


class CorpusSummary(Counts, Repeats):
    layer: LayerKind
    files: list[FileSummary]
    malformed: list[Problem]
    annotators: list[str]
    """Those of the texts that have several."""
    agreement: AnnotatorAgreement | None


def summarize(corpus: Corpus) -> CorpusSummary:
    """Each file's layout and counts, their totals, repeated sentences, and every malformed tag."""
    files = [_summarize_file(file) for file in corpus.files]
    agreement = annotator_agreement(corpus.sentences)
    return CorpusSummary(
        layer=corpus.layer_kind,
        documents=sum(file["documents"] for file in files),
        sentences=sum(file["sentences"] for file in files),
        tokens=sum(file["tokens"] for file in files),
        mentions=sum(file["mentions"] for file in files),
        nested_mentions=sum(file["nested_mentions"] for file in files),
        untouched_mentions=sum(file["untouched_mentions"] for file in files),
        unannotated_documents=sum(file["unannotated_documents"] for file in files),
        unannotated_sentences=sum(file["unannotated_sentences"] for file in files),
        types=dict(sum((Counter(file["types"]) for file in files), Counter[str]()).most_common()),
        files=files,
        malformed=[
            Problem(file=str(file.path), line=tag.line, token=sentence.tokens[tag.token], problem=tag.problem)
            for file in corpus.files
            for sentence in file.sentences
            for tag in sentence.malformed_tags
        ],
        annotators=list(agreement["by_annotator"]) if agreement else [],
        agreement=agreement,
        **find_repeats(corpus),
    )


def _summarize_file(file: CorpusFile) -> FileSummary:
    types = Counter(span.type for sentence in file.sentences for span in sentence.spans)
    layout = file.layout.describe()
    untouched = int(layout.pop("untouched_mentions", 0))
    documents = len({sentence.document for sentence in file.sentences})
    return FileSummary(
        name=file.name,
        path=str(file.address or file.path),
        role=file.role,
        genre=file.genre,
        layout=layout,
        documents=documents,
        sentences=len(file.sentences),
        tokens=sum(len(sentence.tokens) for sentence in file.sentences),
        mentions=types.total() + untouched,
        nested_mentions=sum(map(len, file.layout.inner.values())),
        untouched_mentions=untouched,
        unannotated_documents=len({sentence.document for sentence in file.layout.sentences}) - documents,
        unannotated_sentences=count_unannotated(file),
        types=dict(types.most_common()),
    )
