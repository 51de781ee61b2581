"""A review joined to its server: the one object that `push`, `pull` and the live loop work through."""

from connector.studio.client import Studio
from connector.studio.delivery import Delivery
from connector.studio.exporter import Exporter
from connector.studio.intake import Pulled
from connector.studio.projects import Projects
from spanmend.progress import Progress, silent
from spanmend.review.follow_ups import adjudications, repeats
from spanmend.review.session import Review
from spanmend.review.workload import Workload


class Link:
    """Hold `review.workspace.exclusive()` while using it."""

    def __init__(self, review: Review, studio: Studio) -> None:
        review.catch_up()
        self.review = review
        self.accounts = 1
        self.projects = Projects(review, studio)
        self.exporter = Exporter(review, studio, self.projects)
        self.delivery = Delivery(review, studio, self.projects)

    def look(self) -> None:
        """Notice new accounts, and projects and tasks that were deleted, added or changed behind our back."""
        for name in self.projects.look():
            self.delivery.reconcile(name)
        self.accounts = self.exporter.look_up_users()

    def pull(self, progress: Progress = silent) -> Pulled:
        return self.exporter.pull(progress)

    def push(self, progress: Progress = silent) -> None:
        """Send every open task that the server lacks, after making those that the answers call for."""
        review = self.review
        review.add_tasks(list(repeats(review)))
        if review.resolution.conflicts:
            review.add_tasks(list(adjudications(review, Workload(review).busy)))
        self.delivery.deliver(progress)

    def available(self, name: str) -> int:
        """How many of a project's tasks are left for the reviewer who has the fewest: none comes to anyone twice."""
        waiting = self.delivery.wanted()[name]
        done: dict[str, set[str]] = {}
        for verdict in self.review.standing.verdicts.values():
            if verdict.task in waiting:
                done.setdefault(verdict.reviewer, set()).add(verdict.task)
        return len(waiting) - max(map(len, done.values()), default=0)
