import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bench import clutter_styles as styles
from bench.clutter_styles import ball, box, disc, joined, moved, sheet, tube
from sbsr.inputs.meshes import Geometry, read_geometry
from sbsr.subject import subjects

LEGS = [(x, y) for x in (-1, 1) for y in (-1, 1)]
LIMBS = [
    moved(ball(1, 0, 2), [0.38, 0.2, 0.18], [-0.12, 0, 0.42]),
    ball(0.16, [0.34, 0, 0.6], 2),
    *(disc(0.06, 0, 0.36, 9, 1.2, (0.2 * x - 0.12, 0.1 * y)) for x, y in LEGS),
]
ANIMAL = joined(LIMBS)
TABLE_LEGS = [disc(0.05, 0, 0.92, 8, at=(0.8 * x, 0.45 * y)) for x, y in LEGS]
POSTS = [disc(0.015, 0, 1, 8, at=(x, 0)) for x in np.linspace(0, 2, 25)]
COLUMNS = [disc(0.04, 0, 1.01, 12, at=(x, y)) for x in np.linspace(-0.9, 0.9, 8) for y in (-0.9, 0.9)]
CLEAN = {
    "animal": ANIMAL,
    "table": joined([box([-1, -0.6, 0.9], [1, 0.6, 1]), *TABLE_LEGS]),
    "pedestal table": joined([disc(1, 0.95, 1, 32), disc(0.08, 0.03, 0.96, 12), disc(0.3, 0, 0.05, 32)]),
    "lamp": joined([disc(0.3, 0, 0.05, 32), disc(0.02, 0.04, 1, 12), disc(0.25, 0.9, 1.3, 32, 0.5)]),
    "door": joined([box([0, 0, 0], [0.9, 0.04, 2]), ball(0.04, [0.8, -0.03, 1], 2)]),
    "bracket": joined([box([0, 0, 0], [4, 3, 0.3]), box([0, 0, 0.2], [0.3, 3, 2])]),
    "fence": joined([*POSTS, tube([[0, 0, 1], [2, 0, 1]], 0.04, 8)]),
    "temple": joined([box([-1, -1, 1], [1, 1, 1.3]), *COLUMNS]),
}
Y_UP = Rotation.from_euler("x", -90, degrees=True).as_matrix().round()


def sides(geometry):
    return np.ptp(geometry.vertices, axis=0)


def area(mesh):
    a, b, c = mesh.vertices[mesh.faces.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()


def face_counts(*meshes):
    return [len(hypothesis.faces) for hypothesis in subjects(Geometry(*joined(meshes)))]


@pytest.mark.parametrize("turn", [np.eye(3), Y_UP], ids=["z", "y"])
@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_model_comes_first_and_whole(name, turn):
    geometry = Geometry(*styles.turned(CLEAN[name], turn))
    hypotheses = subjects(geometry)
    assert hypotheses[0] is geometry
    assert len(hypotheses) == 1 or name not in ("animal", "table", "fence")


def test_a_lamp_is_also_found_without_its_foot():
    _, footless = subjects(Geometry(*CLEAN["lamp"]))
    np.testing.assert_allclose(sides(footless), [0.5, 0.5, 1.26], atol=0.01)


def test_a_box_is_also_found_by_its_contents():
    assert face_counts(ANIMAL, box([-0.7, -0.5, -0.1], [0.7, 0.5, 1])) == [
        len(ANIMAL.faces) + 12,
        len(ANIMAL.faces),
    ]


@pytest.mark.parametrize(("scale", "turn"), [(1e-3, np.eye(3)), (400, Y_UP)], ids=["z", "y"])
@pytest.mark.parametrize(
    "style",
    [
        *(styles.specks, styles.plane, styles.slab, styles.terrain, styles.walls, styles.dome),
        *(styles.convex_hull, styles.box_collider, styles.compound_collider, styles.round_base),
        *(styles.resin_pillars, styles.resin_trees, styles.fdm_pillars, styles.fdm_walls),
        styles.together(styles.plane, styles.dome, styles.specks),
    ],
    ids=lambda style: style.__name__,
)
def test_the_first_hypothesis_is_exactly_the_model(style, scale, turn):
    model, clutter = style(ANIMAL, np.random.default_rng(2))
    model, whole = (
        moved(styles.turned(mesh, turn), scale, 3 * scale) for mesh in (model, joined([model, *clutter]))
    )
    first = subjects(Geometry(*whole))[0]
    np.testing.assert_array_equal(first.vertices[first.faces], model.vertices[model.faces])


@pytest.mark.parametrize(
    "style", [styles.round_base, styles.resin_pillars, styles.resin_trees, styles.fdm_walls]
)
def test_fused_clutter_is_cut_off(style):
    pytest.importorskip("manifold3d")
    model, clutter = style(styles.union(LIMBS), np.random.default_rng(2))
    first = subjects(Geometry(*styles.union([model, *clutter])))[0]
    np.testing.assert_allclose(sides(first), sides(model), atol=0.03)
    assert area(first) == pytest.approx(area(model), rel=0.08)


def test_supports_are_found_in_any_order_of_faces():
    rng = np.random.default_rng(2)
    model, clutter = styles.resin_pillars(ANIMAL, rng)
    vertices, faces = joined([model, *clutter])
    assert len(subjects(Geometry(vertices, rng.permutation(faces)))[0].faces) == len(model.faces)


def test_a_supported_miniature_is_found_with_its_base_and_without():
    based = styles.standing(joined([ANIMAL, disc(0.6, -0.08, 0.004, 48)]))
    model, clutter = styles.resin_pillars(based, np.random.default_rng(2))
    assert face_counts(model, *clutter)[:2] == [len(ANIMAL.faces), len(based.faces)]


def test_an_unnamed_lower_level_of_detail_is_left_out_of_one_hypothesis():
    levels = [moved(ball(1, 0, detail), [1, 0.3, 0.5]) for detail in (3, 1)]
    bent = [moved(mesh, 1, np.abs(mesh.vertices[:, :1]) * [0, 0, 1]) for mesh in levels]
    assert len(levels[0].faces) in face_counts(*bent)


@pytest.mark.parametrize(("half", "height"), [(3, 0.4), (3, -1), (0.45, 0)])
def test_a_floor_may_cut_the_model_or_lie_far_under_it_or_be_small(half, height):
    assert face_counts(ANIMAL, moved(sheet(half, 1), 1, [0, 0, height]))[0] == len(ANIMAL.faces)


def test_a_flung_vertex_is_left_out():
    vertices = ANIMAL.vertices.copy()
    vertices[7] = [90, 4, 1]
    np.testing.assert_allclose(sides(subjects(Geometry(vertices, ANIMAL.faces))[0]), sides(ANIMAL), atol=0.01)


def test_the_unit_and_up_axis_are_carried_along():
    (subject,) = subjects(Geometry(*joined([ANIMAL, sheet(4, 1)]), millimetres=25.4, up=(0, 0, 1)))
    assert (subject.millimetres, subject.up, len(subject.faces)) == (25.4, (0, 0, 1), len(ANIMAL.faces))


def degenerate_scene(rng):
    """Shapes flattened to sheets, lines and points, at any scale."""
    shapes, unit = (
        [*CLEAN.values(), sheet(1, 1), box([-1] * 3, [1] * 3), ball(1, 0)],
        rng.choice([1e-12, 1, 1e20]),
    )
    scales = rng.choice([0, 1e-9, 0.1, 1, 1, 1, 1, 3, 1e6], (rng.integers(1, 5), 3))
    parts = [
        moved(shapes[rng.integers(len(shapes))], scale, scale * rng.integers(-1, 2, 3)) for scale in scales
    ]
    vertices, faces = moved(joined([*parts, sheet(rng.choice([1e-3, 1, 5]), 1)]), unit)
    return Geometry(vertices.astype(rng.choice(["f4", "f8"])), faces)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_degenerate_scenes_give_one_to_three_hypotheses(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        assert 1 <= len(subjects(degenerate_scene(rng))) <= 3


def test_neither_scipy_nor_numba_is_imported():
    code = "import sys, sbsr.subject; sys.exit(bool({'scipy', 'numba', 'trimesh'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif("SBSR_DATA" not in os.environ, reason="SBSR_DATA is unset")
@pytest.mark.parametrize("name", ["chair", "table"])
@pytest.mark.parametrize(
    "case", ["floor-plane", "sky-dome", "stray-speck", "collision-hull", "on-a-base", "presupported"]
)
def test_the_shared_cases_show_their_model(case, name):
    cases = Path(os.environ["SBSR_DATA"], "cases")
    clean = read_geometry(cases / f"clean/{name}.stl")
    first = subjects(read_geometry(next(cases.glob(f"{case}/{name}-*"))))[0]
    assert len(first.faces) == len(clean.faces) and area(first) == pytest.approx(area(clean), rel=1e-4)
