import shutil
import sys
import threading

import pytest

from sbsr import Index, Report, UsageError
from sbsr.cli import main
from sbsr.indexing import describing, tasks
from tests import toy

pytestmark = pytest.mark.usefixtures("described")


def doubled():
    """A method whose signatures mean something else: it sees every box twice as long."""
    method = toy.Toy.shipped()
    return toy.Toy(method.recipe, {"weights": 2 * method.assets["weights"]})


def searchable(index):
    return {hit.id for hit in index.search(index["1.off"], k=99)}


@pytest.fixture
def filled(index, models, described):
    """Ids and an order that no fresh scan would give."""
    index.add(toy.write_boxes(models, [3, 4]), tags="old")
    toy.write_zip(models / "kit.zip", {"a.off": 5, "b.off": 6})
    (models / "3.off").rename(models / "moved.off")
    index.sync(toy.write_boxes(models, {"1.off": 1, "2.off": 2, "copy.off": 2}), exclude="tmp/")
    described.clear()
    return index


def stop_after(monkeypatch, count):
    steps = tasks._steps

    def cut_short(*args):
        for number, step in enumerate(filter(None, steps(*args)), 1):
            yield step
            if number == count:
                raise KeyboardInterrupt

    monkeypatch.setattr(tasks, "_steps", cut_short)


def test_a_rebuild_keeps_ids_order_tags_and_roots(filled, described):
    before, lengths, roots = list(filled), toy.lengths(filled), filled.roots()
    assert filled.upgrade(doubled()) == Report(updated=7)
    assert list(filled) == before and filled.roots() == roots and len(described) == 6
    assert toy.lengths(filled) == {id: 2 * length for id, length in lengths.items()}
    assert filled.sync() == Report(unchanged=7)
    if sys.platform != "win32":  # It keeps the files that were mapped until the next write.
        assert filled.info().bytes == sum(path.stat().st_size for path in filled.path.iterdir())


def test_an_interrupted_rebuild_changes_nothing_and_resumes(filled, models, monkeypatch):
    lengths = toy.lengths(filled)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 3)
        filled.upgrade(doubled())
    assert toy.lengths(Index.open(filled.path)) == lengths
    (models / "4.off").rename(models / "later.off")
    filled.remove("3.off")
    filled.add(toy.write_boxes(models, [7]) / "7.off")
    filled.add(models / "later.off", tags="new")
    before, jobs, read = list(filled), [], describing._read
    monkeypatch.setattr(describing, "_read", lambda job: (jobs.append(job.name), read(job))[1])
    assert filled.upgrade(doubled()) == Report(updated=7) and list(filled) == before
    assert {"4.off", "1.off"}.isdisjoint(jobs) and "7.off" in jobs


def test_a_rebuild_for_another_method_starts_afresh(filled, monkeypatch):
    lengths = toy.lengths(filled)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 3)
        filled.upgrade(doubled())
    assert filled.upgrade("toy") == Report(updated=7) and toy.lengths(filled) == lengths


def test_a_cancelled_rebuild_leaves_the_old_index(filled):
    cancel, lengths = threading.Event(), toy.lengths(filled)
    assert filled.upgrade(doubled(), cancel=cancel, progress=lambda *_: cancel.set()).cancelled
    assert toy.lengths(filled) == lengths


@pytest.mark.parametrize("name, ids", [("4.off", ["4.off"]), ("kit.zip", ["kit.zip/a.off", "kit.zip/b.off"])])
@pytest.mark.parametrize("back_as", ["", "elsewhere "])
def test_a_missing_file_blocks_nothing_and_comes_back(filled, models, tmp_path, name, ids, back_as):
    lengths = toy.lengths(filled)
    away = (models / name).rename(tmp_path / name)
    report = filled.upgrade(doubled())
    assert report.updated == 7 - len(ids) and {failure.path for failure in report.failures} == {models / name}
    assert list(toy.lengths(filled)) == list(lengths) and searchable(filled) == lengths.keys() - ids
    away.rename(models / f"{back_as}{name}")
    assert filled.sync() == Report(updated=len(ids), unchanged=7 - len(ids))
    assert toy.lengths(filled) == {id: 2 * length for id, length in lengths.items()}
    assert searchable(filled) == lengths.keys() and filled.sync() == Report(unchanged=7)


def test_the_same_method_keeps_what_it_cannot_describe_again(filled, models):
    filled.upgrade("toy")
    toy.put(filled, [9])
    (models / "4.off").write_text("OFF\n8")
    report = filled.upgrade("toy")
    assert (report.updated, report.unchanged, len(report.failures)) == (6, 1, 1)
    assert {"9", "4.off"} <= searchable(filled)


def test_a_file_edited_since_the_last_scan_is_read_again_even_if_the_edit_is_undone(filled, models):
    toy.write_boxes(models, {"4.off": 44})
    filled.upgrade("toy")
    filled.sync(toy.write_boxes(models, {"4.off": 4}))
    assert toy.lengths(filled)["4.off"] == 4


def test_another_method_refuses_to_lose_models(filled, models):
    toy.put(filled, [9])
    with pytest.raises(UsageError, match="no file"):
        filled.upgrade(doubled())
    filled.remove("9")
    shutil.rmtree(models)
    with pytest.raises(UsageError, match="not mounted"):
        filled.upgrade(doubled())
    assert len(searchable(filled)) == 7


def test_a_rebuild_resumes_after_the_library_has_moved(index, tmp_path, monkeypatch):
    old = Index.create(tmp_path / "old/index", "toy")
    old.sync(toy.write_boxes(tmp_path / "old/models", [1, 2]))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 2)
        old.upgrade(doubled())
    old.close()
    moved = Index.open(shutil.move(tmp_path / "old", tmp_path / "new") / "index")
    assert moved.upgrade(doubled()) == Report(updated=2)
    assert list(moved.roots()) == [tmp_path / "new/models"] and moved.sync() == Report(unchanged=2)


def test_the_command_rebuilds_without_dropping_a_missing_file(filled, models, capsys):
    (models / "4.off").unlink()
    assert main(["index", str(filled.path), "--rebuild"]) == 1
    assert "rebuilt 6 models" in capsys.readouterr().out and len(Index.open(filled.path)) == 7
