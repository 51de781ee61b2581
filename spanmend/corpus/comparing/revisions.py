"""What is new in a corpus since an earlier copy of it, or since a git revision."""

import logging
import os
import posixpath
import subprocess
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from spanmend.corpus.comparing.matching import match_equal
from spanmend.corpus.model import Corpus, CorpusFile, Sentence
from spanmend.corpus.options import ReadOptions
from spanmend.corpus.reading import assemble, read_corpus, read_file, trial_reading
from spanmend.corpus.text.positions import places, visible
from spanmend.errors import SpanmendError

_log = logging.getLogger("spanmend.corpus")
# Inside a hook, git sets these for the folder that the hook starts in, and we ask from the corpus's.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def changed_since(corpus: Corpus, since: Path | str, reading: ReadOptions = ReadOptions()) -> set[int]:
    """The sentences whose text or labels are new since that copy or, if there is no such path, that git revision.

    A sentence that has only moved is not new, and a further copy of one is.
    """
    reading = reading.without_splits
    if Path(since).exists():
        own = [file.path for file in corpus.files if file.path.resolve().is_relative_to(Path(since).resolve())]
        if len(own) == len(corpus.files):
            raise SpanmendError(f"--since {since} is the corpus itself. Name an earlier copy, or a git revision.")
        earlier = read_corpus([since], reading).sentences
    else:
        earlier = list(_at_revision(corpus, str(since), reading))
    now = corpus.sentences
    return set(range(len(now))) - match_equal(list(map(_content, now)), list(map(_content, earlier))).keys()


def _content(sentence: Sentence) -> Hashable:
    """By characters, so that it is the same in every format."""
    return visible(sentence.tokens), tuple(places(sentence.tokens, sentence.spans)), len(sentence.malformed)


def _at_revision(corpus: Corpus, revision: str, reading: ReadOptions) -> Iterator[Sentence]:
    by_repository: dict[_Repository, list[CorpusFile]] = defaultdict(list)
    repositories: dict[Path, _Repository] = {}
    for file in corpus.files:
        if file.address:
            raise SpanmendError(f"--since {revision}: there is no such path. For a project, name an earlier export.")
        folder = file.path.parent.resolve()
        if folder not in repositories:
            repositories[folder] = _Repository.around(folder, revision)
        by_repository[repositories[folder]].append(file)
    for repository, files in by_repository.items():
        with TemporaryDirectory() as copy:
            yield from _read_earlier(repository, files, revision, Path(copy), reading).sentences


def _read_earlier(
    repository: _Repository, files: Sequence[CorpusFile], revision: str, copy: Path, reading: ReadOptions
) -> Corpus:
    """These files as they were, and those of their kind that have gone since, as by a renaming."""
    if not (tree := repository.tree(revision)):
        return Corpus([])
    own = {repository.name_of(file.path): file for file in files}
    beside = {repository.name_of(path) for file in files for path in file.companions}
    suffixes = {Path(name).suffix for name in (*beside, *own)}
    then = set(repository.files(tree))
    gone = {name for name in then if Path(name).suffix in suffixes and not (repository.root / name).exists()}
    if not then.isdisjoint(own):  # the corpus has not moved, so what has moved into its folder is new to it
        folder = posixpath.commonpath([posixpath.dirname(name) for name in own])
        gone = {name for name in gone if PurePosixPath(name).is_relative_to(folder)}
    repository.restore(tree, (then & {*own, *beside}) | gone, copy)
    earlier = []
    for name in sorted(then & own.keys()):
        try:
            is_same = (copy / name).read_bytes() == own[name].data and not own[name].companions
            earlier.append(own[name] if is_same else read_file(copy / name, reading))
        except SpanmendError, OSError:
            _log.warning(f"{own[name].path} could not be read as it was in {revision}, so all of it counts as new.")
    moved = (copy / name for name in sorted(gone) if Path(name).suffix in {file.path.suffix for file in files})
    earlier += (read_file(path, reading) for path in moved if trial_reading(path, reading))
    return assemble(earlier) if earlier else Corpus([])


class _Repository(NamedTuple):
    root: Path

    @classmethod
    def around(cls, folder: Path, revision: str) -> _Repository:
        try:
            return cls(Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve())
        except SpanmendError as error:
            raise SpanmendError(
                f"--since {revision}: there is no such path, and it cannot be a revision of {folder}. {error}"
            ) from None

    def name_of(self, path: Path) -> str:
        return (path.parent.resolve() / path.name).relative_to(self.root).as_posix()

    def tree(self, revision: str) -> str | None:
        """None for HEAD before the first commit."""
        try:
            return _git(self.root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").strip()
        except SpanmendError:
            if revision == "HEAD":
                return None
            raise SpanmendError(
                f"--since {revision} is neither a path nor a revision in {self.root}. "
                "If that is a shallow clone, fetch more of its history."
            ) from None

    def files(self, tree: str) -> list[str]:
        return _git(self.root, "ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1]

    def restore(self, tree: str, names: set[str], folder: Path) -> None:
        """As a checkout would write them, line ends and large-file storage included, but by an index of our own."""
        index = folder / ".index"
        _git(self.root, "read-tree", tree, index=index)
        listed = "".join(f"{name}\0" for name in names)
        _git(self.root, "checkout-index", "-z", "--stdin", f"--prefix={folder.as_posix()}/", index=index, given=listed)


def _git(folder: Path, *arguments: str, index: Path | None = None, given: str = "") -> str:
    variables = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    variables |= {"GIT_INDEX_FILE": str(index)} if index else {}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=variables, input=os.fsencode(given), capture_output=True, check=False
        )
    except FileNotFoundError:
        raise SpanmendError("git is not installed. Install it, or name an earlier copy of the corpus.") from None
    if done.returncode:
        raise SpanmendError(f"git says: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
