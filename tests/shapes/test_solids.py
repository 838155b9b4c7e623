from collections import Counter

import numpy as np
import pytest

from sbsr.shapes.everyday import FAMILIES
from sbsr.shapes.families import Dice
from sbsr.shapes.parts import roof, vessel
from sbsr.shapes.solids import (
    Solid,
    box,
    circle,
    cylinder,
    ellipsoid,
    extrude,
    hull,
    lathe,
    oblong,
    rod,
    spline,
    torus,
    tube,
)

ELL = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)]
BRICK = box((1, 2), (0, 2), (0, 3))


def volume(solid):
    return np.linalg.det(solid.vertices[solid.faces]).sum() / 6


def bounds(solid):
    return np.array([solid.vertices.min(axis=0), solid.vertices.max(axis=0)])


def is_closed(solid):
    """Whether each edge is crossed once each way."""
    corners = solid.vertices.round(9)[solid.faces] + 0.0
    edges = Counter((a.tobytes(), b.tobytes()) for t in corners for a, b in zip(t, t[[1, 2, 0]], strict=True))
    return all(edges[b, a] == count for (a, b), count in edges.items())


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (BRICK, 6),
        (BRICK.scaled(x=-2), 12),
        (BRICK.mirrored("xz"), 24),
        (BRICK.turned(20, 30, 40).ring(3), 18),
        (box(2, 2, 2, 0.5), 1 + 3 + 3 * np.pi / 4 + np.pi / 6),
        (cylinder(1, 2, "x"), 2 * np.pi),
        (cylinder(2, 1, "z", bore=1), 3 * np.pi),
        (lathe([0, 1], [3, 0]), np.pi),
        (ellipsoid(2, 4, 6, 40), 8 * np.pi),
        (torus(2, 0.5, sides=48), np.pi**2),
        (rod((0, 0, 0), (1, 2, 2), 1), 3 * np.pi),
        (tube([(0, 0, 0), (0, 1, 0), (0, 2, 0)], 1, sides=24), 2 * np.pi),
        (hull([0, 1, 2], 2, -1, 1), 2 * np.pi),
        (roof(2, 3, 1), 3),
        (vessel([1, 1], [0, 1], 0.5, smooth=False), 7 * np.pi / 8),
    ],
)
def test_solids_are_closed_and_enclose_their_volume(solid, expected):
    assert is_closed(solid)
    assert volume(solid) == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize(("axis", "size"), [("z", (3, 2, 5)), ("x", (5, 2, 3)), ("y", (3, 5, 2))])
@pytest.mark.parametrize("winding", [1, -1])
def test_a_concave_outline_with_a_hole_extrudes_on_any_axis(axis, size, winding):
    prism = extrude(ELL[::winding], 5, axis, [oblong((0.25, 2.25), (0.25, 0.75))[::winding]])
    assert is_closed(prism)
    assert volume(prism) == pytest.approx(15)
    assert np.ptp(prism.vertices, axis=0) == pytest.approx(size)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_star_extrudes_to_its_area(seed):
    radii = np.random.default_rng(seed).uniform(0.1, 1, 30)
    prism = extrude(circle(1, sides=30) * radii[:, None], 1)
    assert is_closed(prism)
    assert volume(prism) == pytest.approx(radii @ np.roll(radii, 1) * np.sin(np.pi / 15) / 2)


@pytest.mark.parametrize(("axis", "image"), [("x", (1, -3, 2)), ("y", (3, 2, -1)), ("z", (-2, 1, 3))])
def test_turns_follow_the_right_hand_rule(axis, image):
    assert Solid(np.array([[1.0, 2, 3]])).turned(**{axis: 90}).vertices[0] == pytest.approx(image)


def test_rows_reach_both_ends_and_centre_a_lone_copy():
    assert bounds(box(1, 1, 1).row(3, x=(2, 6)))[:, 0] == pytest.approx([1.5, 6.5])
    assert bounds(box(1, 1, 1).row(1, x=(2, 6)))[:, 0] == pytest.approx([3.5, 4.5])


def test_an_unwanted_part_adds_nothing():
    assert volume(BRICK + box(9, 9, 9).when(False)) == pytest.approx(6)


@pytest.mark.parametrize("closed", [False, True])
def test_a_spline_passes_through_its_points(closed):
    assert spline(ELL, 5, closed)[::5] == pytest.approx(np.array(ELL))


def test_dice_counts_include_both_bounds():
    dice = Dice(np.random.default_rng(0))
    assert {dice.count(2, 4) for _ in range(100)} == {2, 3, 4}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_makes_small_sound_models_that_depend_only_on_the_seed(name):
    models = [FAMILIES[name](np.random.default_rng(seed)) for seed in range(12)]
    for model in models:
        assert np.isfinite(model.vertices).all()
        assert 0 < len(model.faces) < 6000
        assert volume(model) > 0
    assert len({model.vertices.tobytes() for model in models}) == len(models)
    assert np.array_equal(FAMILIES[name](np.random.default_rng(0)).vertices, models[0].vertices)
