"""A private Label Studio for one workspace. `server` is the caller's side; `child` runs in the server's own process."""

from connector.embedded.server import TASK_LOCK_SECONDS, EmbeddedServer, RunningServer, running_server

OUR_SERVER_HEADER = "X-Spanmend-Server"
"""In every answer of a Label Studio that runs with our settings: the embedded one, and the one in Docker Compose."""

__all__ = ["OUR_SERVER_HEADER", "TASK_LOCK_SECONDS", "EmbeddedServer", "RunningServer", "running_server"]
