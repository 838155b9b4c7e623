import numpy as np
import pytest

from sbsr.inputs.air import Sketch3D
from sbsr.methods.fast import Fast
from sbsr.methods.fast.stroke_views import UPRIGHT
from sbsr.render.views import orbit

ANGLES = np.linspace(0, 2 * np.pi, 40)[:, None]
RING, UP = np.hstack([np.cos(ANGLES), 0 * ANGLES, np.sin(ANGLES)]), np.array([0, 1.0, 0])
PROFILE = [(0.3, 0), (0.05, 0.1), (0.04, 0.6), (0.45, 0.6), (0.2, 1.1)]
LAMP = [r * RING + y * UP for r, y in PROFILE] + [[r * out + y * UP for r, y in PROFILE] for out in RING[::5]]
SEAT = np.array([[0, 0.5, 0], [0.5, 0.5, 0], [0.5, 0.5, 0.5], [0, 0.5, 0.5], [0, 0.5, 0]])
CHAIR = [SEAT, *([corner, corner - UP / 2] for corner in SEAT[:4])]
CHAIR += [[SEAT[0], SEAT[0] + height * UP, SEAT[1] + height * UP, SEAT[1]] for height in (0.3, 0.6)]
FLAT_FISH = [
    np.hstack([np.cos(ANGLES), np.sin(ANGLES) / 2, 0 * ANGLES]),
    [[1, 0, 0], [1.5, 0.4, 0], [1.5, -0.4, 0]],
]


@pytest.fixture(scope="module")
def fast():
    return Fast.shipped()


@pytest.mark.parametrize("strokes", [LAMP, CHAIR, FLAT_FISH], ids=["lamp", "chair", "a flat drawing"])
@pytest.mark.parametrize("heading", [0, 35])
def test_a_sketch_with_z_up_is_searched_with_as_if_y_were(fast, strokes, heading):
    upright = Sketch3D.from_strokes(strokes).turned(orbit(heading, 0))
    lying = upright.turned(UPRIGHT["z"].T)
    assert fast.up_direction(fast.describe(upright).signature) == pytest.approx((0, 1, 0), abs=1e-6)
    assert fast.up_direction(fast.describe(lying).signature) == pytest.approx((0, 0, 1), abs=1e-6)
    np.testing.assert_allclose(
        fast.encode_query(lying).instances, fast.encode_query(upright).instances, atol=0.02
    )
