"""From paths to a corpus, whatever the format."""

import gc
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from spanmend.corpus.formats import brat, columns, conll2012, conllu, docbin, json_file
from spanmend.corpus.formats.base import FileLayout, Habits, Input, is_type_name, quoted
from spanmend.corpus.limits import MAX_FILE_BYTES, MAX_SENTENCE_TOKENS, MAX_TYPE_LENGTH, MAX_TYPES
from spanmend.corpus.model import Corpus, CorpusFile, Role
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.schemes import scheme_named
from spanmend.corpus.sources import Paths, Source, annotation_file, find_files, survey
from spanmend.errors import CorpusError
from spanmend.progress import Progress, silent

__all__ = ["Source", "assemble", "find_files", "read_corpus", "read_file"]

# Each returns None for a file that is not of its kind. What none of them takes is read as columns.
FORMATS: tuple[Callable[[Input], FileLayout | None], ...] = (
    docbin.read,
    brat.read,
    json_file.read,
    conll2012.read,
    conllu.read,
)
_DETECT = ReadOptions()
_LONG_SENTENCE = 150
_MANY_OBJECTS = 100_000


def read_corpus(
    paths: Paths,
    options: ReadOptions = _DETECT,
    *,
    exclude: Iterable[Path] = (),
    progress: Progress = silent,
) -> Corpus:
    """Read files and folders as one corpus. What is passed over or cannot be reviewed is logged as a warning."""
    sources, passed_over = survey(paths, options, exclude)
    with _collector_paused():
        files: list[CorpusFile] = []
        for path, name, role, genre in sources:
            progress("Reading", len(files) / len(sources))
            files.append(read_file(path, options, name=name, role=role, genre=genre))
        corpus = assemble(files)
    warn_of_omissions(corpus, passed_over)
    return corpus


def warn_of_omissions(corpus: Corpus, passed_over: Sequence[Path]) -> None:
    if passed_over:
        names = ", ".join(map(str, passed_over[:5])) + (f" and {len(passed_over) - 5} more" * (len(passed_over) > 5))
        _warn_once(f"Passed over, as no annotation shows: {names}. Name a file to have it read.")
    if guessed := [file for file in corpus.files if _is_guessed_legacy(file)]:
        codec = guessed[0].layout.describe()["encoding"]
        _warn_once(
            f"{guessed[0].path} is not valid UTF-8, and is read as {codec}. If it looks garbled, set --encoding."
        )
    if unbroken := [file.path for file in corpus.files if _is_unbroken(file)]:
        _warn_once(f"{unbroken[0]} has no sentence breaks, so it is one sentence. Put a blank line after each.")
    if untouched := sum(file.layout.untouched for file in corpus.files if isinstance(file.layout, FileLayout)):
        _warn_once(f"Mentions kept untouched and not reviewed (nested, discontinuous or misplaced): {untouched:,}.")


def read_file(
    path: Path | str,
    options: ReadOptions = _DETECT,
    *,
    name: str | None = None,
    role: Role = "train",
    genre: str | None = None,
    data: bytes | None = None,
) -> CorpusFile:
    """Read one file. `data` stands in for the bytes at `path`."""
    path = Path(path)
    if data is None:
        path = annotation_file(path)
        data = _bytes_at(path)
    layout = parse(Input(path, data, options))
    return CorpusFile(path, name or path.name, data, layout.sentences, layout, role, genre, layout.companions)


def assemble(files: Sequence[CorpusFile]) -> Corpus:
    """Files as one corpus, in which one whose tags fit several schemes takes the scheme that the others show."""
    layouts = [file.layout for file in files if isinstance(file.layout, FileLayout)]
    weights: Counter[Habits] = Counter()
    for layout in layouts:
        if layout.habits and layout.habits.has_mentions:
            weights[layout.habits] += len(layout.sentences)
    usual = [habits for habits, _ in weights.most_common()]
    corpus = Corpus([_taking_after(file, usual) for file in files])
    if len(files) > 1 and len(corpus.type_counts) > MAX_TYPES:
        raise _too_many_types(files[0].path.parent, len(corpus.type_counts))
    return corpus


def _is_unbroken(file: CorpusFile) -> bool:
    return len(file.sentences) == 1 and not file.sentences[0].source and len(file.sentences[0].tokens) > _LONG_SENTENCE


def _taking_after(file: CorpusFile, usual: list[Habits]) -> CorpusFile:
    if not isinstance(file.layout, FileLayout) or not (own := file.layout.habits):
        return file
    if own.has_mentions:
        like = next((habits for habits in usual if habits.tagging.rivals < own.tagging.rivals), own)
        like = own if like.tagging.scheme == own.tagging.scheme else like
    else:
        like = next(iter(usual), own)
    if like is own:
        return file
    layout = parse(Input(file.path, file.data, file.layout.options, like))
    return replace(file, layout=layout, sentences=layout.sentences)


def parse(source: Input) -> FileLayout:
    if source.options.scheme:
        scheme_named(source.options.scheme)
    with _collector_paused():
        layout = next(filter(None, (read(source) for read in FORMATS)), None)
        if layout is None and not source.text.strip():
            raise source.error("the file is empty. Give one that holds annotated sentences.")
        layout = layout or columns.read(source)
        _check_limits(layout)
    return layout


def _is_guessed_legacy(file: CorpusFile) -> bool:
    detected = isinstance(file.layout, FileLayout) and not file.layout.options.encoding
    return detected and not str(file.layout.describe().get("encoding", "utf")).startswith("utf")


def _check_limits(layout: FileLayout) -> None:
    types: dict[str, int] = {}
    for sentence in layout.sentences:
        if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
            problem = f"a sentence has {len(sentence.tokens):,} tokens, and {MAX_SENTENCE_TOKENS:,} is the limit."
            raise CorpusError(layout.path, f"{problem} Split it into sentences.", sentence.line)
        for span in sentence.spans:
            if span.type not in types:
                types[span.type] = sentence.line
    if len(types) > MAX_TYPES:
        raise _too_many_types(layout.path, len(types))
    for kind, line in types.items():
        if not is_type_name(kind):
            rule = f"one line of at most {MAX_TYPE_LENGTH} characters, with no space around it"
            raise CorpusError(layout.path, f"{quoted(kind)} cannot be a type. Make its name {rule}.", line)
    if not layout.sentences and not layout.companions:
        raise CorpusError(layout.path, "it holds no sentence. Give a file with annotated sentences.")


def _too_many_types(path: Path, count: int) -> CorpusError:
    return CorpusError(
        path, f"it has {count:,} types, and {MAX_TYPES:,} is the limit. If those are not the tags, set --column."
    )


def _bytes_at(path: Path) -> bytes:
    if not path.is_file():
        problem = "this is not a regular file. Name a saved corpus file." if path.exists() else "there is no such file."
        raise CorpusError(path, problem)
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise CorpusError(path, f"it has {size:,} bytes, and {MAX_FILE_BYTES:,} is the limit. Split it into several.")
    return path.read_bytes()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so collecting garbage meanwhile only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                gc.freeze()  # with the next line: straight into the oldest generation, not through each in turn
                gc.unfreeze()
            gc.enable()


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("spanmend.corpus").warning(message)
