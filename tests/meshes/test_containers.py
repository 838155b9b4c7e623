"""Zips, and files that refer to other files."""

import os
import zipfile

import pytest

from sbsr.errors import MeshError
from sbsr.inputs.meshes import Geometry, companions, read_geometry, read_models
from tests.meshes import samples
from tests.meshes.samples import BOX, gltf, gltf_buffer, is_box, stl, zipped

posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and pipes")


def test_members_are_named_and_fail_alone(write):
    pair = samples.mesh_object(1, name="Lid") + samples.mesh_object(2, BOX * 2, name="Tray")
    files = {
        "a/box.stl": stl(),
        "b\\box.stl": stl()[:-9],
        "__MACOSX/a/._box.stl": "fork",
        "readme.txt": "hello",
        "textures.zip": zipped({"wood.png": "picture"}),
        "more.zip": zipped({"kit.3mf": samples.threemf(pair, '<item objectid="1"/><item objectid="2"/>')}),
    }
    path = write("all.zip", zipped(files))
    models = dict(read_models(path))
    kit = "more.zip/kit.3mf"
    assert list(models) == ["a/box.stl", "b/box.stl", kit, f"{kit}/Lid", f"{kit}/Tray"]
    assert str(models.pop("b/box.stl")).startswith(f"{path}/b/box.stl: is cut short")
    for member, model in models.items():
        assert (read_geometry(path, member).vertices == model.vertices).all()
    for member, cause in [("b/box.stl", "cut short"), (None, "cut short"), ("c.stl", "no model called")]:
        with pytest.raises(MeshError, match=cause):
            read_geometry(path, member)


@pytest.mark.parametrize(("name", "shown"), [("ü".encode(), "ü"), (b"\x81b", "üb")])
def test_member_names_without_the_utf8_flag(write, name, shown):
    content = zipped({"@@.stl": stl()}).replace(b"@@.stl", name + b".stl")
    assert [member for member, _ in read_models(write("old.zip", content))] == [f"{shown}.stl"]


def test_bad_zips(refused):
    refused("photos.zip", zipped({"cat.jpg": "cat"}), "no mesh files")
    refused("cut.zip", zipped({"box.stl": stl()})[:-30], "not valid ZIP")
    refused("bzip.zip", zipped({"box.stl": stl()}, zipfile.ZIP_BZIP2), "other than deflate")
    content = bytearray(zipped({"box.stl": stl()}, zipfile.ZIP_STORED))
    content[content.index(b"PK\1\2") + 8] |= 1
    refused("locked.zip", content, "password")


@pytest.mark.parametrize("padding", [0, 9999])
def test_flipped_bit_fails_the_checksum(refused, padding):
    content = bytearray(
        zipped({"box.stl": stl(BOX[samples.FACES].repeat(20, 0)) + bytes(padding)}, zipfile.ZIP_STORED)
    )
    content[5000] ^= 1
    refused("rotten.zip", content, "CRC")


@pytest.mark.parametrize(("name", "writer"), [("box.gltf", gltf), ("box.glb", samples.glb)])
def test_gltf_buffer_is_a_companion(write, name, writer):
    path = write(name, writer(uri="data/the%20box.bin"))
    assert companions(path) == [path.parent / "data/the box.bin"]
    with pytest.raises(MeshError, match="cannot read its buffer"):
        read_geometry(path)
    write("data/the box.bin", gltf_buffer())
    assert is_box(read_geometry(path))


def test_other_files_have_no_companions(write):
    for name, content in {"a.gltf": gltf(), "b.gltf": "{", "c.obj": "mtllib c.mtl\n" + samples.obj()}.items():
        assert companions(write(name, content)) == []


@pytest.mark.parametrize(
    "uri", ["../box.bin", "%2e%2e/box.bin", "..\\box.bin", "a/../../box.bin", "{}", "file://{}"]
)
def test_buffer_outside_the_folder_is_refused(write, refused, uri):
    content = gltf(uri=uri.format(write("box.bin", gltf_buffer())))
    refused("models/box.gltf", content, "outside its folder")
    refused("models/box.zip", zipped({"box.gltf": content}), "refers to")
    assert companions(write("models/box.gltf", content)) == []


def test_buffer_elsewhere_in_the_archive_is_read(read):
    assert is_box(
        read("kit.zip", zipped({"a/box.gltf": gltf(uri="../b/BOX.bin"), "b/box.bin": gltf_buffer()}))
    )


@posix
def test_links(write, refused, tmp_path):
    real = write("store/box.gltf", gltf(uri="box.bin"))
    (tmp_path / "linked.gltf").symlink_to(real)
    (tmp_path / "box.bin").symlink_to(write("store/box.bin", gltf_buffer()))
    assert is_box(read_geometry(tmp_path / "linked.gltf"))
    (tmp_path / "store/out.bin").symlink_to(write("secret.bin", gltf_buffer()))
    refused("store/out.gltf", gltf(uri="out.bin"), "outside its folder")


@posix
def test_pipes_are_never_opened(read, refused, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    refused("box.gltf", gltf(uri="pipe"), "not a regular file")
    assert isinstance(read("box.obj", "mtllib pipe\n" + samples.obj()), Geometry)


def test_xml_entities_and_step_references_are_not_followed(write, refused):
    secret = write("secret.txt", "1.5")
    doctype = f'<!DOCTYPE COLLADA [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    refused("models/box.dae", doctype + samples.dae().replace("1.5", "&x;"), "entity")
    step = "ISO-10303-21;\nDATA;\n#1=DOCUMENT_FILE('../part.stp','',$,#2,'',$);\nENDSEC;\nEND-ISO-10303-21;"
    refused("models/assembly.step", step, "refers to other files")
