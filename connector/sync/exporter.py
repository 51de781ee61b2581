"""Pulling: what has changed on the server, fetched and taken into the log."""

from collections import defaultdict
from dataclasses import replace

from connector.studio.ledger import Project
from connector.studio.remote import RemoteTask
from connector.studio.site import Site
from connector.sync.fetching import as_read, notice_changes, unread_tasks, vanished_among
from connector.sync.intake import Intake, plan_intake
from connector.sync.people import People
from connector.sync.projects import Projects
from spanmend.progress import Progress, silent
from spanmend.review.session import Review


class Exporter:
    def __init__(self, review: Review, site: Site, projects: Projects) -> None:
        self._review, self._site, self._projects = review, site, projects
        self.people = People(site.server)
        self.accounts = 1

    def look_and_pull(self, progress: Progress = silent) -> Intake:
        """Pull, and also notice accounts, projects, tasks and annotations that came or went without a trace."""
        self._projects.look()
        self.look_up_users()
        intake = self.pull(progress)
        for name, project in self._projects.known.items():
            if self._is_miscounted(project, self._projects.remote[name].counts):
                intake.extend(self._recount(project, progress))
        return intake

    def pull(self, progress: Progress = silent) -> Intake:
        """Take in the annotations that the server stamped as changed."""
        intake = Intake()
        for project in self._projects.known.values():
            notice_changes(self._site, project)
            intake.extend(self._take_unread(project, progress))
        return intake

    def pull_for_names(self) -> Intake:
        """An export names its reviewers by number. If it came from this server, its tasks here say who they are."""
        ours = {
            copy.identity for project in self._projects.known.values() for copy in self._site.copies(project).values()
        }
        copies: dict[str, set[str]] = defaultdict(set)
        for verdict in self._review.standing.present:
            if (
                verdict.provisional
                and verdict.task_copy not in ours
                and verdict.task_id.isdecimal()
                and not self._review.tasks[verdict.task].blind
            ):
                copies[verdict.reviewer].add(verdict.task_copy)
        intake = Intake()
        for identities in copies.values():
            ids = sorted(int(identity.partition("@")[0]) for identity in identities)
            if project := self._site.studio.project_of(ids[0]):
                tasks = [task for task in self._site.studio.tasks(project, ids) if task.identity in identities]
                planned = self._plan(tasks, [])
                planned.commit(self._review)
                intake.extend(planned)
        return intake

    def look_up_users(self) -> None:
        users = self._site.studio.users()
        self._site.server.users.update(users)
        self.accounts = len(users or self._site.server.users) or 1

    def meet(self, tasks: list[RemoteTask]) -> None:
        """Learn the names of these tasks' annotators."""
        self.people.learn_from(tasks)
        if not self.people.knows_all(tasks):
            self.look_up_users()

    def _is_miscounted(self, project: Project, counts: tuple[int, int]) -> bool:
        """Whether the server's counts disagree with the ledger. It is asked again, as they move while people work."""
        return self._surplus(project, counts) != project.surplus and counts == self._counts(project)

    def _recount(self, project: Project, progress: Progress) -> Intake:
        """List every task; and if that does not explain the counts, read every annotation."""
        counts = self._counts(project)
        self._site.survey(project)
        intake = self._take_unread(project, progress)
        if self._is_miscounted(project, counts):
            annotated = [replace(copy, unread=True) for copy in self._site.copies(project).values() if copy.annotations]
            self._site.note(project, annotated)
            intake.extend(self._take_unread(project, progress))
            if counts == self._counts(project):
                project.surplus = self._surplus(project, counts)
                self._site.save()
        return intake

    def _counts(self, project: Project) -> tuple[int, int]:
        return self._site.studio.project(project.id).counts

    def _surplus(self, project: Project, counts: tuple[int, int]) -> tuple[int, int]:
        tasks, annotations = self._site.counts(project)
        return counts[0] - tasks, counts[1] - annotations

    def _take_unread(self, project: Project, progress: Progress) -> Intake:
        """Each batch is committed by itself, so that a pull that fails halfway keeps what it got."""
        intake = Intake()
        if project.vanished:
            intake.extend(self._commit(project, [], []))
        for tasks, ids in unread_tasks(self._site, project, progress):
            intake.extend(self._commit(project, tasks, ids))
        return intake

    def _commit(self, project: Project, tasks: list[RemoteTask], ids: list[int]) -> Intake:
        intake = self._plan(tasks, [*project.vanished, *vanished_among(self._site, project, tasks, ids)])
        project.vanished = []
        with self._review.workspace.database.transaction():
            self._site.note(project, map(as_read, tasks), gone=ids)
            intake.commit(self._review)
        return intake

    def _plan(self, tasks: list[RemoteTask], vanished: list[str]) -> Intake:
        self.meet(tasks)
        return plan_intake(self._review, tasks, self.people, live=True, vanished=set(filter(None, vanished)))
