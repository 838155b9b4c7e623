"""Meshes as people save them give clean line drawings."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from sbsr._native.mesh import simplify
from sbsr.inputs.meshes import Geometry
from sbsr.render import depth
from sbsr.render.frame import find_frame
from sbsr.render.lines import CREASE, SILHOUETTE, lift, line_drawings, trace
from sbsr.render.pictures import shaded
from sbsr.render.skin import skinned
from sbsr.render.surface import prepare
from sbsr.render.upright import AXES, CAMERAS, DIRECTIONS, RANKED
from sbsr.render.views import View, orbit, uniform_cameras, uniform_directions
from sbsr.shapes.everyday import FAMILIES

CORNER = orbit([35], [25])
BOX = trimesh.creation.box((1, 2, 3))


def surface(mesh, **options):
    return prepare(Geometry(np.array(mesh.vertices), np.array(mesh.faces, np.int32)), **options)


def drawing(mesh, cameras=CORNER, **options):
    return next(line_drawings(surface(mesh, **options), cameras))


def apart(first, second):
    """The farthest that either drawing strays from the other, in pixels."""
    return max(KDTree(a[:, :2]).query(b[:, :2])[0].max() for a, b in ((first, second), (second, first)))


def test_a_box_shows_its_nine_edges_and_no_diagonals():
    prepared = surface(BOX)
    (view,) = depth.depth_maps(prepared, CORNER)
    ink = trace(view)
    slack = np.sort(np.abs(np.abs(lift(ink, view, CORNER[0])) - prepared.vertices.max(axis=0)), axis=1)
    assert slack[:, 1].max() * view.scale < 3
    edges = np.linalg.norm(CORNER[0, :2] * 2 * prepared.vertices.max(axis=0), axis=0).sum() * view.scale
    assert ink[ink[:, 3] == SILHOUETTE, 2].sum() == pytest.approx(2 * edges, rel=0.05)
    assert ink[ink[:, 3] == CREASE, 2].sum() == pytest.approx(edges, rel=0.2)


def test_a_sphere_is_one_circle():
    ink = drawing(trimesh.creation.icosphere(3))
    assert np.linalg.norm(ink[:, :2] - 119.5, axis=1) == pytest.approx(113, abs=2)


def test_up_is_up_and_right_is_right():
    wedge = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [1, 2, 0]], [[0, 1, 2]])
    ink = drawing(wedge, orbit([0], [0]))
    assert ink[ink[:, 1].argmin(), 0] == pytest.approx(ink[:, 0].max(), abs=2)


def test_soups_flipped_and_doubled_faces_and_far_origins_draw_the_same():
    fine = BOX.subdivide().subdivide()
    corners = fine.triangles.copy()
    corners[::2] = corners[::2, ::-1]
    soup = np.concatenate([corners, corners[::3, ::-1]]).reshape(-1, 3) * 1e-3 + 1e5
    messy = trimesh.Trimesh(soup, np.arange(len(soup)).reshape(-1, 3), process=False)
    assert (len(surface(messy).vertices), len(surface(messy).faces)) == (len(fine.vertices), len(fine.faces))
    assert apart(drawing(messy), drawing(BOX)) < 1.5


@pytest.mark.parametrize(
    "thin",
    [
        trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]], [[0, 1, 2], [0, 2, 3]]),
        trimesh.creation.box((1, 1e-4, 1)),
        trimesh.creation.cylinder(2e-4, segment=[[0, 0, 0], [1, 0, 0]]),
    ],
)
def test_parts_thinner_than_a_pixel_show_unbroken(thin):
    x = np.unique(drawing(thin, orbit([0], [0]))[:, 0])
    assert np.ptp(x) > 220 and np.diff(x).max() <= 1


def test_a_dense_mesh_is_clustered_and_keeps_its_edges():
    dense = trimesh.Trimesh(*trimesh.remesh.subdivide_to_size(BOX.vertices, BOX.faces, 0.08), process=False)
    assert len(surface(dense, max_faces=3000).faces) <= 3000 < len(dense.faces) / 5
    assert apart(drawing(dense, max_faces=3000), drawing(BOX)) < 3


@pytest.mark.parametrize("face", [[0, 0, 0], [0, 1, 3], [0, 1, -1]])
def test_the_kernel_refuses_faces_with_no_extent_or_no_vertex(face):
    with pytest.raises(ValueError, match="face"):
        simplify(np.eye(3), np.array([face], np.int32), 100, 0.01)


def test_a_shaded_picture_is_lit_from_above_on_a_clear_ground():
    picture = np.array(
        shaded(Geometry.from_trimesh(trimesh.creation.icosphere(3)), View((0, 0, 1), (0, 1, 0)), 64)
    )
    assert picture.shape == (64, 64, 4) and (picture[0, 0, 3], picture[32, 32, 3]) == (0, 255)
    assert picture[16, 32, 0] > picture[48, 32, 0] + 30


@pytest.mark.parametrize("count", [7, 22, 102])
def test_uniform_views_are_even_and_seeded(count):
    directions = uniform_directions(count)
    gaps = KDTree(directions).query(directions, 2)[0][:, 1]
    assert gaps.min() > 0.8 * np.sqrt(4 * np.pi / count)
    cameras = uniform_cameras(count)
    assert (cameras == uniform_cameras(count)).all() and np.linalg.det(cameras) == pytest.approx(1)


def test_every_up_axis_has_the_same_upright_views():
    for up, cameras, ranked in zip(AXES, CAMERAS, RANKED, strict=True):
        assert cameras[:, 2] == pytest.approx(DIRECTIONS) and cameras[:, 0] @ up == pytest.approx(0)
        assert DIRECTIONS[ranked] @ up == pytest.approx(DIRECTIONS[RANKED[0]] @ AXES[0])


@pytest.mark.parametrize("family", ["chair", "table", "car_sedan", "airplane"])
def test_the_frame_is_found_again_after_a_turn(family):
    points, normals = surface(FAMILIES[family](np.random.default_rng(0))).sample(4096)
    assert (find_frame(points, normals) == np.eye(3)).all()
    turn = Rotation.from_euler("xyz", (31, 57, 140), degrees=True).as_matrix().astype(np.float32)
    found = find_frame(points @ turn.T, normals @ turn.T) @ turn
    assert np.abs(found).max(axis=1) == pytest.approx(1, abs=0.01) and np.linalg.det(found) == pytest.approx(
        1
    )


def test_a_net_of_strokes_is_skinned_to_its_outline():
    along, across = np.meshgrid(np.linspace(0, 1, 300), np.linspace(0, 1, 6))
    net = np.concatenate([np.dstack(pair).reshape(-1, 2) for pair in ((along, across), (across, along))])
    ink = skinned(np.pad(net, ((0, 0), (0, 1))), orbit(0, 0))
    outline, inside = ink[ink[:, 3] == SILHOUETTE], ink[ink[:, 3] != SILHOUETTE]
    assert np.abs(outline[:, :2] - 63.5).max(axis=1) == pytest.approx(54, abs=0.5)
    assert len(inside) > 800 and inside[:, 2].max() < 0.2
