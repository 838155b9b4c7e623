"""The drawings that the network learns from."""

import numpy as np
import pytest
import trimesh

pytest.importorskip("cv2")
pytest.importorskip("manifold3d")

from sbsr.inputs.meshes import Geometry
from sbsr.methods.fast.recipe import MACHINE_PART
from sbsr.render.surface import prepare
from training import distortions, hand, wireframes
from training.material import public_material
from training.models import UNKNOWN
from training.parts import part
from training.stream import PAIRS, ROWS, Stream


def test_holding_out_leaves_nothing_of_the_benchmark_s_categories(drawn):
    whole, held_out = public_material(drawn), public_material(drawn, held_out=True)
    assert whole.names == ["chair", "mug", MACHINE_PART, "eiffel_tower"]
    assert (set(whole.sketches), set(whole.doodles), len(whole.kits)) == ({0, 1}, {0, 3}, 6)
    assert held_out.names == ["mug", MACHINE_PART, "eiffel_tower"] and held_out.families == ["mug"]
    assert (set(held_out.sketches), set(held_out.doodles), held_out.kits) == ({0}, {2}, [])


def test_a_record_depends_on_its_seed_alone_and_pairs_each_view_with_a_drawing(drawn):
    stream = Stream(public_material(drawn))
    first, other, again = stream[0], stream[1], stream[0]
    assert all(map(np.array_equal, first, again, strict=True)) and not np.array_equal(
        first.roots, other.roots
    )
    assert len(first.roots) == len(first.pictures) == ROWS and first.roots.any(axis=(1, 2, 3)).all()
    assert np.array_equal(first.facts[:PAIRS], first.facts[PAIRS : 2 * PAIRS])
    assert {*first.facts[:, 0], *other.facts[:, 0]} == {UNKNOWN, 0, 1, 2, 3}
    indexed, by_hand = first.roots[: 2 * PAIRS].reshape(2, PAIRS, -1).astype(np.float32)
    likeness = np.corrcoef(indexed, by_hand)[:PAIRS, PAIRS:]
    assert likeness.diagonal().mean() > likeness.mean() + 0.2


@pytest.mark.parametrize("seed", range(5))
def test_a_part_is_one_closed_solid(seed):
    geometry = part(np.random.default_rng(seed))
    mesh = trimesh.Trimesh(geometry.vertices, geometry.faces, process=False)
    assert mesh.is_volume


def test_a_section_of_a_sphere_is_a_whole_circle():
    sphere = prepare(Geometry.from_trimesh(trimesh.creation.icosphere(4)))
    x, y, z = wireframes.section(sphere, 1, 0.6).T
    assert y == pytest.approx(0.6, abs=1e-5) and np.hypot(x, z) == pytest.approx(0.8, abs=0.01)
    assert np.diff(np.sort(np.arctan2(x, z))).max() < 2.1 / (0.8 * wireframes.DENSITY)


def test_other_proportions_keep_the_order_along_each_axis():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 3)).astype(np.float32)
    moved = hand.reproportioned(points, 1.5, rng, 0.2)
    assert np.array_equal(moved.argsort(axis=0), points.argsort(axis=0))
    assert np.abs(np.corrcoef(points[:, 0], moved[:, 0])[0, 1]) < 0.9999


def test_ink_follows_strokes_and_does_not_join_them():
    ink = distortions.along(
        [np.array([[0.0, 0], [3, 0]]), np.array([[9.0, 9]]), np.array([[5.0, 5], [5, 7]])]
    )
    assert ink[:, :2].tolist() == [[0, 0], [1, 0], [2, 0], [3, 0], [9, 9], [5, 5], [5, 6], [5, 7]]
