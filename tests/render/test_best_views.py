import numpy as np
import pytest
import trimesh

from sbsr.inputs.meshes import Geometry
from sbsr.methods.stored import shipped_arrays
from sbsr.render.best_views import best_views, measures, peaks, probabilities
from sbsr.render.depth import depth_maps
from sbsr.render.surface import prepare
from sbsr.render.views import orbit, uniform_cameras, unit
from training.best_views import fit

CAMERAS = uniform_cameras(52)
DIRECTIONS = CAMERAS[:, 2]


def box(*sides):
    return prepare(Geometry.from_trimesh(trimesh.creation.box(sides)))


def test_the_measures_of_a_box():
    front, side, slanted = measures(depth_maps(box(3, 2, 1), orbit([0, 90, 60], 0)))
    assert side[:2] / front[:2] == pytest.approx([6 / 10, 2 / 6], rel=0.03)
    assert (front[2], side[2], slanted[2]) == (0, 0, 1)


def test_peaks_are_the_local_maxima_above_a_half():
    centres, heights = unit([[1, 0, 0], [-1, 1, 0], [0, -1, 0]]), [0.8, 1, 0.45]
    scores = (heights * np.exp(2 * (DIRECTIONS @ centres.T - 1))).max(axis=1)
    nearest = (DIRECTIONS @ centres.T).argmax(axis=0)
    assert peaks(DIRECTIONS, scores).tolist() == [nearest[1], nearest[0]]
    assert peaks(DIRECTIONS, scores / 10).tolist() == [nearest[1]]


def test_a_plank_is_not_seen_from_its_end():
    chosen = best_views(box(10, 2, 0.3), CAMERAS, shipped_arrays("best_views"))
    assert 0 < len(chosen) < 15 and np.abs(DIRECTIONS[chosen, 0]).max() < 0.7


def test_the_exported_machine_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    pairs = rng.normal([[0.5], [0.7]], [0.1, 0.2, 0.3], (60, 2, 3))
    arrays, search = fit(pairs, np.arange(60) // 2)
    rows = pairs.reshape(-1, 3)
    scores = probabilities(rows, arrays)
    decisions = search.decision_function(rows / rows.std(axis=0))
    assert np.corrcoef(np.log(scores / (1 - scores)), decisions)[0, 1] == pytest.approx(1, abs=1e-9)
    assert np.mean((scores > 0.5) == np.tile([False, True], 60)) > 0.8
