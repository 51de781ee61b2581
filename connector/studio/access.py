"""Reaching a server: the user's own, or the workspace's embedded one, started if need be."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from connector.embedded import EmbeddedServer, RunningServer, running_server
from connector.project.address import ProjectAddress
from connector.studio.client import Studio
from connector.studio.ledger import EMBEDDED, Ledger
from connector.studio.options import ServerOptions
from spanmend.errors import SpanmendError, Unreachable
from spanmend.progress import Progress, silent
from spanmend.review.record.workspace import Workspace
from spanmend.review.session import Review


@dataclass
class Access:
    """A server that may still be starting."""

    studio: Studio
    embedded: EmbeddedServer | None = None

    def ready(self, progress: Progress = silent) -> Studio:
        if self.embedded:
            self.embedded.wait(progress)
        return self.studio

    def revive(self) -> None:
        """Start our embedded server again if it has died."""
        if self.embedded and not self.embedded.is_alive():
            self.embedded.stop()
            self.embedded.start()
            self.studio.move_to(self.embedded.url, self.embedded.public_url)
            self.ready()


@contextmanager
def reach(workspace: Workspace, options: ServerOptions) -> Iterator[Access]:
    """The server that the options name, or else the review's. The review stays where it is.

    Returns at once, so that the caller can scan while an embedded server starts.
    """
    address, folder = options.url or _bound_address(workspace), workspace.folder / "server"
    if address != EMBEDDED:
        yield Access(own_server(address))
    elif running := running_server(folder):
        yield Access(_embedded_client(running))
    else:
        with EmbeddedServer(folder, options.host, options.port) as server:
            yield Access(_embedded_client(server), server)


@contextmanager
def reach_without_review(folder: Path, options: ServerOptions) -> Iterator[Access]:
    """The same for a command that needs the workspace only to find its server."""
    if options.url and options.url != EMBEDDED:
        yield Access(own_server(options.url))
    else:
        with Workspace(folder, create=True) as workspace, reach(workspace, options) as access:
            yield access


def beside_project(review: Review, options: ServerOptions) -> ServerOptions:
    """The review of a project runs on that project's server, whatever LABEL_STUDIO_URL is set to for other work."""
    projects = [tracked.project for tracked in review.originals.tracked.values() if tracked.project]
    if not projects or not projects[0].is_trusted or options.url not in (None, os.environ.get("LABEL_STUDIO_URL")):
        return options
    bound = Ledger(review.workspace.database).bound
    was_moved = bound is not None and bound.address == EMBEDDED
    return replace(options, url=EMBEDDED if was_moved else ProjectAddress.parse(projects[0].address).server)


def _bound_address(workspace: Workspace) -> str:
    bound = Ledger(workspace.database).bound
    if bound and bound.address != EMBEDDED and workspace.is_foreign:
        raise SpanmendError(
            f"{workspace.folder} may have come with someone else's corpus, and names the server {bound.address!r}. "
            "If your token and the text should go there, say so with --url or LABEL_STUDIO_URL."
        )
    return bound.address if bound else EMBEDDED


def _embedded_client(server: EmbeddedServer | RunningServer) -> Studio:
    return Studio(server.url, server.token, public_url=server.public_url, address=EMBEDDED)


def own_server(url: str) -> Studio:
    try:
        address = urlsplit(url)
        is_sound = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        address, is_sound = urlsplit(""), False
    if address.username or address.password:
        raise SpanmendError("--url must not hold a name or password. Put your token in LABEL_STUDIO_API_KEY.")
    if not is_sound or not url.isprintable():
        raise SpanmendError(
            f"{url!r} is not a server's address. Write it like http://localhost:8080, or say {EMBEDDED}."
        )
    if not (token := os.environ.get("LABEL_STUDIO_API_KEY", "").strip()):
        raise Unreachable(f"Set LABEL_STUDIO_API_KEY to your token for {url} (there, under Account & Settings).")
    studio = Studio(url, token, public_url=os.environ.get("SPANMEND_PUBLIC_URL"))
    _ = studio.identity  # a wrong address or token shows now, and not after a long scan
    return studio
