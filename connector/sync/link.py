"""A review joined to a server: the one object that `push`, `pull` and the live loop work through."""

from collections.abc import Callable, Collection

from connector.studio.client import Studio
from connector.studio.ledger import Ledger
from connector.studio.site import Site
from connector.sync.delivery import Delivery
from connector.sync.exporter import Exporter
from connector.sync.projects import Projects
from spanmend.progress import Progress, silent
from spanmend.review.planning.follow_ups import adjudications, repeats
from spanmend.review.planning.workload import Workload
from spanmend.review.record.records import Task
from spanmend.review.session import Review


class Link:
    """Hold `review.workspace.exclusive()` while using it."""

    def __init__(self, review: Review, studio: Studio) -> None:
        review.log.catch_up()
        self.review, self.site = review, Site(studio, Ledger(review.workspace.database))
        self.notices: list[str] = []
        """What the user should hear of. Whoever tells them empties it."""
        self.projects = Projects(review, self.site, self.notices)
        self.delivery = Delivery(review, self.site, self.projects)
        self.exporter = Exporter(review, self.site, self.projects)
        if self.site.server.bound and self.site.server.address == studio.address:
            review.workspace.trust()

    def bind(self) -> None:
        """Make this the server that the review's tasks go to."""
        earlier = self.site.ledger.bound
        if earlier and earlier is not self.site.server and earlier.projects:
            notice = f"The review moves here from another server ({earlier.address})."
            if earlier.address != self.site.studio.address:
                notice += f" To collect answers that are still there: `spanmend pull --url {earlier.address}`."
            self.notices.append(notice)
        self.site.ledger.bind(self.site.server, self.site.studio.address)
        self.review.workspace.trust()

    def push(self, progress: Progress = silent, at_work: Collection[str] | None = None) -> None:
        """Send every open task that the server lacks, after making those that the answers call for."""
        review = self.review
        assert self.site.server.bound
        review.add_tasks(list(repeats(review)))
        if review.resolution.conflicts:
            review.add_tasks(list(adjudications(review, Workload(review).busy)))
        self.delivery.deliver(progress, at_work)

    def available(self, is_counted: Callable[[Task], object] = bool) -> int:
        """How many open tasks are left for the reviewer who has the fewest: none comes to anyone twice."""
        waiting = {key for key in self.delivery.wanted() if is_counted(self.review.tasks[key])}
        done: dict[str, set[str]] = {}
        for verdict in self.review.standing.present:
            if verdict.task in waiting:
                done.setdefault(verdict.reviewer, set()).add(verdict.task)
        return len(waiting) - max(map(len, done.values()), default=0)
