"""Pulling from the server what reviewers have changed since the last pull."""

from datetime import datetime, timedelta
from itertools import chain

from connector.studio.annotations import Annotation, RemoteTask
from connector.studio.client import Filter, Studio, StudioError
from connector.studio.intake import Intake, Pulled, unnamed
from connector.studio.projects import Project, Projects
from spanmend.progress import Progress, silent
from spanmend.review.session import Review

# A change is stamped before its transaction commits, so it can appear behind the cursor.
_LATE_COMMITS = timedelta(seconds=60)
_BATCH = 150
# The server picks the fields of annotations from the same list as those of tasks.
_FIELDS = (*RemoteTask.model_fields, *Annotation.model_fields)


class Exporter:
    def __init__(self, review: Review, studio: Studio, projects: Projects) -> None:
        self._review, self._studio, self._projects = review, studio, projects
        self._intake = Intake(review, self.look_up_users)

    def pull(self, progress: Progress = silent) -> Pulled:
        pulled = Pulled()
        for project in self._projects.known.values():
            try:
                self._pull_project(project, pulled, progress)
            except StudioError as error:
                if (
                    error.status != 404
                ):  # a deleted project retracts nothing, and the next look at the server rebuilds it
                    raise
        return pulled

    def look_up_users(self) -> int:
        """Learn the reviewers' addresses, and say how many accounts the server has."""
        users = self._studio.request("GET", "/api/users/")
        self._review.learn_names({unnamed(user["id"]): user["email"] for user in users})
        return len(users)

    def _pull_project(self, project: Project, pulled: Pulled, progress: Progress) -> None:
        # An import sets no `updated_by`, so tasks that nobody has touched cost nothing, however many there are.
        by_hand: Filter = ("updated_by", "empty", "List", False)
        if project.cursor:
            since = datetime.fromisoformat(project.cursor) - _LATE_COMMITS
            queries = [[by_hand, ("updated_at", "greater", "Datetime", since.strftime("%Y-%m-%dT%H:%M:%S.%fZ"))]]
        else:  # someone may also have imported answered tasks, such as an export
            queries = [[by_hand], [("total_annotations", "greater", "Number", 0)]]
        listed = (
            self._studio.tasks(project.id, fields=("created_at", "updated_at"), filters=query) for query in queries
        )
        touched = {task["id"]: RemoteTask(data={}, annotations=[], **task) for task in chain(*listed)}.values()
        stamps = {task.identity: task.updated_at.isoformat() for task in touched if task.updated_at}
        changed = [task.id for task in touched if stamps[task.identity] != self._intake.last_updates.get(task.identity)]
        for start in range(0, len(changed), _BATCH):
            progress("Pulling verdicts", start / len(changed))
            tasks = self._studio.tasks(project.id, fields=_FIELDS, ids=changed[start : start + _BATCH])
            self._intake.take([RemoteTask(**task) for task in tasks], pulled)
        project.cursor = max([*stamps.values(), project.cursor or project.created])
        self._projects.save()
