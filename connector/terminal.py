"""Talking to the user: results on standard output, progress and remarks on standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock, Timer
from typing import TextIO

from spanmend.progress import Progress

_PATIENCE_SECONDS = 0.7
_ERASE_LINE = "\r\x1b[K"


def say(remark: str) -> None:
    """On a terminal it takes the line of any bar, which is then drawn below it."""
    print(f"{_ERASE_LINE * sys.stderr.isatty()}{remark}\n", end="", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears once the job has taken a moment; away from a terminal, a line for each step."""
    stream = sys.stderr  # as it is now: trainers swap it while they run
    turn, shown = Lock(), ExitStack()
    latest: tuple[str, float] | None = None
    draw: Progress | None = None

    def report(step: str, share: float) -> None:
        nonlocal latest
        with turn:
            latest = step, share
            if draw:
                draw(step, share)

    def appear() -> None:
        nonlocal draw
        with turn:
            draw = shown.enter_context(_bar(stream)) if stream.isatty() else _step_printer(stream)
            if latest:
                draw(*latest)

    # On a timer, since a long step may report nothing until it ends.
    timer = Timer(_PATIENCE_SECONDS, appear)
    timer.start()
    with shown:
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()


@contextmanager
def _bar(stream: TextIO) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(file=stream), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task("", total=1.001)  # never quite full: Rich stops the clock of a finished task
        yield lambda step, share: bar.update(task, description=step, completed=share)


def _step_printer(stream: TextIO) -> Progress:
    printed: set[str] = set()

    def draw(step: str, share: float) -> None:
        if step not in printed:
            printed.add(step)
            print(f"{step} ...\n", end="", file=stream, flush=True)

    return draw
