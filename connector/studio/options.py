"""Which Label Studio to use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ServerOptions:
    """With no `url`, the server that the workspace used last; at first, the embedded one."""

    url: str | None = None
    host: str = "127.0.0.1"
    port: int | None = None
    backend_url: str | None = None
