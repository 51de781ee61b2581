"""Talking to the user: results on standard output, progress and remarks on standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock, Timer
from typing import TextIO

from spanmend.progress import Progress

_PATIENCE_SECONDS = 0.7


def say(remark: str) -> None:
    print(f"{remark}\n", end="", file=sys.stderr, flush=True)  # in one write, since a timer may print a step meanwhile


def print_json(value: object) -> None:
    # A stream in another encoding would write what it lacks as \xe9, which is not JSON.
    print(json.dumps(value, ensure_ascii=sys.stdout.encoding != "utf-8"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears once the job has taken a moment; away from a terminal, a line for each step."""
    stream = sys.stderr  # as it is now: trainers swap it while they run
    turn, due = Lock(), False
    latest: tuple[str, float] | None = None

    def report(step: str, share: float) -> None:
        nonlocal latest
        with turn:
            latest = step, share
            if due:
                draw(step, share)

    def appear() -> None:
        nonlocal due
        with turn:
            due = True
            if latest:
                draw(*latest)

    with _bar(stream) if stream.isatty() else nullcontext(_step_printer(stream)) as draw:
        # On a timer, since a long step may report nothing until it ends.
        timer = Timer(_PATIENCE_SECONDS, appear)
        timer.start()
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()


@contextmanager
def _bar(stream: TextIO) -> Iterator[Progress]:
    """Unseen until it is first drawn. Whatever is written to standard error meanwhile goes above it."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(file=stream), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1.001, visible=False)  # never quite full: Rich stops the clock of a finished task
        yield lambda step, share: bar.update(task, description=step, completed=share, visible=True)


def _step_printer(stream: TextIO) -> Progress:
    printed: set[str] = set()

    def draw(step: str, share: float) -> None:
        if step not in printed:
            printed.add(step)
            print(f"{step} ...\n", end="", file=stream, flush=True)

    return draw
