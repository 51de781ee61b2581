"""Calls that run side by side, on this machine's cores or on a Dask cluster. Results come as they are ready."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from spanmend.errors import MissingExtra, SpanmendError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_KILLED = "A worker died while training, most likely for lack of memory. Finished runs are saved"
_LARGE_LIBRARIES = ("spacy", "torch")
# Unless these say otherwise, each worker's libraries start a thread for every core.
_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS"),
)


def on_cores[Result](calls: Sequence[Callable[[], Result]], workers: int | None) -> Iterator[Result]:
    """With one worker, the calls run in this process."""
    count = min(len(calls), joblib.effective_n_jobs(workers or joblib.cpu_count(only_physical_cores=True)))
    try:
        yield from _on_workers(calls, count) if count > 1 else (call() for call in calls)
    except BrokenExecutor as error:
        raise SpanmendError(f"{_KILLED}: go on with --jobs 1.") from error


def _on_workers[Result](calls: Sequence[Callable[[], Result]], count: int) -> Iterator[Result]:
    """A worker that has loaded a large library is replaced after its call.

    In joblib's own pool it would keep every library that it has trained with. Once those add 300 MB, joblib takes
    that for a leak, stops the worker and warns. A pool of one process for each worker lets us choose which to end.
    """
    threads = str(max(joblib.cpu_count() // count, 1))
    limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
    waiting = deque(calls)
    idle: list[ProcessPoolExecutor] = []
    busy: dict[Future[tuple[Result, bool]], ProcessPoolExecutor] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else ProcessPoolExecutor(max_workers=1, env=limits)
                busy[worker.submit(_call_in_worker, waiting.popleft())] = worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                result, reusable = future.result()
                yield result
                worker = busy.pop(future)
                if reusable:
                    idle.append(worker)
                else:
                    worker.shutdown()
    finally:
        for worker in busy.values():
            worker.shutdown(kill_workers=True)
        for worker in idle:
            worker.shutdown()


def _call_in_worker[Result](call: Callable[[], Result]) -> tuple[Result, bool]:
    """The result, and whether to reuse the worker: starting one can take longer than our own tagger trains."""
    result = call()
    return result, not any(library in sys.modules for library in _LARGE_LIBRARIES)


def on_cluster[Result](calls: Sequence[Callable[[], Result]], address: str) -> Iterator[Result]:
    """Not through joblib, which would run the calls here if the cluster had just one thread: a single GPU machine."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise MissingExtra("dask") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` prints."
        raise SpanmendError(f"No Dask scheduler answers at {address}. {remedy}") from error
    with client:
        _check_cluster(client, address)
        with warnings.catch_warnings(action="ignore"):  # that the calls are large: they carry the corpus on purpose
            futures = [client.submit(call, pure=False) for call in calls]
        try:
            yield from (future.result() for future in as_completed(futures, loop=client.loop))
        except KilledWorker as error:
            raise SpanmendError(f"{_KILLED}: give the workers more, and run again.") from error


def _check_cluster(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        versions = {client.run_on_scheduler(version, "spanmend"), *client.run(version, "spanmend").values()}
    except TimeoutError as error:
        raise SpanmendError(f"The cluster has no worker. Start one with `dask worker {address}`.") from error
    except PackageNotFoundError:
        versions = set()
    if versions != {version("spanmend")}:
        raise SpanmendError(f"Install spanmend {version('spanmend')} on the cluster's scheduler and every worker.")
