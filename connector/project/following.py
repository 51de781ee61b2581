"""Keeping a running review up with its project, while annotators go on working there."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from connector.background import in_background
from connector.project.watching import ProjectWatch
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review

_SHORTEST_PAUSE_SECONDS = 5.0
_PAUSE_FOR_WORK = 3
"""A large project is ranked anew less often, so that most of the time goes to the reviewers."""


class Follower:
    """Mirrors and ranks in a thread, so that no reviewer waits for it."""

    def __init__(self, review: Review, plan: Callable[[Review], Planner]) -> None:
        self._review, self._plan = review, plan
        self._watches = [ProjectWatch(address) for address in review.originals.addresses]
        self._is_behind = True  # the first scan may have taken a while
        self._due = time.monotonic() + _SHORTEST_PAUSE_SECONDS
        self._work: Future[Planner | None] | None = None

    def newer_planner(self) -> Planner | None:
        """If one is ready, a planner for the project as it is now. The review then has that corpus too.

        Raises what went wrong in the background, and tries again later.
        """
        if self._work is None:
            if self._watches and time.monotonic() >= self._due:
                self._work = in_background(self._catch_up)
            return None
        if not self._work.done():
            return None
        work, self._work = self._work, None
        if (planner := work.result()) is None:
            return None
        self._review.take_corpus_of(planner.review)
        return replace(planner, review=self._review)

    def _catch_up(self) -> Planner | None:
        started = time.monotonic()
        try:
            changes = [watch.has_changed() for watch in self._watches]
            self._is_behind = self._is_behind or any(changes)
            planner = self._replanned() if self._is_behind else None
            self._is_behind = False
            return planner
        finally:
            now = time.monotonic()
            self._due = now + max(_SHORTEST_PAUSE_SECONDS, _PAUSE_FOR_WORK * (now - started))

    def _replanned(self) -> Planner | None:
        with Review.open(self._review.workspace.folder, refresh=True) as fresh:
            return None if fresh.has_corpus_of(self._review) else self._plan(fresh)
