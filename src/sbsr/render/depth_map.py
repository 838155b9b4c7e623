"""A depth map, and the framing that both renderers give it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BORDER = 7
"""Empty pixels around the model."""
DEPTH_SPAN = 2.5
"""The distance between depths 0 and 1. A surface lies within the unit sphere."""
LEAST_EXTENT = 0.02
"""A view narrower than this, such as a needle's end, is not magnified to fill the picture."""
WIRE_SETBACK = 2.0
"""Wires are drawn this many pixels behind their faces, so that they show only where the faces are missed."""


class DepthMap(NamedTuple):
    depth: NDArray[np.float32]
    """Rows run from the top. Larger is farther, and 1 is the background."""
    scale: float
    """Pixels in one unit of the surface."""
    centre: NDArray[np.float64]
    """The camera's x and y at the middle of the picture."""

    @property
    def range(self) -> float:
        """Pixels in one unit of depth."""
        return DEPTH_SPAN * self.scale
