"""The workspace's projects on the server: found, made, and repaired when someone has changed or deleted them."""

from itertools import count
from os.path import commonpath
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from connector.studio.client import Studio, StudioError
from connector.studio.config import group_config, lacking, list_config, sentence_config
from connector.terminal import say
from ml_backend.results import MODEL_VERSION
from spanmend.corpus.text import is_unspaced, printable
from spanmend.errors import SpanmendError
from spanmend.review.records import Kind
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


class Project(BaseModel):
    id: int
    created: str
    """Tells it from a project with the same id on another server."""
    borrowed: bool = False
    """The user made it, so its config is not ours to change."""
    seats: int = 1
    """How many answers the server wants for a newly imported task."""
    size: int = 0
    """How many tasks we know it to hold. Any other count means that tasks came or went without us."""
    cursor: str | None = None
    """The latest change that has been pulled, by the server's clock. With None, the next pull looks at everything."""


class Projects:
    """By name, the projects that exist."""

    def __init__(self, review: Review, studio: Studio) -> None:
        self._review, self._studio = review, studio
        self.known = {name: Project(**stored) for name, stored in review.workspace.recall("projects", {}).items()}
        self._remote: dict[str, dict[str, Any]] = {}

    def link(self, name: str) -> str:
        return f"{self._studio.public_url}/projects/{self.known[name].id}/data"

    def look(self) -> list[str]:
        """Forget the projects that are gone, and name those that hold more or fewer tasks than we know of."""
        for name, project in list(self.known.items()):
            remote = self._fetch(project.id)
            if remote and remote["created_at"] == project.created:
                self._remote[name], project.seats = remote, remote["maximum_annotations"]
            else:
                say(f"The {name} project is not on this server. Pulled verdicts are safe; open tasks are sent again.")
                self._forget(name)
                if found := self._marked(name):
                    self._keep(name, found)
        return [name for name, project in self.known.items() if self._remote[name]["task_number"] != project.size]

    def borrow(self, project_id: int) -> None:
        """Use an existing project for the sentences, if its config can show them."""
        if not (remote := self._fetch(project_id)):
            raise SpanmendError(
                f"There is no project {project_id} at {self._studio.url}. Leave --project out to make one."
            )
        if "sentences" not in self.known or self.known["sentences"].id != project_id:
            self._refuse_unfit(remote, self._config("sentences"))
            self._forget("sentences")
            self._keep("sentences", remote, borrowed=True)

    def ready(self, name: str) -> Project:
        """The project, fit to show our tasks."""
        config = self._config(name)
        if name not in self.known:
            # A crash may have come between making it and noting it down.
            self._keep(name, self._marked(name) or self._create(name, config))
        elif lacking(self._remote[name]["label_config"], config):
            self._restore(name, config)
        return self.known[name]

    def prefill(self, name: str) -> None:
        """Label Studio accepts a model version only once the project has a prediction of that version."""
        remote = self._remote[name]
        if name in SENTENCE_SCREENS and self.known[name].size and any(remote[k] != v for k, v in _PREFILLING.items()):
            try:
                self._update(name, _PREFILLING)
            except StudioError as error:
                if error.status != 400:  # its predictions are gone; the next import brings one
                    raise

    def save(self) -> None:
        self._review.workspace.remember(
            "projects", {name: project.model_dump() for name, project in self.known.items()}
        )

    def _config(self, name: str) -> str:
        if name in SENTENCE_SCREENS:
            return sentence_config(self._review.types, by_character=is_unspaced(self._review.original.sentences[:200]))
        return group_config() if name == "groups" else list_config()

    def _restore(self, name: str, config: str) -> None:
        if self.known[name].borrowed:
            self._refuse_unfit(self._remote[name], config)
        try:
            self._update(name, {"label_config": config})
        except StudioError as error:
            if error.status != 400:
                raise
            # Answers given under the changed config stand in the way. They have been pulled, and stay where they are.
            self._update(name, {"title": f"Replaced: {self._remote[name]['title']}"[:50], "description": ""})
            self._forget(name)
            self._keep(name, self._create(name, config))
            say(f"The {name} project's config was changed, so review goes on in a new one: {self.link(name)}")

    def _refuse_unfit(self, remote: dict[str, Any], config: str) -> None:
        if missing := lacking(remote["label_config"], config):
            more = f", and {len(missing) - 6} more" if len(missing) > 6 else ""
            raise SpanmendError(
                f"The config of project {remote['id']} lacks {'; '.join(missing[:6])}{more}. "
                "Add them, or leave --project out to have a project made."
            )

    def _create(self, name: str, config: str) -> dict[str, Any]:
        options = self._review.options
        everywhere = name != "adjudication" and options.overlap_share in (None, 1)
        corpus = Path(commonpath([file.path.resolve() for file in self._review.original.files])).name
        settings = {
            "title": f"{name.capitalize()}: {printable(corpus)}"[:50],
            "description": f"Press Label All Tasks. {self._mark(name)}",
            "label_config": config,
            "maximum_annotations": (options.overlap or 1) if everywhere else 1,
            **_PREFILLING,
        }
        remote = dict(self._studio.request("POST", "/api/projects/", json=settings))
        hidden = [f"tasks:{column}" for column in _HIDDEN_COLUMNS]
        tab = {"title": "Tasks", "hiddenColumns": {"explore": hidden, "labeling": hidden}}
        self._studio.request("POST", "/api/dm/views/", json={"project": remote["id"], "data": tab})
        return remote

    def _marked(self, name: str) -> dict[str, Any] | None:
        for number in count(1):
            listing = {"page": number, "page_size": 100, "include": "id,description"}
            page = self._studio.request("GET", "/api/projects/", params=listing)
            for remote in page["results"]:
                if self._mark(name) in (remote["description"] or ""):
                    return self._fetch(remote["id"])
            if not page["next"]:
                break
        return None

    def _mark(self, name: str) -> str:
        return f"[spanmend {self._review.workspace.identity} {name}]"

    def _fetch(self, project_id: int) -> dict[str, Any] | None:
        try:
            return dict(self._studio.request("GET", f"/api/projects/{project_id}/"))
        except StudioError as error:
            if error.status == 404:
                return None
            raise

    def _update(self, name: str, settings: dict[str, Any]) -> None:
        self._studio.request("PATCH", f"/api/projects/{self.known[name].id}/", json=settings)
        self._remote[name] |= settings

    def _keep(self, name: str, remote: dict[str, Any], *, borrowed: bool = False) -> None:
        self._remote[name] = remote
        size = -1 if remote["task_number"] else 0  # not known until its tasks have been listed
        self.known[name] = Project(
            id=remote["id"],
            created=remote["created_at"],
            seats=remote["maximum_annotations"],
            borrowed=borrowed,
            size=size,
        )
        self.save()

    def _forget(self, name: str) -> None:
        self.known.pop(name, None)
        with self._review.workspace.transaction():
            self._review.workspace.write("DELETE FROM pushed WHERE project = ?", [(name,)])
            self.save()
