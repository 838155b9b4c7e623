import numpy as np
import pytest

pytest.importorskip("skimage")

from training.shapes import FAMILIES
from training.shapes.flesh import limb, lump, parts, skin


def volume(solid):
    return np.linalg.det(solid.vertices[solid.faces]).sum() / 6


@pytest.mark.parametrize("name", sorted(FAMILIES))
def test_a_family_makes_valid_models_that_depend_on_the_seed_alone(name):
    first, again, other = (FAMILIES[name](np.random.default_rng(seed)) for seed in (0, 0, 1))
    for model in (first, other):
        assert np.isfinite(model.vertices).all()
        assert np.ptp(model.vertices, axis=0).min() > 0
        assert model.faces.dtype.kind == "i"
        assert 0 <= model.faces.min() < model.faces.max() < len(model.vertices)
    assert np.array_equal(first.vertices, again.vertices)
    assert np.array_equal(first.faces, again.faces)
    assert not np.array_equal(first.vertices, other.vertices)


def test_families_are_named_as_the_sketch_folders(data):
    folders = {p.name for part in ("train", "other-classes") for p in (data / "sketches" / part).iterdir()}
    assert set(FAMILIES) <= folders


@pytest.mark.parametrize("mesh", [lambda masses: skin(masses, 0.05), lambda masses: parts(masses, 24)])
def test_masses_enclose_their_volume_with_faces_outwards(mesh):
    assert volume(mesh([lump((1, 2, 3), 1, 2, 0.5)])) == pytest.approx(4 / 3 * np.pi, rel=0.08)
    assert volume(mesh([limb((0, 0, 0, 1), (0, 3, 4, 1))])) == pytest.approx((5 + 4 / 3) * np.pi, rel=0.08)


def test_hollows_are_carved_out_of_a_skin():
    shell = skin([lump((0, 0, 0), 1, 1, 1)], 0.05, [lump((0, 0, 0), 0.7, 0.7, 0.7)])
    assert volume(shell) == pytest.approx(4 / 3 * np.pi * (1 - 0.7**3), rel=0.02)
