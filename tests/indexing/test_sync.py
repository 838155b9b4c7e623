import json
import os
import shutil
import sys
import zipfile

import numpy as np
import pytest

from sbsr import Report, Sketch3D, UsageError
from sbsr.indexing import fingerprints, zips
from sbsr.store import stamps
from tests import toy
from tests.toy import write_zip

CURVES = "v 2\n0 0 0\n7 1 1\n"
TABLE = "x,y,z\n0,0,0\n4,1,0\n8,1,1\n"


def write_gltf(folder, length):
    """A triangle whose coordinates lie in a companion file."""
    folder.mkdir(exist_ok=True)
    (folder / "part.bin").write_bytes(np.array([[0, 0, 0], [length, 0, 0], [0, 1, 1]], "<f4").tobytes())
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "part.bin", "byteLength": 36}],
    }
    if not (folder / "part.gltf").exists():
        (folder / "part.gltf").write_text(json.dumps(scene))


def test_sync_adds_redoes_moves_and_drops(index, models):
    toy.write_boxes(models, {"same.off": 1, "edited.off": 2, "moved.off": 3, "deleted.off": 4})
    assert index.sync(models) == Report(added=4)
    toy.write_boxes(models, {"edited.off": 22, "sub/new.off": 5})
    (models / "moved.off").rename(models / "sub/renamed.off")
    (models / "deleted.off").unlink()
    assert index.sync(models) == Report(added=1, updated=1, moved=1, removed=1, unchanged=1)
    assert toy.lengths(index) == {"same.off": 1, "edited.off": 22, "moved.off": 3, "sub/new.off": 5}
    assert index["moved.off"].path == models / "sub/renamed.off"


def test_an_unchanged_rescan_reads_and_writes_nothing(index, models, no_workers, monkeypatch):
    index.sync(toy.write_boxes(models, [1, 2]))
    no_workers()
    os.utime(models / "1.off", (1, 1))
    assert index.sync(models) == Report(unchanged=2)  # Hashed, and its new time noted.
    manifest = (index.path / "manifest").stat()
    monkeypatch.delattr(stamps, "xxh3_128")
    assert index.sync(models) == Report(unchanged=2)
    assert (index.path / "manifest").stat().st_ino == manifest.st_ino


def test_add_never_deletes_and_sync_only_under_its_folder(index, tmp_path):
    toy.write_boxes(tmp_path, {"a/1.off": 1, "a/2.off": 2, "a2/3.off": 3, "a2/4.off": 4})
    index.add([tmp_path / "a", tmp_path / "a2"])
    toy.put(index, [9])
    (tmp_path / "a/1.off").unlink()
    (tmp_path / "a2/3.off").unlink()
    assert index.add(tmp_path / "a") == Report(unchanged=1)
    assert index.sync(tmp_path / "a") == Report(removed=1, unchanged=1)
    assert set(toy.lengths(index)) == {"2.off", "3.off", "4.off", "9"}


def test_a_renamed_folder_is_followed_and_copies_keep_their_own_ids(index, models, tmp_path, no_workers):
    index.sync(toy.write_boxes(models, {"a/x.off": 1, "a/y.off": 1, "b/x.off": 1}))
    no_workers()
    (models / "a/y.off").rename(models / "y.off")
    parts = models.rename(tmp_path / "parts")
    assert index.sync(parts) == Report(moved=3)
    found = {model.id: model.path.relative_to(parts).as_posix() for model in index}
    assert found == {"a/x.off": "a/x.off", "a/y.off": "y.off", "b/x.off": "b/x.off"}


def test_a_copy_or_another_file_of_the_same_size_is_not_a_move(index, models):
    index.sync(toy.write_boxes(models, [1, 2]))
    shutil.copy(models / "1.off", models / "copy.off")
    (models / "2.off").unlink()
    assert index.sync(toy.write_boxes(models, [3])) == Report(added=2, removed=1, unchanged=1)


def test_ids_stay_unique(index, tmp_path):
    toy.write_boxes(tmp_path, {"a/x.off": 1, "b/x.off": 2, "c/x.off": 3})
    index.add([tmp_path / "a", tmp_path / "b", tmp_path / "a/x.off"])
    index.add(tmp_path / "c/x.off")
    assert toy.lengths(index) == {"x.off": 1, "x.off (2)": 2, "x.off (3)": 3}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems demand valid names")
def test_names_that_are_not_utf8_work_and_print(index, models):
    name = os.fsdecode(b"caf\xe9.off")
    index.sync(toy.write_boxes(models, {name: 1, "椅子.off": 2}))
    assert [model.id.encode() for model in index] == [rb"caf\udce9.off", "椅子.off".encode()]
    assert all(model.path.exists() for model in index)
    assert index.sync(models) == Report(unchanged=2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_folder_is_the_same_under_any_name(index, models, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(toy.write_boxes(models, [1]))
    (models / "more").symlink_to(toy.write_boxes(tmp_path / "more", [2]))
    monkeypatch.chdir(tmp_path)
    assert index.sync("link") == Report(added=2)
    assert index.sync("models/../models/") == Report(unchanged=2)
    assert index.sync("link/1.off") == index.sync("models/more") == Report(unchanged=1)
    (models / "again").symlink_to(tmp_path / "more")  # The walk now meets 2.off under this name.
    assert index.sync(models) == Report(moved=1, unchanged=1)


@pytest.mark.parametrize("remains", [None, [], [".DS_Store", "notes.csv"]])
def test_a_missing_or_emptied_folder_never_empties_the_index(index, models, remains):
    index.sync(toy.write_boxes(models, [1, 2]))
    shutil.rmtree(models)
    if remains is not None:
        models.mkdir()
        for name in remains:
            (models / name).write_text(TABLE)
    (failure,) = index.sync(models).failures
    assert failure.path == models and len(index) == 2


def test_an_unreadable_subfolder_keeps_its_models(index, models, monkeypatch):
    index.sync(toy.write_boxes(models, {"1.off": 1, "2.off": 2, "locked/3.off": 3}))
    (models / "2.off").unlink()
    (models / "locked/3.off").unlink()
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    report = index.sync(models)
    assert report.removed == 1 and "locked/3.off" in index
    assert str(report.failures[0]).startswith(f"{models / 'locked'}: Permission denied")


def test_a_disk_unmounted_inside_the_folder_keeps_its_models(index, models, monkeypatch):
    toy.write_boxes(models, {"1.off": 1, "nas/2.off": 2, "usb/3.off": 3, "plain/4.off": 4})
    disks = {str(models / "nas"): 1, str(models / "usb"): 2}
    monkeypatch.setattr(fingerprints, "_device", lambda folder: disks.get(folder, 0))
    index.sync(models)
    del disks[str(models / "nas")]
    for name in ("nas/2.off", "usb/3.off", "plain/4.off"):
        (models / name).unlink()
    assert [failure.path for failure in index.sync(models).failures] == [models / "nas"]
    assert list(toy.lengths(index)) == ["1.off", "nas/2.off"]


def test_a_file_that_breaks_keeps_its_model_until_it_is_mended(index, models):
    index.sync(toy.write_boxes(models, {"a.off": 1}))
    (models / "a.off").write_text("OFF\n8 12")
    for _ in range(2):
        (failure,) = index.sync(models).failures
        assert str(failure).count("a.off") == 1 and toy.lengths(index) == {"a.off": 1}
    assert index.sync(toy.write_boxes(models, {"a.off": 2})) == Report(updated=1)


def test_members_of_a_zip_follow_their_container(index, models):
    write_zip(models / "kit.zip", {"a.off": 1, "in/b.off": 2, "c.off": 3})
    index.sync(models)
    assert (index["kit.zip/in/b.off"].path, index["kit.zip/in/b.off"].member) == (
        models / "kit.zip",
        "in/b.off",
    )
    (models / "kit.zip").rename(models / "set.zip")
    assert index.sync(models) == Report(moved=3)
    write_zip(models / "set.zip", {"a.off": 11, "in/b.off": 2, "d.off": 4})
    assert index.sync(models) == Report(added=1, updated=2, removed=1)
    assert toy.lengths(index) == {"kit.zip/a.off": 11, "kit.zip/in/b.off": 2, "set.zip/d.off": 4}


def test_only_the_failed_or_removed_members_are_tried_again(index, models):
    write_zip(models / "kit.zip", {"a.off": 1, "bad.off": None, "c.off": 3})
    (failure,) = index.sync(models).failures
    assert (failure.path, failure.member) == (models / "kit.zip", "bad.off") and ".off" not in failure.cause
    assert index.sync(models) == Report(unchanged=2, failures=(failure,))
    index.remove("kit.zip/a.off")
    assert index.sync(models) == Report(added=1, unchanged=1, failures=(failure,))


@pytest.mark.parametrize("parts", [1, 128])
def test_a_member_that_crashes_does_not_cost_the_others(index, models, tmp_path, monkeypatch, parts):
    monkeypatch.setattr(zips, "MOST_PARTS", parts)
    write_zip(models / "kit.zip", {"a.off": 1, "bad.off": toy.CRASHES, "c.off": 3})
    write_zip(tmp_path / "inner.zip", {"d.off": 4})
    with zipfile.ZipFile(models / "kit.zip", "a") as archive:
        archive.write(tmp_path / "inner.zip", "inner.zip")
    (failure,) = index.sync(models).failures
    assert failure.member == "bad.off" and "crashed" in failure.cause
    assert toy.lengths(index) == {"kit.zip/a.off": 1, "kit.zip/c.off": 3, "kit.zip/inner.zip/d.off": 4}
    assert index.sync(models) == Report(unchanged=3, failures=(failure,))


def test_a_zip_that_cannot_be_listed_or_holds_no_models_says_so(index, models):
    (models / "cut.zip").write_bytes(b"PK\3\4")
    write_zip(models / "notes.zip", {"notes.txt": 1})
    report = index.sync(models)
    (cut,) = report.failures
    assert "not valid ZIP" in cut.cause and report.skipped == {"archive without models": 1}


def test_companion_files_count_as_part_of_a_model(index, models):
    write_gltf(models / "a", 1)
    index.sync(models)
    write_gltf(models / "a", 2)
    assert index.sync(models) == Report(updated=1)
    (models / "a").rename(models / "c")
    write_gltf(models / "b", 3)  # The same .gltf with another .bin.
    assert index.sync(models) == Report(added=1, moved=1)
    assert toy.lengths(index) == {"a/part.gltf": 2, "b/part.gltf": 3}
    (models / "b/part.bin").unlink()
    assert "part.bin" in index.sync(models).failures[0].cause


def test_3d_sketches_are_models_but_stray_tables_are_not(index, models, tmp_path):
    toy.write_boxes(models, [1])
    for name, text in {
        "lamp.curves": CURVES,
        "points.csv": TABLE,
        "prices.csv": "a,b",
        "x.json": "{}",
    }.items():
        (models / name).write_text(text)
    assert index.sync(models) == Report(added=3)
    (models / "points.csv").rename(models / "renamed.csv")
    assert index.sync(models) == Report(moved=1, unchanged=2)
    (tmp_path / "office").mkdir()
    (tmp_path / "office/prices.csv").write_text("part,price\nlid,3\nbox,4\n")
    assert index.sync(tmp_path / "office") == Report()
    assert len(index.add(tmp_path / "office/prices.csv").failures) == 1


def test_a_callers_id_names_and_replaces(index, models):
    toy.write_boxes(models, [1, 2])
    assert index.add(models / "1.off", id="mine") == Report(added=1)
    assert index.add(models / "1.off", id="mine") == Report(unchanged=1)
    assert index.add(models / "1.off", id="renamed") == Report(added=1)
    assert index.add(models / "2.off", id="renamed") == Report(updated=1)
    assert toy.lengths(index) == {"mine": 1, "renamed": 2}
    assert index.add(Sketch3D.from_strokes([[[0, 0, 0], [5, 1, 1]]]), id="renamed") == Report(updated=1)
    assert toy.lengths(index) == {"mine": 1, "renamed": 5} and index["renamed"].path is None


def test_arguments_that_make_no_sense_are_refused(index, models):
    sketch = Sketch3D.from_strokes([[[0, 0, 0], [5, 1, 1]]])
    for source, id in [(sketch, None), (sketch, ""), (sketch, 7), (models, "x"), (None, None), ("", None)]:
        with pytest.raises(UsageError):
            index.add(source, id=id)
    assert index.add([]) == index.add(models) == Report()
    assert "check that it exists" in index.add(models / "typo.stl").failures[0].cause
