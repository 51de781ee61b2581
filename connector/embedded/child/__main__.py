"""The embedded server's process: it takes its order, listens, loads Label Studio, and serves until its parent goes."""

import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from connector.embedded.account import Account
from connector.embedded.child.addresses import listen
from spanmend.errors import SpanmendError


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_input, args=(_take_input(),), daemon=True).start()
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever Label Studio prints goes to the log

    def tell(**message: Any) -> None:
        print(json.dumps(message), file=answers, flush=True)

    os.umask(0o077)
    folder, account = Path(order["folder"]), Account(**order["account"])
    try:
        # The server of a parent that was killed may need a moment to let go of the port and the database.
        with FileLock(folder / "data.lock", timeout=30):
            address = listen(order["host"], order["port"], account.port)
            tell(url=address.url, public_url=address.public_url, port=address.port)

            from connector.embedded.child.application import load, serve

            application = load(
                folder,
                Path(order["cache"]),
                account,
                address.names,
                order["lock_seconds"],
                lambda step, share: tell(step=step, share=share),
            )
            tell(step="Starting Label Studio", share=1, ready=True)
            serve(application, address.sockets)
    except SpanmendError as error:
        tell(error=str(error))
        os._exit(2)


def _take_input() -> int:
    """Move standard input to another descriptor. On Windows, loading NumPy hangs while a thread waits on it."""
    taken = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def _end_with_input(descriptor: int) -> None:
    os.read(descriptor, 1)
    os._exit(0)  # every answered request is committed already, and SQLite rolls back the others


def _end_with_parent(parent: int) -> None:
    """A process forked from the parent keeps our input open after the parent's death."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    main()
