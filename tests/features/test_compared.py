"""The descriptors that GALIF is compared with, and the weightings."""

import numpy as np
import pytest

from sbsr import Sketch
from sbsr.features.canvas import draw, ink_of
from sbsr.features.harmonics import SphericalHarmonics
from sbsr.features.sift import GridSift, Sift
from sbsr.features.tensor import DiffusionTensor
from sbsr.features.weighting import WEIGHTINGS

BLANK = np.zeros((256, 256), np.float32)
HOUSE = [[(0, 4), (0, 2), (2, 0), (4, 2), (4, 4), (0, 4)], [(1, 4), (1, 3), (2, 3), (2, 4)]]


def canvas(strokes, turn=0.0):
    return draw(ink_of(Sketch.from_strokes([np.array(stroke, float) for stroke in strokes]).pixels), turn)


@pytest.mark.parametrize(("end", "bin"), [((0, 1), 0), ((1, -1), 1), ((1, 0), 2), ((1, 1), 3)])
def test_the_tensor_bins_a_line_by_its_orientation(end, bin):
    histogram = DiffusionTensor(1, 4).vector(canvas([[(0, 0), end]]))
    assert histogram[bin] > 0.99 and np.linalg.norm(histogram) == pytest.approx(1)


def test_the_tensor_keeps_tiles_apart():
    tiles = DiffusionTensor(3, 2).vector(canvas([[(0, 1), (0, 0), (1, 0)]])).reshape(3, 3, 2)
    assert tiles[0, 1, 1] > 0.3 and tiles[1, 0, 0] > 0.3 and not tiles[1:, 1:].any()


def test_the_harmonics_of_a_circle_are_its_distances_from_the_circles():
    angles = np.linspace(0, 2 * np.pi, 100)
    amplitudes = SphericalHarmonics().vector(canvas([np.c_[np.cos(angles), np.sin(angles)]])).reshape(8, 16)
    assert amplitudes[:, 0] == pytest.approx(np.abs(np.arange(1, 9) / 4 - 1), abs=0.02)
    assert amplitudes[:, 1:].max() < 0.01


def test_harmonics_ignore_turns_but_not_shape():
    house, turned, other = map(
        SphericalHarmonics().vector, (canvas(HOUSE), canvas(HOUSE, 1), canvas(HOUSE[:1]))
    )
    assert np.linalg.norm(house - turned) < 0.25 * np.linalg.norm(house - other)


def test_sift_finds_the_same_features_in_a_turned_drawing():
    house, turned = (Sift().features(picture) for picture in (canvas(HOUSE), np.rot90(canvas(HOUSE)).copy()))
    assert len(house) > 3 and np.median((house @ turned.T).max(axis=1)) > 0.98


def test_a_grid_sift_patch_has_galifs_size():
    line = BLANK.copy()
    line[:, 127:129] = 1
    # Half of a 114 px patch, half a cell of interpolation and the blur reach about 90 px to either side.
    assert 20 <= len(GridSift().features(line)) / 32 <= 26
    assert len(GridSift(feature_size=0.05).features(line)) / 32 <= 16


def test_a_blank_drawing_has_nothing():
    assert Sift().features(BLANK).shape == GridSift(grid=4).features(BLANK).shape == (0, 128)
    assert not DiffusionTensor().vector(BLANK).any() and not SphericalHarmonics().vector(BLANK).any()


@pytest.mark.parametrize(
    ("name", "of_four", "by_word"),
    [
        ("printed", 4, np.log([3 / 9, 3 / 2, 3])),
        ("tf-idf", 4, np.log([1, 3, 3])),
        ("sqrt-tf-idf", 2, 1 + np.log([3 / 4, 3 / 2, 3])),
        ("tf", 4, [1, 1, 1]),
        ("constant", 1, [1, 1, 1]),
    ],
)
def test_weightings(name, of_four, by_word):
    assert WEIGHTINGS[name].by_count[[0, 4]].tolist() == [0, of_four]
    assert WEIGHTINGS[name].by_word(np.array([[4, 2, 0], [4, 0, 0], [1, 0, 0]])) == pytest.approx(by_word)
