"""Copies over an open index, network disks, and the limits of macOS."""

import errno
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from sbsr import Index, StoreError
from sbsr.methods import build_method
from sbsr.store import disks, writer
from sbsr.store.writer import writing
from tests import toy

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows locks and maps files in its own way")


def refusing(code):
    def refuse(*args, **options):
        raise OSError(code, os.strerror(code))

    return refuse


def test_a_reader_outlives_a_copy_over_its_index(index, tmp_path):
    """In a process of its own, since pytest's handler of SIGBUS may come first."""
    toy.put(index, [1, 2])
    code = """
        import os, shutil
        from sbsr.methods import build_method
        from sbsr.store.writer import writing
        index = sbsr.Index.open(sys.argv[1])
        backup, query, search = shutil.copytree(index.path, sys.argv[2]), index["1"], toy.Toy.search

        def attempt(call):
            try:
                print(call())
            except sbsr.StoreError as error:
                print("overwritten" in str(error) and "raised")

        def truncate(kind):
            os.truncate(next(index.path.glob(kind)), 0)

        def write():
            with writing(index.path, build_method) as writer:
                truncate("*.segment")
                writer.put(*toy.model(3))

        for kind in ("*.segment", "*.records", "*.assets"):
            truncate(kind)
            attempt(lambda: len(index.search(query)))
            shutil.copytree(backup, index.path, dirs_exist_ok=True)
            attempt(lambda: len(index.search(query)))
        attempt(write)
        shutil.copytree(backup, index.path, dirs_exist_ok=True)
        toy.Toy.search = lambda *args: (truncate("*.segment"), search(*args))[1]
        attempt(lambda: index.search(query))
    """
    with toy.script(code, index.path, tmp_path / "backup") as reader:
        out, err = reader.communicate()
    assert (out.split(), err) == (["raised", "2"] * 3 + ["raised"] * 2, "")


def test_a_bus_error_that_is_not_the_indexs_still_ends_the_program(index, tmp_path):
    code = """
        import mmap
        index = sbsr.Index.open(sys.argv[1])
        with open(sys.argv[2], "wb+") as file:
            file.truncate(1)
            mapped = mmap.mmap(file.fileno(), 1)
            file.truncate(0)
        mapped[0]
    """
    with toy.script(code, index.path, tmp_path / "other") as program:
        assert program.wait() == -signal.SIGBUS


def test_an_open_index_holds_no_descriptor_and_closing_unmaps(index):
    toy.put(index, range(1, 200))
    process, folder = psutil.Process(), str(index.path)
    assert index.info().segments > 5 and not [file for file in process.open_files() if folder in file.path]
    if sys.platform == "linux":
        assert folder in Path("/proc/self/maps").read_text()
        index.close()
        assert folder not in Path("/proc/self/maps").read_text()


def test_a_file_that_cannot_be_deleted_waits_for_a_later_writer(index, monkeypatch):
    toy.put(index, [1, 2])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refusing(errno.EBUSY))
        index.remove("1")
        toy.put(index, [3])
    toy.put(index, [4])
    assert len(index) == 3 and index.info().bytes == sum(path.stat().st_size for path in index.path.iterdir())


def test_a_disk_without_locks_still_has_one_writer(index, monkeypatch):
    import fcntl

    flock = fcntl.flock
    monkeypatch.setattr(fcntl, "flock", refusing(errno.ENOLCK))
    with writing(index.path, build_method) as first:
        first.put(*toy.model(1))
        for other_machine in (fcntl.flock, flock):
            monkeypatch.setattr(fcntl, "flock", other_machine)
            with pytest.raises(StoreError, match=r"another writer.*delete writer\.busy"):
                index.remove("1")
    index.remove("1")


@pytest.mark.parametrize(
    "code, cure", [(errno.ENOSPC, "free some"), (errno.EROFS, "allow"), (errno.EIO, "check")]
)
def test_the_advice_fits_the_error(index, monkeypatch, code, cure):
    monkeypatch.setattr(os, "fsync", refusing(code))
    with pytest.raises(StoreError, match=f"so {cure}"):
        toy.put(index, [1])


def test_macos_flushes_the_drive(monkeypatch):
    import fcntl

    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(os, "fsync", calls.append)
        for full_sync in (lambda *args: calls.append(args), refusing(errno.ENOTSUP)):
            patch.setattr(fcntl, "fcntl", full_sync)
            disks.sync_file(7)
    assert calls == [(7, 51), 7]


def test_a_file_managers_litter_does_not_block_a_creation(index, models):
    (models / ".DS_Store").write_text("Bud1")
    assert len(Index.create(models, "toy")) == 0 and (models / ".DS_Store").exists()


def test_a_failed_creation_leaves_nothing(index, models, monkeypatch):
    monkeypatch.setattr(writer, "write_manifest", refusing(errno.ENOSPC))
    for path in (models / "new/index", models):
        with pytest.raises(StoreError, match="No space"):
            Index.create(path, "toy")
        assert not list(models.iterdir())
