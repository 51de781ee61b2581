"""Label Studio's API, through its SDK. Paging, and deciding what may be repeated, are ours."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from itertools import count
from typing import Any

import httpx
from label_studio_sdk.base_client import LabelStudioBase  # the full client takes a second longer to import
from label_studio_sdk.core.api_error import ApiError
from pydantic import BaseModel, ValidationError

from connector.studio import transport
from connector.studio.remote import Annotation, Backend, RemoteProject, RemoteTask, TaskHead, identity
from connector.studio.transport import StudioError as StudioError
from spanmend.errors import SpanmendError

_PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
_LONGEST_PAUSE = 60.0
_IDS_A_REQUEST = 150
# The server picks the fields of annotations from the same list as those of tasks.
_WHOLE_TASK = {*RemoteTask.model_fields, *Annotation.model_fields} - {"predictions"}
_STAMP = ("id", "updated_at", "total_annotations", "cancelled_annotations")
_EXPORTED = (*_STAMP, "data", "meta", "inner_id", "annotations", "ground_truth", *Annotation.model_fields)
LATE_COMMITS = timedelta(seconds=60)
"""A change is stamped before its transaction commits, so it can appear behind a cursor."""

Filter = tuple[str, str, str, object]
"""A condition on tasks: column, operator, the column's type, value."""


class Studio:
    """One server, as one user. `address` is how a workspace finds it again, if not by its `url`."""

    def __init__(
        self,
        url: str,
        token: str,
        *,
        public_url: str | None = None,
        address: str | None = None,
        timeout: float = 120,
        pauses: Sequence[float] = _PAUSES,
    ) -> None:
        self.url = url.rstrip("/")
        self.public_url = (public_url or url).rstrip("/")
        self.address = address or self.url
        self.pauses, self.timeout = pauses, timeout
        self.clock = datetime.now(UTC)
        """The server's time at its last answer."""
        self._token = token.strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise SpanmendError(f"The API token is empty, or holds characters that none has. {transport.TOKEN_HELP}")
        self._http = transport.http_client(self.url, timeout, self._on_response)
        self._sdk: LabelStudioBase | None = None

    def move_to(self, url: str, public_url: str) -> None:
        self.url, self.public_url, self._sdk = url, public_url, None

    @cached_property
    def identity(self) -> str:
        """What tells this server from any other, at whatever address, and also after a backup is restored."""
        me = self._call(lambda sdk: sdk.users.whoami())
        if not me.active_organization:
            raise transport.not_label_studio(self.url)
        organization = self._call(lambda sdk: sdk.organizations.get(me.active_organization))
        return identity(organization.id, organization.created_at)

    def users(self) -> dict[int, str]:
        """The members' addresses by id; none where this account may not list them."""
        try:
            users = self._call(lambda sdk: sdk.users.list())
        except StudioError as error:
            if error.status != 403:
                raise
            return {}
        return {user.id: user.email for user in users if "@" in (user.email or "")}  # a removed one's is "Deleted"

    def sign_up_path(self) -> str:
        return str(self._call(lambda sdk: sdk.organizations.invites.get_invite_link()).invite_url)

    def projects(self, ids: Sequence[int]) -> dict[int, RemoteProject]:
        """Those that exist. Only a listing can say that one is gone: any proxy can answer 404."""
        wanted = ",".join(map(str, ids))
        page = self._call(lambda sdk: sdk.projects.list(ids=wanted)).items if ids else ()
        return {project.id: self._parsed(RemoteProject, project) for project in page or () if project.id in ids}

    def project(self, number: int) -> RemoteProject:
        if not (found := self.projects([number]).get(number)):
            raise StudioError(f"{self.url} has no project {number}. Its id is in its address: /projects/ID.", 404)
        return found

    def project_described_with(self, words: str) -> RemoteProject | None:
        for number in count(1):
            page = self._call(lambda sdk: sdk.projects.list(page=number, page_size=100, include="id,description"))  # noqa: B023
            for project in page.items or ():
                if words in (project.description or ""):
                    return self.project(project.id)
            if not page.response.next:
                break
        return None

    def create_project(self, **settings: Any) -> RemoteProject:
        return self._parsed(RemoteProject, self._call(lambda sdk: sdk.projects.create(**settings), repeatable=False))

    def update_project(self, project: int, **settings: Any) -> None:
        self._call(lambda sdk: sdk.projects.update(project, **settings))

    def create_tab(self, project: int, tab: dict[str, Any]) -> None:
        self._call(lambda sdk: sdk.views.create(project=project, data=tab), repeatable=False)

    def heads(
        self, project: int, fields: Sequence[str], filters: Sequence[Filter] = (), ids: Sequence[int] | None = None
    ) -> Iterator[TaskHead]:
        """Some fields of the project's tasks that meet every condition; with `ids`, only among those."""
        return self._pages(TaskHead, project, filters, ids, page_size=1000, include=",".join({"id", *fields}))

    def tasks(self, project: int, ids: Sequence[int] | None = None) -> Iterator[RemoteTask]:
        """The project's tasks, with their annotations."""
        return self._pages(RemoteTask, project, (), ids, page_size=200, fields="all", include=",".join(_WHOLE_TASK))

    def stamps(self, project: int, filters: Sequence[Filter] = ()) -> Iterator[dict[str, Any]]:
        """The id, the time of the last change and the counts of annotations, of the tasks that meet every condition."""
        return self._plain_pages(project, filters, None, page_size=5000, include=",".join(_STAMP))

    def exported_tasks(self, project: int, ids: Sequence[int] | None = None) -> Iterator[dict[str, Any]]:
        """Tasks with their annotations, as in an export. The server's own export leaves a file there each time."""
        return self._plain_pages(project, (), ids, page_size=1000, fields="all", include=",".join(_EXPORTED))

    def ids_in_tab(self, project: int, tab: int) -> list[int]:
        views = self._call(lambda sdk: sdk.views.list(project=project))
        if not (view := next((view for view in views if view.id == tab), None)):
            raise SpanmendError(f"Project {project} has no tab {tab}. Open the tab, and copy the address again.")
        filters = (view.data or {}).get("filters") or {"conjunction": "and", "items": []}
        query = json.dumps({"filters": filters, "ordering": ["tasks:id"]})
        ids: list[int] = []
        for number in count(1):  # by number, since a tab's conditions may be alternatives, to which none can be added
            page = self._listing(project=project, query=query, page=number, page_size=5000, include="id")
            ids += (task["id"] for task in page["tasks"])
            if not page["tasks"] or len(ids) >= page["total"]:
                break
        return ids

    def annotations(self, task: int) -> list[dict[str, Any]]:
        """As they are at this moment, without skips."""
        return [_plain(annotation) for annotation in self._call(lambda sdk: sdk.annotations.list(task))]

    def update_annotation(self, annotation: int, result: list[Any]) -> dict[str, Any]:
        return _plain(self._call(lambda sdk: sdk.annotations.update(annotation, result=result), repeatable=False))

    def add_ground_truth(self, task: int, result: list[Any]) -> dict[str, Any]:
        made = self._call(lambda sdk: sdk.annotations.create(task, result=result, ground_truth=True), repeatable=False)
        return _plain(made)

    def project_of(self, task: int) -> int | None:
        try:
            return int(self._call(lambda sdk: sdk.tasks.get(str(task))).project)
        except StudioError as error:
            if error.status not in (403, 404):
                raise
            return None

    def import_tasks(self, project: int, tasks: Sequence[dict[str, Any]]) -> list[int] | int:
        """The new tasks' ids or, from an edition that imports in the background, the number of that job."""
        answer = self._call(
            lambda sdk: sdk.projects.import_tasks(project, request=tasks, return_task_ids=True), repeatable=False
        ).dict()
        return int(answer["import"]) if answer.get("import") else list(answer.get("task_ids") or ())

    def await_import(self, project: int, job: int) -> list[int]:
        """The ids of the tasks that a job imports."""
        deadline, pause = time.monotonic() + 5 * self.timeout, 0.1
        while (state := self._call(lambda sdk: sdk.projects.imports.get(project, job))).status != "completed":
            if state.status == "failed":
                detail = " ".join(str(state.error).split())[:300]
                raise StudioError(f"Label Studio at {self.url} could not import the tasks: {detail}", 400, detail)
            if time.monotonic() > deadline:
                problem = f"Label Studio at {self.url} is still importing. Try again later: nothing is sent twice."
                raise StudioError(problem, may_pass=True)
            time.sleep(pause := min(2 * pause, 2))
        return list(state.task_ids or ())

    def set_seats(self, task: int, seats: int, *, full: bool) -> None:
        self._call(lambda sdk: sdk.tasks.update(str(task), overlap=seats, is_labeled=full))

    def skip_for(self, user: int, task: int, result: list[dict[str, Any]]) -> int:
        """Skip a task in a user's name, and give that annotation's id."""
        skip = {"completed_by": user, "was_cancelled": True, "result": result}
        return int(self._call(lambda sdk: sdk.annotations.create(task, **skip), repeatable=False).id)

    def delete_annotation(self, annotation: int) -> None:
        self._call(lambda sdk: sdk.annotations.delete(annotation), repeatable=False)

    def delete_unanswered(self, project: int, ids: Sequence[int]) -> None:
        """The server checks that they are unanswered, since an answer may have come in after we looked."""
        query = _query([("total_annotations", "equal", "Number", 0)], ids)
        chosen = {"filters": query["filters"], "selected_items": query["selectedItems"]}
        self._call(lambda sdk: sdk.actions.create(id="delete_tasks", project=project, **chosen))

    def backends(self, project: int) -> list[Backend]:
        return [self._parsed(Backend, backend) for backend in self._call(lambda sdk: sdk.ml.list(project=project))]

    def add_backend(self, project: int, title: str, url: str, user: str, password: str) -> None:
        login = {"auth_method": "BASIC_AUTH", "basic_auth_user": user, "basic_auth_pass": password}
        self._call(lambda sdk: sdk.ml.create(project=project, title=title, url=url, **login), repeatable=False)

    def remove_backend(self, backend: int) -> None:
        self._call(lambda sdk: sdk.ml.delete(backend))

    def remove_webhooks(self, project: int, url: str) -> None:
        for webhook in self._call(lambda sdk: sdk.webhooks.list(project=str(project))):
            if webhook.url == url:
                self._call(lambda sdk: sdk.webhooks.delete(webhook.id))  # noqa: B023

    def _pages[Listed: TaskHead](
        self, kind: type[Listed], project: int, filters: Sequence[Filter], ids: Sequence[int] | None, **listing: Any
    ) -> Iterator[Listed]:
        return (self._validated(kind, task) for task in self._plain_pages(project, filters, ids, **listing))

    def _plain_pages(
        self, project: int, filters: Sequence[Filter], ids: Sequence[int] | None, **listing: Any
    ) -> Iterator[dict[str, Any]]:
        """Each page starts after the last id seen, so tasks that change or vanish meanwhile make us miss no others."""
        for start in [0] if ids is None else range(0, len(ids), _IDS_A_REQUEST):
            last, some = 0, (ids or ())[start : start + _IDS_A_REQUEST]
            while True:
                query = _query([*filters, ("id", "greater", "Number", last)], some) | {"ordering": ["tasks:id"]}
                page = self._listing(project=project, query=json.dumps(query, separators=(",", ":")), **listing)
                yield from page["tasks"]
                if not page["tasks"] or len(page["tasks"]) >= page["total"]:
                    break
                last = page["tasks"][-1]["id"]

    def _listing(self, **asked: Any) -> dict[str, Any]:
        """Through the SDK's own connection. Its `tasks.list` is slower at building objects than the server is."""
        parameters = {"resolve_uri": False, **asked}
        answer = self._call(
            lambda sdk: sdk._client_wrapper.httpx_client.request("api/tasks/", method="GET", params=parameters)
        )
        try:
            page: dict[str, Any] = answer.json()
        except ValueError:
            raise transport.not_label_studio(self.url) from None
        if not isinstance(page, dict) or not isinstance(page.get("tasks"), list) or "total" not in page:
            raise transport.not_label_studio(self.url)
        return page

    def _parsed[Remote: BaseModel](self, kind: type[Remote], answer: BaseModel) -> Remote:
        return self._validated(kind, BaseModel.model_dump(answer, exclude_unset=True, warnings=False))

    def _validated[Remote: BaseModel](self, kind: type[Remote], fields: object) -> Remote:
        try:
            return kind.model_validate(fields)
        except ValidationError:
            raise transport.not_label_studio(self.url) from None

    def _call[Reply](self, request: Callable[[LabelStudioBase], Reply], *, repeatable: bool = True) -> Reply:
        """What is not `repeatable` is sent again only where the server has certainly not acted on it."""
        pauses = iter(self.pauses)
        while True:
            was_signed_in = self._sdk is not None
            try:
                return self._attempt(request)
            except StudioError as error:
                if error.status == 401:
                    self._sdk = None  # a new one exchanges a personal token for a fresh access token
                    if was_signed_in:
                        continue
                safe = error.may_pass and (repeatable or error.status in (404, 429))
                if not safe or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(min(max(pause, error.wait), _LONGEST_PAUSE))

    def _attempt[Reply](self, request: Callable[[LabelStudioBase], Reply]) -> Reply:
        try:
            self._sdk = self._sdk or LabelStudioBase(
                base_url=f"{self.url}/", api_key=self._token, httpx_client=self._http, max_retries=0
            )
            return request(self._sdk)
        except httpx.HTTPError as error:
            raise transport.unanswered(self.url, error) from None
        except ApiError as error:  # the SDK's own findings: an expired token, or a body that is not JSON
            failure = transport.refused_token if error.status_code == 401 else transport.not_label_studio
            raise failure(self.url) from None

    def _on_response(self, response: httpx.Response) -> None:
        transport.refuse_failure(self.url, response, self._token)
        date = response.headers.get("Date")
        self.clock = parsedate_to_datetime(date).astimezone(UTC) if date else datetime.now(UTC)


def changed_since(time: datetime) -> Filter:
    return "updated_at", "greater", "Datetime", (time - LATE_COMMITS).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _plain(annotation: BaseModel) -> dict[str, Any]:
    fields = BaseModel.model_dump(annotation, exclude_unset=True, warnings=False)
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in fields.items()}


def _query(filters: Sequence[Filter], ids: Sequence[int]) -> dict[str, Any]:
    items = [{"filter": f"filter:tasks:{c}", "operator": o, "type": t, "value": v} for c, o, t, v in filters]
    chosen = {"selectedItems": {"all": False, "included": list(ids)}} if ids else {}
    return {"filters": {"conjunction": "and", "items": items}, **chosen}
