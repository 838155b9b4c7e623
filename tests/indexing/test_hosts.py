"""Workers under every kind of host program, and on a machine that is short of something."""

import importlib.util
import logging
import os
import signal
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from sbsr import DependencyError, Index, Report, UsageError
from sbsr.indexing import launching, workers
from sbsr.methods import registry
from tests import toy
from tests.processes import has_ended

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, signals or a shell script")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")
OWN_METHOD = """
import os
from sbsr.methods import Description
from tests import toy

class Own(toy.Toy):
    name = "own"

    def describe(self, model):
        return Description(super().describe(model).signature, b"%d" % os.getpid())
"""


@pytest.fixture(autouse=True)
def own_pool(monkeypatch):
    monkeypatch.setattr(workers._pool, "failed", set())


def program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def output_of(code, *args):
    with toy.script(code, *args) as host:
        output, errors = host.communicate(timeout=120)
    assert (host.returncode, errors) == (0, "")
    return output.split()


@pytest.mark.parametrize("host", ["setting", "frozen", "embedding"])
def test_a_host_without_a_python_works_in_process(index, models, no_workers, monkeypatch, tmp_path, host):
    no_workers()
    if host == "setting":
        monkeypatch.setenv("SBSR_WORKERS", "0")
    elif host == "frozen":
        monkeypatch.setattr(sys, "frozen", True, raising=False)
    else:
        for name in "executable", "prefix", "base_prefix":
            monkeypatch.setattr(sys, name, str(tmp_path / "modeller"))
    report = index.add(toy.write_boxes(models, [1, 2, toy.RAISES]))
    assert (report.added, len(report.failures)) == (2, 1)
    assert index.search(models / "2.off")[0].id == "2.off"


@posix
def test_an_app_that_embeds_python_is_never_started_again(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(sys, "executable", program(tmp_path / "modeller", f"touch '{tmp_path}/opened'"))
    assert workers.call(os.getpid) != os.getpid()  # In the Python beside it.
    program(tmp_path / "bin/python{}.{}".format(*sys.version_info), "echo no such library; exit 127")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert workers.call(os.getpid) == workers.call(os.getpid) == os.getpid()
    assert len(caplog.records) == 1 and "no such library" in caplog.text
    assert not (tmp_path / "opened").exists()


@posix
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "No such file"),
        ("echo 'No module named sbsr' >&2; exit 1", "No module named sbsr"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("echo 'sbsr 9.9 worker on Python 3.99, process 1'; cat", "another version: sbsr 9.9"),
        ("sleep 600", "did not answer"),
    ],
)
def test_a_worker_that_cannot_start_blames_no_file(index, models, monkeypatch, tmp_path, body, cause):
    monkeypatch.setenv(
        "SBSR_PYTHON", program(tmp_path / "python", body) if body else str(tmp_path / "absent")
    )
    if body == "sleep 600":
        monkeypatch.setattr("sbsr.indexing.watchdog.TICK_SECONDS", 0.05)
        monkeypatch.setattr(workers, "START_LIMIT", 0.2)
    with pytest.raises(DependencyError, match=f"cannot start a worker.*{cause}.*SBSR_WORKERS=0"):
        index.add(toy.write_boxes(models, [1]))
    monkeypatch.delenv("SBSR_PYTHON")
    monkeypatch.setattr(workers, "START_LIMIT", 60)
    assert index.add(models) == Report(added=1)


def test_the_watchdog_watches_the_worker_and_not_its_launcher(monkeypatch, tmp_path):
    """A Windows venv has a launcher of its own. It sleeps while the worker computes."""
    if sys.platform != "win32":
        monkeypatch.setenv(
            "SBSR_PYTHON", program(tmp_path / "python", f"echo Hello; '{sys.executable}' \"$@\"")
        )
    watched, watchdog = [], workers.Watchdog
    monkeypatch.setattr(workers, "Watchdog", lambda pid, *args: watched.append(pid) or watchdog(pid, *args))
    pid = workers.call(os.getpid)
    assert watched[-1] == pid
    workers.dismiss()
    toy.until(lambda: has_ended(pid))


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv("SBSR_WORKERS", "many")
    with pytest.raises(UsageError, match="SBSR_WORKERS is 'many'"):
        workers.call(os.getpid)


def test_the_hook_and_the_launcher_agree():
    hook = (Path(launching.__file__).parents[1] / "_pyinstaller/hooks/rthooks/pyi_rth_sbsr.py").read_text()
    code = f"""
        import os
        from sbsr.indexing import launching
        exec({hook!r})
        sys.frozen = True
        print(*launching.worker_command().arguments[1:], flush=True)
        sys.argv[1:] = [launching.FROZEN_ARGUMENT]
        import sbsr.indexing.worker_loop as loop
        loop.serve = lambda: print("served")
        exec({hook!r})
    """
    assert output_of(code) == [launching.FROZEN_ARGUMENT, "served"]


def test_a_method_from_the_main_script_runs_in_a_worker(models, tmp_path):
    code = """
        index = sbsr.Index.create(sys.argv[1], Own.shipped())
        assert index.add(sys.argv[2]).added == 1 and index.search(sys.argv[2] + "/1.off")
        print(int(index.thumbnail("1.off")) == os.getpid())
    """
    boxes = toy.write_boxes(models, [1])
    assert output_of(OWN_METHOD + textwrap.dedent(code), tmp_path / "own", boxes) == ["False"]


def test_a_method_that_no_worker_can_import_runs_in_process(models, tmp_path, monkeypatch, caplog):
    (tmp_path / "plug_in.py").write_text(OWN_METHOD)
    spec = importlib.util.spec_from_file_location("plug_in", tmp_path / "plug_in.py")
    monkeypatch.setitem(sys.modules, "plug_in", module := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(registry, "_registered", {})
    spec.loader.exec_module(module)
    index = Index.create(tmp_path / "own", module.Own.shipped())
    assert index.add(toy.write_boxes(models, [1, 2])) == Report(added=2)
    assert int(index.thumbnail("1.off")) == os.getpid() and "plug_in" in caplog.text
    assert index.search(models / "2.off")[0].id == "2.off"


def test_a_workers_log_reaches_the_host(caplog):
    with caplog.at_level(logging.INFO, "sbsr"):
        for level in logging.DEBUG, logging.INFO:
            workers.call(logging.getLogger("sbsr.reader").log, level, "%d%% done", 50)
    assert caplog.record_tuples == [("sbsr.reader", logging.INFO, "50% done")]


@posix
def test_the_child_of_a_fork_has_workers_of_its_own(index, models, tmp_path):
    code = """
        import os, pathlib, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        index, models, signals = sbsr.Index.open(sys.argv[1]), *map(pathlib.Path, sys.argv[2:])
        os.environ["SBSR_WORKERS"] = "1"
        query = threading.Thread(target=lambda: print(index.search(models / f"{toy.WAITS}.off")[0].id))
        query.start()
        toy.until(lambda: list(signals.glob("waiting-*")))
        if not (child := os.fork()):
            print(index.search(models / "1.off")[0].id, flush=True)
            sys.exit()
        os.waitpid(child, 0)
        (signals / "go").touch()
    """
    toy.put(index, [1, 9000])
    assert output_of(code, index.path, toy.write_boxes(models, [1, toy.WAITS]), tmp_path) == ["1", "9000"]


@posix
def test_a_fork_during_the_imports_of_a_first_scan(index, models):
    code = """
        import os, signal, threading, time, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        index, importing = sbsr.Index.open(sys.argv[1]), threading.Event()

        def slow_disk(frame, *_):
            if frame.f_globals.get("__name__") == "sbsr.indexing.jobs" and not importing.is_set():
                importing.set()
                time.sleep(0.5)

        threading.settrace(slow_disk)
        (scan := threading.Thread(target=index.add, args=[sys.argv[2]])).start()
        importing.wait()
        if not (child := os.fork()):
            signal.alarm(60)
            sys.exit(index.search(sys.argv[2] + "/1.off") is None)
        print(os.waitpid(child, 0)[1])
        scan.join()
    """
    toy.put(index, [1])
    assert output_of(code, index.path, toy.write_boxes(models, [1])) == ["0"]


@linux
def test_a_worker_that_is_stuck_before_its_first_thread_dies_with_its_host(tmp_path, monkeypatch):
    """As under a cap on memory, where OpenBLAS retries an allocation for ever."""
    monkeypatch.setenv(
        "SBSR_PYTHON", program(tmp_path / "python", f"echo $$ >'{tmp_path}/pid'; exec sleep 99")
    )
    with toy.script("from sbsr.indexing import workers; workers.call(int)") as host:
        pid = int(toy.until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
        toy.until(lambda: any(thread.id != host.pid for thread in psutil.Process(host.pid).threads()))
        host.send_signal(signal.SIGKILL)
    toy.until(lambda: has_ended(pid))
