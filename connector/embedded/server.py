"""Starting, finding and stopping the embedded Label Studio.

The child gets one line of JSON on standard input, so that no secret is on a command line, and answers with lines of
JSON. It ends when that input closes, which the system does for us however we die.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from connector.embedded.account import Account
from spanmend.errors import SpanmendError
from spanmend.files import write_atomically
from spanmend.progress import Progress, silent

TASK_LOCK_SECONDS = 15 * 60
"""How long a task stays reserved for a reviewer who opened it and walked away."""

LOOPBACK = "127.0.0.1"
_OWNER_LOCK = "owner.lock"
_ADDRESS = "address.json"
# Label Studio reads bare names such as HOST, DEBUG and DATABASE_NAME, so only what Python itself needs is passed on.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA")
_INHERITED_PREFIXES = ("PYTHON", "LC_", "LD_", "DYLD_")


@dataclass(frozen=True)
class RunningServer:
    """A server that some spanmend process is running."""

    url: str
    public_url: str
    token: str = field(repr=False)
    email: str
    password: str = field(repr=False)


class EmbeddedServer:
    """Label Studio with its data in `folder`, on loopback and also on `host` where that is another address.

    As a context manager it starts on entry and stops on exit. Call `wait` before using it.
    """

    url: str
    """On loopback, for the API. This and the four below are set by `start`."""
    public_url: str
    token: str
    email: str
    password: str

    def __init__(self, folder: Path, host: str = LOOPBACK, port: int | None = None) -> None:
        self.folder, self.host, self.port = folder.resolve(), host, port
        self.log = self.folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()
        self._ready = False

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> Self:
        """Launch the server and learn its address. It goes on loading while the caller does other work."""
        if self._process is None:
            try:
                self._claim_folder()
                self._launch()
            except BaseException:
                self.stop()
                raise
        return self

    def wait(self, progress: Progress = silent) -> None:
        """Block until the server answers requests."""
        self.start()
        while not self._ready:
            message = self._receive()
            progress(message["step"], message["share"])
            self._ready = message.get("ready", False)

    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def stop(self) -> None:
        process, self._process, self._ready = self._process, None, False
        with self._held:
            if process is not None:
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(b"\n", timeout=10)  # any further input ends it too
                process.kill()
                process.wait()

    def _claim_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._held.enter_context(FileLock(self.folder / _OWNER_LOCK, timeout=1, thread_local=False))
        except Timeout:
            raise SpanmendError(
                f"Another spanmend is running the Label Studio in {self.folder}. Stop it, or use another --workspace."
            ) from None
        (self.folder / _ADDRESS).unlink(missing_ok=True)

    def _launch(self) -> None:
        account = Account.load(self.folder)
        order = {
            "folder": str(self.folder),
            "cache": str(user_cache_path("spanmend")),
            "host": self.host,
            "port": self.port,
            "account": asdict(account),
            "lock_seconds": TASK_LOCK_SECONDS,
        }
        inherited = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith(_INHERITED_PREFIXES)}
        # With no proxy named, macOS and Windows supply the system's, and calls to the backend would go there.
        environment = inherited | {"NO_PROXY": "*"}
        # Ctrl-C is for us alone: we still need the server to collect the last verdicts.
        if sys.platform == "win32":
            own_group = subprocess.CREATE_NEW_PROCESS_GROUP
            environment["PYTHONUTF8"] = "1"  # Label Studio opens its files, and writes its log, in the default encoding
        else:
            own_group = 0
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "connector.embedded.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                start_new_session=True,  # which Windows ignores
                creationflags=own_group,
            )
        assert self._process.stdin is not None
        os.write(self._process.stdin.fileno(), json.dumps(order).encode() + b"\n")
        address = self._receive()
        self.url, self.public_url = address["url"], address["public_url"]
        self.token, self.email, self.password = account.token, account.email, account.password
        replace(account, port=address["port"]).save(self.folder)
        write_atomically(self.folder / _ADDRESS, json.dumps(address).encode())

    def _receive(self) -> dict[str, Any]:
        assert self._process is not None and self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            last_words = self.log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise SpanmendError(f"Label Studio stopped while starting ({last_words or 'killed'}). See {self.log}.")
        message: dict[str, Any] = json.loads(line)
        if "error" in message:
            raise SpanmendError(message["error"])
        return message


def running_server(folder: Path) -> RunningServer | None:
    """The server that another process is running on this folder. One that is still loading holds requests till then."""
    while _is_claimed(folder):
        with suppress(FileNotFoundError):  # its owner writes the address within a moment, or gives the folder up
            address = json.loads((folder / _ADDRESS).read_bytes())
            account = Account.load(folder)
            return RunningServer(address["url"], address["public_url"], account.token, account.email, account.password)
        time.sleep(0.05)
    return None


def _is_claimed(folder: Path) -> bool:
    if not (folder / _OWNER_LOCK).exists():
        return False
    try:
        with FileLock(folder / _OWNER_LOCK, timeout=0.1):  # long enough to outlast another process's look
            return False
    except Timeout:
        return True
