"""The workspace's project on a server: found, made, and repaired when someone has changed or deleted it."""

from os.path import commonpath, splitdrive
from pathlib import Path
from typing import Any

from connector.screens.config import lacking, review_config
from connector.screens.guidelines import instructions
from connector.screens.table import tabs
from connector.studio.additions import is_our_server
from connector.studio.client import StudioError
from connector.studio.ledger import Project
from connector.studio.remote import RemoteProject
from connector.studio.site import Site
from ml_backend.results import MODEL_VERSION
from spanmend.corpus.text.display import is_unspaced, printable
from spanmend.errors import SpanmendError
from spanmend.review.session import Review

STREAM = "sentences"
"""Our name for the project that gets the tasks, as `status --json` has it."""
# Without these the label stream opens an empty editor.
_PREFILLING = {"show_collab_predictions": True, "model_version": MODEL_VERSION}


class Projects:
    def __init__(self, review: Review, site: Site, notices: list[str]) -> None:
        self._review, self._site, self._studio, self._notices = review, site, site.studio, notices
        self.known = site.projects
        """By name, the projects that exist. All but the stream get no more tasks, and are only read."""
        self.remote: dict[str, RemoteProject] = {}
        """The same as the server last described them."""
        self._guidelines: dict[str, str] = {}

    @property
    def stream(self) -> Project | None:
        project = self.known.get(STREAM)
        return project if project and project.is_stream else None

    @property
    def link(self) -> str:
        return f"{self._studio.public_url}/projects/{self.known[STREAM].id}/data"

    @property
    def can_put_first(self) -> bool:
        """Label Studio's one way to jump the queue is to want several answers, so no other task may want that."""
        return (self._review.options.most_needed or 1) == 1 and not self.known[STREAM].borrowed

    def look(self) -> None:
        """Fetch the projects' settings and counts, and forget those that are gone."""
        there = self._studio.projects([project.id for project in self.known.values()])
        for name, project in list(self.known.items()):
            if (remote := there.get(project.id)) and remote.identity == project.identity:
                self.remote[name], project.seats = remote, remote.maximum_annotations
                continue
            self._notices.append(
                f"Project {project.id} is not on this server. Pulled verdicts are safe; open tasks are sent again."
            )
            self._site.ledger.forget(self._site.server, name)
            if name == STREAM and (found := self._studio.project_described_with(self._mark)):
                self._keep(found)

    def borrow(self, project_id: int) -> None:
        """Use an existing project, if its config can show our tasks."""
        if not (remote := self._studio.projects([project_id]).get(project_id)):
            raise SpanmendError(
                f"There is no project {project_id} at {self._studio.url}. Leave --project out to make one."
            )
        if not self.stream or self.stream.identity != remote.identity:
            self._refuse_unfit(remote)
            self._retire()
            for name in [name for name, project in self.known.items() if project.identity == remote.identity]:
                self._site.ledger.forget(self._site.server, name)
            self._keep(remote, borrowed=True)

    def ready(self) -> Project:
        """The stream, fit to show our tasks."""
        if not self.stream:
            had_others = bool(self.known)
            self._retire()
            # A crash may have come between making it and noting it down.
            self._keep(self._studio.project_described_with(self._mark) or self._create())
            if had_others:
                self._notices.append(f"All open tasks now go to one project: {self.link}")
        elif lacking(self.remote[STREAM].label_config or "", self._config()):
            self._restore()
        if self.known[STREAM].cursor is None:
            self._site.survey(self.known[STREAM])
        return self.known[STREAM]

    def tune(self) -> None:
        """Set what the label stream depends on. Label Studio takes a model version only once a prediction has it."""
        wanted: dict[str, Any] = dict(_PREFILLING)
        if not self.known[STREAM].borrowed:
            wanted["show_overlap_first"] = self.can_put_first
        is_set = all(getattr(self.remote[STREAM], setting) == value for setting, value in wanted.items())
        if not is_set and self._site.copies(self.known[STREAM]):
            try:
                self._update(**wanted)
            except StudioError as error:
                if error.status != 400:  # its predictions are gone; the next import brings one
                    raise

    def describe(self, what_is_left: str) -> None:
        """The project's card shows this, and on our own server so does the end of the stream."""
        description = f"{what_is_left} {self._mark}"
        if self.stream and not self.stream.borrowed and self.remote[STREAM].description != description:
            self._update(description=description)

    def instruct(self, guidelines: str) -> None:
        """Label Studio shows a project's instructions when someone starts labelling, and then on request."""
        if self.stream and guidelines != self._guidelines.get(self.stream.identity):
            present = self.remote[STREAM].expert_instruction or ""
            if (wanted := instructions(present, guidelines)) != present:
                self._update(expert_instruction=wanted, show_instruction=bool(wanted))
            self._guidelines[self.stream.identity] = guidelines

    def follow_lowered_overlap(self) -> None:
        """One request changes all of the project's tasks, which would otherwise take one each."""
        most, project = self._review.options.most_needed, self.stream
        if most and project and project.seats > most and not project.borrowed:
            project.cursor = None
            self._site.save()
            self._update(maximum_annotations=most)
            project.seats = most
            self._site.survey(project)

    def _config(self) -> str:
        return review_config(self._review.types, by_character=is_unspaced(self._review.original.sentences[:200]))

    def _restore(self) -> None:
        if self.known[STREAM].borrowed:
            self._refuse_unfit(self.remote[STREAM])
        try:
            self._update(label_config=self._config())
        except StudioError as error:
            if error.status != 400:
                raise
            # Answers given under the changed config stand in the way. They stay where they are.
            self._update(title=f"Replaced: {self.remote[STREAM].title}"[:50], description="")
            self._retire()
            self._keep(self._create())
            self._notices.append(f"The project's config was changed, so review goes on in a new one: {self.link}")

    def _refuse_unfit(self, remote: RemoteProject) -> None:
        if missing := lacking(remote.label_config or "", self._config()):
            more = f", and {len(missing) - 6} more" if len(missing) > 6 else ""
            raise SpanmendError(
                f"The config of project {remote.id} lacks {'; '.join(missing[:6])}{more}. "
                "Add them, or leave --project out to have a project made."
            )

    def _create(self) -> RemoteProject:
        options = self._review.options
        corpus = Path(commonpath([splitdrive(file.path.resolve())[1] for file in self._review.original.files])).name
        remote = self._studio.create_project(
            title=f"Review: {printable(corpus)}"[:50],
            description=self._mark,
            label_config=self._config(),
            maximum_annotations=(options.overlap or 1) if options.overlap_share in (None, 1) else 1,
            show_overlap_first=(options.most_needed or 1) == 1,
            **_PREFILLING,
        )
        for tab in tabs(has_verdict_column=is_our_server(self._studio)):
            self._studio.create_tab(remote.id, tab)
        return remote

    @property
    def _mark(self) -> str:
        return f"[spanmend {self._review.workspace.identity} stream]"

    def _update(self, **settings: Any) -> None:
        self._studio.update_project(self.known[STREAM].id, **settings)
        self.remote[STREAM] = self.remote[STREAM].model_copy(update=settings)

    def _keep(self, remote: RemoteProject, *, borrowed: bool = False) -> None:
        self.remote[STREAM] = remote
        self.known[STREAM] = Project(
            id=remote.id,
            created=remote.created_at,
            seats=remote.maximum_annotations,
            borrowed=borrowed,
            is_stream=True,
            cursor=None if remote.task_number else min(remote.created_at, self._studio.clock),
        )
        self._site.save()

    def _retire(self) -> None:
        """Make way for another stream. Someone may still answer or update a task in this one."""
        if project := self.known.pop(STREAM, None):
            name = f"earlier {project.id}"
            self.known[name], self.remote[name] = project, self.remote.pop(STREAM)
            self._site.save()
