# mypy: disable-error-code="import-not-found, import-untyped"
"""The label stream of a review's project: where it is, and who gets which task."""

import re
import threading
from collections.abc import Mapping
from typing import Any

from data_manager.api import ProjectActionsAPI
from django.contrib.auth.decorators import login_required
from django.db.models import Exists, OuterRef
from django.http import HttpResponseRedirect
from projects.models import Project
from rest_framework.exceptions import NotFound
from rest_framework.response import Response
from tasks.models import Task

_MARK = re.compile(r"\[spanmend \S+ stream\]")
"""In the description of a review's project. browser/review.js looks for the same."""
_handing_out = threading.Lock()


def stream_path(query: Mapping[str, str]) -> str:
    """The stream of the `project` with that id, or of the project that a `workspace` has by now."""
    projects = Project.objects.none()
    if number := _project_id(query):
        projects = Project.objects.filter(id=number)
    elif (workspace := query.get("workspace", "")).isalnum():
        projects = Project.objects.filter(description__contains=f"[spanmend {workspace} stream]")
    has_work = Exists(Task.objects.filter(project=OuterRef("id"), is_labeled=False))
    project = projects.alias(has_work=has_work).order_by("has_work", "id").last()
    return f"/projects/{project.id}/data?labeling=1" if project else "/projects/"


@login_required  # type: ignore[untyped-decorator]
def go_to_stream(request: Any) -> Any:
    return HttpResponseRedirect(stream_path(request.GET))


class Actions(ProjectActionsAPI):  # type: ignore[misc]
    def post(self, request: Any) -> Any:
        if request.GET.get("id") != "next_task" or not _is_review(_project_id(request.GET)):
            return super().post(request)
        try:
            # Label Studio finds a free task and then locks it, so two requests at once can find the same one.
            with _handing_out:
                return super().post(request)
        except NotFound as no_task:
            # A waiting page asks again and again. Raised, each refusal would put a traceback into the log.
            response = Response({"detail": no_task.detail}, status=404)
            response._has_been_logged = True
            return response


def _is_review(project_id: int | None) -> bool:
    description = Project.objects.filter(id=project_id).values_list("description", flat=True).first()
    return bool(_MARK.search(description or ""))


def _project_id(query: Mapping[str, str]) -> int | None:
    number = re.fullmatch(r"[0-9]{1,9}", query.get("project", ""))
    return int(number[0]) if number else None
