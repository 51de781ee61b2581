"""A private Label Studio for one workspace. `server` is the caller's side; `child` runs in the server's own process."""

from connector.embedded.server import TASK_LOCK_SECONDS, EmbeddedServer, RunningServer, running_server

__all__ = ["TASK_LOCK_SECONDS", "EmbeddedServer", "RunningServer", "running_server"]
