"""The errors that a user can cause and mend. The command line prints them without a traceback."""

from pathlib import Path


class SpanmendError(Exception):
    """A mistake in the input or the surroundings. The message names the value and the remedy."""


class CorpusError(SpanmendError):
    """A file that cannot be read or written as a corpus."""

    def __init__(self, path: Path | str, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {problem}" if line is None else f"{path}, line {line}: {problem}")
        self.path, self.problem, self.line = path, problem, line

    def __reduce__(self) -> tuple[type[CorpusError], tuple[Path | str, str, int | None]]:
        return type(self), (self.path, self.problem, self.line)


class NothingAnnotated(CorpusError):
    """A corpus in which nobody has annotated anything yet."""


class Unreachable(SpanmendError):
    """A server that cannot be asked now, or that refused."""


class MissingExtra(SpanmendError):
    """A feature whose optional library is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(extra)
        self.extra = extra

    def __str__(self) -> str:
        command = f"uv pip install --overrides overrides.txt '.[{self.extra}]'"
        return f"This needs the {self.extra} extra. In spanmend's source folder, run: {command}"
