import multiprocessing
import os
import socket
import sys
import time
from functools import partial
from types import ModuleType

import pytest

from spanmend.errors import SpanmendError
from spanmend.measure.impact import ImpactOptions, measure_impact
from spanmend.measure.studies import parallel
from spanmend.measure.trainers import TRAINERS
from tests.measure.support import read_both, write_versions


def local_cluster(workers, folder):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, local_directory=folder, **loopback)


def test_a_worker_is_reused_until_it_loads_a_large_library(recwarn):
    def train_with_a_library():
        inherited = "torch" in sys.modules
        sys.modules["torch"] = library = ModuleType("torch")
        library.weights = b"1" * 400_000_000
        time.sleep(1.1)  # joblib looks for leaks once a second
        return "inherited" if inherited else "loaded"

    results = list(parallel.on_cores([os.getpid] * 4 + [train_with_a_library] * 3, 2))
    assert results.count("loaded") == 3
    assert len(set(results) - {"loaded", os.getpid()}) == 2
    assert [str(warning.message) for warning in recwarn] == []


def test_workers_share_the_cores_unless_the_user_has_set_a_limit(monkeypatch):
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "1")
    calls = [partial(os.getenv, name) for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS")]
    assert sorted(parallel.on_cores(calls, 2)) == ["1", "4"]


def test_a_failed_run_stops_the_others():
    before = set(multiprocessing.active_children())
    started = time.monotonic()
    with pytest.raises(ValueError, match="not a number"):
        list(parallel.on_cores([partial(time.sleep, 60), partial(int, "not a number")], 2))
    assert time.monotonic() - started < 60
    assert set(multiprocessing.active_children()) <= before


def test_a_killed_worker_is_explained():
    with pytest.raises(SpanmendError, match="lack of memory"):
        list(parallel.on_cores([partial(os._exit, 1)] * 2, 2))


@pytest.mark.extras
@pytest.mark.parametrize("workers", [1, 2])
def test_a_study_on_workers_that_cannot_see_our_folder(tmp_path, monkeypatch, workers):
    def isolate(own, forbidden):
        def refuse(event, arguments):
            if event in ("open", "os.mkdir") and str(arguments[0]).startswith(forbidden):
                raise PermissionError(arguments[0])

        os.chdir(own)
        sys.addaudithook(refuse)

    ours, theirs = tmp_path / "client", tmp_path / "workers"
    theirs.mkdir()
    versions = read_both(write_versions(ours))
    with local_cluster(workers, theirs) as cluster, monkeypatch.context() as patch:
        with cluster.get_client() as client:
            client.run(isolate, str(theirs), str(ours))
        cannot_train_here = TRAINERS["tagger"]._replace(train_and_predict=None)
        patch.setitem(TRAINERS, "tagger", cannot_train_here)
        study = measure_impact(*versions, ImpactOptions(scheduler=cluster.scheduler_address), cache=ours / "cache")
    assert study == measure_impact(*versions, ImpactOptions(workers=1))
    assert len(list((ours / "cache").glob("run-*"))) == 6


@pytest.mark.extras
def test_a_cluster_without_workers_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_WORKER_SECONDS", 0.5)
    with local_cluster(0, tmp_path) as cluster, pytest.raises(SpanmendError, match="has no worker"):
        list(parallel.on_cluster([os.getpid], cluster.scheduler_address))


@pytest.mark.extras
def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 1)
    with socket.socket() as unused, pytest.raises(SpanmendError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        list(parallel.on_cluster([os.getpid], f"tcp://127.0.0.1:{unused.getsockname()[1]}"))
