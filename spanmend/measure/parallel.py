"""Calls that run side by side, on this machine's cores or on a Dask cluster. Results come as they are ready."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import joblib

from spanmend.errors import MissingExtra, SpanmendError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_KILLED = "A worker died while training, most likely for lack of memory. Finished runs are saved"


def on_cores[Result](calls: Sequence[Callable[[], Result]], workers: int | None) -> Iterator[Result]:
    count = min(len(calls), workers or joblib.cpu_count(only_physical_cores=True))
    parallel = joblib.Parallel(n_jobs=count, batch_size=1, return_as="generator_unordered")
    try:
        yield from parallel(joblib.delayed(call)() for call in calls)
    except BrokenExecutor as error:
        raise SpanmendError(f"{_KILLED}: go on with --jobs 1.") from error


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
