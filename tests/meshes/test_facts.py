"""What a file says of its triangles: the unit, the up axis and the names of parts."""

import numpy as np
import pytest

from sbsr.inputs.meshes import read_geometry, read_models, text
from tests.meshes import samples
from tests.meshes.samples import BOX, QUADS, WRITERS, extent, rows, zipped


@pytest.mark.parametrize("name", WRITERS)
def test_what_each_format_implies(read, name):
    geometry = read(name, WRITERS[name]())
    metres = (1000, (0, 1, 0))
    expected = {"gltf": metres, "glb": metres, "dae": metres, "3mf": (1, None)}
    assert (geometry.millimetres, geometry.up) == expected.get(name.split(".")[1], (None, None))


def test_dae_unit_up_and_names_with_decimal_commas(read):
    asset = '<asset><unit meter="0,0254"/><up_axis>Z_UP</up_axis></asset>'
    node = '<node name="UCX_Box"><scale>0,5 1 1</scale><instance_geometry url="#g"/></node>'
    content = samples.dae(node=node, libraries=asset).replace(rows(BOX), rows(BOX).replace(".", ","))
    geometry = read("box.dae", content)
    assert extent(geometry).tolist() == [0.75, 2, 3]
    assert (geometry.millimetres, geometry.up, geometry.parts) == (25.4, (0, 0, 1), (("UCX_Box", 0, 12),))


def test_objects_of_a_3mf_keep_its_unit(write):
    objects = samples.mesh_object(1, name="Lid") + samples.mesh_object(2, BOX * 2, name="Tray")
    content = samples.threemf(objects, '<item objectid="1"/><item objectid="2"/>', 'unit="inch"')
    models = dict(read_models(write("kit.3mf", content)))
    assert [model.millimetres for model in models.values()] == [25.4] * 3
    assert models[None].parts == (("Lid", 0, 12), ("Tray", 12, 24))


def test_gltf_parts_carry_their_ancestors(read):
    nodes = [{"name": "Car", "children": [1, 2]}, {"mesh": 0, "name": "a/b"}, {"children": [3]}]
    geometry = read("car.gltf", samples.gltf(nodes=[*nodes, {"mesh": 0, "name": "hull-colonly"}]))
    assert geometry.parts == (("Car/a b", 0, 12), ("Car/hull-colonly", 12, 24))


@pytest.mark.parametrize("size", [9, 1000])
def test_obj_objects_and_groups(read, monkeypatch, size):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", size)
    faces = rows(np.add(QUADS, 1), "f ").splitlines()
    lines = [
        faces[0],
        "o Car",
        faces[1],
        "g unused",
        "g door",
        *faces[2:4],
        "o UCX_Car",
        faces[4],
        "g",
        faces[5],
    ]
    geometry = read("car.obj", rows(BOX, "v ") + "\n".join(lines) + "\n")
    assert geometry.parts == (("Car", 2, 4), ("Car/door", 4, 8), ("UCX_Car", 8, 10), ("UCX_Car", 10, 12))


def test_an_archive_as_a_whole_has_a_unit_only_if_its_files_agree(read):
    named = samples.gltf(nodes=[{"mesh": 0, "name": "Lid"}])
    geometry = read("a.zip", zipped({"a.glb": samples.glb(), "b.gltf": named}))
    assert (geometry.millimetres, geometry.parts) == (1000, (("Lid", 12, 24),))
    assert read("a.zip", zipped({"a.glb": samples.glb(), "b.stl": samples.stl()})).millimetres is None


def test_a_game_model_is_one_size_in_gltf_and_fbx(data):
    pytest.importorskip("assimp_py")
    for path in sorted(data.glob("dungeon/fbx/*.fbx"))[::20]:
        (twin,) = data.glob(f"dungeon/gltf/{path.stem}.*")
        fbx, gltf = read_geometry(path), read_geometry(twin)
        assert extent(fbx) * fbx.millimetres == pytest.approx(extent(gltf) * gltf.millimetres, rel=1e-3)
        assert fbx.up == gltf.up
