import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sbsr import DependencyError, Index, UsageError
from sbsr.indexing import cluster
from tests import toy


@pytest.fixture
def scheduler(tmp_path):
    """A real cluster on loopback: two worker processes, each restarted by a nanny if it dies."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local


def kill_a_busy_worker(scheduler):
    state = toy.until(
        lambda: [worker for worker in list(scheduler.scheduler.workers.values()) if worker.processing]
    )[0]
    os.kill(scheduler.workers[state.name].pid, signal.SIGKILL)


def answers(index):
    return [(model, index.thumbnail(model.id), index.search(model, k=99)) for model in index]


def test_a_cluster_that_loses_a_worker_builds_what_a_local_run_builds(index, models, scheduler, tmp_path):
    toy.write_boxes(models, [*range(1, 40), toy.CRASHES, toy.WAITS])
    with cluster.dask_executor(scheduler.scheduler_address) as executor, ThreadPoolExecutor(1) as background:
        running = background.submit(index.add, models, executor=executor)
        toy.until(lambda: list(tmp_path.glob("waiting-*")))
        kill_a_busy_worker(scheduler)
        (tmp_path / "go").touch()
        report = running.result()
    local = Index.create(tmp_path / "local", toy.Toy.shipped(signals=tmp_path))
    assert local.add(models) == report and report.added == 40
    assert answers(index) == answers(local)


@pytest.mark.slow
def test_a_cluster_renders_as_this_machine_does(built, scheduler, tmp_path):
    local = built("fast")
    remote = Index.create(tmp_path / "remote", "fast")
    with cluster.dask_executor(scheduler.scheduler_address) as executor, ThreadPoolExecutor(1) as background:
        running = background.submit(remote.add, local["spike.off"].path.parent, executor=executor)
        kill_a_busy_worker(scheduler)
        assert running.result().failures == ()
    assert answers(remote) == answers(local)


def test_an_address_where_nothing_answers_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Reserved, and never listening.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(UsageError, match=address), cluster.dask_executor(address):
            pass


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(DependencyError, match=r"\[dask\]"), cluster.dask_executor("unused"):
        pass
