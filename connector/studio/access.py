"""Reaching the workspace's server: the user's own, or the embedded one, started if need be."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from connector.embedded import EmbeddedServer, running_server
from connector.studio.client import Studio
from connector.studio.options import ServerOptions
from connector.terminal import progress_bar
from spanmend.errors import SpanmendError
from spanmend.review.workspace import Workspace

EMBEDDED = "embedded"


@dataclass
class Access:
    """A server that may still be starting."""

    studio: Studio
    embedded: EmbeddedServer | None = None

    def ready(self) -> Studio:
        if self.embedded:
            with progress_bar() as progress:
                self.embedded.wait(progress)
        return self.studio

    def revive(self) -> None:
        """Start our embedded server again if it has died."""
        if self.embedded and not self.embedded.is_alive():
            self.embedded.stop()
            self.embedded.start()
            self.studio.url, self.studio.public_url = self.embedded.url, self.embedded.public_url
            self.ready()


@contextmanager
def reach(folder: Path, options: ServerOptions) -> Iterator[Access]:
    """Return at once, so that the caller can scan while an embedded server starts."""
    with Workspace(folder, create=True) as workspace:
        url = options.url or workspace.recall("server", EMBEDDED)
        if url != EMBEDDED:
            studio = own_server(url)
            studio.request("GET", "/api/current-user/whoami")
        workspace.remember("server", url)
    if url != EMBEDDED:
        yield Access(studio)
    elif running := running_server(folder / "server"):
        yield Access(Studio(running.url, running.token, public_url=running.public_url))
    else:
        server = EmbeddedServer(folder / "server", options.host, options.port)
        try:
            server.start()
            yield Access(Studio(server.url, server.token, public_url=server.public_url), server)
        finally:
            server.stop()


@contextmanager
def connect(folder: Path, options: ServerOptions) -> Iterator[Studio]:
    """The workspace's server, ready for requests."""
    with reach(folder, options) as access:
        yield access.ready()


def own_server(url: str) -> Studio:
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.username or address.password:
        raise SpanmendError("--url must not hold a name or password. Put your token in LABEL_STUDIO_API_KEY.")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise SpanmendError(
            f"{url!r} is not a server's address. Write it like http://localhost:8080, or say {EMBEDDED}."
        )
    if not (token := os.environ.get("LABEL_STUDIO_API_KEY", "").strip()):
        raise SpanmendError(f"Set LABEL_STUDIO_API_KEY to your token for {url} (there, under Account & Settings).")
    return Studio(url, token, public_url=os.environ.get("SPANMEND_PUBLIC_URL"))
