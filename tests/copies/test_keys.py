import subprocess
import sys

import numpy as np
import pytest
import trimesh

from sbsr._native import copies as kernels
from sbsr.copies import layout
from sbsr.copies.keys import KEY_LENGTH, copy_key
from sbsr.copies.table import KeyTable
from sbsr.inputs.meshes import Geometry
from tests.copies import parts
from tests.copies.parts import drilled, geometry, moved, printed, stretched, subdivided


def box(*sides):
    return Geometry.from_trimesh(trimesh.creation.box(sides))


def folded(*models):
    """The places of the models that the first stands for."""
    return KeyTable(np.array([copy_key(model) for model in models])).copies(0).tolist()


def test_integrals_agree_with_a_dense_sum_in_numpy():
    rng = np.random.default_rng(0)
    corners = rng.normal(3, 2, (9, 3, 3))
    radius, _, sums = kernels.integrals(corners.reshape(-1, 3), np.arange(27, dtype=np.int32).reshape(-1, 3))
    # Gauss-Legendre nodes on a square, collapsed onto each triangle.
    nodes, weights = np.polynomial.legendre.leggauss(4)
    u, v = (grid.ravel() for grid in np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2))
    x = (np.column_stack([1 - u, u * (1 - v), u * v]) @ corners).reshape(-1, 3)
    n = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(16, 0)
    w = np.linalg.norm(n, axis=1) * np.tile(np.outer(weights, weights).ravel() * u / 4, 9)
    n /= np.linalg.norm(n, axis=1, keepdims=True)
    x -= w @ x / w.sum()
    assert radius == pytest.approx(np.sqrt(w @ (x * x).sum(1) / w.sum()))
    x, w = x / radius, w / radius**2
    d, moment = (x * n).sum(1), np.cross(x, n)
    terms = [(1, x, x), (1, n, n), ((x * x).sum(1), x, x), (d * d, n, n), (1, n, moment), (d, x, moment)]
    terms += [(axis, x, x) for axis in x.T]
    expected = [((a.T * w * factor) @ b).ravel() for factor, a, b in terms] + [
        w * d @ n,
        [w.sum(), w @ abs(d)],
    ]
    np.testing.assert_allclose(sums, np.concatenate(expected), atol=1e-10)


def test_the_shorter_rule_for_small_faces_gives_the_same_key():
    coarse = Geometry.from_trimesh(
        trimesh.Trimesh([[0, 0, 0], [3, 0, 0], [0, 2, 0], [1, 0, 2]], [[0, 1, 2], [0, 1, 3]])
    )
    vertices, faces = coarse.vertices, coarse.faces
    for _ in range(7):
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)
    invariants = slice(layout.SHAPE.start, layout.HAND.stop)
    assert copy_key(Geometry(vertices, faces))[invariants] == pytest.approx(
        copy_key(coarse)[invariants], abs=1.5e-7
    )


def test_a_cube_has_the_values_that_follow_from_its_side():
    cube = box(2, 2, 2)
    key = copy_key(Geometry(cube.vertices, cube.faces, millimetres=10))
    radius = (5 / 3) ** 0.5
    assert key.shape == (KEY_LENGTH,) and key.dtype == np.float32
    assert key[[layout.RADIUS, layout.MILLIMETRES, layout.TRIANGLES]] == pytest.approx([radius, 10, 12])
    assert key[layout.SPREADS] == pytest.approx([3**-0.5] * 3)
    assert key[layout.AREA] == pytest.approx(np.log(24 / radius**2) / 2)
    assert key[layout.HAND] == pytest.approx(0, abs=1e-9)
    assert key[layout.EULER :] == pytest.approx([2, 6, 24 / radius, 0], abs=1e-5)


@pytest.mark.parametrize(("form", "step"), [("%.3f", 1e-3), ("%.5f", 1e-5), ("%.6g", 1e-3), ("%.17g", 0)])
def test_rounding_is_half_the_last_place(form, step):
    rng = np.random.default_rng(0)
    part = geometry(parts.gear(rng))
    key = copy_key(printed(Geometry(part.vertices * np.float64(np.pi / 3) + 100, part.faces), form))
    assert key[layout.ROUNDING] * key[layout.RADIUS] == pytest.approx(step / 2)


def test_round_numbers_are_not_taken_for_rounding():
    assert copy_key(box(100, 50, 0.5))[layout.ROUNDING] < 1e-6


@pytest.mark.parametrize("family", parts.FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_copies_fold_and_near_misses_do_not(family, seed):
    rng = np.random.default_rng(seed)
    solid = family(rng)
    part = geometry(solid)
    copies = [moved(subdivided(part, rng), rng), moved(part, rng, 25.4), printed(moved(part, rng), "%.6g")]
    copies.append(Geometry(part.vertices, part.faces[:, ::-1]))
    misses = [stretched(solid, rng), drilled(solid, rng, 0.001), drilled(solid, rng, 0.002, blind=True)]
    mirrored = [5 + len(misses)] if family in parts.SYMMETRIC else []
    assert folded(part, *copies, *map(geometry, misses), moved(part, rng, mirror=True)) == [
        1,
        2,
        3,
        4,
        *mirrored,
    ]


def test_bent_quads_split_either_way_fold():
    assert folded(parts.terrain(False), parts.terrain(True)) == [1]


def test_a_finer_mesh_folds_but_a_wider_hole_does_not():
    plates = [parts.plate(2, 32), parts.plate(2, 48), parts.plate(2.06, 32)]
    assert folded(*map(geometry, plates)) == [1]


def test_models_without_keys_have_no_copies():
    keys = np.full((4, KEY_LENGTH), np.nan, np.float32)
    keys[[1, 3]] = copy_key(box(1, 2, 3))
    assert [KeyTable(keys).copies(row).tolist() for row in range(4)] == [[], [3], [], [1]]


def test_a_mesh_too_large_to_weld_still_folds(monkeypatch):
    monkeypatch.setattr("sbsr.copies.keys._MAX_WELDED", 12)
    finer = subdivided(box(1, 2, 3), np.random.default_rng(0))
    assert np.isnan(copy_key(finer)[layout.VERTICES.start :]).all()
    assert folded(box(1, 2, 3), finer, box(1, 2, 3.1)) == [1]


def test_the_table_imports_neither_scipy_nor_the_kernels():
    code = (
        "import sys, sbsr.copies.table; sys.exit(bool({'scipy', 'sbsr._native.copies'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_may_have_copies_misses_none_and_spares_most():
    rng = np.random.default_rng(0)
    singles = [geometry(parts.bracket(rng)) for _ in range(20)]
    pairs = [
        parts.terrain(False),
        parts.terrain(True),
        geometry(parts.plate(2)),
        geometry(parts.plate(2, 48)),
    ]
    pairs += [box(1, 2, 3), printed(moved(box(10, 20, 30), rng), "%.6g")]
    table = KeyTable(np.array([*map(copy_key, pairs + singles), np.full(KEY_LENGTH, np.nan, np.float32)]))
    assert table.may_have_copies().tolist() == [True] * 6 + [False] * 21
    assert all(len(table.copies(row)) for row in range(6))
    assert not len(KeyTable(np.empty((0, KEY_LENGTH), np.float32)).may_have_copies())
