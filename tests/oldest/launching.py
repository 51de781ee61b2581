"""A stock `label-studio start`, such as the oldest release that we support, which `make test-oldest` installs."""

import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager

import requests

from connector.embedded import RunningServer
from tests.support import ROOT

PROGRAM = ROOT / ".venv-oldest/bin/label-studio"
_START_SECONDS = 600


@contextmanager
def oldest_server(folder):
    assert PROGRAM.exists(), "The oldest Label Studio is not installed. Run `make test-oldest` once."
    with stock_server(folder, PROGRAM) as server:
        yield server


@contextmanager
def stock_server(folder, program):
    """Run the server on loopback, with its data in `folder`, until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    server = RunningServer(url, url, secrets.token_hex(20), "owner@example.com", secrets.token_hex(8))
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=_environment(folder, server), stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield server
    finally:
        process.kill()
        process.wait()


def _environment(folder, server):
    options = {
        "BASE_DATA_DIR": str(folder),
        "USERNAME": server.email,
        "PASSWORD": server.password,
        "USER_TOKEN": server.token,
        "ENABLE_LEGACY_API_TOKEN": "true",
        "COLLECT_ANALYTICS": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    return {f"LABEL_STUDIO_{name}": value for name, value in options.items()} | {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "PYTHONPATH": str(ROOT / "tests/oldest"),  # not the root: Label Studio has a package named `tests` too
        "DJANGO_SETTINGS_MODULE": "offline_settings",
        "GIT_DIR": os.devnull,  # or it takes its version from our repository, and saves that in its package
    }


def _answers(url):
    try:
        return requests.get(f"{url}/health/", timeout=60).ok
    except requests.ConnectionError:
        return False
