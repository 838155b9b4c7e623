import numpy as np
import pytest
from scipy import ndimage

from sbsr.inputs.sketches.planes import regions


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (57, 83)])
@pytest.mark.parametrize("cover", [0, 0.1, 0.45, 0.6, 1])
def test_regions_are_scipys(diagonal, shape, cover):
    mask = cover > np.random.default_rng(0).random(shape).T
    assert (
        regions(mask, diagonal=diagonal) == ndimage.label(mask, np.ones((3, 3)) if diagonal else None)[0]
    ).all()
