"""Registering the ML backend with a Label Studio project."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from connector.studio.client import Studio, StudioError
from connector.studio.transport import is_local
from ml_backend import USER
from spanmend.errors import SpanmendError
from spanmend.review.record.secrets import secret

if TYPE_CHECKING:
    from spanmend.detect.rules import RuleSet

TITLE = "spanmend backend"
"""Not the model version: a project whose version is a backend's title waits for that backend on every task."""
SECRET_VARIABLE = "SPANMEND_BACKEND_SECRET"


def backend_secret(workspace_folder: Path) -> str:
    given = os.environ.get(SECRET_VARIABLE, "").strip()
    if not (given.isascii() and given.isprintable()):  # basic authentication has no agreed encoding for anything else
        raise SpanmendError(f"{SECRET_VARIABLE} may hold only ASCII letters, digits and punctuation.")
    return given or secret(workspace_folder, "backend")


@contextmanager
def linked_backend(
    studio: Studio, project: int, rules: RuleSet, secret: str, backend_url: str | None = None
) -> Iterator[str | None]:
    """Give a review project a backend: the one at `backend_url`, or else one served here while the block lasts.

    Gives the reason if that did not work. Review goes on without one, since tasks are imported with their predictions.
    """
    with ExitStack() as stack:
        if backend_url:
            yield offer_backend(studio, project, backend_url, secret)
        elif is_local(studio.url):
            from ml_backend.server import build_app, serving
            from ml_backend.suggestions import Knowledge

            port = stack.enter_context(serving(build_app(Knowledge(rules), secret)))
            stack.callback(unregister_backend, studio, project, f"http://127.0.0.1:{port}")
            yield offer_backend(studio, project, f"http://127.0.0.1:{port}", secret)
        else:
            yield f"Going on without the ML backend: {studio.url} cannot reach it here. For one, give --backend-url."


def offer_backend(studio: Studio, project: int, url: str, secret: str) -> str | None:
    """Register a running backend with a review project. A refusal is no error, and is given as one line."""
    try:
        register_backend(studio, project, url, secret)
    except SpanmendError as error:
        return f"Going on without the ML backend. {error}"
    return None


def register_backend(studio: Studio, project: int, url: str, secret: str, *, live: bool = False) -> None:
    """Make the backend at `url` our one registration in the project, or raise and leave none.

    With `live`, a project that shows no model's predictions yet will ask the backend for each task.
    """
    if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url):
        raise SpanmendError("Write --backend-url like http://backend:9090, with no name or password in it.")
    version = studio.project(project).model_version or ""
    _remove(studio, project)
    try:
        studio.add_backend(project, TITLE, url, USER, secret)
        _remove_webhook(studio, project, url)
        if not live and version in ("", TITLE):  # Label Studio has just put our title there
            studio.update_project(project, model_version="")
    except StudioError as error:
        unregister_backend(studio, project)  # a refusal of the webhook comes after the backend's row is saved
        raise SpanmendError(f"Label Studio {_refusal(error, url)}") from None


def unregister_backend(studio: Studio, project: int, url: str | None = None) -> None:
    """Take our registration out of the project, if the server is still there; with `url`, only if it points there."""
    pauses, studio.pauses = studio.pauses, ()  # on the way out, a server that is gone is not waited for
    with suppress(StudioError):
        _remove(studio, project, url)
    studio.pauses = pauses


def _remove(studio: Studio, project: int, url: str | None = None) -> None:
    for backend in studio.backends(project):
        if backend.title == TITLE and url in (None, backend.url):
            studio.remove_backend(backend.id)
            _remove_webhook(studio, project, backend.url)


def _remove_webhook(studio: Studio, project: int, url: str) -> None:
    """Label Studio adds one for each backend, and calls it inside every reviewer's submit."""
    studio.remove_webhooks(project, f"{url.rstrip('/')}/webhook")


def _refusal(error: StudioError, url: str) -> str:
    if error.status == 403 and "reserved network" in error.detail:
        return (
            f"refuses backends at private addresses such as {url}. "
            "Its USE_DEFAULT_BANNED_SUBNETS setting decides that; or give another --backend-url."
        )
    if "401 Client Error" in error.detail:
        return f"reached {url}, which has another secret. Give both the same {SECRET_VARIABLE}."
    if "health check failed" in error.detail or "resolve hostname" in error.detail:
        return f"cannot reach {url}. Run `spanmend backend` where it can, and give that address as --backend-url."
    return f"did not take the backend at {url}: {error.detail or error}"
