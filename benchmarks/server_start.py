"""CPU seconds until Label Studio first answers: embedded, beside its own `label-studio start`. Linux only.

python -m benchmarks.server_start
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import requests

from connector.embedded import EmbeddedServer


def children_seconds() -> float:
    return os.times().children_user + os.times().children_system


def embedded(folder: Path) -> None:
    with EmbeddedServer(folder) as server:
        server.wait()
        requests.get(f"{server.url}/health/").raise_for_status()


def stock(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "GIT_DIR": os.devnull}
    # Label Studio's own settings would also look for a Redis on this machine; ours keep it from doing so.
    settings = {
        "DJANGO_SETTINGS_MODULE": "connector.embedded.child.settings",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
    }
    command = [Path(sys.executable).with_name("label-studio"), "start", "-b", "--internal-host=127.0.0.1", f"-p{port}"]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ | quiet | settings}
    with subprocess.Popen(command, **options) as server:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                requests.get(f"http://127.0.0.1:{port}/health/").raise_for_status()
                server.terminate()
                return
            time.sleep(0.1)
    raise SystemExit("label-studio did not start")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        for name, start, folder in (
            ("embedded, first on a machine", embedded, "first"),
            ("embedded, a new workspace", embedded, "second"),
            ("embedded, again", embedded, "second"),
            ("label-studio start, first", stock, "stock"),
            ("label-studio start, again", stock, "stock"),
        ):
            before = children_seconds()
            start(Path(scratch, folder))
            print(f"{name:32}{children_seconds() - before:6.1f}", flush=True)


if __name__ == "__main__":
    main()
