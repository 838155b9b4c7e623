"""Models from memory."""

import gzip

import pytest

from sbsr.errors import MeshError
from sbsr.inputs.meshes import read_bytes
from tests.meshes import samples
from tests.meshes.samples import WRITERS, as_bytes, is_box, stl, zipped
from tests.meshes.scene_samples import tarred


@pytest.mark.parametrize("name", WRITERS)
def test_with_a_name_a_suffix_or_neither(name):
    data = as_bytes(WRITERS[name]())
    for given in (name, name[name.index(".") :], "guid-1", ""):
        assert is_box(read_bytes(data, given))
    assert is_box(read_bytes(memoryview(gzip.compress(data))))


def test_archives_and_quirks():
    files = {"box.stl": stl()}
    for data in (zipped(files), tarred(files, "xz"), stl(header=b"{solid}"), stl() + b"\n", stl(count=0)):
        assert is_box(read_bytes(data))
    assert is_box(read_bytes(samples.obj().encode("utf-16")))


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "", "the data: is empty"),
        (b"hello", "guid-1", "guid-1: is in no format"),
        (stl()[:-9], "lid.stl", "lid.stl: is cut short"),
        (samples.gltf(uri="box.bin").encode(), "", "refers to another file"),
    ],
    ids=["empty", "text", "cut", "buffer"],
)
def test_errors(data, name, message):
    with pytest.raises(MeshError, match=message):
        read_bytes(data, name)
