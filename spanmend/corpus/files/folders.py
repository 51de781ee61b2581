"""Which of the files in a folder are a corpus."""

import gzip
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.files.packing import is_packed
from spanmend.corpus.formats.tagging import is_tag
from spanmend.corpus.options import ReadOptions
from spanmend.errors import CorpusError


class Sighting(NamedTuple):
    """What a trial reading has found in a file with mentions."""

    format: str
    types: frozenset[str]


Trial = Callable[[Path, ReadOptions], Sighting | None]
"""Reads a file whose name and first lines leave it open whether it is a corpus."""

_SKIPPED_FOLDERS = ("corrected", "__pycache__", "__MACOSX", "node_modules", "site-packages")
_CORPUS_NAME = re.compile(r"(?i).*(\.(conll\w*|iob\w*|bio(?!c$)\w*|bmes|bilou|ann|spacy)|_conll)")
_PAPERS = "readme|licen[cs]e|copying|notice|changelog|citation|makefile"
_NEVER_CORPUS = re.compile(
    rf"(?i)({_PAPERS})|~\$.*|.*(~|_skel)|.*\.("
    r"md|rst|html?|pdf|docx?|tex|bib|cff|toml|ya?ml|ini|cfg|conf|lock|log|py[ci]?|ipynb|sh|pl|js|css|"
    r"png|jpe?g|gif|svg|bak|orig|swp|patch|diff|onf|parse|prop|sense|coref|speaker|parallel)"
)
_MAY_BE_PAPER = re.compile(rf"(?i)({_PAPERS})[-_.].*")
"""Such a file may quote a corpus, or be one: `citation.tsv`."""
_ARCHIVES = (".gz", ".bz2", ".xz", ".zip", ".xlsx", ".xls", ".arrow")
_WORTH_TRYING = re.compile(r"(?i).*\.(txt|[ct]sv|jsonl?|xml|sgml?|tei|pubtator)")
_HEAD_BYTES = 65536
_FILES_COMPARED = 5
_LONGEST_LABEL_TABLE = 16_384
_WORD_IN_TABLE = re.compile(r"[^\s,;|:=\"']*[^\W\d][^\s,;|:=\"']*")
_CORPUS_FIELDS = rb'"(tokens|words|text|annotations)"\s*+:\s*+["\[]'
# Tags alone do not show a corpus in JSON, since label lists and models' configs have them too.
_SIGN_IN_JSON = re.compile(_CORPUS_FIELDS + rb'|"O",\s*+"O"|"[BI]-[^"]++",\s*+"O"\s*+,')
# A row with a tag beside something else, a bracketed row, or the fields of a JSON corpus.
_SIGN_OF_CORPUS = re.compile(
    rb'(?m)[^\s][ \t,;|="]++(O|[BIS][-_][^\s,;]++)"?+([\t,;| ]|\r?$)|\S[ \t]++0\r?$|^(O|[BI]-\S++)[ \t]++\S++\r?$'
    rb"|^#begin document|^# (sent_id|global\.columns)"
    rb"|^#FORMAT=WebAnno|<ENAMEX\b|^<DOC DOCNO=|^\S++\|t\||\APAR1|<START:\w++> |" + _CORPUS_FIELDS
)


def annotation_file(path: Path) -> Path:
    """The file that holds the labels: for brat's text, the one beside it."""
    return path.with_suffix(".ann") if path.suffix == ".txt" and path.with_suffix(".ann").is_file() else path


def is_excluded(path: Path, name: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern fits the end of the file's path, or of a folder's within the corpus, where it has `name`."""
    parts = absolute(path).parts
    ends = range(len(parts) - name.count("/"), len(parts) + 1) if patterns else ()
    tails = [Path(*parts[start:end]).as_posix() for end in ends for start in range(end)]
    plain = (pattern.replace(os.sep, "/").removeprefix("./").rstrip("/") for pattern in patterns)
    return any(fnmatchcase(tail, pattern) for pattern in plain for tail in tails)


def files_at(
    root: Path, excluded: set[Path], passed_over: list[Path], options: ReadOptions, trial: Trial
) -> list[tuple[Path, str]]:
    if not root.exists():
        raise CorpusError(root, "there is no such file or folder. Check the path.")
    if not root.is_dir():
        path = annotation_file(root)
        return [] if is_excluded(path, path.name, options.exclude) else [(path, path.name)]
    files: dict[Path, str] = {}
    doubtful: dict[Path, Sighting] = {}
    any_excluded = False
    for path in _walk(root, set(excluded)):
        name, plain_name = path.relative_to(root).as_posix(), path.name.removesuffix(".gz")
        is_named_so = _CORPUS_NAME.fullmatch(plain_name) is not None
        if (_NEVER_CORPUS.fullmatch(plain_name) and not is_named_so) or _has_better_twin(path):
            continue
        if is_excluded(path, name, options.exclude):
            any_excluded = True
            continue
        if _is_unread_archive(path):
            _warn_of_archive(path)
            continue
        may_be_paper = _MAY_BE_PAPER.fullmatch(plain_name) is not None and not is_named_so
        shows_corpus = _looks_like_corpus(path, is_named_so)
        is_worth_trying = may_be_paper or _WORTH_TRYING.fullmatch(plain_name) is not None
        if not is_named_so and _is_label_table(path):
            passed_over.append(path)
        elif shows_corpus and not may_be_paper:
            files[path] = name
        elif is_worth_trying and (sighting := trial(path, options)):
            files[path] = name
            if not shows_corpus:
                doubtful[path] = sighting
        elif shows_corpus or not may_be_paper:
            passed_over.append(path)
    for path in _strays(doubtful, [path for path in files if path not in doubtful], options, trial):
        del files[path]
        passed_over.append(path)
    if not files and not any_excluded:
        raise CorpusError(
            root, "no corpus file found in this folder. Name a file, to learn why it is not taken for one."
        )
    return list(files.items())


def _strays(doubtful: dict[Path, Sighting], sure: list[Path], options: ReadOptions, trial: Trial) -> list[Path]:
    """Of the files that only happen to read as corpora, those that are unlike the folder's sure ones."""
    if not doubtful:
        return []
    smallest = sorted(sure, key=lambda path: path.stat().st_size)[:_FILES_COMPARED]
    known = [sighting for path in smallest if (sighting := trial(path, options))]
    formats = {sighting.format for sighting in known}
    types = {kind for sighting in known for kind in sighting.types}

    def belongs(path: Path, own: Sighting) -> bool:
        # One shared type is too little, and so are any in a README: both may come from an example.
        shares_types = len(own.types & types) >= min(2, len(types)) and not _MAY_BE_PAPER.fullmatch(path.name)
        return own.format in formats or shares_types

    return [path for path, own in doubtful.items() if known and not belongs(path, own)]


def _is_label_table(path: Path) -> bool:
    """Whether each row is another tag beside nothing but numbers, such as its id or its count."""
    if path.stat().st_size > _LONGEST_LABEL_TABLE:
        return False
    lines = path.read_bytes().decode("utf-8-sig", "replace").splitlines()
    rows = [_WORD_IN_TABLE.findall(line) for line in lines if line.strip()]
    has_header = bool(rows) and not any(map(is_tag, rows[0]))
    rows = rows[has_header:]
    labels = {row[0] for row in rows if len(row) == 1 and (is_tag(row[0]) or row[0].isupper())}
    return len(labels) == len(rows) > 1 and any(map(is_tag, labels))


def _is_unread_archive(path: Path) -> bool:
    return path.name.endswith((".bz2", ".xz", ".zip", ".tar", ".tar.gz", ".tgz"))


@cache
def _warn_of_archive(path: Path) -> None:
    logging.getLogger("spanmend.corpus").warning(
        f"{path}: an archive, which is not read. If it is a corpus, unpack it."
    )


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Every visible file below a folder, in order. Links are followed, but no folder is entered twice."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or not path.exists() or path.resolve() in seen:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.name not in _SKIPPED_FOLDERS and not (path / "pyvenv.cfg").exists():
            yield from _walk(path, seen)


def _has_better_twin(path: Path) -> bool:
    """Whether the same sentences are read from another file: brat's, OntoNotes' gold one, or the unpacked one."""
    if path.name.endswith("_auto_conll"):
        return path.with_name(path.name.replace("_auto_conll", "_gold_conll")).exists()
    return annotation_file(path) != path or (path.suffix in _ARCHIVES and path.with_suffix("").is_file())


def _looks_like_corpus(path: Path, is_named_so: bool) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if is_packed(head):
        try:
            with gzip.open(path) as unpacked:
                head = unpacked.read(_HEAD_BYTES)
        except OSError, EOFError, zlib.error:
            return True  # reading it will say what is wrong
    elif path.suffix in _ARCHIVES:
        return False
    if not head.strip():
        return path.suffix == ".ann"
    is_json = path.name.lower().removesuffix(".gz").endswith(".json") and head.lstrip().startswith((b"{", b"["))
    sign = _SIGN_IN_JSON if is_json else _SIGN_OF_CORPUS
    return is_named_so or sign.search(head.replace(b"\0", b"")) is not None


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
