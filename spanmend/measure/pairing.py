"""Two labellings of the same text, side by side: an original and its correction, or gold and predictions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from spanmend.corpus.comparing.aligning import common_runs, counterparts, may_be_cut_differently, on_common_cuts
from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Span
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import read_corpus
from spanmend.corpus.text.display import phrase
from spanmend.corpus.text.positions import visible
from spanmend.errors import CorpusError, SpanmendError
from spanmend.progress import Progress, silent

_REMEDY = "Both versions must hold the same sentences, in the same order; only their labels may differ"


class FilePair(NamedTuple):
    """A file of the first version, and its sentences in both versions, over the same tokens."""

    file: CorpusFile
    first: Sequence[Sentence]
    second: Sequence[Sentence]
    places: Sequence[int]
    """Where each pair starts in the file. Raw text may be cut differently, and then a pair holds several sentences."""


def read_versions(
    first: Path | str, second: Path | str, reading: ReadOptions = ReadOptions(), progress: Progress = silent
) -> tuple[Corpus, Corpus]:
    """Read two files or folders. One folder may lie inside the other; roles are those of the first version."""

    def read(path: Path, other: Path, options: ReadOptions, done: float) -> Corpus:
        nested = [other] if path.resolve() in other.resolve().parents else []
        return read_corpus(
            [path], options, exclude=nested, progress=lambda step, share: progress(step, done + share / 2)
        )

    return read(Path(first), Path(second), reading, 0), read(Path(second), Path(first), reading.without_splits, 0.5)


def match_files(first: Corpus, second: Corpus) -> list[tuple[CorpusFile, CorpusFile]]:
    """Each file with its other version. Raises where a file has none."""
    matches = files_by_name(first, second)
    matched = {*matches, *matches.values()}
    if alone := [file for file in (*first.files, *second.files) if file not in matched]:
        more = f" (nor have {len(alone) - 1:,} more)" if len(alone) > 1 else ""
        raise SpanmendError(
            f"{alone[0].path} has no file of the same name in the other version{more}. "
            "Give two files, or two folders that hold the same files."
        )
    return list(matches.items())


def files_by_name(first: Corpus, second: Corpus) -> dict[CorpusFile, CorpusFile]:
    """Files are matched by name, or else by name without extension; two single files always match."""
    if len(first.files) == len(second.files) == 1:
        return {first.files[0]: second.files[0]}
    same_names = {file.name for file in first.files} & {file.name for file in second.files}

    def key(file: CorpusFile) -> str:
        return (
            file.name if file.name in same_names else str(PurePosixPath(file.name.removesuffix(".gz")).with_suffix(""))
        )

    waiting = {key(file): file for file in second.files}
    return {file: waiting.pop(key(file)) for file in first.files if key(file) in waiting}


def pair_sentences(left: CorpusFile, right: CorpusFile) -> FilePair:
    """Two versions of one file. Raises at the first place where their tokens differ."""
    first, second = list(left.sentences), list(counterparts(left, right))
    places: Sequence[int] = range(len(first))
    if [one.tokens for one in first] != [one.tokens for one in second] and may_be_cut_differently(left, right):
        places = [run.start for run, _ in common_runs(first, second)]
        first, second = on_common_cuts(first, second)
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one.tokens == other.tokens:
            continue
        # Raw text is cut into tokens at the edges of its mentions, so new mentions can bring new tokens.
        if (one.source or other.source) and visible(one.tokens) == visible(other.tokens):
            first[place], second[place] = on_common_tokens(one, other)
        else:
            raise CorpusError(right.path, _describe_difference(left, one, other), other.line)
    if len(first) != len(second):
        (shorter, fewer), (longer, more) = sorted([(left, first), (right, second)], key=lambda side: len(side[1]))
        count = len(fewer)
        problem = f"sentence {count + 1:,} is not in {shorter.path}, which ends after {count:,}. {_REMEDY}."
        raise CorpusError(longer.path, problem, more[count].line)
    return FilePair(left, first, second, places)


def _describe_difference(left: CorpusFile, one: Sentence, other: Sentence) -> str:
    tokens = enumerate(zip_longest(one.tokens, other.tokens))
    place, (expected, found) = next((place, pair) for place, pair in tokens if pair[0] != pair[1])
    expected, found = ("the end of the sentence" if token is None else repr(token[:40]) for token in (expected, found))
    after = f", after {phrase(one.tokens[max(place - 4, 0) : place])[-60:]!r}," if place else ""
    return (
        f"the tokens differ. Token {place + 1} of this sentence{after} is {found}, "
        f"but {left.path}, line {one.line}, has {expected}. {_REMEDY}."
    )


def on_common_tokens(one: Sentence, other: Sentence) -> tuple[Sentence, Sentence]:
    """Two sentences with the same characters, each cut wherever either is."""
    sentences = one, other
    letters = visible(sentences[0].tokens)
    edges = [list(accumulate((len(visible([token])) for token in each.tokens), initial=0)) for each in sentences]
    cuts = {cut: place for place, cut in enumerate(sorted(set().union(*edges)))}
    tokens = tuple(letters[start:end] for start, end in pairwise(cuts))

    def recut(sentence: Sentence, edge: list[int]) -> Sentence:
        spans = (Span(cuts[edge[start]], cuts[edge[end]], kind) for start, end, kind in sentence.spans)
        malformed = tuple(tag._replace(token=cuts[edge[tag.token]]) for tag in sentence.malformed)
        kept = tuple(span for span in spans if span.start < span.end)
        return sentence._replace(tokens=tokens, spans=kept, malformed=malformed, source=None)

    return recut(one, edges[0]), recut(other, edges[1])
