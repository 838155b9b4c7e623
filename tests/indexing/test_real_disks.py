"""Folders as people keep them: recycle bins, links, renames, exclusions, and files that hold no model."""

import importlib
import os
import shutil
import stat
import sys
import zipfile

import pytest

import sbsr
from sbsr import Index, Report, UsageError
from sbsr.cli import main
from sbsr.indexing import describing, fingerprints, problems, tasks, zips
from sbsr.inputs.meshes.formats import extras
from sbsr.methods import build_method
from sbsr.store.writer import writing
from tests import toy
from tests.indexing.test_sync import write_gltf

pytestmark = pytest.mark.usefixtures("described")
links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that jobs have read, each with the members that were asked for."""
    jobs, read = [], describing._read
    monkeypatch.setattr(describing, "_read", lambda job: (jobs.append((job.name, *job.names)), read(job))[1])
    return jobs


def names(index):
    return {model.id: model.name for model in index}


@pytest.mark.parametrize("bin", ["$Recycle.Bin/S-1", ".Trashes/501", "#recycle", ".local/share/Trash/files"])
def test_a_file_in_the_recycle_bin_is_deleted(index, models, bin):
    index.sync(toy.write_boxes(models, {"a.off": 1, ".snapshot/daily/a.off": 1, "trash can/b.off": 2}))
    (models / bin).mkdir(parents=True)
    (models / "a.off").rename(models / bin / "a.off")
    assert index.sync() == Report(removed=1, unchanged=1)
    (models / "trash can/b.off").rename(models / bin / "b.off")
    assert index.sync() == Report(removed=1)
    assert index.add(models / bin) == Report(added=2)  # Unless it is asked for.


@pytest.mark.parametrize(
    "carry", [os.rename, lambda old, new: (shutil.copytree(old, new), shutil.rmtree(old))]
)
def test_a_renamed_root_takes_along_its_deletions_edits_and_exclusions(index, models, tmp_path, carry):
    toy.write_boxes(models, {"a.off": 1, "b.off": 2, "c.off": 3, "d.off": 4, "e.off": 5, "old/f.off": 6})
    index.sync(models, exclude="old/")
    carry(models, renamed := tmp_path / "renamed")
    (renamed / "b.off").unlink()
    toy.write_boxes(renamed, {"c.off": 33})
    assert index.sync(renamed) == Report(moved=3, updated=1, removed=1)
    assert toy.lengths(index) == {"a.off": 1, "d.off": 4, "e.off": 5, "c.off": 33}
    assert index.roots() == {renamed: ("old/",)} and index.sync() == Report(unchanged=4)


def test_a_root_is_known_by_its_inode_when_little_is_left(index, models, tmp_path, monkeypatch):
    index.sync(toy.write_boxes(models, range(1, 6)))
    renamed = models.rename(tmp_path / "renamed")
    for length in range(2, 6):
        (renamed / f"{length}.off").unlink()
    monkeypatch.setattr(fingerprints, "digest_of", None)  # A rename reads nothing.
    assert index.add(renamed) == Report(moved=1)
    assert len(index.missing()) == 4 and index.sync() == Report(removed=4, unchanged=1)


def test_scanning_part_of_a_renamed_root_drops_nothing_from_the_rest(index, models, tmp_path):
    index.sync(toy.write_boxes(models, {"a/1.off": 1, "a/2.off": 2, "b/3.off": 3}))
    renamed = models.rename(tmp_path / "renamed")
    assert index.sync(renamed / "a") == Report(moved=2)
    assert not index.missing() and index.sync() == Report(unchanged=3)


def test_a_renamed_root_keeps_the_models_of_a_disk_unmounted_inside_it(index, models, tmp_path, monkeypatch):
    disks = {str(models / "a nas"): 1}
    monkeypatch.setattr(fingerprints, "_device", lambda folder: disks.get(folder, 0))
    index.sync(toy.write_boxes(models, {"a nas/1.off": 1, "2.off": 2, "3.off": 3}))
    disks.clear()
    renamed = models.rename(tmp_path / "renamed")
    for name in ("a nas/1.off", "3.off"):
        (renamed / name).unlink()
    for report in (index.sync(renamed), index.sync()):
        assert [failure.path for failure in report.failures] == [renamed / "a nas"]
    assert list(toy.lengths(index)) == ["2.off", "a nas/1.off"]


def test_a_backup_takes_nothing_from_an_unplugged_disk(index, models, tmp_path):
    index.sync(toy.write_boxes(models, [1, 2, 3]))
    backup = toy.write_boxes(tmp_path / "backup", [1])
    away = models.rename(tmp_path / "away")
    assert index.sync(backup) == Report(added=1)
    (failure,) = index.sync().failures
    assert failure.path == models and len(index.missing()) == 3
    away.rename(models)
    assert index.sync() == Report(unchanged=4)


def test_most_of_an_unmounted_disk_elsewhere_does_not_drop_the_rest(index, models, tmp_path, monkeypatch):
    disks = {str(models): 1}
    monkeypatch.setattr(fingerprints, "_device", lambda folder: disks.get(folder, 0))
    index.sync(toy.write_boxes(models, [1, 2, 3]))
    disks.clear()
    other = models.rename(tmp_path / "other")
    (other / "3.off").unlink()
    assert index.sync(other) == Report(moved=2)
    assert index.sync().removed == 0 and index["3.off"].path == models / "3.off"


@links
def test_a_repointed_link_replaces_its_root(index, tmp_path):
    toy.write_boxes(tmp_path, {"v1/a.off": 1, "v1/b.off": 2, "v1/c.off": 3, "v2/a.off": 1, "v2/b.off": 22})
    (tmp_path / "empty").mkdir()

    def point(target):
        (tmp_path / "current").unlink(missing_ok=True)
        (tmp_path / "current").symlink_to(target)

    point("v1")
    index.sync(tmp_path / "current")
    point("empty")
    assert index.sync().failures and len(index) == 3
    point("v2")
    assert index.sync() == Report(moved=1, updated=1, removed=1)
    assert toy.lengths(index) == {"a.off": 1, "b.off": 22} and list(index.roots()) == [tmp_path / "v2"]


@links
@pytest.mark.parametrize("order", [["a", "b", "shared"], ["shared", "b", "a"]])
def test_a_folder_that_several_roots_reach_is_indexed_once(index, tmp_path, order):
    toy.write_boxes(tmp_path, {"a/1.off": 1, "b/2.off": 2, "shared/3.off": 3, "shared/in/4.off": 4})
    for root in "ab":
        (tmp_path / root / "link").symlink_to(tmp_path / "shared")
    for root in order:
        index.sync(tmp_path / root)
    assert sorted(toy.lengths(index).values()) == [1, 2, 3, 4]
    for folder in ("a/link", "b/link", "shared"):
        assert len(index.search(next(iter(index)), folder=tmp_path / folder)) == 2
    shutil.rmtree(tmp_path / "shared/in")
    assert index.sync(tmp_path / "b") == Report(removed=1, unchanged=2)
    commit = index.info().commit
    assert index.sync() == Report(unchanged=3) and index.info().commit == commit


@links
def test_another_case_is_the_same_name_where_the_disk_says_so(index, models, tmp_path, monkeypatch):
    """As on macOS, both names work and realpath keeps whichever it is given."""
    index.sync(toy.write_boxes(models, {"a.off": 1}))
    (tmp_path / "MODELS").symlink_to(models)
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))  # noqa: PTH100
    assert index.sync(tmp_path / "MODELS") == Report(unchanged=1) and list(index.roots()) == [models]
    (models / "A.OFF").symlink_to("a.off")
    assert index.add(tmp_path / "MODELS/A.OFF") == Report(unchanged=1)


def test_a_file_given_by_name_goes_when_it_is_deleted_but_not_with_its_disk(index, tmp_path):
    toy.write_boxes(tmp_path, {"here/1.off": 1, "here/2.off": 2, "here/3.off": 3, "usb/4.off": 4})
    index.sync([*(tmp_path / "here").iterdir(), tmp_path / "usb/4.off"])
    for name in ("here/1.off", "here/2.off"):
        (tmp_path / name).unlink()
    shutil.rmtree(tmp_path / "usb")
    assert index.add(tmp_path / "here/1.off").failures and len(index) == 4
    assert index.sync(tmp_path / "here/1.off") == Report(removed=1)
    report = index.sync()
    assert (report.removed, [failure.path for failure in report.failures]) == (1, [tmp_path / "usb"])
    assert [model.id for model in index.remove(missing=True)] == ["4.off"]
    assert index.sync() == Report(unchanged=1)


def test_a_zip_that_loses_its_last_mesh_loses_its_model(index, models):
    toy.write_zip(models / "kit.zip", {"a.off": 1})
    index.sync(models)
    toy.write_zip(models / "kit.zip", {"notes.txt": 1})
    assert index.sync() == Report(removed=1, skipped={"archive without models": 1})


@pytest.mark.parametrize("names", [("a.off", "b.off"), ("a", "b")])
def test_a_swap_of_the_same_size_and_time_is_noticed(index, models, described, names):
    toy.write_boxes(models, {"a.off": 1, "b.off": 2, "a/x.off": 1, "b/x.off": 2})
    for path in models.rglob("*.off"):
        os.utime(path, (1e9, 1e9))
    index.sync(models)
    one, other = (models / name for name in names)
    spare = one.rename(models / "spare")
    other.rename(one)
    spare.rename(other)
    assert index.sync() == Report(updated=2, unchanged=2)
    assert [length for id, length in toy.lengths(index).items() if id.startswith(names)][-2:] == [2, 1]
    assert sorted(described) == [1, 2]


def test_names_follow_moves_and_the_outermost_root(index, models):
    toy.write_boxes(models, {"tools/saw.off": 1})
    index.sync(models / "tools")
    assert names(index) == {"saw.off": "saw.off"}
    index.sync(models)
    index.sync([models / "tools", models / "tools/saw.off"])
    assert names(index) == {"saw.off": "tools/saw.off"} and list(index.roots()) == [models]
    (models / "tools/saw.off").rename(models / "hammer.off")
    index.sync()
    assert [hit.id for hit in index.search(text="hammer")] == ["saw.off"]


def test_exclusions_are_remembered_and_can_be_taken_back(index, models, monkeypatch):
    toy.write_boxes(models, {"a.off": 1, "a_lod.off": 2, "old/b.off": 3, "x/old/c.off": 4, "x/d_lod.off": 5})
    index.sync(models)
    assert index.sync(exclude=["*_lod.*", "!d_*"]) == Report(removed=1, unchanged=4)
    monkeypatch.chdir(models.parent)
    assert Index.open(index.path).sync(exclude="models/old/").removed == 1  # As a shell completes it.
    assert index.sync(models / "x") == Report(unchanged=2)
    assert index.sync(exclude="!*_lod.*") == Report(added=1, unchanged=3)
    assert index.roots() == {models: ("!d_*", "/old")}
    assert index.sync(models / "old") == Report(added=1) and index.sync() == Report(unchanged=5)
    with pytest.raises(UsageError, match="gitignore"):
        index.sync(exclude="!")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_ignore_file_holds_below_its_folder(index, models, encoding):
    toy.write_boxes(models, {"é.off": 1, "in/é.off": 2, "in/keep/é.off": 3, "in/b.off": 4, "in/x/b.off": 5})
    (models / "in/.sbsrignore").write_bytes("é.*\r\n# note\r\n/b.off\r\n".encode(encoding))
    (models / "in/keep/.sbsrignore").write_text("!*.off")
    index.sync(models)
    assert sorted(toy.lengths(index).values()) == [1, 3, 5]
    assert index.sync(models / "in/keep") == Report(unchanged=1)
    (models / "in/.sbsrignore").write_text("!")
    report = index.sync()
    assert ".sbsrignore" in report.failures[0].cause and len(index) == 3


def test_skips_and_failures_are_remembered_until_something_changes(index, models, reads, monkeypatch):
    toy.write_zip(models / "kit.zip", {"a.off": 1, "bad.off": None, "a.blend": 1})
    toy.write_zip(models / "photos.zip", {"notes.txt": 1})
    for name, content in {"torn.off": "OFF\n8", "b.blend": "B", "syslog.gz": "x"}.items():
        (models / name).write_text(content)
    first = index.sync(models)
    assert first.skipped == {".blend": 2, "archive without models": 1} and len(first.failures) == 2
    assert list(first.cures) == [".blend"]
    reads.clear()
    commit = index.info().commit
    again = Index.open(index.path).sync()
    assert (again.failures, again.skipped, reads) == (first.failures, first.skipped, [])
    assert not index.refresh() and index.info().commit == commit
    monkeypatch.setattr(sbsr, "__version__", "99")
    assert index.sync() == again and ("kit.zip", "a.blend", "bad.off") in reads and ("torn.off",) in reads
    for name in ("kit.zip", "photos.zip"):
        (models / name).unlink()
    assert index.sync(toy.write_boxes(models, {"torn.off": 2})).failures == ()
    assert not list(index.path.glob("*.problems")) or sys.platform == "win32"  # It keeps mapped files.


def test_a_failure_that_may_pass_is_tried_again(index, models, monkeypatch):
    write_gltf(models, 1)
    (models / "part.bin").rename(models / "late.bin")
    assert index.sync(models).failures == index.sync().failures != ()
    (models / "late.bin").rename(models / "part.bin")
    with monkeypatch.context() as patch:
        patch.setattr(describing, "read_models", lambda path: (path / "no").read_bytes())
        assert index.sync().failures
    assert index.sync() == Report(added=1)


def test_an_inner_archive_is_tried_again_without_the_rest(index, models, tmp_path, described, monkeypatch):
    toy.write_zip(models / "kit.zip", {"a.off": 1})
    toy.write_zip(tmp_path / "inner.zip", {"b.off": 2, "c.off": 3})
    with zipfile.ZipFile(models / "kit.zip", "a") as archive:
        archive.write(tmp_path / "inner.zip", "inner.zip")
    read_part = describing.read_part

    def refuse(path, names):
        return [("inner.zip", OSError(5, "I/O error"))] if "inner.zip" in names else read_part(path, names)

    with monkeypatch.context() as patch:
        patch.setattr(describing, "read_part", refuse)
        assert index.sync(models).failures == index.sync().failures != ()
    assert index.sync() == Report(added=2, unchanged=1) and described == [1, 2, 3]
    assert index.sync() == Report(unchanged=3)


@pytest.mark.skipif(sys.platform == "win32", reason="its ctime is the time of creation")
def test_an_offloaded_file_is_not_read_for_a_new_ctime(index, models, monkeypatch):
    index.sync(toy.write_boxes(models, [1]))
    toy.until(
        lambda: (models / "1.off").chmod(0o600) or (s := (models / "1.off").stat()).st_ctime > s.st_mtime
    )
    monkeypatch.setattr(os.stat_result, "st_flags", stat.SF_DATALESS, raising=False)
    monkeypatch.setattr(fingerprints, "digest_of", None)
    assert index.sync() == Report(unchanged=1)


def test_copies_are_described_once(index, models, described):
    toy.write_boxes(models, {"a.off": 1, "b.off": 2, "c.off": 1})
    for name, length in {"x": 3, "y": 3, "z": 4}.items():
        write_gltf(models / name, length)
    for name in ("torn.off", "torn too.off"):
        (models / name).write_text("OFF\n8")
    report = index.sync(models)
    assert (report.added, len(report.failures), sorted(described)) == (6, 2, [1, 2, 3, 4])
    assert list(toy.lengths(index).values()) == [1, 2, 1, 3, 3, 4]
    assert index.sync(toy.write_boxes(models, {"d.off": 2})).added == 1 and len(described) == 4
    assert index["d.off"].size == (2, 1, 1)


def test_an_older_index_gains_facts_and_depths_without_rendering(index, models, described):
    toy.write_zip(models / "kit.zip", {"a.off": 1, "b.off": 2})
    index.sync(toy.write_boxes(models, {"in/c.off": 3}))
    with writing(index.path, build_method) as writer:
        writer.roots = []
        for record in writer.snapshot.records():
            stamp = record.stamp._replace(ctime_ns=0, inode=0)
            writer.amend(record._replace(depth=None, columns={}, stamp=stamp))
    (models / "in").rename(models / "moved")
    described.clear()
    assert index.sync(models) == Report(moved=1, unchanged=2) and not described
    assert [(model.name, model.size[0]) for model in index] == [
        ("moved/c.off", 3),
        ("kit.zip/a.off", 1),
        ("kit.zip/b.off", 2),
    ]


@pytest.mark.parametrize("edited", [False, True])
def test_an_interrupted_archive_keeps_what_is_done_and_goes_on(index, models, described, monkeypatch, edited):
    monkeypatch.setattr(zips, "MOST_PARTS", 10)
    members = {f"in/{length}.off": length for length in range(1, 41)}
    if edited:
        toy.write_zip(models / "kit.zip", {"in/1.off": 101, "in/40.off": 140, "lost.off": 99})
        index.sync(models)
    toy.write_zip(models / "kit.zip", members)
    steps = tasks._steps

    def cut_short(*args):
        for step in steps(*args):
            yield step
            if step and "in/12.off" in step[2].results:
                raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tasks, "_steps", cut_short)
        index.sync(models)
    assert len(index) == 12 + 2 * edited
    report = index.sync()
    assert (report.unchanged, report.added + report.updated, report.removed) == (12, 28, edited)
    assert toy.lengths(index) == {f"kit.zip/{name}": length for name, length in members.items()}
    assert index.sync() == Report(unchanged=40)


def test_without_an_extra_its_files_are_skipped_until_it_comes(index, data, monkeypatch):
    for module in ("assimp_py", "pxr", "pymeshlab"):
        pytest.importorskip(module)
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "sbsr.inputs.meshes.formats.usd", raising=False)  # It asks on import.
        patch.setattr(extras, "import_module", lambda name: importlib.import_module(f"no_{name}"))
        report = index.sync(data / "cases/other-formats")
    assert (len(index), sum(report.skipped.values()), report.failures) == (1, 5, ())
    assert all("pip install" in report.cures[kind] for kind in report.skipped)
    monkeypatch.setattr(problems, "_tried", set())  # As in a new process.
    assert index.sync() == Report(added=5, unchanged=1)


def test_the_commands_scan_remember_and_remove(index, models, tmp_path, capsys):
    def run(command, *args):
        status = main([command, str(index.path), *map(str, args)])
        out, err = capsys.readouterr()
        return status, out.partition(": ")[2].strip(), err

    toy.write_boxes(tmp_path, {"models/a.off": 1, "models/b.off": 2, "models/tmp/c.off": 3, "usb/d.off": 4})
    (models / "e.blend").write_text("B")
    skipped = "sbsr: skipped 1 .blend (export it from Blender as glTF)\n"
    assert run("index", models, tmp_path / "usb", "--exclude", "tmp") == (
        0,
        "3 models (3 added, 1 skipped)",
        skipped,
    )
    shutil.rmtree(tmp_path / "usb")
    assert run("index")[:2] == (1, "3 models (2 unchanged, 1 skipped, 1 failed)")
    assert run("remove", "--missing") == (0, "2 models (1 removed)", "")
    assert "add them again" in run("remove", "a.off")[2]
    assert run("remove", "nothing.off")[0] == run("remove", "--folder", "nowhere")[0] == 1
    assert run("index") == (0, "2 models (1 added, 1 unchanged, 1 skipped)", skipped)
    assert run("remove", "--folder", models) == (0, "0 models (2 removed)", "")
    assert "remembers no folder" in run("index")[2] and (models / "a.off").exists()


@pytest.mark.parametrize(
    "case, count, skipped",
    [("recycle-bin", 1, 0), ("no-models", 2, 3), ("archives", 5, 0), ("zip-deflate64", 2, 0)],
)
def test_shared_cases(index, data, case, count, skipped):
    if case in ("archives", "zip-deflate64"):
        pytest.importorskip("libarchive")
    report = index.sync(data / "cases" / case)
    assert (len(index), sum(report.skipped.values()), report.failures) == (count, skipped, ())
