"""Ranking a large corpus while its review is already under way."""

from collections.abc import Iterable
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread

from spanmend.review.planning.planner import Planner


class Preparation:
    """Draws ever better planners from `stages` in a thread. The last is the one whose queue is not provisional."""

    def __init__(self, stages: Iterable[Planner]) -> None:
        self.is_done = False
        self._ready: SimpleQueue[Planner | Exception] = SimpleQueue()
        Thread(target=self._work, args=(stages,), daemon=True).start()  # Ctrl-C must not wait for it

    def next_planner(self) -> Planner:
        """Waits for it. Raises what went wrong in the background."""
        outcome = self._ready.get()
        if isinstance(outcome, Exception):
            raise outcome
        self.is_done = not outcome.queue.is_provisional
        return replace(outcome, spaced=True)

    @property
    def has_news(self) -> bool:
        return not self._ready.empty()

    def _work(self, stages: Iterable[Planner]) -> None:
        try:
            for planner in stages:
                self._ready.put(planner)
        except Exception as error:
            self._ready.put(error)
