import os
import sys
from pathlib import Path

import pytest

from sbsr.inputs.meshes import MESH_SUFFIXES, read_geometry, walk
from tests.meshes.samples import is_box, stl

posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and pipes")


def names(items, root):
    return [Path(item.path).relative_to(root).as_posix() for item in items]


def test_finds_meshes_and_skips_litter(write, tmp_path):
    for name in [
        "b/part.stl",
        "a/part.STL",
        "a/._part.stl",
        "__MACOSX/a/part.stl",
        "notes.txt",
        "c.obj/d.off",
    ]:
        write(name, "12345")
    listing = walk(tmp_path, MESH_SUFFIXES)
    assert names(listing.files, tmp_path) == ["a/part.STL", "b/part.stl", "c.obj/d.off"]
    assert listing.files[0].size == 5 and not listing.unreadable
    assert walk(tmp_path / "b/part.stl", MESH_SUFFIXES).files == listing.files[1:2]


@posix
def test_links_are_followed_once(write, tmp_path):
    root = write("root/real/part.stl", "").parents[1]
    (root / "alias").symlink_to("real")
    (root / "real/up").symlink_to("..")
    (root / "nas").symlink_to(write("elsewhere/far.stl", "").parent)
    (root / "unmounted").symlink_to(tmp_path / "gone")
    (root / "self.stl").symlink_to("self.stl")
    os.mkfifo(root / "pipe.stl")
    listing = walk(root, MESH_SUFFIXES)
    assert names(listing.files, root) == ["nas/far.stl", "real/part.stl"]
    assert names(listing.unreadable, root) == ["pipe.stl", "self.stl", "unmounted"]


def test_unreadable_folders_are_reported(write, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # Permission bits would not stop root.
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    write("locked/a.stl", "")
    write("open/b.stl", "")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        listing = walk(tmp_path, MESH_SUFFIXES)
    assert names(listing.files, tmp_path) == ["open/b.stl"]
    assert [(Path(item.path).name, item.cause) for item in listing.unreadable] == [
        ("locked", "Permission denied")
    ]
    assert names(walk(tmp_path / "gone", MESH_SUFFIXES).unreadable, tmp_path) == ["gone"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_name_that_is_not_utf8(write, tmp_path):
    write(os.fsdecode(b"B\xfcchse.stl"), stl())
    (file,) = walk(tmp_path, MESH_SUFFIXES).files
    assert is_box(read_geometry(file.path))
