"""What an app needs of `add`: its own ids, tags, progress and a Cancel button."""

import os
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sbsr import Index, Report, StoreError, UsageError
from sbsr.inputs.meshes import read_bytes
from sbsr.store import stamps, writer
from tests import toy


def arrays(length):
    box = read_bytes(toy.box(length).encode(), "box.off")
    return box.vertices, box.faces


def test_a_mapping_of_any_sources_is_one_commit(index, models, described, monkeypatch):
    toy.write_zip(toy.write_boxes(models, [1]) / "kit.zip", {"a.off": 2})
    sources = {"path": models / "1.off", "twin": models / "1.off", "kit": models / "kit.zip"}
    sources |= {"bytes": toy.box(3).encode(), "lists": [each.tolist() for each in arrays(4)]}
    sources |= {f"mesh {length}": arrays(length) for length in range(5, 80)}
    counts, publish = set(), writer.Writer._publish
    monkeypatch.setattr(
        writer.Writer, "_publish", lambda w, refs: (publish(w, refs), counts.add(w.snapshot.count))
    )
    assert index.add(sources, tags=["b", "a"]) == Report(added=80)
    assert counts == {80} and sorted(described) == list(range(1, 80))
    assert list(toy.lengths(index).items())[:5] == [
        ("path", 1),
        ("twin", 1),
        ("kit/a.off", 2),
        ("bytes", 3),
        ("lists", 4),
    ]
    assert {model.tags for model in index} == {("b", "a")}
    assert index.add({"kit": arrays(9)}) == Report(added=1, removed=1)


def test_one_bad_source_names_its_id_and_costs_no_others(index, models, described):
    (models / "a.blend").write_text("B")
    sources = {"flat": (np.zeros((3, 3)), [[0, 1, 2]]), "ragged": ([[0], [1, 2]], [[0]]), "junk": b"\1\2"}
    report = index.add(sources | {"lost": models / "no.off", "blend": models / "a.blend", "good": arrays(1)})
    named = {failure.path.name if failure.path else failure.member for failure in report.failures}
    assert named == {*sources, "no.off", "a.blend"} and list(toy.lengths(index)) == ["good"]
    for wrong in ({"a": 7}, {7: arrays(1)}, {"a": models}, {"a": None}, {"a": "nul\0.stl"}):
        with pytest.raises(UsageError):
            index.add(wrong)


def test_both_ids_of_a_file_follow_it(index, models, described):
    path = toy.write_boxes(models, [1]) / "1.off"
    index.add(path, id="first", tags="x")
    assert index.add(path, id="second") == Report(added=1) and described == [1]
    path.write_text(toy.box(2))
    assert index.sync() == Report(updated=2)
    path.rename(models / "moved.off")
    assert index.sync(models) == Report(moved=2)
    assert [(model.id, model.tags) for model in index] == [("first", ("x",)), ("second", ())]
    index.remove("first")
    assert index.sync() == Report(unchanged=1)


def test_ids_can_trade_files_in_one_call(index, models, described):
    toy.write_boxes(models, [1, 2])
    index.add({"a": models / "1.off", "b": models / "2.off"})
    toy.write_boxes(models, {"1.off": 11})
    assert index.add({"a": models / "2.off", "b": models / "1.off"}) == Report(updated=2)
    assert toy.lengths(index) == {"a": 2, "b": 11}


def test_tags_need_no_rendering_and_outlast_edits_moves_and_rebuilds(index, models, described):
    toy.write_zip(toy.write_boxes(models, [1]) / "kit.zip", {"a.off": 2})
    index.add(models)
    assert index.add(models, tags="petg") == Report(updated=2) and len(described) == 2
    assert index.add(models, tags="petg") == Report(unchanged=2)
    (models / "1.off").rename(models / "moved.off")
    toy.write_zip(models / "kit.zip", {"a.off": 3, "b.off": 4})
    index.sync()
    index.upgrade("toy")
    assert [model.tags for model in index] == [("petg",)] * 3
    index.add(models / "moved.off", tags=[])
    assert index["1.off"].tags == ()
    with pytest.raises(UsageError, match="tags"):
        index.add(models, tags=[7])


def test_progress_counts_every_file(index, models, described):
    calls = []
    toy.write_boxes(models, {"a.off": 1, "b.off": 2, "copy.off": 1})
    index.add(models, progress=lambda *counts: calls.append(counts))
    assert calls == sorted(calls) and calls[-1] == (3, 3) and {total for _, total in calls} == {3}


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_cancelling_keeps_what_is_done(index, models, tmp_path, how):
    toy.write_boxes(models, {"a.off": 1, "b.off": toy.WAITS})
    cancel, first = threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as threads:
        call = threads.submit(index.sync, models, cancel=cancel, progress=lambda n, _: n and first.set())
        assert first.wait(60)
        stop = threading.Event()
        stop.set()
        assert index.add(models, cancel=stop) == Report(cancelled=True)  # It was waiting for its turn.
        cancel.set() if how == "cancel" else index.close()
        assert call.result(60) == Report(added=1, cancelled=True)
    (tmp_path / "go").touch()
    assert Index.open(index.path).sync() == Report(added=1, unchanged=1)


def test_walking_and_hashing_can_be_cancelled(index, models, described, monkeypatch):
    cancel, blocks = threading.Event(), []
    cancel.set()
    assert index.sync(toy.write_boxes(models, [1]), cancel=cancel) == Report(cancelled=True)
    cancel.clear()
    for name in ("a.stl", "b.stl"):
        (models / name).write_bytes(bytes(2**20))

    class Slow:
        def update(self, block):
            blocks.append(cancel.set())

    monkeypatch.setattr(stamps, "xxh3_128", Slow)
    assert index.sync(models, cancel=cancel) == Report(cancelled=True) and len(blocks) == 1 and not described


def test_open_can_create(tmp_path):
    with pytest.raises(StoreError):
        Index.open(tmp_path / "new")
    made = Index.open(tmp_path / "new", create=True).info()
    assert made.method == "fast" and Index.open(tmp_path / "new", create=True).info() == made


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_the_child_of_a_fork_neither_waits_for_nor_releases_the_lock(index, models, tmp_path):
    toy.write_boxes(models, [toy.WAITS])
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(index.sync, models)
        toy.until(lambda: list(tmp_path.glob("waiting-*")))
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if not child:
            try:
                index.sync(models)
            except StoreError as error:
                os._exit(0 if "another writer" in str(error) else 1)
            finally:
                os._exit(2)
        try:
            assert os.waitpid(child, 0)[1] == 0
            with pytest.raises(StoreError, match="another writer"):
                Index.open(index.path).sync(models)
        finally:
            (tmp_path / "go").touch()
        assert call.result(60) == Report(added=1)
