"""Files from other people's programs."""

import csv
import sys

import numpy as np
import pytest
import trimesh

from sbsr.errors import DependencyError, MeshError
from sbsr.inputs.meshes import Geometry, load_mesh, read_geometry, read_models
from tests.meshes.samples import extent, stl, zipped


@pytest.fixture
def wild(data):
    return data / "wild/meshes"


@pytest.mark.parametrize(
    "folder", ["3mf", "dae", "gltf", "meshopt", "obj", "off", "ply", "step", "stl", "zip"]
)
def test_expected_geometry(wild, folder):
    if extra := {"meshopt": "meshopt", "step": "cascadio"}.get(folder):
        pytest.importorskip(extra)
    table = csv.DictReader((wild / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    rows = [
        row
        for row in table
        if folder == ("meshopt" if "meshopt" in row["file"] else row["file"].split("/")[0])
    ]
    assert rows
    for row in rows:
        mesh = load_mesh(wild / row["file"])
        assert row["triangles"] in ("", str(len(mesh.faces))), row["file"]
        expected = [float(row[f"ext_{axis}"]) for axis in "xyz"]
        assert mesh.extents == pytest.approx(expected, rel=1e-3 if folder == "step" else 1e-4), row["file"]


def test_fbx_matches_its_obj_twin(wild):
    pytest.importorskip("assimp_py")
    fbx, twin = read_geometry(wild / "fbx/assimp_spider.fbx"), read_geometry(wild / "obj/assimp_spider.obj")
    assert len(fbx.faces) == len(twin.faces)
    assert extent(fbx) == pytest.approx(100 * extent(twin), rel=1e-4)  # Its nodes scale to centimetres.
    assert len(read_geometry(wild / "fbx/assimp_cubes_with_names.fbx").faces) == 420


@pytest.mark.parametrize(
    "name", ["fbx/assimp_spider.fbx", "fbx/assimp_cubes_with_names.fbx", "step/andon_hood.step"]
)
def test_half_a_cad_file_is_refused(wild, refused, name):
    content = (wild / name).read_bytes()
    refused(name, content[: len(content) // 2])


def test_step_with_a_piece_missing_is_refused(wild, refused):
    content = (wild / "step/andon_hood.step").read_bytes()
    refused("holed.step", content[:37000] + content[43000:], "refers to entity")


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("step/andon_hood.step", "cascadio", "cad"),
        ("fbx/assimp_spider.fbx", "assimp_py", "cad"),
        ("gltf/derived_duck_meshopt.glb", "meshopt", "meshopt"),
    ],
)
def test_missing_extra_fails_that_file_alone(wild, write, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    models = dict(
        read_models(write("both.zip", zipped({name: (wild / name).read_bytes(), "box.stl": stl()})))
    )
    assert isinstance(models[name], DependencyError) and isinstance(models[name], MeshError)
    assert f'pip install ".[{extra}]"' in str(models[name])
    assert isinstance(models["box.stl"], Geometry)


def test_slicer_project_gives_its_objects_by_name(wild):
    models = dict(read_models(wild / "3mf/bambu_multiplate separated filaments.3mf"))
    assert {name: len(model.faces) for name, model in models.items()} == {
        None: 3396,
        "Cube": 12,
        "Cylinder": 1440,
        "Rounded Rectangle": 124,
        "Disc": 1440,
        "Double Tear Romboid Cylinder": 380,
    }
    assert [name for name, _ in read_models(wild / "3mf/bambu_multicolor-test-coin.3mf")] == [None]


def test_agrees_with_trimesh(data):
    for path in sorted(data.glob("cc0/*.glb"))[::6] + sorted(data.glob("shrec13-models/*.off"))[::100]:
        ours, theirs = load_mesh(path), trimesh.load_mesh(path, process=False)
        assert len(ours.faces) == len(theirs.faces), path
        assert ours.area == pytest.approx(theirs.area, rel=1e-4), path
        assert np.allclose(ours.centroid, theirs.centroid, atol=1e-4 * ours.scale), path
