"""How long mesh files take to read, including the search for the objects of a plate."""

import os
from pathlib import Path

import numpy as np
import pytest
import trimesh

from sbsr.indexing import zips
from sbsr.inputs.meshes import MESH_SUFFIXES, read_models, walk
from sbsr.inputs.meshes.files import read_part
from tests.meshes import samples
from tests.meshes.scene_samples import ARCHIVES

WRITERS = {
    "binary.stl": lambda mesh: mesh.export(file_type="stl"),
    "ascii.stl": lambda mesh: mesh.export(file_type="stl_ascii").encode(),
    "model.obj": lambda mesh: mesh.export(file_type="obj").encode(),
    "model.off": lambda mesh: mesh.export(file_type="off").encode(),
    "binary.ply": lambda mesh: mesh.export(file_type="ply"),
    "model.glb": lambda mesh: mesh.export(file_type="glb"),
    "model.3mf": lambda mesh: samples.threemf(samples.mesh_object(1, mesh.vertices.round(5), mesh.faces)),
}


@pytest.fixture(scope="module")
def ring():
    """500,000 triangles, like an ordinary model for printing."""
    return trimesh.creation.torus(40, 15, major_sections=500, minor_sections=500)


def count_triangles(*paths):
    return sum(len(model.faces) for path in paths for _, model in read_models(path))


@pytest.mark.parametrize("name", samples.WRITERS)
def test_twelve_triangles(benchmark, tmp_path, name):
    path = tmp_path / name
    path.write_bytes(samples.as_bytes(samples.WRITERS[name]()))
    assert benchmark(count_triangles, path) == 12


@pytest.mark.parametrize("name", WRITERS)
def test_half_a_million_triangles(benchmark, tmp_path, ring, name):
    path = tmp_path / name
    path.write_bytes(WRITERS[name](ring))
    assert benchmark.pedantic(count_triangles, [path], rounds=3) == 500_000


def test_ten_million_triangles(benchmark, tmp_path, ring):
    path = tmp_path / "stack.stl"
    with path.open("wb") as file:
        file.write(samples.stl(np.empty((0, 3, 3)), count=10_000_000))
        file.writelines(samples.stl(ring.triangles + np.array([0, 0, 20 * i]))[84:] for i in range(20))
    assert benchmark.pedantic(count_triangles, [path], rounds=2) == 10_000_000
    path.unlink()


@pytest.mark.skipif("SBSR_DATA" not in os.environ, reason="needs the benchmark data: set SBSR_DATA")
def test_shrec13_models(benchmark):
    paths = [file.path for file in walk(Path(os.environ["SBSR_DATA"], "shrec13-models"), MESH_SUFFIXES).files]
    benchmark.extra_info["files"] = len(paths)
    assert benchmark.pedantic(count_triangles, paths, rounds=1)


@pytest.mark.parametrize("name", ["set.zip", "set.tgz", "set.7z"])
@pytest.mark.parametrize("files", [20, 80])
@pytest.mark.parametrize("shared", [False, True], ids=["whole", "in parts"])
def test_archive(benchmark, tmp_path, monkeypatch, name, files, shared):
    """Files of 1 MB. Sharing a solid archive should cost the same multiple of one pass at every size."""
    monkeypatch.setattr(zips.workers, "call", lambda function, path, time_limit: function(path))
    triangles = trimesh.creation.icosphere(5).triangles
    path = tmp_path / name
    path.write_bytes(ARCHIVES[name]({f"{i}.stl": samples.stl(triangles * (i + 1)) for i in range(files)}))

    def count():
        runs = [read_part(path, part) for part in zips.zip_parts(path)] if shared else [read_models(path)]
        return sum(len(model.faces) for run in runs for _, model in run)

    assert benchmark.pedantic(count, rounds=1) == files * len(triangles)
