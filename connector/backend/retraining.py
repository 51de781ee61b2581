"""Keeping the backend's model up with the projects that it learns from."""

import time
from collections.abc import Callable

from connector.backend.training import Trained, TrainingJob
from connector.backend.worker import train_apart
from connector.project.watching import ProjectWatch
from spanmend.errors import SpanmendError

POLL_SECONDS = 5.0
RETRY_SECONDS = 60.0


class Retraining:
    """Make it before the first training, so that it misses no annotation that arrives meanwhile."""

    def __init__(self, job: TrainingJob, tell: Callable[[str], None]) -> None:
        self._job, self._tell = job, tell
        self._watches = [ProjectWatch(address) for address in job.addresses]
        self._due: float | None = None
        """When to train, while the model lags behind the projects."""
        self._is_failing = False

    def await_model(self, version: str) -> Trained:
        """The next model that differs from this version."""
        pause = POLL_SECONDS
        while True:
            time.sleep(pause)
            started = time.monotonic()
            if trained := self.poll(version):
                return trained
            pause = max(POLL_SECONDS, time.monotonic() - started)  # a slow server is left alone for as long

    def poll(self, version: str) -> Trained | None:
        """A new model, if the projects call for one. A run of failures is told once."""
        try:
            trained = self._train_if_due(version)
        except (SpanmendError, OSError) as error:
            if not self._is_failing:
                self._tell(f"The backend keeps its last model, and will try again. {error}")
            self._is_failing = True
            return None
        if self._is_failing and self._due is None:
            self._tell("The backend is up to date with the project again.")
            self._is_failing = False
        return trained

    def _train_if_due(self, version: str) -> Trained | None:
        for watch in self._watches:
            if watch.has_changed():
                self._due = time.monotonic()
        if self._due is None or time.monotonic() < self._due:
            return None
        self._due = time.monotonic() + RETRY_SECONDS  # in case it fails
        trained = train_apart(self._job, version)
        self._due = None
        return trained
