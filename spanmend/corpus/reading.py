"""From paths to a corpus, whatever the format."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from spanmend.corpus.files.folders import Sighting, annotation_file
from spanmend.corpus.files.packing import unpacked
from spanmend.corpus.files.remarks import warn_of_omissions
from spanmend.corpus.files.remote import mirror
from spanmend.corpus.files.sources import FoundFile, Paths, survey
from spanmend.corpus.files.unannotated import annotated_part, without_unlabelled_files
from spanmend.corpus.formats import docbin, records
from spanmend.corpus.formats.input import Guesses, Input, TagHabits, quoted
from spanmend.corpus.formats.layout import Layout, is_type_name
from spanmend.corpus.formats.rows import columns, conll2012, conllu
from spanmend.corpus.formats.standoff import brat, inline_xml, pubtator, webanno
from spanmend.corpus.formats.standoff.conventions import PLAIN
from spanmend.corpus.formats.unread import refuse_by_name
from spanmend.corpus.limits import MAX_FILE_BYTES, MAX_SENTENCE_TOKENS, MAX_TOKEN_TAGS, MAX_TYPE_LENGTH, MAX_TYPES
from spanmend.corpus.model import Corpus, CorpusFile, LayerKind, Role
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.schemes import scheme_named
from spanmend.errors import CorpusError, SpanmendError
from spanmend.progress import Progress, silent

__all__ = ["FoundFile", "assemble", "find_files", "read_corpus", "read_file"]

# Each returns None for a file that is not of its kind. What none of them takes is read as columns.
FORMATS: tuple[Callable[[Input], Layout | None], ...] = (
    docbin.read,
    brat.read,
    records.read,
    webanno.read,
    pubtator.read,
    inline_xml.read,
    conll2012.read,
    conllu.read,
)
_DETECT = ReadOptions()
_SELDOM_SHOWN = ("utf-16", "bytes", "code-points,crlf-as-one")
_MANY_OBJECTS = 100_000


def read_corpus(
    paths: Paths,
    options: ReadOptions = _DETECT,
    *,
    exclude: Iterable[Path] = (),
    progress: Progress = silent,
) -> Corpus:
    """Read files, folders and projects' addresses as one corpus. What is left out is logged as a warning."""
    sources, passed_over = survey(
        paths, options, exclude, trial_reading, partial(mirror, options=options, progress=progress)
    )
    with _collector_paused():
        files: list[CorpusFile] = []
        for path, name, role, genre, mirrored in sources:
            progress("Reading", len(files) / len(sources))
            file = read_file(
                path, options, name=name, role=role, genre=genre, guesses=mirrored.guesses if mirrored else Guesses()
            )
            files.append(replace(file, address=mirrored.address) if mirrored else file)
        corpus = assemble(files)
    warn_of_omissions(corpus, passed_over)
    return corpus


def read_file(
    path: Path | str,
    options: ReadOptions = _DETECT,
    *,
    name: str | None = None,
    role: Role = "train",
    genre: str | None = None,
    data: bytes | None = None,
    guesses: Guesses = Guesses(),
) -> CorpusFile:
    """Read one file. `data` stands in for the bytes at `path`."""
    path = Path(path)
    if data is None:
        path = annotation_file(path)
        data = _bytes_at(path)
    layout = parse(Input(path, unpacked(path, data), options, guesses=guesses))
    return annotated_part(CorpusFile(path, name or path.name, data, (), layout, role, genre, layout.companions))


def read_again(
    file: CorpusFile, options: ReadOptions, guesses: Guesses | None = None, data: bytes | None = None
) -> CorpusFile:
    """The file as it reads in another way, or with other bytes."""
    source = replace(file.layout.source, options=options, guesses=guesses or file.layout.source.guesses)
    if data is not None:
        file, source = replace(file, data=data), replace(source, data=unpacked(file.path, data))
    return annotated_part(replace(file, layout=parse(source)))


def trial_reading(path: Path, options: ReadOptions) -> Sighting | None:
    """The format and types of a file that may or may not be a corpus, if it reads as one with mentions."""
    try:
        layout = read_file(path, options).layout
    except SpanmendError:
        return None
    types = frozenset(span.type for sentence in layout.sentences for span in sentence.spans)
    return Sighting(str(layout.facts["format"]), types) if types else None


def find_files(paths: Paths, options: ReadOptions = _DETECT, *, exclude: Iterable[Path] = ()) -> list[FoundFile]:
    """The files that the paths name, and those in the folders that they name."""
    return survey(paths, options, exclude, trial_reading, partial(mirror, options=options, progress=silent)).sources


def assemble(files: Sequence[CorpusFile]) -> Corpus:
    """Files as one corpus, in which one whose tags fit several schemes takes the scheme that the others show."""
    layouts = [file.layout for file in files]
    weights: Counter[TagHabits] = Counter()
    for layout in layouts:
        if layout.habits and layout.habits.has_mentions:
            weights[layout.habits] += len(layout.sentences)
    usual = [habits for habits, _ in weights.most_common()]
    corpus = Corpus(without_unlabelled_files(_counting_alike([_taking_after(file, usual) for file in files])))
    if len(files) > 1:
        _check_type_count(files[0].path.parent, len(corpus.type_counts), corpus.layer_kind)
        _refuse_mixed_layers(corpus)
    return corpus


def _counting_alike(files: list[CorpusFile]) -> list[CorpusFile]:
    """A file of records with no sign of how its offsets count, say after an emoji, counts as the others do."""
    with_offsets = [file for file in files if file.layout.text_fields and not file.layout.options.offsets]
    shown = Counter(file.layout.offsets for file in with_offsets if str(file.layout.offsets).startswith(_SELDOM_SHOWN))
    if not shown:
        return files
    [(usual, _)] = shown.most_common(1)
    silent_ones = {file for file in with_offsets if file.layout.offsets == PLAIN.name}
    return [
        read_again(file, file.layout.options, replace(file.layout.source.guesses, offsets=usual))
        if file in silent_ones
        else file
        for file in files
    ]


def _taking_after(file: CorpusFile, usual: list[TagHabits]) -> CorpusFile:
    if not (own := file.layout.habits):
        return file
    first = own.with_first_layer(usual)
    if first.column != own.column and not file.layout.source.guesses.as_before_documents:
        return _in_same_column(file, first)
    usual = [habits for habits in usual if habits.with_first_layer(usual).column == habits.column]
    if own.has_mentions:
        like = next((habits for habits in usual if habits.tagging.rivals < own.tagging.rivals), own)
        like = own if like.tagging.scheme == own.tagging.scheme else like
    else:
        like = first if first is not own else next(iter(usual), own)
    if like is own:
        return file
    return annotated_part(replace(file, layout=parse(replace(file.layout.source, like=like))))


def _in_same_column(file: CorpusFile, like: TagHabits) -> CorpusFile:
    layout = parse(replace(file.layout.source, like=like))
    if layout.habits and layout.habits.column != like.column:
        problem = f"its tags are in column {layout.habits.column}, and other files of this shape have theirs in"
        raise CorpusError(file.path, f"{problem} column {like.column}. Choose with --column, or use --exclude.")
    return annotated_part(replace(file, layout=layout))


def parse(source: Input) -> Layout:
    if source.options.scheme:
        scheme_named(source.options.scheme)
    refuse_by_name(source)
    with _collector_paused():
        # Only columns need to be told to read all depths.
        plain = (
            replace(source, options=replace(source.options, column=None)) if source.options.has_all_columns else source
        )
        layout = next(filter(None, (read(plain) for read in FORMATS)), None)
        if layout is None and not source.text.strip():
            raise source.error("the file is empty. Give one that holds annotated sentences.")
        layout = layout or columns.read(source)
        _check_limits(layout)
    source.forget_text()
    return layout


def _check_limits(layout: Layout) -> None:
    types: dict[str, int] = {}
    for sentence in layout.sentences:
        if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
            problem = f"a sentence has {len(sentence.tokens):,} tokens, and {MAX_SENTENCE_TOKENS:,} is the limit."
            raise CorpusError(layout.path, f"{problem} Split it into sentences.", sentence.line)
        for span in sentence.spans:
            if span.type not in types:
                types[span.type] = sentence.line
    _check_type_count(layout.path, len(types), layout.layer_kind)
    for kind, line in types.items():
        if not is_type_name(kind):
            rule = f"one line of at most {MAX_TYPE_LENGTH} characters, with no space around it"
            raise CorpusError(layout.path, f"{quoted(kind)} cannot be a type. Make its name {rule}.", line)
    if not layout.sentences and not layout.companions:
        raise CorpusError(layout.path, "it holds no sentence. Give a file with annotated sentences.")


def _check_type_count(path: Path, count: int, layer_kind: LayerKind) -> None:
    if count > (most := MAX_TOKEN_TAGS if layer_kind == "tags" else MAX_TYPES):
        problem = f"it has {count:,} types, and {most:,} is the limit."
        raise CorpusError(path, f"{problem} If those are not the tags, set --column.")


def _refuse_mixed_layers(corpus: Corpus) -> None:
    for file in corpus.files if corpus.layer_kind == "tags" else ():
        if file.layout.layer_kind != "tags" and any(sentence.spans for sentence in file.sentences):
            problem = "its column holds mentions, and that of other files has a tag for each token."
            raise CorpusError(file.path, f"{problem} Choose with --column, or use --exclude.")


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
