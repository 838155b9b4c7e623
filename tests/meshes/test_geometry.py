import numpy as np
import pytest
import trimesh

from sbsr.errors import MeshError
from sbsr.inputs.meshes import Geometry, load_mesh
from tests.meshes.samples import BOX, FACES, extent, is_box, stl


@pytest.mark.parametrize(("given", "kept"), [("f4", "f4"), ("f8", "f8"), (">f8", "f8"), ("i2", "f8")])
def test_arrays_are_ready_for_native_code(given, kept):
    geometry = Geometry(np.asfortranarray(BOX * 2, given), np.asfortranarray(FACES, np.uint64))
    assert (geometry.vertices.dtype, geometry.faces.dtype) == (kept, np.int32)
    assert geometry.vertices.flags.c_contiguous and geometry.faces.flags.c_contiguous


def test_unused_vertices_do_not_count():
    assert is_box(Geometry(np.vstack([[np.nan] * 3, BOX, [1e6] * 3]), FACES + 1))


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_any_unit(scale):
    assert extent(Geometry(BOX * scale, FACES)) / scale == pytest.approx([1.5, 2, 3])


@pytest.mark.parametrize(
    ("vertices", "faces", "cause"),
    [
        (BOX, [], "no faces"),
        (BOX[:, :2], FACES, "shape"),
        (BOX, FACES / 2, "integers"),
        (BOX, FACES + 2**32, "outside"),
        (BOX, FACES - 1, "outside"),
        (BOX * 1e300, FACES, "large"),
        (BOX * 0, FACES, "no surface"),
        (np.arange(8)[:, None] * [0.1, 0.7, 0.3], FACES, "no surface"),
    ],
)
def test_refusals(vertices, faces, cause):
    with pytest.raises(MeshError, match=cause):
        Geometry(vertices, faces)


def test_from_trimesh():
    mesh = trimesh.Trimesh(BOX.copy(), FACES, process=False)
    geometry = Geometry.from_trimesh(mesh)
    mesh.vertices *= 2
    assert is_box(geometry)
    scene = trimesh.Scene()
    scene.add_geometry(mesh, transform=np.diag([0.5, 0.5, 0.5, 1]))
    assert is_box(Geometry.from_trimesh(scene))
    for empty in (trimesh.Scene(), trimesh.Trimesh(), trimesh.PointCloud(BOX)):
        with pytest.raises(MeshError, match="no faces"):
            Geometry.from_trimesh(empty)


def test_load_mesh(write):
    mesh = load_mesh(str(write("box.stl", stl())))
    assert isinstance(mesh, trimesh.Trimesh) and mesh.volume == pytest.approx(9)
