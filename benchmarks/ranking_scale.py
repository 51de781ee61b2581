"""Time and memory of the queue on a large corpus.

python -m benchmarks.ranking_scale LARGE.conll
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from spanmend.corpus.reading import read_corpus
from spanmend.rank.candidate import Outcome
from spanmend.rank.queue import ReviewQueue


def time_command(label: str, *arguments: str | Path) -> None:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, "-m", "connector", *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed.")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    print(f"| {label} | {cpu:.1f} s | {wall:.1f} s | {usage.ru_maxrss / 1024**2:.2f} GB |", flush=True)


def time_call(label: str, call: Callable[[], object]) -> None:
    cpu, wall = time.process_time(), time.perf_counter()
    call()
    print(f"| {label} | {time.process_time() - cpu:.2f} s | {time.perf_counter() - wall:.2f} s | |", flush=True)


def report(path: Path) -> None:
    print("\n| Step | CPU | Wall | Peak memory |\n" + "|---" * 4 + "|")
    time_command("`scan`", "scan", path, "--json")
    time_command("`scan --detector paper`", "scan", path, "--detector", "paper", "--json")
    corpus = read_corpus([path])
    with tempfile.TemporaryDirectory() as folder:
        queue = ReviewQueue.scan(corpus, cache=Path(folder))
        time_call("Resuming from the cache", lambda: ReviewQueue.scan(corpus, cache=Path(folder)))
    shown = queue.best(4000)
    for count in (500, 4000):  # the reviewer accepts two suggestions in three
        outcomes = {
            number: Outcome(corpus.sentences[number].spans if suggested is None or number % 3 == 0 else suggested)
            for number, _, _, suggested, _ in shown[:count]
        }
        time_call(f"Learning from {len(outcomes):,} verdicts", lambda outcomes=outcomes: queue.learn(outcomes))
        time_call("The next 25 sentences and their fixes", lambda: queue.best(25))


if __name__ == "__main__":
    report(Path(sys.argv[1]))
