"""The index's own costs. The toy method stands in wherever a real one would only hide them."""

import itertools
import tracemalloc
from concurrent.futures import Executor, Future

import numpy as np
import pytest

from sbsr import Index, Report, Sketch
from sbsr.indexing.analysis import Analysis
from sbsr.indexing.describing import Outcome
from sbsr.methods import Scores, build_method
from sbsr.store.records import Record, Stamp
from sbsr.store.segment import Entry
from sbsr.store.writer import writing
from tests import toy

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


def test_unchanged_rescan_of_10_000_files(benchmark, tmp_path, monkeypatch):
    toy.register(monkeypatch)
    monkeypatch.setattr(toy.Toy, "segment_rows", 8192)
    models = toy.write_boxes(
        tmp_path / "models", {f"{n // 100}/{n}.off": n % 9000 + 1 for n in range(10_000)}
    )
    assert Index.create(tmp_path / "index", "toy").sync(models) == Report(added=10_000)
    report = benchmark.pedantic(lambda: Index.open(tmp_path / "index").sync(models), rounds=5)
    assert report == Report(unchanged=10_000)


class Instant(Executor):
    """Answers each job at once with 8 KB of signature, so that only the writer's own work is left."""

    def submit(self, task, jobs):
        future = Future()
        future.set_result([self.outcome(job.source) for job in jobs])
        return future

    def outcome(self, file):
        stamp = Stamp(file.size, file.mtime_ns, f"{hash(file):032x}", "/")
        return Outcome(stamp, {None: Analysis(Entry(({"bytes": np.ones(8000, np.uint8)},), bytes(1000)), {})})


@pytest.mark.parametrize("files", [25_000, 100_000])
def test_memory_of_the_writer(benchmark, filled, tmp_path, files):
    index = filled(0)
    for number in range(files):
        path = tmp_path / f"models/folder {number // 100}/part {number}.stl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    tracemalloc.start()
    report = benchmark.pedantic(index.sync, [tmp_path / "models"], {"executor": Instant()}, rounds=1)
    benchmark.extra_info["peak MB"] = peak = round(tracemalloc.get_traced_memory()[1] / 1e6)
    tracemalloc.stop()
    print(f"\n{files:,} files: {peak} MB at the peak")
    assert report == Report(added=files)
