"""The review loop in steps, for scripts: push tasks, pull verdicts.

On a review that is read-only, a pull is a preview: nothing is stored, and nothing is sent.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from connector.foreign.plan import Plan
from connector.foreign.planning import plan_tasks
from connector.foreign.recording import plan_recording
from connector.screens.progress import what_is_left
from connector.studio.client import Studio
from connector.studio.ledger import Ledger
from connector.studio.remote import RemoteProject
from connector.sync.delivery import BATCH
from connector.sync.downloads import as_remote_task, is_ours
from connector.sync.intake import Intake, plan_intake
from connector.sync.link import Link
from connector.sync.people import People
from ml_backend.fields import read_fields
from spanmend.corpus.formats.records.offsets.regions import read_export
from spanmend.corpus.model import Corpus
from spanmend.errors import SpanmendError
from spanmend.progress import Progress, silent
from spanmend.review.planning.planner import Planner
from spanmend.review.record.records import Task, Verdict
from spanmend.review.session import Review


class NotTheReviewsServer(SpanmendError):
    """A server that holds none of the review's projects, while another one does."""

    def __init__(self, url: str, address: str) -> None:
        if url == address:
            problem = f"The server at {url} is not the one that had this review. To start on it, run `spanmend push`."
        else:
            problem = (
                f"This review is on {address}, not on {url}. Give --url {address}; "
                "or to move it, run `spanmend push` or `spanmend review` with this address."
            )
        super().__init__(problem)
        self.address = address


class Pulled(NamedTuple):
    intake: Intake
    """What the pull added to the log."""
    notices: tuple[str, ...] = ()
    """What had happened to the projects."""
    foreign: tuple[Plan, Corpus] | None = None
    """For a project that is not the review's: its changes, and the corrected corpus that they were compared with."""

    @property
    def verdicts(self) -> list[Verdict]:
        return self.intake.verdicts


class Pushed(NamedTuple):
    sent: int
    """The tasks that were new to the server."""
    project: int | None
    link: str | None
    """None, like `project`, while nothing has ever been pushed."""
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
    with planner.review.workspace.exclusive():
        link = Link(planner.review, studio)
        link.bind()
        intake = link.exporter.look_and_pull(progress)
        if project is not None:
            link.projects.borrow(project)
            intake.extend(link.exporter.pull(progress))

        def short(*kinds: str) -> int | None:
            return None if limit is None else max(0, limit - link.available(lambda task: task.kind in kinds))

        planner.groups(short("group", "range"))
        planner.lists(short("list"))
        link.push(progress)
        flagged_only = limit is None and not everything
        at_most = short("sentence")
        expected = at_most or int(planner.queue.flagged.sum() if flagged_only else len(planner.queue.flagged))
        link.delivery.send(_in_batches(planner, at_most, flagged_only), max(expected, 1), progress, is_batch=True)
        if link.delivery.sent:  # an earlier import that we had given up on may have arrived meanwhile
            intake.extend(link.exporter.look_and_pull(progress))
            link.push(progress)
        link.projects.instruct(planner.queue.guidelines)
        link.projects.describe(what_is_left(*planner.unsent()))
        project, address = (stream.id, link.projects.link) if (stream := link.projects.stream) else (None, None)
        return Pushed(link.delivery.sent, project, address, Pulled(intake, tuple(link.notices)))


def pull(
    review: Review, studio: Studio, progress: Progress = silent, *, project: int | None = None, append: bool = False
) -> Pulled:
    """Log the verdicts that have changed on the server. If it is the review's, send the tasks that they call for.

    With a `project` that is not the review's, log that project's changes; with `append`, its new sentences too.
    """
    with review.workspace.exclusive():
        link = Link(review, studio)
        server, bound = link.site.server, link.site.ledger.bound
        if project is not None:
            remote = studio.project(project)
            if all(remote.identity != own.identity for own in server.projects.values()):
                return _pull_other_project(link, remote, progress, append=append)
        if bound and not server.bound and not server.projects:
            raise NotTheReviewsServer(studio.address, bound.address)
        intake = link.exporter.look_and_pull(progress)
        intake.extend(link.exporter.pull_for_names())
        if server.bound and not review.workspace.read_only:
            link.push(progress)
        return Pulled(intake, tuple(link.notices))


def pull_export(review: Review, path: Path, progress: Progress = silent, *, append: bool = False) -> Pulled:
    """Log the verdicts in a downloaded export, of the review or of another NER project."""
    tasks = read_export(path)
    with review.workspace.exclusive():
        review.log.catch_up()
        if not tasks or is_ours([task["data"] for task in tasks]):
            remotes = [as_remote_task(place, task) for place, task in enumerate(tasks, 1)]
            people = People.behind(remotes, Ledger(review.workspace.database))
            pulled = Pulled(plan_intake(review, remotes, people, live=False))
        else:
            plan = plan_tasks(corpus := review.corrected(), tasks, progress=progress)
            plan, intake = plan_recording(review, plan, People(), None, append=append)
            pulled = Pulled(intake, foreign=(plan, corpus))
        pulled.intake.commit(review)
    return pulled


def _pull_other_project(link: Link, project: RemoteProject, progress: Progress, *, append: bool) -> Pulled:
    review, people, config = link.review, link.exporter.people, project.label_config or "<View/>"
    read_fields(config)  # refuses a project of another kind before its tasks are fetched
    progress("Fetching the project's annotations", 0)
    link.exporter.meet(tasks := list(link.site.studio.tasks(project.id)))
    link.site.save()
    if is_ours([task.data for task in tasks]):  # another workspace's review, or one that ours has replaced
        pulled = Pulled(plan_intake(review, tasks, people, live=True))
    else:
        plan = plan_tasks(corpus := review.corrected(), tasks, config, people, progress)
        plan, intake = plan_recording(review, plan, people, project, append=append)
        pulled = Pulled(intake, foreign=(plan, corpus))
    pulled.intake.commit(review)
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
