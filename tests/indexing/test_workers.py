import os
import signal
import sys
import threading
import time
import zipfile
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

from sbsr import DependencyError, Error, Index, MeshError, Report
from sbsr.indexing import describing, scheduling, tasks, watchdog, workers
from tests import toy
from tests.processes import has_ended

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and states of a process")


def waiting_worker(signals):
    return int(toy.until(lambda: list(signals.glob("waiting-*")))[0].name.removeprefix("waiting-"))


def test_a_call_runs_in_a_quiet_single_threaded_process_that_is_reused(capfd, monkeypatch):
    monkeypatch.delenv("LP_NUM_THREADS", raising=False)
    workers.dismiss()
    pid = workers.call(os.getpid)
    assert workers.call(print, "chatter") is None and capfd.readouterr() == ("", "")
    assert workers.call(os.read, 0, 1) == b""
    assert workers.call(os.getenv, "LP_NUM_THREADS") == "0" and "LP_NUM_THREADS" not in os.environ
    with pytest.raises(ValueError, match="invalid literal"):
        workers.call(int, "x")
    assert workers.call(os.getpid) == pid != os.getpid()
    workers.dismiss()
    toy.until(lambda: has_ended(pid))


@linux
def test_a_crash_is_an_error_and_a_worker_killed_at_rest_is_replaced():
    with pytest.raises(MeshError, match="Aborted"):
        workers.call(os.abort)
    pid = workers.call(os.getpid)
    os.kill(pid, signal.SIGKILL)
    toy.until(lambda: workers._pool.idle[-1].process.poll())
    assert workers.call(os.getpid) != pid


@linux
def test_only_the_guilty_files_fail(index, models, monkeypatch):
    hanging = toy.box(toy.HANGS) + "\n"  # Known by its size, so that only this file is hurried.
    (models / f"{toy.HANGS}.off").write_text(hanging)
    monkeypatch.setattr(describing, "_time_limit", lambda size: 2 if size == len(hanging) else 120)
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.1)
    report = index.add(toy.write_boxes(models, [1, toy.CRASHES, toy.RAISES, toy.CRASHES_ONCE, 9999]))
    assert list(toy.lengths(index).values()) == [1, toy.CRASHES_ONCE, 9999]
    crash, hang, bug = report.failures
    assert crash.path == models / f"{toy.CRASHES}.off" and "Segmentation fault" in crash.cause
    assert hang.path == models / f"{toy.HANGS}.off" and "took over 2 s" in hang.cause
    assert bug.cause == "ZeroDivisionError: a bug in two lines"


@pytest.fixture
def hurried(monkeypatch):
    """Runs Python code in a worker that has already started, with a time limit of 0.5 s."""
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.05)
    workers.dismiss()
    workers.call(os.getpid)
    return lambda code: workers.call(exec, f"import time\n{code}", time_limit=0.5)


@pytest.mark.parametrize("hang", ["while True: pass", "time.sleep(600)", "while True: time.sleep(0.001)"])
def test_every_kind_of_hang_meets_the_time_limit(hurried, hang):
    with pytest.raises(MeshError, match="took over"):
        hurried(hang)


@pytest.mark.parametrize("awake", [0, 0.005], ids=["suspended", "starved"])
@linux
def test_time_without_a_core_is_not_counted(hurried, awake):
    worker = workers._pool.idle[-1].process
    with ThreadPoolExecutor(1) as background:
        work = background.submit(
            hurried, "end = time.process_time() + 0.2\nwhile time.process_time() < end: 0"
        )
        for _ in range(15):  # Three times the limit.
            worker.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            if awake:
                worker.send_signal(signal.SIGCONT)
                time.sleep(awake)
        assert not work.done()
        worker.send_signal(signal.SIGCONT)
        work.result()


def test_a_broadcast_reaches_each_call_that_names_it():
    values = ["a", "a", "", "a", "b"]
    assert [workers.call(str, broadcast=value and workers.Broadcast(value)) for value in values] == values


def test_the_files_of_one_zip_are_read_side_by_side(index, models, tmp_path):
    with zipfile.ZipFile(models / "kit.zip", "w") as archive:
        for number in range(2 * scheduling.BATCH_JOBS):
            archive.writestr(f"{number}.off", toy.box(toy.WAITS))
    with ThreadPoolExecutor(2) as executor, ThreadPoolExecutor(1) as background:
        running = background.submit(index.add, models, executor=executor)
        try:
            toy.until(lambda: len(list(tmp_path.glob("waiting-*"))) == 2)
        finally:
            (tmp_path / "go").touch()
        assert running.result() == Report(added=2 * scheduling.BATCH_JOBS)
    assert [model.member for model in index] == archive.namelist()


def test_missing_opengl_stops_indexing_at_once(index, models):
    toy.write_boxes(models, {"a.off": 1, "b.off": toy.NEEDS_OPENGL, "c.off": toy.HANGS})
    with pytest.raises(DependencyError, match="OpenGL is missing"):
        index.add(models)
    assert toy.lengths(index) == {"a.off": 1}


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
@linux
def test_a_stopped_writer_leaves_no_workers_and_the_next_run_resumes(index, models, tmp_path, how):
    toy.write_boxes(models, [1, 2, toy.WAITS])
    code = """
        import signal
        from sbsr.indexing import tasks
        signal.signal(signal.SIGINT, signal.default_int_handler)
        tasks.COMMIT_SECONDS = 0.1
        try:
            sbsr.Index.open(sys.argv[1]).add(sys.argv[2])
        except KeyboardInterrupt:
            print("stopped")
    """
    with toy.script(code, index.path, models, start_new_session=True) as writer:
        worker = waiting_worker(tmp_path)
        toy.until(lambda: len(Index.open(index.path)) == 2)
        os.killpg(writer.pid, signal.Signals[how])  # The group that this test started, as a terminal would.
        assert writer.communicate() == ("stopped\n" if how == "SIGINT" else "", "")
    toy.until(lambda: has_ended(worker))
    (tmp_path / "go").touch()
    assert index.add(models) == Report(added=1, unchanged=2)


class Backwards(Executor):
    """Finishes the tasks that it has been given last to first, and notes how many it held."""

    def __init__(self):
        self.tasks, self.most = [], 0

    def submit(self, function, *args):
        self.tasks.append((Future(), function, args))
        self.most = max(self.most, len(self.tasks))
        return self.tasks[-1][0]

    def finish(self):
        while self.tasks:
            future, function, args = self.tasks.pop()
            future.set_result(function(*args))


def test_work_in_flight_is_bounded_and_its_order_does_not_matter(index, models, monkeypatch):
    executor, submit = Backwards(), scheduling._Schedule._submit
    monkeypatch.setattr(scheduling._Schedule, "_submit", lambda self: (executor.finish(), submit(self)))
    monkeypatch.setattr(scheduling, "WINDOW", 3 * scheduling.BATCH_JOBS)
    index.add(toy.write_boxes(models, range(100, 200)), executor=executor)
    assert list(toy.lengths(index).values()) == list(range(100, 200))
    assert executor.most == 3


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, get_context("spawn"))])
def test_any_executor_survives_a_crashing_file_and_stays_open(index, models, pool):
    with pool(1) as executor:
        report = index.add(toy.write_boxes(models, [1, toy.CRASHES, 9999]), executor=executor)
        assert executor.submit(int, "7").result() == 7
    assert list(toy.lengths(index).values()) == [1, 9999] and len(report.failures) == 1


def test_an_executor_that_fails_is_an_error(index, models):
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    with pytest.raises(Error, match="the executor failed"):
        index.add(toy.write_boxes(models, [1]), executor=executor)


def test_threads_may_add_to_one_index(index, models, monkeypatch):
    monkeypatch.setattr(tasks, "COMMIT_SECONDS", 0)
    toy.write_boxes(models, range(1, 5))
    threads = [threading.Thread(target=index.add, args=[path]) for path in models.iterdir()]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert sorted(toy.lengths(index).values()) == [1, 2, 3, 4]


def test_progress_goes_to_standard_error_only_on_request(index, models, capsys):
    index.add(toy.write_boxes(models, [1]))
    assert capsys.readouterr() == ("", "")
    index.add(toy.write_boxes(models, [2, 3]), progress=True)
    out, err = capsys.readouterr()
    assert out == "" and "2/2" in err
