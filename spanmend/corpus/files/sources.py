"""Which files make up a corpus, what each is called, and whether it is for training, development or test."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spanmend.corpus.files.folders import Trial, absolute, annotation_file, files_at
from spanmend.corpus.files.remote import Mirror, as_address
from spanmend.corpus.model import Role
from spanmend.corpus.options import ReadOptions
from spanmend.errors import CorpusError, SpanmendError

Paths = Path | str | Iterable[Path | str]
"""Files and folders: one, or several."""


_ROLE_WORDS: dict[Role, str] = {
    "train": "train training trn",
    "dev": "dev devel development valid validation val testa eval",
    "test": "test testing tst testb",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_GENRES = ("bc", "bn", "mz", "nw", "pt", "tc", "wb")


class FoundFile(NamedTuple):
    """A file of a corpus, not yet read."""

    path: Path
    name: str
    role: Role
    genre: str | None
    mirror: Mirror | None = None


class Survey(NamedTuple):
    sources: list[FoundFile]
    passed_over: list[Path]
    """Files in the folders that might have been corpora by their names, and show no annotation."""


def survey(
    paths: Paths, options: ReadOptions, exclude: Iterable[Path], trial: Trial, mirror: Callable[[str], Mirror]
) -> Survey:
    assigned: list[tuple[Path, Role]] = [(Path(p), role) for role in _ROLE_WORDS for p in getattr(options, role)]
    roots = [Path(path) for path in ([paths] if isinstance(paths, Path | str) else paths)] + [
        path for path, _ in assigned
    ]
    if not roots:
        raise SpanmendError("No corpus given. Name its files, or a folder of them.")
    excluded = {Path(path).resolve() for path in exclude}
    found: dict[Path, FoundFile] = {}
    passed_over: list[Path] = []
    for root in roots:
        if address := as_address(root):
            mirrored = mirror(address)
            role: Role = next((role for given, role in assigned if given == root), "train")
            found[mirrored.path.resolve()] = FoundFile(mirrored.path, mirrored.path.name, role, None, mirrored)
            continue
        for path, name in files_at(root, excluded, passed_over, options, trial):
            real = path.resolve()
            if real not in found:
                role = _assigned_role(path, assigned) or _guessed_role(path, name)
                found[real] = FoundFile(path, name, role, _genre(path))
    if not found:
        raise SpanmendError(f"--exclude {' '.join(options.exclude)} leaves no file. Give a narrower pattern.")
    return Survey(_uniquely_named(list(found.values())), [path for path in passed_over if path.resolve() not in found])


def _assigned_role(path: Path, assigned: Sequence[tuple[Path, Role]]) -> Role | None:
    """The role given to the file itself, or else to its nearest folder."""
    given = [(annotation_file(root).resolve(), role) for root, role in assigned]
    for place in (path.resolve(), *(parent.resolve() for parent in absolute(path).parents)) if given else ():
        roles = sorted({role for root, role in given if root == place})
        if len(roles) > 1:
            raise CorpusError(path, f"it is given as both --{roles[0]} and --{roles[1]}. Choose one.")
        if roles:
            return roles[0]
    return None


def _guessed_role(path: Path, name: str) -> Role:
    """From the words of its name within the corpus, or from a folder around it that is called nothing else."""
    parts, whole = name.split("/"), absolute(path).parts
    around = whole[: -len(parts)][-1:]
    if "annotations" in whole and path.name.endswith("_conll"):
        parts = list(whole[: whole.index("annotations")][-4:])  # OntoNotes has sources with dev and test in their names
    words = [word for part in parts for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)]
    return next((_ROLES[word.lower()] for word in reversed([*around, *words]) if word.lower() in _ROLES), "train")


def _genre(path: Path) -> str | None:
    folders = absolute(path).parts[-5:-1] if path.name.endswith("conll") else ()
    return next((folder for folder in folders if folder in _GENRES), None)


def _uniquely_named(sources: list[FoundFile]) -> list[FoundFile]:
    """Files that would share a name get as many of their folders' names as it takes."""
    while True:
        times = Counter(source.name for source in sources)
        if len(times) == len(sources):
            return sources
        for at, source in enumerate(sources):
            if times[source.name] > 1:
                parts = absolute(source.path).parts[1:]
                sources[at] = source._replace(name="/".join(parts[-source.name.count("/") - 2 :]))
        if times == Counter(source.name for source in sources):
            raise CorpusError(times.most_common(1)[0][0], "two different files have this path. Rename one of them.")
