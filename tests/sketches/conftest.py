import numpy as np
import pytest
from scipy import ndimage

from sbsr.inputs.sketches import Sketch


@pytest.fixture(scope="session")
def house():
    """Strokes with no symmetry, so that any flip or turn shows."""
    return [
        [[10, 50], [12, 100], [90, 98], [88, 50], [10, 50]],
        [[4, 54], [40, 14], [96, 53]],
        [[22, 99], [23, 70], [40, 71], [41, 99]],
        [[66, 31], [67, 12], [77, 13], [78, 39]],
    ]


@pytest.fixture(scope="session")
def drawing(house):
    return Sketch.from_strokes(house).pixels


@pytest.fixture(scope="session")
def likeness():
    """After cropping and scaling, the smaller share of either drawing's ink that is near the other's."""

    def framed(pixels):
        points = np.argwhere(pixels < 192)
        low, high = points.min(axis=0), points.max(axis=0)
        mask = np.zeros((101, 101), bool)
        mask[*np.rint((points - (low + high) / 2) * 100 / (high - low).max() + 50).astype(int).T] = True
        return mask

    def measure(one, other):
        a, b = framed(one), framed(other)
        return min((ndimage.distance_transform_edt(~x)[y] <= 2).mean() for x, y in ((a, b), (b, a)))

    return measure
