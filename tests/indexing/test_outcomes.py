"""What `outcomes` hands to a scan: whose fault a failure is, archives in parts, progress and cancelling."""

import gc
import os
import shutil
import signal
import sys
import threading
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from sbsr import DependencyError, Error, Index
from sbsr.indexing import describing, scheduling, workers
from sbsr.indexing.analysis import Analysis
from sbsr.indexing.describing import Job, Transient
from sbsr.inputs.meshes import FileEntry, SkippedError
from tests import toy
from tests.processes import has_ended

KILLED, NO_MEMORY, NO_LIBRARY, EXITS = range(8001, 8005)


class Frail(toy.Toy):
    def describe(self, model):
        length = self._size(model)[0]
        if length == KILLED:
            os.kill(os.getpid(), signal.SIGKILL)
        if length == NO_MEMORY:
            raise MemoryError
        if length == NO_LIBRARY:
            import a_library_that_is_missing  # noqa: F401
        if length == EXITS or self.recipe.get("always"):
            os._exit(7)
        return super().describe(model)


def job(path, **fields):
    return Job(FileEntry(str(path), path.stat().st_size, path.stat().st_mtime_ns), path.name, **fields)


def boxes(folder, lengths):
    return [job(toy.write_boxes(folder, [length]) / f"{length}.off") for length in lengths]


def archive(path, lengths):
    with zipfile.ZipFile(path, "w") as file:
        for length in lengths:
            file.writestr(f"{length}.off", toy.box(length))
    return path


def run(jobs, method=None, executor=None, **options):
    return list(filter(None, scheduling.outcomes(method or Frail.shipped(), jobs, executor, **options)))


def kinds(finished):
    return [type(result) for _, outcome in finished for result in outcome.results.values()]


def test_a_failure_says_whether_it_may_pass(models):
    (models / "cut.off").write_text("OFF\n8 12 0\n")
    (models / "scene.blend").write_text("BLENDER")
    jobs = [job(models / "cut.off"), job(models / "scene.blend"), *boxes(models, [EXITS, 1, 2, NO_LIBRARY])]
    (models / "2.off").unlink()
    assert kinds(run(jobs)) == [str, SkippedError, str, Analysis, Transient, Transient]


@pytest.mark.parametrize("length", [NO_MEMORY] + [KILLED] * (sys.platform != "win32"))
def test_lack_of_memory_is_not_the_files_fault(models, length):
    ((_, outcome),) = run(boxes(models, [length]))
    cause = outcome.results[None]
    assert isinstance(cause, Transient) and "memory" in cause and "file" not in cause


def test_if_every_model_crashes_a_worker_none_is_blamed(models):
    method = Frail({"signals": "", "always": True}, Frail.shipped().assets)
    with pytest.raises(DependencyError, match="even the simplest model"):
        run(boxes(models, [1]), method)


def test_bytes_and_facts_alone(models):
    data = Job(toy.box(5).encode(), "guid")
    (_, whole), (_, damaged) = run([data, data._replace(source=b"OFF\n8 12 0\n")])
    assert whole.results[None].entry.thumbnail == b"picture of 5" and "guid" not in damaged.results[None]
    facts_only = boxes(models, [EXITS])[0]._replace(facts_only=True, members=(None,))
    ((_, outcome),) = filter(None, scheduling.outcomes(None, [facts_only], None))
    assert outcome.results[None].entry is None and outcome.results[None].facts["size"][0] == EXITS


def test_an_archive_comes_in_parts_and_progress_counts_its_files(models):
    counts = []
    kit = job(archive(models / "kit.zip", [1, 2, 3]), done=frozenset({"2.off"}))
    finished = run([kit, *boxes(models, [4])], progress=lambda *count: counts.append(count))
    assert [(list(outcome.results), bool(outcome.stamp), part.continued) for part, outcome in finished] == [
        ([], True, True),
        (["1.off"], False, True),
        (["3.off"], False, False),
        ([None], True, False),
    ]
    assert (counts[0], counts[-1]) == ((0, 2), (3, 3)) and counts == sorted(counts)


@pytest.mark.parametrize("by", ["part", "members"])
def test_one_file_of_a_run_crashes_and_the_others_are_read(models, by):
    lengths = [1, 2, EXITS, 3, 4, 5]
    names = {f"{length}.off": 1 for length in lengths}
    kit = job(archive(models / "kit.zip", lengths), **{by: names if by == "part" else tuple(names)})
    (outcome,) = describing.run_jobs(describing.broadcast(Frail.shipped()), [kit])
    assert {name: type(result) for name, result in outcome.results.items()} == (
        dict.fromkeys(names, Analysis) | {f"{EXITS}.off": str}
    )


@pytest.mark.parametrize("own_executor", [False, True])
def test_cancelling_ends_a_slow_file_and_keeps_those_behind_it(models, tmp_path, monkeypatch, own_executor):
    monkeypatch.setenv("SBSR_WORKERS", "2")
    monkeypatch.setattr(scheduling, "BATCH_JOBS", 1)
    counts = []
    with ThreadPoolExecutor(2) as executor:
        finished = run(
            boxes(models, [toy.WAITS, 1, 2]),
            toy.Toy.shipped(tmp_path),
            executor if own_executor else None,
            progress=lambda done, total: counts.append(done),
            cancel=lambda: counts[-1] == 2 and any(tmp_path.glob("waiting-*")),
        )
    assert [job.name for job, _ in finished] == ["1.off", "2.off"]
    (waiting,) = tmp_path.glob("waiting-*")
    toy.until(lambda: has_ended(int(waiting.name.removeprefix("waiting-"))))


def test_cancelling_does_not_wait_for_a_listing_or_for_work_in_process(models, tmp_path, monkeypatch):
    monkeypatch.setenv("SBSR_WORKERS", "0")
    released = threading.Event()
    monkeypatch.setattr("sbsr.indexing.jobs.zip_parts", lambda path: released.wait() and [])
    jobs = [*boxes(models, [toy.WAITS]), job(archive(models / "kit.zip", [1]))]
    try:
        assert run(jobs, toy.Toy.shipped(tmp_path), cancel=lambda: any(tmp_path.glob("waiting-*"))) == []
    finally:
        released.set()
        (tmp_path / "go").touch()


def test_shutting_the_executor_down_is_an_error_and_frees_the_index(index, models):
    executor, released = ThreadPoolExecutor(1), threading.Event()
    executor.submit(released.wait)
    with ThreadPoolExecutor(1) as background:
        adding = background.submit(index.add, toy.write_boxes(models, [1]), executor=executor)
        toy.until(lambda: not executor._work_queue.empty())
        executor.shutdown(wait=False, cancel_futures=True)
        try:
            with pytest.raises(Error, match="executor was shut down"):
                adding.result(60)
        finally:
            released.set()
    assert index.add(models).added == 1


def test_an_error_that_cannot_be_unpickled_still_arrives():
    code = "class Odd(Exception): pass\nraise Odd('what happened')"
    with pytest.raises(RuntimeError, match="Odd: what happened"):
        workers.call(exec, code, {})


def test_closing_after_a_scan_lets_go_of_the_files(index, models, tmp_path):
    """Windows cannot delete or move them until then, so it must not wait for the garbage collector."""
    gc.disable()
    try:
        with Index.create(tmp_path / "other", "toy") as other:
            other.add(toy.write_boxes(models, [1]))
            method = weakref.ref(other._catalogue.method)
        assert method() is None
        shutil.rmtree(other.path)
    finally:
        gc.enable()
