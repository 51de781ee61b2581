"""Kill push, pull and apply at random moments, against a real server, until 100 kills have met a running process.

python -m benchmarks.soak [KILLS]
"""

import sys
import tempfile
from itertools import count
from pathlib import Path

from connector.embedded import EmbeddedServer
from tests.studio.crashing import crash_repeatedly
from tests.studio.reviewing import Desk, Reviewer


def main():
    wanted, killed = int(sys.argv[1]) if len(sys.argv) > 1 else 100, 0
    with tempfile.TemporaryDirectory() as scratch, EmbeddedServer(Path(scratch, "server")) as server:
        server.wait()
        reviewer = Reviewer(server)
        for seed in count(1):
            folder = Path(scratch, str(seed))
            folder.mkdir()
            killed += crash_repeatedly(Desk(folder, server), reviewer, rounds=7, seed=seed)
            print(f"{killed} kills: no verdict lost, no task doubled, no file half written", flush=True)
            if killed >= wanted:
                break


if __name__ == "__main__":
    main()
