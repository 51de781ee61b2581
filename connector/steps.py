"""The review loop in steps, for scripts: push tasks, pull verdicts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from connector.foreign.plan import Plan
from connector.studio.client import Studio
from connector.studio.delivery import BATCH
from connector.studio.exports import as_remote_tasks, is_ours, read_export
from connector.studio.intake import Intake, Pulled
from connector.studio.link import Link
from spanmend.progress import Progress, silent
from spanmend.review.planner import Planner
from spanmend.review.records import Task
from spanmend.review.session import Review


class Pushed(NamedTuple):
    sent: dict[str, int]
    """By project, the tasks that were new to the server."""
    links: dict[str, str]
    pulled: Pulled


def push(
    planner: Planner,
    studio: Studio,
    *,
    limit: int | None = None,
    everything: bool = False,
    project: int | None = None,
    progress: Progress = silent,
) -> Pushed:
    """Have sentences open on the server: the flagged ones, the best `limit`, or with `everything` all.

    Verdicts are pulled first, so that the choice profits from them. Pushing again with no new verdict sends nothing.
    """
    with _linked(planner.review, studio) as link:
        if project is not None:
            link.projects.borrow(project)
            link.look()
        pulled = link.pull(progress)

        def short(name: str) -> int | None:
            return None if limit is None else max(0, limit - link.available(name))

        planner.groups(short("groups"))
        planner.lists(short("lists"))
        link.push(progress)
        flagged_only = limit is None and not everything
        at_most = short("sentences")
        expected = at_most or int(planner.queue.flagged.sum() if flagged_only else len(planner.queue.flagged))
        link.delivery.send("sentences", _in_batches(planner, at_most, flagged_only), max(expected, 1), progress)
        link.push(progress)
        link.look()  # an earlier import that we had given up on may have arrived meanwhile
        return Pushed(
            dict(link.delivery.sent), {name: link.projects.link(name) for name in link.projects.known}, pulled
        )


def pull(review: Review, studio: Studio, progress: Progress = silent) -> Pulled:
    """Log the verdicts that have changed on the server, and send the tasks that they call for."""
    with _linked(review, studio) as link:
        pulled = link.pull(progress)
        link.push(progress)
        return pulled


def pull_export(review: Review, path: Path) -> Pulled | Plan:
    """Log the verdicts in a downloaded export. One from another NER project gives a plan, and logs nothing."""
    tasks = read_export(path)
    if not is_ours(tasks):
        from connector.foreign.planning import plan_tasks

        return plan_tasks(review.original, tasks)
    pulled = Pulled()
    with review.workspace.exclusive():
        review.catch_up()
        Intake(review).take(as_remote_tasks(path, tasks), pulled)
    return pulled


def _in_batches(planner: Planner, limit: int | None, flagged_only: bool) -> Iterator[Task]:
    left = len(planner.review.original.sentences) if limit is None else limit
    while left > 0:
        # Each round looks over all earlier tasks, so rounds grow with them.
        size = min(left, max(BATCH, len(planner.review.tasks) // 10))
        if not (tasks := planner.sentences(size, flagged_only=flagged_only)):
            return
        yield from tasks
        left -= len(tasks)


@contextmanager
def _linked(review: Review, studio: Studio) -> Iterator[Link]:
    with review.workspace.exclusive():
        link = Link(review, studio)
        link.look()
        yield link
