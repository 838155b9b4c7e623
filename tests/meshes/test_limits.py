"""The real limits, tried in a process that could not hold what the files ask for."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from sbsr.inputs.meshes import Geometry, limits, read_models
from tests.meshes import samples
from tests.meshes.samples import stl, zipped

CAPPED = """
import resource, sys
from sbsr.inputs.meshes import read_models
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]) << 20,) * 2)
for path in sys.argv[2:]:
    for _, model in read_models(path):
        print(model if isinstance(model, Exception) else len(model.faces))
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and sparse files")


def read_capped(megabytes, *paths):
    command = [sys.executable, "-c", CAPPED, str(megabytes), *paths]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        command, env=environment, check=True, capture_output=True, text=True
    ).stdout.splitlines()


def sparse_stl(write, name, triangles):
    path = write(name, stl(count=triangles))
    os.truncate(path, 84 + 50 * triangles)
    return path


def doubling_nodes(levels):
    return [{"children": [i + 1, i + 1]} for i in range(levels)] + [{"mesh": 0}]


@linux
def test_oversized_files_are_refused_in_little_memory(write):
    doubling = samples.mesh_object(40) + "".join(
        f'<object id="{i}"><components>{f"<component objectid={str(i + 1)!r}/>" * 2}</components></object>'
        for i in range(1, 40)
    )
    zeros = {"componentType": 5126, "type": "VEC3", "count": 10**9}
    causes = {
        sparse_stl(write, "huge.stl", 100_000_000): "limit of 4 GiB",
        sparse_stl(write, "dense.stl", 50_000_001): "limit of 50,000,000",
        sparse_stl(write, "legal.stl", 40_000_000): "does not fit in memory",
        write("liar.stl", stl(count=2**32 - 1)): "cut short",
        write("liar.off", "OFF\n9 999999999999 0\n"): "limit of 50,000,000",
        write("liar2.off", "OFF\n140000000 1 0\n0 0 0\n"): "cut short",
        write("liar.ply", samples.ply().replace(b"face 8", b"face 49000000")): "cut short",
        write("zeros.gltf", samples.gltf(accessors=[zeros, zeros | {"count": 3}])): "limit of 150,000,000",
        write("tree.gltf", samples.gltf(nodes=doubling_nodes(60))): "limit of 50,000,000",
        write("parts.gltf", samples.gltf(nodes=doubling_nodes(21))): "limit of 1,000,000",
        write("tree.3mf", samples.threemf(doubling)): "limit of 50,000,000",
        write("bomb.3mf", samples.threemf(" " * (65 << 20))): "200 times its size",
        write(
            "deep.zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.stl": stl()})})})})
        ): "3 deep",
    }
    for message, (path, cause) in zip(read_capped(512, *causes), causes.items(), strict=True):
        assert message.startswith(str(path)) and cause in message


def test_expansion_counts_members_together_and_through_nesting(write, refused, monkeypatch):
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 1 << 20)
    models = dict(read_models(write("one.zip", zipped({"bomb.obj": " " * (2 << 20), "box.stl": stl()}))))
    assert "200 times" in str(models["bomb.obj"]) and isinstance(models["box.stl"], Geometry)
    refused("many.zip", zipped({f"{i}.obj": " " * (1 << 20) for i in range(3)}), "200 times")
    inner = zipped({f"{i}.obj": "v 0 0 0\n" * 1000 for i in range(200)})  # About 50 times, by itself.
    assert "no faces" in str(next(read_models(write("inner.zip", inner)))[1])
    refused("outer.zip", zipped({"inner.zip": inner}), "200 times")


def test_member_cannot_outgrow_its_declared_size(refused):
    content = bytearray(zipped({"box.obj": samples.obj() + "#" * 10**6}, zipfile.ZIP_DEFLATED))
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = (1000).to_bytes(4, "little")
    refused("liar.zip", content, "CRC")


@linux
@pytest.mark.slow
def test_ten_million_triangles_fit_in_a_gigabyte(write):
    batch = stl(np.random.default_rng(0).random((100_000, 3, 3)))[84:]
    path = write("dense.stl", stl(np.empty((0, 3, 3)), count=10_000_000))
    with path.open("ab") as file:
        file.writelines([batch] * 100)
    assert read_capped(1024, path) == ["10000000"]
    path.unlink()
