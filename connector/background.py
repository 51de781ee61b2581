"""Slow work that no reviewer should wait for."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread


def in_background[Result](work: Callable[[], Result]) -> Future[Result]:
    """Not in an executor, whose threads Ctrl-C would have to wait for."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
