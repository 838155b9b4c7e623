"""The native rasteriser against NumPy, at every level."""

import numpy as np
import pytest
from scipy.spatial import Delaunay

from sbsr.render.depth import depth_maps, without_opengl
from sbsr.render.surface import Surface
from sbsr.render.views import uniform_cameras, unit
from tests import oracles

pytestmark = pytest.mark.usefixtures("every_level")
CAMERA = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3))).Q


def drawn(vertices, faces, wires, camera, size):
    faces, wires = np.array(faces, np.int32).reshape(-1, 3), np.array(wires, np.int32).reshape(-1, 2)
    with without_opengl():
        return next(depth_maps(Surface(np.float32(vertices), faces, wires), camera[None], size))


@pytest.mark.parametrize(("count", "reach", "size"), [(1, 0.4, 63), (21, 0.4, 75), (300, 0.04, 48)])
def test_faces_and_wires_of_any_size_are_drawn_as_numpy_draws_them(count, reach, size):
    rng = np.random.default_rng(count)
    corners = rng.uniform(-0.15, 0.15, (2 * count, 1, 3)) + rng.uniform(-reach, reach, (2 * count, 3, 3))
    vertices, ids = np.float32(corners.reshape(-1, 3)), np.arange(6 * count).reshape(-1, 3)
    mesh = vertices, ids[:count], ids[count:, :2]
    view = drawn(*mesh, CAMERA, size)
    expected, doubtful = oracles.depth_map(*mesh, CAMERA, size)
    assert doubtful.mean() < 0.05 and (expected < 1).sum() > 20
    assert view.depth[~doubtful] == pytest.approx(expected[~doubtful], abs=0.1 / view.range)


@pytest.mark.parametrize("on_pixels", [False, True])
def test_triangles_that_share_edges_leave_no_gap(on_pixels):
    plane = np.random.default_rng(1).uniform(0, 100, (3000, 2))
    plane = np.concatenate([[[0, 0], [0, 100], [100, 0], [100, 100]], plane.round() if on_pixels else plane])
    vertices = np.column_stack([plane, plane[:, 0] / 2]) / 200
    vertices = np.concatenate([vertices, [[-0.0025, -0.0025, 0], [0.5025, 0.5025, 0]]])  # A pixel is 1/200.
    depth = drawn(vertices, Delaunay(plane).simplices, [], np.eye(3), 115).depth
    assert depth[8:107, 8:107] == pytest.approx(np.tile(0.5 - np.arange(1, 100) / 1000, (99, 1)), abs=1e-4)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e38])
def test_vertices_that_are_not_numbers_stay_inside_the_picture(value):
    rng = np.random.default_rng(2)
    vertices = unit(rng.normal(size=(99, 3)))
    vertices[rng.random(vertices.shape) < 0.1] = value
    ids = rng.integers(99, size=(500, 5))
    for camera in np.eye(3), *uniform_cameras(2):
        depth = drawn(vertices, ids[:, :3], ids[:, 3:], camera, 64).depth
        assert (depth[[0, -1]] == 1).all()


@pytest.mark.parametrize(("faces", "wires"), [([0, 1, 16], []), ([0, 1, -1], []), ([], [0, 99])])
def test_a_corner_that_is_no_vertex_is_refused(faces, wires):
    with pytest.raises(ValueError):
        drawn(np.eye(3), faces, wires, np.eye(3), 64)
