"""Every kind of archive, held to the same behaviour and limits."""

import bz2
import gzip
import lzma
import struct
import sys
import zipfile
import zlib

import numpy as np
import pytest

from sbsr.errors import DependencyError, MeshError
from sbsr.indexing import zips
from sbsr.inputs.meshes import SkippedError, companions, limits, read_geometry, read_members, read_models
from sbsr.inputs.meshes.archives import SequentialArchive
from sbsr.inputs.meshes.files import read_part
from tests.meshes import samples
from tests.meshes.samples import BOX, FACES, gltf, gltf_buffer, is_box, stl, zipped
from tests.meshes.scene_samples import ARCHIVES, deflate64_zipped, rarred, sevenzipped, tarred

every_kind = pytest.mark.parametrize("name", ARCHIVES)


@every_kind
def test_members_are_read_and_fail_alone(write, name):
    files = {
        "early.bin": gltf_buffer(),
        "a/box.stl": stl(),
        "a/early.gltf": gltf(uri="../EARLY.bin"),
        "a/late.gltf": gltf(uri="late.data"),
        "cut.stl": stl()[:-9],
        "lost.gltf": gltf(uri="lost.bin"),
        "notes.txt": "hello",
        "log.gz": gzip.compress(b"hello"),
        "__MACOSX/._box.stl": "fork",
        "box.obj.gz": gzip.compress(samples.obj().encode()),
        "inner.zip": zipped({"box.stl": stl()}),
        "inner.tar.gz": tarred({"box.stl": stl()}, "gz"),
        "a/late.data": gltf_buffer(),
    }
    path = write(name, ARCHIVES[name](files))
    models = dict(read_models(path))
    assert str(models.pop("cut.stl")).startswith(f"{path}/cut.stl: is cut short")
    assert "not in the archive" in str(models.pop("lost.gltf"))
    good = [
        "a/box.stl",
        "a/early.gltf",
        "a/late.gltf",
        "box.obj.gz",
        "inner.zip/box.stl",
        "inner.tar.gz/box.stl",
    ]
    assert list(models) == good and all(map(is_box, models.values()))
    found = dict(read_members(path, [*good, "cut.stl", "cut.stl/Lid", "none.stl"]))
    assert all(is_box(found[member]) for member in good)
    assert "cut short" in str(found["cut.stl/Lid"]) and "no model called" in str(found["none.stl"])


@every_kind
def test_cuts_and_flipped_bits_never_pass_in_silence(write, name):
    shapes = {f"{i}.stl": stl(BOX[FACES] + i) for i in range(3)}
    content = ARCHIVES[name](shapes)
    random = np.random.default_rng(0)
    damaged = [content[:size] for size in np.linspace(1, len(content.rstrip(b"\0")), 30, False, dtype=int)]
    damaged += [content[:size] for size in (1536, 2048)] if name == "set.tar" else []
    is_checked = name not in ("set.tar", "set.rar")  # libarchive does not check a stored RAR's CRC.
    for at in random.integers(len(content), size=30 * is_checked):
        damaged.append(content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :])
    for data in damaged:
        models = [model for _, model in read_models(write(name, data))]
        errors = [model for model in models if isinstance(model, MeshError)]
        assert all("\n" not in str(error) for error in errors)
        if not errors and len(data) < len(content) and name != "set.rar":  # RAR 4 has no end mark.
            assert len(models) == 3
        assert errors or all(map(is_box, models))


@every_kind
def test_expansion_limit(write, monkeypatch, name):
    if name in ("set.tar", "set.rar"):
        pytest.skip("these samples are not compressed")
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 1 << 20)
    for files in ({"bomb.obj": " " * (2 << 20)}, {f"{i}.txt": " " * (1 << 20) for i in range(3)}):
        ((_, error),) = read_models(write(name, ARCHIVES[name](files)))
        assert "200 times" in str(error) and not isinstance(error, SkippedError)


def test_limits_hold_through_nesting(refused, monkeypatch):
    content = stl()
    for name in ("d.stl", "c.tar", "b.tar", "a.tar"):
        content = tarred({name: content})
    refused("deep.tar", content, "3 deep")
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 1 << 20)
    refused("bomb.obj.gz", gzip.compress(b" " * (2 << 20)), "200 times")
    inner = zipped({f"{i}.obj": "v 0 0 0\n" * 1000 for i in range(200)})  # About 50 times, by itself.
    refused("outer.tar.xz", tarred({"inner.zip": inner}, "xz"), "200 times")
    refused("header.tar.gz", tarred({"a" * (2 << 20): ""}, "gz"), "200 times")


def test_deflate64_cannot_outgrow_its_declared_size(refused):
    content = bytearray(deflate64_zipped({"box.obj": samples.obj() + "#" * 10**6}))
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = (1000).to_bytes(4, "little")
    refused("liar.zip", content, "CRC")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_file_is_the_file(write, refused, suffix, module):
    ((member, model),) = read_models(write(f"box.stl.{suffix}", module.compress(stl())))
    assert member is None and is_box(model)
    refused(f"cut.stl.{suffix}", module.compress(stl())[:-6])
    path = write(f"box.gltf.{suffix}", module.compress(gltf(uri="box.bin").encode()))
    assert companions(path) == [write("box.bin", gltf_buffer())] and is_box(read_geometry(path))


def test_archives_under_the_wrong_suffix(read):
    assert is_box(read("zip.rar", zipped({"box.stl": stl()})))
    assert is_box(read("unpacked.tar.gz", tarred({"box.stl": stl()})))
    assert is_box(read("unpacked.stl.gz", stl()))
    assert is_box(read("rar.zip", rarred({"box.stl": stl()})))


def test_passwords_and_volumes(refused, write):
    refused("locked.7z", sevenzipped({"box.stl": stl()}, password="a"), "password")
    refused("hidden.7z", sevenzipped({"box.stl": stl()}, password="a", header_encryption=True), "password")
    ((_, error),) = read_models(write("set.part2.rar", rarred({"box.stl": stl()})))
    assert (error.kind, error.cure) == ("split RAR", "unpack it")


@pytest.mark.parametrize(("name", "module"), [("set.7z", "libarchive"), ("set64.zip", "inflate64")])
def test_missing_extra_is_a_skip(write, monkeypatch, name, module):
    path = write(name, ARCHIVES[name]({"box.stl": stl()}))
    monkeypatch.setitem(sys.modules, module, None)
    ((_, error),) = read_models(path)
    assert isinstance(error, DependencyError) and ".[archives]" in error.cure


def legacy_zip(files, encoding):
    stand_ins = {name: chr(65 + i) * len(name.encode(encoding)) for i, name in enumerate(files)}
    content = zipped({stand_ins[name]: data for name, data in files.items()})
    for name, stand_in in stand_ins.items():
        content = content.replace(stand_in.encode(), name.encode(encoding))
    return content


@pytest.mark.parametrize(
    ("encoding", "first", "second"),
    [
        ("gbk", "花瓶", "支架"),
        ("cp932", "ボール", "表示板"),  # The second byte of 表 is a backslash.
        ("big5", "花瓶", "電腦支架"),
        ("cp949", "꽃병", "선반"),
        ("cp866", "ваза", "полка"),
        ("cp437", "Träger", "étagère"),
    ],
)
def test_legacy_names(write, encoding, first, second):
    files = {
        f"{first}.stl": stl(),
        f"{second}.gltf": gltf(uri=f"{second}.bin"),
        f"{second}.bin": gltf_buffer(),
    }
    path = write("old.zip", legacy_zip(files, encoding))
    models = dict(read_models(path))
    assert list(models) == list(files)[:2] and all(map(is_box, models.values()))
    # An index may hold the name as the zip format would have it read.
    assert is_box(read_geometry(path, f"{first}.stl".encode(encoding).decode("cp437")))


def test_name_repeated_in_utf8(write):
    info = zipfile.ZipInfo("@@.stl")
    name = "ไก.stl".encode()
    info.extra = struct.pack("<2sHBI", b"up", 5 + len(name), 1, zlib.crc32(b"\xe4\xa1.stl")) + name
    content = zipped({info: stl()}).replace(b"@@.stl", b"\xe4\xa1.stl")
    assert list(dict(read_models(write("thai.zip", content)))) == ["ไก.stl"]


@every_kind
def test_parts_add_up_to_the_whole(write, monkeypatch, name):
    monkeypatch.setattr(zips.workers, "call", lambda function, path, time_limit: function(path))
    path = write(name, ARCHIVES[name]({f"{i}.{'stl' if i % 3 else 'txt'}": stl() for i in range(9)}))
    parts = zips.zip_parts(path)
    assert len(parts) == 6
    assert [member for part in parts for member, _ in read_part(path, part)] == list(dict(read_models(path)))


def test_solid_archive_is_unpacked_a_bounded_number_of_times(write, monkeypatch):
    monkeypatch.setattr(zips.workers, "call", lambda function, path, time_limit: function(path))
    monkeypatch.setattr(zips, "usable_cores", lambda: 2)
    monkeypatch.setattr(zips, "BYTES_PER_FILE", 100)  # So that these files count as large.
    passes = []
    entries = SequentialArchive._entries
    monkeypatch.setattr(SequentialArchive, "_entries", lambda self: passes.append(1) or entries(self))
    files = {f"{i}.gltf": gltf(uri=f"{i}.bin") for i in range(100)}
    path = write("many.tgz", tarred(files | {f"{i}.bin": gltf_buffer() for i in range(100)}, "gz"))
    assert sum(is_box(model) for part in zips.zip_parts(path) for _, model in read_part(path, part)) == 100
    assert len(passes) == 1 + 2 * zips.FEWEST_PARTS  # The listing; then the models and the buffers.
    passes.clear()
    assert sum(is_box(model) for _, model in read_members(path, files)) == 100 and len(passes) == 2
