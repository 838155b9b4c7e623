"""The 2D form of the spherical harmonics descriptor (Funkhouser et al. 2003), which ignores turns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr.features.limits import check_ranges

REACH = 2.0
"""The outermost circle's radius, in mean distances of the ink from its centroid."""
MAX_POINTS = 1500


@dataclass(frozen=True)
class SphericalHarmonics:
    """The defaults are the best that Eitz et al. found; Funkhouser has 16 and 32."""

    circles: int = 8
    coefficients: int = 16

    def __post_init__(self) -> None:
        check_ranges(self, circles=64, coefficients=128)

    @property
    def length(self) -> int:
        return self.circles * self.coefficients

    def vector(self, canvas: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each circle about the centroid, the Fourier amplitudes of the distance to the nearest ink."""
        from scipy.spatial import KDTree

        inked = np.flatnonzero(canvas > 0)
        if len(inked) < 2:
            return np.zeros(self.length, np.float32)
        points, darkness = np.column_stack(np.divmod(inked, len(canvas))), canvas.take(inked)
        centred = points - np.average(points, axis=0, weights=darkness)
        scale = np.average(np.linalg.norm(centred, axis=1), weights=darkness)
        firm = centred[darkness > 0.25 * darkness.max()] / scale
        angles = np.linspace(0, 2 * np.pi, 4 * self.coefficients, endpoint=False)
        radii = np.arange(1, self.circles + 1) * (REACH / self.circles)
        samples = radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        tree = KDTree(firm[:: 1 + len(firm) // MAX_POINTS], leafsize=32, balanced_tree=False)
        amplitudes = np.abs(np.fft.rfft(tree.query(samples)[0], norm="forward")[:, : self.coefficients])
        return amplitudes.astype(np.float32).ravel()
