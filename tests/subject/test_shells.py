"""The kernels, against plain NumPy and SciPy and against solids whose sections are known."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bench.clutter_styles import ball, box, disc, hull, joined
from sbsr._native import shells
from sbsr.inputs.meshes import Geometry
from sbsr.subject.contours import Contours
from sbsr.subject.scene import Scene, components, frame_of


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def plain_components(first, second, count):
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)))[1]


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(3))
def test_a_soup_is_split_where_no_vertices_are_equal(seed, precision):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(900, 3)).astype(precision)
    faces = rng.permuted(np.tile(np.arange(900), (200, 1)), axis=1)[:, :3]
    scene = Scene(Geometry(points[faces].reshape(-1, 3), np.arange(600).reshape(-1, 3)))
    expected = plain_components(faces[:, [0, 0]].ravel(), faces[:, 1:].ravel(), 900)[faces[:, 0]]
    assert same_partition(scene.labels, expected)
    a, b, c = points[faces.T].astype(float)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    np.testing.assert_allclose(scene.areas, np.bincount(scene.labels, areas))
    np.testing.assert_allclose(scene.details, np.bincount(scene.labels, np.sqrt(areas)))
    for shell in range(len(scene.all)):
        corners = points[faces[scene.labels == shell]].reshape(-1, 3)
        assert (scene.lows[shell] == corners.min(0)).all() and (scene.highs[shell] == corners.max(0)).all()


def test_negative_zero_is_welded_to_zero():
    vertices = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [-0.0, 0, 0], [0, 0, 1], [0, 2, 1]])
    assert len(Scene(Geometry(vertices, np.arange(6).reshape(2, 3))).all) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_hull_is_a_shell_apart_from_the_open_model_whose_vertices_it_shares(order):
    model = ball(1, 0, 2)
    parts = [model._replace(faces=model.faces[5:]), hull(model.vertices[::3])][::order]
    assert sorted(Scene(Geometry(*joined(parts))).face_counts) == sorted(len(part.faces) for part in parts)


def test_two_sided_faces_stay_one_shell():
    vertices, faces = ball(1, 0)
    assert len(Scene(Geometry(vertices, np.c_[faces, faces[:, ::-1]].reshape(-1, 3))).all) == 1


def test_samples_are_even_by_area_and_only_of_the_chosen_shells():
    scene = Scene(Geometry(*joined([box([0, 0, 0], [1, 1, 2]), ball(1, 9)])))
    points, normals = scene.sample(scene.only(0), 1000)
    np.testing.assert_allclose(np.abs(normals).mean(0), [0.4, 0.4, 0.2], atol=0.01)
    np.testing.assert_allclose(points.mean(0), [0.5, 0.5, 1], atol=0.03)
    np.testing.assert_allclose(np.abs(points / [1, 1, 2] - 0.5).max(1), 0.5)


def test_contours_of_a_box_and_a_cone():
    scene = Scene(Geometry(*joined([box([3, 0, 0], [5, 1, 1]), disc(1, 0, 2, 256, top=0.5)])))
    cuts = Contours(scene, frame_of(np.array([0.0, 0, 1])), np.array([0.5, 1.5, 3]))
    assert cuts.levels.tolist() == [0, 0, 1] and cuts.shells.tolist() == [0, 1, 1] and cuts.closed.all()
    radii = np.array([0.875, 0.625])
    np.testing.assert_allclose(cuts.areas, [2, *np.pi * radii**2], rtol=1e-3)
    np.testing.assert_allclose(cuts.perimeters, [6, *2 * np.pi * radii], rtol=1e-3)
    np.testing.assert_allclose(cuts.slopes, [0, 17**-0.5, 17**-0.5], atol=1e-3)
    np.testing.assert_allclose(cuts.centres[0], [4, 0.5, 0.5])


def test_a_gap_opens_a_contour():
    vertices, faces = disc(1, 0, 1, 8)
    assert Contours(Scene(Geometry(vertices, faces[2:])), np.eye(3), np.array([0.5])).closed.tolist() == [
        False
    ]


def test_nothing_is_cut_past_the_limit_of_crossings():
    scene = Scene(Geometry(*disc(1, 0, 1, 8)))
    arguments = scene.points, scene.corners, scene.labels, np.eye(3), np.array([0.5])
    assert [len(shells.slice(*arguments, limit)[1]) for limit in (15, 16)] == [0, 16]


@pytest.mark.parametrize(("winding", "valleys"), [(1, 0), (-1, 12)])
def test_only_the_inside_of_a_box_has_valleys(winding, valleys):
    vertices, faces = box([0, 0, 0], [1, 2, 3])
    scene = Scene(Geometry(vertices, faces[:, ::winding]))
    pairs = shells.adjacency(scene.points, scene.corners, 0.1)
    assert (len(pairs), pairs[:, 2].sum()) == (18, valleys)


def test_components():
    first, second = np.random.default_rng(0).integers(500, size=(2, 300))
    assert same_partition(components(first, second, 500), plain_components(first, second, 500))
    with pytest.raises(ValueError, match="no node"):
        components(first, second, 100)
