from dataclasses import replace

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold
from scipy.spatial import KDTree

from sbsr._native import copies as kernels
from sbsr.copies.comparison import compare
from sbsr.copies.shape import Shape
from sbsr.inputs.meshes import Geometry, read_geometry
from tests.copies import parts
from tests.copies.parts import drilled, geometry, moved, plate, printed, rod, stretched, subdivided


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def kind(first, other):
    shapes = [Shape(model if isinstance(model, Geometry) else geometry(model)) for model in (first, other)]
    relation = compare(*shapes)
    return relation and relation.kind


def test_distances_agree_with_a_search_of_every_face(rng):
    surface = Shape(geometry(parts.propeller(rng, 12))).surface
    part = geometry(parts.propeller(np.random.default_rng(0), 12))
    mesh = trimesh.Trimesh(part.vertices, part.faces, process=False)
    triangles = (mesh.triangles - mesh.centroid) / surface.radius
    samples = np.column_stack(
        [rng.normal(0, 0.6, (40, 3)), mesh.face_normals[rng.choice(len(triangles), 40)], np.zeros(40)]
    )
    expected = []
    for sample in samples:
        facing = triangles[abs(mesh.face_normals @ sample[3:6]) >= 0.8]
        nearest = trimesh.triangles.closest_point(facing, np.tile(sample[:3], (len(facing), 1)))
        expected.append(min(0.5, np.linalg.norm(nearest - sample[:3], axis=1).min()))
    identity = np.append(np.eye(3), [0, 0, 0, 1])
    np.testing.assert_allclose(kernels.distances(surface, samples, identity, 0.5, False), expected, atol=1e-6)


@pytest.mark.parametrize("family", parts.FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_copies_are_named_and_near_misses_are_revisions(family, seed):
    rng = np.random.default_rng(seed)
    solid = family(rng)
    part = geometry(solid)
    assert kind(part, printed(moved(subdivided(part, rng), rng), "%.6g")) == "same"
    coarse, fine = (geometry(family(np.random.default_rng(seed), segments)) for segments in (64, 100))
    assert kind(coarse, moved(fine, rng)) == "same"
    assert kind(part, moved(part, rng, 1.002)) == "scaled"
    assert kind(part, moved(part, rng, mirror=True)) == ("same" if family in parts.SYMMETRIC else "mirrored")
    for miss in stretched(solid, rng), drilled(solid, rng, 0.0005), drilled(solid, rng, 0.0005, blind=True):
        assert kind(part, moved(geometry(miss), rng)) == "revised"


@pytest.mark.parametrize("mirror", [False, True])
def test_the_turn_and_the_scale_bring_a_copy_back(rng, mirror):
    part = geometry(parts.bracket(rng))
    copy = moved(part, rng, 2.5, mirror)
    _, scale, turn = compare(Shape(part), Shape(copy))
    assert scale == pytest.approx(2.5, rel=1e-5)
    back = (copy.vertices - copy.vertices.mean(0, np.float64)) @ turn.T / scale
    assert KDTree(part.vertices - part.vertices.mean(0, np.float64)).query(back)[0].max() < 1e-3


@pytest.mark.parametrize(
    "mesh",
    [
        trimesh.creation.icosphere(3),
        trimesh.creation.uv_sphere(),
        trimesh.creation.box(),
        trimesh.creation.torus(3, 1),
    ],
)
def test_shapes_with_no_principal_axes(rng, mesh):
    part = Geometry.from_trimesh(mesh.copy().apply_scale(20))
    shuffled = Geometry(part.vertices[::-1], len(part.vertices) - 1 - part.faces)
    assert kind(part, moved(shuffled, rng, mirror=True)) == "same"
    assert kind(part, moved(shuffled, rng, 0.99)) == "scaled"
    assert kind(part, moved(Geometry(part.vertices * [1, 1, 1.03], part.faces), rng)) == "revised"


def test_a_finer_mesh_may_also_be_scaled_or_mirrored(rng):
    coarse, fine = (geometry(parts.propeller(np.random.default_rng(1), segments)) for segments in (24, 60))
    assert kind(coarse, moved(fine, rng, 3)) == kind(coarse, moved(fine, rng, 1.004)) == "scaled"
    assert kind(coarse, moved(fine, rng, mirror=True)) == "mirrored"


@pytest.mark.parametrize("segments", [32, 48])
def test_small_changes_are_revisions_however_the_curves_are_divided(segments):
    assert kind(plate(2), plate(2, segments)) == "same"
    assert kind(plate(2), plate(2.06, segments)) == "revised"
    assert kind(plate(2, thickness=0.1), plate(2, segments, thickness=0.103)) == "revised"


def test_a_hole_wider_by_less_than_its_facets_sag_is_a_revision():
    assert kind(plate(2, 12), plate(2.02, 12)) == "revised"


@pytest.mark.parametrize("depth", [0.002, 0.02])
def test_a_dent_within_the_sag_is_a_revision(rng, depth):
    ball = Geometry.from_trimesh(trimesh.creation.icosphere(2).apply_scale([20, 25, 30]))
    dented = Geometry(ball.vertices * (1 - depth * (np.arange(162) == 50))[:, None], ball.faces)
    assert kind(ball, dented) == kind(ball, subdivided(dented, rng)) == "revised"
    assert kind(ball, Geometry(ball.vertices * rng.normal(1, depth, (162, 1)), ball.faces)) == "revised"


def test_a_curve_may_start_elsewhere():
    turned = (
        plate(9)
        + rod(3, 10, 32).translate((11, 7, 0))
        - rod(9, 9, 32).rotate((0, 0, 5)).translate((11, 7, 0))
    )
    assert kind(plate(9), turned) == "same"


def test_coarse_rounding_does_not_hide_a_thickness(rng):
    thin, thick = (geometry(plate(2, thickness=each).scale([1 / 30] * 3)) for each in (2, 2.06))
    rounded = [printed(moved(part, rng), "%.3f") for part in (thin, thin, thick)]
    assert [kind(rounded[0], part) for part in rounded[1:]] == ["same", "revised"]


def test_a_hexagon_is_not_a_circle():
    assert kind(plate(2, 6), plate(2, 48)) == "revised"


def test_lettering_on_a_curve_counts_even_below_the_sag(rng):
    def lettered(segments, height):
        stroke = Manifold.cube((99, 1, height), True).translate((50, 0, 0))
        return rod(30, 20, segments) + (stroke ^ rod(30, 20.05, segments))

    assert kind(lettered(24, 4), lettered(48, 5)) == "revised"
    assert kind(rod(30, 20, 48), lettered(24, 4)) == "revised"


def test_a_small_hole_in_a_sheet_counts():
    outer = np.array([[0, 0, 0], [9, 0, 0], [9, 7, 0], [0, 7, 0.0]])
    rim = [[side, (side + 1) % 4, 4 + side] for side in range(4)]
    rim += [[(side + 1) % 4, 4 + (side + 1) % 4, 4 + side] for side in range(4)]
    vertices = np.concatenate([outer, outer / 1000 + [2, 1, 0]])
    whole = Geometry(outer, np.array([[0, 1, 2], [0, 2, 3]]))
    assert kind(whole, Geometry(vertices, np.array([*rim, [4, 5, 6], [4, 6, 7]]))) == "same"
    assert kind(whole, Geometry(vertices, np.array(rim))) == "revised"


def test_bent_quads_may_be_split_either_way(rng):
    assert kind(parts.terrain(False), moved(parts.terrain(True), rng)) == "same"


@pytest.mark.parametrize(
    ("first_unit", "unit", "numbers", "expected"),
    [
        (1, 1000, 0.001, "same"),
        (1, 1000, 1, "scaled"),
        (1000, None, 1, "same"),
        (1000, None, 1000, "same"),
        (1, None, 1 / 25.4, "scaled"),
        (None, None, 1000, "scaled"),
    ],
)
def test_units(first_unit, unit, numbers, expected):
    part = geometry(plate(2))
    other = Geometry(part.vertices * numbers, part.faces, millimetres=unit)
    assert kind(replace(part, millimetres=first_unit), other) == expected


def test_plain_shapes_of_other_sizes_are_unrelated(rng):
    assert kind(Manifold.cube((10, 10, 30)), Manifold.cube((10, 10, 34))) is None
    assert kind(rod(20, 5, 32) - rod(99, 2, 32), rod(24, 5, 32) - rod(99, 2, 32)) is None
    assert kind(parts.bracket(rng), parts.bracket(rng)) is None


@pytest.mark.parametrize(
    ("first", "other", "expected"),
    [
        ("prusa-mk3s/STEP/LCD-knob.stp", "prusa-mk3s/STL/LCD-knob.stl", "same"),
        ("prusa-mk3s/STEP/y-rod-holder.stp", "prusa-mk3s/STL/y-rod-holder.stl", "same"),
        ("prusa-mk2s/x-end-motor.stl", "prusa-mk3s/STL/x-end-motor.stl", "revised"),
        ("voron0.2/XY_Joint_Left_Upper_x1.stl", "voron0.2/XY_Joint_Right_Upper_x1.stl", "mirrored"),
        ("prusa-mk3s/STL/y-belt-holder.stl", "prusa-mk3s/STL/y-belt-tensioner.stl", None),
    ],
)
def test_real_parts(data, first, other, expected):
    pytest.importorskip("cascadio")
    assert kind(*(read_geometry(data / "maker/models" / name) for name in (first, other))) == expected
