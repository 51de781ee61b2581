"""The workspace's projects on a server: found, made, and repaired when someone has changed or deleted them."""

from os.path import commonpath
from pathlib import Path
from typing import Any

from connector.screens.config import group_config, lacking, list_config, sentence_config
from connector.studio.client import StudioError
from connector.studio.ledger import Project
from connector.studio.remote import RemoteProject
from connector.studio.site import Site
from ml_backend.results import MODEL_VERSION
from spanmend.corpus.text import is_unspaced, printable
from spanmend.errors import SpanmendError
from spanmend.review.record.records import Kind
from spanmend.review.session import Review

PROJECT_OF: dict[Kind, str] = {
    "sentence": "sentences",
    "adjudication": "adjudication",
    "group": "groups",
    "range": "groups",
    "list": "lists",
}
SENTENCE_SCREENS = ("sentences", "adjudication")
# Without these the label stream opens an empty editor.
_PREFILLING = {"show_collab_predictions": True, "model_version": MODEL_VERSION}
# What the table of tasks leaves out: our own plumbing, and the columns that Label Studio hides in its default tab.
_HIDDEN_COLUMNS = (
    *("data.before", "data.after", "data.why_html", "data.fix_text", "data.spans", "data.fix", "data.key"),
    *("data.options", "inner_id", "total_predictions", "annotations_results", "annotations_ids", "predictions_score"),
    *("predictions_model_versions", "predictions_results", "file_upload", "storage_filename", "created_at"),
    *("updated_at", "updated_by", "avg_lead_time", "draft_exists"),
)


class Projects:
    def __init__(self, review: Review, site: Site, notices: list[str]) -> None:
        self._review, self._site, self._studio, self._notices = review, site, site.studio, notices
        self.known = site.projects
        """By name, the projects that exist."""
        self.remote: dict[str, RemoteProject] = {}
        """The same as the server last described them."""

    def link(self, name: str) -> str:
        return f"{self._studio.public_url}/projects/{self.known[name].id}/data"

    def look(self) -> None:
        """Fetch the projects' settings and counts, and forget those that are gone."""
        there = self._studio.projects([project.id for project in self.known.values()])
        for name, project in list(self.known.items()):
            if (remote := there.get(project.id)) and remote.identity == project.identity:
                self.remote[name], project.seats = remote, remote.maximum_annotations
                continue
            self._notices.append(
                f"The {name} project is not on this server. Pulled verdicts are safe; open tasks are sent again."
            )
            self._forget(name)
            if found := self._studio.project_described_with(self._mark(name)):
                self._keep(name, found)

    def borrow(self, project_id: int) -> None:
        """Use an existing project for the sentences, if its config can show them."""
        if not (remote := self._studio.projects([project_id]).get(project_id)):
            raise SpanmendError(
                f"There is no project {project_id} at {self._studio.url}. Leave --project out to make one."
            )
        if "sentences" not in self.known or self.known["sentences"].identity != remote.identity:
            self._refuse_unfit(remote, self._config("sentences"))
            self._forget("sentences")
            self._keep("sentences", remote, borrowed=True)

    def ready(self, name: str) -> Project:
        """The project, fit to show our tasks."""
        config = self._config(name)
        if name not in self.known:
            # A crash may have come between making it and noting it down.
            self._keep(name, self._studio.project_described_with(self._mark(name)) or self._create(name, config))
        elif lacking(self.remote[name].label_config or "", config):
            self._restore(name, config)
        if self.known[name].cursor is None:
            self._site.survey(self.known[name])
        return self.known[name]

    def prefill(self, name: str) -> None:
        """Label Studio accepts a model version only once the project has a prediction of that version."""
        is_set = all(getattr(self.remote[name], setting) == value for setting, value in _PREFILLING.items())
        if name in SENTENCE_SCREENS and not is_set and self._site.copies(self.known[name]):
            try:
                self._update(name, **_PREFILLING)
            except StudioError as error:
                if error.status != 400:  # its predictions are gone; the next import brings one
                    raise

    def follow_lowered_overlap(self) -> None:
        """One request changes all of a project's tasks, which would otherwise take one each."""
        most = self._review.options.most_needed
        for name, project in self.known.items():
            if most and project.seats > most and not project.borrowed:
                project.cursor = None
                self._site.save()
                self._update(name, maximum_annotations=most)
                project.seats = most
                self._site.survey(project)

    def _config(self, name: str) -> str:
        if name in SENTENCE_SCREENS:
            return sentence_config(self._review.types, by_character=is_unspaced(self._review.original.sentences[:200]))
        return group_config() if name == "groups" else list_config()

    def _restore(self, name: str, config: str) -> None:
        if self.known[name].borrowed:
            self._refuse_unfit(self.remote[name], config)
        try:
            self._update(name, label_config=config)
        except StudioError as error:
            if error.status != 400:
                raise
            # Answers given under the changed config stand in the way. They have been pulled, and stay where they are.
            self._update(name, title=f"Replaced: {self.remote[name].title}"[:50], description="")
            self._forget(name)
            self._keep(name, self._create(name, config))
            self._notices.append(
                f"The {name} project's config was changed, so review goes on in a new one: {self.link(name)}"
            )

    def _refuse_unfit(self, remote: RemoteProject, config: str) -> None:
        if missing := lacking(remote.label_config or "", config):
            more = f", and {len(missing) - 6} more" if len(missing) > 6 else ""
            raise SpanmendError(
                f"The config of project {remote.id} lacks {'; '.join(missing[:6])}{more}. "
                "Add them, or leave --project out to have a project made."
            )

    def _create(self, name: str, config: str) -> RemoteProject:
        options = self._review.options
        everywhere = name != "adjudication" and options.overlap_share in (None, 1)
        corpus = Path(commonpath([file.path.resolve() for file in self._review.original.files])).name
        remote = self._studio.create_project(
            title=f"{name.capitalize()}: {printable(corpus)}"[:50],
            description=f"Press Label All Tasks. {self._mark(name)}",
            label_config=config,
            maximum_annotations=(options.overlap or 1) if everywhere else 1,
            **_PREFILLING,
        )
        hidden = [f"tasks:{column}" for column in _HIDDEN_COLUMNS]
        self._studio.create_tab(remote.id, {"title": "Tasks", "hiddenColumns": {"explore": hidden, "labeling": hidden}})
        return remote

    def _mark(self, name: str) -> str:
        return f"[spanmend {self._review.workspace.identity} {name}]"

    def _update(self, name: str, **settings: Any) -> None:
        self._studio.update_project(self.known[name].id, **settings)
        self.remote[name] = self.remote[name].model_copy(update=settings)

    def _keep(self, name: str, remote: RemoteProject, *, borrowed: bool = False) -> None:
        self.remote[name] = remote
        self.known[name] = Project(
            id=remote.id,
            created=remote.created_at,
            seats=remote.maximum_annotations,
            borrowed=borrowed,
            cursor=None if remote.task_number else min(remote.created_at, self._studio.clock),
        )
        self._site.save()

    def _forget(self, name: str) -> None:
        self._site.ledger.forget(self._site.server, name)
