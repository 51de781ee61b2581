"""Talking to the user: results on standard output, progress and remarks on standard error."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from spanmend.progress import Progress

_PATIENCE_SECONDS = 0.7


def say(remark: str) -> None:
    print(remark, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears once the job has taken a moment; away from a terminal, a line for each step."""
    started = time.monotonic()
    with ExitStack() as stack:
        draw: Progress | None = None

        def report(step: str, share: float) -> None:
            nonlocal draw
            if time.monotonic() - started >= _PATIENCE_SECONDS:
                draw = draw or (stack.enter_context(_bar()) if sys.stderr.isatty() else _step_printer())
                draw(step, share)

        yield report


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(file=sys.stderr), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1.001)  # never quite full: Rich stops the clock of a finished task
        yield lambda step, share: bar.update(task, description=step, completed=share)


def _step_printer() -> Progress:
    printed: set[str] = set()

    def draw(step: str, share: float) -> None:
        if step not in printed:
            printed.add(step)
            say(f"{step} ...")

    return draw
