"""From 8-bit levels to dark ink on white."""

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import SketchError


def clean(levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if levels.min() == levels.max():
        raise SketchError("the sketch is blank; draw something first")
    return levels.copy()
