"""Files that hold no model by nature, as against damaged ones."""

import gzip
import io
import pickle
import struct

import pytest
from PIL import Image

from sbsr.inputs.meshes import SkippedError, is_model_name, read_models
from tests.meshes import samples
from tests.meshes.samples import is_box, stl, zipped


def picture(form):
    stream = io.BytesIO()
    Image.new("L", (40, 40)).save(stream, form)
    return stream.getvalue()


SKIPPED = {
    "job.gcode.3mf": (samples.threemf("", "", files={"Metadata/plate_1.gcode": "G28"}), "sliced 3MF"),
    "photos.zip": (zipped({"cat.jpg": "cat"}), "archive without models"),
    "png.stl": (picture("PNG"), "picture named .stl"),
    "jpeg.3mf": (picture("JPEG"), "picture named .3mf"),
    "coff.obj": (struct.pack("<HH", 0x8664, 3) + bytes(16) + b".text\0", "compiler's object file named .obj"),
    "elf.obj": (b"\x7fELF\2\1\1" + bytes(900), "compiler's object file named .obj"),
    "walk.gltf": (samples.gltf(nodes=[{"name": "hip"}]), ".gltf without a surface"),
    "syslog.gz": (gzip.compress(b"hello"), ".gz"),
    "scene.blend": (b"BLENDER", ".blend"),
}


@pytest.mark.parametrize("name", SKIPPED)
def test_kind_and_message_survive_a_trip_to_the_host(write, name):
    content, kind = SKIPPED[name]
    path = write(name, content)
    ((_, error),) = pickle.loads(pickle.dumps(list(read_models(path))))
    assert isinstance(error, SkippedError) and error.kind == kind and str(error).startswith(f"{path}: ")
    assert bool(error.cure) == (kind == ".blend")


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>" * 9, stl()[:-9], bytes(999)])
@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.zip", "a.3mf", "a.tar", "a.fbx", "a.wrl", "a.usda"])
def test_a_failed_download_is_a_failure(write, name, content):
    ((_, error),) = read_models(write(name, content))
    assert isinstance(error, Exception) and (not isinstance(error, SkippedError) or "pip" in str(error.cure))


def test_an_archive_counts_what_it_skips_and_still_loads(write, read):
    content = zipped({"box.stl": stl(), "preview.stl": picture("PNG"), "box.f3d": "?", "notes.txt": "hello"})
    models = dict(read_models(write("download.zip", content)))
    assert [getattr(model, "kind", None) for model in models.values()] == [None, "picture named .stl", ".f3d"]
    assert is_box(read("download.zip", content))


def test_model_names():
    assert all(map(is_model_name, ["a.STL", "a.stl.gz", "a/b.tar.xz", "a.blend", "a.wrz"]))
    assert not any(map(is_model_name, ["a.txt", "a.log.gz", "gz", "a.gz", "a.csv", "__MACOSX/a.stl", "stl"]))
