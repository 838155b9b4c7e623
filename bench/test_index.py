"""The index's own costs. The toy method stands in wherever a real one would only hide them."""

import itertools
import os
import threading
import time
import tracemalloc
from concurrent.futures import Executor, Future

import numpy as np
import pytest

from sbsr import Index, Report, Sketch
from sbsr.indexing import facts
from sbsr.indexing.analysis import Analysis
from sbsr.indexing.fingerprints import take_stamp
from sbsr.indexing.jobs import Outcome
from sbsr.methods import Scores, build_method
from sbsr.store.records import Record
from sbsr.store.segment import Entry
from sbsr.store.stamps import Stamp
from sbsr.store.writer import writing
from tests import toy

FILES = 100_000
FACTS = {name: np.zeros(shape, np.float32) for name, shape in facts.SHAPES.items()}
SKETCH = Sketch.from_strokes([[[0, 0], [9, 9]]])


class Ballast(toy.Toy):
    """Stores plain bytes and ranks at no cost."""

    segment_rows = 8192

    def pack(self, signatures):
        return {"bytes": np.stack([signature["bytes"] for signature in signatures])}

    def load(self, arrays, rows):
        return arrays["bytes"]

    def unpack(self, data, rows):
        return [{"bytes": data[row]} for row in rows]

    def search(self, query, candidates):
        return Scores(np.zeros(len(candidates), np.float32))


@pytest.fixture
def filled(tmp_path, monkeypatch):
    monkeypatch.setitem(toy.METHODS, "toy", f"{__name__}:Ballast")

    def fill(models):
        entry = Entry(({"bytes": np.ones(1, np.uint8)},), bytes(1000))
        Index.create(tmp_path / "index", "toy")
        with writing(tmp_path / "index", build_method) as writer:
            for number in range(models):
                id = f"folder {number // 100}/part {number}.stl"
                stamp = Stamp(number, 2**60, "0" * 32, "/")
                writer.put(Record(id, f"/library/{id}", None, stamp), entry)
                if writer.staged == Ballast.segment_rows:
                    writer.commit()
        return Index.open(tmp_path / "index")

    return fill


def test_search_outside_the_method(benchmark, filled):
    assert len(benchmark(filled(1254).search, SKETCH, k=20)) == 20


@pytest.mark.parametrize("by", ["ids", "folder"])
def test_filter_100_000(benchmark, filled, by):
    index = filled(100_000)
    value = [model.id for model in itertools.islice(index, 1000)] if by == "ids" else "/library/folder 0"
    benchmark(index.search, SKETCH, k=20, **{by: value})


def test_refresh_without_news(benchmark, filled):
    assert not benchmark(filled(1254).refresh)


def cpu_seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def test_check_for_overwritten_files(benchmark, filled, monkeypatch):
    """A search makes three of these."""
    monkeypatch.setattr(Ballast, "segment_rows", 1)
    index = filled(250)
    assert index.info().segments == 250 and benchmark(index._catalogue.snapshot.intact)


class Instant(Executor):
    """Answers each job at once with 8 KB of signature, so that only the writer's own work is left."""

    def submit(self, task, jobs):
        future = Future()
        future.set_result([self.outcome(job) for job in jobs])
        return future

    def outcome(self, job):
        entry = Entry(({"bytes": np.ones(8000, np.uint8)},), bytes(1000))
        return Outcome(take_stamp(job.source, (), job.volume), {None: Analysis(entry, FACTS)})


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Folders of 100 files, no two of which have the same content."""
    root = tmp_path_factory.mktemp("library") / "models"
    for number in range(FILES):
        path = root / f"folder {number // 100}/part {number}.stl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(number))
    return root


@pytest.fixture(scope="module")
def library(models):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(toy.METHODS, "toy", f"{__name__}:Ballast")
        with Index.create(models.parent / "index", "toy") as index:
            assert index.sync(models, executor=Instant()) == Report(added=FILES)
        yield index.path


def bare_walk(folder):
    for entry in os.scandir(folder):
        bare_walk(entry.path) if entry.is_dir() else entry.stat()


def test_unchanged_rescan_against_a_bare_walk(library, models):
    def rescan():
        assert Index.open(library).sync() == Report(unchanged=FILES)

    rounds = [(cpu_seconds(lambda: bare_walk(models)), cpu_seconds(rescan)) for _ in range(5)]
    walk, ours = np.median(rounds, axis=0)
    print(f"\nscandir and stat {walk:.2f} s, open and rescan {ours:.2f} s: {ours / walk:.1f} times")


def test_small_and_large_changes(library, models):
    index, new = Index.open(library), models / "new.stl"
    new.write_text("a file of a new size")
    changes = {
        "add one file": lambda: index.add(new, executor=Instant()),
        "remove it": lambda: index.remove("new.stl"),
        "follow a renamed root": lambda: (new.unlink(), index.sync(models.rename(models.parent / "renamed"))),
    }
    for name, change in changes.items():
        print(f"\n{name}: {cpu_seconds(change):.2f} s", end="")
    assert index.sync((models.parent / "renamed").rename(models)) == Report(moved=FILES)


def test_time_to_notice_a_cancellation(filled, models):
    """The longest stretch of a first scan in which it does not look at the event."""

    class Watched(threading.Event):
        last, longest = time.thread_time(), 0

        def is_set(self):
            now = time.thread_time()
            self.last, self.longest = now, max(self.longest, now - self.last)
            return False

    cancel = Watched()
    assert filled(0).sync(models, executor=Instant(), cancel=cancel) == Report(added=FILES)
    print(f"\nat most {cancel.longest:.2f} s")


def test_memory_of_the_writer(filled, models):
    index = filled(0)
    tracemalloc.start()
    assert index.sync(models, executor=Instant()) == Report(added=FILES)
    print(f"\n{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at the peak")
    tracemalloc.stop()
