import pytest

from bench.clutter_styles import box, joined
from sbsr.inputs.meshes import Geometry
from sbsr.inputs.meshes.geometry import Part
from sbsr.subject import subjects


def kept(*names):
    """The names of the parts, a row of cubes, that the subject still has."""
    parts = tuple(Part(name, 12 * i, 12 * i + 12) for i, name in enumerate(names))
    cubes = joined([box([1.1 * i, 0, 0], [1.1 * i + 1, 1, 1]) for i in range(len(names))])
    (subject,) = subjects(Geometry(*cubes, parts=parts))
    return [name for i, name in enumerate(names) if (abs(subject.vertices[:, 0] - 1.1 * i) < 1e-6).any()]


@pytest.mark.parametrize(
    "name",
    [
        *("UCX_Chair_01", "UBX_Chair", "Root/USP_Chair/Mesh.002", "props:UCP_Chair"),
        *("Chair-colonly", "Chair_ConvColOnly.001", "Level-navmesh", "Guide$noimp"),
        *("Collider", "Chair_collision", "ChairCollider", "Chair_CollisionMesh_2"),
        *("Chair_LOD1", "chair.lod2", "ChairLOD3", "LOD_1/Mesh"),
    ],
)
def test_parts_that_engines_hide_are_left_out(name):
    assert kept("Chair", name) == ["Chair"]


@pytest.mark.parametrize(
    "name", ["Chair-col", "Chair-convcol", "Column", "Melody1", "Collision sensor", "Lamp_LOD1", "FLUCX_A"]
)
def test_other_names_stay(name):
    assert kept("Chair", name) == ["Chair", name]


def test_each_object_keeps_its_own_finest_level():
    assert kept("Oak_LOD0", "Rock_LOD1", "Oak_LOD1", "Rock_LOD2") == ["Oak_LOD0", "Rock_LOD1"]


def test_a_file_of_nothing_but_collision_meshes_is_kept():
    assert kept("UCX_A", "UCX_B") == ["UCX_A", "UCX_B"]
